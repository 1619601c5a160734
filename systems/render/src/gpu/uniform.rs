//! Uniform values that own what they refer to, so that they can be kept and shared between passes.

use std::fmt;
use std::rc::Rc;

use glam::{IVec4, Mat3, Mat4, Vec2, Vec3, Vec4};
use glium::buffer::Content;
use glium::texture::buffer_texture::BufferTexture;
use glium::texture::{Cubemap, DepthTexture2d, SrgbTexture2d, Texture2d, Texture3d};
use glium::uniforms::{
    AsUniformValue, MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior, SamplerWrapFunction, UniformValue,
    Uniforms,
};

use crate::Name;

/// Bilinear filtering of the top level, clamped at the edges.
pub const SMOOTH: SamplerBehavior = clamped(MinifySamplerFilter::Linear, MagnifySamplerFilter::Linear);
/// The nearest texel of the top level, clamped at the edges.
pub const NEAREST: SamplerBehavior = clamped(MinifySamplerFilter::Nearest, MagnifySamplerFilter::Nearest);
/// Trilinear filtering through the mipmaps, clamped at the edges.
pub const MIPMAPPED: SamplerBehavior = clamped(MinifySamplerFilter::LinearMipmapLinear, MagnifySamplerFilter::Linear);

const fn clamped(minify_filter: MinifySamplerFilter, magnify_filter: MagnifySamplerFilter) -> SamplerBehavior {
    let wrap = SamplerWrapFunction::Clamp;
    SamplerBehavior {
        wrap_function: (wrap, wrap, wrap),
        minify_filter,
        magnify_filter,
        depth_texture_comparison: None,
        max_anisotropy: 1,
    }
}

/// A texture that a [`Uniform`] can hold: one of glium's, or an image from [`Gpu::image`](crate::Gpu::image).
pub trait Texture {
    /// The texture as glium binds it.
    fn bind(&self, sampler: SamplerBehavior) -> UniformValue<'_>;
}

impl fmt::Debug for dyn Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Texture").finish_non_exhaustive()
    }
}

macro_rules! textures {
    ($($kind:ident),*) => {$(
        impl Texture for $kind {
            fn bind(&self, sampler: SamplerBehavior) -> UniformValue<'_> {
                UniformValue::$kind(self, Some(sampler))
            }
        }
    )*};
}
textures!(Texture2d, SrgbTexture2d, DepthTexture2d, Texture3d, Cubemap);

impl<T> Texture for BufferTexture<T>
where
    [T]: Content,
{
    fn bind(&self, _: SamplerBehavior) -> UniformValue<'_> {
        UniformValue::BufferTexture(self.as_buffer_texture_ref())
    }
}

/// The value of one uniform. It can stand in glium's `uniform!`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Uniform {
    /// `bool`
    Bool(bool),
    /// `int`
    Int(i32),
    /// `ivec4`
    IVec4(IVec4),
    /// `float`
    Float(f32),
    /// `vec2`
    Vec2(Vec2),
    /// `vec3`
    Vec3(Vec3),
    /// `vec4`
    Vec4(Vec4),
    /// `mat3`
    Mat3(Mat3),
    /// `mat4`
    Mat4(Mat4),
    /// Any sampler.
    Texture(Rc<dyn Texture>, SamplerBehavior),
}

macro_rules! conversions {
    ($($variant:ident($type:ty)),*) => {$(
        impl From<$type> for Uniform {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}
conversions!(
    Bool(bool),
    Int(i32),
    IVec4(IVec4),
    Float(f32),
    Vec2(Vec2),
    Vec3(Vec3),
    Vec4(Vec4),
    Mat3(Mat3),
    Mat4(Mat4)
);

impl AsUniformValue for Uniform {
    fn as_uniform_value(&self) -> UniformValue<'_> {
        match self {
            Self::Bool(value) => UniformValue::Bool(*value),
            Self::Int(value) => UniformValue::SignedInt(*value),
            Self::IVec4(value) => UniformValue::IntVec4(value.to_array()),
            Self::Float(value) => UniformValue::Float(*value),
            Self::Vec2(value) => UniformValue::Vec2(value.to_array()),
            Self::Vec3(value) => UniformValue::Vec3(value.to_array()),
            Self::Vec4(value) => UniformValue::Vec4(value.to_array()),
            Self::Mat3(value) => UniformValue::Mat3(value.to_cols_array_2d()),
            Self::Mat4(value) => UniformValue::Mat4(value.to_cols_array_2d()),
            Self::Texture(texture, sampler) => texture.bind(*sampler),
        }
    }
}

/// Named uniforms. An array's elements are set one by one, as `name[0]`. Names that a shader lacks are ignored.
#[derive(Clone, Debug, Default)]
pub struct UniformSet(Vec<(Name, Uniform)>);

impl UniformSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a uniform, or replaces the one of that name.
    pub fn set(&mut self, name: impl Into<Name>, value: impl Into<Uniform>) {
        self.insert(name.into(), value.into());
    }

    /// [`set`](Self::set), for chaining.
    pub fn with(mut self, name: impl Into<Name>, value: impl Into<Uniform>) -> Self {
        self.set(name, value);
        self
    }

    /// Sets every uniform of `other`.
    pub(crate) fn merge(&mut self, other: &Self) {
        for (name, value) in &other.0 {
            self.insert(name.clone(), value.clone());
        }
    }

    fn insert(&mut self, name: Name, value: Uniform) {
        match self.0.iter_mut().find(|(existing, _)| *existing == name) {
            Some((_, slot)) => *slot = value,
            None => self.0.push((name, value)),
        }
    }
}

impl Uniforms for UniformSet {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        for (name, value) in &self.0 {
            visit(name, value.as_uniform_value());
        }
    }
}

/// glium's [`Uniforms`] in a form that can be a trait object.
pub(crate) trait DynUniforms {
    fn visit<'a>(&'a self, visitor: &mut dyn FnMut(&str, UniformValue<'a>));
}

impl<U: Uniforms> DynUniforms for U {
    fn visit<'a>(&'a self, visitor: &mut dyn FnMut(&str, UniformValue<'a>)) {
        self.visit_values(visitor);
    }
}
