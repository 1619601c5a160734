//! What Eggbert's tile numbers stand for.

use std::ops::RangeInclusive;

use crate::{Block, BlockType, Palette, palette::linear_from_srgb};

/// The tiles that the original game lets the player pass through.
#[rustfmt::skip]
const DECORATION: [RangeInclusive<u16>; 26] = [
    22..=22, 49..=67, 69..=73, 76..=77, 85..=86, 91..=95, 110..=125, 127..=128, 130..=131, 133..=134, 136..=138,
    158..=181, 184..=185, 198..=208, 235..=245, 264..=282, 285..=300, 302..=303, 305..=310, 318..=323, 325..=329,
    337..=337, 339..=339, 367..=372, 375..=385, 398..=420,
];

pub(super) fn is_decoration(tile: u16) -> bool {
    DECORATION.iter().any(|range| range.contains(&tile))
}

/// Colours for the tiles whose meaning is known, for use when there is no tile sheet.
pub(crate) fn palette() -> Palette {
    /// The tiles, their name, their sRGB colour and how brightly they glow.
    const KNOWN: [(RangeInclusive<u16>, &str, u32, f32); 16] = [
        (10..=10, "ground", 0x9c8565, 0.0),
        (18..=18, "stone", 0x8e9296, 0.0),
        (25..=25, "dark stone", 0x6c7078, 0.0),
        (35..=35, "rocks", 0x7d6f63, 0.0),
        (68..=68, "lava", 0xff5a14, 2.0),
        (183..=183, "wall", 0xd4a93c, 0.0),
        (200..=200, "platform", 0xa7b4bf, 0.0),
        (211..=211, "spring", 0x4fc16a, 0.0),
        (261..=261, "bricks", 0xa6533f, 0.0),
        (317..=317, "crusher", 0x8a2f3a, 0.0),
        (330..=333, "teleporter", 0x7f5cff, 1.0),
        (334..=336, "door", 0x3f7fd1, 0.0),
        (373..=373, "spikes", 0xc23b3b, 0.0),
        (378..=378, "saw", 0xd04a4a, 0.0),
        (384..=385, "switch", 0xe0d040, 0.0),
        (421..=440, "door", 0x3f7fd1, 0.0),
    ];
    let mut palette = Palette::new();
    for (tiles, name, color, glow) in KNOWN {
        let color = linear_from_srgb(color);
        let description = BlockType { name: Some(name.into()), emissive: color * glow, ..BlockType::grainy(color) };
        for tile in tiles {
            palette.set(Block::new(tile), description.clone());
        }
    }
    palette
}

#[cfg(test)]
mod tests {
    #[test]
    fn there_are_203_decorative_tiles_and_lava_is_not_one() {
        assert_eq!((0..4096).filter(|&tile| super::is_decoration(tile)).count(), 203);
        assert!(!super::is_decoration(68));
    }
}
