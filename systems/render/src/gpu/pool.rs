//! The textures behind the graph's transient targets.

use std::cell::Cell;
use std::rc::Rc;

use glam::UVec2;
use glium::framebuffer::{ColorAttachment, DepthAttachment, SimpleFrameBuffer, ToColorAttachment, ToDepthAttachment};
use glium::texture::MipmapsOption::NoMipmap;
use glium::texture::{
    DepthFormat, DepthTexture2d, DepthTexture2dMultisample, Texture2d, Texture2dMultisample, UncompressedFloatFormat,
};
use glium::uniforms::MagnifySamplerFilter;
use glium::{BlitMask, BlitTarget, Rect, Surface};

use crate::{Error, Format, Gpu, NEAREST, Result, SMOOTH, Uniform};

/// For the targets of one view. A driver that runs out of memory may end the process.
const MAX_VIEW_MEBIBYTES: u64 = 1280;

/// The whole of a surface of that size.
pub(crate) fn whole(size: UVec2) -> Rect {
    Rect { left: 0, bottom: 0, width: size.x, height: size.y }
}

/// Everything that makes two pooled textures interchangeable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    pub format: Format,
    pub size: UVec2,
    pub samples: u32,
}

impl Shape {
    fn bytes(&self) -> u64 {
        let texel = match self.format {
            Format::Hdr => 8,
            Format::Rgba8 | Format::Depth => 4,
            Format::R8 => 1,
        };
        let copies = if self.samples > 1 { self.samples + 1 } else { 1 };
        self.size.as_u64vec2().element_product() * texel * u64::from(copies)
    }
}

/// Halves the samples of a view's targets until they fit in memory together. Returns whether it had to.
pub(crate) fn fit_in_memory(shapes: &mut [Shape]) -> Result<bool> {
    let mut is_reduced = false;
    while shapes.iter().map(Shape::bytes).sum::<u64>() > MAX_VIEW_MEBIBYTES << 20 {
        if shapes.iter().all(|shape| shape.samples == 1) {
            return Err(Error::new(format!(
                "this picture needs more than {MAX_VIEW_MEBIBYTES} MiB to draw; choose a smaller size, or fewer effects"
            )));
        }
        shapes.iter_mut().for_each(|shape| shape.samples = shape.samples.div_ceil(2));
        is_reduced = true;
    }
    Ok(is_reduced)
}

/// A texture to sample, and the multisampled one that is drawn on in its place, if any.
enum Storage {
    Color(Rc<Texture2d>, Option<Texture2dMultisample>),
    Depth(Rc<DepthTexture2d>, Option<DepthTexture2dMultisample>),
}

pub(crate) struct Pooled {
    pub shape: Shape,
    storage: Storage,
    /// The multisampled texture has been drawn on since it was last resolved.
    unresolved: Cell<bool>,
    used: Cell<bool>,
}

impl Pooled {
    fn new(gpu: &Gpu, shape: Shape) -> Result<Self> {
        let Shape { size: UVec2 { x, y }, samples, .. } = shape;
        let color = |format| -> Result<Storage> {
            let multisampled = || Texture2dMultisample::empty_with_format(gpu, format, NoMipmap, x, y, samples);
            let plain = Texture2d::empty_with_format(gpu, format, NoMipmap, x, y)?;
            Ok(Storage::Color(Rc::new(plain), (samples > 1).then(multisampled).transpose()?))
        };
        let storage = match shape.format {
            Format::Hdr => color(UncompressedFloatFormat::F16F16F16F16)?,
            Format::Rgba8 => color(UncompressedFloatFormat::U8U8U8U8)?,
            Format::R8 => color(UncompressedFloatFormat::U8)?,
            Format::Depth => {
                let format = DepthFormat::I24;
                let multisampled =
                    || DepthTexture2dMultisample::empty_with_format(gpu, format, NoMipmap, x, y, samples);
                let plain = DepthTexture2d::empty_with_format(gpu, format, NoMipmap, x, y)?;
                Storage::Depth(Rc::new(plain), (samples > 1).then(multisampled).transpose()?)
            }
        };
        Ok(Self { shape, storage, unresolved: Cell::new(false), used: Cell::new(true) })
    }

