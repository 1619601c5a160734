//! The vertex buffers of a primitive.
//!
//! Each attribute has a buffer of its own, so that an asset's lists are uploaded as they are, and a shadow map reads
//! only positions. Buffers are typed by element and not by attribute, so glium's buffer code is compiled fewer times.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use bytemuck::cast_slice;
use glium::VertexFormat;
use glium::backend::Context;
use glium::buffer::{Buffer, BufferAnySlice, BufferMode, BufferType};
use glium::vertex::{AttributeType, VerticesSource};
use tickstone_assets::Primitive;

use super::buffer_writes::write_once;
use super::shader::Shader;
use crate::Result;

/// An input of `mesh.vert`.
struct Attribute {
    /// Defined in the shader when the primitive has this attribute.
    define: &'static str,
    format: VertexFormat,
}

/// The layout of an attribute that has a buffer to itself: at offset 0, located by name, and not normalised.
const fn layout(name: &'static str, kind: AttributeType) -> (Cow<'static, str>, usize, i32, AttributeType, bool) {
    (Cow::Borrowed(name), 0, -1, kind, false)
}

/// In the same order as [`attribute_values`].
static ATTRIBUTES: [Attribute; 8] = [
    Attribute { define: "HAS_POSITIONS", format: &[layout("a_position", AttributeType::F32F32F32)] },
    Attribute { define: "HAS_NORMALS", format: &[layout("a_normal", AttributeType::F32F32F32)] },
    Attribute { define: "HAS_UV0", format: &[layout("a_uv0", AttributeType::F32F32)] },
    Attribute { define: "HAS_UV1", format: &[layout("a_uv1", AttributeType::F32F32)] },
    Attribute { define: "HAS_COLORS", format: &[layout("a_color", AttributeType::F32F32F32F32)] },
    Attribute { define: "HAS_TANGENTS", format: &[layout("a_tangent", AttributeType::F32F32F32F32)] },
    Attribute { define: "HAS_JOINTS", format: &[layout("a_joints", AttributeType::U16U16U16U16)] },
    Attribute { define: "HAS_WEIGHTS", format: &[layout("a_weights", AttributeType::F32F32F32F32)] },
];
const JOINTS: usize = 6;
const WEIGHTS: usize = 7;

fn attribute_values(primitive: &Primitive) -> [Values<'_>; 8] {
    [
        Values::Vec3(cast_slice(&primitive.positions)),
        Values::Vec3(cast_slice(&primitive.normals)),
        Values::Vec2(cast_slice(&primitive.uvs[0])),
        Values::Vec2(cast_slice(&primitive.uvs[1])),
        Values::Vec4(cast_slice(&primitive.colors)),
        Values::Vec4(cast_slice(&primitive.tangents)),
        Values::Joints(cast_slice(&primitive.joints)),
        Values::Vec4(cast_slice(&primitive.weights)),
    ]
}

/// One attribute of every vertex, in memory. It is empty if the primitive lacks the attribute.
#[derive(Clone, Copy)]
enum Values<'a> {
    Vec2(&'a [[f32; 2]]),
    Vec3(&'a [[f32; 3]]),
    Vec4(&'a [[f32; 4]]),
    Joints(&'a [[u16; 4]]),
}

impl Values<'_> {
    fn is_empty(self) -> bool {
        match self {
            Self::Vec2(values) => values.is_empty(),
            Self::Vec3(values) => values.is_empty(),
            Self::Vec4(values) => values.is_empty(),
            Self::Joints(values) => values.is_empty(),
        }
    }
}

/// One attribute of every vertex, on the GPU.
enum Stream {
    Vec2(Buffer<[[f32; 2]]>),
    Vec3(Buffer<[[f32; 3]]>),
    Vec4(Buffer<[[f32; 4]]>),
    Joints(Buffer<[[u16; 4]]>),
}

impl Stream {
    fn allocate(context: &Rc<Context>, values: Values) -> Result<Self> {
        Ok(match values {
            Values::Vec2(values) => Self::Vec2(allocate_for(context, values)?),
            Values::Vec3(values) => Self::Vec3(allocate_for(context, values)?),
            Values::Vec4(values) => Self::Vec4(allocate_for(context, values)?),
            Values::Joints(values) => Self::Joints(allocate_for(context, values)?),
        })
    }

    fn write(&self, values: Values, range: Range<usize>) {
        match (self, values) {
            (Self::Vec2(buffer), Values::Vec2(values)) => write_range(buffer, values, range),
            (Self::Vec3(buffer), Values::Vec3(values)) => write_range(buffer, values, range),
            (Self::Vec4(buffer), Values::Vec4(values)) => write_range(buffer, values, range),
            (Self::Joints(buffer), Values::Joints(values)) => write_range(buffer, values, range),
            _ => unreachable!("a stream is allocated for the same attribute that is written to it"),
        }
    }

    fn as_slice(&self) -> BufferAnySlice<'_> {
        match self {
            Self::Vec2(buffer) => buffer.as_slice_any(),
            Self::Vec3(buffer) => buffer.as_slice_any(),
            Self::Vec4(buffer) => buffer.as_slice_any(),
            Self::Joints(buffer) => buffer.as_slice_any(),
        }
    }
}

fn allocate_for<T: Copy>(context: &Rc<Context>, values: &[T]) -> Result<Buffer<[T]>> {
    Ok(Buffer::empty_array(context, BufferType::ArrayBuffer, values.len(), BufferMode::Default)?)
}

fn write_range<T: Copy>(buffer: &Buffer<[T]>, values: &[T], range: Range<usize>) {
    if let Some(values) = values.get(range.clone()) {
        write_once(buffer, range.start, values);
    }
}

/// A buffer for each of the [`ATTRIBUTES`] that a primitive has.
#[derive(Default)]
pub(super) struct VertexStreams([Option<Stream>; 8]);

impl VertexStreams {
    /// Allocates the first buffer that is still missing, and returns whether there was one.
    pub fn allocate_next(&mut self, context: &Rc<Context>, primitive: &Primitive) -> Result<bool> {
        for (stream, values) in self.0.iter_mut().zip(attribute_values(primitive)) {
            if stream.is_none() && !values.is_empty() {
                *stream = Some(Stream::allocate(context, values)?);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Copies a range of vertices to every buffer.
    pub fn write(&self, primitive: &Primitive, range: Range<usize>) {
        for (stream, values) in self.0.iter().zip(attribute_values(primitive)) {
            if let Some(stream) = stream {
                stream.write(values, range.clone());
            }
        }
    }

    pub fn sources(&self) -> Vec<VerticesSource<'_>> {
        // The extra place is for the caller's buffer of instances.
        let mut sources = Vec::with_capacity(ATTRIBUTES.len() + 1);
        for (stream, attribute) in self.0.iter().zip(&ATTRIBUTES) {
            if let Some(stream) = stream {
                let per_instance = false;
                sources.push(VerticesSource::VertexBuffer(stream.as_slice(), attribute.format, per_instance));
            }
        }
        sources
    }

    pub fn has_joints(&self) -> bool {
        self.0[JOINTS].is_some() && self.0[WEIGHTS].is_some()
    }

    /// The variant of a mesh shader that reads just these attributes.
    pub fn specialise(&self, mut shader: Shader) -> Shader {
        for (stream, attribute) in self.0.iter().zip(&ATTRIBUTES) {
            shader = shader.define_if(attribute.define, stream.is_some());
        }
        shader
    }
}
