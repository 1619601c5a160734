//! Feeding a mixer from the game and from the player's side.

use tickstone_audio::{Listener, Mixer};

use super::console::Console;
use crate::runtime::session::Session;

/// Mixes the tick that has just run, as heard from the player's camera.
pub(super) fn update_mixer(mixer: &mut Mixer, session: &Session, console: &mut Console) {
    let listener = listener_of(session);
    mixer.update_local(session.sim(), session.side.own(), listener);
    mixer.update(session.sim(), listener);
    console.report_all(mixer.take_diagnostics());
}

/// Starts the sounds of the frame that has just run, which must be heard even while the game stands still.
pub(super) fn update_local_sounds(mixer: &mut Mixer, session: &Session, console: &mut Console) {
    mixer.update_local(session.sim(), session.side.own(), listener_of(session));
    console.report_all(mixer.take_diagnostics());
}

fn listener_of(session: &Session) -> Listener {
    let pose = crate::local::listener(session.sim(), session.side.own());
    Listener { position: pose.position, rotation: pose.rotation }
}
