//! The names that a game may use from each subsystem, listed by hand. Whatever else those crates export is plumbing
//! between them, and may change.

pub mod assets;
pub mod audio;
pub mod input;
pub mod level;
pub mod net;
pub mod physics;
#[cfg(feature = "window")]
pub mod render;
pub mod script;
pub mod state;
pub mod ui;
pub mod voxel;
pub mod window;
