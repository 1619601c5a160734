//! The size and the camera of the picture in which the UI is shown.

use glam::{Mat4, Vec2};

use crate::gui::DESIGN_SIZE;

/// The picture that the player is looking at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Its size, in the pixels that pointer events use.
    pub size: Vec2,
    /// From the world to clip space, with depth from -1 to 1.
    pub view_projection: Mat4,
    /// The camera's layer mask.
    pub layer_mask: u32,
}

impl Default for View {
    fn default() -> Self {
        Self { size: DESIGN_SIZE, view_projection: Mat4::IDENTITY, layer_mask: u32::MAX }
    }
}
