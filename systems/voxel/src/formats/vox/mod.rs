//! MagicaVoxel files, with their palette, materials and scene graph.

mod error;
mod outline;
mod palette;
mod read;
mod scene;

pub(super) use read::read;
