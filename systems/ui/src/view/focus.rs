//! Which control the keyboard and the gamepad act on.

use glam::Vec2;
use hecs::Entity;
use tickstone_sim::Sim;

use super::event::UiKey;
use super::navigation::next_focus;
use super::presenter::Presenter;
use super::target::{ControlKey, Slot, Target};
use crate::gui::Control;
use crate::rect::Rect;

impl Presenter {
    /// Drops the focus from a control that has gone, and gives it to the first control of a menu that has just opened.
    pub(super) fn update_focus(&mut self, sim: &Sim) {
        if let Some(target) = &self.focused
            && !self.can_keep_focus(sim, target)
        {
            self.focused = None;
        }
        if self.open_dropdown().is_some() {
            return;
        }

        // A panel that scrolls counts as a control here, so that scrolling it does not look like another menu.
        let first = self.open_menu().and_then(|layout| {
            let (index, _) = self.layouts[layout].reachable_controls().find(|(_, placed)| placed.is_usable())?;
            Some(Slot { layout, index })
        });
        let first_key = first.map(|slot| self.key_at(slot));
        if first_key != self.first_menu_control {
            self.first_menu_control = first_key;
            if self.focused.is_none()
                && let Some(Slot { layout, .. }) = first
            {
                let stop = self.stops_in(layout).find(|&slot| self[slot].is_in_view());
                self.focused = stop.map(|slot| Target::Control(self.key_at(slot)));
            }
        }
    }

    /// Gives a control the focus, and scrolls to it.
    pub(super) fn focus_control(&mut self, sim: &Sim, key: ControlKey) {
        self.scroll_into_view(sim, &key);
        self.focused = Some(Target::Control(key));
    }

    /// Scrolls back to the focused control, if the wheel or a bar has taken it out of view.
    pub(super) fn bring_focus_back(&mut self, sim: &Sim) {
        if let Some(Target::Control(key)) = self.focused.clone()
            && self.focused_slot().is_none_or(|slot| !self[slot].is_in_view())
        {
            self.scroll_into_view(sim, &key);
        }
    }

    pub(super) fn move_focus(&mut self, sim: &Sim, key: UiKey) {
        self.bring_focus_back(sim);
        if let Some(direction) = key.direction()
            && self.move_within_panels(sim, direction)
        {
            return;
        }

        let stops = self.tab_stops(sim, key);
        let rects: Vec<Rect> = stops.iter().map(|&(_, rect)| rect).collect();
        let current = stops.iter().position(|(target, _)| Some(target) == self.focused.as_ref());
        match next_focus(&rects, current, key).map(|index| stops[index].0.clone()) {
            Some(Target::Control(key)) => self.focus_control(sim, key),
            other => self.focused = other,
        }
    }

    /// The controls of a GUI that the focus can stop at, in the order of the file. While something is carried, those
    /// are the places that it can go.
    pub(super) fn stops_in(&self, layout: usize) -> impl Iterator<Item = Slot> {
        let gui = &self.layouts[layout];
        gui.reachable_controls()
            .filter(move |&(index, placed)| {
                if self.carried.is_some() {
                    return self.can_drop_on(gui, placed);
                }
                // A panel is a stop only if nothing in it is, since the focus scrolls it wherever that goes.
                let has_stops = || gui.placed()[index + 1..placed.subtree_end].iter().any(|inner| inner.is_usable());
                placed.control.is_interactive()
                    || placed.control.is_draggable()
                    || placed.scroll.overflows() && !has_stops()
            })
            .map(move |(index, _)| Slot { layout, index })
    }

    /// The pixels that the part of a control which is in view covers.
    ///
    /// Only the order matters, so a GUI on a mesh counts as a small upright picture around its entity.
    pub(super) fn pixels_of(&self, sim: &Sim, slot: Slot) -> Option<Rect> {
        let layout = &self.layouts[slot.layout];
        let area = if layout.is_fullscreen() {
            Rect::new(Vec2::ZERO, self.view.size)
        } else {
            self.pixels_around(sim, layout.source.owner?)?
        };
        Some(layout.to_pixels(self[slot].shown_rect(), area.size()).moved(area.min))
    }

    fn can_keep_focus(&self, sim: &Sim, target: &Target) -> bool {
        match target {
            Target::Control(key) => self.is_reachable(key, Control::needs_name),
            Target::Button3d(entity) => self.usable_buttons(sim).iter().any(|(usable, _)| usable == entity),
        }
    }

    /// Whether the player can get at a control, if need be by scrolling, and it `is_wanted`.
    pub(super) fn is_reachable(&self, key: &ControlKey, is_wanted: fn(&Control) -> bool) -> bool {
        if let Some(slot) = self.slot_of(key) {
            return is_wanted(&self[slot].control);
        }
        // It may be a row that is too far from the view to be laid out.
        let Some(layout) = self.layouts.iter().find(|layout| layout.has(key)) else { return false };
        let Some((root, path)) = layout.path_to(&key.id.name) else { return false };
        let lineage = root.along(&path);
        let is_reachable_panel =
            |control: &&Control| control.scrolls() && self.slot_of(&layout.key(&control.name)).is_some();
        lineage.iter().all(|control| control.visible && control.enabled)
            && lineage.last().is_some_and(|control| is_wanted(control))
            && lineage.iter().any(is_reachable_panel)
    }

    /// Everything that `key` may take the focus to, in the order of the Tab key, with its place in the picture.
    fn tab_stops(&self, sim: &Sim, key: UiKey) -> Vec<(Target, Rect)> {
        let focused = self.focused_slot();
        // The outermost panel that scrolls the focused control.
        let panel = focused.and_then(|slot| {
            let index = self.layouts[slot.layout].panels_around(slot.index).last()?;
            Some(Slot { index, ..slot })
        });
        let is_candidate = |slot: Slot| {
            let panel = panel.filter(|panel| {
                panel.layout == slot.layout && (panel.index..self[*panel].subtree_end).contains(&slot.index)
            });
            match (panel, key.direction()) {
                // Tab goes on to the rows that are out of view.
                (Some(_), None) => true,
                // An arrow has been through this panel already. To wrap round would land in the middle of its list.
                (Some(panel), Some(direction)) if self[panel].scroll.has_more_towards(-direction) => false,
                _ => self[slot].is_in_view(),
            }
        };

        let mut slots = Vec::new();
        for layout in 0..self.layouts.len() {
            slots.extend(self.stops_in(layout).filter(|&slot| is_candidate(slot)));
        }
        slots.extend(focused.filter(|focused| !slots.contains(focused)));
        slots.sort_by_key(|slot| (!self.layouts[slot.layout].is_fullscreen(), slot.layout, slot.index));

        let mut stops = Vec::new();
        for slot in slots {
            if let Some(rect) = self.pixels_of(sim, slot) {
                stops.push((Target::Control(self.key_at(slot)), rect));
            }
        }
        for (entity, _) in self.usable_buttons(sim) {
            if let Some(area) = self.pixels_around(sim, entity).filter(|_| self.carried.is_none()) {
                stops.push((Target::Button3d(entity), area));
            }
        }
        stops
    }

    /// A few pixels around an entity, if it is in the picture.
    fn pixels_around(&self, sim: &Sim, entity: Entity) -> Option<Rect> {
        let point = self.view.project(sim.world_position(entity)).filter(|&point| self.view.area.contains(point))?;
        Some(Rect::around(point * self.view.size, Vec2::splat(8.0)))
    }
}
