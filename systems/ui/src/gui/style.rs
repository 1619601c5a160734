//! The small types in which a control's layout is written.

use glam::{Vec2, vec2};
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

impl Anchor {
    /// The place as fractions of a rectangle's size, from its top left corner.
    pub(super) fn fractions(self) -> Vec2 {
        match self {
            Self::TopLeft => vec2(0.0, 0.0),
            Self::Top => vec2(0.5, 0.0),
            Self::TopRight => vec2(1.0, 0.0),
            Self::Left => vec2(0.0, 0.5),
            Self::Center | Self::Fill => vec2(0.5, 0.5),
            Self::Right => vec2(1.0, 0.5),
            Self::BottomLeft => vec2(0.0, 1.0),
            Self::Bottom => vec2(0.5, 1.0),
            Self::BottomRight => vec2(1.0, 1.0),
        }
    }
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

impl Justify {
    /// The share of the spare room that goes before the first child.
    pub(super) fn fraction(self) -> f32 {
        match self {
            Self::Start | Self::SpaceBetween => 0.0,
            Self::Center => 0.5,
            Self::End => 1.0,
        }
    }
}

/// What becomes of children that do not fit in their parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Overflow {
    /// They reach out of it.
    #[default]
    Visible,
    /// They are cut off at its border.
    Clip,
    /// They are cut off, and the player can scroll to them. Only those near the view are laid out.
    Scroll,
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
    /// The number in it, whatever its unit.
    pub(super) fn number(self) -> f32 {
        match self {
            Self::Auto => 0.0,
            Self::Units(number) | Self::Percent(number) => number,
        }
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Some(text) = value.as_str() else { return single_number(value).map(Self::Units) };
        let text = text.trim();
        if text.eq_ignore_ascii_case("auto") {
            return Some(Self::Auto);
        }
        let percent = text.strip_suffix('%')?.trim().parse().ok()?;
        Some(Self::Percent(percent))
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
        Self::from_value(&value)
            .ok_or_else(|| D::Error::custom("expected a number, a percentage such as \"50%\", or \"auto\""))
    }
}

/// Lengths for the top, right, bottom and left. Files write one number, `[vertical, horizontal]`, or all four.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Edges(pub [f32; 4]);

impl<'de> Deserialize<'de> for Edges {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        match numbers(&value).as_deref() {
            Some(&[all]) => Ok(Self([all; 4])),
            Some(&[vertical, horizontal]) => Ok(Self([vertical, horizontal, vertical, horizontal])),
            Some(&[top, right, bottom, left]) => Ok(Self([top, right, bottom, left])),
            _ => Err(D::Error::custom("expected a number, [vertical, horizontal] or [top, right, bottom, left]")),
        }
    }
}

/// Reads a number, or `true` as 1 and `false` as 0.
pub(super) fn number_or_bool<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    let value = Value::deserialize(deserializer)?;
    if let Value::Bool(is_on) = value {
        return Ok(f32::from(is_on));
    }
    single_number(&value).ok_or_else(|| D::Error::custom("expected a number, true or false"))
}

/// Reads a number, alone or in a list of one.
fn single_number(value: &Value) -> Option<f32> {
    match numbers(value)?.as_slice() {
        &[number] => Some(number),
        _ => None,
    }
}
