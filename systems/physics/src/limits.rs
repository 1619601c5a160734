//! The range of every number that may reach the solver.

use std::fmt;

use glam::{Quat, Vec3};
use rapier3d::math::Pose;
use tickstone_data::Diagnostic;
use tickstone_sim::Transform;

/// The furthest that a body may be put from the origin along any axis, and the largest size, in metres.
pub const MAX_LENGTH: f32 = 1e6;
/// The smallest size that a shape may be given, in metres.
pub const MIN_LENGTH: f32 = 1e-4;
/// The smallest mass, in kilograms.
pub const MIN_MASS: f32 = 1e-6;
/// The largest mass, force, impulse, stiffness or other quantity that has no limit of its own.
pub const MAX_QUANTITY: f32 = 1e12;
/// No body moves faster than this, in metres a second.
pub const MAX_SPEED: f32 = 400.0;
/// The most triangles that one entity's colliders may be made from.
pub const MAX_TRIANGLES: usize = 1 << 22;

/// A number that was refused.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InvalidValue {
    /// The field's name, as a manifest spells it.
    pub field: &'static str,
    pub found: String,
    pub wanted: String,
}

impl InvalidValue {
    pub fn new(field: &'static str, found: impl fmt::Display, wanted: impl Into<String>) -> Self {
        Self { field, found: found.to_string(), wanted: wanted.into() }
    }
}

impl From<InvalidValue> for Diagnostic {
    fn from(InvalidValue { field, found, wanted }: InvalidValue) -> Self {
        Self::error(format!("`{field}` cannot be {found}")).help(format!("it must be {wanted}"))
    }
}

pub(crate) fn within(field: &'static str, value: f32, min: f32, max: f32) -> Result<(), InvalidValue> {
    if (min..=max).contains(&value) {
        return Ok(());
    }
    Err(InvalidValue::new(field, value, format!("from {} to {}", format_limit(min), format_limit(max))))
}

fn format_limit(limit: f32) -> String {
    if limit.abs() < 1e6 { limit.to_string() } else { format!("{limit:e}") }
}

pub(crate) fn length(field: &'static str, value: f32) -> Result<(), InvalidValue> {
    within(field, value, MIN_LENGTH, MAX_LENGTH)
}

/// Checks a quantity that cannot be negative, such as a stiffness.
pub(crate) fn non_negative(field: &'static str, value: f32) -> Result<(), InvalidValue> {
    within(field, value, 0.0, MAX_QUANTITY)
}

pub(crate) fn extents(field: &'static str, value: Vec3) -> Result<(), InvalidValue> {
    each_within(field, value, MIN_LENGTH, MAX_LENGTH)
}

pub(crate) fn point(field: &'static str, value: Vec3) -> Result<(), InvalidValue> {
    each_within(field, value, -MAX_LENGTH, MAX_LENGTH)
}

pub(crate) fn vector(field: &'static str, value: Vec3) -> Result<(), InvalidValue> {
    each_within(field, value, -MAX_QUANTITY, MAX_QUANTITY)
}

/// Negative factors are mirror images, and are allowed.
pub(crate) fn scale(field: &'static str, value: Vec3) -> Result<(), InvalidValue> {
    each_within(field, value.abs(), 1.0 / MAX_LENGTH, MAX_LENGTH)
        .map_err(|_| InvalidValue::new(field, value, "finite and not zero on every axis"))
}

/// Returns the rotation with unit length.
pub(crate) fn rotation(field: &'static str, value: Quat) -> Result<Quat, InvalidValue> {
    match glam::Vec4::from(value).try_normalize() {
        Some(unit) => Ok(Quat::from_vec4(unit)),
        None => Err(InvalidValue::new(field, value, "a finite quaternion that is not zero, such as [0, 0, 0, 1]")),
    }
}

/// A transform's position and rotation, if a body can have them.
pub(crate) fn pose(transform: &Transform) -> Result<Pose, InvalidValue> {
    point("position", transform.position)?;
    Ok(Pose::from_parts(transform.position, rotation("rotation", transform.rotation)?))
}

fn each_within(field: &'static str, value: Vec3, min: f32, max: f32) -> Result<(), InvalidValue> {
    for coordinate in value.to_array() {
        if let Err(invalid) = within(field, coordinate, min, max) {
            return Err(InvalidValue::new(field, value, invalid.wanted + " on every axis"));
        }
    }
    Ok(())
}
