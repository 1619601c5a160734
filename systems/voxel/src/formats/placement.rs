//! The choices for turning a text world's flat map into blocks.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// How a text world's map becomes blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Layout {
    /// The map lies on the ground: a tile is block (column, 0, row), over a floor at y = -1.
    Flat,
    /// The map stands as it is drawn, so floors stay floors: a tile is block (column, 99 - row, 0).
    Upright,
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
