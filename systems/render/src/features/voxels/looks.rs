//! The palette and the atlas on the GPU.

use std::rc::Rc;
use std::sync::Arc;

use glam::{UVec2, uvec2};
use glium::texture::buffer_texture::BufferTextureType;
use glium::texture::{RawImage2d, SrgbTexture2dArray};
use glium::uniforms::{MagnifySamplerFilter, SamplerBehavior, SamplerWrapFunction, UniformValue};
use tickstone_assets::Image;
use tickstone_data::Diagnostic;
use tickstone_voxel::{Atlas, Block, BlockType, Opacity, Palette, TileGrid};

use crate::gpu::Table;
use crate::{Error, Frame, MIPMAPPED, Result, Texture, Uniform, UniformSet};

/// The layers that an array texture has on every GPU in use.
const MAX_TILES: u32 = 2048;
/// Tiles smaller than this many pixels are taken for pixel art, and are not blurred up close.
const SMOOTH_TILE: u32 = 64;
/// At this roughness a highlight is too faint to be worth its cost.
const MATTE_ROUGHNESS: f32 = 0.9;

impl Texture for SrgbTexture2dArray {
    fn bind(&self, sampler: SamplerBehavior) -> UniformValue<'_> {
        UniformValue::SrgbTexture2dArray(self, Some(sampler))
    }
}

pub(super) struct Looks {
    /// The digest of the palette, and the generation of the assets, that this was made from.
    source: Option<(u64, u64)>,
    tiles: Option<Tiles>,
    table: Table<[f32; 4]>,
    uniforms: UniformSet,
    is_matte: bool,
}

/// Each tile is a layer of its own, so it repeats by itself and no mipmap mixes it with a neighbour.
struct Tiles {
    source: (Arc<Image>, TileGrid),
    texture: Rc<SrgbTexture2dArray>,
}

impl Default for Looks {
    fn default() -> Self {
        let table = Table::new(BufferTextureType::Float);
        Self { source: None, tiles: None, table, uniforms: UniformSet::new(), is_matte: true }
    }
}

impl Looks {
    pub fn update(&mut self, frame: &Frame, palette: &Palette) -> Result {
        let source = Some((palette.digest(), frame.assets.generation()));
        if self.source == source {
            return Ok(());
        }
        let kept = self.tiles.take();
        self.tiles = palette.atlas().and_then(|atlas| load_tiles(frame, atlas, kept));
        let tile_count = self.tiles.as_ref().map_or(0, |tiles| tiles.texture.array_size());
        let texels: Vec<_> =
            (0..=Block::MAX_TYPE).flat_map(|kind| texels(palette, Block::new(kind), tile_count)).collect();

        self.uniforms = UniformSet::new().with("u_block_types", self.table.fill(frame.gpu, &texels)?);
        if let Some(Tiles { texture, .. }) = &self.tiles {
            let (repeat, is_smooth) = (SamplerWrapFunction::Repeat, texture.width() >= SMOOTH_TILE);
            let magnify_filter = if is_smooth { MagnifySamplerFilter::Linear } else { MagnifySamplerFilter::Nearest };
            let sampler = SamplerBehavior { wrap_function: (repeat, repeat, repeat), magnify_filter, ..MIPMAPPED };
            self.uniforms.set("u_tiles", Uniform::Texture(texture.clone(), sampler));
        }
        let is_matte = |look: &BlockType| look.metallic == 0.0 && look.roughness >= MATTE_ROUGHNESS;
        let mut unblended = palette.descriptions().filter(|(_, look)| look.opacity != Opacity::Translucent);
        self.is_matte = unblended.all(|(_, look)| is_matte(look));
        self.source = source;
        Ok(())
    }

    pub fn uniforms(&self) -> &UniformSet {
        &self.uniforms
    }

    pub fn is_tiled(&self) -> bool {
        self.tiles.is_some()
    }

    /// Whether no opaque or cut-out type has highlights.
    pub fn is_matte(&self) -> bool {
        self.is_matte
    }
}

/// A type's four texels, as `voxels.vert` reads them. A type whose tiles are missing gets its stand-in colour.
fn texels(palette: &Palette, block: Block, tile_count: u32) -> [[f32; 4]; 4] {
    let mut look = palette.get(block);
    if look.tiles.iter().flatten().any(|&tile| u32::from(tile) >= tile_count) {
        let stand_in = BlockType::stand_in(block);
        (look.color, look.grain, look.tiles) = (look.color * stand_in.color, stand_in.grain, [None; 6]);
    }
    let [west, bottom, north, east, top, south] = look.tiles.map(|tile| tile.map_or(-1.0, f32::from));
    let emissive = look.emissive.extend(look.roughness).to_array();
    [look.color.to_array(), emissive, [west, bottom, north, look.metallic], [east, top, south, look.grain]]
}

/// `None` if the atlas is missing or does not fit its image, which loading the level has already reported.
fn load_tiles(frame: &Frame, atlas: &Atlas, kept: Option<Tiles>) -> Option<Tiles> {
    let image = frame.assets.image(&atlas.file).ok()?;
    let grid = atlas.tiles(uvec2(image.width, image.height)).ok()?;
    if let Some(kept) = kept.filter(|kept| Arc::ptr_eq(&kept.source.0, &image) && kept.source.1 == grid) {
        return Some(kept);
    }
    let warn =
        |message: String| frame.gpu.warn(Diagnostic::warning(message).in_file(frame.assets.display(&atlas.file)));
    if grid.count() > MAX_TILES {
        warn(format!("this atlas has {} tiles, and only the first {MAX_TILES} are drawn", grid.count()));
    }
    let texture = upload_tiles(frame, &image, grid).map_err(|error| warn(format!("cannot draw this atlas: {error}")));
    Some(Tiles { texture: Rc::new(texture.ok()?), source: (image, grid) })
}

fn upload_tiles(frame: &Frame, image: &Image, grid: TileGrid) -> Result<SrgbTexture2dArray> {
    let pixels = image.rgba8().ok_or_else(|| Error::new("it is an HDR image; save it as PNG"))?;
    let size = grid.tile_size();
    let layers = (0..MAX_TILES as u16).map_while(|tile| grid.corner(tile)).map(|corner| {
        let tile = cut_tile(pixels.as_chunks().0, image.width, corner, size);
        RawImage2d::from_raw_rgba(tile.into_flattened(), (size, size))
    });
    Ok(SrgbTexture2dArray::new(frame.gpu, layers.collect())?)
}

/// A tile's pixels, top row first. Clear ones take the mean colour of the rest: otherwise whatever an editor left
/// there would darken the mipmaps, and show on a block that is not cut out.
fn cut_tile(pixels: &[[u8; 4]], width: u32, corner: UVec2, size: u32) -> Vec<[u8; 4]> {
    let row = |y: u32| &pixels[((corner.y + y) * width + corner.x) as usize..][..size as usize];
    let mut tile: Vec<[u8; 4]> = (0..size).flat_map(row).copied().collect();
    let weighted =
        |channel: usize| tile.iter().map(|pixel| u64::from(pixel[channel]) * u64::from(pixel[3])).sum::<u64>();
    let coverage = tile.iter().map(|pixel| u64::from(pixel[3])).sum::<u64>();
    let [red, green, blue] = [0, 1, 2].map(|channel| weighted(channel).checked_div(coverage).unwrap_or(128) as u8);
    tile.iter_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = [red, green, blue, 0]);
    tile
}
