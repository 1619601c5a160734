//! A VWR file in memory.

use glam::{IVec3, ivec3};
use serde::{Deserialize, Serialize};

use super::layout::EDGE;
use crate::Grid;

/// The contents of a VWR file, in the file's own cells, which run from 0 to `10 * size - 1` on each axis.
///
/// ```
/// # use glam::ivec3;
/// # use tickstone_voxel::{Block, Vwr};
/// let mut world = Vwr::new(10);
/// world.blocks.set(ivec3(50, 0, 50), Block::new(18));
/// assert_eq!(Vwr::read(&world.write()?)?, world);
/// # Ok::<(), tickstone_data::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Vwr {
    /// The chunks along each edge, from 1 to 255.
    pub size: u8,
    /// Chooses the sky, from 0 to 31.
    pub region: u8,
    /// 0 for silence, or a track from 1 to 10.
    pub music: u8,
    /// The mission's number; 0 for none.
    pub mission: u32,
    /// The cell where the player starts.
    pub spawn: Option<IVec3>,
    /// Set in old files, in whose game a saw block stands for a floor as well. It is only carried along.
    #[doc(hidden)]
    pub saws_imply_floor: bool,
    /// The blocks.
    pub blocks: Grid,
    /// The metadata, chunk by chunk.
    #[doc(hidden)]
    pub records: Vec<Record>,
}

impl Default for Vwr {
    fn default() -> Self {
        Self::new(10)
    }
}

impl Vwr {
    /// An empty world of `size` chunks, or `10 * size` cells, along each edge.
    pub fn new(size: u8) -> Self {
        Self {
            size,
            region: 0,
            music: 0,
            mission: 0,
            spawn: None,
            saws_imply_floor: false,
            blocks: Grid::new(),
            records: Vec::new(),
        }
    }

    /// Where the file's cell (0, 0, 0) lies in a scene, which centres the world on X and Z.
    pub fn origin(&self) -> IVec3 {
        ivec3(-1, 0, -1) * i32::from(self.size) * EDGE / 2
    }

    pub(super) fn contains(&self, cell: IVec3) -> bool {
        cell.min_element() >= 0 && cell.max_element() < i32::from(self.size) * EDGE
    }
}

/// Metadata attached to a cell. Records of every kind, known or not, are kept as they are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// The cell, in the file's coordinates.
    pub cell: IVec3,
    /// What the payload means.
    pub kind: u16,
    /// At most 65,535 bytes.
    pub payload: Vec<u8>,
}

impl Record {
    /// The kind of record that holds an [`Object`](crate::Object).
    pub const OBJECT: u16 = 1;
    /// The kind of record that holds the number of a backdrop picture, as a `u16`.
    pub const BACKDROP: u16 = 3;
    /// The kind of record, Tickstone's own, that holds the colours of block types. Other programs carry it along.
    pub const PALETTE: u16 = 0x5054;
}
