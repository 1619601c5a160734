//! The size and place of one collider's shape.

use glam::{Quat, Vec3, Vec3Swizzles};
use rapier3d::{math::Pose, parry::shape::SharedShape};

use super::{Geometry, triangles::MeshShapeKind};
use crate::{
    Collider, ColliderShape,
    limits::{MAX_LENGTH, MIN_LENGTH},
};

/// A fitted shape is at least this thick, in metres, so that a flat mesh still makes a solid floor.
const THINNEST_FIT: f32 = 0.002;

/// The shape of a valid collider and its pose on the body, or `None` if it needs meshes and there are none.
pub(super) fn fit(
    collider: &Collider,
    geometry: Option<&Geometry>,
    scale: Vec3,
    is_dynamic: bool,
) -> Option<(Pose, SharedShape)> {
    let scale = if collider.apply_object_scale { scale } else { Vec3::ONE };
    if !collider.needs_meshes() {
        let rotation = mirrored(collider.rotation.normalize(), scale);
        let shape = primitive(collider.shape, collider.size, collider.radius, collider.height, scale, MIN_LENGTH);
        return Some((Pose::from_parts(collider.center * scale, rotation), shape));
    }

    let geometry = geometry?;
    let kind = match collider.shape {
        ColliderShape::Convex => Some(MeshShapeKind::Hull),
        // Triangles have no inside, which a trigger needs to hold things and a dynamic body needs for its mass.
        ColliderShape::Mesh if is_dynamic || collider.is_trigger => Some(MeshShapeKind::ConvexParts),
        ColliderShape::Mesh => Some(MeshShapeKind::Surface),
        _ => None,
    };
    if let Some(kind) = kind
        && let Some(triangles) = &geometry.triangles
        && let Some(shape) = triangles.shape(kind, scale)
    {
        return Some((Pose::IDENTITY, shape));
    }

    // The shape is a primitive, or the mesh is too flat for what was asked and gets a box.
    let size = geometry.bounds.size();
    let width = if collider.shape == ColliderShape::Sphere { size.max_element() } else { size.xz().max_element() };
    let shape = primitive(collider.shape, size, width / 2.0, size.y, scale, THINNEST_FIT);
    Some((Pose::from_translation(geometry.bounds.center() * scale), shape))
}

/// Shapes that are not primitives come out as boxes.
fn primitive(shape: ColliderShape, size: Vec3, radius: f32, height: f32, scale: Vec3, thinnest: f32) -> SharedShape {
    let scale = scale.abs();
    let half = |length: f32| length.clamp(thinnest, MAX_LENGTH) / 2.0;
    let half_height = half(height * scale.y);
    // Round shapes cannot be stretched, so they take the largest factor that applies to them.
    let scaled_radius = half(2.0 * radius * scale.xz().max_element());
    match shape {
        ColliderShape::Sphere => SharedShape::ball(half(2.0 * radius * scale.max_element())),
        ColliderShape::Capsule if half_height <= scaled_radius => SharedShape::ball(scaled_radius),
        ColliderShape::Capsule => SharedShape::capsule_y(half_height - scaled_radius, scaled_radius),
        ColliderShape::Cylinder => SharedShape::cylinder(half_height, scaled_radius),
        _ => {
            let half_extents = (size * scale).map(half);
            SharedShape::cuboid(half_extents.x, half_extents.y, half_extents.z)
        }
    }
}

/// The rotation as it looks through the mirrors that negative scale factors make.
fn mirrored(rotation: Quat, scale: Vec3) -> Quat {
    // The axis is mirrored like any vector, and an odd number of mirrors also reverses the direction of the turn.
    let signs = scale.signum();
    Quat::from_vec4((rotation.xyz() * signs * signs.element_product()).extend(rotation.w))
}
