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
pub(crate) struct Invalid {
    /// As a manifest spells it.
    pub field: &'static str,
    pub found: String,
    pub wanted: String,
}

impl Invalid {
    pub fn new(field: &'static str, found: impl fmt::Display, wanted: impl Into<String>) -> Self {
        Self { field, found: found.to_string(), wanted: wanted.into() }
    }
}

impl From<Invalid> for Diagnostic {
    fn from(Invalid { field, found, wanted }: Invalid) -> Self {
        Self::error(format!("`{field}` cannot be {found}")).help(format!("it must be {wanted}"))
    }
}

pub(crate) fn within(field: &'static str, value: f32, least: f32, most: f32) -> Result<(), Invalid> {
    if (least..=most).contains(&value) {
        return Ok(());
    }
    let short = |limit: f32| if limit.abs() < 1e6 { limit.to_string() } else { format!("{limit:e}") };
    Err(Invalid::new(field, value, format!("from {} to {}", short(least), short(most))))
}

pub(crate) fn length(field: &'static str, value: f32) -> Result<(), Invalid> {
    within(field, value, MIN_LENGTH, MAX_LENGTH)
}

pub(crate) fn amount(field: &'static str, value: f32) -> Result<(), Invalid> {
    within(field, value, 0.0, MAX_QUANTITY)
}

pub(crate) fn extents(field: &'static str, value: Vec3) -> Result<(), Invalid> {
    each_within(field, value, MIN_LENGTH, MAX_LENGTH)
}

pub(crate) fn point(field: &'static str, value: Vec3) -> Result<(), Invalid> {
    each_within(field, value, -MAX_LENGTH, MAX_LENGTH)
}

pub(crate) fn vector(field: &'static str, value: Vec3) -> Result<(), Invalid> {
    each_within(field, value, -MAX_QUANTITY, MAX_QUANTITY)
}

/// Negative factors are mirror images, and are allowed.
pub(crate) fn scale(field: &'static str, value: Vec3) -> Result<(), Invalid> {
    each_within(field, value.abs(), 1.0 / MAX_LENGTH, MAX_LENGTH)
        .map_err(|_| Invalid::new(field, value, "finite and not zero on every axis"))
}

/// Returns the rotation with unit length.
pub(crate) fn rotation(field: &'static str, value: Quat) -> Result<Quat, Invalid> {
    let unit = glam::Vec4::from(value).try_normalize().map(Quat::from_vec4);
    unit.ok_or_else(|| Invalid::new(field, value, "a finite quaternion that is not zero, such as [0, 0, 0, 1]"))
}

/// The position and rotation of a transform that a body can have.
pub(crate) fn pose(transform: &Transform) -> Result<Pose, Invalid> {
    point("position", transform.position)?;
    Ok(Pose::from_parts(transform.position, rotation("rotation", transform.rotation)?))
}

fn each_within(field: &'static str, value: Vec3, least: f32, most: f32) -> Result<(), Invalid> {
    let checked = value.to_array().into_iter().try_for_each(|part| within(field, part, least, most));
    checked.map_err(|invalid| Invalid::new(field, value, invalid.wanted + " on every axis"))
}
