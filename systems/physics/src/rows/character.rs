//! The CHARACTER row.

use serde::{Deserialize, Serialize};

use crate::limits::{self, InvalidValue, MAX_QUANTITY, MIN_MASS};

pub(crate) const CHARACTER: &str = "CHARACTER";

/// A CHARACTER row: an upright capsule, centred on its entity, that walks, climbs steps, rides lifts and pushes bodies.
/// The entity's scale and rotation do not change it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[doc(alias = "CharacterController")]
pub struct Character {
    /// The capsule's height, including both caps, in metres.
    pub height: f32,
    /// The capsule's radius, in metres.
    pub radius: f32,
    /// The highest step that it walks up or down, in metres.
    pub step_height: f32,
    /// The steepest ground that it can stand on, in degrees.
    pub max_slope: f32,
    /// Multiplies gravity for this character.
    pub gravity_scale: f32,
    /// In kilograms. It matters only to forces and impulses that are applied to the character.
    pub mass: f32,
    /// The hardest that it pushes a dynamic body, in newtons.
    pub push_force: f32,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            height: 1.8,
            radius: 0.4,
            step_height: 0.35,
            max_slope: 50.0,
            gravity_scale: 1.0,
            mass: 80.0,
            push_force: 800.0,
        }
    }
}

impl Character {
    /// A character of this size, in metres.
    pub fn new(radius: f32, height: f32) -> Self {
        Self { radius, height, ..Self::default() }
    }

    /// The same character, which walks up and down steps of this many metres.
    #[must_use]
    pub fn with_step_height(self, step_height: f32) -> Self {
        Self { step_height, ..self }
    }

    /// The same character, with gravity multiplied by this.
    #[must_use]
    pub fn with_gravity_scale(self, gravity_scale: f32) -> Self {
        Self { gravity_scale, ..self }
    }

    /// Half the distance between the centres of the caps.
    pub(crate) fn half_axis(&self) -> f32 {
        (self.height / 2.0 - self.radius).max(0.0)
    }

    /// The distance from the centre to the feet.
    pub(crate) fn half_height(&self) -> f32 {
        self.half_axis() + self.radius
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidValue> {
        limits::within("height", self.height, 0.04, 40.0)?;
        limits::within("radius", self.radius, 0.02, 20.0)?;
        limits::within("stepHeight", self.step_height, 0.0, 20.0)?;
        limits::within("maxSlope", self.max_slope, 0.0, 90.0)?;
        limits::within("gravityScale", self.gravity_scale, -1e3, 1e3)?;
        limits::within("mass", self.mass, MIN_MASS, MAX_QUANTITY)?;
        limits::non_negative("pushForce", self.push_force)
    }
}
