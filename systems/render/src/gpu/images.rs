//! Images as textures.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use glium::Rect;
use glium::backend::Context;
use glium::texture::MipmapsOption::EmptyMipmaps;
use glium::texture::{
    ClientFormat, Dimensions, RawImage2d, SrgbFormat, SrgbTexture2d, Texture2d, TextureAny, UncompressedFloatFormat,
};
use glium::uniforms::{SamplerBehavior, UniformValue};
use tickstone_assets::{Image, Pixels};

use super::color_space::ColorSpace;
use super::limits::Limits;
use super::mipmaps::halve;
use super::uniform::Texture;
use crate::Result;

pub(super) enum GpuImage {
    Srgb(SrgbTexture2d),
    Linear(Texture2d),
}

impl Texture for GpuImage {
    fn bind(&self, sampler: SamplerBehavior) -> UniformValue<'_> {
        match self {
            Self::Srgb(texture) => texture.bind(sampler),
            Self::Linear(texture) => texture.bind(sampler),
        }
    }
}

impl GpuImage {
    /// Uploads all of an image now. One that is too large for the GPU is halved until it fits.
    pub fn new(context: &Rc<Context>, limits: Limits, image: &Image, space: ColorSpace) -> Result<Self> {
        if image.width.max(image.height) > limits.texture_size {
            return Self::new(context, limits, &halve(image, space), space);
        }
        let copy = Self::empty(context, limits, image, space)?;
        copy.write(0, image, 0..image.height);
        let texture: &TextureAny = match &copy {
            Self::Srgb(texture) => texture,
            Self::Linear(texture) => texture,
        };
        // SAFETY: the texture has room for its mipmaps, in a format that GL can filter and render to.
        unsafe { texture.generate_mipmaps() };
        Ok(copy)
    }

    /// Allocates a texture for the image and its mipmaps, and leaves it unfilled.
    pub fn empty(context: &Rc<Context>, limits: Limits, image: &Image, space: ColorSpace) -> Result<Self> {
        let Image { width, height, .. } = *image;
        limits.check_size((width, height).into())?;
        if let Some(format) = linear_format(image, space) {
            return Ok(Self::Linear(Texture2d::empty_with_format(context, format, EmptyMipmaps, width, height)?));
        }
        Ok(Self::Srgb(SrgbTexture2d::empty_with_format(context, SrgbFormat::U8U8U8U8, EmptyMipmaps, width, height)?))
    }

    /// OpenGL's name for the format that [`empty`](Self::empty) chooses.
    pub fn sized_format(image: &Image, space: ColorSpace) -> u32 {
        const RGBA32F: u32 = 0x8814;
        const RGBA8: u32 = 0x8058;
        const SRGB8_ALPHA8: u32 = 0x8C43;
        match (&image.pixels, space) {
            (Pixels::RgbaF32(_), _) => RGBA32F,
            (Pixels::Rgba8(_), ColorSpace::Linear) => RGBA8,
            (Pixels::Rgba8(_), ColorSpace::Srgb) => SRGB8_ALPHA8,
        }
    }

    /// Like [`empty`](Self::empty), from a texture that was allocated elsewhere.
    ///
    /// # Safety
    /// `id` must name a texture of this GPU that nothing else owns, with the image's size, every mipmap level, and its
    /// [`sized_format`](Self::sized_format).
    pub unsafe fn adopt(context: &Rc<Context>, id: u32, image: &Image, space: ColorSpace) -> Self {
        let size = Dimensions::Texture2d { width: image.width, height: image.height };
        let owned = true;
        // SAFETY: the caller vouches for all that glium is told here.
        unsafe {
            match linear_format(image, space) {
                Some(format) => Self::Linear(Texture2d::from_id(context, format, id, owned, EmptyMipmaps, size)),
                None => {
                    Self::Srgb(SrgbTexture2d::from_id(context, SrgbFormat::U8U8U8U8, id, owned, EmptyMipmaps, size))
                }
            }
        }
    }

    /// Copies some rows of `image` to a mipmap level of its size.
    pub fn write(&self, level: u32, image: &Image, rows: Range<u32>) {
        let width = image.width;
        let height = rows.end - rows.start;
        let area = Rect { left: 0, bottom: rows.start, width, height };
        let channels = rows.start as usize * width as usize * 4..rows.end as usize * width as usize * 4;
        let (bytes, format) = match &image.pixels {
            Pixels::Rgba8(bytes) => (&bytes[channels], ClientFormat::U8U8U8U8),
            Pixels::RgbaF32(floats) => (bytemuck::cast_slice(&floats[channels]), ClientFormat::F32F32F32F32),
        };
        let raw = RawImage2d { data: Cow::Borrowed(bytes), width, height, format };
        match self {
            Self::Srgb(texture) => {
                if let Some(mipmap) = texture.mipmap(level) {
                    mipmap.write(area, raw);
                }
            }
            Self::Linear(texture) => {
                if let Some(mipmap) = texture.mipmap(level) {
                    mipmap.write(area, raw);
                }
            }
        }
    }
}

/// The format of an image that is sampled as it is stored, or `None` if the GPU must decode it from sRGB.
fn linear_format(image: &Image, space: ColorSpace) -> Option<UncompressedFloatFormat> {
    match (&image.pixels, space) {
        (Pixels::RgbaF32(_), _) => Some(UncompressedFloatFormat::F32F32F32F32),
        (Pixels::Rgba8(_), ColorSpace::Linear) => Some(UncompressedFloatFormat::U8U8U8U8),
        (Pixels::Rgba8(_), ColorSpace::Srgb) => None,
    }
}
