//! Shows a control's tooltip once the pointer or the focus has rested on it.

use glam::{Vec2, vec2};
use tickstone_appearance::Color;
use tickstone_sim::Sim;

use super::presenter::Presenter;
use super::target::Slot;
use crate::canvas::{Canvas, TextStyle};
use crate::gui::{DESIGN_SIZE, size_in_design_units};
use crate::rect::Rect;
use crate::text::TextOptions;
use crate::theme::{POPUP_BORDER_COLOR, POPUP_COLOR};

const DELAY_SECONDS: f64 = 0.5;
// In design units.
const FONT_SIZE: f32 = 17.0;
const MAX_TEXT_WIDTH: f32 = 340.0;
const PADDING: Vec2 = vec2(10.0, 6.0);
const GAP: f32 = 6.0;
/// About the size of the pointer's arrow, which a tooltip keeps clear of.
const POINTER_SIZE: Vec2 = vec2(0.0, 18.0);

impl Presenter {
    /// Notes that the pointer has moved, or that a key has acted on the focus.
    pub(super) fn turn_attention(&mut self, is_on_focus: bool) {
        self.attention.is_on_focus = is_on_focus;
        self.attention.since = self.seconds;
    }

    pub(super) fn paint_tooltip(&mut self, sim: &Sim) -> Option<Canvas> {
        let shown_before = self.attention.shown.take();
        let has_rested = self.seconds - self.attention.since >= DELAY_SECONDS;
        let is_busy = self.pressed.is_some() || self.gesture.is_some() || self.carried.is_some();
        if is_busy || !has_rested && shown_before.is_none() {
            return None;
        }

        let size = size_in_design_units(self.view.size, DESIGN_SIZE);
        let (slot, beside) = self.tooltip_source(sim, size / self.view.size)?;
        let text = self[slot].control.tooltip.clone();
        if !has_rested && shown_before.as_ref() != Some(&text) {
            return None;
        }

        let font = &self[slot].style.font;
        let options = TextOptions { max_width: Some(MAX_TEXT_WIDTH / FONT_SIZE), ..TextOptions::default() };
        let block = font.layout(&text, &options);
        let rect = place_beside(beside, block.size() * FONT_SIZE + 2.0 * PADDING, size);

        let mut canvas = Canvas::new(size);
        canvas.bordered(rect, PADDING.y, POPUP_COLOR, 1.0, POPUP_BORDER_COLOR);
        canvas.text_block(rect.min + PADDING, FONT_SIZE, font, &block, TextStyle::plain(Color::WHITE));
        self.attention.shown = Some(text);
        Some(canvas)
    }

    /// The control whose tooltip is due, and what that must not cover, in design units.
    fn tooltip_source(&self, sim: &Sim, units_per_pixel: Vec2) -> Option<(Slot, Rect)> {
        if !self.attention.is_on_focus {
            let slot = self.pick_control(sim, &|placed| !placed.control.tooltip.is_empty())?;
            return Some((slot, Rect::new(self.pointer? * units_per_pixel, POINTER_SIZE)));
        }
        let focused = self.focused_slot().filter(|&slot| self[slot].is_in_view())?;
        // Its own, or else that of the nearest control around it.
        let placed = &self.layouts[focused.layout].placed()[..=focused.index];
        let index = placed
            .iter()
            .rposition(|around| around.subtree_end > focused.index && !around.control.tooltip.is_empty())?;
        Some((Slot { index, ..focused }, self.pixels_of(sim, focused)?.scaled(units_per_pixel)))
    }
}

/// A rectangle of `size` below `beside`, or else above it, and within the screen.
fn place_beside(beside: Rect, size: Vec2, screen: Vec2) -> Rect {
    let below = beside.max.y + GAP;
    let top = if below + size.y <= screen.y { below } else { beside.min.y - GAP - size.y };
    Rect::new(vec2(beside.min.x, top).min(screen - size).max(Vec2::ZERO), size)
}
