//! Voxel worlds in levels: the `VOXELS` row, and the entities of a world's objects.

mod handler;
mod object_types;
mod objects;
mod palette;
mod row;
mod switch;

pub use handler::VoxelRows;
pub use object_types::ObjectRole;
pub use objects::{DefaultObject, ObjectRows};
pub use row::VOXELS;
pub use switch::{load_world, load_world_within};
