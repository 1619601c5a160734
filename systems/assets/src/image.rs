use std::io::Cursor;
use std::sync::Mutex;

use image::{DynamicImage, ImageError, ImageFormat, ImageReader};
use tickstone_data::Diagnostic;

use crate::sync::lock;
use crate::{Asset, AssetKind, Assets, Filter, Format, LoadOptions, check_memory, format};

/// The greatest width or height of an image, which is what graphics cards accept.
const MAX_IMAGE_SIDE: u32 = 16_384;
/// The most that one image's pixels may take: 16,384 × 8,192 of them, or 8,192 × 4,096 in HDR.
const MAX_IMAGE_BYTES: usize = 512 << 20;
/// A decoder's peak, as a multiple of the pixels that it gives.
const DECODING_OVERHEAD: usize = 3;
/// Images above this size are decoded one at a time, so that their peaks do not add up.
const LARGE_IMAGE_BYTES: usize = 64 << 20;

/// A picture, top row first, with straight alpha.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Image {
    /// In pixels; at least 1. Do not change it: [`resized`](Self::resized) gives another size.
    pub width: u32,
    /// Likewise.
    pub height: u32,
    /// Red, green, blue and alpha for each pixel.
    #[doc(hidden)]
    pub pixels: Pixels,
}

/// The numbers of an [`Image`].
#[derive(Clone, PartialEq)]
pub enum Pixels {
    /// As stored in the file, with no gamma applied: sRGB for a colour, linear for data.
    Rgba8(Vec<u8>),
    /// Linear light, which can exceed 1, from an HDR file.
    RgbaF32(Vec<f32>),
}

impl std::fmt::Debug for Pixels {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Rgba8(numbers) => write!(f, "Rgba8({} pixels)", numbers.len() / 4),
            Self::RgbaF32(numbers) => write!(f, "RgbaF32({} pixels)", numbers.len() / 4),
        }
    }
}

impl Image {
    /// `None` if a side is 0 or over 16,384, or `pixels` has the wrong length.
    #[doc(hidden)]
    pub fn new(width: u32, height: u32, pixels: Pixels) -> Option<Self> {
        let length = match &pixels {
            Pixels::Rgba8(numbers) => numbers.len(),
            Pixels::RgbaF32(numbers) => numbers.len(),
        };
        let fits = check_size(width, height).is_ok() && length == width as usize * height as usize * 4;
        fits.then_some(Self { width, height, pixels })
    }

    /// One pixel of this colour.
    #[doc(hidden)]
    pub fn solid(rgba: [u8; 4]) -> Self {
        Self { width: 1, height: 1, pixels: Pixels::Rgba8(rgba.to_vec()) }
    }

    /// Decodes PNG, JPEG, WebP or Radiance HDR, told apart by content. Deeper PNGs are reduced to 8 bits.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Diagnostic> {
        Self::from_format(bytes, Format::from_bytes(bytes))
    }

    /// Red, green, blue and alpha for each pixel, as stored in the file; `None` for an HDR image.
    pub fn rgba8(&self) -> Option<&[u8]> {
        if let Pixels::Rgba8(bytes) = &self.pixels { Some(bytes) } else { None }
    }

    /// One pixel as stored, with bytes scaled to 0..1.
    ///
    /// # Panics
    /// If it is outside the image.
    pub fn pixel(&self, x: u32, y: u32) -> [f32; 4] {
        let at = self.index(x, y);
        match &self.pixels {
            Pixels::Rgba8(bytes) => bytes.as_chunks().0[at].map(|byte| f32::from(byte) / 255.0),
            Pixels::RgbaF32(floats) => floats.as_chunks().0[at],
        }
    }

    /// The reverse of [`pixel`](Self::pixel).
    ///
    /// # Panics
    /// If it is outside the image.
    pub fn set_pixel(&mut self, x: u32, y: u32, rgba: [f32; 4]) {
        let at = self.index(x, y);
        match &mut self.pixels {
            Pixels::Rgba8(bytes) => bytes.as_chunks_mut().0[at] = rgba.map(|value| (value * 255.0 + 0.5) as u8),
            Pixels::RgbaF32(floats) => floats.as_chunks_mut().0[at] = rgba,
        }
    }

    /// A copy at another size. When smoothing, transparent pixels lend no colour, and HDR values are not clipped.
    pub fn resized(&self, width: u32, height: u32, filter: Filter) -> Result<Self, Diagnostic> {
        check_size(width, height)?;
        let length = width as usize * height as usize * 4;
        let pixels = match self.pixels {
            Pixels::Rgba8(_) => Pixels::Rgba8(vec![0; length]),
            Pixels::RgbaF32(_) => Pixels::RgbaF32(vec![0.0; length]),
        };
        let mut out = Self { width, height, pixels };
        let columns: Vec<_> = (0..width).map(|x| taps(x, width, self.width, filter)).collect();
        let mut row = vec![glam::Vec4::ZERO; self.width as usize];
        // A trace of weight keeps the colour of areas that are wholly transparent.
        const TRACE: f32 = 1.0 / 65_536.0;
        for y in 0..height {
            row.fill(glam::Vec4::ZERO);
            for (source, weight) in taps(y, height, self.height, filter) {
                for (x, sum) in (0..).zip(&mut row) {
                    let [r, g, b, alpha] = self.pixel(x, source);
                    *sum += glam::vec4(r, g, b, 1.0) * (weight * alpha.max(TRACE));
                }
            }
            for (x, column) in (0..).zip(&columns) {
                let sum: glam::Vec4 = column.iter().map(|&(source, weight)| row[source as usize] * weight).sum();
                out.set_pixel(x, y, (sum.truncate() / sum.w).extend(sum.w).into());
            }
        }
        Ok(out)
    }

    fn index(&self, x: u32, y: u32) -> usize {
        assert!(x < self.width && y < self.height, "({x}, {y}) is outside a {}x{} image", self.width, self.height);
        y as usize * self.width as usize + x as usize
    }

    /// What [`from_bytes`](Self::from_bytes) would give, in bytes, going by the header alone; 0 if it would fail.
    pub(crate) fn decoded_size(bytes: &[u8]) -> usize {
        Format::from_bytes(bytes).and_then(codec).and_then(|codec| claimed_size(bytes, codec).ok()).unwrap_or(0)
    }

    fn from_format(bytes: &[u8], format: Option<Format>) -> Result<Self, Diagnostic> {
        static LARGE_DECODE: Mutex<()> = Mutex::new(());
        let Some((codec, name)) = format.and_then(|format| Some((codec(format)?, format.name()))) else {
            return Err(format::not_a(AssetKind::Image, bytes));
        };
        let size = claimed_size(bytes, codec)?;
        let _turn = (size > LARGE_IMAGE_BYTES).then(|| lock(&LARGE_DECODE));
        check_memory(size * DECODING_OVERHEAD)?;
        let decoded = image::load_from_memory_with_format(bytes, codec).map_err(|error| match error {
            ImageError::Limits(_) => too_large(),
            error => Diagnostic::error(format!("the {name} image is damaged: {error}")).help("export it again"),
        })?;
        let (width, height) = (decoded.width(), decoded.height());
        check_size(width, height)?;
        let pixels = match decoded {
            DynamicImage::ImageRgb32F(_) => Pixels::RgbaF32(decoded.into_rgba32f().into_raw()),
            _ => Pixels::Rgba8(decoded.into_rgba8().into_raw()),
        };
        Ok(Self { width, height, pixels })
    }
}

