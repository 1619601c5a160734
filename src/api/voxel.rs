//! Voxel worlds for Tickstone: blocks as simulation state, the files that they come from, and the mesher.

pub use tickstone_voxel::*;
