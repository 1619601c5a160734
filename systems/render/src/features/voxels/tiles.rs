//! A block atlas as an array texture.

use std::rc::Rc;
use std::sync::Arc;

use glam::{UVec2, uvec2};
use glium::texture::{RawImage2d, SrgbTexture2dArray};
use glium::uniforms::{MagnifySamplerFilter, SamplerBehavior, SamplerWrapFunction, UniformValue};
use tickstone_assets::Image;
use tickstone_data::Diagnostic;
use tickstone_voxel::{Atlas, TileGrid};

use crate::{Error, Frame, MIPMAPPED, Result, Texture, Uniform};

/// The layers that an array texture has on every GPU in use.
const MAX_TILES: u32 = 2048;
/// Tiles smaller than this many pixels are taken for pixel art, and are not blurred up close.
const SMOOTH_TILE: u32 = 64;

impl Texture for SrgbTexture2dArray {
    fn bind(&self, sampler: SamplerBehavior) -> UniformValue<'_> {
        UniformValue::SrgbTexture2dArray(self, Some(sampler))
    }
}

/// Each tile is a layer of its own, so it repeats by itself and no mipmap mixes it with a neighbour.
pub(super) struct Tiles {
    image: Arc<Image>,
    grid: TileGrid,
    texture: Rc<SrgbTexture2dArray>,
}

impl Tiles {
    /// Uploads an atlas, unless `previous` already holds it.
    ///
    /// Returns `None` if the atlas is missing or does not fit its image, which loading the level has already reported.
    pub fn load(frame: &Frame, atlas: &Atlas, previous: Option<Self>) -> Option<Self> {
        let image = frame.assets.image(&atlas.file).ok()?;
        let grid = atlas.tiles(uvec2(image.width, image.height)).ok()?;
        if let Some(previous) = previous
            && Arc::ptr_eq(&previous.image, &image)
            && previous.grid == grid
        {
            return Some(previous);
        }

        let warn =
            |message: String| frame.gpu.warn(Diagnostic::warning(message).in_file(frame.assets.display(&atlas.file)));
        if grid.count() > MAX_TILES {
            warn(format!("this atlas has {} tiles, and only the first {MAX_TILES} are drawn", grid.count()));
        }
        match upload_tiles(frame, &image, grid) {
            Ok(texture) => Some(Self { image, grid, texture: Rc::new(texture) }),
            Err(error) => {
                warn(format!("cannot draw this atlas: {error}"));
                None
            }
        }
    }

    pub fn count(&self) -> u32 {
        self.texture.array_size()
    }

    /// The tiles as a `sampler2DArray`.
    pub fn sampled(&self) -> Uniform {
        let repeat = SamplerWrapFunction::Repeat;
        let is_smooth = self.texture.width() >= SMOOTH_TILE;
        let magnify_filter = if is_smooth { MagnifySamplerFilter::Linear } else { MagnifySamplerFilter::Nearest };
        let sampler = SamplerBehavior { wrap_function: (repeat, repeat, repeat), magnify_filter, ..MIPMAPPED };
        Uniform::Texture(self.texture.clone(), sampler)
    }
}

fn upload_tiles(frame: &Frame, image: &Image, grid: TileGrid) -> Result<SrgbTexture2dArray> {
    let pixels = image.rgba8().ok_or_else(|| Error::new("it is an HDR image; save it as PNG"))?;
    let size = grid.tile_size();
    let mut layers = Vec::new();
    for index in 0..MAX_TILES as u16 {
        let Some(corner) = grid.corner(index) else { break };
        let mut tile = cut_tile(pixels.as_chunks().0, image.width, corner, size);
        recolor_clear_pixels(&mut tile);
        layers.push(RawImage2d::from_raw_rgba(tile.into_flattened(), (size, size)));
    }
    Ok(SrgbTexture2dArray::new(frame.gpu, layers)?)
}

/// A tile's pixels, top row first.
fn cut_tile(pixels: &[[u8; 4]], width: u32, corner: UVec2, size: u32) -> Vec<[u8; 4]> {
    let mut tile = Vec::new();
    for y in 0..size {
        let start = ((corner.y + y) * width + corner.x) as usize;
        tile.extend_from_slice(&pixels[start..start + size as usize]);
    }
    tile
}

/// Gives fully transparent pixels the mean colour of the rest. Otherwise whatever an editor left there would darken
/// the mipmaps, and show on a block that is not cut out.
fn recolor_clear_pixels(tile: &mut [[u8; 4]]) {
    let coverage: u64 = tile.iter().map(|pixel| u64::from(pixel[3])).sum();
    let mean = |channel: usize| {
        let weighted: u64 = tile.iter().map(|pixel| u64::from(pixel[channel]) * u64::from(pixel[3])).sum();
        weighted.checked_div(coverage).unwrap_or(128) as u8
    };
    let clear = [mean(0), mean(1), mean(2), 0];
    for pixel in tile {
        if pixel[3] == 0 {
            *pixel = clear;
        }
    }
}
