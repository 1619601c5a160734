//! Finding the meshes that an edit has made stale.

use std::ops::Range;

use glam::IVec3;

use crate::{Chunk, Grid, Mask, storage::points};

/// The chunks whose meshes differ between two versions of a grid: those that changed, and the neighbours that a
/// changed cell touches. Each occurs once. Chunks that have become empty are included.
pub fn stale_meshes(old: &Grid, new: &Grid) -> Vec<IVec3> {
    let air = Chunk::default();
    let mut stale = Vec::new();
    new.diff(old, |position| {
        let before = old.chunk(position).map_or(&air, |chunk| &**chunk);
        let after = new.chunk(position).map_or(&air, |chunk| &**chunk);
        let changed = after.difference(before);

        // Diagonal neighbours count too, because occlusion looks across edges and corners.
        for offset in points(IVec3::NEG_ONE, IVec3::ONE) {
            if offset == IVec3::ZERO || (new.chunk(position + offset).is_some() && touches_neighbour(&changed, offset))
            {
                stale.push(position + offset);
            }
        }
    });
    stale.sort_unstable_by_key(IVec3::to_array);
    stale.dedup();
    stale
}

/// Whether any of a chunk's cells in `changed` lies against the chunk at `offset`.
fn touches_neighbour(changed: &Mask, offset: IVec3) -> bool {
    let border_x = match offset.x {
        -1 => 1,
        0 => u32::MAX,
        _ => 1 << 31,
    };
    for y in border(offset.y) {
        for z in border(offset.z) {
            if changed[y * 32 + z] & border_x != 0 {
                return true;
            }
        }
    }
    false
}

/// The coordinates, along one axis, of the cells that lie against the neighbour on this side.
fn border(side: i32) -> Range<usize> {
    match side {
        -1 => 0..1,
        0 => 0..32,
        _ => 31..32,
    }
}
