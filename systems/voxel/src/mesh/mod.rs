//! Turning chunks into as few quads as a greedy merge finds, 32 cells at a time.

mod greedy;
mod merge;
mod neighbourhood;
mod occlusion;
mod quad;
mod remesher;
mod stale;

pub use greedy::Mesher;
pub use quad::{ChunkMesh, Quad};
pub use remesher::Remesher;
pub use stale::stale_meshes;
