//! Feeding a mixer from the simulation.

use tickstone_appearance::active_camera;
use tickstone_audio::{Listener, Mixer};
use tickstone_sim::{Sim, Transform};

use super::console::Console;

/// Mixes the tick that has just run, as heard from a player's camera.
pub(super) fn update_mixer(mixer: &mut Mixer, sim: &Sim, player: u8, console: &mut Console) {
    let pose = match active_camera(sim, player.into()) {
        Some(camera) => sim.world_transform(camera),
        None => Transform::default(),
    };
    mixer.update(sim, Listener { position: pose.position, rotation: pose.rotation });
    console.report_all(mixer.take_diagnostics());
}
