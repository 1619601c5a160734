//! The voxel world and its sky.

mod chunks;
mod materials;
mod sky;
mod tiles;
mod world;

pub(super) use sky::RegionSky;
pub(super) use world::VoxelChunks;
