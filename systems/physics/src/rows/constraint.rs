//! The CONSTRAINT row.

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Value;

use crate::limits::{self, InvalidValue, MAX_LENGTH};

pub(crate) const CONSTRAINT: &str = "CONSTRAINT";

/// A CONSTRAINT row: joins its entity's body to another, as they stand when the row is applied.
///
/// Limits and speeds measure the owner against the target, along or anticlockwise about `axis`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[doc(alias = "Joint")]
pub struct Constraint {
    /// Which movements stay free.
    pub constraint_type: ConstraintKind,
    /// The other entity, or its id.
    pub target: Value,
    /// Where the bodies are joined, in the owner's space.
    pub pivot: Vec3,
    /// The joint's X axis, in the owner's space.
    pub axis: Vec3,
    /// Multiplies the pivot, and limits and speeds in metres, by the owner's scale.
    pub apply_object_scale: bool,
    /// Whether the two bodies still collide.
    pub collision: bool,
    /// Whether `min` and `max` stop a hinge or a slider.
    pub use_limits: bool,
    /// The lower limit, in degrees for a hinge, else metres.
    pub min: f32,
    /// The upper limit, in degrees for a hinge, else metres.
    pub max: f32,
    /// A spring's stiffness, in newtons a metre.
    pub stiffness: f32,
    /// A spring's damping, in newtons for each metre a second.
    pub damping: f32,
    /// Whether a hinge, slider or spring is driven at `motor_speed`.
    pub motor: bool,
    /// The motor's target speed, in degrees a second for a hinge, else metres a second.
    pub motor_speed: f32,
    /// The most that the motor exerts, in newton metres for a hinge, else newtons.
    pub motor_max_force: f32,
    /// The rules of a custom constraint. An axis that is not listed is free.
    pub axes: Vec<AxisRule>,
}

/// The kinds of [`Constraint`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum ConstraintKind {
    /// A weld.
    Fixed,
    /// Turns freely about the pivot.
    Ball,
    /// Turns about the axis.
    #[default]
    Hinge,
    /// Moves along the axis.
    Slider,
    /// Moves along the axis, and is pulled back when outside `min` to `max`.
    Spring,
    /// As `axes` says.
    Custom,
}

/// How a custom [`Constraint`] treats one of its six axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AxisRule {
    /// Which axis.
    pub axis: JointAxis,
    /// What it may do.
    pub mode: AxisMode,
    /// The lower limit, in metres or degrees.
    pub min: f32,
    /// The upper limit, in metres or degrees.
    pub max: f32,
    /// A spring's stiffness, in newtons a metre, or newton metres a radian.
    pub stiffness: f32,
    /// A spring's damping, in newtons for each metre a second, or newton metres for each radian a second.
    pub damping: f32,
}

/// A way in which a joint can move. X is the constraint's `axis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum JointAxis {
    /// Along X.
    LinearX,
    /// Along Y.
    LinearY,
    /// Along Z.
    LinearZ,
    /// About X.
    AngularX,
    /// About Y.
    AngularY,
    /// About Z.
    AngularZ,
}

/// What an [`AxisRule`] allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AxisMode {
    /// Any movement.
    Free,
    /// No movement.
    Locked,
    /// From `min` to `max`.
    Limited,
    /// From `min` to `max`, and beyond against a spring.
    Spring,
}

impl JointAxis {
    pub(crate) const ALL: [Self; 6] =
        [Self::LinearX, Self::LinearY, Self::LinearZ, Self::AngularX, Self::AngularY, Self::AngularZ];

    pub(crate) fn is_angular(self) -> bool {
        self as usize >= 3
    }

    /// 0 for X, 1 for Y, 2 for Z.
    pub(crate) fn direction(self) -> usize {
        self as usize % 3
    }
}

impl AxisRule {
    /// A rule with both limits at zero.
    pub fn new(axis: JointAxis, mode: AxisMode) -> Self {
        Self { axis, mode, min: 0.0, max: 0.0, stiffness: 100.0, damping: 10.0 }
    }

