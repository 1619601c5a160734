use serde::{Deserialize, Serialize};

use crate::limits::{self, Invalid, MAX_QUANTITY, MIN_MASS};

/// A CHARACTER row: an upright capsule, centred on its entity, that walks, climbs steps, rides lifts and pushes bodies.
/// The entity's scale and rotation do not change it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Character {
    /// With both caps, in metres.
    pub height: f32,
    /// In metres.
    pub radius: f32,
    /// The highest step that it walks up or down, in metres.
    pub step_height: f32,
    /// The steepest ground that it can stand on, in degrees.
    pub max_slope: f32,
    /// Multiplies gravity for this character.
    pub gravity_scale: f32,
    /// What forces and impulses on it are divided by, in kilograms.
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

    /// From the centre to the feet.
    pub(crate) fn half_height(&self) -> f32 {
        self.half_axis() + self.radius
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        limits::within("height", self.height, 0.04, 40.0)?;
        limits::within("radius", self.radius, 0.02, 20.0)?;
        limits::within("stepHeight", self.step_height, 0.0, 20.0)?;
        limits::within("maxSlope", self.max_slope, 0.0, 90.0)?;
        limits::within("gravityScale", self.gravity_scale, -1e3, 1e3)?;
        limits::within("mass", self.mass, MIN_MASS, MAX_QUANTITY)?;
        limits::amount("pushForce", self.push_force)
    }
}
