//! An unbounded field of blocks.

use std::{fmt, sync::Arc};

use glam::{IVec3, Vec3};
use tickstone_assets::check_memory;
use tickstone_data::Diagnostic;

use super::{CHUNK_EDGE, Chunk, Mask, mix, point_count, points, trie::Node};
use crate::Block;

/// The most chunks that a file or a fill may bring a grid to: about a solid box of 4096 × 256 × 4096 blocks.
pub(crate) const MAX_CHUNKS: usize = 1 << 17;
/// The most that the bit planes of a world from a file may take.
const MAX_PLANE_BYTES: usize = 1 << 30;
/// A world may grow by this much before [`Grid::check_size`] has to ask about memory.
const LOADING_STEP_BYTES: usize = 32 << 20;

/// The chunk that holds a cell. Chunk `c` holds the cells from `c * 32` to `c * 32 + 31`.
#[inline]
pub fn chunk_of(cell: IVec3) -> IVec3 {
    cell >> CHUNK_EDGE.ilog2()
}

/// The cell around a point. Cell (x, y, z) is the unit cube centred on that point.
pub fn cell_at(point: Vec3) -> IVec3 {
    (point.as_dvec3() + 0.5).floor().as_ivec3()
}

/// Blocks at any integer coordinates, with air wherever nothing was put.
///
/// A grid is a value: cloning and hashing one take constant time, and an edit copies only the chunk that it touches.
/// To follow the changes to a grid, keep a clone and ask [`Grid::diff`], which is right after edits, rollbacks and
/// loads alike.
///
/// ```
/// # use glam::ivec3;
/// # use tickstone_voxel::{Block, Grid};
/// let mut grid = Grid::new();
/// grid.fill(ivec3(-50, -3, -50), ivec3(50, 0, 50), Block::new(1))?;
/// let before = grid.clone();
/// grid.set(ivec3(40, 0, 2), Block::AIR);
///
/// let mut changed = Vec::new();
/// grid.diff(&before, |chunk| changed.push(chunk));
/// assert_eq!(changed, [ivec3(1, 0, 0)]);
/// # Ok::<(), tickstone_voxel::TooLarge>(())
/// ```
#[derive(Clone, Default)]
pub struct Grid {
    /// Holds no chunk that is all air.
    root: Node,
    chunk_count: usize,
    /// The planes of all chunks together. It depends on past edits, so nothing but the checks while loading may use it.
    plane_count: usize,
    /// The sum of [`placed_hash`] over the chunks.
    hash: u64,
}

impl Grid {
    /// A grid of air.
    pub fn new() -> Self {
        Self::default()
    }

    /// The block in a cell.
    pub fn get(&self, cell: IVec3) -> Block {
        self.chunk(chunk_of(cell)).map_or(Block::AIR, |chunk| chunk.get(cell))
    }

    /// Puts a block in a cell, and returns the block that was there.
    pub fn set(&mut self, cell: IVec3, block: Block) -> Block {
        let old = self.get(cell);
        if old != block {
            self.edit(chunk_of(cell), |chunk| chunk.fill(cell, cell, block));
        }
        old
    }

    /// Fills the box between any two opposite corner cells, inclusive.
    ///
    /// # Errors
    /// Changes nothing if the grid would then have more than 131,072 chunks. Filling with air always succeeds.
    pub fn fill(&mut self, corner: IVec3, opposite: IVec3, block: Block) -> Result<(), TooLarge> {
        if corner == opposite && self.chunk_count < MAX_CHUNKS {
            self.set(corner, block);
            return Ok(());
        }
        let min = corner.min(opposite);
        let max = corner.max(opposite);
        let positions = self.chunks_to_fill(chunk_of(min), chunk_of(max), block)?;

        // The chunks that lie wholly inside the box all share one copy.
        let mut whole = None;
        for at in positions {
            let low = at * CHUNK_EDGE;
            let high = low + (CHUNK_EDGE - 1);
            if low.cmpge(min).all() && high.cmple(max).all() {
                self.set_chunk(at, Arc::clone(whole.get_or_insert_with(|| Arc::new(Chunk::filled(block)))));
            } else {
                self.edit(at, |chunk| chunk.fill(low.max(min), high.min(max), block));
            }
        }
        Ok(())
    }

    /// The chunks from `first` to `last` that a fill with `block` must visit.
    pub(crate) fn chunks_to_fill(&self, first: IVec3, last: IVec3, block: Block) -> Result<Vec<IVec3>, TooLarge> {
        let in_box = point_count(first, last);
        if block.is_air() {
            // Air changes only chunks that exist. In a vast box, those are far fewer than the box's own.
            if in_box > self.chunk_count as u128 {
                return Ok(self.chunks().map(|(at, _)| at).filter(|at| at.clamp(first, last) == *at).collect());
            }
            return Ok(points(first, last).collect());
        }

        if in_box > MAX_CHUNKS as u128 {
            return Err(TooLarge);
        }
        let positions: Vec<IVec3> = points(first, last).collect();
        let added = positions.iter().filter(|&&at| self.chunk(at).is_none()).count();
        if self.chunk_count + added > MAX_CHUNKS {
            return Err(TooLarge);
        }
        Ok(positions)
    }

