//! Lays shadow maps out in one texture.

use glam::UVec2;

/// Texels. No map is shrunk below this.
const SMALLEST_TILE: u32 = 16;

/// The maps of one light: a grid of square tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AtlasBlock {
    pub tiles: UVec2,
    /// Texels along a side of a tile.
    pub side: u32,
    /// Its bottom left texel.
    pub corner: UVec2,
}

impl AtlasBlock {
    pub fn new(tiles: UVec2, side: u32) -> Self {
        Self { tiles, side: side.max(SMALLEST_TILE), corner: UVec2::ZERO }
    }

    pub fn tile_corner(&self, tile: UVec2) -> UVec2 {
        self.corner + tile * self.side
    }

    fn size(&self) -> UVec2 {
        self.tiles * self.side
    }
}

/// Places the blocks, halving the largest until all fit in a square of `limit`. Returns the size that they span.
pub(crate) fn pack(blocks: &mut [AtlasBlock], limit: u32) -> UVec2 {
    for block in blocks.iter_mut() {
        block.side = block.side.min(limit / block.tiles.max_element());
    }
    loop {
        let span = place_in_rows(blocks, limit);
        if span.y <= limit {
            return span;
        }
        // Among equals the last, and so the least important, is halved first.
        match blocks.iter_mut().max_by_key(|block| block.size().element_product()) {
            Some(largest) if largest.side > SMALLEST_TILE => largest.side /= 2,
            _ => return span,
        }
    }
}

/// Shelf packing: fills rows of `width` from left to right, tallest blocks first. Returns the size that they span.
fn place_in_rows(blocks: &mut [AtlasBlock], width: u32) -> UVec2 {
    let mut tallest_first: Vec<_> = blocks.iter_mut().collect();
    tallest_first.sort_by_key(|block| std::cmp::Reverse(block.size().y));

    let mut next = UVec2::ZERO;
    let mut span = UVec2::ZERO;
    for block in tallest_first {
        if next.x + block.size().x > width {
            next = UVec2::new(0, span.y);
        }
        block.corner = next;
        span = span.max(next + block.size());
        next.x += block.size().x;
    }
    span
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_keep_their_size_when_there_is_room() {
        let mut blocks = [AtlasBlock::new(UVec2::splat(2), 1024), AtlasBlock::new(UVec2::ONE, 512)];
        assert_eq!(pack(&mut blocks, 8192), UVec2::new(2560, 2048));
        assert_eq!(blocks.map(|block| block.side), [1024, 512]);
    }

    #[test]
    fn too_many_blocks_shrink_until_they_fit_without_overlap() {
        let mut blocks = vec![AtlasBlock::new(UVec2::new(3, 2), 4096); 9];
        assert!(pack(&mut blocks, 2048).max_element() <= 2048);
        for (index, a) in blocks.iter().enumerate() {
            for b in &blocks[..index] {
                assert!((a.corner + a.size()).cmple(b.corner).any() || (b.corner + b.size()).cmple(a.corner).any());
            }
        }
    }
}
