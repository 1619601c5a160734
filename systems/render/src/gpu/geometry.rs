//! A mesh's primitive on the GPU.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use glium::buffer::{Buffer, BufferMode, BufferType};
use glium::index::PrimitiveType;
use glium::texture::buffer_texture::{BufferTexture, BufferTextureType};
use glium::uniforms::Uniforms;
use glium::vertex::{MultiVerticesSource, VerticesSource};
use glium::{DrawParameters, IndexBuffer, Vertex, VertexBuffer, implement_vertex, uniform};
use tickstone_assets::{Bounds, Primitive};

use crate::{Both, Gpu, NEAREST, Pass, Result, Shader, Uniform};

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
    /// Roughness, then places in the frame's palette: the first joint, the first morph weight and the last's end.
    pub i_extra: [f32; 4],
}
implement_vertex!(Instance, i_row_x, i_row_y, i_row_z, i_color, i_emissive, i_extra);

/// Each attribute has a buffer of its own, so that an asset's lists are uploaded as they are, and a shadow map
/// reads only positions.
macro_rules! streams {
    ($($field:ident: $vertex:ident($type:ty), $define:literal, |$primitive:ident| $list:expr;)*) => {
        $(
            #[derive(Clone, Copy, Pod, Zeroable)]
            #[repr(transparent)]
            struct $vertex { $field: $type }
            implement_vertex!($vertex, $field);
        )*

        #[derive(Default)]
        struct Streams { $($field: Option<Buffer<[$vertex]>>),* }

        impl Streams {
            /// Makes the first buffer that is still missing, and returns whether there was one.
            fn add_missing(&mut self, gpu: &Gpu, primitive: &Primitive) -> Result<bool> {
                $(let $primitive = primitive;
                if self.$field.is_none() && !$list.is_empty() {
                    let kind = BufferType::ArrayBuffer;
                    self.$field = Some(Buffer::empty_array(gpu, kind, $list.len(), BufferMode::Default)?);
                    return Ok(true);
                })*
                Ok(false)
            }

            fn write(&self, primitive: &Primitive, range: Range<usize>) {
                $(if let Some(slice) = self.$field.as_ref().and_then(|buffer| buffer.slice(range.clone())) {
                    let $primitive = primitive;
                    slice.write(bytemuck::cast_slice(&$list[range.clone()]));
                })*
            }

            fn sources(&self) -> impl Iterator<Item = VerticesSource<'_>> {
                [$(self.$field.as_ref().map(|buffer| {
                    VerticesSource::VertexBuffer(buffer.as_slice_any(), $vertex::build_bindings(), false)
                })),*].into_iter().flatten()
            }

            fn specialise(&self, shader: Shader) -> Shader {
                shader$(.define_if($define, self.$field.is_some()))*
            }
        }
    };
}

streams! {
    a_position: Position([f32; 3]), "HAS_POSITIONS", |primitive| primitive.positions;
    a_normal: Normal([f32; 3]), "HAS_NORMALS", |primitive| primitive.normals;
    a_uv0: Uv0([f32; 2]), "HAS_UV0", |primitive| primitive.uvs[0];
    a_uv1: Uv1([f32; 2]), "HAS_UV1", |primitive| primitive.uvs[1];
    a_color: Color([f32; 4]), "HAS_COLORS", |primitive| primitive.colors;
    a_tangent: Tangent([f32; 4]), "HAS_TANGENTS", |primitive| primitive.tangents;
    a_joints: Joints([u16; 4]), "HAS_JOINTS", |primitive| primitive.joints;
    a_weights: Weights([f32; 4]), "HAS_WEIGHTS", |primitive| primitive.weights;
}

struct Sources<I>(I);

impl<'a, I: Iterator<Item = VerticesSource<'a>>> MultiVerticesSource<'a> for Sources<I> {
    type Iterator = I;

    fn iter(self) -> I {
        self.0
    }
}

/// A buffer for each time that the primitive is drawn in a frame.
///
/// None is written twice in a frame, which would stall the GPU, and each is bound from its start, because glium
/// keeps a vertex array for every offset that it ever sees.
#[derive(Default)]
struct InstanceBuffers {
    frame: u64,
    used: usize,
    buffers: Vec<VertexBuffer<Instance>>,
}

pub(crate) struct Geometry {
    /// Tells it from others when sorting.
    pub id: u32,
    /// Around the displacements of each morph target.
    pub morph_reach: Vec<Bounds>,
    streams: Streams,
    indices: IndexBuffer<u32>,
    /// For each vertex and then each target, two texels: the change of position and of normal.
    morphs: Option<Rc<BufferTexture<[f32; 4]>>>,
    instances: RefCell<InstanceBuffers>,
}

