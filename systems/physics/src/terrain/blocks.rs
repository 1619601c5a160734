use glam::{IVec3, Vec3};
use hecs::Entity;
use rapier3d::{math::Pose, parry::bounding_volume::Aabb};
use tickstone_voxel::{BlockHit, Grid, Palette, Voxels, cell_at};

/// The solid cells of the voxel world.
#[derive(Clone, Copy)]
pub(crate) struct Blocks<'a> {
    pub grid: &'a Grid,
    pub palette: &'a Palette,
    /// Dangling if blocks were set in a level with no VOXELS row.
    pub entity: Entity,
}

impl<'a> Blocks<'a> {
    /// `None` if nothing in the world is solid.
    pub fn of(voxels: &'a Voxels) -> Option<Self> {
        let entity = voxels.entity.unwrap_or(Entity::DANGLING);
        let blocks = Self { grid: &voxels.grid, palette: &voxels.palette, entity };
        (voxels.solid && voxels.grid.chunk_count() > 0).then_some(blocks)
    }

    pub fn is_solid(self, cell: IVec3) -> bool {
        self.palette.is_solid(self.grid.get(cell))
    }

    pub fn raycast(self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<BlockHit> {
        self.grid.raycast_where(origin, direction, max_distance, |block| self.palette.is_solid(block))
    }

    /// The centres of the solid cells that reach into a region.
    pub fn within(self, region: Aabb) -> impl Iterator<Item = Pose> {
        let (min, max) = (cell_at(region.mins), cell_at(region.maxs));
        let chunks = cells(min >> 5, max >> 5).filter_map(move |at| Some((at * 32, self.grid.chunk(at)?)));
        chunks.flat_map(move |(corner, chunk)| {
            let solid = cells(min.max(corner), max.min(corner + 31));
            let solid = solid.filter(move |&cell| self.palette.is_solid(chunk.get(cell)));
            solid.map(|cell| Pose::from_translation(cell.as_vec3()))
        })
    }

    /// The move that takes a point out of the block that it is in: through the nearest open face, or else upwards.
    pub fn way_out(self, point: Vec3) -> Option<Vec3> {
        let cell = Some(cell_at(point)).filter(|&cell| self.is_solid(cell))?;
        let ways = [IVec3::Y, IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z, IVec3::NEG_Y];
        let to_next_centre = |way: IVec3| ((cell + way).as_vec3() - point) * way.abs().as_vec3();
        let open = ways.into_iter().filter(|&way| !self.is_solid(cell + way)).map(to_next_centre);
        // A centimetre's handicap keeps rounding from deciding between equal ways.
        let nearest = open.reduce(|best, way| if way.length() + 0.01 < best.length() { way } else { best });
        Some(nearest.unwrap_or(Vec3::Y))
    }
}

/// Every cell from `min` to `max` inclusive.
pub(super) fn cells(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    let rows = (min.y..=max.y).flat_map(move |y| (min.z..=max.z).map(move |z| (y, z)));
    rows.flat_map(move |(y, z)| (min.x..=max.x).map(move |x| IVec3::new(x, y, z)))
}
