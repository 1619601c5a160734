//! The sizes and the order of cells that reading and writing share.

use glam::{IVec3, ivec3};

/// The cells along each edge of a chunk.
pub(super) const EDGE: i32 = 10;
pub(super) const CELLS: usize = 1000;
/// The bytes in a row of the chunk table: a `u64` offset, a `u32` length, three `u16` coordinates and `u16` flags.
pub(super) const ROW_LENGTH: usize = 20;
pub(crate) const WORLD_MAGIC: &[u8; 4] = b"VWR1";
pub(super) const CHUNK_MAGIC: &[u8; 4] = b"VCH1";
pub(super) const RECORDS_MAGIC: &[u8; 4] = b"BMD1";
/// The lengths of the world's and of a chunk's header, in version 2.
pub(super) const WORLD_HEADER: usize = 40;
pub(super) const CHUNK_HEADER: usize = 24;
pub(super) const MAX_PALETTE: usize = 256;
pub(crate) const MAX_REGION: u8 = 31;
pub(crate) const MAX_MUSIC: u8 = 10;

/// The bits that each cell takes with a palette of this length.
pub(super) fn bits_per_cell(palette_length: usize) -> usize {
    (palette_length.next_power_of_two().ilog2() as usize).max(1)
}

/// The bytes of an index stream, which is padded to whole 64-bit words.
pub(super) fn stream_length(bits: usize) -> usize {
    (CELLS * bits).div_ceil(64) * 8
}

/// The position of item `index` in a cube with `edge` items a side: X fastest, then Y, then Z. It serves for the cells
/// of a chunk and for the chunks of the table.
pub(super) fn position_of(index: usize, edge: i32) -> IVec3 {
    let index = index as i32;
    ivec3(index % edge, index / edge % edge, index / edge / edge)
}

/// The inverse of [`position_of`].
pub(super) fn index_of(position: IVec3, edge: i32) -> usize {
    (position.x + edge * (position.y + edge * position.z)) as usize
}
