//! A decoded model: the same plain data whether it came from glTF, OBJ or STL.

mod bounds;
mod camera;
mod clip;
mod light;
mod material;
mod mesh;
mod primitive;
mod shapes;
mod tree;

pub use bounds::Bounds;
pub use camera::{Camera, Projection};
pub use clip::{Channel, Clip, Interpolation, Property};
pub use light::{Light, LightKind};
pub use material::{AlphaMode, Filter, Material, Sampler, Texture, UvTransform, Wrap};
pub use mesh::Mesh;
pub use primitive::{MorphTarget, Primitive};
pub use shapes::Shape;
pub use tree::{Model, Node, Scene, Skin};
