//! Translates a control's layout fields into taffy's CSS flexbox style.

use taffy::prelude as css;

use super::control::Control;
use super::style::{Align, Anchor, Direction, Edges, Justify, Length, Overflow};

/// The design units beside a scrolling panel's content in which its bar lies.
pub(super) const SCROLL_BAR_ROOM: f32 = 12.0;

/// How a control arranges its children.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Flow {
    direction: Direction,
    pub wrap: bool,
    pub gap: f32,
    align: Align,
    pub justify: Justify,
    /// 0 unless it is a grid.
    pub columns: usize,
}

impl Flow {
    pub fn of(control: &Control) -> Self {
        let Control { direction, wrap, gap, align, justify, columns, .. } = *control;
        if columns == 0 {
            return Self { direction, wrap, gap, align, justify, columns: 0 };
        }
        // A grid is a column of rows.
        Self { direction: Direction::Column, wrap: false, gap, align, justify, columns: columns as usize }
    }

    /// The axis along which more children take more room: 0 for X, and 1 for Y.
    pub fn axis(self) -> usize {
        usize::from((self.direction == Direction::Column) != self.wrap)
    }

    /// The style of a box that only arranges its children.
    pub fn style(self) -> css::Style {
        css::Style {
            position: css::Position::Relative,
            gap: css::length(self.gap),
            flex_wrap: if self.wrap { css::FlexWrap::Wrap } else { css::FlexWrap::NoWrap },
            flex_direction: match self.direction {
                Direction::Column => css::FlexDirection::Column,
                Direction::Row => css::FlexDirection::Row,
            },
            align_items: align_items(if self.columns > 0 { Align::Stretch } else { self.align }),
            justify_content: match self.justify {
                Justify::Start => css::JustifyContent::START,
                Justify::Center => css::JustifyContent::CENTER,
                Justify::End => css::JustifyContent::END,
                Justify::SpaceBetween => css::JustifyContent::SPACE_BETWEEN,
            },
            ..css::Style::default()
        }
    }

    pub fn grid_row_style(self) -> css::Style {
        css::Style { position: css::Position::Relative, gap: css::length(self.gap), ..css::Style::default() }
    }

    /// Cells share their row equally, whatever is in them.
    pub fn grid_cell_style(self) -> css::Style {
        css::Style {
            position: css::Position::Relative,
            flex_grow: 1.0,
            flex_basis: css::percent(1.0 / self.columns as f32),
            min_size: css::Size { width: css::zero(), height: css::auto() },
            flex_direction: css::FlexDirection::Column,
            align_items: align_items(self.align),
            justify_content: css::JustifyContent::CENTER,
            ..css::Style::default()
        }
    }
}

/// `em` is the control's font size.
pub(super) fn control_style(control: &Control, em: f32) -> css::Style {
    let flow = Flow::of(control);
    let mut padding = control.padding_or_default(em);
    if control.scrolls() {
        // The bar lies in the padding at the right, or at the bottom.
        let side = &mut padding.0[if flow.axis() == 1 { 1 } else { 2 }];
        *side = side.max(SCROLL_BAR_ROOM);
    }
    // The box around an anchored control is a row. It stretches the height, but the width has to grow.
    let fills_width = control.anchor == Some(Anchor::Fill) && control.width == Length::Auto;
    let has_fixed_side = matches!(control.width, Length::Units(_)) || matches!(control.height, Length::Units(_));
    let takes_room_left = control.scrolls() && control.grow > 0.0;

    css::Style {
        size: css::Size { width: dimension(control.width), height: dimension(control.height) },
        min_size: if control.overflow == Overflow::Visible { css::auto() } else { css::zero() },
        margin: sides(control.margin),
        padding: sides(padding),
        border: sides(Edges([control.border; 4])),
        flex_grow: if fills_width { 1.0 } else { control.grow },
        flex_shrink: if has_fixed_side && !takes_room_left { 0.0 } else { 1.0 },
        ..flow.style()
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

fn align_items(align: Align) -> css::AlignItems {
    match align {
        Align::Stretch => css::AlignItems::STRETCH,
        Align::Start => css::AlignItems::START,
        Align::Center => css::AlignItems::CENTER,
        Align::End => css::AlignItems::END,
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
