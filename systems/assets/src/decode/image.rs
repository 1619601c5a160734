//! Decoding PNG, JPEG, WebP and Radiance HDR, within limits on memory.
//!
//! The `image` crate compiles all of its decoders again for each type of reader, so use only `Cursor<&[u8]>`.

use std::io::Cursor;
use std::sync::Mutex;

use image::{DynamicImage, ImageError, ImageFormat, ImageReader};
use tickstone_data::Diagnostic;

use crate::image::check_size;
use crate::sync::lock;
use crate::wrong_file::wrong_kind_error;
use crate::{Asset, AssetKind, Assets, Format, Image, LoadOptions, Pixels, check_memory};

/// The most that one image's pixels may take: 16,384 × 8,192 of them, or 8,192 × 4,096 in HDR.
const MAX_IMAGE_BYTES: usize = 512 << 20;
/// A decoder's peak use of memory, as a multiple of the size of its output.
const DECODING_OVERHEAD: usize = 3;
/// Images above this size are decoded one at a time, so that their peaks do not add up.
const LARGE_IMAGE_BYTES: usize = 64 << 20;

/// Held while a large image is decoded.
static LARGE_DECODE: Mutex<()> = Mutex::new(());

impl Image {
    /// Decodes PNG, JPEG, WebP or Radiance HDR, told apart by content. PNGs with 16 bits a channel are reduced to 8.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Diagnostic> {
        let Some(format) = Format::from_bytes(bytes) else {
            return Err(wrong_kind_error(AssetKind::Image, bytes));
        };
        decode_as(bytes, format)
    }
}

impl Asset for Image {
    fn decode(assets: &Assets, path: &str, options: &LoadOptions) -> Result<Self, Diagnostic> {
        let (bytes, declared_format) = assets.read_as(path, AssetKind::Image, options)?;
        // A JPEG saved as `.png` is common enough that the content outranks the extension.
        let format = options.format.or(Format::from_bytes(&bytes)).unwrap_or(declared_format);

        let in_file = |error: Diagnostic| error.in_file(assets.display(path));
        let image = decode_as(&bytes, format).map_err(in_file)?;
        match options.resize {
            Some((width, height, filter)) => image.resized(width, height, filter).map_err(in_file),
            None => Ok(image),
        }
    }
}

/// How many bytes of pixels [`Image::from_bytes`] would give, going by the header alone; 0 if it would fail.
pub(super) fn decoded_size(bytes: &[u8]) -> usize {
    let Some(codec) = Format::from_bytes(bytes).and_then(codec) else {
        return 0;
    };
    size_from_header(bytes, codec).unwrap_or(0)
}

fn decode_as(bytes: &[u8], format: Format) -> Result<Image, Diagnostic> {
    let Some(codec) = codec(format) else {
        return Err(wrong_kind_error(AssetKind::Image, bytes));
    };
    let size = size_from_header(bytes, codec)?;
    let _guard = if size > LARGE_IMAGE_BYTES { Some(lock(&LARGE_DECODE)) } else { None };
    check_memory(size * DECODING_OVERHEAD)?;

    let decoded = match ImageReader::with_format(Cursor::new(bytes), codec).decode() {
        Ok(decoded) => decoded,
        Err(ImageError::Limits(_)) => return Err(too_large()),
        Err(error) => {
            let message = format!("the {} image is damaged: {error}", format.name());
            return Err(Diagnostic::error(message).help("export it again"));
        }
    };

    let width = decoded.width();
    let height = decoded.height();
    check_size(width, height)?;
    let pixels = match decoded {
        DynamicImage::ImageRgb32F(_) => Pixels::RgbaF32(decoded.into_rgba32f().into_raw()),
        _ => Pixels::Rgba8(decoded.into_rgba8().into_raw()),
    };
    Ok(Image { width, height, pixels })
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

/// The bytes that the pixels will take according to the header, or an error if that is over a limit.
fn size_from_header(bytes: &[u8], codec: ImageFormat) -> Result<usize, Diagnostic> {
    let Ok((width, height)) = ImageReader::with_format(Cursor::new(bytes), codec).into_dimensions() else {
        // A damaged header is left for the decoder to report.
        return Ok(0);
    };
    check_size(width, height)?;

    let pixel_bytes = if codec == ImageFormat::Hdr { 16 } else { 4 };
    let size = (width as usize * height as usize).saturating_mul(pixel_bytes);
    if size > MAX_IMAGE_BYTES {
        return Err(too_large().note(format!("it is {width}x{height} pixels")));
    }
    Ok(size)
}

fn too_large() -> Diagnostic {
    Diagnostic::error(format!("the image unpacks to over {} MiB", MAX_IMAGE_BYTES >> 20)).help("scale it down")
}
