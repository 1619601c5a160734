//! Whether an image holds colours or plain numbers.

/// What an 8-bit image's colour channels mean. Alpha, and images of floats, are always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// Colours, which a shader gets as linear light.
    Srgb,
    /// Numbers such as normals and roughness, which a shader gets as they are.
    Linear,
}
