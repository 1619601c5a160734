//! Voxel worlds in levels: the `VOXELS` row, the entities of a world's objects, and levels made of a bare world.

mod bare;
mod handler;
mod look;
mod objects;
mod switch;

pub use bare::{Purpose, bare_level, is_world};
pub(crate) use handler::VoxelRows;
pub use switch::load_world;
use tickstone_assets::path;
use tickstone_sim::Row;

/// A path that a row names, relative to the game's root.
fn path_in(row: &Row, file: &str) -> String {
    path::join(&if row.folder().is_empty() { String::new() } else { format!("{}/", row.folder()) }, file)
}
