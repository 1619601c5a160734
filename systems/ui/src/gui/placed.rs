//! A control with its place and its inherited style, and the size that its content needs.

use std::rc::Rc;
use std::sync::Arc;

use glam::{Vec2, vec2};
use taffy::{AvailableSpace, Size};
use tickstone_appearance::Color;

use super::control::{Control, ControlKind};
use crate::rect::Rect;
use crate::text::{Font, TextAlign, TextBlock, TextOptions};
use crate::theme::{ACCENT, DEFAULT_FONT_SIZE};

/// The width of a toggle's switch, in ems.
pub(super) const SWITCH_WIDTH: f32 = 1.8;
/// The ems from a toggle's left edge to its text.
const TOGGLE_TEXT_INDENT: f32 = SWITCH_WIDTH + 0.5;
/// The ems after a drop-down list's text in which its arrow lies.
pub(super) const ARROW_ROOM: f32 = 1.2;
/// The ems that a text field has room for, if its width is left to it.
const FIELD_WIDTH: f32 = 12.0;

/// A visible control in its place. A GUI's layout is a list of these, each before its descendants.
#[derive(Clone)]
pub(crate) struct PlacedControl {
    pub control: Arc<Control>,
    pub style: InheritedStyle,
    pub rect: Rect,
    /// `rect` without its border and padding.
    pub content: Rect,
    /// What the controls around it let it show in.
    pub clip: Rect,
    pub text: Rc<TextBlock>,
    pub image_size: Option<Vec2>,
    /// The content that a scrolling panel or a drop-down list has room for, if its size is left to it.
    pub natural_size: Vec2,
    /// How far a scrolling panel is scrolled.
    pub scroll: ScrollExtent,
    /// The index in the list of the nearest panel that it scrolls with.
    pub scrolled_by: Option<usize>,
    /// Whether it, or a control around it, follows an entity.
    pub is_following: bool,
    /// The index in the list after its last descendant.
    pub subtree_end: usize,
}

/// In design units, along X and Y. In a long list both are estimates, except at its ends.
#[derive(Clone, Copy, Default)]
pub(crate) struct ScrollExtent {
    /// How far the content has moved left and up.
    pub offset: Vec2,
    /// The greatest offset.
    pub range: Vec2,
}

impl ScrollExtent {
    /// Whether there is more content than room.
    pub fn overflows(self) -> bool {
        self.range.max_element() > 0.0
    }

    /// Whether more would come into view if the offset changed in this direction.
    pub fn has_more_towards(self, direction: Vec2) -> bool {
        let forwards = direction.cmpgt(Vec2::ZERO) & self.offset.cmplt(self.range);
        let backwards = direction.cmplt(Vec2::ZERO) & self.offset.cmpgt(Vec2::ZERO);
        (forwards | backwards).any()
    }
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

impl InheritedStyle {
    /// What a GUI's root inherits.
    pub(super) fn with_font(font: Rc<Font>) -> Self {
        Self {
            font,
            font_size: DEFAULT_FONT_SIZE,
            color: Color::WHITE,
            accent: ACCENT,
            outline: Color::CLEAR,
            opacity: 1.0,
            enabled: true,
        }
    }
}

impl PartialEq for InheritedStyle {
    fn eq(&self, other: &Self) -> bool {
        let Self { font, font_size, color, accent, outline, opacity, enabled } = self;
        Rc::ptr_eq(font, &other.font)
            && (*font_size, *opacity, *enabled) == (other.font_size, other.opacity, other.enabled)
            && (*color, *accent, *outline) == (other.color, other.accent, other.outline)
    }
}

impl PlacedControl {
    /// A control that has no place yet, and will be at `index` in its list.
    pub(super) fn new(control: &Arc<Control>, style: InheritedStyle, index: usize) -> Self {
        Self {
            control: control.clone(),
            style,
            rect: Rect::default(),
            content: Rect::default(),
            clip: Rect::EVERYWHERE,
            text: Rc::default(),
            image_size: None,
            natural_size: Vec2::ZERO,
            scroll: ScrollExtent::default(),
            scrolled_by: None,
            is_following: false,
            subtree_end: index + 1,
        }
    }