impl Asset for Image {
    fn decode(assets: &Assets, path: &str, options: &LoadOptions) -> Result<Self, Diagnostic> {
        let (bytes, labelled) = assets.read_as(path, AssetKind::Image, options)?;
        // A JPEG saved as `.png` is common enough that the content outranks the label.
        let image = Self::from_format(&bytes, options.format.or(Format::from_bytes(&bytes)).or(Some(labelled)));
        let resize = |image: Self| match options.resize {
            Some((width, height, filter)) => image.resized(width, height, filter),
            None => Ok(image),
        };
        image.and_then(resize).map_err(|error| error.in_file(assets.display(path)))
    }
}

fn codec(format: Format) -> Option<ImageFormat> {
    match format {
        Format::Png => Some(ImageFormat::Png),
        Format::Jpeg => Some(ImageFormat::Jpeg),
        Format::WebP => Some(ImageFormat::WebP),
        Format::Hdr => Some(ImageFormat::Hdr),
        _ => None,
    }
}

/// The bytes of the pixels that the header promises, if they are within the limits. Damage is left for the decoder.
fn claimed_size(bytes: &[u8], codec: ImageFormat) -> Result<usize, Diagnostic> {
    let Ok((width, height)) = ImageReader::with_format(Cursor::new(bytes), codec).into_dimensions() else {
        return Ok(0);
    };
    check_size(width, height)?;
    let size = (width as usize * height as usize).saturating_mul(if codec == ImageFormat::Hdr { 16 } else { 4 });
    if size > MAX_IMAGE_BYTES { Err(too_large().note(format!("it is {width}x{height} pixels"))) } else { Ok(size) }
}

fn too_large() -> Diagnostic {
    Diagnostic::error(format!("the image unpacks to over {} MiB", MAX_IMAGE_BYTES >> 20)).help("scale it down")
}

fn check_size(width: u32, height: u32) -> Result<(), Diagnostic> {
    if [width, height].iter().all(|side| (1..=MAX_IMAGE_SIDE).contains(side)) {
        return Ok(());
    }
    let error = Diagnostic::error(format!("an image cannot be {width}x{height} pixels"));
    Err(error.help(format!("each side must be from 1 to {MAX_IMAGE_SIDE}")))
}

/// The source pixels, and their weights, for pixel `at` of `to` along a side that had `from`.
fn taps(at: u32, to: u32, from: u32, filter: Filter) -> Vec<(u32, f32)> {
    if filter == Filter::Nearest {
        return vec![((2 * at + 1) * from / (2 * to), 1.0)];
    }
    // A tent: bilinear when enlarging, and as wide as the step when reducing, so that no pixel is skipped.
    let step = from as f32 / to as f32;
    let (center, radius) = ((at as f32 + 0.5) * step, step.max(1.0));
    let reach = (center - radius) as u32..((center + radius).ceil() as u32).min(from);
    let weight = |source: u32| (1.0 - (source as f32 + 0.5 - center).abs() / radius).max(0.0);
    let total: f32 = reach.clone().map(weight).sum();
    reach.map(|source| (source, weight(source) / total)).filter(|&(_, weight)| weight > 0.0).collect()
}
