//! Where the tiles lie in an image.

use glam::{UVec2, uvec2};
use serde::{Deserialize, Serialize};

use crate::storage::WordHasher;

/// The size of Mobile Eggbert's `object-m.png`, which is recognised by it.
const EGGBERT_SHEET: UVec2 = uvec2(1301, 1431);
const DEFAULT_COLUMNS: u32 = 16;

/// An image of square tiles, numbered from 0 at the top left, row by row. Sizes are in pixels.
///
/// Either of `tile_size` and `columns` follows from the other. With neither, there are 16 columns, except that an
/// image of 1301 × 1431 is taken for the Eggbert sheet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Atlas {
    /// The image, relative to the game's root.
    pub file: String,
    /// The edge of a tile.
    pub tile_size: Option<u32>,
    /// The tiles in a row.
    pub columns: Option<u32>,
    /// The border above and to the left of the first tile.
    pub margin: u32,
    /// The gap between two tiles.
    pub spacing: u32,
}

impl Atlas {
    /// The tiles of an image of this size.
    ///
    /// # Errors
    /// Says why, if the description does not fit the image.
    pub fn tiles(&self, image_size: UVec2) -> Result<TileGrid, String> {
        if self.tile_size.is_none() && self.columns.is_none() && image_size == EGGBERT_SHEET {
            return Ok(TileGrid { size: 64, columns: 20, rows: 22, margin: 1, spacing: 1 });
        }

        // In 64 bits, none of this can overflow. With one more gap added to the image, each tile takes
        // `size + spacing`.
        let margin = u64::from(self.margin);
        let spacing = u64::from(self.spacing);
        let width = (u64::from(image_size.x) + spacing).saturating_sub(margin);
        let height = (u64::from(image_size.y) + spacing).saturating_sub(margin);
        let size = match self.tile_size {
            Some(size) => u64::from(size),
            None => {
                // To derive the size, the right margin is taken to be as wide as the left.
                let columns = self.columns.unwrap_or(DEFAULT_COLUMNS).max(1);
                (width.saturating_sub(margin) / u64::from(columns)).saturating_sub(spacing)
            }
        };

        let stride = (size + spacing).max(1);
        let max_columns = (width / stride) as u32;
        let rows = (height / stride) as u32;
        let columns = self.columns.unwrap_or(if self.tile_size.is_some() { max_columns } else { DEFAULT_COLUMNS });
        if size == 0 || rows == 0 || columns == 0 || columns > max_columns {
            return Err(format!(
                "an image of {} x {} has no room for a row of {} tiles of {size} pixels with margin {margin} and \
                 spacing {spacing}",
                image_size.x,
                image_size.y,
                columns.max(1),
            ));
        }
        Ok(TileGrid { size: size as u32, columns, rows, margin: self.margin, spacing: self.spacing })
    }

    /// Hashes every field.
    pub(super) fn add_to_hash(&self, hasher: &mut WordHasher) {
        let Self { file, tile_size, columns, margin, spacing } = self;
        hasher.word(tile_size.unwrap_or(0));
        hasher.word(columns.unwrap_or(0));
        hasher.word(*margin);
        hasher.word(*spacing);
        hasher.text(file);
    }
}

/// An [`Atlas`] fitted to its image: every tile lies wholly inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileGrid {
    size: u32,
    columns: u32,
    rows: u32,
    margin: u32,
    spacing: u32,
}

impl TileGrid {
    /// The edge of a tile, in pixels.
    pub fn tile_size(&self) -> u32 {
        self.size
    }

    /// The number of tiles.
    pub fn count(&self) -> u32 {
        self.columns.saturating_mul(self.rows)
    }

    /// The top left pixel of a tile, or `None` if the image has no such tile.
    pub fn corner(&self, tile: u16) -> Option<UVec2> {
        let place = uvec2(u32::from(tile) % self.columns, u32::from(tile) / self.columns);
        (place.y < self.rows).then(|| self.margin + place * self.size + place * self.spacing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_eggbert_sheet_is_cut_alike_whether_described_or_recognised() {
        let by_size = Atlas { tile_size: Some(64), margin: 1, spacing: 1, ..Atlas::default() };
        let by_columns = Atlas { columns: Some(20), margin: 1, spacing: 1, ..Atlas::default() };
        for atlas in [Atlas::default(), by_size, by_columns] {
            let tiles = atlas.tiles(EGGBERT_SHEET).unwrap();
            assert_eq!((tiles.tile_size(), tiles.count()), (64, 440));
            assert_eq!(tiles.corner(183), Some(uvec2(1 + 65 * 3, 1 + 65 * 9)));
            assert_eq!(tiles.corner(440), None);
        }
    }

    #[test]
    fn a_wide_margin_is_left_on_both_sides_when_the_tile_size_is_derived() {
        let atlas = Atlas { columns: Some(2), margin: 6, spacing: 2, ..Atlas::default() };
        assert_eq!(atlas.tiles(UVec2::splat(6 + 16 + 2 + 16 + 6)).unwrap().tile_size(), 16);
    }

    #[test]
    fn tiles_that_do_not_fit_the_image_are_refused() {
        for (tile_size, columns, margin) in [(32, 3, 0), (128, 1, 0), (0, 1, 0), (16, 0, 0), (16, 1, u32::MAX)] {
            let atlas = Atlas { tile_size: Some(tile_size), columns: Some(columns), margin, ..Atlas::default() };
            assert!(atlas.tiles(UVec2::splat(64)).is_err(), "{atlas:?}");
        }
    }
}
