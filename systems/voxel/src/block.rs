//! The value of one cell, and the six sides of a cell.

use glam::IVec3;
use serde::{Deserialize, Serialize};

/// What one cell holds: a block type, which the [`Palette`](crate::Palette) describes, and four bits for a game's
/// own use.
///
/// ```text
/// bit 15            4 3     0
///     [     type     | state ]
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
#[doc(alias = "Voxel")]
pub struct Block(u16);

impl Block {
    /// The empty cell. Type 0 with a state other than 0 is not air.
    pub const AIR: Self = Self(0);
    /// The highest block type.
    pub const MAX_TYPE: u16 = 4095;
    /// The highest state.
    pub const MAX_STATE: u8 = 15;

    /// A block of this type, with state 0.
    ///
    /// # Panics
    /// If `kind` is above [`Block::MAX_TYPE`]. Use [`Block::checked`] for numbers from outside.
    pub const fn new(kind: u16) -> Self {
        assert!(kind <= Self::MAX_TYPE, "block types run from 0 to 4095");
        Self(kind << 4)
    }

    /// A block of this type, or `None` if there is no such type.
    pub fn checked(kind: i64) -> Option<Self> {
        match u16::try_from(kind) {
            Ok(kind) if kind <= Self::MAX_TYPE => Some(Self::new(kind)),
            _ => None,
        }
    }

    /// The same type with the low four bits of `state`.
    #[must_use]
    pub const fn with_state(self, state: u8) -> Self {
        Self((self.0 & !0xf) | (state & Self::MAX_STATE) as u16)
    }

    /// The block type, from 0 to 4095.
    pub const fn kind(self) -> u16 {
        self.0 >> 4
    }

    /// The state, from 0 to 15.
    pub const fn state(self) -> u8 {
        (self.0 & 0xf) as u8
    }

    /// Whether the cell is empty.
    pub const fn is_air(self) -> bool {
        self.0 == 0
    }

    /// The block that a VWR file stores as `bits`.
    #[doc(hidden)]
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// The value that a VWR file stores.
    #[doc(hidden)]
    pub const fn to_bits(self) -> u16 {
        self.0
    }
}

/// A side of a block, named for the direction in which it faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Face {
    /// Towards -X.
    West,
    /// Towards -Y.
    Bottom,
    /// Towards -Z.
    North,
    /// Towards +X.
    East,
    /// Towards +Y.
    Top,
    /// Towards +Z.
    South,
}

impl Face {
    /// Every face, in the order of `face as usize`.
    pub const ALL: [Self; 6] = [Self::West, Self::Bottom, Self::North, Self::East, Self::Top, Self::South];

    pub(crate) const fn along(axis: usize, positive: bool) -> Self {
        Self::ALL[axis + 3 * positive as usize]
    }

    /// The axis of the normal: 0 for X, 1 for Y, 2 for Z.
    #[doc(hidden)]
    pub const fn axis(self) -> usize {
        self as usize % 3
    }

    /// Whether the normal points along its axis rather than against it.
    #[doc(hidden)]
    pub const fn is_positive(self) -> bool {
        self as usize >= 3
    }

    /// The step from a block to the cell in front of this face.
    pub const fn normal(self) -> IVec3 {
        [IVec3::NEG_X, IVec3::NEG_Y, IVec3::NEG_Z, IVec3::X, IVec3::Y, IVec3::Z][self as usize]
    }

    /// The directions of a quad's width and height on this face.
    #[doc(hidden)]
    pub const fn tangents(self) -> [IVec3; 2] {
        [[IVec3::Z, IVec3::Y], [IVec3::X, IVec3::Z], [IVec3::X, IVec3::Y]][self.axis()]
    }

    /// The name in lower case, as palettes and scripts spell it.
    pub const fn name(self) -> &'static str {
        ["west", "bottom", "north", "east", "top", "south"][self as usize]
    }
}
