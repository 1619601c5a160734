//! The surface that a pass draws on, and the renderer's only calls of glium's `draw`.

use std::iter::Cloned;
use std::slice;

use glium::framebuffer::SimpleFrameBuffer;
use glium::index::IndicesSource;
use glium::uniforms::{UniformValue, Uniforms};
use glium::vertex::{MultiVerticesSource, VerticesSource};
use glium::{DrawParameters, Program, Rect, Surface};

use crate::gpu::DynUniforms;
use crate::{Error, Result};

/// What a pass draws on. It is an enum because glium's `Surface` cannot be a trait object.
pub(crate) enum DrawSurface<'a> {
    /// The pass has no target.
    None,
    Window(&'a mut glium::Frame),
    Texture(SimpleFrameBuffer<'a>),
}

impl DrawSurface<'_> {
    pub fn clear(&mut self, area: Rect, color: Option<[f32; 4]>, depth: Option<f32>) {
        match self {
            Self::None => {}
            Self::Window(window) => clear_area(*window, area, color, depth),
            Self::Texture(texture) => clear_area(texture, area, color, depth),
        }
    }

    /// Makes one draw call. Where two layers of `uniforms` set the same name, the later one wins.
    ///
    /// glium's `draw` is large, and is compiled again for each combination of vertex and uniform types. Taking slices
    /// and trait objects here keeps that to one combination.
    pub fn draw(
        &mut self,
        vertices: &[VerticesSource],
        indices: IndicesSource,
        program: &Program,
        uniforms: &[&[&dyn DynUniforms]],
        parameters: &DrawParameters,
    ) -> Result {
        let vertices = VertexSources(vertices);
        let uniforms = UniformLayers(uniforms);
        match self {
            Self::None => return Err(Error::new("it draws, but neither creates nor draws on a target")),
            Self::Window(window) => window.draw(vertices, indices, program, &uniforms, parameters)?,
            Self::Texture(texture) => texture.draw(vertices, indices, program, &uniforms, parameters)?,
        }
        Ok(())
    }
}

fn clear_area(surface: &mut impl Surface, area: Rect, color: Option<[f32; 4]>, depth: Option<f32>) {
    // A clear with no scissor rectangle is faster.
    let is_whole = surface.get_dimensions() == (area.width, area.height);
    let scissor = if is_whole { None } else { Some(&area) };
    surface.clear(scissor, color.map(Into::into), true, depth, None);
}

struct VertexSources<'s, 'v>(&'s [VerticesSource<'v>]);

impl<'s, 'v> MultiVerticesSource<'v> for VertexSources<'s, 'v> {
    type Iterator = Cloned<slice::Iter<'s, VerticesSource<'v>>>;

    fn iter(self) -> Self::Iterator {
        self.0.iter().cloned()
    }
}

/// The layers come in groups, so that a pass can put its own around a caller's without allocating.
struct UniformLayers<'a>(&'a [&'a [&'a dyn DynUniforms]]);

impl Uniforms for UniformLayers<'_> {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        for &group in self.0 {
            for &layer in group {
                layer.visit(&mut visit);
            }
        }
    }
}
