//! Bodies, joints, characters and queries for Tickstone, on Rapier.

pub use tickstone_physics::*;
