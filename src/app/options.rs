//! How the user wants the game drawn.

use crate::local::Quality;

const DEFAULT_SIZE: [u32; 2] = [1280, 720];

/// The options of a window or a screenshot. In a window, one that is `None` is left to the player's settings.
#[derive(Clone, Copy, Default)]
pub(crate) struct PictureOptions {
    pub(crate) size: Option<[u32; 2]>,
    pub(crate) quality: Option<Quality>,
    /// Whether every light is visited for every pixel, which gives the reference picture.
    pub(crate) all_lights: bool,
    pub(crate) stereo: bool,
    /// Whether colliders and joints are outlined.
    pub(crate) wireframes: bool,
}

impl PictureOptions {
    /// The width and height in pixels.
    pub(crate) fn size(&self) -> [u32; 2] {
        self.size.unwrap_or(DEFAULT_SIZE)
    }
}
