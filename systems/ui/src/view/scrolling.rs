//! The ways to scroll a panel: the wheel, its bar, a drag, the keys, the right stick, and the game's own request.

use glam::{Vec2, vec2};
use tickstone_sim::Sim;

use super::event::UiKey;
use super::gesture::Gesture;
use super::navigation::nearest_ahead;
use super::presenter::Presenter;
use super::target::{ControlKey, Slot, Target};
use crate::gui::{Control, ScrollBar, ScrollList};
use crate::rect::Rect;

// In ems of the panel's font.
const WHEEL_NOTCH: f32 = 3.0;
const ARROW_STEP: f32 = 2.0;
const STICK_SPEED: f32 = 50.0;
/// A carried control this near to a panel's edge scrolls it, at up to the speed below.
const CARRY_EDGE: f32 = 1.5;
const CARRY_SPEED: f32 = 30.0;
/// Every row that one event scrolls past is measured, so an event counts for no more notches than this.
const MAX_NOTCHES: f32 = 50.0;

impl Presenter {
    /// Returns whether the pointer is over something that scrolls.
    pub(super) fn turn_wheel(&mut self, sim: &Sim, notches: Vec2) -> bool {
        let Some(under_pointer) = self.pick_panel(sim).filter(|_| notches.is_finite()) else { return false };
        let notches = -notches.clamp(Vec2::splat(-MAX_NOTCHES), Vec2::splat(MAX_NOTCHES));
        // A list that has reached its end passes the wheel on to the one around it.
        for panel in self.panels_around(under_pointer) {
            // Most wheels turn only one way, which must serve for a row too.
            let is_row = self[panel].scroll.range.y == 0.0;
            let notches = if is_row { vec2(notches.element_sum(), 0.0) } else { notches };
            if self[panel].scroll.has_more_towards(notches) {
                self.scroll_by(sim, panel, notches * WHEEL_NOTCH * self[panel].style.font_size);
                break;
            }
        }
        true
    }

    /// The innermost panel under the pointer that has more than it shows.
    pub(super) fn pick_panel(&self, sim: &Sim) -> Option<Slot> {
        self.pick_control(sim, &|placed| placed.style.enabled && placed.scroll.overflows())
    }

    /// Takes hold of the bar under the pointer, if there is one. Beside its thumb, that first jumps to the pointer.
    pub(super) fn grab_scroll_bar(&mut self, sim: &Sim) -> bool {
        let Some(panel) = self.pick_panel(sim) else { return false };
        let Some(point) = self.pointer_in_gui(sim, &self.layouts[panel.layout]) else { return false };
        let Some(bar) = ScrollBar::all_of(&self[panel]).find(|bar| bar.track.contains(point)) else { return false };

        let is_on_thumb = bar.thumb.contains(point);
        let held = if is_on_thumb { point } else { bar.thumb.center() };
        let grip = (held - bar.thumb.min)[bar.axis];
        self.gesture = Some(Gesture::Thumb { panel: self.key_at(panel), axis: bar.axis, grip });
        if !is_on_thumb {
            self.scroll_with_gesture(sim);
        }
        true
    }

    /// Follows the pointer with the content or the thumb that it holds.
    pub(super) fn scroll_with_gesture(&mut self, sim: &Sim) {
        let Some(panel) = self.gesture.as_ref().and_then(|gesture| self.slot_of(gesture.panel()?)) else { return };
        let Some(point) = self.pointer_in_gui(sim, &self.layouts[panel.layout]).filter(|point| point.is_finite())
        else {
            return;
        };
        match self.gesture {
            Some(Gesture::Pull { ref mut last, .. }) => {
                let distance = std::mem::replace(last, point) - point;
                self.scroll_by(sim, panel, distance);
            }
            Some(Gesture::Thumb { axis, grip, .. }) => {
                if let Some(bar) = ScrollBar::of(&self[panel], axis) {
                    self.scroll_to(sim, panel, axis, bar.fraction_at(point[axis] - grip));
                }
            }
            _ => {}
        }
    }

    /// Takes the focus to the next control within the panels that scroll it, or else scrolls one of them a little.
    /// Returns false if all have come to their ends.
    pub(super) fn move_within_panels(&mut self, sim: &Sim, direction: Vec2) -> bool {
        let Some(focused) = self.focused_slot() else { return false };
        for panel in self.panels_around(focused) {
            let view = self[panel].content;
            let view_length = view.size().dot(direction.abs());
            // The focus does not jump over more than half a view of text. From the panel itself it enters at the edge.
            let (from, near) = if panel == focused {
                (edge_behind(view, direction), view)
            } else {
                (self[focused].rect, view.grown(view_length / 2.0))
            };
            let stops: Vec<_> = self.stops_inside(panel).filter(|&stop| self[stop].rect.overlaps(near)).collect();
            let rects: Vec<_> = stops.iter().map(|&stop| self[stop].rect).collect();
            if let Some(next) = nearest_ahead(&rects, from, direction) {
                self.focus_control(sim, self.key_at(stops[next]));
                return true;
            }

            if self[panel].scroll.has_more_towards(direction) {
                let key = self.key_at(panel);
                self.scroll_by(sim, panel, direction * (ARROW_STEP * self[panel].style.font_size).min(view_length));
                if self.focused_slot().is_none_or(|slot| !self[slot].is_in_view()) {
                    self.focused = Some(Target::Control(key));
                }
                return true;
            }
        }
        false
    }

