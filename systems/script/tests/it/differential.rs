//! Runs generated scripts in both modes, which must give the same state, prints and errors.

use std::time::{Duration, Instant};

use tickstone_data::Value;
use tickstone_script::{self as script, Mode, not_lowered};
use tickstone_sim::{Output, Rng};

use crate::generator::{LIBRARY_CALLS, MODULE, program};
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

/// A game in each mode. Setting Rhai up takes as long as running a program, so they serve for several.
struct Games {
    plain: Game,
    fast: Game,
}

impl Games {
    /// A game keeps all that it has compiled, so it is replaced after this many programs.
    const MAX_PROGRAMS: u64 = 50;

    fn new() -> Self {
        let [plain, fast] = [Mode::Plain, Mode::Fast].map(|mode| Game::in_mode(mode, &[("tools", MODULE)]));
        Self { plain, fast }
    }
}

/// Runs a few ticks of the script `name` on an entity with a child, and says whether its `on_update` was lowered.
/// It gives nothing if the script does not compile.
fn trace(game: &mut Game, name: &str, source: &str) -> Option<(Vec<Tick>, bool)> {
    let empty = game.snapshot().unwrap();
    game.write(name, source);
    let other = game.add("other", &[]);
    let a = game.add("a", &[]);
    if script::attach(game, Some(a), name, Value::Null).is_err() {
        game.restore(&empty);
        return None;
    }
    game.set_parent(other, Some(a)).unwrap();
    let mut snapshots = Vec::new();
    let mut ticks = Vec::new();
    for _ in 0..4 {
        snapshots.push(game.snapshot().unwrap());
        ticks.push(run_tick(game));
    }

    game.restore(&snapshots[2]);
    assert_eq!(game.hash(), ticks[1].hash, "a change has reached what a snapshot shares");
    assert_eq!(game.run(1).hash(), ticks[2].hash, "something was kept outside the snapshot");
    let file = format!("{name}.rhai:");
    let is_lowered = !not_lowered(game)
        .iter()
        .any(|function| function.function == "on_update" && function.to_string().starts_with(&file));

    game.take_output();
    game.restore(&empty);
    Some((ticks, is_lowered))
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
fn compare(games: &mut Games, name: &str, source: &str, counts: &mut Counts) {
    let Some((plain, _)) = trace(&mut games.plain, name, source) else {
        counts.not_compiled += 1;
        return;
    };
    let (fast, is_lowered) = trace(&mut games.fast, name, source).expect("it compiled in the other mode");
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

/// Random programs pair a given method with a constant too seldom to show that one mode refuses it.
#[test]
fn every_method_of_the_library_treats_a_constant_alike_in_both_modes() {
    let values = [
        ("I", "1"),
        ("F", "0.5"),
        ("B", "true"),
        ("C", "'a'"),
        ("S", "`a`"),
        ("L", "[3, 1, 2]"),
        ("M", "#{ a: 1 }"),
        ("Y", "blob(8, 1)"),
        ("R", "0..2"),
        ("Q", "1..=2"),
        ("P", "Fn(`is_odd`)"),
        ("?", "1"),
    ];
    let mut games = Games::new();
    let mut counts = Counts::default();
    for template in LIBRARY_CALLS.iter() {
        let Some((kind, method)) = template.strip_prefix('@').and_then(|call| call.split_once('.')) else { continue };
        let (_, receiver) = values.iter().find(|(known, _)| *known == kind).unwrap();
        let mut method = method.to_owned();
        for (kind, value) in values {
            method = method.replace(&format!("${kind}"), value);
        }
        let source = format!(
            "const OUTER = {receiver};
            fn on_start() {{ const INNER = {receiver}; print(INNER.{method}); }}
            fn on_update(dt) {{ print(global::OUTER.{method}); }}"
        );
        counts.programs += 1;
        compare(&mut games, &format!("method{}", counts.programs), &source, &mut counts);
    }
    assert!(counts.lowered > 200, "{counts:?}");
}

#[test]
fn taking_a_field_that_the_engine_supplies_fails_at_the_same_point_in_both_modes() {
    let mut games = Games::new();
    let mut counts = Counts::default();
    for field in ["entity", "input"] {
        let source = format!("fn on_update(dt) {{ print(this.{field}.take()); this.count = 1; }}");
        compare(&mut games, field, &source, &mut counts);
    }
    assert_eq!(counts.with_an_error, 2);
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
    let mut games = Games::new();
    for seed in first..end {
        if began.elapsed() > time {
            break;
        }
        counts.programs += 1;
        let source = program(Rng::new(seed));
        let run = || compare(&mut games, &format!("seed{seed}"), &source, &mut counts);
        let has_failed = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_err();
        if has_failed {
            println!("FAILED seed {seed}:\n{source}\n");
            failed.push(seed);
        }
        if has_failed || counts.programs % Games::MAX_PROGRAMS == 0 {
            games = Games::new();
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
