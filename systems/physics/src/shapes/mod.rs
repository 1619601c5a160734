//! From an entity's rows and meshes to the solver's shapes.

mod blueprint;
mod fit;
mod geometry;
mod triangles;

pub(crate) use blueprint::{Blueprint, Kind, Notice, Plan};
pub(crate) use geometry::Geometry;
pub(crate) use triangles::{TriangleCache, Triangles};
