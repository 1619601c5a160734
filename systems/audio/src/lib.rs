//! Tickstone's sounds, mixer and output device.
//!
//! What is playing is part of the simulation: [`SimAudio`] starts and stops it, and snapshots cover it. A [`Mixer`]
//! only reads that state and makes its voices match it, so a tick that is simulated many times is heard once.

mod control;
mod listener;
mod mix;
mod mixer;
mod output;
mod playback;
mod rows;
mod slots;
mod sound;
#[cfg(test)]
mod tests;

pub use control::SimAudio;
pub use listener::Listener;
pub use mixer::Mixer;
pub use playback::advance;
pub use rows::AudioRows;
pub use sound::Sound;

/// Registers the AUDIO handler and the state of sounds. The registry needs the `Assets` service, and [`advance`] as a
/// late system.
pub fn register(registry: &mut tickstone_sim::Registry) {
    registry
        .internal_component::<slots::Sounds>("Sounds")
        .internal_resource::<playback::Soundscape>("Soundscape")
        .handler(AudioRows);
}
