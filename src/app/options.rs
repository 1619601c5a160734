//! How the user wants the game drawn.

/// The options of a window or a screenshot.
#[derive(Clone, Copy)]
pub(crate) struct PictureOptions {
    /// The width and height in pixels.
    pub(crate) size: [u32; 2],
    pub(crate) quality: PictureQuality,
    /// Whether every light is visited for every pixel, which gives the reference picture.
    pub(crate) all_lights: bool,
    pub(crate) stereo: bool,
    /// Whether colliders and joints are outlined.
    pub(crate) wireframes: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum PictureQuality {
    /// Low in a window on a software renderer, and otherwise full.
    Auto,
    Low,
    Full,
}
