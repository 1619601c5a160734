//! Boxes for the blocks near bodies, made and dropped a tile of 4 × 4 × 4 cells at a time.

use std::{collections::BTreeMap, iter};

use glam::{IVec3, Vec3};
use hecs::Entity;
use rapier3d::prelude::{Aabb, ActiveHooks, Collider, ColliderHandle, InteractionGroups, Pose, SharedShape};
use serde::{Deserialize, Serialize};
use tickstone_voxel::{cell_at, chunk_of};

use super::{SolidBlocks, blocks::cells};
use crate::{
    limits::MAX_LENGTH,
    shapes::BodyTemplate,
    solver::{ColliderOwner, CopyOnWrite, Solver},
};

/// The cells along each edge of a tile. With four, a tile's cells are the bits of one `u64`.
const EDGE: i32 = 4;
/// A body that reaches over more tiles than this, a cube of about 128 m, does not meet blocks.
const MAX_TILES_PER_BODY: i64 = 1 << 15;
/// The most tiles for all bodies together. A body of ordinary size needs 8 to 27, and shares them with its neighbours.
const MAX_TILES: usize = 1 << 19;

/// The tiles near bodies. Their number depends on the bodies, never on the size of the world.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Terrain {
    /// Empty tiles are here too, so that a block put beside a sleeping body is noticed.
    tiles: CopyOnWrite<BTreeMap<[i32; 3], Tile>>,
    /// `None` while the world has no solid blocks.
    settings: Option<TileSettings>,
    /// The hash of the grid that the tiles were last brought up to date with.
    grid_hash: u64,
}

/// What all tiles depend on besides their cells.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct TileSettings {
    entity: Entity,
    groups: InteractionGroups,
    palette_hash: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Tile {
    /// Bit `16 * y + 4 * z + x` is set if that cell is solid.
    solid: u64,
    /// The hash of the chunk that `solid` was read from, or `None` if that chunk was all air.
    chunk_hash: Option<u64>,
    boxes: Vec<ColliderHandle>,
    is_unused: bool,
}

impl Terrain {
    /// Updates the tiles after edits. Returns true if every tile was dropped, so that sleeping bodies need new ones
    /// too.
    pub fn apply_edits(
        &mut self,
        solver: &mut CopyOnWrite<Solver>,
        blocks: Option<SolidBlocks>,
        groups: InteractionGroups,
    ) -> bool {
        let settings =
            blocks.map(|blocks| TileSettings { entity: blocks.entity, groups, palette_hash: blocks.palette.digest() });
        let drop_all = self.settings != settings;
        if drop_all {
            self.mark_all_unused();
            self.drop_unused(solver);
            self.settings = settings;
        }

        if let (Some(blocks), Some(settings)) = (blocks, settings)
            && blocks.grid.digest() != self.grid_hash
        {
            self.grid_hash = blocks.grid.digest();
            for (&position, tile) in self.tiles.iter_mut() {
                let corner = IVec3::from(position) * EDGE;
                if tile.refresh(solver, blocks, settings, corner) {
                    // The region reaches half a cell beyond the tile, to wake what rests on it.
                    solver.wake_within(Aabb::new(corner.as_vec3() - 1.0, (corner + EDGE).as_vec3()));
                }
            }
        }
        drop_all
    }

    /// Whether there are so many tiles that no more are made.
    pub fn is_full(&self) -> bool {
        self.tiles.len() >= MAX_TILES
    }

    /// Makes sure that the blocks in a region have boxes, unless the terrain [is full](Self::is_full).
    pub fn cover(&mut self, solver: &mut CopyOnWrite<Solver>, blocks: SolidBlocks, region: Aabb) {
        let Some(settings) = self.settings else { return };
        let min = tile_at(region.mins);
        let max = tile_at(region.maxs);
        if (max - min + 1).as_i64vec3().element_product() > MAX_TILES_PER_BODY {
            return;
        }

        for position in cells(min, max) {
            // Look before writing, because a write copies the map if a snapshot shares it.
            let is_needed = match self.tiles.get(&position.to_array()) {
                Some(tile) => tile.is_unused,
                None if self.is_full() => return,
                None => true,
            };
            if is_needed {
                let tile = self.tiles.entry(position.to_array()).or_default();
                tile.is_unused = false;
                tile.refresh(solver, blocks, settings, position * EDGE);
            }
        }
    }

