//! Script functions for rotations, which are quaternions.

use glam::{EulerRot, Quat, Vec3, Vec4};
use tickstone_sim::Transform;

use crate::api::Api;
use crate::fault::{Fault, Outcome};

pub(super) fn bind(api: &mut Api) {
    api.section("Rotations");
    api.function("quat()", "No rotation.", || Quat::IDENTITY);
    api.function("quat(x, y, z, w)", "A rotation from its four parts.", Quat::from_xyzw);
    api.function("rotation_x(radians)", "A turn about X.", Quat::from_rotation_x);
    api.function("rotation_y(radians)", "A turn about Y: positive is to the left.", Quat::from_rotation_y);
    api.function("rotation_z(radians)", "A turn about Z.", Quat::from_rotation_z);
    api.function("axis_angle(axis, radians)", "A turn about any axis.", |axis: Vec3, angle: f32| -> Outcome<Quat> {
        let axis = axis.try_normalize().ok_or("the axis of a rotation cannot be zero")?;
        Ok(Quat::from_axis_angle(axis, angle))
    });
    api.function(
        "euler(yaw, pitch, roll)",
        "Turns about Y, then its own X, then its own Z.",
        |yaw: f32, pitch: f32, roll: f32| Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll),
    );
    api.function("look_rotation(direction)", "Points forward (-Z) along a direction, upright.", |direction: Vec3| {
        look_rotation(direction).unwrap_or(Quat::IDENTITY)
    });
    for (index, part) in ["x", "y", "z", "w"].into_iter().enumerate() {
        api.property(part, "One part.", move |q: Quat| q.to_array()[index]).set(move |q: Quat, value: f32| {
            let mut parts = q.to_array();
            parts[index] = value;
            Quat::from_array(parts)
        });
    }
    for (index, angle) in ["yaw", "pitch", "roll"].into_iter().enumerate() {
        api.property(angle, "One of the angles that `euler` takes.", move |q: Quat| euler_angles(q)[index]).set(
            move |q: Quat, value: f32| {
                let mut angles = euler_angles(q);
                angles[index] = value;
                Quat::from_euler(EulerRot::YXZ, angles[0], angles[1], angles[2])
            },
        );
    }
    api.function("*(a, b)", "The right-hand rotation, then the left-hand one.", Quat::mul_quat);
    api.function("*(a, b)", "Turns a vector.", Quat::mul_vec3);
    api.function("==(a, b)", "Whether every part is exactly equal.", |a: Quat, b: Quat| a == b);
    api.function("!=(a, b)", "", |a: Quat, b: Quat| a != b);
    api.method("inverse()", "The rotation that undoes it.", Quat::conjugate);
    api.method("normalized()", "The same with length 1.", normalized);
    api.method("slerp(other, t)", "Itself at 0, `other` at 1, by the shortest way.", Quat::slerp);
    api.method("rotate_towards(target, radians)", "Turned by at most an angle.", Quat::rotate_towards);
    api.method("angle_to(other)", "The angle between two rotations, from 0 to π.", Quat::angle_between);
}

/// Yaw, pitch and roll.
fn euler_angles(rotation: Quat) -> [f32; 3] {
    rotation.to_euler(EulerRot::YXZ).into()
}

/// The upright rotation whose -Z points along `direction`, unless that is zero.
pub(super) fn look_rotation(direction: Vec3) -> Option<Quat> {
    direction.try_normalize().map(|direction| Transform::IDENTITY.looking_at(direction).rotation)
}

/// `rotation` with length 1. One that has it already keeps its exact bits.
pub(super) fn normalized(rotation: Quat) -> Outcome<Quat> {
    if (rotation.length_squared() - 1.0).abs() <= 1e-6 {
        return Ok(rotation);
    }
    match Vec4::from(rotation).try_normalize() {
        Some(parts) => Ok(Quat::from_vec4(parts)),
        None => Err(Fault::new("a rotation cannot be zero").help("`quat()` is no rotation")),
    }
}
