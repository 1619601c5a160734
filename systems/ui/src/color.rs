use std::fmt;
use std::str::FromStr;

use glam::{Vec3, Vec4};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use tickstone_sim::Diagnostic;

/// Linear red, green and blue, and an opacity that is not multiplied in.
///
/// Files give `[r, g, b]` or `[r, g, b, a]`, which are linear, or `"#rrggbb"` or `"#rrggbbaa"`, which are sRGB.
/// It converts from the `Vec3` and `Vec4` that lights and surfaces take, and parses from the same text as in files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Color(pub [f32; 4]);

impl Color {
    /// Draws nothing.
    pub const CLEAR: Self = Self([0.0; 4]);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);

    /// An opaque colour.
    pub const fn rgb(red: f32, green: f32, blue: f32) -> Self {
        Self([red, green, blue, 1.0])
    }

    /// The opacity, from 0 to 1.
    pub const fn alpha(self) -> f32 {
        self.0[3]
    }

    /// This colour with its opacity multiplied by `factor`.
    pub const fn faded(mut self, factor: f32) -> Self {
        self.0[3] *= factor;
        self
    }

    /// The colour `amount` of the way to `other`.
    pub fn mix(self, other: Self, amount: f32) -> Self {
        Self(std::array::from_fn(|i| self.0[i] + (other.0[i] - self.0[i]) * amount))
    }
}

impl From<Vec3> for Color {
    fn from(opaque: Vec3) -> Self {
        opaque.extend(1.0).into()
    }
}

impl From<Vec4> for Color {
    fn from(channels: Vec4) -> Self {
        Self(channels.into())
    }
}

impl From<Color> for Vec4 {
    fn from(color: Color) -> Self {
        color.0.into()
    }
}

impl FromStr for Color {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let digits: Option<Vec<u32>> =
            text.strip_prefix('#').and_then(|hex| hex.chars().map(|c| c.to_digit(16)).collect());
        let bytes: Vec<u32> = match digits {
            Some(digits) if matches!(digits.len(), 3 | 4) => digits.iter().map(|digit| digit * 17).collect(),
            Some(digits) if matches!(digits.len(), 6 | 8) => {
                digits.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect()
            }
            _ => {
                let forms = "\"#rrggbb\", \"#rrggbbaa\" or [r, g, b, a]";
                return Err(Diagnostic::error(format!("\"{text}\" is not a colour; write {forms}")));
            }
        };
        let channel = |i: usize| bytes.get(i).map_or(1.0, |&byte| byte as f32 / 255.0);
        Ok(Self([linear(channel(0)), linear(channel(1)), linear(channel(2)), channel(3)]))
    }
}

fn linear(srgb: f32) -> f32 {
    if srgb <= 0.04045 { srgb / 12.92 } else { libm::powf((srgb + 0.055) / 1.055, 2.4) }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ColorVisitor)
    }
}

struct ColorVisitor;

impl<'de> Visitor<'de> for ColorVisitor {
    type Value = Color;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a colour: [r, g, b], [r, g, b, a] or \"#rrggbb\"")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Color, E> {
        text.parse().map_err(|error: Diagnostic| E::custom(error.message()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Color, A::Error> {
        let (mut color, mut count) = (Color::BLACK, 0);
        while let Some(channel) = items.next_element::<f32>()? {
            if !(channel.is_finite() && channel >= 0.0) {
                return Err(A::Error::custom(format!("a colour's channels are 0 or more, not {channel}")));
            }
            *color.0.get_mut(count).ok_or_else(|| A::Error::invalid_length(count + 1, &self))? = channel;
            count += 1;
        }
        if count < 3 { Err(A::Error::invalid_length(count, &self)) } else { Ok(color) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hex_is_srgb_but_its_alpha_is_linear() {
        let Color([red, green, blue, alpha]) = "#FF800080".parse().unwrap();
        assert_eq!((red, blue, alpha), (1.0, 0.0, 128.0 / 255.0));
        assert!((green - 0.21586).abs() < 1e-4);
        assert_eq!("#f00".parse(), Ok(Color::rgb(1.0, 0.0, 0.0)));
    }

    #[test]
    fn other_text_is_not_a_colour() {
        for text in ["", "red", "#12345", "#ééé", "ffffff"] {
            assert!(text.parse::<Color>().is_err(), "{text}");
        }
    }
}
