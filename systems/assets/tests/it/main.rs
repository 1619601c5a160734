//! The asset crate, used as a game would use it.

mod cache;
mod clips;
mod downloads;
mod gltf;
mod loader;
mod media;
mod meshes;
mod mutation;
mod paths;
mod server;
mod support;
mod test_data;
