//! Reloading files that change while the game runs.

use tickstone_assets::Assets;
use tickstone_sim::{Command, Sim};

/// Takes in the files that have been saved, and gives the commands by which the simulation learns of it.
/// A file that is now broken is reported, and its last good version stays in use.
pub(super) fn take_changes(sim: &Sim, changed: &[String]) -> Vec<Command> {
    let assets = sim.service::<Assets>();
    let mut commands = Vec::new();
    for path in changed {
        let script = tickstone_script::reload_command(sim, path);
        for problem in assets.invalidate(path).errors {
            sim.report(problem);
        }

        // A level that named a script before it was written has no instance of it to reload.
        let level = if tickstone_script::take_missed(sim, path) {
            tickstone_level::restart_command(sim)
        } else {
            tickstone_level::reload_command(sim, path)
        };
        for reload in [script, level] {
            match reload {
                Ok(Some(command)) => commands.push(command),
                Ok(None) => {}
                Err(problem) => sim.report(problem),
            }
        }
    }
    commands
}
