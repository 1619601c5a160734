//! Translates a control's layout fields into taffy's CSS flexbox style.

use taffy::prelude as css;

use super::control::{Control, ControlKind};
use super::style::{Align, Anchor, Direction, Edges, Justify, Length};

/// `em` is the control's font size.
pub(super) fn control_style(control: &Control, em: f32) -> css::Style {
    let default_padding = if control.kind == ControlKind::Button && !control.text.is_empty() {
        Edges([0.4 * em, em, 0.4 * em, em])
    } else {
        Edges::default()
    };
    // The box around an anchored control is a row. It stretches the height, but the width has to grow.
    let fills_width = control.anchor == Some(Anchor::Fill) && control.width == Length::Auto;
    let has_fixed_side = matches!(control.width, Length::Units(_)) || matches!(control.height, Length::Units(_));

    css::Style {
        position: css::Position::Relative,
        size: css::Size { width: dimension(control.width), height: dimension(control.height) },
        margin: sides(control.margin),
        padding: sides(control.padding.unwrap_or(default_padding)),
        border: sides(Edges([control.border; 4])),
        gap: css::length(control.gap),
        flex_grow: if fills_width { 1.0 } else { control.grow },
        flex_shrink: if has_fixed_side { 0.0 } else { 1.0 },
        flex_wrap: if control.wrap { css::FlexWrap::Wrap } else { css::FlexWrap::NoWrap },
        flex_direction: match control.direction {
            Direction::Column => css::FlexDirection::Column,
            Direction::Row => css::FlexDirection::Row,
        },
        align_items: match control.align {
            Align::Stretch => css::AlignItems::STRETCH,
            Align::Start => css::AlignItems::START,
            Align::Center => css::AlignItems::CENTER,
            Align::End => css::AlignItems::END,
        },
        justify_content: match control.justify {
            Justify::Start => css::JustifyContent::START,
            Justify::Center => css::JustifyContent::CENTER,
            Justify::End => css::JustifyContent::END,
            Justify::SpaceBetween => css::JustifyContent::SPACE_BETWEEN,
        },
        ..css::Style::default()
    }
}

/// An anchored control sits alone in a box that covers its parent, and is aligned within that.
pub(super) fn anchor_style(anchor: Anchor) -> css::Style {
    let justify_content = match anchor {
        Anchor::TopLeft | Anchor::Left | Anchor::BottomLeft | Anchor::Fill => css::JustifyContent::START,
        Anchor::Top | Anchor::Center | Anchor::Bottom => css::JustifyContent::CENTER,
        Anchor::TopRight | Anchor::Right | Anchor::BottomRight => css::JustifyContent::END,
    };
    let align_items = match anchor {
        Anchor::TopLeft | Anchor::Top | Anchor::TopRight => css::AlignItems::START,
        Anchor::Left | Anchor::Center | Anchor::Right => css::AlignItems::CENTER,
        Anchor::BottomLeft | Anchor::Bottom | Anchor::BottomRight => css::AlignItems::END,
        Anchor::Fill => css::AlignItems::STRETCH,
    };
    css::Style {
        position: css::Position::Absolute,
        inset: css::zero(),
        justify_content,
        align_items,
        ..css::Style::default()
    }
}

fn dimension(length: Length) -> css::Dimension {
    match length {
        Length::Auto => css::auto(),
        Length::Units(units) => css::length(units),
        Length::Percent(percent) => css::percent(percent / 100.0),
    }
}

fn sides<T: css::FromLength>(Edges([top, right, bottom, left]): Edges) -> css::Rect<T> {
    css::Rect { top: css::length(top), right: css::length(right), bottom: css::length(bottom), left: css::length(left) }
}
