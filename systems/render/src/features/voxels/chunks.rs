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
    /// By [`Face`]; each follows the one before.
    faces: [Range<usize>; 6],
}

pub(super) struct GpuChunk {
    buffer: VertexBuffer<Instance>,
    parts: [Option<Part>; 3],
}

impl GpuChunk {
    pub fn new(gpu: &Gpu, position: IVec3, mesh: &ChunkMesh) -> Result<Self> {
        let parts = Opacity::ALL.map(|opacity| {
            let [min, max] =
                <[IVec3; 2]>::from(mesh.bounds(opacity)?).map(|cell| (position * CHUNK_EDGE + cell).as_vec3());
            let bounds = Bounds { min: min - 0.5, max: max + 0.5 };
            Some(Part { bounds, faces: Face::ALL.map(|face| mesh.range(opacity, face)) })
        });
        Ok(Self { buffer: VertexBuffer::immutable(gpu, bytemuck::cast_slice(mesh.quads()))?, parts })
    }

    /// The opacities that it has, each with its bounds in the world.
    pub fn parts(&self) -> impl Iterator<Item = (Opacity, Bounds)> {
        Opacity::ALL.into_iter().zip(&self.parts).filter_map(|(opacity, part)| Some((opacity, part.as_ref()?.bounds)))
    }

    /// The quads that can face `eye`, or all of them, in as few ranges as possible.
    pub fn ranges(&self, opacity: Opacity, eye: Option<&Viewpoint>) -> impl Iterator<Item = Range<usize>> {
        let groups = self.parts[opacity as usize].iter().flat_map(move |part| {
            let faces =
                Face::ALL.into_iter().filter(move |&face| eye.is_none_or(|eye| can_face(eye, face, part.bounds)));
            faces.map(|face| part.faces[face as usize].clone()).filter(|range| !range.is_empty())
        });
        let mut groups = groups.peekable();
        std::iter::from_fn(move || {
            let mut range = groups.next()?;
            while let Some(next) = groups.next_if(|next| next.start == range.end) {
                range.end = next.end;
            }
            Some(range)
        })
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
