//! Tickstone's sounds, mixer and output device.
