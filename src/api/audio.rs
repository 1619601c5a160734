//! Tickstone's sounds, mixer and output device.

pub use tickstone_audio::*;
