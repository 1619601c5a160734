//! Reloading files that change while the game runs.

use tickstone_assets::Assets;
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use crate::runtime::session::Session;

/// Takes in a file that has been saved, on the player's side. That is in no journal, so it is done in network play and
/// in a replay too.
pub(super) fn reload_locally(session: &mut Session, path: &str) {
    session.side.reload_scripts(path);
    if let Err(problem) = session.side.reload_guis(path) {
        session.sim().report(problem);
    }
}

/// Takes in a file that has been saved, and queues the commands by which the game learns of it. Says whether the scene
/// restarts. A file that is now broken is reported, and its last good version stays in use.
pub(super) fn reload_in_game(session: &mut Session, path: &str) -> bool {
    let sim = session.sim();
    let script = tickstone_script::reload_command(sim, path);
    for problem in refresh_assets(sim, session.side.own(), path) {
        sim.report(problem);
    }
    let gui = tickstone_ui::reload_command(sim, path);

    // A level that named a script or a GUI before it was written has no instance of it to reload.
    let level = if tickstone_script::take_missed(sim, path) || tickstone_ui::take_missed(sim, path) {
        tickstone_level::restart_command(sim)
    } else {
        tickstone_level::reload_command(sim, path)
    };
    let restarts = matches!(level, Ok(Some(_)));
    for reload in [script, gui, level] {
        match reload {
            Ok(Some(command)) => session.queue(command),
            Ok(None) => {}
            Err(problem) => session.sim().report(problem),
        }
    }
    restarts
}

/// Replaces what the cache has made from the file, and returns why some of it had to stay.
fn refresh_assets(game: &Sim, own: &Sim, path: &str) -> Vec<Diagnostic> {
    for side in [game, own] {
        if let Err(problem) = tickstone_particles::check_edit(side, path) {
            return vec![problem];
        }
    }
    game.service::<Assets>().invalidate(path).errors
}
