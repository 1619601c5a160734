//! The textures that passes draw into, and the pool that reuses them.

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

/// The most that the targets of one view may take. A driver that runs out of memory may end the process.
const MAX_VIEW_MEBIBYTES: u64 = 1280;

/// The rectangle that covers a surface of that size.
pub(crate) fn full_rect(size: UVec2) -> Rect {
    Rect { left: 0, bottom: 0, width: size.x, height: size.y }
}

/// Everything that makes two pooled textures interchangeable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TargetDesc {
    pub format: Format,
    pub size: UVec2,
    pub samples: u32,
}

impl TargetDesc {
    fn bytes(&self) -> u64 {
        let texel_bytes = match self.format {
            Format::Hdr => 8,
            Format::Rgba8 | Format::Depth => 4,
            Format::R8 => 1,
        };
        // A multisampled target also has a plain texture to resolve into.
        let copies = if self.samples > 1 { self.samples + 1 } else { 1 };
        self.size.as_u64vec2().element_product() * texel_bytes * u64::from(copies)
    }
}

/// Halves the samples of a view's targets until they fit in memory together. Returns whether it had to.
pub(crate) fn fit_in_memory(descs: &mut [TargetDesc]) -> Result<bool> {
    let mut is_reduced = false;
    while descs.iter().map(TargetDesc::bytes).sum::<u64>() > MAX_VIEW_MEBIBYTES << 20 {
        if descs.iter().all(|desc| desc.samples == 1) {
            return Err(Error::new(format!(
                "this picture needs more than {MAX_VIEW_MEBIBYTES} MiB to draw; choose a smaller size, or fewer effects"
            )));
        }
        for desc in descs.iter_mut() {
            desc.samples = desc.samples.div_ceil(2);
        }
        is_reduced = true;
    }
    Ok(is_reduced)
}

/// A texture to sample, and the multisampled one that is drawn on in its place, if any.
enum Storage {
    Color(Rc<Texture2d>, Option<Texture2dMultisample>),
    Depth(Rc<DepthTexture2d>, Option<DepthTexture2dMultisample>),
}

impl Storage {
    fn color(gpu: &Gpu, format: UncompressedFloatFormat, size: UVec2, samples: u32) -> Result<Self> {
        let plain = Rc::new(Texture2d::empty_with_format(gpu, format, NoMipmap, size.x, size.y)?);
        if samples <= 1 {
            return Ok(Self::Color(plain, None));
        }
        let multisampled = Texture2dMultisample::empty_with_format(gpu, format, NoMipmap, size.x, size.y, samples)?;
        Ok(Self::Color(plain, Some(multisampled)))
    }

    fn depth(gpu: &Gpu, size: UVec2, samples: u32) -> Result<Self> {
        let format = DepthFormat::I24;
        let plain = Rc::new(DepthTexture2d::empty_with_format(gpu, format, NoMipmap, size.x, size.y)?);
        if samples <= 1 {
            return Ok(Self::Depth(plain, None));
        }
        let multisampled =
            DepthTexture2dMultisample::empty_with_format(gpu, format, NoMipmap, size.x, size.y, samples)?;
        Ok(Self::Depth(plain, Some(multisampled)))
    }
}

pub(crate) struct PooledTarget {
    pub desc: TargetDesc,
    storage: Storage,
    /// Whether the multisampled texture has been drawn on since it was last resolved.
    unresolved: Cell<bool>,
    /// Whether it has been leased in this frame.
    used: Cell<bool>,
}

impl PooledTarget {
    fn new(gpu: &Gpu, desc: TargetDesc) -> Result<Self> {
        let TargetDesc { format, size, samples } = desc;
        let storage = match format {
            Format::Hdr => Storage::color(gpu, UncompressedFloatFormat::F16F16F16F16, size, samples)?,
            Format::Rgba8 => Storage::color(gpu, UncompressedFloatFormat::U8U8U8U8, size, samples)?,
            Format::R8 => Storage::color(gpu, UncompressedFloatFormat::U8, size, samples)?,
            Format::Depth => Storage::depth(gpu, size, samples)?,
        };
        Ok(Self { desc, storage, unresolved: Cell::new(false), used: Cell::new(true) })
    }