    pub fn moved(&self, by: Vec2) -> Self {
        Self { rect: self.rect.moved(by), content: self.content.moved(by), ..self.clone() }
    }

    /// The part of it that is not clipped away.
    pub fn shown_rect(&self) -> Rect {
        self.rect.intersection(self.clip)
    }

    pub fn is_in_view(&self) -> bool {
        self.clip == Rect::EVERYWHERE || self.rect.overlaps(self.clip)
    }

    /// Whether the player can press it, as far as it alone decides.
    pub fn is_usable(&self) -> bool {
        self.style.enabled && self.control.responds()
    }

    /// Whether anything but text is drawn of it.
    pub fn is_solid(&self) -> bool {
        let background = self.control.background_or_default();
        self.style.opacity > 0.0 && (background.alpha() > 0.0 || self.image_size.is_some())
    }

    /// The width before its text.
    pub fn text_indent(&self) -> f32 {
        if self.control.kind == ControlKind::Toggle { TOGGLE_TEXT_INDENT * self.style.font_size } else { 0.0 }
    }

    pub fn text_align(&self) -> TextAlign {
        let default = match self.control.kind {
            ControlKind::Text => TextAlign::start_of(&self.control.text, &self.control.spans),
            ControlKind::TextField => self.field_align(),
            ControlKind::Toggle | ControlKind::Dropdown => TextAlign::Left,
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
        if self.control.is_text_field() {
            return self.lay_out_field();
        }
        if self.control.kind == ControlKind::Dropdown {
            let shown = self.control.chosen().unwrap_or(&self.control.text);
            return self.style.font.layout(shown, &TextOptions::default());
        }
        let options = TextOptions {
            max_width: width.map(|width| (width - self.text_indent()) / self.style.font_size),
            align: self.text_align(),
            ..TextOptions::default()
        };
        self.style.font.layout_spans(&self.control.text, &self.control.spans, &options)
    }

    /// The size of its content, given the sides that are already decided.
    pub(super) fn measure(&self, known: Size<Option<f32>>, available: Size<AvailableSpace>) -> Vec2 {
        let em = self.style.font_size;
        let has_text = self.control.has_text();
        match (self.control.kind, self.image_size) {
            _ if self.control.scrolls() => {
                // It can do with any room, so it never keeps its parent from shrinking.
                let side = |natural: f32, available| match available {
                    AvailableSpace::Definite(room) => natural.min(room),
                    AvailableSpace::MinContent => 0.0,
                    AvailableSpace::MaxContent => natural,
                };
                vec2(side(self.natural_size.x, available.width), side(self.natural_size.y, available.height))
            }
            (ControlKind::Dropdown, _) => self.natural_size + Vec2::X * ARROW_ROOM * em,
            (ControlKind::TextField, _) => {
                // Its text scrolls, so it can do with less room.
                let width = if available.width == AvailableSpace::MinContent { 1.0 } else { FIELD_WIDTH };
                vec2(width, self.style.font.line_height()) * em
            }
            (ControlKind::Slider, _) => vec2(10.0, 1.2) * em,
            (ControlKind::Progress, _) if has_text => vec2(10.0, 1.3) * em,
            (ControlKind::Progress, _) => vec2(10.0, 0.6) * em,
            (ControlKind::Image | ControlKind::Button, Some(size)) if !has_text => measure_image(size, known),
            (ControlKind::Panel | ControlKind::Image, _) if !has_text => Vec2::ZERO,
            _ => self.measure_text(available.width),
        }
    }

    fn measure_text(&self, available_width: AvailableSpace) -> Vec2 {
        let em = self.style.font_size;
        let width = match available_width {
            AvailableSpace::Definite(width) => Some(width),
            AvailableSpace::MinContent => {
                let widest_word = self.style.font.widest_word(&self.control.text, &self.control.spans);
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
