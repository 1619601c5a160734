//! What is kept about each WebGL object, and the numbers by which OpenGL names them.

use std::collections::BTreeMap;
use std::rc::Rc;

use web_sys::{
    WebGlBuffer, WebGlProgram, WebGlRenderbuffer, WebGlShader, WebGlTexture, WebGlUniformLocation,
    WebGlVertexArrayObject,
};

use super::formats::Format;

/// Objects of one kind, by name. No name is used twice, and 0 names nothing.
pub(super) struct Names<T> {
    last: u32,
    objects: BTreeMap<u32, T>,
}

impl<T> Names<T> {
    pub fn new() -> Self {
        Self { last: 0, objects: BTreeMap::new() }
    }

    /// Gives 0 for `None`, which is what a lost context creates.
    pub fn add(&mut self, object: Option<T>) -> u32 {
        let Some(object) = object else { return 0 };
        self.last += 1;
        self.objects.insert(self.last, object);
        self.last
    }

    pub fn get(&self, name: u32) -> Option<&T> {
        self.objects.get(&name)
    }

    pub fn get_mut(&mut self, name: u32) -> Option<&mut T> {
        self.objects.get_mut(&name)
    }

    pub fn remove(&mut self, name: u32) -> Option<T> {
        self.objects.remove(&name)
    }
}

pub(super) struct Buffer {
    pub object: WebGlBuffer,
    /// In bytes.
    pub size: usize,
    /// Set for the buffer of a buffer texture, whose `object` stays empty.
    pub texels: Option<Texels>,
    pub mapping: Option<Mapping>,
}

/// The contents of a buffer texture's buffer.
#[derive(Default)]
pub(super) struct Texels {
    /// Once there is a texture, these are padded to its whole rows.
    pub bytes: Vec<u8>,
    /// The name of the texture that shows them, or 0.
    pub texture: u32,
    pub row_bytes: usize,
}

/// A copy of part of a buffer, which stands in for mapped memory.
pub(super) struct Mapping {
    /// In bytes, as `length` is.
    pub offset: usize,
    pub length: usize,
    /// Its elements are this wide so that it is aligned for any type.
    pub memory: Vec<u128>,
    pub is_writable: bool,
}

#[derive(Default)]
pub(super) struct Texture {
    /// It is made when the texture is first bound, which tells its kind.
    pub object: Option<TextureObject>,
    pub format: Option<Format>,
}

pub(super) enum TextureObject {
    Plain(WebGlTexture),
    /// WebGL has no multisampled textures. This can be drawn on and resolved as one can, but not read by a shader.
    Multisampled(WebGlRenderbuffer),
}

pub(super) struct VertexArray {
    pub object: WebGlVertexArrayObject,
    /// Those that advance with each vertex, and not with each instance.
    pub attributes: Vec<Attribute>,
}

/// The arguments of `glVertexAttribPointer`, and the buffer that was bound.
#[derive(Clone, Copy)]
pub(super) struct Attribute {
    pub index: u32,
    pub components: i32,
    pub kind: u32,
    /// `None` if the shader reads integers.
    pub normalized: Option<bool>,
    pub stride: i32,
    pub offset: i32,
    pub buffer: u32,
}

pub(super) struct Shader {
    pub object: WebGlShader,
    /// The uniforms that its source declared as buffer samplers.
    pub buffer_samplers: Vec<String>,
}

pub(super) struct Program {
    pub object: WebGlProgram,
    /// Those of all its shaders.
    pub buffer_samplers: Vec<String>,
    /// In WebGL's order.
    pub uniforms: Vec<Variable>,
    pub attributes: Vec<Variable>,
    /// OpenGL's locations are indices into this. The elements of an array follow each other, as glium expects.
    pub locations: Rc<[Option<WebGlUniformLocation>]>,
}

/// An active uniform or attribute.
pub(super) struct Variable {
    pub name: String,
    pub kind: u32,
    /// The elements of an array, or 1.
    pub count: i32,
    pub location: i32,
}