    /// The target as a shader reads it. Its samples are resolved first, if it has been drawn on since the last time.
    pub fn sampled(&self, gpu: &Gpu) -> Result<Uniform> {
        let resolve = |from: SimpleFrameBuffer, to: SimpleFrameBuffer, mask| {
            let size = self.desc.size;
            let area = BlitTarget { left: 0, bottom: 0, width: size.x as i32, height: size.y as i32 };
            to.blit_buffers_from_simple_framebuffer(
                &from,
                &full_rect(size),
                &area,
                MagnifySamplerFilter::Nearest,
                mask,
            );
        };
        let unresolved = self.unresolved.take();
        Ok(match &self.storage {
            Storage::Color(plain, multisampled) => {
                if unresolved && let Some(multisampled) = multisampled {
                    resolve(SimpleFrameBuffer::new(gpu, multisampled)?, plain.as_surface(), BlitMask::color());
                }
                Uniform::Texture(plain.clone(), SMOOTH)
            }
            Storage::Depth(plain, multisampled) => {
                if unresolved && let Some(multisampled) = multisampled {
                    let to = SimpleFrameBuffer::depth_only(gpu, &**plain)?;
                    resolve(SimpleFrameBuffer::depth_only(gpu, multisampled)?, to, BlitMask::depth());
                }
                Uniform::Texture(plain.clone(), NEAREST)
            }
        })
    }
}

/// A framebuffer over the targets of one pass.
pub(crate) fn framebuffer<'a>(gpu: &Gpu, targets: &[&'a PooledTarget]) -> Result<SimpleFrameBuffer<'a>> {
    let mut color: Option<ColorAttachment> = None;
    let mut depth: Option<DepthAttachment> = None;
    for &target in targets {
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

/// The texture in `slot`, for a finished picture. If it is not of that size, a new black one replaces it.
pub(crate) fn picture_texture(gpu: &Gpu, slot: &mut Option<Rc<Texture2d>>, size: UVec2) -> Result<Rc<Texture2d>> {
    if let Some(texture) = slot
        && texture.dimensions() == size.into()
    {
        return Ok(texture.clone());
    }
    gpu.limits().check_size(size)?;
    let texture = Texture2d::empty_with_format(gpu, UncompressedFloatFormat::U8U8U8U8, NoMipmap, size.x, size.y)?;
    texture.as_surface().clear_color(0.0, 0.0, 0.0, 1.0);
    Ok(slot.insert(Rc::new(texture)).clone())
}

/// Keeps textures from one view and frame to the next.
#[derive(Default)]
pub(crate) struct TargetPool(Vec<Rc<PooledTarget>>);

impl TargetPool {
    /// A texture that nobody else holds. It returns to the pool when the result is dropped.
    pub fn lease(&mut self, gpu: &Gpu, desc: TargetDesc) -> Result<Rc<PooledTarget>> {
        if let Some(free) = self.0.iter().find(|pooled| pooled.desc == desc && Rc::strong_count(pooled) == 1) {
            free.used.set(true);
            return Ok(free.clone());
        }
        let pooled = Rc::new(PooledTarget::new(gpu, desc)?);
        self.0.push(pooled.clone());
        Ok(pooled)
    }

    /// Frees what the frame that just ended did not use.
    pub fn trim(&mut self) {
        self.0.retain(|pooled| pooled.used.get());
        for pooled in &self.0 {
            pooled.used.set(false);
        }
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
            let mut descs = vec![TargetDesc { format: Format::Hdr, size: UVec2::splat(side), samples: 4 }; count];
            fit_in_memory(&mut descs).ok().map(|is_reduced| (is_reduced, descs[0].samples))
        };
        // One sample of 4096 by 4096 takes 128 MiB, and a multisampled target has one more to resolve into.
        assert_eq!([fitted(4096, 2), fitted(4096, 3)], [Some((false, 4)), Some((true, 2))]);
        assert_eq!([fitted(8192, 2), fitted(8192, 3)], [Some((true, 1)), None]);
    }
}
