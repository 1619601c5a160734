//! Tickstone's Rhai behaviours. Everything that a script remembers is plain data in the [`Scripts`] resource, so it is

pub use tickstone_script::*;
