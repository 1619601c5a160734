//! Binary greedy meshing on a chunk's bit planes.
//!
//! Cells are never unpacked. Which faces show, and which neighbours are alike enough to merge, are both worked out
//! for a row of 32 cells in a few word operations; a block's value is read once for each finished quad.

use glam::IVec3;

use super::{
    ChunkMesh, Quad,
    merge::{Output, merge},
    neighbourhood::Padded,
    occlusion,
};
use crate::{Block, Chunk, Face, Grid, Mask, Opacity, Palette, storage::ROWS};

/// Makes the quads of chunks. It holds about 100 KiB of scratch space, so keep one for each thread.
///
/// A face shows unless the cell in front of it is opaque or holds the same block type.
pub struct Mesher {
    occlusion: bool,
    opaque: Box<Padded>,
    /// The cells of the see-through type in hand.
    clear: Box<Padded>,
    /// The faces not yet covered by a quad, for each [`Face`].
    faces: Box<[Mask; 6]>,
    /// For each axis, the cells whose block differs from that of the cell before them.
    seams: Box<[Mask; 3]>,
    /// The same, with the changes of occlusion on the face in hand added.
    shaded_seams: Box<[Mask; 3]>,
    shade: Box<[occlusion::Planes; 32]>,
}

impl Default for Mesher {
    fn default() -> Self {
        Self::new()
    }
}

impl Mesher {
    /// A mesher that darkens corners.
    pub fn new() -> Self {
        Self {
            occlusion: true,
            opaque: Padded::new(),
            clear: Padded::new(),
            faces: Box::new([[0; ROWS]; 6]),
            seams: Box::new([[0; ROWS]; 3]),
            shaded_seams: Box::new([[0; ROWS]; 3]),
            shade: Box::new([[[0; 32]; 8]; 32]),
        }
    }

    /// Switches ambient occlusion on or off. Without it, quads are fewer and larger.
    #[must_use]
    pub fn with_occlusion(self, occlusion: bool) -> Self {
        Self { occlusion, ..self }
    }

    /// The quads of the chunk at these chunk coordinates.
    pub fn mesh(&mut self, grid: &Grid, position: IVec3, palette: &Palette) -> ChunkMesh {
        let mut mesh = ChunkMesh::default();
        self.mesh_into(grid, position, palette, &mut mesh);
        mesh
    }

    /// As [`Mesher::mesh`], reusing the memory of an earlier mesh.
    pub fn mesh_into(&mut self, grid: &Grid, position: IVec3, palette: &Palette, mesh: &mut ChunkMesh) {
        mesh.quads.clear();
        mesh.ends = Default::default();
        let Some(chunk) = grid.chunk(position) else { return };
        let is_opaque = |block: Block| palette.opacity(block) == Some(Opacity::Opaque);
        let is_full = |at| grid.chunk(at).is_some_and(|chunk| chunk.contents().all(|(block, _)| is_opaque(block)));
        if is_full(position) && Face::ALL.iter().all(|face| is_full(position + face.normal())) {
            return;
        }

        self.opaque.gather(grid, position, self.occlusion, is_opaque);
        self.find_seams(chunk);
        for opacity in Opacity::ALL {
            let blocks = chunk.contents().map(|(block, _)| block);
            let mut blocks = blocks.filter(|&block| palette.opacity(block) == Some(opacity)).peekable();
            let present = blocks.peek().is_some();
            if opacity == Opacity::Opaque {
                find_faces(&self.opaque, &self.opaque, &mut self.faces);
            } else {
                for kind in blocks.map(Block::kind) {
                    self.clear.gather(grid, position, false, |block| !block.is_air() && block.kind() == kind);
                    find_faces(&self.clear, &self.opaque, &mut self.faces);
                }
            }
            for face in Face::ALL {
                if present {
                    self.cover(chunk, face, &mut mesh.quads);
                }
                mesh.ends[opacity as usize][face as usize] = mesh.quads.len() as u32;
            }
        }
    }

    fn find_seams(&mut self, chunk: &Chunk) {
        self.seams.as_flattened_mut().fill(0);
        let [along_x, along_y, along_z] = &mut *self.seams;
        for plane in chunk.planes() {
            add_seams(along_x, plane, plane.iter().map(|row| row << 1));
            add_seams(&mut along_y[32..], &plane[32..], plane.iter().copied());
            add_seams(&mut along_z[1..], &plane[1..], plane.iter().copied());
        }
    }

    /// Measures occlusion in the layers that have faces, and forbids merging where it changes.
    fn shade(&mut self, face: Face) {
        let layers = self.faces[face as usize].as_chunks::<32>().0;
        for y in (0..32).filter(|&y| layers[y] != [0; 32]) {
            occlusion::measure(&self.opaque, face, y, &mut self.shade[y]);
            for axis in (0..3).filter(|&axis| axis != face.axis()) {
                let seams = &mut self.shaded_seams[axis].as_chunks_mut::<32>().0[y];
                *seams = self.seams[axis].as_chunks::<32>().0[y];
                // A layer below that was not measured has no faces to merge with.
                for (plane, below) in self.shade[y].iter().zip(&self.shade[y.saturating_sub(1)]) {
                    match axis {
                        0 => add_seams(seams, plane, plane.iter().map(|row| row << 1)),
                        1 => add_seams(seams, plane, below.iter().copied()),
                        _ => add_seams(&mut seams[1..], &plane[1..], plane.iter().copied()),
                    }
                }
            }
        }
    }

    /// Covers the faces that point one way with quads, which leaves their mask clear for the next use.
    fn cover(&mut self, chunk: &Chunk, face: Face, quads: &mut Vec<Quad>) {
        if self.occlusion {
            self.shade(face);
        }
        let (faces, shade) = (&mut self.faces[face as usize], &*self.shade);
        if self.occlusion {
            merge(faces, &self.shaded_seams, Output::<true> { face, chunk, shade, quads });
        } else {
            merge(faces, &self.seams, Output::<false> { face, chunk, shade, quads });
        }
    }
}

/// Adds the faces of `cells` that neither those cells nor opaque ones hide.
fn find_faces(cells: &Padded, opaque: &Padded, faces: &mut [Mask; 6]) {
    for y in 0..32 {
        let here = cells.layer(y, IVec3::ZERO);
        if *here == [0; 32] {
            continue;
        }
        for (face, faces) in Face::ALL.into_iter().zip(&mut *faces) {
            let (same, opaque) = (cells.layer(y, face.normal()), opaque.layer(y, face.normal()));
            for (z, faces) in faces.as_chunks_mut::<32>().0[y].iter_mut().enumerate() {
                *faces |= here[z] & !(same[z] | opaque[z]);
            }
        }
    }
}

#[inline]
fn add_seams(seams: &mut [u32], plane: &[u32], previous: impl Iterator<Item = u32>) {
    seams.iter_mut().zip(plane).zip(previous).for_each(|((seams, row), previous)| *seams |= row ^ previous);
}
