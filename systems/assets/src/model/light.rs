//! The lights that a model's nodes can carry.

use glam::Vec3;

/// A light, as in `KHR_lights_punctual`. It shines down its node's -Z.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Empty if the file gives none.
    pub name: String,
    /// How the light spreads.
    pub kind: LightKind,
    /// Linear.
    pub color: Vec3,
    /// Lux for a directional light, otherwise candela.
    pub intensity: f32,
    /// Metres; `None` is unlimited.
    pub range: Option<f32>,
}

/// How a [`Light`] spreads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Parallel rays, as from the sun.
    Directional,
    /// In all directions.
    Point,
    /// In a cone.
    Spot {
        /// Radians from the axis to where the falloff begins.
        inner_angle: f32,
        /// Radians from the axis to where the light ends.
        outer_angle: f32,
    },
}
