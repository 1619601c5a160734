//! Queries for a capsule among obstacles: how far it can move, and what it stands on.

use glam::Vec3;
use hecs::Entity;
use rapier3d::parry::{
    bounding_volume::{Aabb, BoundingVolume},
    query::Ray,
};

use super::obstacle::{Obstacle, Separation};
use crate::Character;

/// How deep a sweep must go into something to hit it, in metres. A capsule rests at depth zero, so it glides over the
/// seams of a floor or a wall without meeting the edge of the next piece.
pub(super) const SLOP: f32 = 0.002;
/// Anything this near can be stood on, in metres.
const TOUCH_DISTANCE: f32 = 3.0 * SLOP;
/// How far to either side of an edge the rays look for the top of a step and the floor below it, in metres.
const STEP_PROBE_OFFSET: f32 = 0.04;
const MAX_SWEEP_ITERATIONS: usize = 16;
const MAX_OVERLAP_ITERATIONS: usize = 4;

/// A character's capsule and the obstacles that it can reach in this tick.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub character: &'a Character,
    obstacles: &'a [Obstacle],
    ignored: Option<Entity>,
    /// The least `y` of a normal that can be stood on.
    min_ground_normal_y: f32,
}

/// The first obstacle on a path.
#[derive(Clone, Copy)]
pub(super) struct SweepHit {
    /// How much of the path lies before the hit, from 0 to 1.
    pub fraction: f32,
    pub contact: Separation,
}

impl<'a> Surroundings<'a> {
    pub fn new(character: &'a Character, obstacles: &'a [Obstacle]) -> Self {
        // The tolerance admits a slope of exactly `max_slope`. The lower bound keeps walls from counting as ground,
        // which matters because movement divides by the `y` of the ground's normal.
        let min_ground_normal_y = (libm::cosf(character.max_slope.to_radians()) - 1e-3).max(0.05);
        Self { character, obstacles, ignored: None, min_ground_normal_y }
    }

    pub fn without(self, entity: Entity) -> Self {
        Self { ignored: Some(entity), ..self }
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.y >= self.min_ground_normal_y
    }

    /// Moves the capsule along a straight path, and returns the first obstacle that it sinks into by [`SLOP`].
    pub fn sweep(&self, from: Vec3, motion: Vec3) -> Option<SweepHit> {
        let min_approach = motion.length() * 1e-4;
        let mut first: Option<SweepHit> = None;
        for obstacle in self.near_path(from, from + motion) {
            let max_fraction = first.map_or(1.0, |hit| hit.fraction);

            // Distance to a convex shape is a convex function of time, so Newton's method never overshoots.
            let mut fraction = 0.0;
            for iteration in 1..=MAX_SWEEP_ITERATIONS {
                let contact = obstacle.separation(self.character, from + motion * fraction);
                let approach = -contact.normal.dot(motion);
                // Once the capsule moves along the shape or away from it, it can never come nearer again.
                if approach <= min_approach {
                    break;
                }
                // A search that does not converge counts as a hit, since to stop early is safer than to pass through.
                if contact.distance <= -0.95 * SLOP || iteration == MAX_SWEEP_ITERATIONS {
                    first = Some(SweepHit { fraction, contact });
                    break;
                }
                fraction += (contact.distance + SLOP) / approach;
                if fraction >= max_fraction {
                    break;
                }
            }
        }
        first
    }

    /// Moves the capsule out of whatever has moved into it. Dynamic bodies are left to the solver, which moves them
    /// out instead.
    pub fn resolve_overlaps(&self, mut center: Vec3) -> Vec3 {
        // Leaving one obstacle can mean entering another, so the deepest overlap is resolved a few times over.
        for _ in 0..MAX_OVERLAP_ITERATIONS {
            let overlaps = self
                .separations(center)
                .filter(|contact| contact.owner.dynamic_body.is_none() && contact.distance < -SLOP / 2.0);
            let Some(deepest) = overlaps.min_by(|a, b| a.distance.total_cmp(&b.distance)) else { break };
            center -= deepest.normal * deepest.distance;
        }
        center
    }

    /// What holds the capsule up: level enough ground, the edge of a step, or two steep faces that wedge it.
    pub fn support(&self, center: Vec3) -> Option<Separation> {
        let mut flattest: Option<Separation> = None;
        for contact in self.contacts_below(center) {
            if flattest.is_none_or(|best| contact.normal.y > best.normal.y) {
                flattest = Some(contact);
            }
        }
        let flattest = flattest?;
        if self.is_walkable(flattest.normal) {
            return Some(flattest);
        }

        // In a V between two steep faces the capsule can slide no further. If that did not count as ground, the
        // character would be falling for ever, and could never jump out.
        for other in self.contacts_below(center) {
            let combined = flattest.normal + other.normal;
            if combined.y > 0.1 && self.is_walkable(combined.normalize()) {
                return Some(flattest);
            }
        }
        self.contacts_below(center).find(|contact| self.is_step(contact))
    }

    /// Whether a steep contact is an edge with ground on top of it and ground not far below it.
    ///
    /// The capsule's round end meets the edge of a step with the same normal as it meets a steep slope. Only a ray on
    /// each side of the contact tells them apart.
    pub fn is_step(&self, contact: &Separation) -> bool {
        let outwards = contact.normal.with_y(0.0).normalize_or_zero() * STEP_PROBE_OFFSET;
        let above_step = contact.point - outwards + Vec3::Y * 2.0 * STEP_PROBE_OFFSET;
        let before_step = contact.point + outwards;
        contact.normal.y > 0.02
            && !contact.owner.is_pushable
            && self.has_ground_below(above_step, 4.0 * STEP_PROBE_OFFSET)
            && self.has_ground_below(before_step, self.character.step_height + TOUCH_DISTANCE)
    }

    fn has_ground_below(&self, origin: Vec3, depth: f32) -> bool {
        let ray = Ray::new(origin, Vec3::NEG_Y);
        let hits = self
            .obstacles
            .iter()
            .filter_map(|obstacle| obstacle.shape.get().cast_ray_and_get_normal(&obstacle.pose, &ray, depth, true));
        let Some(first) = hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact)) else { return false };
        // A time of zero means that the ray started inside something, such as a wall that goes on upwards.
        first.time_of_impact > 0.0 && self.is_walkable(first.normal)
    }

    /// What the capsule touches, other than ceilings.
    fn contacts_below(&self, center: Vec3) -> impl Iterator<Item = Separation> {
        self.separations(center).filter(|contact| contact.distance < TOUCH_DISTANCE && contact.normal.y > -0.01)
    }

    fn separations(&self, center: Vec3) -> impl Iterator<Item = Separation> {
        self.near_path(center, center).map(move |obstacle| obstacle.separation(self.character, center))
    }

    fn near_path(&self, from: Vec3, to: Vec3) -> impl Iterator<Item = &'a Obstacle> {
        let path = capsule_bounds(self.character, from, to).loosened(TOUCH_DISTANCE);
        let ignored = self.ignored;
        self.obstacles
            .iter()
            .filter(move |obstacle| obstacle.bounds.intersects(&path) && Some(obstacle.owner.entity) != ignored)
    }
}

/// The box around a capsule that goes from one centre to another.
pub(super) fn capsule_bounds(character: &Character, from: Vec3, to: Vec3) -> Aabb {
    let half_extents = Vec3::Y * character.half_axis() + character.radius;
    Aabb::new(from.min(to) - half_extents, from.max(to) + half_extents)
}
