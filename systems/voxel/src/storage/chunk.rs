//! A cube of 32³ cells, palette-compressed into bit planes.

use glam::IVec3;

use super::{mix, set_bits};
use crate::Block;

/// The cells along each edge of a chunk.
pub const CHUNK_EDGE: i32 = 32;
pub(crate) const ROWS: usize = 32 * 32;
const CELLS: u32 = 32 * 32 * 32;

/// One bit for each cell of a chunk: bit `x` of word `y * 32 + z`.
pub type Mask = [u32; ROWS];

/// A cube of 32³ cells, for [`Grid::set_chunk`](crate::Grid::set_chunk).
// Each cell holds an index into the chunk's own short list of blocks, and bit `n` of every index lies in plane `n`.
// A chunk of one block has no planes, a new plane is only appended, and a question about a row of 32 cells takes a
// few word operations, which is what makes meshing fast.
#[derive(Clone, Debug)]
pub struct Chunk {
    entries: Vec<Entry>,
    planes: Vec<Mask>,
    /// The sum of [`row_hash`] over all rows and blocks, so that an edit adjusts it and its history leaves no trace.
    hash: u64,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    block: Block,
    /// An entry that no cell uses is free for the next new block.
    cells: u32,
}

impl Default for Chunk {
    fn default() -> Self {
        Self { entries: vec![Entry { block: Block::AIR, cells: CELLS }], planes: Vec::new(), hash: 0 }
    }
}

impl Chunk {
    /// A chunk with `block` in every cell.
    pub fn filled(block: Block) -> Self {
        let mut hash = 0_u64;
        for row in 0..ROWS {
            hash = hash.wrapping_add(row_hash(row, block, u32::MAX));
        }
        Self { entries: vec![Entry { block, cells: CELLS }], planes: Vec::new(), hash }
    }

    /// A chunk whose cells, from (0, 0, 0) to (31, 31, 31), hold what `block_at` returns.
    /// It is asked once for each: X fastest, then Z, then Y.
    pub fn from_fn(mut block_at: impl FnMut(IVec3) -> Block) -> Self {
        let mut chunk = Self::default();
        for row in 0..ROWS {
            let blocks = std::array::from_fn(|x| block_at(cell_of(row, x as u32)));
            chunk.write_generated_row(row, &blocks);
        }
        chunk
    }

    fn write_generated_row(&mut self, row: usize, blocks: &[Block; 32]) {
        // Starting from the first block instead of air keeps a chunk with no air from spending an entry on it.
        if row == 0 {
            *self = Self::filled(blocks[0]);
        }
        let mut x = 0;
        for run in blocks.chunk_by(|a, b| a == b) {
            self.write(row, span(x, x + run.len() as i32 - 1), run[0]);
            x += run.len() as i32;
        }
    }

    /// The block in a cell. Coordinates wrap at 32, so those of the world serve too.
    #[inline]
    pub fn get(&self, cell: IVec3) -> Block {
        self.block_in_row(row_of(cell), cell.x as u32 & 31)
    }

    /// The block in every cell, if they are all the same.
    #[doc(hidden)]
    pub fn uniform(&self) -> Option<Block> {
        self.planes.is_empty().then(|| self.entries[0].block)
    }

    /// Each block that occurs here, air included, with its number of cells. The order depends on past edits.
    pub(crate) fn contents(&self) -> impl Iterator<Item = (Block, u32)> {
        self.entries.iter().filter(|entry| entry.cells > 0).map(|entry| (entry.block, entry.cells))
    }

    /// A hash of the cells, the same however they came to be. It is kept up to date, so asking is free.
    #[doc(hidden)]
    pub fn digest(&self) -> u64 {
        self.hash
    }

    /// The cells whose block passes `test`, which is asked about distinct blocks, not about each cell.
    #[doc(hidden)]
    pub fn mask(&self, test: impl Fn(Block) -> bool) -> Mask {
        let mut mask = [0; ROWS];
        Selection::of(self, test).rows(0, &mut mask);
        mask
    }

