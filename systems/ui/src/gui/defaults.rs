//! What each kind of control has for the fields that it leaves unset.

use tickstone_appearance::Color;

use super::control::{Control, ControlKind};
use super::style::Edges;
use crate::theme::{BUTTON_COLOR, FIELD_COLOR, TRACK_COLOR};

impl Control {
    /// `em` is its font size.
    pub(super) fn padding_or_default(&self, em: f32) -> Edges {
        self.padding.unwrap_or(match self.kind {
            ControlKind::Button if self.has_text() => Edges([0.4 * em, em, 0.4 * em, em]),
            ControlKind::Dropdown | ControlKind::TextField => Edges([0.4 * em, 0.6 * em, 0.4 * em, 0.6 * em]),
            _ => Edges::default(),
        })
    }

    /// `em` is its font size.
    pub(super) fn radius_or_default(&self, em: f32) -> f32 {
        // A nine-patch image brings its own corners.
        let is_rounded = (self.is_interactive() || self.kind == ControlKind::Progress) && self.slice.is_none();
        self.radius.unwrap_or(if is_rounded { 0.3 * em } else { 0.0 })
    }

    pub(super) fn background_or_default(&self) -> Color {
        self.background.unwrap_or(match self.kind {
            ControlKind::Button | ControlKind::Dropdown if self.image.is_none() => BUTTON_COLOR,
            ControlKind::TextField if self.image.is_none() => FIELD_COLOR,
            ControlKind::Progress => TRACK_COLOR,
            _ => Color::CLEAR,
        })
    }
}
