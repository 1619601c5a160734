//! The materials of the palette's block types, on the GPU.

use glium::texture::buffer_texture::BufferTextureType;
use tickstone_voxel::{Block, BlockType, Opacity, Palette};

use super::tiles::Tiles;
use crate::gpu::TexelBuffer;
use crate::{Frame, Result, UniformSet};

/// At this roughness a highlight is too faint to be worth its cost.
const MATTE_ROUGHNESS: f32 = 0.9;

pub(super) struct BlockMaterials {
    /// The digest of the palette, and the generation of the assets, that this was made from.
    key: Option<(u64, u64)>,
    tiles: Option<Tiles>,
    table: TexelBuffer<[f32; 4]>,
    uniforms: UniformSet,
    is_matte: bool,
}

impl Default for BlockMaterials {
    fn default() -> Self {
        let table = TexelBuffer::new(BufferTextureType::Float);
        Self { key: None, tiles: None, table, uniforms: UniformSet::new(), is_matte: true }
    }
}

impl BlockMaterials {
    pub fn update(&mut self, frame: &Frame, palette: &Palette) -> Result {
        let key = Some((palette.digest(), frame.assets.generation()));
        if self.key == key {
            return Ok(());
        }

        let previous = self.tiles.take();
        if let Some(atlas) = palette.atlas() {
            self.tiles = Tiles::load(frame, atlas, previous);
        }
        let tile_count = self.tiles.as_ref().map_or(0, Tiles::count);
        let mut texels = Vec::new();
        for kind in 0..=Block::MAX_TYPE {
            texels.extend(type_texels(palette, Block::new(kind), tile_count));
        }

        self.uniforms = UniformSet::new().with("u_block_types", self.table.fill(frame.gpu, &texels)?);
        if let Some(tiles) = &self.tiles {
            self.uniforms.set("u_tiles", tiles.sampled());
        }
        self.is_matte = palette.descriptions().all(|(_, block_type)| {
            let is_matte = block_type.metallic == 0.0 && block_type.roughness >= MATTE_ROUGHNESS;
            is_matte || block_type.opacity == Opacity::Translucent
        });
        self.key = key;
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
fn type_texels(palette: &Palette, block: Block, tile_count: u32) -> [[f32; 4]; 4] {
    let mut block_type = palette.get(block);
    if block_type.tiles.iter().flatten().any(|&tile| u32::from(tile) >= tile_count) {
        let fallback = BlockType::fallback(block);
        block_type.color *= fallback.color;
        block_type.grain = fallback.grain;
        block_type.tiles = [None; 6];
    }
    // The shader takes -1 for a face with no tile.
    let [west, bottom, north, east, top, south] = block_type.tiles.map(|tile| tile.map_or(-1.0, f32::from));
    let emissive = block_type.emissive.extend(block_type.roughness).to_array();
    [
        block_type.color.to_array(),
        emissive,
        [west, bottom, north, block_type.metallic],
        [east, top, south, block_type.grain],
    ]
}
