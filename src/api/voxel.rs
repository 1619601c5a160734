//! The game's world of blocks, which is saved, hashed and rolled back with everything else.
//!
//! Start with [`Voxels`]: `sim.resource_mut::<Voxels>()` reads and edits [`Block`]s, and its [`Palette`] says how each
//! type looks. A `VOXELS` row or [`load_world`] fills it from a file; [`landscape`] and [`Chunk::from_fn`] generate
//! terrain.
//!
//! The manual's page is *Voxels* (`docs/voxels.md`).

pub use tickstone_voxel::{
    Block, BlockHit, BlockType, CHUNK_EDGE, Chunk, Face, Grid, Opacity, Palette, PatrolRoute, TooLarge, Voxels, Vwr,
    WorldInfo, WorldObject, cell_at, chunk_of, landscape, load_world,
};
