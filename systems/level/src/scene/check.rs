//! Finding a level's errors and warnings without changing the game.

use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use super::blocking::load_level;
use crate::hooks::LevelHooks;

/// Every error and warning that loading this level would give. `sim` is left as it is, and no script runs.
pub fn check_level(sim: &Sim, name: &str) -> Vec<Diagnostic> {
    let mut scratch = scratch_sim(sim);
    match load_level(&mut scratch, name) {
        Ok(()) => {
            let from_checks = check_loaded(&scratch);
            let mut problems = scratch.take_diagnostics();
            problems.extend(from_checks);
            problems
        }
        Err(error) => {
            let mut problems = vec![error];
            problems.extend(scratch.take_diagnostics());
            problems
        }
    }
}

/// What the checks given to [`add_check`](crate::add_check) find in the level that `sim` has loaded.
pub fn check_loaded(sim: &Sim) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for check in &LevelHooks::of(sim.registry()).checks {
        problems.extend(check(sim));
    }
    problems
}

/// An empty game to try a level in. It has the input maps of `sim`, which a level without any would keep.
pub(super) fn scratch_sim(sim: &Sim) -> Sim {
    let mut scratch = Sim::new(sim.registry().clone(), 0);
    scratch.input = sim.input.clone();
    scratch
}
