//! Wavefront OBJ, with its MTL material libraries.

mod geometry;
mod mtl;
mod polygon;

pub(super) use geometry::decode;
