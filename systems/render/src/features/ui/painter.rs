//! Draws canvases, with one instanced call for each of their batches.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use glam::{Mat4, Vec2, vec3};
use glium::texture::{ClientFormat, MipmapsOption, RawImage2d, UncompressedFloatFormat};
use glium::{DrawParameters, Texture2d, VertexBuffer, implement_vertex};
use tickstone_ui::{AtlasPage, Canvas, Quad, QuadShape, Rect, Texture};

use crate::{ColorSpace, Error, Gpu, MIPMAPPED, PREMULTIPLIED, Pass, Result, SMOOTH, Shader, Uniform, UniformSet};

#[derive(Clone, Copy)]
struct Instance {
    i_rect: [f32; 4],
    i_uv: [f32; 4],
    i_fill: [f32; 4],
    i_edge: [f32; 4],
    /// A box's radius, its border and 0; or a glyph's two levels and 1.
    i_shape: [f32; 3],
    i_clip: [f32; 4],
}
implement_vertex!(Instance, i_rect, i_uv, i_fill, i_edge, i_shape, i_clip);

impl From<&Quad> for Instance {
    fn from(quad: &Quad) -> Self {
        let corners = |Rect { min, max }| [min.x, min.y, max.x, max.y];
        let i_shape = match quad.shape {
            QuadShape::Box { radius, border } => [radius, border, 0.0],
            QuadShape::Glyph { fill_level, stroke_level } => [fill_level, stroke_level, 1.0],
        };
        Self {
            i_rect: corners(quad.rect),
            i_uv: corners(quad.uv),
            i_fill: quad.fill.0,
            i_edge: quad.edge.0,
            i_shape,
            i_clip: corners(quad.clip),
        }
    }
}

/// Where a canvas goes.
#[derive(Clone, Copy)]
pub(super) enum Placement {
    /// Over the whole of a finished, sRGB picture.
    Cover,
    /// Over the whole scene, on the far plane.
    Backdrop,
    /// In the scene, through this matrix from the canvas's units to the world.
    World(Mat4),
}

/// GPU copies by the address of their original. The `Weak` keeps an address from being reused, and tells when to free
/// the copy.
type CopyCache<T, C> = RefCell<HashMap<*const T, (Weak<T>, C)>>;

/// The GPU's copies of canvases and glyphs, which the UI's features share.
pub(super) struct Painter {
    shader: Shader,
    /// A buffer for each batch.
    canvases: CopyCache<Canvas, Rc<[VertexBuffer<Instance>]>>,
    /// Each with the revision that was uploaded.
    pages: CopyCache<AtlasPage, (u32, Rc<Texture2d>)>,
}

impl Default for Painter {
    fn default() -> Self {
        let vertex = include_str!("../../shaders/canvas.vert");
        let fragment = include_str!("../../shaders/canvas.frag");
        Self {
            shader: Shader::new("canvas", vertex, fragment),
            canvases: RefCell::default(),
            pages: RefCell::default(),
        }
    }
}

impl Painter {
    /// Frees the copies of what the UI no longer has.
    pub(super) fn sweep(&self) {
        self.canvases.borrow_mut().retain(|_, (canvas, _)| canvas.strong_count() > 0);
        self.pages.borrow_mut().retain(|_, (page, _)| page.strong_count() > 0);
    }

    pub(super) fn draw(&self, pass: &mut Pass, canvas: &Rc<Canvas>, place: Placement, depth: glium::Depth) -> Result {
        let gpu = pass.frame.gpu;
        let (to_world, to_clip) = match place {
            Placement::Cover | Placement::Backdrop => (Mat4::IDENTITY, covering(canvas.bounds().size())),
            Placement::World(to_world) => (to_world, pass.eye().view_projection * to_world),
        };
        let shader = self.shader.clone().define_if("ENCODE_SRGB", matches!(place, Placement::Cover));
        let shader = shader.define_if("IN_WORLD", matches!(place, Placement::World(_)));
        let parameters = DrawParameters { blend: PREMULTIPLIED, depth, ..DrawParameters::default() };
        let mut uniforms = UniformSet::new().with("u_to_world", to_world).with("u_to_clip", to_clip);

        for (batch, quads) in canvas.batches().iter().zip(&*self.buffers(gpu, canvas)?) {
            let shader = match &batch.texture {
                Texture::None => shader.clone(),
                Texture::Image(path) => {
                    let Some(image) = gpu.ok_or_warn(pass.frame.assets.image(path)) else { continue };
                    uniforms.set("u_image", Uniform::Texture(gpu.image(&image, ColorSpace::Srgb)?, MIPMAPPED));
                    shader.clone().define("HAS_IMAGE", 1)
                }
                Texture::Glyphs(page) => {
                    uniforms.set("u_glyphs", Uniform::Texture(self.page_texture(gpu, page)?, SMOOTH));
                    uniforms.set("u_range", page.range() / page.size().as_vec2());
                    shader.clone().define("HAS_GLYPHS", 1).define_if("TRUE_DISTANCE", page.has_true_distance())
                }
            };
            let quads = quads.per_instance().map_err(|_| Error::new("this driver cannot draw instances"))?;
            pass.draw_quads(&shader, quads, &[&uniforms], &parameters)?;
        }
        Ok(())
    }

    fn buffers(&self, gpu: &Gpu, canvas: &Rc<Canvas>) -> Result<Rc<[VertexBuffer<Instance>]>> {
        if let Some((_, buffers)) = self.canvases.borrow().get(&Rc::as_ptr(canvas)) {
            return Ok(buffers.clone());
        }
        let instances: Vec<_> = canvas.quads().iter().map(Instance::from).collect();
        let mut buffers = Vec::new();
        for batch in canvas.batches() {
            buffers.push(VertexBuffer::new(gpu, &instances[batch.quads.clone()])?);
        }
        let buffers: Rc<[_]> = buffers.into();
        self.canvases.borrow_mut().insert(Rc::as_ptr(canvas), (Rc::downgrade(canvas), buffers.clone()));
        Ok(buffers)
    }

    fn page_texture(&self, gpu: &Gpu, page: &Rc<AtlasPage>) -> Result<Rc<Texture2d>> {
        let mut pages = self.pages.borrow_mut();
        if let Some((_, (revision, texture))) = pages.get(&Rc::as_ptr(page))
            && *revision == page.revision()
        {
            return Ok(texture.clone());
        }

        gpu.limits().check_size(page.size())?;
        let texels = page.texels();
        let (width, height) = page.size().into();
        let raw = RawImage2d { data: Cow::Borrowed(&*texels), width, height, format: ClientFormat::U8U8U8U8 };
        let texture =
            Rc::new(Texture2d::with_format(gpu, raw, UncompressedFloatFormat::U8U8U8U8, MipmapsOption::NoMipmap)?);
        pages.insert(Rc::as_ptr(page), (Rc::downgrade(page), (page.revision(), texture.clone())));
        Ok(texture)
    }
}

/// From a canvas of this size to the whole of clip space's far plane.
fn covering(size: Vec2) -> Mat4 {
    Mat4::from_translation(vec3(-1.0, 1.0, 1.0)) * Mat4::from_scale(vec3(2.0 / size.x, -2.0 / size.y, 1.0))
}
