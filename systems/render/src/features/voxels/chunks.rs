//! A chunk's quads on the GPU.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::IVec3;
use glium::VertexBuffer;
use glium::vertex::VertexBufferSlice;
use tickstone_assets::Bounds;
use tickstone_voxel::{CHUNK_EDGE, ChunkMesh, Face, Opacity};

use crate::{Error, Gpu, Result, Viewpoint};

/// A [`Quad`](tickstone_voxel::Quad), as the vertex shader takes it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    a_quad: [u32; 2],
}
glium::implement_vertex!(Instance, a_quad);

/// The quads of one opacity.
struct Part {
    bounds: Bounds,
    /// The quads of each [`Face`]. Each range starts where the one before ends.
    faces: [Range<usize>; 6],
}

impl Part {
    /// `None` if the chunk has no quads of this opacity.
    fn new(position: IVec3, mesh: &ChunkMesh, opacity: Opacity) -> Option<Self> {
        let (first_cell, last_cell) = mesh.bounds(opacity)?;
        let origin = position * CHUNK_EDGE;
        // Cells are centred on whole numbers.
        let bounds = Bounds { min: (origin + first_cell).as_vec3() - 0.5, max: (origin + last_cell).as_vec3() + 0.5 };
        Some(Self { bounds, faces: Face::ALL.map(|face| mesh.range(opacity, face)) })
    }
}

pub(super) struct GpuChunk {
    buffer: VertexBuffer<Instance>,
    parts: [Option<Part>; 3],
}

impl GpuChunk {
    pub fn new(gpu: &Gpu, position: IVec3, mesh: &ChunkMesh) -> Result<Self> {
        let parts = Opacity::ALL.map(|opacity| Part::new(position, mesh, opacity));
        Ok(Self { buffer: VertexBuffer::immutable(gpu, bytemuck::cast_slice(mesh.quads()))?, parts })
    }

    /// The bounds in the world of its quads of one opacity, if it has any.
    pub fn bounds(&self, opacity: Opacity) -> Option<Bounds> {
        self.parts[opacity as usize].as_ref().map(|part| part.bounds)
    }

    /// Fills `ranges` with the quads that can face `eye`, or with all of them, in as few ranges as possible.
    pub fn find_ranges(&self, opacity: Opacity, eye: Option<&Viewpoint>, ranges: &mut Vec<Range<usize>>) {
        ranges.clear();
        let Some(part) = &self.parts[opacity as usize] else { return };
        for face in Face::ALL {
            let range = part.faces[face as usize].clone();
            if range.is_empty() || eye.is_some_and(|eye| !can_face(eye, face, part.bounds)) {
                continue;
            }
            // Each range costs a draw call, so ranges that touch are joined.
            match ranges.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => ranges.push(range),
            }
        }
    }

    pub fn quads(&self, range: Range<usize>) -> Result<VertexBufferSlice<'_, Instance>> {
        self.buffer.slice(range).ok_or_else(|| Error::new("a chunk's quads are not in its buffer"))
    }
}

/// Whether the eye is in front of some face that points this way within the bounds.
fn can_face(eye: &Viewpoint, face: Face, bounds: Bounds) -> bool {
    let rearmost = if face.is_positive() { bounds.min } else { bounds.max };
    let towards_eye = if eye.is_orthographic() { -eye.forward() } else { eye.position() - rearmost };
    towards_eye.dot(face.normal().as_vec3()) > 0.0
}