    /// The chunk at these chunk coordinates (see [`chunk_of`]), or `None` if it is all air.
    #[doc(hidden)]
    pub fn chunk(&self, position: IVec3) -> Option<&Arc<Chunk>> {
        self.root.get(position)
    }

    /// Replaces the whole chunk at these [chunk coordinates](chunk_of). With [`Chunk::from_fn`], this is the fast way
    /// to generate terrain.
    ///
    /// # Panics
    /// If the chunk's cells would lie outside the range of `i32`.
    pub fn set_chunk(&mut self, position: IVec3, chunk: impl Into<Arc<Chunk>>) {
        self.set_shared_chunk(position, chunk.into());
    }

    fn set_shared_chunk(&mut self, position: IVec3, chunk: Arc<Chunk>) {
        assert!(Self::has_room_for(position), "chunk {position} is beyond the last cell");
        self.replace(position, |_| chunk);
    }

    /// Every chunk that holds a block, with its chunk coordinates, in an order that depends only on those.
    #[doc(hidden)]
    pub fn chunks(&self) -> impl Iterator<Item = (IVec3, &Arc<Chunk>)> {
        self.root.iter()
    }

    /// The number of chunks that hold a block.
    #[doc(hidden)]
    pub fn chunk_count(&self) -> usize {
        self.chunk_count
    }

    /// Every block but air, with its cell, a chunk at a time.
    pub fn blocks(&self) -> impl Iterator<Item = (IVec3, Block)> {
        self.chunks().flat_map(|(at, chunk)| chunk.blocks().map(move |(cell, block)| (at * CHUNK_EDGE + cell, block)))
    }

    /// The number of cells that are not air.
    pub fn block_count(&self) -> u64 {
        let mut count = 0;
        for (_, chunk) in self.chunks() {
            for (block, cells) in chunk.contents() {
                if !block.is_air() {
                    count += u64::from(cells);
                }
            }
        }
        count
    }

    /// The lowest and highest corner cells of the smallest box around all blocks. It visits every chunk.
    pub fn bounds(&self) -> Option<(IVec3, IVec3)> {
        let mut bounds: Option<(IVec3, IVec3)> = None;
        for (at, chunk) in self.chunks() {
            let Some((first, last)) = chunk.bounds() else { continue };
            let first = at * CHUNK_EDGE + first;
            let last = at * CHUNK_EDGE + last;
            let (min, max) = bounds.unwrap_or((first, last));
            bounds = Some((min.min(first), max.max(last)));
        }
        bounds
    }

    /// The same blocks, moved by `offset`. Coordinates wrap at the ends of `i32`.
    #[must_use]
    pub fn translated(&self, offset: IVec3) -> Self {
        if offset == IVec3::ZERO {
            return self.clone();
        }
        let mut moved = Self::new();
        for (at, chunk) in self.chunks() {
            moved.paste((at * CHUNK_EDGE).wrapping_add(offset), chunk);
        }
        moved
    }

    /// A hash of the blocks, the same however they came to be. It is kept up to date, so asking is free.
    #[doc(hidden)]
    pub fn digest(&self) -> u64 {
        self.hash
    }

    /// Calls `differs` with the coordinates of each chunk whose cells are not the same in `other`.
    ///
    /// Between versions of one grid, the time depends on the number of changes and not on the grid's size. The order
    /// depends only on the coordinates.
    pub fn diff(&self, other: &Grid, mut differs: impl FnMut(IVec3)) {
        self.root.diff(&other.root, 0, &mut differs);
    }

    /// Fails if the world has grown too large. Loaders call it as they go, since a small file can describe a vast
    /// world.
    pub(crate) fn check_size(&self) -> Result<(), Diagnostic> {
        let bytes = self.plane_count * size_of::<Mask>();
        if self.chunk_count > MAX_CHUNKS {
            return Err(TooLarge.into());
        }
        if bytes > MAX_PLANE_BYTES {
            let error = Diagnostic::error(format!("the world's blocks take over {} GiB", MAX_PLANE_BYTES >> 30));
            return Err(error.help("make the world smaller, or use fewer kinds of block in one place"));
        }
        // There must be room for as much again, because moving a world into its place in a scene copies it.
        if bytes < LOADING_STEP_BYTES { Ok(()) } else { check_memory(bytes + LOADING_STEP_BYTES) }
    }

    pub(super) fn has_room_for(chunk: IVec3) -> bool {
        chunk.clamp(chunk_of(IVec3::MIN), chunk_of(IVec3::MAX)) == chunk
    }

