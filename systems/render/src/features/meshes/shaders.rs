//! The source of the mesh shader, which material files extend.

pub(super) const VERTEX: &str = include_str!("../../shaders/mesh.vert");
pub(super) const FRAGMENT: &str = include_str!("../../shaders/mesh.frag");
