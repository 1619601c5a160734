//! The voxel world, as physics sees it: which cells are solid.

use glam::{IVec3, Vec3};
use hecs::Entity;
use rapier3d::{math::Pose, parry::bounding_volume::Aabb};
use tickstone_sim::{Sim, Work};
use tickstone_voxel::{CHUNK_EDGE, Grid, Palette, Voxels, cell_at, chunk_of};

/// The solid cells of the voxel world.
#[derive(Clone, Copy)]
pub(crate) struct SolidBlocks<'a> {
    pub grid: &'a Grid,
    pub palette: &'a Palette,
    /// The entity with the VOXELS row. It is dangling if blocks were set in a level with no VOXELS row.
    pub entity: Entity,
}

impl<'a> SolidBlocks<'a> {
    /// Returns `None` if the world is empty or is not solid.
    pub fn of(voxels: &'a Voxels) -> Option<Self> {
        if !voxels.solid || voxels.grid.chunk_count() == 0 {
            return None;
        }
        Some(Self { grid: &voxels.grid, palette: &voxels.palette, entity: voxels.entity.unwrap_or(Entity::DANGLING) })
    }

    pub fn is_solid(self, cell: IVec3) -> bool {
        self.palette.is_solid(self.grid.get(cell))
    }

    /// The poses of the solid cells that reach into a region, for a caller that tests a shape against each. They end
    /// early if a script asked, and can afford no more.
    pub fn within(self, sim: &Sim, region: Aabb) -> impl Iterator<Item = Pose> {
        let min = cell_at(region.mins);
        let max = cell_at(region.maxs);
        // Going chunk by chunk skips empty space, and looks each chunk up only once.
        let chunks = cells(chunk_of(min), chunk_of(max)).filter_map(move |position| {
            sim.charge(Work::Lookup, 1);
            Some((position * CHUNK_EDGE, self.grid.chunk(position)?))
        });
        chunks.take_while(|_| !sim.is_over_budget()).flat_map(move |(corner, chunk)| {
            let first = min.max(corner);
            let last = max.min(corner + (CHUNK_EDGE - 1));
            sim.charge(Work::Scan, (last - first + 1).element_product() as usize);
            cells(first, last).filter(move |&cell| self.palette.is_solid(chunk.get(cell))).map(move |cell| {
                sim.charge(Work::Test, 1);
                Pose::from_translation(cell.as_vec3())
            })
        })
    }

    /// The move that takes a point out of the block that it is in: through the nearest open face, or else upwards.
    /// Returns `None` if the point is in no solid block.
    pub fn escape_offset(self, point: Vec3) -> Option<Vec3> {
        let cell = cell_at(point);
        if !self.is_solid(cell) {
            return None;
        }

        let mut nearest: Option<Vec3> = None;
        for direction in [IVec3::Y, IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z, IVec3::NEG_Y] {
            if self.is_solid(cell + direction) {
                continue;
            }
            // The move along this axis alone, to the middle of the open cell.
            let offset = ((cell + direction).as_vec3() - point) * direction.abs().as_vec3();
            // A later direction must be a centimetre shorter to win, so that rounding never decides a tie.
            if nearest.is_none_or(|best| offset.length() + 0.01 < best.length()) {
                nearest = Some(offset);
            }
        }
        Some(nearest.unwrap_or(Vec3::Y))
    }
}

/// Every cell from `min` to `max` inclusive: X fastest, then Z, then Y.
pub(super) fn cells(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    let rows = (min.y..=max.y).flat_map(move |y| (min.z..=max.z).map(move |z| (y, z)));
    rows.flat_map(move |(y, z)| (min.x..=max.x).map(move |x| IVec3::new(x, y, z)))
}
