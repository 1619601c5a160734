//! Covering a mask of faces with rectangles.
//!
//! A mask has bit `x` of row `y * 32 + z` set for each face. A seam is a cell that may not merge with the one before
//! it. Row indices are taken modulo [`ROWS`] only so that the compiler drops the bounds checks; they never wrap.

use super::{Quad, occlusion};
use crate::{
    Chunk, Face, Mask,
    storage::{ROWS, set_bits},
};

/// With this many single faces in a row, it is cheaper to find those that are alike than to look each one up.
const CROWDED_ROW: u32 = 8;

/// Turns the rectangles of one direction into quads. `SHADED` says whether `shade` has been measured.
pub(super) struct QuadWriter<'a, const SHADED: bool> {
    pub face: Face,
    pub chunk: &'a Chunk,
    pub shade: &'a [occlusion::Planes; 32],
    pub quads: &'a mut Vec<Quad>,
}

impl<const SHADED: bool> QuadWriter<'_, SHADED> {
    #[inline]
    fn quad(&self, row: usize, x: u32, size: [u32; 2]) -> Quad {
        let occlusion = if SHADED { occlusion::bits(&self.shade[row / 32], row % 32, x) } else { 0 };
        Quad::new(self.face, row, x, size, self.chunk.block_in_row(row, x), occlusion)
    }

    #[inline]
    fn add(&mut self, row: usize, x: u32, size: [u32; 2]) {
        self.quads.push(self.quad(row, x, size));
    }

    /// Adds a quad of one cell for each bit of `cells`.
    #[inline]
    fn add_singles(&mut self, row: usize, mut cells: u32) {
        while cells != 0 && cells.count_ones() >= CROWDED_ROW {
            // Find the cells that match the first in every plane. Their quads differ from its quad only in X.
            let x = cells.trailing_zeros();
            let mut alike = cells;
            for plane in self.chunk.planes() {
                alike &= bits_equal_to(plane[row], x);
            }
            if SHADED {
                for plane in &self.shade[row / 32] {
                    alike &= bits_equal_to(plane[row % 32], x);
                }
            }
            cells &= !alike;

            // Extending from a range checks the vector's capacity once. A loop of pushes checks it for each quad.
            let first = self.quad(row, x, [1, 1]);
            self.quads.extend((0..alike.count_ones()).map(|_| {
                let step = alike.trailing_zeros() - x;
                alike &= alike - 1;
                first.moved_along_x(step)
            }));
        }
        for x in set_bits(cells) {
            self.add(row, x, [1, 1]);
        }
    }
}

/// The bits of `word` that have the same value as its bit `x`.
#[inline]
fn bits_equal_to(word: u32, x: u32) -> u32 {
    // Subtracting one gives all zeros if the bit is set, and all ones if not, without a branch.
    word ^ ((word >> x) & 1).wrapping_sub(1)
}

/// Takes rectangles out of `faces` until none is left, each as wide and then as high as `seams` let it be.
pub(super) fn merge<const SHADED: bool>(faces: &mut Mask, seams: &[Mask; 3], mut writer: QuadWriter<SHADED>) {
    for y in 0..32 {
        // Most rows have no faces. Finding the others first, as one word, saves a hard-to-predict branch for each.
        let layer = &faces.as_chunks::<32>().0[y];
        let mut occupied = 0;
        for &row in layer.iter().rev() {
            occupied = (occupied << 1) | u32::from(row != 0);
        }

        for z in set_bits(occupied) {
            let row = y * 32 + z as usize;
            match writer.face.axis() {
                0 => merge_across_rows(row, faces, seams, &mut writer),
                1 => merge_within_row::<1, SHADED>(row, 32 - z, faces, [&seams[0], &seams[2]], &mut writer),
                _ => merge_within_row::<32, SHADED>(row, 32 - y as u32, faces, [&seams[0], &seams[1]], &mut writer),
            }
        }
    }
}

/// Makes the quads that start in one row, for faces on Y and Z.
///
/// A quad's width lies along the bits of the row. Each cell of its height is `STRIDE` rows further on.
#[inline]
fn merge_within_row<const STRIDE: usize, const SHADED: bool>(
    row: usize,
    max_height: u32,
    faces: &mut Mask,
    [width_seams, height_seams]: [&Mask; 2],
    writer: &mut QuadWriter<SHADED>,
) {
    let row_at = |height: u32| (row + height as usize * STRIDE) % ROWS;
    let cells = std::mem::take(&mut faces[row]);

    // Faces that can merge with nothing are common on rough ground, and take a faster path.
    let joins_previous = cells & (cells << 1) & !width_seams[row];
    let joins_next = joins_previous >> 1;
    let joins_above = if max_height > 1 { faces[row_at(1)] & !height_seams[row_at(1)] } else { 0 };
    let mergeable = cells & (joins_previous | joins_next | joins_above);
    writer.add_singles(row, cells & !mergeable);

    // The nth start belongs with the nth end. Found this way, no run has to wait for the one before it.
    let run_starts = mergeable & !joins_previous;
    let mut run_ends = mergeable & !joins_next;
    for x in set_bits(run_starts) {
        let width = run_ends.trailing_zeros() - x + 1;
        run_ends &= run_ends - 1;
        let run = (u32::MAX >> (32 - width)) << x;

        // Grow for as long as the next row has the whole run with no seam, and take those faces out of that row.
        let mut height = 1;
        while height < max_height && faces[row_at(height)] & !height_seams[row_at(height)] & run == run {
            faces[row_at(height)] &= !run;
            height += 1;
        }
        writer.add(row, x, [width, height]);
    }
}

/// Makes the quads that start in one row, for faces on X.
///
/// Each bit of the row lies in a different plane, so a quad stays on one bit. Its width steps through rows, along Z,
/// and its height through layers, along Y.
#[inline]
fn merge_across_rows<const SHADED: bool>(
    row: usize,
    faces: &mut Mask,
    seams: &[Mask; 3],
    writer: &mut QuadWriter<SHADED>,
) {
    let y = row / 32;
    let z = row % 32;
    let cells = std::mem::take(&mut faces[row]);
    // The faces of a row that may merge with those before them along an axis.
    let joins = |faces: &Mask, axis: usize, row: usize| faces[row % ROWS] & !seams[axis][row % ROWS];

    let joins_next = if z < 31 { joins(faces, 2, row + 1) } else { 0 };
    let joins_above = if y < 31 { joins(faces, 1, row + 32) } else { 0 };
    let mergeable = joins_next | joins_above;
    writer.add_singles(row, cells & !mergeable);

    for x in set_bits(cells & mergeable) {
        let bit = 1 << x;
        let mut width = 1;
        while z + width < 32 && joins(faces, 2, row + width) & bit != 0 {
            faces[(row + width) % ROWS] &= !bit;
            width += 1;
        }

        let mut height = 1;
        while y + height < 32 && (0..width).all(|step| joins(faces, 1, row + height * 32 + step) & bit != 0) {
            for step in 0..width {
                faces[(row + height * 32 + step) % ROWS] &= !bit;
            }
            height += 1;
        }
        writer.add(row, x, [width as u32, height as u32]);
    }
}
