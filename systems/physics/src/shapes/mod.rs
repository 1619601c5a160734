//! From an entity's rows and meshes to the solver's shapes.

mod fit;
mod geometry;
mod template;
mod triangles;

pub(crate) use geometry::Geometry;
pub(crate) use template::{BodyDesc, BodyKind, BodyTemplate, ResolvedMessage};
pub(crate) use triangles::{TriangleCache, Triangles};
