//! Meshes, with their materials, skins and morphs.

mod batch;
mod deform;
mod entities;
mod highlights;
mod material;
mod material_file;
mod model_cache;
mod overrides;
mod sampler;
mod shaders;

pub(super) use entities::Meshes;
