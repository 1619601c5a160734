//! Voxel worlds for Tickstone: blocks as simulation state, the files that they come from, and the mesher.
//! A game uses them through `tickstone::voxel`.
//!
//! A game has one world, the [`Voxels`] resource. Its [`Grid`] is a value that snapshots share, so physics and drawing
//! follow it by keeping the version that they last saw and asking for the [difference](Grid::diff).

mod block;
mod formats;
mod generate;
mod level;
mod mesh;
mod metered;
mod object;
mod palette;
mod storage;
mod voxels;

pub use block::{Block, Face};
pub use formats::{Layout, Placement, Record, Vwr, WorldFile, WorldFormat, WorldInfo, find_world};
pub use generate::landscape;
pub use level::{DefaultObject, ObjectRole, ObjectRows, VOXELS, VoxelRows, load_world, load_world_within};
pub use mesh::{ChunkMesh, Mesher, Quad, Remesher, stale_meshes};
pub use metered::{charge_fill, raycast_blocks};
pub use object::{Object, PatrolRoute, WorldObject, patrol};
pub use palette::{Atlas, BlockType, Opacity, Palette, TileGrid};
pub use storage::{BlockHit, CHUNK_EDGE, Chunk, Grid, MAX_RAY_LENGTH, Mask, TooLarge, cell_at, chunk_of};
pub use voxels::{Voxels, check_cell_range};

/// Registers the [`Voxels`] resource, the components of a world's objects, and the `VOXELS` row.
///
/// The one system, [`patrol`], belongs in the `Update` stage. Rows that name a file need the `Assets` service.
/// A world's objects get no rows until a crate above this one replaces the [`ObjectRows`] service.
pub fn register(registry: &mut tickstone_sim::Registry) {
    registry
        .internal_resource::<Voxels>("Voxels")
        .component::<PatrolRoute>("PatrolRoute")
        .component::<WorldObject>("WorldObject")
        .service(ObjectRows::NONE)
        .handler(VoxelRows);
}
