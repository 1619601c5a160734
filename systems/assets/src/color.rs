//! Parsing colours, and converting between sRGB and linear.

use glam::Vec4;
use tickstone_data::Value;

/// Converts one channel of a colour, from 0 to 1. The result has the same bits on every processor.
pub fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

pub(crate) fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 }
}

/// The linear colour and the alpha that `#rrggbb` or `#rrggbbaa` stands for, or the same with one digit each.
pub fn color_from_hex(text: &str) -> Option<Vec4> {
    let digits = text.strip_prefix('#')?;
    // `from_str_radix` would also accept a sign.
    if !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    let (width, max_value) = match digits.len() {
        3 | 4 => (1, 15.0),
        6 | 8 => (2, 255.0),
        _ => return None,
    };

    // Alpha stays at 1 if the text leaves it out.
    let mut channels = [1.0; 4];
    for (channel, start) in channels.iter_mut().zip((0..digits.len()).step_by(width)) {
        let value = u8::from_str_radix(&digits[start..start + width], 16).ok()?;
        *channel = f32::from(value) / max_value;
    }

    let [red, green, blue, alpha] = channels;
    Some(Vec4::new(srgb_to_linear(red), srgb_to_linear(green), srgb_to_linear(blue), alpha))
}

/// A colour as a level writes it: three or four linear numbers, or [hex](color_from_hex).
pub fn color_from_value(value: &Value) -> Option<Vec4> {
    if let Some(text) = value.as_str() {
        return color_from_hex(text);
    }
    match value.to::<Vec<f32>>().ok()?[..] {
        [red, green, blue] => Some(Vec4::new(red, green, blue, 1.0)),
        [red, green, blue, alpha] => Some(Vec4::new(red, green, blue, alpha)),
        _ => None,
    }
}
