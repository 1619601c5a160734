//! A decoded image, and access to its pixels.

use tickstone_data::Diagnostic;

/// The greatest width or height of an image, which is what graphics cards accept.
const MAX_IMAGE_SIDE: u32 = 16_384;

/// A picture, top row first, with straight (not premultiplied) alpha.
#[doc(alias = "texture")]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Image {
    /// In pixels; at least 1. Do not change it: [`resized`](Self::resized) gives another size.
    pub width: u32,
    /// In pixels; at least 1. Do not change it either.
    pub height: u32,
    /// Red, green, blue and alpha for each pixel.
    #[doc(hidden)]
    pub pixels: Pixels,
}

/// The pixel data of an [`Image`].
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
        if check_size(width, height).is_err() || length != width as usize * height as usize * 4 {
            return None;
        }
        Some(Self { width, height, pixels })
    }

    /// An image from four bytes for each pixel: red, green and blue in sRGB, then alpha. The top row is first.
    pub fn from_rgba8(width: u32, height: u32, bytes: Vec<u8>) -> Result<Self, Diagnostic> {
        check_size(width, height)?;
        let needed = width as usize * height as usize * 4;
        if bytes.len() != needed {
            let problem = format!("an image of {width}x{height} pixels needs {needed} bytes, not {}", bytes.len());
            return Err(Diagnostic::error(problem).help("give red, green, blue and alpha for each pixel"));
        }
        Ok(Self { width, height, pixels: Pixels::Rgba8(bytes) })
    }

    /// One pixel of this colour.
    #[doc(hidden)]
    pub fn solid(rgba: [u8; 4]) -> Self {
        Self { width: 1, height: 1, pixels: Pixels::Rgba8(rgba.to_vec()) }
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
        let index = self.index(x, y);
        match &self.pixels {
            Pixels::Rgba8(bytes) => bytes.as_chunks().0[index].map(|byte| f32::from(byte) / 255.0),
            Pixels::RgbaF32(floats) => floats.as_chunks().0[index],
        }
    }

    /// The reverse of [`pixel`](Self::pixel).
    ///
    /// # Panics
    /// If it is outside the image.
    pub fn set_pixel(&mut self, x: u32, y: u32, rgba: [f32; 4]) {
        let index = self.index(x, y);
        match &mut self.pixels {
            Pixels::Rgba8(bytes) => bytes.as_chunks_mut().0[index] = rgba.map(|value| (value * 255.0 + 0.5) as u8),
            Pixels::RgbaF32(floats) => floats.as_chunks_mut().0[index] = rgba,
        }
    }

    fn index(&self, x: u32, y: u32) -> usize {
        assert!(x < self.width && y < self.height, "({x}, {y}) is outside a {}x{} image", self.width, self.height);
        y as usize * self.width as usize + x as usize
    }
}

pub(crate) fn check_size(width: u32, height: u32) -> Result<(), Diagnostic> {
    let allowed = 1..=MAX_IMAGE_SIDE;
    if allowed.contains(&width) && allowed.contains(&height) {
        return Ok(());
    }
    let error = Diagnostic::error(format!("an image cannot be {width}x{height} pixels"));
    Err(error.help(format!("each side must be from 1 to {MAX_IMAGE_SIDE}")))
}
