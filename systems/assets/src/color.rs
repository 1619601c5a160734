//! Colours as paint programs give them, and as light.

use glam::Vec4;
use tickstone_data::Value;

/// One channel of a colour, from 0 to 1. The result has the same bits on every processor.
pub fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

pub(crate) fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 }
}

/// The linear colour and the alpha that `#rrggbb` or `#rrggbbaa` stands for, or the same with one digit each.
pub fn color_from_hex(text: &str) -> Option<Vec4> {
    let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
    let (width, most) = match digits.len() {
        3 | 4 => (1, 15.0),
        6 | 8 => (2, 255.0),
        _ => return None,
    };
    let channel = |index: usize| u8::from_str_radix(digits.get(index * width..(index + 1) * width)?, 16).ok();
    let [red, green, blue, alpha] = [0, 1, 2, 3].map(|index| channel(index).map_or(1.0, |it| f32::from(it) / most));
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
