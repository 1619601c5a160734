//! The distance from an upright capsule to one convex shape.

use glam::Vec3;
use hecs::Entity;
use rapier3d::{
    dynamics::RigidBodyHandle,
    math::Pose,
    parry::{
        bounding_volume::Aabb,
        query::contact,
        shape::{Capsule, Segment, Shape, ShapeType, SharedShape, Triangle},
    },
};

use crate::Character;

/// A convex piece of something near a character.
pub(crate) struct Obstacle {
    pub(super) source: Source,
    pub(super) pose: Pose,
    pub(super) piece: Piece,
    pub(super) bounds: Aabb,
}

/// What an [`Obstacle`] is a piece of.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub entity: Entity,
    /// Only of a dynamic body.
    pub body: Option<RigidBodyHandle>,
    /// Whether it is light enough to be pushed rather than climbed.
    pub is_loose: bool,
    pub is_blocks: bool,
}

pub(super) enum Piece {
    Convex(SharedShape),
    Triangle(Triangle),
}

/// The nearest part of an obstacle.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub source: Source,
    /// Negative where they overlap.
    pub distance: f32,
    /// Towards the capsule.
    pub normal: Vec3,
    /// On the obstacle.
    pub point: Vec3,
}

impl Piece {
    pub fn shape(&self) -> &dyn Shape {
        match self {
            Self::Convex(shape) => &**shape,
            Self::Triangle(triangle) => triangle,
        }
    }
}

impl Obstacle {
    pub(super) fn new(source: Source, pose: Pose, piece: Piece) -> Self {
        Self { source, pose, bounds: piece.shape().compute_aabb(&pose), piece }
    }

    /// Measures from the capsule's axis rather than its skin. A projection from a radius away gives a normal that is
    /// right to the last bits, where a query between two touching surfaces gives noise, on which a character catches.
    pub(super) fn gap(&self, character: &Character, center: Vec3) -> Gap {
        let pose = self.pose.append_translation(-center);
        let Some(height) = self.nearest_height(&pose, character.half_axis()) else {
            return self.way_out(character, center, &pose);
        };
        let on_axis = pose.inverse_transform_point(Vec3::Y * height);
        let nearest = self.piece.shape().project_local_point(on_axis, true).point;
        let (direction, length) = (on_axis - nearest).normalize_and_length();
        if length < character.radius * 1e-3 {
            return self.way_out(character, center, &pose);
        }
        let (normal, point) = (pose.rotation * direction, center + pose * nearest);
        Gap { source: self.source, distance: length - character.radius, normal, point }
    }

    /// The height at which an axis from `-half` to `half` comes nearest to the piece at `pose`, unless it pierces it.
    fn nearest_height(&self, pose: &Pose, half: f32) -> Option<f32> {
        let shape = self.piece.shape();
        let is_column = matches!(shape.shape_type(), ShapeType::Cuboid | ShapeType::Capsule | ShapeType::Cylinder);
        if is_column && pose.rotation.x == 0.0 && pose.rotation.z == 0.0 || shape.as_ball().is_some() || half == 0.0 {
            return Some(pose.translation.y.clamp(-half, half));
        }
        let axis = Segment::new(Vec3::Y * -half, Vec3::Y * half);
        let nearest = contact(&Pose::IDENTITY, &axis, pose, shape, f32::MAX).ok()??;
        (nearest.dist > 0.0).then(|| nearest.point1.y.clamp(-half, half))
    }

    /// The gap when the axis itself is inside. Out of blocks the way is always up, since sideways lie more blocks.
    fn way_out(&self, character: &Character, center: Vec3, pose: &Pose) -> Gap {
        let capsule = Capsule::new_y(character.half_axis(), character.radius);
        let overlap = contact(&Pose::IDENTITY, &capsule, pose, self.piece.shape(), 0.0).ok().flatten();
        let (distance, normal) = match overlap.filter(|overlap| overlap.normal2.is_normalized()) {
            _ if self.source.is_blocks => (center.y - character.half_height() - self.bounds.maxs.y, Vec3::Y),
            Some(overlap) => (overlap.dist, overlap.normal2),
            None => (f32::MAX, Vec3::Y),
        };
        Gap { source: self.source, distance, normal, point: center }
    }
}