    /// Does Page Up, Page Down, Home or End. Returns whether there is a panel for them.
    pub(super) fn turn_page(&mut self, sim: &Sim, key: UiKey) -> bool {
        self.bring_focus_back(sim);
        let Some(panel) = self.panel_for_keys() else { return false };
        let panel_key = self.key_at(panel);
        let focus_place = self.focus_place_in(panel);
        let view = self[panel].content;
        let axis = usize::from(self[panel].scroll.range.y > 0.0);
        let is_forwards = matches!(key, UiKey::PageDown | UiKey::End);
        let direction = Vec2::AXES[axis] * if is_forwards { 1.0 } else { -1.0 };

        let is_to_end = matches!(key, UiKey::Home | UiKey::End) || !self[panel].scroll.has_more_towards(direction);
        if is_to_end {
            self.scroll_to(sim, panel, axis, f32::from(is_forwards));
        } else {
            self.scroll_by(sim, panel, direction * view.size());
        }
        if let Some(place) = focus_place {
            let end = if is_forwards { view.max } else { view.min };
            self.focus_nearest(&panel_key, if is_to_end { end } else { place });
        }
        true
    }

    pub(super) fn scroll_with_stick(&mut self, sim: &Sim, seconds: f32) {
        if self.right_stick == Vec2::ZERO {
            return;
        }
        let Some(panel) = self.panel_for_keys() else { return };
        let panel_key = self.key_at(panel);
        let focus_place = self.focus_place_in(panel);
        // Squaring leaves most of the stick's travel for slow speeds.
        let speed = self.right_stick * self.right_stick.abs() * STICK_SPEED * self[panel].style.font_size;
        self.scroll_by(sim, panel, speed * seconds);

        let has_lost_focus = self.focused_slot().is_none_or(|slot| !self.is_wholly_shown(slot));
        if let Some(place) = focus_place.filter(|_| has_lost_focus) {
            self.focus_nearest(&panel_key, place);
        }
    }

    /// A control that the pointer carries to the edge of a panel scrolls it, so that it can be dropped further on.
    pub(super) fn scroll_while_carrying(&mut self, sim: &Sim, seconds: f32) {
        if self.carried.is_none() || self.gesture.is_none() {
            return;
        }
        let Some(panel) = self.pick_panel(sim) else { return };
        let Some(point) = self.pointer_in_gui(sim, &self.layouts[panel.layout]) else { return };

        let em = self[panel].style.font_size;
        let calm = self[panel].content.grown(-CARRY_EDGE * em);
        let depth = ((point - calm.max).max(Vec2::ZERO) + (point - calm.min).min(Vec2::ZERO)) / (CARRY_EDGE * em);
        if self[panel].scroll.has_more_towards(depth) {
            self.scroll_by(sim, panel, depth.clamp(Vec2::NEG_ONE, Vec2::ONE) * CARRY_SPEED * em * seconds);
        }
    }

    /// Scrolls, and moves the focus, as the game has asked. A request for a control that is hidden waits for it.
    pub(super) fn fulfil_requests(&mut self, sim: &Sim) {
        for index in 0..self.layouts.len() {
            let layout = &mut self.layouts[index];
            if *layout.source.gui.requests == layout.fulfilled {
                continue;
            }
            let requests = layout.source.gui.requests.clone();
            layout.fulfilled.scroll.retain(|panel, done| requests.scroll.get(panel) == Some(done));
            layout.fulfilled.focus.take_if(|done| requests.focus.as_ref() != Some(done));

            for (panel, request) in &requests.scroll {
                let layout = &self.layouts[index];
                if !layout.fulfilled.scroll.contains_key(panel)
                    && self.scroll_into_view(sim, &layout.key(&request.control))
                {
                    self.layouts[index].fulfilled.scroll.insert(panel.clone(), request.clone());
                }
            }
            if let Some(request) = &requests.focus
                && self.layouts[index].fulfilled.focus.is_none()
                && let key = self.layouts[index].key(&request.control)
                && self.is_reachable(&key, Control::responds)
            {
                self.focus_control(sim, key);
                self.layouts[index].fulfilled.focus = Some(request.clone());
            }
        }
    }