    /// Every block but air, with its cell: X fastest, then Z, then Y.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (IVec3, Block)> {
        let rows = self.mask(|block| !block.is_air()).into_iter().enumerate();
        rows.flat_map(move |(row, bits)| set_bits(bits).map(move |x| (cell_of(row, x), self.block_in_row(row, x))))
    }

    /// The lowest and highest corner cells of the smallest box around all blocks, or `None` if there are none.
    pub(crate) fn bounds(&self) -> Option<(IVec3, IVec3)> {
        let mut bounds: Option<(IVec3, IVec3)> = None;
        for (row, &cells) in self.mask(|block| !block.is_air()).iter().enumerate() {
            if cells == 0 {
                continue;
            }
            let first = cell_of(row, cells.trailing_zeros());
            let last = cell_of(row, cells.ilog2());
            let (min, max) = bounds.unwrap_or((first, last));
            bounds = Some((min.min(first), max.max(last)));
        }
        bounds
    }

    /// The memory that the chunk takes, in bytes.
    #[doc(hidden)]
    pub fn memory(&self) -> usize {
        size_of::<Self>() + self.entries.capacity() * size_of::<Entry>() + self.planes.capacity() * size_of::<Mask>()
    }

    /// The cells in which this chunk and another hold different blocks.
    pub(crate) fn difference(&self, other: &Chunk) -> Mask {
        if let Some(all) = other.uniform() {
            return self.mask(|block| block != all);
        }
        if self.uniform().is_some() {
            return other.difference(self);
        }

        // The two chunks may number their blocks differently, so their planes cannot simply be compared.
        let mut changed = [0; ROWS];
        for (row, changed) in changed.iter_mut().enumerate() {
            for (block, cells) in self.runs(row) {
                let other_index = other.entries.iter().position(|entry| entry.block == block);
                let other_cells = other_index.map_or(0, |index| other.cells_with(row, index));
                *changed |= cells & !other_cells;
            }
        }
        changed
    }

    /// Fills the box between two cells, inclusive. Coordinates wrap at 32.
    pub(super) fn fill(&mut self, min: IVec3, max: IVec3, block: Block) {
        let min = min & 31;
        let max = max & 31;
        for y in min.y..=max.y {
            for z in min.z..=max.z {
                self.write(row_of(IVec3::new(0, y, z)), span(min.x, max.x), block);
            }
        }
    }

    /// Puts `block` in the cells of one row whose bits are set. Every edit comes through here.
    pub(super) fn write(&mut self, row: usize, cells: u32, block: Block) {
        if cells == 0 || self.uniform() == Some(block) {
            return;
        }
        let index = self.index_for(block);
        let already_held = self.cells_with(row, index);

        // Update the counts and the hash for each block that loses cells, while the planes still show the old row.
        let mut overwritten = cells & !already_held;
        while overwritten != 0 {
            let old_index = self.index_at(row, overwritten.trailing_zeros());
            let before = self.cells_with(row, old_index);
            self.update_totals(row, old_index, before, before & !cells);
            overwritten &= !before;
        }
        self.update_totals(row, index, already_held, already_held | cells);

        for (bit, plane) in self.planes.iter_mut().enumerate() {
            plane[row] = if (index >> bit) & 1 == 1 { plane[row] | cells } else { plane[row] & !cells };
        }

        // A chunk of one block must have no planes, because that is how `uniform` tells.
        if self.entries[index].cells == CELLS {
            self.entries = vec![self.entries[index]];
            self.planes = Vec::new();
        }
    }

    /// The blocks of a row, each with its cells, in the order of their first cells.
    pub(super) fn runs(&self, row: usize) -> impl Iterator<Item = (Block, u32)> {
        let mut left = u32::MAX;
        std::iter::from_fn(move || {
            if left == 0 {
                return None;
            }
            let index = self.index_at(row, left.trailing_zeros());
            let cells = self.cells_with(row, index);
            left &= !cells;
            Some((self.entries[index].block, cells))
        })
    }

    pub(crate) fn planes(&self) -> &[Mask] {
        &self.planes
    }

    #[inline]
    pub(crate) fn block_in_row(&self, row: usize, x: u32) -> Block {
        self.entries[self.index_at(row, x)].block
    }

    #[inline]
    fn index_at(&self, row: usize, x: u32) -> usize {
        let mut index = 0;
        for plane in self.planes.iter().rev() {
            index = (index << 1) | ((plane[row] >> x) & 1) as usize;
        }
        index
    }

    /// The cells of a row that hold entry `index`: those that agree with it in every plane.
    fn cells_with(&self, row: usize, index: usize) -> u32 {
        let mut cells = u32::MAX;
        for (bit, plane) in self.planes.iter().enumerate() {
            cells &= plane[row] ^ flip(index, bit);
        }
        cells
    }

    /// The entry for `block`, which is made if need be.
    fn index_for(&mut self, block: Block) -> usize {
        if let Some(index) = self.entries.iter().position(|entry| entry.block == block) {
            return index;
        }
        if let Some(index) = self.entries.iter().position(|entry| entry.cells == 0) {
            self.entries[index].block = block;
            return index;
        }
        self.entries.push(Entry { block, cells: 0 });
        if self.entries.len() > 1 << self.planes.len() {
            // The new plane is the highest bit, and is zero for every existing index. A plane is 4 KiB, so the vector
            // must not double.
            self.planes.reserve_exact(1);
            self.planes.push([0; ROWS]);
        }
        self.entries.len() - 1
    }

    /// Updates an entry's count and the chunk's hash, for a change of its cells in one row from `before` to `after`.
    fn update_totals(&mut self, row: usize, index: usize, before: u32, after: u32) {
        let entry = &mut self.entries[index];
        entry.cells = entry.cells - before.count_ones() + after.count_ones();
        self.hash = self.hash.wrapping_sub(row_hash(row, entry.block, before));
        self.hash = self.hash.wrapping_add(row_hash(row, entry.block, after));
    }
}

