//! The small types in which a control's layout is written.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tickstone_data::Value;
use tickstone_data::range::numbers;

/// A place in a parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Anchor {
    /// The top left corner.
    TopLeft,
    /// The middle of the top edge.
    Top,
    /// The top right corner.
    TopRight,
    /// The middle of the left edge.
    Left,
    /// The middle.
    Center,
    /// The middle of the right edge.
    Right,
    /// The bottom left corner.
    BottomLeft,
    /// The middle of the bottom edge.
    Bottom,
    /// The bottom right corner.
    BottomRight,
    /// All of it.
    Fill,
}

/// The way a panel's children follow each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Direction {
    /// From top to bottom.
    #[default]
    Column,
    /// From left to right.
    Row,
}

/// Where children lie across their panel's direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Align {
    /// From edge to edge, unless they have a size of their own.
    #[default]
    Stretch,
    /// At the left or top.
    Start,
    /// In the middle.
    Center,
    /// At the right or bottom.
    End,
}

/// Where children lie along their panel's direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Justify {
    /// Together at the left or top.
    #[default]
    Start,
    /// Together in the middle.
    Center,
    /// Together at the right or bottom.
    End,
    /// Spread from end to end.
    SpaceBetween,
}

/// A width or height. Files write `120`, `"50%"` or `"auto"`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Length {
    /// Whatever the content and the parent make it.
    #[default]
    Auto,
    /// In design units.
    Units(f32),
    /// In hundredths of the parent.
    Percent(f32),
}

impl Length {
    pub(super) fn number(self) -> f32 {
        match self {
            Self::Auto => 0.0,
            Self::Units(number) | Self::Percent(number) => number,
        }
    }
}

impl Serialize for Length {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Auto => serializer.serialize_str("auto"),
            Self::Units(units) => serializer.serialize_f32(units),
            Self::Percent(percent) => serializer.collect_str(&format_args!("{percent}%")),
        }
    }
}

impl<'de> Deserialize<'de> for Length {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let length = match (value.as_str().map(str::trim), numbers(&value).as_deref()) {
            (Some(text), _) if text.eq_ignore_ascii_case("auto") => Some(Self::Auto),
            (Some(text), _) => text.strip_suffix('%').and_then(|number| number.trim().parse().ok()).map(Self::Percent),
            (_, Some(&[units])) => Some(Self::Units(units)),
            _ => None,
        };
        length.ok_or_else(|| D::Error::custom("expected a number, a percentage such as \"50%\", or \"auto\""))
    }
}

/// Lengths for the top, right, bottom and left. Files write one number, `[vertical, horizontal]`, or all four.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Edges(pub [f32; 4]);

impl<'de> Deserialize<'de> for Edges {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match numbers(&Value::deserialize(deserializer)?) {
            Some(sides) if matches!(sides.len(), 1 | 2 | 4) => {
                Ok(Self(std::array::from_fn(|side| sides[side % sides.len()])))
            }
            _ => Err(D::Error::custom("expected a number, [vertical, horizontal] or [top, right, bottom, left]")),
        }
    }
}

pub(super) fn number_or_flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    let value = Value::deserialize(deserializer)?;
    match (&value, numbers(&value).as_deref()) {
        (&Value::Bool(on), _) => Ok(f32::from(on)),
        (_, Some(&[number])) => Ok(number),
        _ => Err(D::Error::custom("expected a number, true or false")),
    }
}
