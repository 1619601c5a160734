//! Tickstone's levels, assemblies, scenes, animation and cameras.

pub use tickstone_level::*;