/// The cells of a chunk whose blocks pass a test, read some rows at a time.
pub(crate) struct Selection<'a> {
    planes: &'a [Mask],
    /// The entries that pass or, if `inverted`, those that fail: whichever are fewer.
    indices: Vec<usize>,
    inverted: bool,
}

impl<'a> Selection<'a> {
    pub(crate) fn of(chunk: &'a Chunk, test: impl Fn(Block) -> bool) -> Self {
        let used = || chunk.entries.iter().enumerate().filter(|(_, entry)| entry.cells > 0);
        let inverted = 2 * used().filter(|(_, entry)| test(entry.block)).count() > used().count();
        let indices = used().filter(|(_, entry)| test(entry.block) != inverted).map(|(index, _)| index).collect();
        Self { planes: &chunk.planes, indices, inverted }
    }

    /// Overwrites `rows` with the rows from `first` on. The loops run over whole slices so that they vectorise.
    pub(crate) fn rows<const N: usize>(&self, first: usize, rows: &mut [u32; N]) {
        rows.fill(if self.inverted { u32::MAX } else { 0 });
        for &index in &self.indices {
            let mut cells = [u32::MAX; N];
            for (bit, plane) in self.planes.iter().enumerate() {
                let flip = flip(index, bit);
                for (cells, word) in cells.iter_mut().zip(&plane[first..first + N]) {
                    *cells &= word ^ flip;
                }
            }
            // No cell has two entries, so this sets its bit, or clears it if the selection is inverted.
            for (row, cells) in rows.iter_mut().zip(&cells) {
                *row ^= cells;
            }
        }
    }
}

/// The word which, XORed with plane `bit`, leaves set the cells that agree with `index` in that bit.
#[inline]
fn flip(index: usize, bit: usize) -> u32 {
    (((index >> bit) & 1) as u32).wrapping_sub(1)
}

/// Air hashes to zero, so that an empty chunk does too.
fn row_hash(row: usize, block: Block, cells: u32) -> u64 {
    if block.is_air() || cells == 0 {
        return 0;
    }
    mix(((row as u64) << 48) | (u64::from(block.to_bits()) << 32) | u64::from(cells))
}

#[inline]
fn row_of(cell: IVec3) -> usize {
    ((cell.y & 31) * 32 + (cell.z & 31)) as usize
}

fn cell_of(row: usize, x: u32) -> IVec3 {
    IVec3::new(x as i32, row as i32 / 32, row as i32 % 32)
}

/// The bits from `first` to `last`, inclusive.
fn span(first: i32, last: i32) -> u32 {
    (u32::MAX >> (31 - (last - first))) << first
}
