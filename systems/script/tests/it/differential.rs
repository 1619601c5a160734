//! Runs generated scripts in both modes, which must give the same state, prints and errors.

use std::time::{Duration, Instant};

use tickstone_data::Value;
use tickstone_script::{self as script, Mode, not_lowered};
use tickstone_sim::{Output, Rng};

use crate::generator::{MODULE, program};
use crate::support::Game;

/// All that can be observed of one tick.
#[derive(Debug, PartialEq)]
pub struct Tick {
    output: Vec<Output>,
    hash: u64,
}

pub fn run_tick(game: &mut Game) -> Tick {
    game.run(1);
    Tick { output: game.take_output(), hash: game.hash() }
}

/// Runs a few ticks of `source` on an entity with a child, and says whether its `on_update` was lowered.
/// It gives nothing if the script does not compile.
fn trace(mode: Mode, source: &str) -> Option<(Vec<Tick>, bool)> {
    let mut game = Game::in_mode(mode, &[("a", source), ("tools", MODULE)]);
    let other = game.add("other", &[]);
    let a = game.add("a", &[]);
    script::attach(&mut game, Some(a), "a", Value::Null).ok()?;
    game.set_parent(other, Some(a)).unwrap();
    let mut snapshots = Vec::new();
    let mut ticks = Vec::new();
    for _ in 0..4 {
        snapshots.push(game.snapshot().unwrap());
        ticks.push(run_tick(&mut game));
    }

    game.restore(&snapshots[2]);
    assert_eq!(game.hash(), ticks[1].hash, "a change has reached what a snapshot shares");
    assert_eq!(game.run(1).hash(), ticks[2].hash, "something was kept outside the snapshot");
    Some((ticks, not_lowered(&game).iter().all(|function| function.function != "on_update")))
}

/// What became of the programs.
#[derive(Debug, Default)]
struct Counts {
    programs: u64,
    not_compiled: u64,
    /// The modes may reach a limit at different points, so these are not compared.
    reached_a_limit: u64,
    lowered: u64,
    with_an_error: u64,
}

/// Panics if the modes differ.
fn compare(source: &str, counts: &mut Counts) {
    let Some((plain, _)) = trace(Mode::Plain, source) else {
        counts.not_compiled += 1;
        return;
    };
    let (fast, is_lowered) = trace(Mode::Fast, source).expect("it compiled in the other mode");
    let mut errors = Vec::new();
    for output in plain.iter().chain(&fast).flat_map(|tick| &tick.output) {
        if let Output::Diagnostic(error) = output {
            errors.push(error.to_string());
        }
    }
    if errors.iter().any(|error| error.contains("is stopped")) {
        counts.reached_a_limit += 1;
        return;
    }

    for (tick, (plain, fast)) in plain.iter().zip(&fast).enumerate() {
        for (plain, fast) in plain.output.iter().zip(&fast.output) {
            assert_eq!(plain, fast, "plain and fast, in tick {tick}");
        }
        assert_eq!(plain, fast, "plain and fast, in tick {tick}");
    }
    counts.lowered += u64::from(is_lowered);
    counts.with_an_error += u64::from(!errors.is_empty());
}

/// `TICKSTONE_PROGRAMS=first..end` tries other seeds. `TICKSTONE_PROGRAMS=first.. TICKSTONE_SECONDS=3600` goes on for
/// an hour; add `--nocapture` to see failures as they come.
#[test]
#[allow(clippy::disallowed_methods, reason = "the clock only decides how many seeds are tried")]
fn generated_programs_give_the_same_state_prints_and_errors_in_both_modes() {
    let seeds = std::env::var("TICKSTONE_PROGRAMS").unwrap_or("0..150".into());
    let (first, end) = seeds.split_once("..").expect("TICKSTONE_PROGRAMS is `first..end` or `first..`");
    let first: u64 = first.parse().unwrap();
    let end = if end.is_empty() { u64::MAX } else { end.parse().unwrap() };
    let time =
        std::env::var("TICKSTONE_SECONDS").map_or(Duration::MAX, |text| Duration::from_secs(text.parse().unwrap()));

    let began = Instant::now();
    let mut counts = Counts::default();
    let mut failed = Vec::new();
    for seed in first..end {
        if began.elapsed() > time {
            break;
        }
        counts.programs += 1;
        let source = program(Rng::new(seed));
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| compare(&source, &mut counts))).is_err() {
            println!("FAILED seed {seed}:\n{source}\n");
            failed.push(seed);
        }
    }
    println!("{} failed of the seeds {first}..{}: {counts:?}", failed.len(), first + counts.programs);
    assert!(failed.is_empty(), "the seeds {failed:?} failed");

    // The comparison shows little unless most programs get that far, and enough of them end in each way.
    let Counts { programs, lowered, with_an_error, .. } = counts;
    if programs >= 100 {
        assert!(lowered * 10 > programs * 9, "too few were lowered and compared");
        assert!((programs / 5..programs * 4 / 5).contains(&with_an_error), "too few or too many had an error");
    }
}
