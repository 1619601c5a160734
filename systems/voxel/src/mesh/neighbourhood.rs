//! A chunk's mesh depends on the chunk and on the shell of cells around it.

use glam::IVec3;

use crate::{
    Block, CHUNK_EDGE, Chunk, Grid,
    storage::{ROWS, Selection, points},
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
        let [west, middle, east] = &mut self.rows;
        for ((west, middle), east) in west.iter_mut().zip(middle).zip(east) {
            *west = *middle << 1 | *west >> 31;
            *east = *middle >> 1 | *east << 31;
        }
    }

    /// Copies the rows of the chunk at `offset` that lie in, or in line with, the padded cube.
    fn copy(&mut self, selection: &Selection, offset: IVec3) {
        let rows = &mut self.rows[(offset.x + 1) as usize];
        // For each side: the first row to read, the first to write, and how many there are.
        let [(from_y, to_y, layers), (from_z, to_z, _)] =
            [offset.y, offset.z].map(|side| [(31, 0, 1), (0, 1, 32), (0, 33, 1)][(side + 1) as usize]);
        for y in 0..layers {
            let (from, to) = ((from_y + y) * 32 + from_z, &mut rows[(to_y + y) * EDGE + to_z..]);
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

/// The chunks whose meshes differ between two versions of a grid: those that changed, and the neighbours that a
/// changed cell touches. Each occurs once. Chunks that have become empty are included.
pub fn stale_meshes(old: &Grid, new: &Grid) -> Vec<IVec3> {
    let air = Chunk::default();
    let mut stale = Vec::new();
    new.diff(old, |position| {
        let [before, after] = [old, new].map(|grid| grid.chunk(position).map_or(&air, |chunk| &**chunk));
        let changed = after.difference(before);
        let border = |side: i32| if side == 0 { 0..CHUNK_EDGE } else { 31 * side.max(0)..31 * side.max(0) + 1 };
        for offset in points(IVec3::NEG_ONE, IVec3::ONE) {
            let cells = [1, u32::MAX, 1 << 31][(offset.x + 1) as usize];
            let touched = || {
                border(offset.y).any(|y| border(offset.z).any(|z| changed[(y * 32 + z) as usize % ROWS] & cells != 0))
            };
            if offset == IVec3::ZERO || new.chunk(position + offset).is_some() && touched() {
                stale.push(position + offset);
            }
        }
    });
    stale.sort_unstable_by_key(IVec3::to_array);
    stale.dedup();
    stale
}
