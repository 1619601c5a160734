//! The simulation core, through its public API.

mod entities;
mod growth;
mod hashes;
mod input;
mod maths;
mod rows;
mod saves;
mod snapshots;
mod ticks;

use serde::{Deserialize, Serialize};
use tickstone_sim::{Registry, Sim};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Health {
    points: i32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Marker;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Log(Vec<String>);

fn game(build: impl FnOnce(&mut Registry) -> &mut Registry) -> Sim {
    let mut registry = Registry::new();
    registry.begin_game().component::<Health>("Health").component::<Marker>("Marker").resource::<Log>("Log");
    build(&mut registry);
    Sim::new(registry, 7)
}

fn plain_game() -> Sim {
    game(|registry| registry)
}

fn log(sim: &mut Sim, line: impl Into<String>) {
    sim.resource_mut::<Log>().0.push(line.into());
}

fn diagnostics(sim: &Sim) -> String {
    sim.take_diagnostics().iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}
