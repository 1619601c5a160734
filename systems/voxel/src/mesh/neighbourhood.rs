//! A chunk's cells together with the shell of cells around it, on which its mesh also depends.

use glam::IVec3;

use crate::{
    Block, Grid,
    storage::{Selection, points},
};

/// Rows along each edge of a chunk with its shell.
const EDGE: usize = 34;

/// One bit for each cell of a chunk and its shell, arranged so that a row's neighbours in any direction are one word.
pub(super) struct Padded {
    /// Bit `x` of `rows[1 + dx][(y + 1) * 34 + z + 1]` is cell (x + dx, y, z).
    rows: [[u32; EDGE * EDGE]; 3],
}

impl Padded {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self { rows: [[0; EDGE * EDGE]; 3] })
    }

    /// Marks the cells in and around the chunk at `position` that pass `test`, which air must fail. The shell's edges
    /// and corners, which only occlusion reads, are left clear unless `diagonals` is set.
    pub(super) fn gather(&mut self, grid: &Grid, position: IVec3, diagonals: bool, test: impl Fn(Block) -> bool) {
        self.rows.as_flattened_mut().fill(0);
        for offset in points(IVec3::NEG_ONE, IVec3::ONE).filter(|offset| diagonals || offset.length_squared() <= 1) {
            if let Some(chunk) = grid.chunk(position + offset) {
                self.copy(&Selection::of(chunk, &test), offset);
            }
        }

        // So far `west` and `east` hold the rows of the neighbouring chunks. Each becomes the middle row moved by one
        // cell, with the neighbour's nearest cell shifted in at the end.
        let [west, middle, east] = &mut self.rows;
        for ((west, middle), east) in west.iter_mut().zip(middle).zip(east) {
            *west = (*middle << 1) | (*west >> 31);
            *east = (*middle >> 1) | (*east << 31);
        }
    }

    /// Copies the rows of the chunk at `offset` that lie in, or in line with, the padded cube.
    fn copy(&mut self, selection: &Selection, offset: IVec3) {
        let rows = &mut self.rows[(offset.x + 1) as usize];
        let (from_y, to_y, layers) = overlap(offset.y);
        let (from_z, to_z, _) = overlap(offset.z);
        for y in 0..layers {
            let from = (from_y + y) * 32 + from_z;
            let to = &mut rows[(to_y + y) * EDGE + to_z..];
            // The length is a constant in each arm, so that the copy vectorises.
            match to.first_chunk_mut::<32>() {
                Some(layer) if offset.z == 0 => selection.rows(from, layer),
                _ => selection.rows(from, std::array::from_mut(&mut to[0])),
            }
        }
    }

    /// The 32 rows of layer `y`, moved by at most one cell on each axis.
    #[inline]
    pub(super) fn layer(&self, y: usize, offset: IVec3) -> &[u32; 32] {
        let first = (y + (1 + offset.y) as usize) * EDGE + (1 + offset.z) as usize;
        self.rows[(1 + offset.x) as usize][first..].first_chunk().expect("the shell is one cell thick")
    }
}

/// Where the chunk at this offset along Y or Z meets the padded cube: its first row there, the padded cube's first
/// row there, and how many rows they share.
fn overlap(offset: i32) -> (usize, usize, usize) {
    match offset {
        -1 => (31, 0, 1),
        0 => (0, 1, 32),
        _ => (0, 33, 1),
    }
}
