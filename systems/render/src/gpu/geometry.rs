//! A mesh's primitive on the GPU.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

use glium::backend::Context;
use glium::index::{IndicesSource, PrimitiveType};
use glium::texture::buffer_texture::{BufferTexture, BufferTextureType};
use glium::vertex::VerticesSource;
use glium::{IndexBuffer, VertexBuffer, implement_vertex};
use tickstone_assets::{Bounds, Primitive};

use super::buffer_writes::write_once;
use super::shader::Shader;
use super::vertex_streams::VertexStreams;
use crate::Result;

/// One texel for the change of position, and one for the change of normal.
const TEXELS_PER_MORPH: usize = 2;

/// What differs between copies of one primitive that are drawn at once.
#[derive(Clone, Copy, Default)]
pub(crate) struct Instance {
    /// The rows of its world transform.
    pub i_row_x: [f32; 4],
    pub i_row_y: [f32; 4],
    pub i_row_z: [f32; 4],
    pub i_color: [f32; 4],
    /// Emitted light, then metalness.
    pub i_emissive: [f32; 4],
    /// Roughness, then indices into the frame's palette: the first joint, and the start and end of the morph weights.
    pub i_extra: [f32; 4],
}
implement_vertex!(Instance, i_row_x, i_row_y, i_row_z, i_color, i_emissive, i_extra);

/// A buffer for each time that the primitive is drawn in a frame.
///
/// Each is bound from its start, because glium keeps a vertex array for every offset that it ever sees.
#[derive(Default)]
pub(crate) struct InstanceBuffers {
    frame: u64,
    used: usize,
    buffers: Vec<VertexBuffer<Instance>>,
}

impl InstanceBuffers {
    /// Makes sure that the frame's next buffer has room for `count` instances. Returns the one it replaced, if any.
    pub fn reserve(
        &mut self,
        context: &Rc<Context>,
        frame: u64,
        count: usize,
    ) -> Result<Option<VertexBuffer<Instance>>> {
        if self.frame != frame {
            self.frame = frame;
            self.used = 0;
        }
        if self.buffers.get(self.used).is_some_and(|buffer| buffer.len() >= count) {
            return Ok(None);
        }

        let buffer = VertexBuffer::empty_dynamic(context, count.next_power_of_two())?;
        if let Some(too_small) = self.buffers.get_mut(self.used) {
            return Ok(Some(std::mem::replace(too_small, buffer)));
        }
        self.buffers.push(buffer);
        Ok(None)
    }

    /// The buffer that [`reserve`](Self::reserve) prepared. It is not handed out again in this frame.
    pub fn take_reserved(&mut self) -> &VertexBuffer<Instance> {
        self.used += 1;
        &self.buffers[self.used - 1]
    }
}

pub(crate) struct Geometry {
    /// Tells it from others when sorting.
    pub id: u32,
    /// The bounds of each morph target's displacements.
    pub morph_bounds: Vec<Bounds>,
    /// The displacements, ordered by vertex and then by morph target.
    pub morphs: Option<Rc<BufferTexture<[f32; 4]>>>,
    pub instance_buffers: RefCell<InstanceBuffers>,
    streams: VertexStreams,
    indices: IndexBuffer<u32>,
}

impl Geometry {
    /// Uploads all of a primitive now.
    pub fn new(context: &Rc<Context>, primitive: &Primitive) -> Result<Self> {
        let mut geometry = Self::empty(context, primitive)?;
        while geometry.allocate_next_stream(context, primitive)? {}
        geometry.write_vertices(primitive, 0..primitive.positions.len());
        geometry.write_indices(primitive, 0..primitive.indices.len());
        Ok(geometry)
    }

    /// Allocates everything except the vertex buffers; see [`allocate_next_stream`](Self::allocate_next_stream).
    pub fn empty(context: &Rc<Context>, primitive: &Primitive) -> Result<Self> {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let indices = IndexBuffer::empty(context, PrimitiveType::TrianglesList, primitive.indices.len())?;

        let morph_texels = primitive.positions.len() * primitive.targets.len() * TEXELS_PER_MORPH;
        let mut morphs = None;
        if morph_texels > 0 {
            morphs = Some(Rc::new(BufferTexture::empty(context, morph_texels, BufferTextureType::Float)?));
        }
        Ok(Self {
            id,
            morph_bounds: vec![Bounds::default(); primitive.targets.len()],
            morphs,
            instance_buffers: RefCell::default(),
            streams: VertexStreams::default(),
            indices,
        })
    }

    /// Allocates the buffer of one more vertex attribute. Returns `false` if all have theirs already.
    pub fn allocate_next_stream(&mut self, context: &Rc<Context>, primitive: &Primitive) -> Result<bool> {
        self.streams.allocate_next(context, primitive)
    }

    /// Copies a range of vertices, with their morph displacements.
    pub fn write_vertices(&mut self, primitive: &Primitive, range: Range<usize>) {
        self.streams.write(primitive, range.clone());

        let Some(morphs) = &self.morphs else { return };
        let stride = primitive.targets.len() * TEXELS_PER_MORPH;
        let first_texel = range.start * stride;
        let mut texels = Vec::with_capacity(range.len() * stride);
        for vertex in range {
            for (target, bounds) in primitive.targets.iter().zip(&mut self.morph_bounds) {
                // A target may change only positions or only normals.
                let position = target.positions.get(vertex).copied().unwrap_or_default();
                let normal = target.normals.get(vertex).copied().unwrap_or_default();
                *bounds = bounds.union(Bounds { min: position, max: position });
                texels.push(position.extend(0.0).to_array());
                texels.push(normal.extend(0.0).to_array());
            }
        }
        write_once(morphs, first_texel, &texels);
    }

    pub fn write_indices(&self, primitive: &Primitive, range: Range<usize>) {
        write_once(&self.indices, range.start, &primitive.indices[range]);
    }

    pub fn has_joints(&self) -> bool {
        self.streams.has_joints()
    }

    /// The variant of a mesh shader that reads the attributes which this primitive has.
    pub fn specialise(&self, shader: Shader) -> Shader {
        self.streams.specialise(shader).define_if("HAS_MORPHS", self.morphs.is_some())
    }

    pub fn vertex_sources(&self) -> Vec<VerticesSource<'_>> {
        self.streams.sources()
    }

    pub fn index_source(&self) -> IndicesSource<'_> {
        IndicesSource::from(&self.indices)
    }
}
