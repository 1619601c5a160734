//! The colour type of interfaces and particles.

use std::fmt;
use std::str::FromStr;

use glam::{Vec3, Vec4};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use tickstone_assets::color_from_hex;
use tickstone_data::range::{MAX_LENGTH, within};
use tickstone_data::{Diagnostic, ValueError};

/// Linear red, green and blue, and an opacity. The channels are not premultiplied.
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

    /// Refuses NaN and a channel below 0. Deserialising accepts them, because a save must load whatever a game set.
    #[doc(hidden)]
    pub fn check(self, field: &str) -> Result<(), ValueError> {
        for channel in self.0 {
            within(field, channel, 0.0..=MAX_LENGTH)?;
        }
        Ok(())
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
        color_from_hex(text).map(Self::from).ok_or_else(|| {
            Diagnostic::error(format!(r##""{text}" is not a colour; write "#rrggbb", "#rrggbbaa" or [r, g, b, a]"##))
        })
    }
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
        // Black is opaque, so a colour of three numbers keeps an alpha of 1.
        let mut color = Color::BLACK;
        let mut count = 0;
        while let Some(channel) = items.next_element::<f32>()? {
            if count == color.0.len() {
                return Err(A::Error::invalid_length(count + 1, &self));
            }
            color.0[count] = channel;
            count += 1;
        }
        if count < 3 {
            return Err(A::Error::invalid_length(count, &self));
        }
        Ok(color)
    }
}
