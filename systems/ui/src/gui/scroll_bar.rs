//! The bars of a panel that scrolls.

use glam::Vec2;

use super::flexbox::SCROLL_BAR_ROOM;
use super::placed::PlacedControl;
use crate::canvas::Canvas;
use crate::rect::Rect;

// In design units.
const MIN_THUMB_LENGTH: f32 = 24.0;
const THUMB_INSET: f32 = 3.0;

#[derive(Clone, Copy)]
pub(crate) struct ScrollBar {
    /// 0 for the bar along the bottom, and 1 for that along the right.
    pub axis: usize,
    pub track: Rect,
    /// The part of the track that stands for what is in view.
    pub thumb: Rect,
}

impl ScrollBar {
    /// The bar along one axis of a panel, if there is anything to scroll to that way.
    pub fn of(panel: &PlacedControl, axis: usize) -> Option<Self> {
        let range = panel.scroll.range[axis];
        if range <= 0.0 {
            return None;
        }
        let mut track = panel.content;
        track.max[1 - axis] = panel.rect.max[1 - axis] - panel.control.border;
        track.min[1 - axis] = track.max[1 - axis] - SCROLL_BAR_ROOM;

        let length = track.size()[axis];
        let thumb_length = (length * length / (length + range)).max(MIN_THUMB_LENGTH.min(length / 2.0));
        let mut thumb = track;
        thumb.min[axis] += (length - thumb_length) * panel.scroll.offset[axis] / range;
        thumb.max[axis] = thumb.min[axis] + thumb_length;
        Some(Self { axis, track, thumb })
    }

    pub fn all_of(panel: &PlacedControl) -> impl Iterator<Item = Self> {
        [1, 0].into_iter().filter_map(|axis| Self::of(panel, axis))
    }

    /// The fraction of the way that the panel is scrolled when the thumb starts at this coordinate.
    pub fn fraction_at(self, thumb_start: f32) -> f32 {
        let travel = (self.track.size() - self.thumb.size())[self.axis];
        if travel > 0.0 { (thumb_start - self.track.min[self.axis]) / travel } else { 0.0 }
    }

    /// `is_held` is for a panel that the player is dragging.
    pub fn paint(self, canvas: &mut Canvas, panel: &PlacedControl, is_held: bool) {
        let mut inset = Vec2::ZERO;
        inset[1 - self.axis] = THUMB_INSET;
        let narrowed = |rect: Rect| Rect { min: rect.min + inset, max: rect.max - inset };

        let color = panel.style.color.faded(panel.style.opacity);
        canvas.fill(narrowed(self.track), SCROLL_BAR_ROOM, color.faded(0.08));
        canvas.fill(narrowed(self.thumb), SCROLL_BAR_ROOM, color.faded(if is_held { 0.8 } else { 0.45 }));
    }
}
