//! A drop-down list: its size and arrow, and the controls that show its options while it is open.

use std::cmp::Reverse;
use std::sync::Arc;

use glam::{Vec2, vec2};

use super::control::{Control, ControlKind};
use super::flexbox::SCROLL_BAR_ROOM;
use super::placed::{ARROW_ROOM, InheritedStyle, PlacedControl};
use super::style::{Anchor, Edges, Length, Overflow};
use crate::canvas::Canvas;
use crate::rect::Rect;
use crate::text::{TextAlign, TextOptions};
use crate::theme::{FOCUS_RING_MARGIN, POPUP_BORDER_COLOR, POPUP_COLOR};

/// The name of the panel of options, and the start of theirs. No game gives a control such a name.
pub(super) const OPTIONS_PANEL: &str = "\0option";
/// The width of a list is that of the widest among this many of its longest options.
const MEASURED_OPTIONS: usize = 64;
/// More options than this scroll.
const SHOWN_OPTIONS: usize = 8;
/// Above and below an option, and beside it, in ems.
const OPTION_PADDING: [f32; 2] = [0.3, 0.5];
/// The design units between the edge of the panel and its options: a border, and room for the focus ring.
const PANEL_INSET: f32 = 1.0 + FOCUS_RING_MARGIN;

/// The options of an open list, as a modal GUI of buttons. So they scroll and take the focus as any others do.
pub(crate) struct OpenDropdown {
    /// The name of the drop-down list.
    pub name: Arc<str>,
    /// The list as it was when `root` was made, and its place.
    made_for: Option<(Arc<Control>, Rect)>,
    pub(super) root: Arc<Control>,
}

impl OpenDropdown {
    pub(super) fn new(name: Arc<str>) -> Self {
        Self { name, made_for: None, root: Arc::default() }
    }

    /// The name of the button for an option.
    pub fn option_name(index: usize) -> String {
        format!("{OPTIONS_PANEL} {index}")
    }

    /// The opposite of [`option_name`](Self::option_name).
    pub fn option_index(name: &str) -> Option<u32> {
        name.strip_prefix(OPTIONS_PANEL)?.trim_start().parse().ok()
    }

    /// Puts the options below the list, or above it if there is more room there in a GUI of this size.
    pub(super) fn update(&mut self, list: &PlacedControl, gui_size: Vec2) {
        if self.made_for.as_ref().is_some_and(|(old, rect)| Arc::ptr_eq(old, &list.control) && *rect == list.rect) {
            return;
        }
        self.made_for = Some((list.control.clone(), list.rect));

        let rect = options_rect(list, gui_size);
        let panel = Control {
            overflow: Overflow::Scroll,
            padding: Some(Edges([FOCUS_RING_MARGIN; 4])),
            background: Some(POPUP_COLOR),
            border: 1.0,
            border_color: Some(POPUP_BORDER_COLOR),
            radius: Some(0.3 * list.style.font_size),
            ..Control::new(ControlKind::Panel, OPTIONS_PANEL)
        };
        let panel = panel
            .with_anchor(Anchor::TopLeft, rect.min)
            .with_size(Length::Units(rect.size().x), Length::Units(rect.size().y))
            .with_children((0..list.control.options.len()).map(|index| option_button(list, index)));
        self.root = Arc::new(Control { modal: true, ..Control::default() }.with_children([panel]));
    }
}

fn options_rect(list: &PlacedControl, gui_size: Vec2) -> Rect {
    let em = list.style.font_size;
    let option_size = list.natural_size + vec2(OPTION_PADDING[1], OPTION_PADDING[0]) * 2.0 * em;
    let width = (option_size.x + 2.0 * PANEL_INSET + SCROLL_BAR_ROOM).max(list.rect.size().x).min(gui_size.x);
    let wanted_height = list.control.options.len().min(SHOWN_OPTIONS) as f32 * option_size.y + 2.0 * PANEL_INSET;

    let room_above = list.rect.min.y;
    let room_below = gui_size.y - list.rect.max.y;
    let is_below = room_below >= wanted_height.min(room_above);
    let height = wanted_height.min(if is_below { room_below } else { room_above }).max(0.0);
    let top = if is_below { list.rect.max.y } else { list.rect.min.y - height };
    Rect::new(vec2(list.rect.min.x.min(gui_size.x - width).max(0.0), top), vec2(width, height))
}

fn option_button(list: &PlacedControl, index: usize) -> Control {
    let [vertical, horizontal] = OPTION_PADDING.map(|ems| ems * list.style.font_size);
    let is_chosen = list.control.chosen().is_some() && list.control.value as usize == index;
    Control {
        text: list.control.options[index].clone(),
        // All are as high as the one with the tallest font, for which the panel is sized.
        height: Length::Units(list.natural_size.y + 2.0 * vertical),
        text_align: Some(TextAlign::Left),
        color: is_chosen.then_some(list.style.accent),
        background: Some(POPUP_COLOR),
        padding: Some(Edges([vertical, horizontal, vertical, horizontal])),
        ..Control::new(ControlKind::Button, OpenDropdown::option_name(index))
    }
}

/// The size of the widest text that a closed list may show, so that choosing does not change its width.
pub(super) fn widest_option(list: &Control, style: &InheritedStyle) -> Vec2 {
    let mut size = style.font.layout(&list.text, &TextOptions::default()).size();
    let mut options: Vec<_> = list.options.iter().collect();
    options.sort_by_key(|option| Reverse(option.len()));
    for option in options.into_iter().take(MEASURED_OPTIONS) {
        size = size.max(style.font.layout(option, &TextOptions::default()).size());
    }
    size * style.font_size
}

/// A chevron of overlapping dots, since a font may have no arrow and a canvas has no slanted lines.
pub(super) fn paint_arrow(canvas: &mut Canvas, list: &PlacedControl) {
    const DOTS_PER_ARM: i8 = 8;

    let em = list.style.font_size;
    let tip = vec2(list.content.max.x - ARROW_ROOM * em / 3.0, list.content.center().y + 0.15 * em);
    for dot in -DOTS_PER_ARM..=DOTS_PER_ARM {
        let along = 0.26 * em * f32::from(dot) / f32::from(DOTS_PER_ARM);
        canvas.fill(Rect::around(tip + vec2(along, -along.abs()), Vec2::splat(0.1 * em)), em, list.style.color);
    }
}
