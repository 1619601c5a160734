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
    pub(super) owner: ObstacleOwner,
    pub(super) pose: Pose,
    pub(super) shape: ObstacleShape,
    pub(super) bounds: Aabb,
}

/// What an [`Obstacle`] is a piece of.
#[derive(Clone, Copy)]
pub(super) struct ObstacleOwner {
    pub entity: Entity,
    pub dynamic_body: Option<RigidBodyHandle>,
    /// Whether it is light enough to be pushed rather than climbed.
    pub is_pushable: bool,
    /// Whether it is made of voxel blocks.
    pub is_terrain: bool,
}

pub(super) enum ObstacleShape {
    Convex(SharedShape),
    /// Held by value, because a [`SharedShape`] for each triangle would allocate.
    Triangle(Triangle),
}

/// Where an obstacle comes nearest to the capsule.
#[derive(Clone, Copy)]
pub(super) struct Separation {
    pub owner: ObstacleOwner,
    /// In metres; negative where they overlap.
    pub distance: f32,
    /// Points from the obstacle towards the capsule.
    pub normal: Vec3,
    /// The nearest point of the obstacle, in world space.
    pub point: Vec3,
}

impl ObstacleShape {
    pub fn get(&self) -> &dyn Shape {
        match self {
            Self::Convex(shape) => &**shape,
            Self::Triangle(triangle) => triangle,
        }
    }
}

impl Obstacle {
    pub(super) fn new(owner: ObstacleOwner, pose: Pose, shape: ObstacleShape) -> Self {
        Self { owner, pose, bounds: shape.get().compute_aabb(&pose), shape }
    }

    /// The separation from a capsule centred on `center`.
    ///
    /// It is measured from the capsule's axis, not from its surface. A projection from a radius away gives a normal
    /// that is right to the last bits. A query between two touching surfaces gives a noisy one, on which a character
    /// would catch.
    pub(super) fn separation(&self, character: &Character, center: Vec3) -> Separation {
        // Working relative to the capsule keeps the precision the same far from the origin.
        let pose = self.pose.append_translation(-center);
        let Some(height) = self.nearest_height(&pose, character.half_axis()) else {
            return self.deep_overlap(character, center, &pose);
        };

        let on_axis = pose.inverse_transform_point(Vec3::Y * height);
        let nearest = self.shape.get().project_local_point(on_axis, true).point;
        let (direction, length) = (on_axis - nearest).normalize_and_length();
        // So near the axis, the direction is mostly rounding error.
        if length < character.radius * 1e-3 {
            return self.deep_overlap(character, center, &pose);
        }
        Separation {
            owner: self.owner,
            distance: length - character.radius,
            normal: pose.rotation * direction,
            point: center + pose * nearest,
        }
    }

    /// The height at which the capsule's axis comes nearest to the shape at `pose`, or `None` if it enters the shape.
    fn nearest_height(&self, pose: &Pose, half_axis: f32) -> Option<f32> {
        let shape = self.shape.get();
        let is_column = matches!(shape.shape_type(), ShapeType::Cuboid | ShapeType::Capsule | ShapeType::Cylinder);
        let is_upright = pose.rotation.x == 0.0 && pose.rotation.z == 0.0;
        // These shapes are widest at the height of their centre, so they need no search.
        if (is_column && is_upright) || shape.as_ball().is_some() || half_axis == 0.0 {
            return Some(pose.translation.y.clamp(-half_axis, half_axis));
        }

        let axis = Segment::new(Vec3::Y * -half_axis, Vec3::Y * half_axis);
        match contact(&Pose::IDENTITY, &axis, pose, shape, f32::MAX) {
            Ok(Some(nearest)) if nearest.dist > 0.0 => Some(nearest.point1.y.clamp(-half_axis, half_axis)),
            _ => None,
        }
    }

    /// The separation when the capsule's axis is itself inside the shape.
    fn deep_overlap(&self, character: &Character, center: Vec3, pose: &Pose) -> Separation {
        let mut separation = Separation { owner: self.owner, distance: f32::MAX, normal: Vec3::Y, point: center };
        if self.owner.is_terrain {
            // The way out of blocks is always up, because sideways lie more blocks.
            separation.distance = center.y - character.half_height() - self.bounds.maxs.y;
            return separation;
        }

        // If the query finds no usable normal, the obstacle counts as out of reach.
        let capsule = Capsule::new_y(character.half_axis(), character.radius);
        if let Ok(Some(overlap)) = contact(&Pose::IDENTITY, &capsule, pose, self.shape.get(), 0.0)
            && overlap.normal2.is_normalized()
        {
            separation.distance = overlap.dist;
            separation.normal = overlap.normal2;
        }
        separation
    }
}
