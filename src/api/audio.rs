//! Sound effects and music.
//!
//! [`SimAudio`] plays an entity's AUDIO rows by name, or any [`Sound`]. What is playing is simulation state, so it is
//! saved and rolled back, and a tick that runs twice is heard once. The manual's page is `docs/audio.md`.
//!
//! ```
//! use tickstone::audio::Sound;
//! use tickstone::prelude::*;
//!
//! fn jump_sound(sim: &mut Sim) {
//!     if sim.input.just_pressed("Jump") {
//!         sim.play_one_shot(Sound::new("sounds/jump.wav").with_volume(0.5), None);
//!     }
//! }
//! ```

pub use tickstone_audio::{SimAudio, Sound};
