//! Loading a world from a file of any format.

use std::sync::Arc;

use glam::IVec3;
use tickstone_assets::{Assets, check_memory, detect_placeholder_file};
use tickstone_data::{Diagnostic, decode_text};

use super::{Placement, Vwr, WorldFile, WorldFormat, eggbert, vox};
use crate::generate;

/// The memory that parsing a file takes before any block is placed, as a multiple of its length.
const PARSING_OVERHEAD: usize = 3;

impl WorldFile {
    /// Decodes a whole file.
    pub fn decode(bytes: &[u8], format: WorldFormat, placement: Placement) -> Result<Self, Diagnostic> {
        check_memory(bytes.len().saturating_mul(PARSING_OVERHEAD))?;
        match format {
            WorldFormat::Vwr => Vwr::read(bytes).map(Self::from),
            WorldFormat::Text => eggbert::read(&decode_text("", bytes)?, placement),
            WorldFormat::Vox => vox::read(bytes),
        }
    }

    /// Reads and decodes a file, or takes it from the cache. Its first bytes decide the format, or else its extension.
    pub fn load(assets: &Assets, file: &str, placement: Placement) -> Result<Arc<Self>, Diagnostic> {
        // Only a text world depends on the placement, so the others are cached once for all placements.
        let variant = match WorldFormat::from_path(file) {
            Some(WorldFormat::Vwr | WorldFormat::Vox) => String::new(),
            Some(WorldFormat::Text) | None => format!("{placement:?}"),
        };
        assets.cached_variant(file, &variant, |assets| Self::load_uncached(assets, file, placement))
    }

    fn load_uncached(assets: &Assets, file: &str, placement: Placement) -> Result<Self, Diagnostic> {
        let bytes = assets.read(file)?;
        let decoded = match WorldFormat::from_bytes(&bytes).or(WorldFormat::from_path(file)) {
            Some(format) => Self::decode(&bytes, format, placement),
            None => Err(Diagnostic::error("this is not a voxel world")
                .help("a world is a .vwr, an Eggbert .txt or a .vox file")),
        };

        let mut world = match decoded {
            Ok(world) => world,
            Err(error) => {
                // If the file is a Git LFS pointer or the like, saying so helps more than the decoder's complaint.
                let error = detect_placeholder_file(&bytes).unwrap_or(error);
                return Err(error.in_file(assets.display(file)));
            }
        };
        world.warnings = world.warnings.into_iter().map(|warning| warning.in_file(assets.display(file))).collect();
        Ok(world)
    }

    /// The demo arena that stands in when a stem or a number has no file: a floor of 31 × 31, a wall and four pillars.
    pub fn arena() -> Self {
        let mut header = Vwr::default();
        let origin = header.origin();
        header.spawn = Some(IVec3::Y - origin);
        Self { palette: eggbert::palette(), ..Self::new(WorldFormat::Vwr, generate::arena(), header, origin) }
    }
}

/// Centres the world on X and Z.
impl From<Vwr> for WorldFile {
    fn from(mut vwr: Vwr) -> Self {
        let origin = vwr.origin();
        let blocks = std::mem::take(&mut vwr.blocks).translated(origin);
        let mut objects = Vec::new();
        let mut palette = eggbert::palette();
        for record in &vwr.records {
            if let Some(object) = record.object() {
                objects.push(object.translated(origin));
            }
            for (block, description) in record.block_types() {
                palette.set(block, description);
            }
        }
        Self { objects, palette, ..Self::new(WorldFormat::Vwr, blocks, vwr, origin) }
    }
}
