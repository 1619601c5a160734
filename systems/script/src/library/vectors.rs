//! Script functions for 2D and 3D vectors.

use glam::{Vec2, Vec3};

use crate::api::{Api, VEC3_SECTION};

/// Registers what both kinds of vector have.
macro_rules! vector {
    ($api:ident, $V:ident, $($part:ident $with:ident),+) => {
        $($api.property(stringify!($part), "One part.", |v: $V| v.$part).set(|v: $V, part: f32| v.$with(part));)+
        $api.function("+(a, b)", "Adds.", |a: $V, b: $V| a + b);
        $api.function("-(a, b)", "Subtracts.", |a: $V, b: $V| a - b);
        $api.function("-(a)", "Reverses.", |a: $V| -a);
        $api.function("*(a, b)", "Scales.", |a: $V, b: f32| a * b);
        $api.function("*(a, b)", "Scales.", |a: f32, b: $V| a * b);
        $api.function("*(a, b)", "Multiplies part by part.", |a: $V, b: $V| a * b);
        $api.function("/(a, b)", "Divides each part.", |a: $V, b: f32| a / b);
        $api.function("/(a, b)", "Divides part by part.", |a: $V, b: $V| a / b);
        $api.function("==(a, b)", "Whether every part is exactly equal.", |a: $V, b: $V| a == b);
        $api.function("!=(a, b)", "", |a: $V, b: $V| a != b);
        $api.method("length()", "Its length.", $V::length);
        $api.property("length", "", $V::length);
        $api.method("length_squared()", "Its length times itself.", $V::length_squared);
        $api.method("normalized()", "The same direction with length 1; zero stays zero.", $V::normalize_or_zero);
        $api.method("normalize()", "The same as `normalized`: it returns a new vector.", $V::normalize_or_zero);
        $api.method("distance(other)", "The distance between two points.", $V::distance);
        $api.method("dot(other)", "The dot product.", $V::dot);
        $api.method("lerp(other, t)", "Itself at 0, `other` at 1.", |a: $V, b: $V, t: f32| a + (b - a) * t);
        $api.method("move_towards(target, step)", "A point at most `step` nearer to `target`.", $V::move_towards);
        $api.method("clamp_length(max)", "Shortened, if it is longer than `max`.", |v: $V, max: f32| {
            // `max` would leave the sign of a zero to the build.
            let length = if max > 0.0 { max } else { 0.0 };
            if v.length() > max { v.normalize_or_zero() * length } else { v }
        });
        $api.method("reflect(normal)", "Bounced off a surface.", |v: $V, normal: $V| {
            let normal = normal.normalize_or_zero();
            v - normal * (2.0 * v.dot(normal))
        });
        $api.method("abs()", "Each part without its sign.", $V::abs);
        $api.method("floor()", "Each part rounded down.", $V::floor);
        $api.method("round()", "Each part rounded to the nearest whole number.", $V::round);
        $api.method("min(other)", "The smaller of each part.", $V::min);
        $api.method("max(other)", "The larger of each part.", $V::max);
    };
}

pub(super) fn bind(api: &mut Api) {
    api.section(VEC3_SECTION);
    api.function("vec3(x, y, z)", "A vector. Y is up, and forward is -Z.", Vec3::new);
    vector!(api, Vec3, x with_x, y with_y, z with_z);
    api.method("cross(other)", "The cross product.", Vec3::cross);
    api.method("angle_to(other)", "The angle between two directions, from 0 to π.", |a: Vec3, b: Vec3| {
        libm::atan2f(a.cross(b).length(), a.dot(b))
    });
    api.method("flat()", "The same with y = 0.", |v: Vec3| v.with_y(0.0));

    api.section("2D vectors");
    api.function("vec2(x, y)", "A vector.", Vec2::new);
    vector!(api, Vec2, x with_x, y with_y);
    api.method("angle()", "Its angle from +X towards +Y, from -π to π.", |v: Vec2| libm::atan2f(v.y, v.x));
    api.method("rotated(radians)", "Turned from +X towards +Y.", |v: Vec2, angle: f32| {
        Vec2::from_angle(angle).rotate(v)
    });
}
