//! The voxel crate, as its users see it.

mod eggbert;
mod grid;
mod handler;
mod mesher;
mod support;
mod vox;
mod vwr;
