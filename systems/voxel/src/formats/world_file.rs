//! The one form to which every kind of world file is decoded.

use glam::IVec3;
use tickstone_data::Diagnostic;

use super::{Layout, Vwr, WorldFormat, WorldInfo};
use crate::{Grid, Object, Palette};

/// A decoded world, in the coordinates of a scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorldFile {
    /// The format that it was decoded from.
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
    /// The number of models in a `.vox` file.
    pub models: usize,
    /// What was wrong with the file but did not stop it from loading.
    pub warnings: Vec<Diagnostic>,
}

impl WorldFile {
    /// The same world as a VWR file. A `.vox` file's colours go into a [`Record::PALETTE`](super::Record::PALETTE).
    ///
    /// # Errors
    /// If it is too large for the format.
    pub fn to_vwr(&self) -> Result<Vwr, Diagnostic> {
        self.info.to_vwr(&self.blocks)
    }

    /// `header` is in cells counted from `origin`, and has no blocks.
    pub(super) fn new(format: WorldFormat, blocks: Grid, header: Vwr, origin: IVec3) -> Self {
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
