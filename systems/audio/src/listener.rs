//! The point from which spatial sounds are heard.

use glam::{Quat, Vec3};

/// Where the ears are, in the world. They face -Z, with +X on the right.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Listener {
    /// The point between the ears.
    pub position: Vec3,
    /// The way that the head is turned.
    pub rotation: Quat,
}