    /// Copies the blocks of `source`, but not its air, with its first cell at `corner`.
    fn paste(&mut self, corner: IVec3, source: &Chunk) {
        // On each axis where the corner is not on a chunk's border, the source straddles two chunks.
        let shift = corner & 31;
        for part in points(IVec3::ZERO, shift.signum()) {
            // The source's cell that falls on this target chunk's first cell. It may be negative.
            let start = part * CHUNK_EDGE - shift;
            let first = start.max(IVec3::ZERO);
            let last = (start + 31).min(IVec3::splat(31));
            self.edit(chunk_of(corner.wrapping_add(start)), |target| {
                for y in first.y..=last.y {
                    for z in first.z..=last.z {
                        let target_row = ((y - start.y) * 32 + (z - start.z)) as usize;
                        for (block, cells) in source.runs((y * 32 + z) as usize) {
                            if block.is_air() {
                                continue;
                            }
                            // Shifted along X, a row spans 64 bits. Each of the two chunks takes its half.
                            let shifted = u64::from(cells) << shift.x;
                            target.write(target_row, (shifted >> (32 * part.x)) as u32, block);
                        }
                    }
                }
            });
        }
    }

    fn edit(&mut self, position: IVec3, change: impl FnOnce(&mut Chunk)) {
        self.replace(position, |chunk| {
            let mut chunk = chunk.unwrap_or_default();
            change(Arc::make_mut(&mut chunk));
            chunk
        });
    }

    /// The one place where chunks come and go, so that the count and the hash stay right.
    fn replace(&mut self, position: IVec3, change: impl FnOnce(Option<Arc<Chunk>>) -> Arc<Chunk>) {
        self.root.update(position, 0, |old| {
            if let Some(old) = &old {
                self.chunk_count -= 1;
                self.plane_count -= old.planes().len();
                self.hash = self.hash.wrapping_sub(placed_hash(position, old));
            }

            let new = change(old);
            if new.uniform() == Some(Block::AIR) {
                return None;
            }
            self.chunk_count += 1;
            self.plane_count += new.planes().len();
            self.hash = self.hash.wrapping_add(placed_hash(position, &new));
            Some(new)
        });
    }
}

/// Sets many cells. It is fastest when cells that follow each other are near each other, above all along X.
impl Extend<(IVec3, Block)> for Grid {
    fn extend<T: IntoIterator<Item = (IVec3, Block)>>(&mut self, blocks: T) {
        let mut blocks = blocks.into_iter().peekable();
        // The trie is walked once for each stretch of cells in one chunk, and a row written once for each equal run.
        while let Some(position) = blocks.peek().map(|&(cell, _)| chunk_of(cell)) {
            self.edit(position, |chunk| {
                while let Some((first, block)) = blocks.next_if(|&(cell, _)| chunk_of(cell) == position) {
                    let mut last = first;
                    while last.x & 31 < 31 && blocks.next_if_eq(&(last + IVec3::X, block)).is_some() {
                        last.x += 1;
                    }
                    chunk.fill(first, last, block);
                }
            });
        }
    }
}

impl FromIterator<(IVec3, Block)> for Grid {
    fn from_iter<T: IntoIterator<Item = (IVec3, Block)>>(blocks: T) -> Self {
        let mut grid = Self::new();
        grid.extend(blocks);
        grid
    }
}

fn placed_hash(position: IVec3, chunk: &Chunk) -> u64 {
    let mut hash = chunk.digest();
    for coordinate in position.to_array() {
        hash = mix(hash ^ u64::from(coordinate as u32));
    }
    hash
}

/// Grids are equal when their hashes are.
impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        (self.hash, self.chunk_count) == (other.hash, other.chunk_count)
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({} chunks, hash {:016x})", self.chunk_count, self.hash)
    }
}

/// A fill would have taken a grid past 131,072 chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the world would have more than {MAX_CHUNKS} chunks of 32 x 32 x 32 blocks")
    }
}

impl std::error::Error for TooLarge {}

impl From<TooLarge> for Diagnostic {
    fn from(error: TooLarge) -> Self {
        Self::error(error.to_string()).help("make the world smaller")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_world_is_too_large_to_load_once_its_planes_pass_a_gibibyte() {
        // 256 kinds take 8 planes of 4 KiB, so 32,768 such chunks are exactly 1 GiB.
        let varied = Arc::new(Chunk::from_fn(|cell| Block::new((cell.x + 32 * (cell.z % 8)) as u16)));
        let is_refused = |grid: &Grid| grid.check_size().is_err_and(|error| error.message().contains("over 1 GiB"));
        let mut grid = Grid::new();
        for x in 0..=32_768 {
            grid.set_chunk(IVec3::X * x, varied.clone());
        }
        assert!(is_refused(&grid));
        grid.set_chunk(IVec3::ZERO, Chunk::filled(Block::new(1)));
        assert!(!is_refused(&grid));
    }
}