    /// Whether this collider's layer collides with that of the blocks.
    pub fn collides_with(&self, collider: &Collider) -> bool {
        self.settings.is_some_and(|settings| settings.groups.test(collider.collision_groups()))
    }

    /// Marks every tile, until [`Terrain::cover`] asks for it again.
    pub fn mark_all_unused(&mut self) {
        for tile in self.tiles.values_mut() {
            tile.is_unused = true;
        }
    }

    pub fn drop_unused(&mut self, solver: &mut CopyOnWrite<Solver>) {
        for (_, tile) in self.tiles.extract_if(.., |_, tile| tile.is_unused) {
            for handle in tile.boxes {
                solver.remove_collider(handle);
            }
        }
    }
}

impl Tile {
    /// Rebuilds the boxes if the tile's cells have changed, and returns whether they had.
    fn refresh(
        &mut self,
        solver: &mut CopyOnWrite<Solver>,
        blocks: SolidBlocks,
        settings: TileSettings,
        corner: IVec3,
    ) -> bool {
        let chunk = blocks.grid.chunk(chunk_of(corner));
        let chunk_hash = chunk.map(|chunk| chunk.digest());
        if self.chunk_hash == chunk_hash {
            return false;
        }
        self.chunk_hash = chunk_hash;

        // Most edits to a chunk are outside this tile, and leave its boxes and their contacts as they are.
        let mut solid = 0_u64;
        if let Some(chunk) = chunk {
            for (bit, cell) in cells(corner, corner + (EDGE - 1)).enumerate() {
                solid |= u64::from(blocks.palette.is_solid(chunk.get(cell))) << bit;
            }
        }
        if self.solid == solid {
            return false;
        }
        self.solid = solid;

        for handle in self.boxes.drain(..) {
            solver.remove_collider(handle);
        }
        for (first, size) in boxes(solid) {
            let half = size.as_vec3() / 2.0;
            // Cells are centred on whole numbers, so a box begins half a cell before its first one.
            let pose = Pose::from_translation((corner + first).as_vec3() - 0.5 + half);
            let collider = BodyTemplate::plain_collider(SharedShape::cuboid(half.x, half.y, half.z), pose)
                .collision_groups(settings.groups)
                .active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS | ActiveHooks::MODIFY_SOLVER_CONTACTS)
                .user_data(ColliderOwner::new(settings.entity).to_bits());
            self.boxes.push(solver.add_collider(collider, None));
        }
        true
    }
}

/// Splits a tile's solid cells into few boxes, each as its first cell and its size.
fn boxes(mut solid: u64) -> impl Iterator<Item = (IVec3, IVec3)> {
    iter::from_fn(move || {
        if solid == 0 {
            return None;
        }
        let bit = solid.trailing_zeros() as i32;
        let first = IVec3::new(bit % 4, bit / 16, bit / 4 % 4);

        // Grow along X, then Z, then Y. Shifting the box's bits by an axis's stride moves it one cell that way, and
        // it may grow as long as all the cells that it would move onto are solid.
        let mut taken = 1_u64 << bit;
        let mut size = IVec3::ONE;
        for (axis, stride) in [(0, 1), (2, 4), (1, 16)] {
            while first[axis] + size[axis] < EDGE && (taken << stride) & !solid == 0 {
                taken |= taken << stride;
                size[axis] += 1;
            }
        }
        solid &= !taken;
        Some((first, size))
    })
}

/// The tile around a point. The clamp keeps a body that has fallen very far from overflowing the coordinates.
fn tile_at(point: Vec3) -> IVec3 {
    cell_at(point.map(|coordinate| coordinate.clamp(-MAX_LENGTH, MAX_LENGTH))) >> EDGE.ilog2()
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    #[test]
    fn boxes_cover_each_solid_cell_exactly_once() {
        let random = |seed: u32| xxh3_64(&seed.to_le_bytes());
        for solid in (0..500).flat_map(|seed| [random(seed), random(seed) | random(!seed) | random(seed + 500)]) {
            let mut covered = 0_u64;
            for cell in boxes(solid).flat_map(|(first, size)| cells(first, first + size - 1)) {
                let bit = 1 << (16 * cell.y + 4 * cell.z + cell.x);
                assert!(cell.max_element() < EDGE && covered & bit == 0);
                covered |= bit;
            }
            assert_eq!(covered, solid);
        }
    }

    #[test]
    fn a_full_tile_is_one_box() {
        assert_eq!(boxes(u64::MAX).collect::<Vec<_>>(), [(IVec3::ZERO, IVec3::splat(EDGE))]);
    }
}
