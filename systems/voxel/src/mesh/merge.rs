//! Covering a mask of faces with rectangles.

use super::{Quad, occlusion};
use crate::{
    Chunk, Face, Mask,
    storage::{ROWS, set_bits},
};

/// Where the rectangles of one face become quads. `SHADED` says whether `shade` has been measured.
pub(super) struct Output<'a, const SHADED: bool> {
    pub face: Face,
    pub chunk: &'a Chunk,
    pub shade: &'a [occlusion::Planes; 32],
    pub quads: &'a mut Vec<Quad>,
}

impl<const SHADED: bool> Output<'_, SHADED> {
    #[inline]
    fn quad(&self, row: usize, x: u32, size: [u32; 2]) -> Quad {
        let occlusion = if SHADED { occlusion::bits(&self.shade[row / 32], row % 32, x) } else { 0 };
        Quad::new(self.face, row, x, size, self.chunk.block_in_row(row, x), occlusion)
    }

    #[inline]
    fn add(&mut self, row: usize, x: u32, size: [u32; 2]) {
        self.quads.push(self.quad(row, x, size));
    }

    /// Adds a quad of one cell for each bit. In a crowded row, those that look alike are looked up only once.
    #[inline]
    fn add_singles(&mut self, row: usize, mut cells: u32) {
        const CROWD: u32 = 8;
        while cells != 0 && cells.count_ones() >= CROWD {
            let x = cells.trailing_zeros();
            let agree = |alike: u32, word: u32| alike & (word ^ (word >> x & 1).wrapping_sub(1));
            let shade = if SHADED { &self.shade[row / 32][..] } else { &[] };
            let alike = self.chunk.planes().iter().map(|plane| plane[row]).fold(cells, agree);
            let mut alike = shade.iter().map(|plane| plane[row % 32]).fold(alike, agree);
            cells &= !alike;
            let first = self.quad(row, x, [1, 1]);
            // A range tells the vector its length, so that it grows once.
            self.quads.extend((0..alike.count_ones()).map(|_| {
                let step = alike.trailing_zeros() - x;
                alike &= alike - 1;
                first.moved_along_x(step)
            }));
        }
        set_bits(cells).for_each(|x| self.add(row, x, [1, 1]));
    }
}

/// Takes rectangles out of `faces` until none is left, each as wide and then as high as `seams` let it be.
pub(super) fn merge<const SHADED: bool>(faces: &mut Mask, seams: &[Mask; 3], mut output: Output<SHADED>) {
    for y in 0..32 {
        let layer = &faces.as_chunks::<32>().0[y];
        let occupied = layer.iter().rev().fold(0, |occupied, &row| occupied << 1 | u32::from(row != 0));
        for z in set_bits(occupied) {
            let row = y * 32 + z as usize;
            match output.face.axis() {
                0 => across_rows(row, faces, seams, &mut output),
                1 => within_row::<1, SHADED>(row, 32 - z, faces, [&seams[0], &seams[2]], &mut output),
                _ => within_row::<32, SHADED>(row, 32 - y as u32, faces, [&seams[0], &seams[1]], &mut output),
            }
        }
    }
}

/// For faces on Y and Z, whose width lies along the bits of a row and whose height steps `STRIDE` rows, at most `room`
/// times.
#[inline]
fn within_row<const STRIDE: usize, const SHADED: bool>(
    row: usize,
    room: u32,
    faces: &mut Mask,
    [width_seams, height_seams]: [&Mask; 2],
    output: &mut Output<SHADED>,
) {
    let row_at = |height: u32| (row + height as usize * STRIDE) % ROWS;
    let cells = std::mem::take(&mut faces[row]);
    let joined = cells & cells << 1 & !width_seams[row];
    let rising = if room > 1 { faces[row_at(1)] & !height_seams[row_at(1)] } else { 0 };
    let growing = cells & (joined | joined >> 1 | rising);
    output.add_singles(row, cells & !growing);

    // Runs are found from their ends, so that no run waits for the one before it.
    let mut lasts = growing & !(joined >> 1);
    for x in set_bits(growing & !joined) {
        let width = lasts.trailing_zeros() - x + 1;
        lasts &= lasts - 1;
        let run = u32::MAX >> (32 - width) << x;
        let mut height = 1;
        while height < room && faces[row_at(height)] & !height_seams[row_at(height)] & run == run {
            faces[row_at(height)] &= !run;
            height += 1;
        }
        output.add(row, x, [width, height]);
    }
}

/// For faces on X, where each bit is a plane of its own: the width steps through rows, and the height through layers.
#[inline]
fn across_rows<const SHADED: bool>(row: usize, faces: &mut Mask, seams: &[Mask; 3], output: &mut Output<SHADED>) {
    let (y, z) = (row / 32, row % 32);
    let cells = std::mem::take(&mut faces[row]);
    let joins = |faces: &Mask, axis: usize, row: usize| faces[row % ROWS] & !seams[axis][row % ROWS];
    let growing =
        if z < 31 { joins(faces, 2, row + 1) } else { 0 } | if y < 31 { joins(faces, 1, row + 32) } else { 0 };
    output.add_singles(row, cells & !growing);

    for x in set_bits(cells & growing) {
        let bit = 1 << x;
        let (mut width, mut height) = (1, 1);
        while z + width < 32 && joins(faces, 2, row + width) & bit != 0 {
            faces[(row + width) % ROWS] &= !bit;
            width += 1;
        }
        while y + height < 32 && (0..width).all(|step| joins(faces, 1, row + height * 32 + step) & bit != 0) {
            (0..width).for_each(|step| faces[(row + height * 32 + step) % ROWS] &= !bit);
            height += 1;
        }
        output.add(row, x, [width as u32, height as u32]);
    }
}
