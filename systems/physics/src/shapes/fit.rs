//! The size and place of one collider's shape.

use glam::{Quat, Vec3, Vec3Swizzles};
use rapier3d::{math::Pose, parry::shape::SharedShape};

use super::{Geometry, triangles::Form};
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
    dynamic: bool,
) -> Option<(Pose, SharedShape)> {
    let scale = if collider.apply_object_scale { scale } else { Vec3::ONE };
    if !collider.needs_meshes() {
        let rotation = mirrored(collider.rotation.normalize(), scale);
        let shape = primitive(collider.shape, collider.size, collider.radius, collider.height, scale, MIN_LENGTH);
        return Some((Pose::from_parts(collider.center * scale, rotation), shape));
    }

    let geometry = geometry?;
    let form = match collider.shape {
        ColliderShape::Convex => Some(Form::Hull),
        // Triangles have no inside, which a trigger needs to hold things and a dynamic body needs for its mass.
        ColliderShape::Mesh if dynamic || collider.is_trigger => Some(Form::ConvexParts),
        ColliderShape::Mesh => Some(Form::Surface),
        _ => None,
    };
    if let Some(shape) = form.and_then(|form| geometry.triangles.as_ref()?.shape(form, scale)) {
        return Some((Pose::IDENTITY, shape));
    }

    let size = geometry.bounds.size();
    let width = if collider.shape == ColliderShape::Sphere { size.max_element() } else { size.xz().max_element() };
    let shape = primitive(collider.shape, size, width / 2.0, size.y, scale, THINNEST_FIT);
    Some((Pose::from_translation(geometry.bounds.center() * scale), shape))
}

/// Shapes that are not primitives come out as boxes.
fn primitive(shape: ColliderShape, size: Vec3, radius: f32, height: f32, scale: Vec3, thinnest: f32) -> SharedShape {
    let scale = scale.abs();
    let half = |length: f32| length.clamp(thinnest, MAX_LENGTH) / 2.0;
    let (half_height, round) = (half(height * scale.y), half(2.0 * radius * scale.xz().max_element()));
    match shape {
        ColliderShape::Sphere => SharedShape::ball(half(2.0 * radius * scale.max_element())),
        ColliderShape::Capsule if half_height <= round => SharedShape::ball(round),
        ColliderShape::Capsule => SharedShape::capsule_y(half_height - round, round),
        ColliderShape::Cylinder => SharedShape::cylinder(half_height, round),
        _ => {
            let half = (size * scale).map(half);
            SharedShape::cuboid(half.x, half.y, half.z)
        }
    }
}

/// The rotation as it looks through the mirrors that negative scale factors make.
fn mirrored(rotation: Quat, scale: Vec3) -> Quat {
    let signs = scale.signum();
    Quat::from_vec4((rotation.xyz() * signs * signs.element_product()).extend(rotation.w))
}