    /// Scrolls each panel around a control as little as it takes to show it. Returns false if it is not shown at all.
    pub(super) fn scroll_into_view(&mut self, sim: &Sim, key: &ControlKey) -> bool {
        let Some(layout) = self.layouts.iter().position(|layout| layout.has(key)) else { return false };
        let Some(index) = self.lay_out_towards(sim, layout, &key.id.name) else { return false };

        let gui = &mut self.layouts[layout];
        let mut rect = gui.placed()[index].rect;
        let mut next = gui.placed()[index].scrolled_by;
        while let Some(panel) = next {
            let view = gui.placed()[panel].content;
            // Of a control that is larger than the view, the start is shown.
            let distance = (rect.max - view.max).max(Vec2::ZERO).min(rect.min - view.min);
            if distance != Vec2::ZERO
                && let Some(list) = gui.list_mut(panel)
            {
                list.scroll_by(distance);
            }
            rect = rect.moved(-distance).intersection(view);
            next = gui.placed()[panel].scrolled_by;
        }
        self.arrange(sim);
        true
    }

    /// Makes each list on the way to a control jump near enough to lay it out, and returns its index.
    fn lay_out_towards(&mut self, sim: &Sim, layout: usize, name: &str) -> Option<usize> {
        if let Some(index) = self.layouts[layout].find(name) {
            return Some(index);
        }
        let (root, path) = self.layouts[layout].path_to(name)?;
        let lineage = root.along(&path);
        if !lineage.iter().all(|control| control.visible) {
            return None;
        }
        for (control, &child) in lineage.iter().zip(&path).filter(|(control, _)| control.scrolls()) {
            let gui = &mut self.layouts[layout];
            let panel = gui.find(&control.name)?;
            gui.list_mut(panel)?.jump_to_child(child);
            self.arrange(sim);
        }
        self.layouts[layout].find(name)
    }

    fn scroll_by(&mut self, sim: &Sim, panel: Slot, distance: Vec2) {
        self.change_list(sim, panel, &|list| list.scroll_by(distance));
    }

    fn scroll_to(&mut self, sim: &Sim, panel: Slot, axis: usize, fraction: f32) {
        let extent = self[panel].scroll;
        self.change_list(sim, panel, &|list| list.scroll_to(axis, fraction, extent));
    }

    fn change_list(&mut self, sim: &Sim, panel: Slot, change: &dyn Fn(&mut ScrollList)) {
        if let Some(list) = self.layouts[panel.layout].list_mut(panel.index) {
            change(list);
        }
        self.arrange(sim);
    }

    /// The panels that scroll a control and that no modal panel shuts out, from the nearest outwards.
    fn panels_around(&self, slot: Slot) -> Vec<Slot> {
        let layout = &self.layouts[slot.layout];
        let panels = layout.panels_around(slot.index).filter(|index| layout.reachable.contains(index));
        panels.map(|index| Slot { index, ..slot }).collect()
    }

    fn stops_inside(&self, panel: Slot) -> impl Iterator<Item = Slot> {
        let inside = panel.index + 1..self[panel].subtree_end;
        self.stops_in(panel.layout).filter(move |stop| inside.contains(&stop.index))
    }

    /// The nearest panel around the focus that has more than it shows, or else the first such panel of the open menu.
    fn panel_for_keys(&self) -> Option<Slot> {
        if let Some(focused) = self.focused_slot()
            && let Some(panel) = self.panels_around(focused).into_iter().find(|&panel| self[panel].scroll.overflows())
        {
            return Some(panel);
        }
        let layout = self.open_dropdown().or(self.open_menu())?;
        let (index, _) = self.layouts[layout].reachable_controls().find(|(_, placed)| placed.scroll.overflows())?;
        Some(Slot { layout, index })
    }

    /// The middle of the focused control, if that is the panel or lies in it.
    fn focus_place_in(&self, panel: Slot) -> Option<Vec2> {
        let focused = self.focused_slot().filter(|&focused| self.panels_around(focused).contains(&panel))?;
        Some(self[focused].rect.center())
    }

    /// Focuses the control of a panel that is wholly in view and nearest to `point`, or else the panel itself.
    fn focus_nearest(&mut self, panel: &ControlKey, point: Vec2) {
        let Some(panel) = self.slot_of(panel) else { return };
        let distance = |slot: Slot| self[slot].rect.center().distance_squared(point);
        let shown = self.stops_inside(panel).filter(|&stop| self.is_wholly_shown(stop));
        let nearest = shown.min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        self.focused = Some(Target::Control(self.key_at(nearest.unwrap_or(panel))));
    }

    fn is_wholly_shown(&self, slot: Slot) -> bool {
        // At the end of a list, rounding may leave the last row a little over the edge.
        const TOLERANCE: f32 = 0.1;
        (self[slot].rect.size() - self[slot].shown_rect().size()).max_element() < TOLERANCE
    }
}

/// A line just outside the side of `view` that `direction` points away from.
fn edge_behind(view: Rect, direction: Vec2) -> Rect {
    let along = view.size() * direction.abs();
    Rect::around(view.center() - direction * (along / 2.0 + 1.0), view.size() - along)
}