impl Geometry {
    pub fn new(gpu: &Gpu, primitive: &Primitive) -> Result<Self> {
        let mut geometry = Self::empty(gpu, primitive)?;
        while geometry.add_stream(gpu, primitive)? {}
        geometry.write_vertices(primitive, 0..primitive.positions.len());
        geometry.write_indices(primitive, 0..primitive.indices.len());
        Ok(geometry)
    }

    /// Room for the primitive, but for its vertices: see [`add_stream`](Self::add_stream).
    pub fn empty(gpu: &Gpu, primitive: &Primitive) -> Result<Self> {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let morph_texels = primitive.positions.len() * primitive.targets.len() * 2;
        let morphs = || BufferTexture::empty(gpu, morph_texels, BufferTextureType::Float).map(Rc::new);
        Ok(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            morph_reach: vec![Bounds::default(); primitive.targets.len()],
            streams: Streams::default(),
            indices: IndexBuffer::empty(gpu, PrimitiveType::TrianglesList, primitive.indices.len())?,
            morphs: (morph_texels > 0).then(morphs).transpose()?,
            instances: RefCell::default(),
        })
    }

    /// Makes room for one more of the vertices' attributes, and returns whether any was still without.
    pub fn add_stream(&mut self, gpu: &Gpu, primitive: &Primitive) -> Result<bool> {
        self.streams.add_missing(gpu, primitive)
    }

    pub fn write_vertices(&mut self, primitive: &Primitive, range: Range<usize>) {
        self.streams.write(primitive, range.clone());
        let stride = primitive.targets.len() * 2;
        let Some(slice) =
            self.morphs.as_ref().and_then(|morphs| morphs.slice(range.start * stride..range.end * stride))
        else {
            return;
        };
        let mut texels = Vec::with_capacity(range.len() * stride);
        for vertex in range {
            for (target, reach) in primitive.targets.iter().zip(&mut self.morph_reach) {
                let change = |list: &[Vec3]| list.get(vertex).copied().unwrap_or_default();
                let moved = change(&target.positions);
                *reach = reach.union(Bounds { min: moved, max: moved });
                texels.extend([moved, change(&target.normals)].map(|change| change.extend(0.0).to_array()));
            }
        }
        slice.write(&texels);
    }

    pub fn write_indices(&self, primitive: &Primitive, range: Range<usize>) {
        if let Some(slice) = self.indices.slice(range.clone()) {
            slice.write(&primitive.indices[range]);
        }
    }

    pub fn has_joints(&self) -> bool {
        self.streams.a_joints.is_some() && self.streams.a_weights.is_some()
    }

    /// The variant of a mesh shader that reads the attributes which this primitive has.
    pub fn specialise(&self, shader: Shader) -> Shader {
        self.streams.specialise(shader).define_if("HAS_MORPHS", self.morphs.is_some())
    }

    /// Draws every instance with one call. `frame` is any number that changes from one frame to the next.
    pub fn draw(
        &self,
        pass: &mut Pass,
        frame: u64,
        shader: &Shader,
        instances: &[Instance],
        uniforms: &impl Uniforms,
        parameters: &DrawParameters,
    ) -> Result {
        let pool = &mut *self.instances.borrow_mut();
        if pool.frame != frame {
            (pool.frame, pool.used) = (frame, 0);
        }
        if pool.buffers.get(pool.used).is_none_or(|buffer| buffer.len() < instances.len()) {
            pool.buffers.push(VertexBuffer::empty(pass.frame.gpu, instances.len().next_power_of_two())?);
            if pool.used + 1 < pool.buffers.len() {
                pass.frame.gpu.retire(pool.buffers.swap_remove(pool.used));
            }
        }
        let buffer: &Buffer<[Instance]> = &pool.buffers[pool.used];
        pool.used += 1;
        let Some(slice) = buffer.slice(..instances.len()) else { return Ok(()) };
        slice.write(instances);

        let copies = VerticesSource::VertexBuffer(slice.as_slice_any(), Instance::build_bindings(), true);
        let sources = Sources(self.streams.sources().chain([copies]));
        match &self.morphs {
            None => pass.draw(shader, sources, &self.indices, uniforms, parameters),
            Some(morphs) => {
                let u_morphs = Uniform::Texture(morphs.clone(), NEAREST);
                let morphs = uniform! { u_morphs: u_morphs, u_morph_count: self.morph_reach.len() as i32 };
                pass.draw(shader, sources, &self.indices, &Both(uniforms, &morphs), parameters)
            }
        }
    }
}
