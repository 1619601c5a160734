//! The colour type of scripts.

use glam::Vec4;

/// A linear colour: red, green, blue and alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub Vec4);

/// Reads an sRGB colour, with or without its `#`.
pub(crate) fn color_from_hex(hex: &str) -> Option<Color> {
    let digits = hex.strip_prefix('#').unwrap_or(hex);
    tickstone_assets::color_from_hex(&format!("#{digits}")).map(Color)
}
