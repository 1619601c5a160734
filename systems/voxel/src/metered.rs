//! Fills and rays that are charged to the script that asked for them, if one did.

use glam::{IVec3, Vec3};
use tickstone_data::Diagnostic;
use tickstone_sim::{Sim, Work};

use crate::{Block, BlockHit, CHUNK_EDGE, Grid, Voxels, chunk_of};

/// The memory of a chunk that holds a few kinds of block.
pub(crate) const MIXED_CHUNK_BYTES: usize = 8 << 10;
/// The memory of a chunk of one block, which shares its cells with others.
const UNIFORM_CHUNK_BYTES: usize = 128;

/// Charges for a [`Grid::fill`] that is about to be done, and fails if it is too large or cannot be afforded.
#[doc(hidden)]
pub fn charge_fill(sim: &Sim, grid: &Grid, corner: IVec3, opposite: IVec3, block: Block) -> Result<(), Diagnostic> {
    if !sim.is_metered() {
        return Ok(());
    }
    let min = corner.min(opposite);
    let max = corner.max(opposite);
    // Most fills are of one cell or one column, and should not allocate a list.
    if chunk_of(min) == chunk_of(max) {
        charge_chunk(sim, grid, chunk_of(min), min, max, block);
        return sim.check_budget();
    }

    let size = (chunk_of(max) - chunk_of(min) + 1).as_u64vec3();
    let in_box = size.x.saturating_mul(size.y).saturating_mul(size.z);
    sim.charge(Work::Copy, in_box.min(grid.chunk_count() as u64) as usize);
    // A fill that is too large does nothing, and gives its own error.
    for position in grid.chunks_to_fill(chunk_of(min), chunk_of(max), block).unwrap_or_default() {
        charge_chunk(sim, grid, position, min, max, block);
    }
    sim.check_budget()
}

/// Charges for the part of the box from `min` to `max` that lies in one chunk.
fn charge_chunk(sim: &Sim, grid: &Grid, position: IVec3, min: IVec3, max: IVec3, block: Block) {
    let low = position * CHUNK_EDGE;
    let size = max.min(low + (CHUNK_EDGE - 1)) - min.max(low) + 1;
    if size == IVec3::splat(CHUNK_EDGE) {
        sim.charge(Work::Test, 1);
        sim.charge_memory(UNIFORM_CHUNK_BYTES);
        return;
    }

    // Blocks are written a row at a time.
    sim.charge(Work::Lookup, 6 + (size.y * size.z) as usize);
    let becomes_mixed = match grid.chunk(position) {
        Some(chunk) => chunk.contents().take(2).count() == 1 && chunk.get(low) != block,
        None => !block.is_air(),
    };
    if becomes_mixed {
        sim.charge(Work::Test, 1);
        sim.charge_memory(MIXED_CHUNK_BYTES);
    }
}

/// [`Voxels::raycast`] in the game's world, charged by the length of its walk.
#[doc(hidden)]
pub fn raycast_blocks(sim: &Sim, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<BlockHit> {
    let Voxels { grid, palette, .. } = sim.resource();
    let mut steps = 0;
    let hit = grid.raycast_counting(origin, direction, max_distance, |block| palette.is_solid(block), &mut steps);
    sim.charge(Work::Lookup, steps);
    hit
}
