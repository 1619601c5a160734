//! Questions about a capsule among obstacles: how far can it go, and what does it stand on?

use glam::Vec3;
use hecs::Entity;
use rapier3d::parry::{
    bounding_volume::{Aabb, BoundingVolume},
    query::Ray,
};

use super::obstacle::{Gap, Obstacle};
use crate::Character;

/// How deep a sweep must go into something to hit it, in metres. A capsule rests at depth zero, so it glides over the
/// seams of a floor or a wall without meeting the edge of the next piece.
pub(super) const SLOP: f32 = 0.002;
/// Anything this near can be stood on, in metres.
const TOUCHING: f32 = 3.0 * SLOP;
/// How far to either side of an edge its tread and the floor below are looked for, in metres.
const NOSING: f32 = 0.04;

#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub character: &'a Character,
    obstacles: &'a [Obstacle],
    ignored: Option<Entity>,
    /// The least `y` of a normal that can be stood on.
    flattest: f32,
}

impl<'a> Surroundings<'a> {
    pub fn new(character: &'a Character, obstacles: &'a [Obstacle]) -> Self {
        let flattest = (libm::cosf(character.max_slope.to_radians()) - 1e-3).max(0.05);
        Self { character, obstacles, ignored: None, flattest }
    }

    pub fn without(self, entity: Entity) -> Self {
        Self { ignored: Some(entity), ..self }
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.y >= self.flattest
    }

    /// The first obstacle on a straight path, and the share of the path before it.
    pub fn sweep(&self, from: Vec3, motion: Vec3) -> Option<(f32, Gap)> {
        let grazing = motion.length() * 1e-4;
        let mut first = None;
        for obstacle in self.near(from, from + motion) {
            let limit = first.map_or(1.0, |(share, _)| share);
            // Distance to a convex shape is a convex function of time, so Newton's method never overshoots.
            let mut share = 0.0;
            for tries_left in (0..16).rev() {
                let gap = obstacle.gap(self.character, from + motion * share);
                let closing = -gap.normal.dot(motion);
                if closing <= grazing {
                    break;
                }
                if gap.distance <= -0.95 * SLOP || tries_left == 0 {
                    first = Some((share, gap));
                    break;
                }
                share += (gap.distance + SLOP) / closing;
                if share >= limit {
                    break;
                }
            }
        }
        first
    }

    /// Moves out of whatever has moved in. Dynamic bodies are left to the solver, which moves them out instead.
    pub fn escape(&self, mut center: Vec3) -> Vec3 {
        for _ in 0..4 {
            let overlaps = self.gaps(center).filter(|gap| gap.source.body.is_none() && gap.distance < -SLOP / 2.0);
            let Some(deepest) = overlaps.min_by(|a, b| a.distance.total_cmp(&b.distance)) else { break };
            center -= deepest.normal * deepest.distance;
        }
        center
    }

    /// What holds the capsule up: level enough ground, the edge of a step, or two steep faces that wedge it.
    pub fn support(&self, center: Vec3) -> Option<Gap> {
        let below = || self.gaps(center).filter(|gap| gap.distance < TOUCHING && gap.normal.y > -0.01);
        let flattest = below().reduce(|best, gap| if gap.normal.y > best.normal.y { gap } else { best })?;
        let wedges = |other: Gap| {
            let together = flattest.normal + other.normal;
            together.y > 0.1 && self.is_walkable(together.normalize())
        };
        if self.is_walkable(flattest.normal) || below().any(wedges) {
            return Some(flattest);
        }
        below().find(|gap| self.is_step(gap))
    }

    /// Whether a steep contact is an edge with ground on top of it and ground not far below it.
    pub fn is_step(&self, gap: &Gap) -> bool {
        let outwards = gap.normal.with_y(0.0).normalize_or_zero() * NOSING;
        gap.normal.y > 0.02
            && !gap.source.is_loose
            && self.has_ground(gap.point - outwards + Vec3::Y * 2.0 * NOSING, 4.0 * NOSING)
            && self.has_ground(gap.point + outwards, self.character.step_height + TOUCHING)
    }

    fn has_ground(&self, origin: Vec3, depth: f32) -> bool {
        let ray = Ray::new(origin, Vec3::NEG_Y);
        let hits = self
            .obstacles
            .iter()
            .filter_map(|obstacle| obstacle.piece.shape().cast_ray_and_get_normal(&obstacle.pose, &ray, depth, true));
        let first = hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact));
        first.is_some_and(|hit| hit.time_of_impact > 0.0 && self.is_walkable(hit.normal))
    }

    fn gaps(&self, center: Vec3) -> impl Iterator<Item = Gap> {
        self.near(center, center).map(move |obstacle| obstacle.gap(self.character, center))
    }

    fn near(&self, from: Vec3, to: Vec3) -> impl Iterator<Item = &'a Obstacle> {
        let path = capsule_bounds(self.character, from, to).loosened(TOUCHING);
        let ignored = self.ignored;
        self.obstacles.iter().filter(move |it| it.bounds.intersects(&path) && Some(it.source.entity) != ignored)
    }
}

/// The box around a capsule that goes from one centre to another.
pub(super) fn capsule_bounds(character: &Character, from: Vec3, to: Vec3) -> Aabb {
    let half = Vec3::Y * character.half_axis() + character.radius;
    Aabb::new(from.min(to) - half, from.max(to) + half)
}
