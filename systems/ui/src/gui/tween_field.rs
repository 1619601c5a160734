//! The fields of a control that a tween can move, each as up to four numbers.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use tickstone_appearance::Color;

use super::control::{Control, ControlKind};
use super::style::{Edges, Length};
use crate::theme::{ACCENT, DEFAULT_FONT_SIZE};

/// Unused numbers are 0. A length's second is 1 if it is a percentage.
pub(super) type Lanes = [f32; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum TweenField {
    Visible,
    Value,
    Offset,
    FollowOffset,
    Width,
    Height,
    Grow,
    Margin,
    Padding,
    Gap,
    Color,
    Accent,
    Outline,
    Background,
    Border,
    BorderColor,
    Radius,
    Opacity,
    FontSize,
}

impl TweenField {
    pub const ALL: [Self; 19] = [
        Self::Visible,
        Self::Value,
        Self::Offset,
        Self::FollowOffset,
        Self::Width,
        Self::Height,
        Self::Grow,
        Self::Margin,
        Self::Padding,
        Self::Gap,
        Self::Color,
        Self::Accent,
        Self::Outline,
        Self::Background,
        Self::Border,
        Self::BorderColor,
        Self::Radius,
        Self::Opacity,
        Self::FontSize,
    ];

    /// Its numbers, unless it is unset or `"auto"`.
    pub fn get(self, control: &Control) -> Option<Lanes> {
        let one = |number| [number, 0.0, 0.0, 0.0];
        let length = |length| match length {
            Length::Auto => None,
            Length::Units(units) => Some(one(units)),
            Length::Percent(percent) => Some([percent, 1.0, 0.0, 0.0]),
        };
        Some(match self {
            Self::Visible => one(f32::from(control.visible)),
            Self::Value => one(control.value),
            Self::Offset => [control.offset.x, control.offset.y, 0.0, 0.0],
            Self::FollowOffset => control.follow_offset?.extend(0.0).to_array(),
            Self::Width => length(control.width)?,
            Self::Height => length(control.height)?,
            Self::Grow => one(control.grow),
            Self::Margin => control.margin.0,
            Self::Padding => control.padding?.0,
            Self::Gap => one(control.gap),
            Self::Color => control.color?.0,
            Self::Accent => control.accent?.0,
            Self::Outline => control.outline?.0,
            Self::Background => control.background?.0,
            Self::Border => one(control.border),
            Self::BorderColor => control.border_color?.0,
            Self::Radius => one(control.radius?),
            Self::Opacity => one(control.opacity),
            Self::FontSize => one(control.font_size?),
        })
    }

    /// A curve may overshoot, so numbers are kept within what the field takes.
    pub fn set(self, control: &mut Control, lanes: Lanes) {
        let positive = lanes.map(|number| if number < 0.0 { 0.0 } else { number });
        let length = if lanes[1] == 0.0 { Length::Units(positive[0]) } else { Length::Percent(positive[0]) };
        match self {
            // So it is visible all the way from or to being hidden.
            Self::Visible => control.visible = lanes[0] > 0.0,
            Self::Value => control.value = lanes[0],
            Self::Offset => control.offset = Vec2::from_slice(&lanes),
            Self::FollowOffset => control.follow_offset = Some(Vec3::from_slice(&lanes)),
            Self::Width => control.width = length,
            Self::Height => control.height = length,
            Self::Grow => control.grow = positive[0],
            Self::Margin => control.margin = Edges(lanes),
            Self::Padding => control.padding = Some(Edges(positive)),
            Self::Gap => control.gap = positive[0],
            Self::Color => control.color = Some(Color(positive)),
            Self::Accent => control.accent = Some(Color(positive)),
            Self::Outline => control.outline = Some(Color(positive)),
            Self::Background => control.background = Some(Color(positive)),
            Self::Border => control.border = positive[0],
            Self::BorderColor => control.border_color = Some(Color(positive)),
            Self::Radius => control.radius = Some(positive[0]),
            Self::Opacity => control.opacity = lanes[0].clamp(0.0, 1.0),
            Self::FontSize => control.font_size = Some(lanes[0].max(1.0)),
        }
    }
}

/// The last control of a lineage, with what it inherits or has by default in the fields that it leaves unset.
pub(super) fn as_shown(lineage: &[&Control]) -> Option<Control> {
    let control = lineage.last()?;
    let inherited = |field: fn(&Control) -> Option<Color>| lineage.iter().rev().find_map(|control| field(control));
    let em = lineage.iter().rev().find_map(|control| control.font_size).unwrap_or(DEFAULT_FONT_SIZE);
    let color = inherited(|control| control.color).unwrap_or(Color::WHITE);
    Some(Control {
        // An image's tint is not inherited.
        color: Some(if control.kind == ControlKind::Image { control.color.unwrap_or(Color::WHITE) } else { color }),
        accent: Some(inherited(|control| control.accent).unwrap_or(ACCENT)),
        outline: Some(inherited(|control| control.outline).unwrap_or(Color::CLEAR)),
        background: Some(control.background_or_default()),
        border_color: Some(control.border_color.unwrap_or(color)),
        font_size: Some(em),
        padding: Some(control.padding_or_default(em)),
        radius: Some(control.radius_or_default(em)),
        follow_offset: Some(control.follow_offset.unwrap_or_default()),
        ..control.without_children()
    })
}