    fn validate(&self) -> Result<(), InvalidValue> {
        if matches!(self.mode, AxisMode::Limited | AxisMode::Spring) {
            limits::within("min", self.min, -MAX_LENGTH, MAX_LENGTH)?;
            limits::within("max", self.max, self.min, MAX_LENGTH)?;
        }
        if self.mode == AxisMode::Spring {
            limits::non_negative("stiffness", self.stiffness)?;
            limits::non_negative("damping", self.damping)?;
        }
        Ok(())
    }
}

impl Default for AxisRule {
    fn default() -> Self {
        Self::new(JointAxis::LinearX, AxisMode::Free)
    }
}

impl Default for Constraint {
    fn default() -> Self {
        Self {
            constraint_type: ConstraintKind::Hinge,
            target: Value::Null,
            pivot: Vec3::ZERO,
            axis: Vec3::Y,
            apply_object_scale: true,
            collision: false,
            use_limits: false,
            min: 0.0,
            max: 0.0,
            stiffness: 100.0,
            damping: 10.0,
            motor: false,
            motor_speed: 90.0,
            motor_max_force: 100.0,
            axes: Vec::new(),
        }
    }
}

impl Constraint {
    /// A constraint to `target` at the owner's origin, whose axis is the owner's Y.
    pub fn new(constraint_type: ConstraintKind, target: Entity) -> Self {
        Self { constraint_type, target: target.into(), ..Self::default() }
    }

    /// The same constraint with another pivot and axis.
    #[must_use]
    pub fn about(self, pivot: Vec3, axis: Vec3) -> Self {
        Self { pivot, axis, ..self }
    }

    /// The same constraint with limits.
    #[must_use]
    pub fn with_limits(self, min: f32, max: f32) -> Self {
        Self { use_limits: true, min, max, ..self }
    }

    /// The same constraint with a motor.
    #[must_use]
    pub fn with_motor(self, speed: f32, max_force: f32) -> Self {
        Self { motor: true, motor_speed: speed, motor_max_force: max_force, ..self }
    }

    /// The one axis along which a hinge, slider or spring moves.
    pub(crate) fn main_axis(&self) -> Option<JointAxis> {
        match self.constraint_type {
            ConstraintKind::Hinge => Some(JointAxis::AngularX),
            ConstraintKind::Slider | ConstraintKind::Spring => Some(JointAxis::LinearX),
            ConstraintKind::Fixed | ConstraintKind::Ball | ConstraintKind::Custom => None,
        }
    }

    /// The rule for one axis. Every kind of constraint reduces to six such rules, as a custom one has.
    pub(crate) fn rule(&self, axis: JointAxis) -> AxisRule {
        let is_main = self.main_axis() == Some(axis);
        let mode = match self.constraint_type {
            ConstraintKind::Custom => match self.axes.iter().rfind(|rule| rule.axis == axis) {
                Some(&rule) => return rule,
                None => AxisMode::Free,
            },
            ConstraintKind::Ball if axis.is_angular() => AxisMode::Free,
            ConstraintKind::Spring if is_main => AxisMode::Spring,
            _ if is_main && self.use_limits => AxisMode::Limited,
            _ if is_main => AxisMode::Free,
            _ => AxisMode::Locked,
        };
        AxisRule { axis, mode, min: self.min, max: self.max, stiffness: self.stiffness, damping: self.damping }
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidValue> {
        limits::point("pivot", self.pivot)?;
        if self.axis.try_normalize().is_none() {
            return Err(InvalidValue::new("axis", self.axis, "a direction, such as [0, 1, 0]"));
        }
        if self.motor {
            limits::within("motorSpeed", self.motor_speed, -MAX_LENGTH, MAX_LENGTH)?;
            limits::non_negative("motorMaxForce", self.motor_max_force)?;
        }
        for axis in JointAxis::ALL {
            self.rule(axis).validate()?;
        }
        Ok(())
    }
}
