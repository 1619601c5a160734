//! `bench`: measures each system and script, and snapshots, hashes and rollback.
#![allow(clippy::disallowed_methods, reason = "this measures time, and the game cannot see it")]

use std::hint::black_box;
use std::time::Duration;

use clap::Args;
use tickstone_data::{Diagnostic, Value};
use tickstone_platform::Instant;
use tickstone_sim::{Command, Output, Sim};

use super::arguments::StartFlags;
use crate::app::console::Console;
use crate::app::progress::Progress;
use crate::game::Game;
use crate::runtime::input_list::InputList;
use crate::runtime::profile::{Cost, Profile};
use crate::runtime::session::Session;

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
struct Times {
    tick: Duration,
    snapshot: Duration,
    hash: Duration,
    restore: Duration,
    /// One restore, then each tick with its snapshot and hash.
    rollback: Duration,
}

/// All that is measured.
struct Measurements {
    ticks: u32,
    rollback_ticks: u32,
    /// The number of entities after the ticks, and the hash.
    entities: u32,
    hash: u64,
    times: Times,
    profile: Profile,
}

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let Arguments { level, ticks, rollback, json, start } = arguments;
    let (launch, input) = start.read(level, console)?;
    let mut session = Session::start(game, &launch)?;
    session.lock_reason = Some("while the game is measured");
    let measurements = measure(&mut session, &input, ticks, rollback)?;
    let not_lowered = tickstone_script::not_lowered(session.sim());

    if json {
        console.print_lines(format!("{:#}", measurements.to_json(Value::of(&not_lowered)?)));
    } else {
        measurements.print_tables(console);
        if !not_lowered.is_empty() {
            console.print_lines("\nnot lowered, so run by Rhai's own interpreter");
        }
        for function in &not_lowered {
            console.print(function);
        }
    }

    // What the game printed would get in the way of the figures, so only its diagnostics are shown.
    for output in session.take_output() {
        if let Output::Diagnostic(diagnostic) = output {
            console.report(diagnostic);
        }
    }
    Ok(())
}

/// Runs the same ticks three times, so that neither the profiler nor the snapshots slow the plain run.
/// Only the first time has a player's side; the others get what that sent from the journal.
fn measure(
    session: &mut Session,
    input: &InputList,
    ticks: u32,
    rollback_ticks: u32,
) -> Result<Measurements, Diagnostic> {
    let first_state = session.sim().snapshot()?;
    let progress = Progress::new("measuring", 3);

    let mut journal = Vec::new();
    session.profile = Some(Profile::default());
    for _ in 0..ticks {
        journal.push(session.step_for_journal(input)?);
    }
    let profile = session.profile.take().unwrap_or_default();
    progress.set(1);

    let sim = session.sim_mut();
    sim.restore(&first_state);
    let start = Instant::now();
    run_ticks(sim, &journal);
    let tick = start.elapsed() / ticks;
    let hash = sim.hash();
    let entities = sim.world.len();
    progress.set(2);

    // The last stretch is filled up with ticks that have no input.
    journal.resize(journal.len().next_multiple_of(rollback_ticks as usize), Vec::new());
    sim.restore(&first_state);
    let times = Times { tick, ..measure_rollback(sim, &journal, rollback_ticks)? };

    // The later runs only repeat the output of the first.
    sim.take_output();
    Ok(Measurements { ticks, rollback_ticks, entities, hash, times, profile })
}

fn run_ticks(sim: &mut Sim, journal: &[Vec<Command>]) {
    for commands in journal {
        sim.step(commands);
    }
}

/// Plays the game in stretches of `length` ticks. Each is run, undone, and run again as a network game would.
fn measure_rollback(sim: &mut Sim, journal: &[Vec<Command>], length: u32) -> Result<Times, Diagnostic> {
    let stretches = journal.len() as u32 / length;
    let mut times = Times::default();
    let mut stretch_start = sim.snapshot()?;
    let mut latest = sim.snapshot()?;

    for stretch in journal.chunks(length as usize) {
        sim.snapshot_into(&mut stretch_start)?;
        run_ticks(sim, stretch);

        let rollback_start = Instant::now();
        sim.restore(&stretch_start);
        times.restore += rollback_start.elapsed() / stretches;
        for commands in stretch {
            sim.step(commands);

            let start = Instant::now();
            sim.snapshot_into(&mut latest)?;
            times.snapshot += start.elapsed() / stretches / length;

            let start = Instant::now();
            black_box(sim.hash());
            times.hash += start.elapsed() / stretches / length;
        }
        times.rollback += rollback_start.elapsed() / stretches;
    }
    Ok(times)
}

impl Measurements {
    fn to_json(&self, not_lowered: Value) -> Value {
        Value::map([
            ("ticks", self.ticks.into()),
            ("entities", self.entities.into()),
            ("hash", format!("{:016x}", self.hash).into()),
            ("tick_us", micros(self.times.tick).into()),
            ("snapshot_us", micros(self.times.snapshot).into()),
            ("hash_us", micros(self.times.hash).into()),
            ("restore_us", micros(self.times.restore).into()),
            ("rollback_ticks", self.rollback_ticks.into()),
            ("rollback_us", micros(self.times.rollback).into()),
            ("systems", self.costs_to_json(&self.profile.systems)),
            ("scripts", self.costs_to_json(&self.profile.hooks)),
            ("not_lowered", not_lowered),
        ])
    }

    fn costs_to_json(&self, costs: &[Cost]) -> Value {
        let mut list = Vec::new();
        for cost in costs {
            let (time, calls) = self.per_tick(cost);
            list.push(Value::map([("name", cost.name.as_str().into()), ("us", time.into()), ("calls", calls.into())]));
        }
        Value::List(list)
    }

    /// The mean microseconds and calls in a tick.
    fn per_tick(&self, cost: &Cost) -> (f32, f32) {
        let calls = cost.calls as f64 / f64::from(self.ticks);
        (micros(cost.time / self.ticks), calls as f32)
    }

    fn print_tables(&self, console: &Console) {
        console.print(format!("{} entities, mean of {} ticks", self.entities, self.ticks));
        self.print_costs(console, "system", &self.profile.systems);
        self.print_costs(console, "script hook", &self.profile.hooks);

        console.print_lines(format!("\n{:<36}{:>12}{:>14}", "whole game", "µs", "ticks"));
        let rollback = format!("rollback of {} ticks", self.rollback_ticks);
        for (name, time) in [
            ("tick", self.times.tick),
            ("snapshot", self.times.snapshot),
            ("hash", self.times.hash),
            ("restore", self.times.restore),
            (rollback.as_str(), self.times.rollback),
        ] {
            let in_ticks = micros(time) / micros(self.times.tick);
            console.print(format!("{name:<36}{:>12.1}{in_ticks:>14.2}", micros(time)));
        }
    }

    fn print_costs(&self, console: &Console, heading: &str, costs: &[Cost]) {
        if costs.is_empty() {
            return;
        }
        console.print_lines(format!("\n{heading:<36}{:>12}{:>14}", "µs a tick", "calls a tick"));
        for cost in costs {
            let (time, calls) = self.per_tick(cost);
            console.print(format!("{:<36}{time:>12.1}{calls:>14.2}", cost.name));
        }
    }
}

fn micros(time: Duration) -> f32 {
    time.as_nanos() as f32 / 1000.0
}
