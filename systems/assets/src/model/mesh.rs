//! A mesh: the primitives that one node shows.

use glam::Mat4;

use super::bounds::{Bounds, grow};
use super::primitive::Primitive;

/// Geometry that a node can show: one primitive for each material.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mesh {
    /// Empty if the file gives none.
    pub name: String,
    /// Empty if the file has only points and lines here.
    pub primitives: Vec<Primitive>,
    /// Around every primitive, before skinning and morphing; `None` with no triangles.
    pub bounds: Option<Bounds>,
}

impl Mesh {
    /// Gathers primitives, leaving out those with no triangles.
    pub fn new(name: impl Into<String>, mut primitives: Vec<Primitive>) -> Self {
        primitives.retain(|primitive| !primitive.indices.is_empty());
        let bounds = primitives.iter().map(|primitive| primitive.bounds).reduce(Bounds::union);
        Self { name: name.into(), primitives, bounds }
    }

    /// The triangles of every primitive, degenerate ones included.
    pub fn triangle_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.indices.len() / 3).sum()
    }

    /// How many morph weights the mesh takes.
    pub(crate) fn morph_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
    }

    /// The tight box around the mesh as it is drawn: morphed by `weights`, and then skinned by the matrices of its
    /// `joints` or, with none, moved by `placement`. Visits every vertex.
    pub fn posed_bounds(&self, weights: &[f32], joints: &[Mat4], placement: Mat4) -> Option<Bounds> {
        let mut bounds = None;
        for primitive in &self.primitives {
            for vertex in 0..primitive.positions.len() {
                let position = primitive.posed_position(vertex, weights, joints, placement);
                grow(&mut bounds, Bounds { min: position, max: position });
            }
        }
        bounds
    }
}
