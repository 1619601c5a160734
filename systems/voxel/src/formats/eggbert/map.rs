//! A text level as it is written, before it is laid out as blocks.

use glam::IVec2;
use tickstone_data::Diagnostic;

use crate::{Block, Object};

/// The rows and columns of one of the original game's levels.
pub(super) const MAP_EDGE: i32 = 100;

/// Positions are (column, row), with rows growing down the screen.
#[derive(Default)]
pub(super) struct TileMap {
    /// Whether the file is in the original game's dialect, not the simple one.
    pub is_original_dialect: bool,
    pub size: IVec2,
    pub region: u8,
    pub music: u8,
    pub spawn: Option<IVec2>,
    pub faces_left: bool,
    /// The tiles that are not decoration.
    pub tiles: Vec<(IVec2, Block)>,
    /// The numbers of the pictures behind the tiles.
    pub backdrops: Vec<(IVec2, u16)>,
    pub objects: Vec<MapObject>,
    pub warnings: Vec<Diagnostic>,
}

pub(super) struct MapObject {
    pub start: IVec2,
    pub end: IVec2,
    /// Its route has only the timing so far. The two ends depend on the layout.
    pub object: Object,
}
