//! The lamps and cameras that a model's nodes can carry. Both face down their node's -Z.

use glam::Vec3;

/// A lamp, as in `KHR_lights_punctual`.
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

/// A camera.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Empty if the file gives none.
    pub name: String,
    /// The shape of the view.
    pub projection: Projection,
    /// Metres to the near plane.
    pub near: f32,
    /// Metres to the far plane; `None` is unlimited.
    pub far: Option<f32>,
}

/// The shape of a [`Camera`]'s view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Distant things look smaller.
    Perspective {
        /// The whole vertical angle, in radians.
        fov: f32,
    },
    /// Parallel rays.
    Orthographic {
        /// Metres from the middle of the view to its side.
        half_width: f32,
        /// Metres from the middle of the view to its top.
        half_height: f32,
    },
}
