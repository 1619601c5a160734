#![allow(clippy::disallowed_methods, reason = "this measures time, and the game cannot see it")]

use std::time::{Duration, Instant};

use clap::Args;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::Sim;

use super::Outcome;
use super::arguments::StartFlags;
use crate::profile::{Cost, Profile};
use crate::report::{Console, Progress};
use crate::{Game, InputList, Session};

#[derive(Args)]
pub(super) struct Arguments {
    /// A manifest, a project's folder, a model or a voxel world [default: the game's own level]
    level: Option<String>,
    /// How many ticks to measure
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    ticks: u32,
    /// The length of the rollback that is measured
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=1000))]
    rollback: u32,
    /// Prints one JSON object, with times in microseconds
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    start: StartFlags,
}

/// Mean times.
#[derive(Default)]
struct Totals {
    tick: Duration,
    snapshot: Duration,
    hash: Duration,
    restore: Duration,
    /// One restore, then each tick with its snapshot and hash.
    rollback: Duration,
}

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Outcome {
    let (launch, input) = arguments.start.read(arguments.level.clone(), console)?;
    let mut session = Session::start(game, &launch)?;
    let sim = session.sim_mut();
    let (start, progress) = (sim.snapshot()?, Progress::new("measuring", 3));
    // The same ticks three times, so that neither the probe nor the copies slow the plain ones.
    let profile = sim.probed(Profile::default(), |sim| run(sim, &input, arguments.ticks));
    console.report_all(sim.take_diagnostics());
    progress.set(1);
    sim.restore(&start);
    let tick = timed(|| run(sim, &input, arguments.ticks)).1 / arguments.ticks;
    let (hash, entities) = (sim.hash(), sim.world.len());
    progress.set(2);
    sim.restore(&start);
    let totals = Totals { tick, ..measure_rollback(sim, &input, &arguments)? };
    sim.take_output();
    let not_lowered = tickstone_script::not_lowered(sim);
    drop(progress);

    let costs = |costs: &[Cost]| {
        Value::list(costs.iter().map(|cost| {
            let calls = cost.calls as f64 / f64::from(arguments.ticks);
            Value::map([
                ("name", cost.name.as_str().into()),
                ("us", micros(cost.time / arguments.ticks)),
                ("calls", (calls as f32).into()),
            ])
        }))
    };
    let report = Value::map([
        ("ticks", arguments.ticks.into()),
        ("entities", entities.into()),
        ("hash", format!("{hash:016x}").into()),
        ("tick_us", micros(totals.tick)),
        ("snapshot_us", micros(totals.snapshot)),
        ("hash_us", micros(totals.hash)),
        ("restore_us", micros(totals.restore)),
        ("rollback_ticks", arguments.rollback.into()),
        ("rollback_us", micros(totals.rollback)),
        ("systems", costs(&profile.systems)),
        ("scripts", costs(&profile.hooks)),
        ("not_lowered", Value::of(&not_lowered)?),
    ]);
    console.print(if arguments.json { format!("{report:#}") } else { table(&report) });
    if !arguments.json && !not_lowered.is_empty() {
        console.print("\nnot lowered, so run by Rhai's own interpreter");
        not_lowered.iter().for_each(|function| console.print(function));
    }
    console.report_all(session.take_output().into_iter().filter_map(|output| match output {
        tickstone_sim::Output::Diagnostic(diagnostic) => Some(diagnostic),
        _ => None,
    }));
    Ok(())
}

fn run(sim: &mut Sim, input: &InputList, ticks: u32) {
    (0..ticks).for_each(|_| sim.step(&input.commands(sim)));
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (std::hint::black_box(work()), start.elapsed())
}

/// Plays the game in stretches, each of which is run, undone, and run again as a network session would.
fn measure_rollback(sim: &mut Sim, input: &InputList, arguments: &Arguments) -> Result<Totals, Diagnostic> {
    let (length, stretches) = (arguments.rollback, arguments.ticks.div_ceil(arguments.rollback));
    let (mut totals, mut before, mut latest) = (Totals::default(), sim.snapshot()?, sim.snapshot()?);
    for _ in 0..stretches {
        sim.snapshot_into(&mut before)?;
        run(sim, input, length);
        let start = Instant::now();
        totals.restore += timed(|| sim.restore(&before)).1 / stretches;
        for _ in 0..length {
            run(sim, input, 1);
            let (copied, time) = timed(|| sim.snapshot_into(&mut latest));
            totals.snapshot += copied.map(|()| time / stretches / length)?;
            totals.hash += timed(|| sim.hash()).1 / stretches / length;
        }
        totals.rollback += start.elapsed() / stretches;
    }
    Ok(totals)
}

fn micros(time: Duration) -> Value {
    (time.as_nanos() as f32 / 1000.0).into()
}

fn table(report: &Value) -> String {
    let field = |value: &Value, name: &str| value.get(name).cloned().unwrap_or_default();
    let number = |value: &Value, name: &str| field(value, name).as_f64().unwrap_or(0.0);
    let mut lines = vec![format!("{} entities, mean of {} ticks", field(report, "entities"), field(report, "ticks"))];
    for (heading, key) in [("system", "systems"), ("script hook", "scripts")] {
        let costs = field(report, key);
        let Some(costs @ [_, ..]) = costs.as_list() else { continue };
        lines.push(format!("\n{heading:<36}{:>12}{:>14}", "µs a tick", "calls a tick"));
        lines.extend(costs.iter().map(|cost| {
            let name = field(cost, "name");
            format!("{:<36}{:>12.1}{:>14.2}", name.as_str().unwrap_or(""), number(cost, "us"), number(cost, "calls"))
        }));
    }
    lines.push(format!("\n{:<36}{:>12}{:>14}", "whole game", "µs", "ticks"));
    let rollback = format!("rollback of {} ticks", field(report, "rollback_ticks"));
    let rows = [
        ("tick", "tick_us"),
        ("snapshot", "snapshot_us"),
        ("hash", "hash_us"),
        ("restore", "restore_us"),
        (&rollback, "rollback_us"),
    ];
    lines.extend(rows.map(|(name, key)| {
        format!("{name:<36}{:>12.1}{:>14.2}", number(report, key), number(report, key) / number(report, "tick_us"))
    }));
    lines.join("\n")
}
