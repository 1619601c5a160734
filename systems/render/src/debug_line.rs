//! The vertices of debug lines.

use glam::Vec3;
use glium::implement_vertex;

/// One end of a line, as `lines.vert` takes it.
#[derive(Clone, Copy)]
pub(crate) struct LineEnd {
    a_position: [f32; 3],
    a_color: [f32; 3],
}
implement_vertex!(LineEnd, a_position, a_color);

impl LineEnd {
    pub fn new(position: Vec3, color: Vec3) -> Self {
        Self { a_position: position.into(), a_color: color.into() }
    }
}
