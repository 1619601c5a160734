//! Tickstone's sounds, mixer and output device.
//!
//! What is playing is part of the simulation: [`SimAudio`] starts and stops it, and snapshots cover it. A [`Mixer`] only
//! looks at that state and makes its voices agree, so a tick can be simulated any number of times and sounds once.

mod control;
mod mix;
mod output;
mod playback;
mod rows;
mod sound;
#[cfg(test)]
mod tests;

pub use control::SimAudio;
pub use mix::{Listener, Mixer};
pub use playback::advance;
pub use sound::Sound;

/// Registers the AUDIO handler and the state of sounds. The registry needs the `Assets` service, and [`advance`] as a
/// late system.
pub fn register(registry: &mut tickstone_sim::Registry) {
    registry
        .internal_component::<rows::Sounds>("Sounds")
        .internal_resource::<playback::Soundscape>("Soundscape")
        .handler(rows::AudioRows);
}
