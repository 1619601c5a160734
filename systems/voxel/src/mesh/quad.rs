//! The mesher's output: quads, and the mesh of one chunk.

use std::{fmt, ops::Range};

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, IVec3};

use crate::{Block, Face, Opacity};

/// A rectangle of equal block faces in eight bytes, drawn as one instance.
///
/// ```text
///          31 28 27  25 24      20 19     15 14 10 9  5 4  0
/// shape    [ 0  | face | height-1 | width-1 |  y  |  z |  x ]
///
///          31 24 23                     16 15              0
/// material [ 0  | occlusion, 2 bits each  |      block      ]
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Quad {
    shape: u32,
    material: u32,
}

impl Quad {
    /// `row` is `y * 32 + z`.
    #[inline]
    pub(super) fn new(face: Face, row: usize, x: u32, [width, height]: [u32; 2], block: Block, occlusion: u32) -> Self {
        Self {
            shape: x | ((row as u32) << 5) | ((width - 1) << 15) | ((height - 1) << 20) | ((face as u32) << 25),
            material: u32::from(block.to_bits()) | (occlusion << 16),
        }
    }

    /// The same quad, this many cells further along X. It must stay within the chunk.
    #[inline]
    pub(super) fn moved_along_x(self, cells: u32) -> Self {
        Self { shape: self.shape + cells, ..self }
    }

    /// The lowest of the cells whose faces this covers, within the chunk.
    pub fn cell(self) -> IVec3 {
        IVec3::new(self.field(0), self.field(10), self.field(5))
    }

    /// The width and height in cells, along the face's [tangents](Face::tangents).
    pub fn size(self) -> IVec2 {
        IVec2::new(self.field(15), self.field(20)) + 1
    }

    /// The side of the blocks that this covers.
    pub fn face(self) -> Face {
        Face::ALL[(self.shape >> 25) as usize % 6]
    }

    /// The block in every covered cell.
    pub fn block(self) -> Block {
        Block::from_bits(self.material as u16)
    }

    /// How occluded each corner is, from 0 (open) to 3: first the lowest corner, then the one along the width, the
    /// one along the height, and the highest.
    pub fn occlusion(self) -> [u8; 4] {
        [16, 18, 20, 22].map(|shift| ((self.material >> shift) & 3) as u8)
    }

    fn field(self, shift: u32) -> i32 {
        ((self.shape >> shift) & 31) as i32
    }
}

impl fmt::Debug for Quad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Quad({:?} of {} by {}, {:?}, {:?})",
            self.face(),
            self.cell(),
            self.size(),
            self.block(),
            self.occlusion()
        )
    }
}

/// The quads of one chunk, grouped by [`Opacity`] and then by [`Face`], so that those facing away are never drawn.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChunkMesh {
    pub(super) quads: Vec<Quad>,
    /// Where each group ends.
    pub(super) ends: [[u32; 6]; 3],
}

impl ChunkMesh {
    /// All the quads.
    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// The lowest and highest of the cells, within the chunk, that have a face of this opacity.
    pub fn bounds(&self, opacity: Opacity) -> Option<(IVec3, IVec3)> {
        let start = self.range(opacity, Face::ALL[0]).start;
        let end = self.range(opacity, Face::ALL[5]).end;
        if start == end {
            return None;
        }

        let mut min = IVec3::MAX;
        let mut max = IVec3::MIN;
        for quad in &self.quads[start..end] {
            let [along, up] = quad.face().tangents();
            let extent = quad.size() - 1;
            min = min.min(quad.cell());
            max = max.max(quad.cell() + along * extent.x + up * extent.y);
        }
        Some((min, max))
    }

    /// Where in [`ChunkMesh::quads`] one group lies.
    pub fn range(&self, opacity: Opacity, face: Face) -> Range<usize> {
        let ends = self.ends.as_flattened();
        let group = opacity as usize * 6 + face as usize;
        let start = if group == 0 { 0 } else { ends[group - 1] };
        start as usize..ends[group] as usize
    }
}
