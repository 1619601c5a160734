//! Images as textures.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use glium::Rect;
use glium::texture::MipmapsOption::EmptyMipmaps;
use glium::texture::{
    ClientFormat, Dimensions, RawImage2d, SrgbFormat, SrgbTexture2d, Texture2d, TextureAny, UncompressedFloatFormat,
};
use glium::uniforms::{SamplerBehavior, UniformValue};
use tickstone_assets::{Image, Pixels};

use crate::{Gpu, Result, Texture};

/// What an 8-bit image's colour channels mean. Alpha, and images of floats, are always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// Colours, which a shader gets as linear light.
    Srgb,
    /// Numbers such as normals and roughness, which a shader gets as they are.
    Linear,
}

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
    pub fn new(gpu: &Gpu, image: &Image, space: ColorSpace) -> Result<Self> {
        if image.width.max(image.height) > gpu.limits().texture_size {
            return Self::new(gpu, &halve(image, space), space);
        }
        let copy = Self::empty(gpu, image, space)?;
        copy.write(0, image, 0..image.height);
        let texture: &TextureAny = match &copy {
            Self::Srgb(texture) => texture,
            Self::Linear(texture) => texture,
        };
        // SAFETY: the texture has room for its mipmaps, in a format that GL can filter and render to.
        unsafe { texture.generate_mipmaps() };
        Ok(copy)
    }

    /// Room for the image and its mipmaps.
    pub fn empty(gpu: &Gpu, image: &Image, space: ColorSpace) -> Result<Self> {
        let Image { width, height, .. } = *image;
        gpu.check_size((width, height).into())?;
        let linear = |format| Texture2d::empty_with_format(gpu, format, EmptyMipmaps, width, height).map(Self::Linear);
        Ok(match (&image.pixels, space) {
            (Pixels::RgbaF32(_), _) => linear(UncompressedFloatFormat::F32F32F32F32)?,
            (Pixels::Rgba8(_), ColorSpace::Linear) => linear(UncompressedFloatFormat::U8U8U8U8)?,
            (Pixels::Rgba8(_), ColorSpace::Srgb) => {
                Self::Srgb(SrgbTexture2d::empty_with_format(gpu, SrgbFormat::U8U8U8U8, EmptyMipmaps, width, height)?)
            }
        })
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

    /// Like [`empty`](Self::empty), from a texture that is made already.
    ///
    /// # Safety
    /// `id` must name a texture of this GPU that nothing else owns, with the image's size, every mipmap level, and its
    /// [`sized_format`](Self::sized_format).
    pub unsafe fn adopt(gpu: &Gpu, id: u32, image: &Image, space: ColorSpace) -> Self {
        let size = Dimensions::Texture2d { width: image.width, height: image.height };
        // SAFETY: the caller vouches for all that glium is told here.
        unsafe {
            let linear = |format| Self::Linear(Texture2d::from_id(gpu, format, id, true, EmptyMipmaps, size));
            match (&image.pixels, space) {
                (Pixels::RgbaF32(_), _) => linear(UncompressedFloatFormat::F32F32F32F32),
                (Pixels::Rgba8(_), ColorSpace::Linear) => linear(UncompressedFloatFormat::U8U8U8U8),
                (Pixels::Rgba8(_), ColorSpace::Srgb) => {
                    Self::Srgb(SrgbTexture2d::from_id(gpu, SrgbFormat::U8U8U8U8, id, true, EmptyMipmaps, size))
                }
            }
        }
    }

    /// Copies some rows of `image` to a mipmap level of its size.
    pub fn write(&self, level: u32, image: &Image, rows: Range<u32>) {
        let (width, height) = (image.width, rows.end - rows.start);
        let area = Rect { left: 0, bottom: rows.start, width, height };
        let channels = rows.start as usize * width as usize * 4..rows.end as usize * width as usize * 4;
        let (bytes, format) = match &image.pixels {
            Pixels::Rgba8(bytes) => (&bytes[channels], ClientFormat::U8U8U8U8),
            Pixels::RgbaF32(floats) => (bytemuck::cast_slice(&floats[channels]), ClientFormat::F32F32F32F32),
        };
        let raw = RawImage2d { data: Cow::Borrowed(bytes), width, height, format };
        match self {
            Self::Srgb(texture) => texture.mipmap(level).map(|mipmap| mipmap.write(area, raw)),
            Self::Linear(texture) => texture.mipmap(level).map(|mipmap| mipmap.write(area, raw)),
        };
    }
}

/// The next mipmap level: each pixel is the mean, in linear light, of four.
pub(super) fn halve(image: &Image, space: ColorSpace) -> Image {
    const STEPS: f32 = 8191.0;
    static DECODE: LazyLock<[u32; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| (tickstone_assets::srgb_to_linear(byte as f32 / 255.0) * STEPS).round() as u32)
    });
    static ENCODE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let nearest = |step| DECODE.windows(2).take_while(|pair| pair[0] + pair[1] < 2 * step).count() as u8;
        (0..=STEPS as u32).map(nearest).collect()
    });

    fn reduce<T: Copy>(image: &Image, channels: &[T], mean: impl Fn(usize, [T; 4]) -> T) -> Vec<T> {
        let (width, height) = (image.width as usize, image.height as usize);
        let (right, below) = (if width > 1 { 4 } else { 0 }, if height > 1 { width * 4 } else { 0 });
        let mut halved = Vec::with_capacity(width.div_ceil(2) * height.div_ceil(2) * 4);
        for y in 0..(height / 2).max(1) {
            for x in 0..(width / 2).max(1) {
                for channel in 0..4 {
                    let at = (y * width + x) * 8 + channel;
                    let four = [channels[at], channels[at + right], channels[at + below], channels[at + below + right]];
                    halved.push(mean(channel, four));
                }
            }
        }
        halved
    }

    let (decode, encode) = (&*DECODE, &*ENCODE);
    let pixels = match &image.pixels {
        Pixels::RgbaF32(floats) => Pixels::RgbaF32(reduce(image, floats, |_, [a, b, c, d]| (a + b + c + d) / 4.0)),
        Pixels::Rgba8(bytes) => Pixels::Rgba8(reduce(image, bytes, |channel, [a, b, c, d]| {
            let [a, b, c, d] = [a as usize, b as usize, c as usize, d as usize];
            if space == ColorSpace::Srgb && channel < 3 {
                encode[(decode[a] + decode[b] + decode[c] + decode[d] + 2) as usize / 4]
            } else {
                ((a + b + c + d + 2) / 4) as u8
            }
        })),
    };
    Image::new((image.width / 2).max(1), (image.height / 2).max(1), pixels).expect("four channels for each pixel")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_and_white_average_to_half_the_light() {
        let image = Image::new(2, 1, Pixels::Rgba8(vec![0, 0, 77, 0, 255, 255, 77, 255])).unwrap();
        let bytes = |space| match halve(&image, space).pixels {
            Pixels::Rgba8(bytes) => bytes,
            Pixels::RgbaF32(_) => unreachable!(),
        };
        assert_eq!(bytes(ColorSpace::Srgb), [188, 188, 77, 128]);
        assert_eq!(bytes(ColorSpace::Linear), [128, 128, 77, 128]);
    }
}
