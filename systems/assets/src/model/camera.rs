//! The cameras that a model's nodes can carry.

/// A camera, which faces down its node's -Z.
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
