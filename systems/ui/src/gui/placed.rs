//! A control with its place and its inherited style, and the size that its content needs.

use std::rc::Rc;
use std::sync::Arc;

use glam::{Vec2, vec2};
use taffy::{AvailableSpace, Size};
use tickstone_appearance::Color;

use super::control::{Control, ControlKind};
use crate::rect::Rect;
use crate::text::{Font, TextAlign, TextBlock, TextOptions};

/// The width of a toggle's switch, in ems.
pub(super) const SWITCH_WIDTH: f32 = 1.8;
/// The ems from a toggle's left edge to its text.
const TOGGLE_TEXT_INDENT: f32 = SWITCH_WIDTH + 0.5;

/// A visible control in its place. A GUI's layout is a list of these, each before its descendants.
pub(crate) struct PlacedControl {
    pub control: Arc<Control>,
    pub style: InheritedStyle,
    pub rect: Rect,
    /// `rect` without its border and padding.
    pub content: Rect,
    pub text: TextBlock,
    pub image_size: Option<Vec2>,
    /// The index in the list after its last descendant.
    pub subtree_end: usize,
}

/// What a control takes from its parent unless it has its own.
#[derive(Clone)]
pub(crate) struct InheritedStyle {
    pub font: Rc<Font>,
    pub font_size: f32,
    pub color: Color,
    pub accent: Color,
    pub outline: Color,
    pub opacity: f32,
    pub enabled: bool,
}

impl PlacedControl {
    /// The width before its text.
    pub fn text_indent(&self) -> f32 {
        if self.control.kind == ControlKind::Toggle { TOGGLE_TEXT_INDENT * self.style.font_size } else { 0.0 }
    }

    pub fn text_align(&self) -> TextAlign {
        let default = match self.control.kind {
            ControlKind::Text | ControlKind::Toggle => TextAlign::Left,
            _ => TextAlign::Center,
        };
        self.control.text_align.unwrap_or(default)
    }

    /// The rectangle along which the middle of a slider's knob moves. Its height is the knob's.
    pub fn slider_travel(&self) -> Rect {
        let knob_size = self.content.size().min_element().min(self.style.font_size);
        Rect::around(self.content.center(), vec2(self.content.size().x - knob_size, knob_size))
    }

    /// Lays its text out for content of this width, or with no wrapping.
    pub(super) fn lay_out_text(&self, width: Option<f32>) -> TextBlock {
        let options = TextOptions {
            max_width: width.map(|width| (width - self.text_indent()) / self.style.font_size),
            align: self.text_align(),
            ..TextOptions::default()
        };
        self.style.font.layout(&self.control.text, &options)
    }

    /// The size of its content, given the sides that are already decided.
    pub(super) fn measure(&self, known: Size<Option<f32>>, available_width: AvailableSpace) -> Vec2 {
        let em = self.style.font_size;
        let has_text = !self.control.text.is_empty();
        match (self.control.kind, self.image_size) {
            (ControlKind::Slider, _) => vec2(10.0, 1.2) * em,
            (ControlKind::Progress, _) if has_text => vec2(10.0, 1.3) * em,
            (ControlKind::Progress, _) => vec2(10.0, 0.6) * em,
            (ControlKind::Image | ControlKind::Button, Some(size)) if !has_text => measure_image(size, known),
            (ControlKind::Panel | ControlKind::Image, _) if !has_text => Vec2::ZERO,
            _ => self.measure_text(available_width),
        }
    }

    fn measure_text(&self, available_width: AvailableSpace) -> Vec2 {
        let em = self.style.font_size;
        let width = match available_width {
            AvailableSpace::Definite(width) => Some(width),
            AvailableSpace::MinContent => {
                let widest_word = self.style.font.widest_word(&self.control.text);
                Some(widest_word * em + self.text_indent())
            }
            AvailableSpace::MaxContent => None,
        };
        self.lay_out_text(width).size() * em + Vec2::X * self.text_indent()
    }
}

/// An image keeps its proportions, so one known side decides the other.
fn measure_image(image_size: Vec2, known: Size<Option<f32>>) -> Vec2 {
    if let Some(width) = known.width {
        image_size * (width / image_size.x)
    } else if let Some(height) = known.height {
        image_size * (height / image_size.y)
    } else {
        image_size
    }
}
