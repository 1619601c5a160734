//! World files of every kind, decoded to one form.

mod choose;
mod eggbert;
mod info;
mod vox;
mod vwr;

use std::{ops::RangeInclusive, sync::Arc};

pub(crate) use choose::find_world;
pub use eggbert::Layout;
use glam::IVec3;
pub use info::WorldInfo;
use tickstone_assets::{Assets, check_memory, impostor, path};
use tickstone_data::{Diagnostic, decode_text};
pub(crate) use vwr::MAX_REGION;
pub use vwr::{Record, Vwr};

use crate::{Grid, Object, Palette, generate};

/// The rate of the original Eggbert game, in whose ticks both text worlds and VWR time their objects.
const TICKS_PER_SECOND: f32 = 20.0;

/// The memory that parsing a file takes before any block is placed, as a multiple of its length.
const PARSING_OVERHEAD: usize = 3;

/// A kind of world file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WorldFormat {
    /// Galaxy Eggbert's `.vwr`.
    Vwr,
    /// Mobile Eggbert's `.txt`, in either dialect.
    Text,
    /// MagicaVoxel's `.vox`.
    Vox,
}

impl WorldFormat {
    /// The format that a path's extension names.
    pub fn from_path(file: &str) -> Option<Self> {
        let extension = path::extension(file);
        [Self::Vwr, Self::Text, Self::Vox].into_iter().find(|format| format.extension() == extension)
    }

    /// The format that a file's first bytes give away. Text is recognised only with the original game's header.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let starts: [(&[u8], _); 3] =
            [(vwr::WORLD_MAGIC, Self::Vwr), (vox::MAGIC, Self::Vox), (b"DescFile:", Self::Text)];
        starts.into_iter().find(|(start, _)| bytes.starts_with(start)).map(|(_, format)| format)
    }

    /// The usual extension, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Vwr => "vwr",
            Self::Text => "txt",
            Self::Vox => "vox",
        }
    }
}

/// How a text world's map becomes blocks. Other formats ignore it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// `None` is upright for the original dialect and flat for the simple one.
    pub layout: Option<Layout>,
    /// The depth in blocks of an upright world, around z = 0. From 1 to [`Placement::MAX_THICKNESS`].
    pub thickness: u8,
    /// Whether a flat world has a floor under it.
    pub floor: bool,
}

impl Default for Placement {
    fn default() -> Self {
        Self { layout: None, thickness: 1, floor: true }
    }
}

impl Placement {
    /// The greatest thickness.
    pub const MAX_THICKNESS: u8 = 32;

    /// The values of z that an upright world fills.
    pub fn depths(&self) -> RangeInclusive<i32> {
        let thickness = i32::from(self.thickness.clamp(1, Self::MAX_THICKNESS));
        -(thickness - 1) / 2..=thickness / 2
    }
}

/// A decoded world, in the coordinates of a scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorldFile {
    /// What it was decoded from.
    pub format: WorldFormat,
    /// The blocks.
    pub blocks: Grid,
    /// The file's own block types, or colours for Eggbert's best-known tiles.
    pub palette: Palette,
    /// The region, the spawn point and the metadata.
    pub info: WorldInfo,
    /// Lifts, treasures, enemies and the like.
    pub objects: Vec<Object>,
    /// The layout that a text world was given.
    pub layout: Option<Layout>,
    /// Whether the player starts facing -X rather than +X.
    pub faces_left: bool,
    /// The blocks as the file counts them: each tile once before any layout, and each model once however often placed.
    pub stored_blocks: u64,
    /// The models in a `.vox` file.
    pub models: usize,
    /// What was wrong with the file but could be passed over.
    pub warnings: Vec<Diagnostic>,
}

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
        let variant = if WorldFormat::from_path(file).is_some_and(|format| format != WorldFormat::Text) {
            String::new()
        } else {
            format!("{placement:?}")
        };
        assets.cached_variant(file, &variant, |assets| {
            let bytes = assets.read(file)?;
            let unknown = || {
                Diagnostic::error("this is not a voxel world").help("a world is a .vwr, an Eggbert .txt or a .vox file")
            };
            let format = WorldFormat::from_bytes(&bytes).or(WorldFormat::from_path(file)).ok_or_else(unknown);
            let placed = |diagnostic: Diagnostic| diagnostic.in_file(assets.display(file));
            let world = format.and_then(|format| Self::decode(&bytes, format, placement));
            let mut world = world.map_err(|error| placed(impostor(&bytes).unwrap_or(error)))?;
            world.warnings = world.warnings.into_iter().map(placed).collect();
            Ok(world)
        })
    }

    /// The demo arena that stands in when a stem or a number has no file: a floor of 31 × 31, a wall and four pillars.
    pub(crate) fn arena() -> Self {
        let mut header = Vwr::default();
        let origin = header.origin();
        header.spawn = Some(IVec3::Y - origin);
        Self { palette: eggbert::palette(), ..Self::new(WorldFormat::Vwr, generate::arena(), header, origin) }
    }

    /// The same world as a VWR file. A `.vox` file's colours go into a [`Record::PALETTE`].
    ///
    /// # Errors
    /// If it is too large for the format.
    pub fn to_vwr(&self) -> Result<Vwr, Diagnostic> {
        self.info.to_vwr(&self.blocks)
    }

    /// `header` is in cells counted from `origin`, and has no blocks.
    fn new(format: WorldFormat, blocks: Grid, header: Vwr, origin: IVec3) -> Self {
        Self {
            format,
            stored_blocks: blocks.block_count(),
            blocks,
            palette: Palette::new(),
            info: WorldInfo::new(header, origin),
            objects: Vec::new(),
            layout: None,
            faces_left: false,
            models: 0,
            warnings: Vec::new(),
        }
    }
}

/// Centres the world on X and Z.
impl From<Vwr> for WorldFile {
    fn from(mut vwr: Vwr) -> Self {
        let origin = vwr.origin();
        let blocks = std::mem::take(&mut vwr.blocks).translated(origin);
        let objects = vwr.records.iter().filter_map(Record::object).map(|object| object.translated(origin)).collect();
        let mut palette = eggbert::palette();
        for (block, description) in vwr.records.iter().flat_map(Record::block_types) {
            palette.set(block, description);
        }
        Self { objects, palette, ..Self::new(WorldFormat::Vwr, blocks, vwr, origin) }
    }
}
