//! Finding the first block along a ray.

use glam::{DVec3, I64Vec3, IVec3, Vec3};

use super::{CHUNK_EDGE, Grid, chunk_of};
use crate::{Block, Face};

/// The furthest that a ray looks, in metres, whatever was asked.
pub const MAX_RAY_LENGTH: f32 = 65_536.0;

/// Where a ray met a block.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlockHit {
    /// The block's cell.
    pub cell: IVec3,
    /// The block.
    pub block: Block,
    /// The side through which the ray came in. From inside a block, the side that most faces the ray.
    pub face: Face,
    /// The point on that side, or the origin if it is inside the block.
    pub point: Vec3,
    /// The distance from the origin to `point`, in metres.
    pub distance: f32,
}

impl BlockHit {
    /// The cell in front of the face that was hit: where a builder puts the next block.
    pub fn adjacent(&self) -> IVec3 {
        self.cell.saturating_add(self.face.normal())
    }
}

impl Grid {
    /// The first block within `max_distance` metres along a ray, and within 65,536. `direction` need not have unit
    /// length.
    ///
    /// A ray with no direction, or with a NaN in it, hits nothing.
    pub fn raycast(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<BlockHit> {
        self.raycast_where(origin, direction, max_distance, |_| true)
    }

    /// As [`Grid::raycast`], passing through the blocks for which `stops` returns false.
    pub fn raycast_where(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
        stops: impl Fn(Block) -> bool,
    ) -> Option<BlockHit> {
        self.raycast_counting(origin, direction, max_distance, stops, &mut 0)
    }

    /// As [`Grid::raycast_where`], adding to `steps` for each cell or empty chunk that the ray crosses.
    pub(crate) fn raycast_counting(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
        stops: impl Fn(Block) -> bool,
        steps: &mut usize,
    ) -> Option<BlockHit> {
        if !origin.is_finite() || origin.abs().max_element() > i32::MAX as f32 || max_distance.is_nan() {
            return None;
        }

        // Cells are centred on whole numbers. Adding a half puts their walls there instead.
        let mut walk = RayWalk::new(origin.as_dvec3() + 0.5, direction.as_dvec3().try_normalize()?);
        let mut last_chunk = None;
        while walk.distance <= f64::from(max_distance.min(MAX_RAY_LENGTH)) {
            *steps += 1;
            let cell = IVec3::try_from(walk.cell).ok()?;
            let position = chunk_of(cell);
            // Most steps stay in one chunk, and need not search the trie again.
            let chunk = match last_chunk {
                Some((last_position, chunk)) if last_position == position => Some(chunk),
                _ => self.chunk(position),
            };
            let Some(chunk) = chunk else {
                // There is only air here, so the whole chunk is crossed in one step.
                walk.leave_cube(CHUNK_EDGE.into());
                continue;
            };
            last_chunk = Some((position, chunk));

            let block = chunk.get(cell);
            if !block.is_air() && stops(block) {
                let point = (origin.as_dvec3() + walk.direction * walk.distance).as_vec3();
                let face = Face::along(walk.axis, walk.direction[walk.axis] < 0.0);
                return Some(BlockHit { cell, block, face, point, distance: walk.distance as f32 });
            }
            walk.leave_cube(1);
        }
        None
    }
}

/// A ray's progress through space in which cell `n` spans `n..n + 1`.
struct RayWalk {
    origin: DVec3,
    direction: DVec3,
    cell: I64Vec3,
    distance: f64,
    /// The axis of the last boundary crossed.
    axis: usize,
}

impl RayWalk {
    fn new(origin: DVec3, direction: DVec3) -> Self {
        let axis = direction.abs().max_position();
        Self { origin, direction, cell: origin.floor().as_i64vec3(), distance: 0.0, axis }
    }

    /// Moves to the first cell outside the aligned cube of this edge, a power of two, around the current cell.
    /// Distances are measured from the origin each time, so that no error builds up.
    fn leave_cube(&mut self, edge: i64) {
        // The ray leaves through whichever of the three walls ahead of it is nearest.
        let low = self.cell & !(edge - 1);
        let forwards = self.direction.cmpgt(DVec3::ZERO);
        let walls = I64Vec3::select(forwards, low + edge, low).as_dvec3();
        let distances =
            DVec3::select(self.direction.cmpeq(DVec3::ZERO), DVec3::INFINITY, (walls - self.origin) / self.direction);
        self.axis = distances.min_position();
        self.distance = distances[self.axis].max(self.distance);

        // Clamping keeps every coordinate from moving backwards through rounding, so the walk always ends.
        let reached = (self.origin + self.direction * self.distance).floor().as_i64vec3();
        let least = I64Vec3::select(forwards, self.cell, low);
        let most = I64Vec3::select(forwards, low + (edge - 1), self.cell);
        self.cell = reached.clamp(least, most);
        self.cell[self.axis] = low[self.axis] + if self.direction[self.axis] > 0.0 { edge } else { -1 };
    }
}