    /// The target as a shader reads it.
    pub fn sampled(&self, gpu: &Gpu) -> Result<Uniform> {
        let resolve = |from: SimpleFrameBuffer, to: SimpleFrameBuffer, mask| {
            let size = self.shape.size;
            let area = BlitTarget { left: 0, bottom: 0, width: size.x as i32, height: size.y as i32 };
            to.blit_buffers_from_simple_framebuffer(&from, &whole(size), &area, MagnifySamplerFilter::Nearest, mask);
        };
        let unresolved = self.unresolved.take();
        Ok(match &self.storage {
            Storage::Color(plain, multisampled) => {
                if let Some(multisampled) = multisampled.as_ref().filter(|_| unresolved) {
                    resolve(SimpleFrameBuffer::new(gpu, multisampled)?, plain.as_surface(), BlitMask::color());
                }
                Uniform::Texture(plain.clone(), SMOOTH)
            }
            Storage::Depth(plain, multisampled) => {
                if let Some(multisampled) = multisampled.as_ref().filter(|_| unresolved) {
                    let to = SimpleFrameBuffer::depth_only(gpu, &**plain)?;
                    resolve(SimpleFrameBuffer::depth_only(gpu, multisampled)?, to, BlitMask::depth());
                }
                Uniform::Texture(plain.clone(), NEAREST)
            }
        })
    }
}

/// A framebuffer over the targets of one pass.
pub(crate) fn framebuffer<'a>(gpu: &Gpu, targets: impl Iterator<Item = &'a Pooled>) -> Result<SimpleFrameBuffer<'a>> {
    let (mut color, mut depth): (Option<ColorAttachment>, Option<DepthAttachment>) = (None, None);
    for target in targets {
        target.unresolved.set(true);
        match &target.storage {
            Storage::Color(_, Some(texture)) => color = Some(texture.to_color_attachment()),
            Storage::Color(texture, None) => color = Some(texture.as_ref().to_color_attachment()),
            Storage::Depth(_, Some(texture)) => depth = Some(texture.to_depth_attachment()),
            Storage::Depth(texture, None) => depth = Some(texture.as_ref().to_depth_attachment()),
        }
    }
    Ok(match (color, depth) {
        (Some(color), Some(depth)) => SimpleFrameBuffer::with_depth_buffer(gpu, color, depth)?,
        (Some(color), None) => SimpleFrameBuffer::new(gpu, color)?,
        (None, Some(depth)) => SimpleFrameBuffer::depth_only(gpu, depth)?,
        (None, None) => return Err(Error::new("the pass has no target")),
    })
}

/// Keeps textures from one view and frame to the next.
#[derive(Default)]
pub(crate) struct Pool(Vec<Rc<Pooled>>);

impl Pool {
    /// A texture that nobody else holds. It returns to the pool when the result is dropped.
    pub fn lease(&mut self, gpu: &Gpu, shape: Shape) -> Result<Rc<Pooled>> {
        if let Some(free) = self.0.iter().find(|pooled| pooled.shape == shape && Rc::strong_count(pooled) == 1) {
            free.used.set(true);
            return Ok(free.clone());
        }
        let pooled = Rc::new(Pooled::new(gpu, shape)?);
        self.0.push(pooled.clone());
        Ok(pooled)
    }

    /// Frees what the frame that just ended did not use.
    pub fn trim(&mut self) {
        self.0.retain(|pooled| pooled.used.take());
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_picture_gives_up_samples_and_then_is_refused() {
        let fitted = |side, count| {
            let mut shapes = vec![Shape { format: Format::Hdr, size: UVec2::splat(side), samples: 4 }; count];
            fit_in_memory(&mut shapes).ok().map(|is_reduced| (is_reduced, shapes[0].samples))
        };
        // One sample of 4096 by 4096 takes 128 MiB, and a multisampled target has one more to resolve into.
        assert_eq!([fitted(4096, 2), fitted(4096, 3)], [Some((false, 4)), Some((true, 2))]);
        assert_eq!([fitted(8192, 2), fitted(8192, 3)], [Some((true, 1)), None]);
    }
}
