//! glTF 2.0.
//!
//! The `gltf-json` crate gives the schema. The checks and the accessors are ours, because the `gltf` crate's validation
//! refuses files that viewers show, and its readers assume that nothing is quantised and everything is in range.

mod accessors;
mod animations;
mod cameras;
mod container;
mod document;
mod images;
mod lights;
mod load;
mod materials;
mod meshes;
mod nodes;
mod skins;
mod specular;
mod transform;
mod uri;

pub(super) use load::{decode, find_parts};
