//! Binary greedy meshing on a chunk's bit planes.
//!
//! Cells are never unpacked. Which faces show, and which neighbours are alike enough to merge, are both worked out
//! for a row of 32 cells in a few word operations; a block's value is read once for each finished quad.

use glam::IVec3;

use super::{
    ChunkMesh, Quad,
    merge::{QuadWriter, merge},
    neighbourhood::Padded,
    occlusion,
};
use crate::{Block, Chunk, Face, Grid, Mask, Opacity, Palette, storage::ROWS};

/// Makes the quads of chunks. It holds about 100 KiB of scratch space, so keep one for each thread.
///
/// A face shows unless the cell in front of it is opaque or holds the same block type.
pub struct Mesher {
    occlusion: bool,
    /// The opaque cells of the chunk and its shell.
    opaque: Box<Padded>,
    /// The cells of the one see-through type that is being meshed.
    see_through: Box<Padded>,
    /// The faces not yet covered by a quad, for each [`Face`].
    faces: Box<[Mask; 6]>,
    /// For each axis, the cells whose block differs from that of the cell before them. No quad crosses a seam.
    seams: Box<[Mask; 3]>,
    /// The same, with the changes of occlusion added, for the direction that is being meshed.
    shaded_seams: Box<[Mask; 3]>,
    /// The occlusion of each layer's faces, for that direction.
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
            see_through: Padded::new(),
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
        // Most chunks of a large world are solid and buried. Their short lists of blocks show that without any planes.
        let is_opaque = |block: Block| palette.opacity(block) == Some(Opacity::Opaque);
        let is_full = |at| grid.chunk(at).is_some_and(|chunk| chunk.contents().all(|(block, _)| is_opaque(block)));
        if is_full(position) && Face::ALL.iter().all(|face| is_full(position + face.normal())) {
            return;
        }

        self.opaque.gather(grid, position, self.occlusion, is_opaque);
        self.find_seams(chunk);
        for opacity in Opacity::ALL {
            let present = chunk.contents().any(|(block, _)| palette.opacity(block) == Some(opacity));
            if opacity == Opacity::Opaque {
                find_faces(&self.opaque, &self.opaque, &mut self.faces);
            } else {
                // A see-through block hides the faces of its own type only, so each type needs a mask of its own.
                for (block, _) in chunk.contents().filter(|&(block, _)| palette.opacity(block) == Some(opacity)) {
                    let kind = block.kind();
                    self.see_through.gather(grid, position, false, |block| !block.is_air() && block.kind() == kind);
                    find_faces(&self.see_through, &self.opaque, &mut self.faces);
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

    /// Two cells hold different blocks exactly if their indices differ in some plane. So each plane is compared with
    /// itself, moved by one cell along each axis.
    fn find_seams(&mut self, chunk: &Chunk) {
        self.seams.as_flattened_mut().fill(0);
        let [along_x, along_y, along_z] = &mut *self.seams;
        for plane in chunk.planes() {
            // The cell before is one bit lower along X, 32 rows earlier along Y, and one row earlier along Z.
            add_seams_along_x(along_x, plane);
            add_seams(&mut along_y[32..], &plane[32..], plane);
            add_seams(&mut along_z[1..], &plane[1..], plane);
        }
    }

    /// Measures occlusion in the layers that have faces, and forbids merging where it changes.
    fn measure_occlusion(&mut self, face: Face) {
        let layers = self.faces[face as usize].as_chunks::<32>().0;
        for y in (0..32).filter(|&y| layers[y] != [0; 32]) {
            occlusion::measure(&self.opaque, face, y, &mut self.shade[y]);

            // A quad stores the occlusion of one face, so it may cover only faces whose corners are all the same.
            for axis in (0..3).filter(|&axis| axis != face.axis()) {
                let seams = &mut self.shaded_seams[axis].as_chunks_mut::<32>().0[y];
                *seams = self.seams[axis].as_chunks::<32>().0[y];
                // The layer below may hold stale values. Then it has no faces to merge with, so they do no harm.
                for (plane, below) in self.shade[y].iter().zip(&self.shade[y.saturating_sub(1)]) {
                    match axis {
                        0 => add_seams_along_x(seams, plane),
                        1 => add_seams(seams, plane, below),
                        _ => add_seams(&mut seams[1..], &plane[1..], plane),
                    }
                }
            }
        }
    }

    /// Covers the faces that point one way with quads, which leaves their mask clear for the next use.
    fn cover(&mut self, chunk: &Chunk, face: Face, quads: &mut Vec<Quad>) {
        if self.occlusion {
            self.measure_occlusion(face);
        }
        let faces = &mut self.faces[face as usize];
        let shade = &*self.shade;
        if self.occlusion {
            merge(faces, &self.shaded_seams, QuadWriter::<true> { face, chunk, shade, quads });
        } else {
            merge(faces, &self.seams, QuadWriter::<false> { face, chunk, shade, quads });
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
            // These are the rows of the cells in front of each face, lined up bit for bit with `here`.
            let same = cells.layer(y, face.normal());
            let opaque = opaque.layer(y, face.normal());
            for (z, faces) in faces.as_chunks_mut::<32>().0[y].iter_mut().enumerate() {
                *faces |= here[z] & !(same[z] | opaque[z]);
            }
        }
    }
}

/// Marks the cells whose bit in `rows` differs from that in `previous_rows`.
#[inline]
fn add_seams(seams: &mut [u32], rows: &[u32], previous_rows: &[u32]) {
    for ((seams, row), previous) in seams.iter_mut().zip(rows).zip(previous_rows) {
        *seams |= row ^ previous;
    }
}

/// Marks the cells whose bit differs from the one below it in the same row.
#[inline]
fn add_seams_along_x(seams: &mut [u32], rows: &[u32]) {
    for (seams, row) in seams.iter_mut().zip(rows) {
        *seams |= row ^ (row << 1);
    }
}
