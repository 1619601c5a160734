//! Tickstone's files, downloads, load tasks and decoders.

pub use tickstone_assets::*;
