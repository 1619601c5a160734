//! Boxes for the blocks near bodies, made and dropped a tile of 4 × 4 × 4 cells at a time.

use std::{collections::BTreeMap, iter};

use glam::IVec3;
use hecs::Entity;
use rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use tickstone_voxel::{cell_at, chunk_of};

use super::{Blocks, blocks::cells};
use crate::{
    limits::MAX_LENGTH,
    shapes::Blueprint,
    solver::{Owner, Shared, Solver},
};

const EDGE: i32 = 4;
/// A body that reaches over more tiles than this, a cube of about 128 m, does not meet blocks.
const MAX_TILES_A_BODY: i64 = 1 << 15;

/// The tiles near bodies. Their number depends on the bodies, never on the size of the world.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Terrain {
    /// Empty tiles are here too, so that a block put beside a sleeping body is noticed.
    tiles: Shared<BTreeMap<[i32; 3], Tile>>,
    style: Option<Style>,
    grid_hash: u64,
}

/// What all tiles depend on besides their cells.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Style {
    entity: Entity,
    groups: InteractionGroups,
    palette_hash: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Tile {
    /// Bit `16 * y + 4 * z + x`.
    solid: u64,
    chunk_hash: Option<u64>,
    boxes: Vec<ColliderHandle>,
    unwanted: bool,
}

impl Terrain {
    /// Catches up with edits. Returns true if every tile was dropped, so that sleeping bodies need new ones too.
    pub fn follow(&mut self, solver: &mut Shared<Solver>, blocks: Option<Blocks>, groups: InteractionGroups) -> bool {
        let style = blocks.map(|blocks| Style { entity: blocks.entity, groups, palette_hash: blocks.palette.digest() });
        let restyled = self.style != style;
        if restyled {
            self.mark_unwanted();
            self.drop_unwanted(solver);
            self.style = style;
        }
        if let Some((blocks, style)) = blocks.zip(style).filter(|(blocks, _)| blocks.grid.digest() != self.grid_hash) {
            self.grid_hash = blocks.grid.digest();
            for (&at, tile) in self.tiles.iter_mut() {
                let corner = IVec3::from(at) * EDGE;
                if tile.refresh(solver, blocks, style, corner) {
                    solver.wake_within(Aabb::new(corner.as_vec3() - 1.0, (corner + EDGE).as_vec3()));
                }
            }
        }
        restyled
    }

    /// Makes sure that the blocks in a region have boxes.
    pub fn cover(&mut self, solver: &mut Shared<Solver>, blocks: Blocks, region: Aabb) {
        let Some(style) = self.style else { return };
        let tile_at = |point: Vector| cell_at(point.map(|part| part.clamp(-MAX_LENGTH, MAX_LENGTH))) >> EDGE.ilog2();
        let (min, max) = (tile_at(region.mins), tile_at(region.maxs));
        if (max - min + 1).as_i64vec3().element_product() > MAX_TILES_A_BODY {
            return;
        }
        for at in cells(min, max) {
            if self.tiles.get(&at.to_array()).is_none_or(|tile| tile.unwanted) {
                let tile = self.tiles.entry(at.to_array()).or_default();
                tile.unwanted = false;
                tile.refresh(solver, blocks, style, at * EDGE);
            }
        }
    }

    /// Whether this collider's layer meets that of the blocks.
    pub fn stops(&self, collider: &Collider) -> bool {
        self.style.is_some_and(|style| style.groups.test(collider.collision_groups()))
    }

    /// Marks every tile, until [`Terrain::cover`] asks for it again.
    pub fn mark_unwanted(&mut self) {
        self.tiles.values_mut().for_each(|tile| tile.unwanted = true);
    }

    pub fn drop_unwanted(&mut self, solver: &mut Shared<Solver>) {
        for (_, tile) in self.tiles.extract_if(.., |_, tile| tile.unwanted) {
            tile.boxes.into_iter().for_each(|handle| solver.remove_collider(handle));
        }
    }
}

impl Tile {
    /// Returns whether the boxes changed.
    fn refresh(&mut self, solver: &mut Shared<Solver>, blocks: Blocks, style: Style, corner: IVec3) -> bool {
        let chunk = blocks.grid.chunk(chunk_of(corner));
        let chunk_hash = chunk.map(|chunk| chunk.digest());
        if self.chunk_hash == chunk_hash {
            return false;
        }
        self.chunk_hash = chunk_hash;
        let solid = chunk.map_or(0, |chunk| {
            let flags = cells(corner, corner + (EDGE - 1)).map(|cell| blocks.palette.is_solid(chunk.get(cell)));
            flags.enumerate().fold(0, |bits, (bit, solid)| bits | u64::from(solid) << bit)
        });
        if self.solid == solid {
            return false;
        }
        self.solid = solid;

        self.boxes.drain(..).for_each(|handle| solver.remove_collider(handle));
        for (first, size) in boxes(solid) {
            let half = size.as_vec3() / 2.0;
            let pose = Pose::from_translation((corner + first).as_vec3() - 0.5 + half);
            let collider = Blueprint::plain_collider(SharedShape::cuboid(half.x, half.y, half.z), pose)
                .collision_groups(style.groups)
                .active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS | ActiveHooks::MODIFY_SOLVER_CONTACTS)
                .user_data(Owner::new(style.entity).to_bits());
            self.boxes.push(solver.add_collider(collider, None));
        }
        true
    }
}

/// Splits a tile's solid cells into few boxes, each as its first cell and its size.
fn boxes(mut solid: u64) -> impl Iterator<Item = (IVec3, IVec3)> {
    iter::from_fn(move || {
        let bit = (solid != 0).then(|| solid.trailing_zeros() as i32)?;
        let first = IVec3::new(bit % 4, bit / 16, bit / 4 % 4);
        let (mut taken, mut size) = (1 << bit, IVec3::ONE);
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
