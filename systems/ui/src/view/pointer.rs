//! What the pointer's moves, presses and releases do.

use glam::Vec2;
use hecs::Entity;
use tickstone_sim::Sim;

use super::gesture::Gesture;
use super::input::Reaction;
use super::presenter::Presenter;
use super::side::Side;
use super::target::{Slot, Target};
use crate::activation::Activation;
use crate::gui::{ControlKind, DESIGN_SIZE};
use crate::gui3d::{Button3d, ButtonKind};

/// A press that moves further than this many design units is a drag, and no longer a click.
const DRAG_THRESHOLD: f32 = 8.0;

impl Presenter {
    pub(super) fn move_pointer(&mut self, sim: &Sim, place: Vec2) -> Reaction {
        if self.pointer.replace(place) != Some(place) {
            self.turn_attention(false);
        }
        self.decide_gesture(sim, place);
        self.scroll_with_gesture(sim);
        self.drag_selection(sim);
        let consumed = self.is_in_menu() || self.pressed.is_some() || self.gesture.is_some();
        Reaction { consumed, activation: self.drag_slider(sim) }
    }

    pub(super) fn pointer_down(&mut self, sim: &Sim) -> Reaction {
        self.focused = None;
        self.carried = None;
        self.gesture = None;
        self.turn_attention(false);
        self.pressed = self.pick(sim);
        if self.press_field(sim) {
            return Reaction::CONSUMED;
        }

        match self.pressed.clone() {
            Some(Target::Button3d(entity)) if is_touch_button(sim, entity) => self.click(sim, Target::Button3d(entity)),
            Some(Target::Button3d(_)) => Reaction::CONSUMED,
            Some(Target::Control(_)) if self.held_slider().is_some() => {
                Reaction { consumed: true, activation: self.drag_slider(sim) }
            }
            Some(Target::Control(_)) => {
                self.start_gesture(sim);
                Reaction::CONSUMED
            }
            None => {
                let was_in_menu = self.is_in_menu();
                self.hide_options(sim);
                Reaction::consumed_if(was_in_menu)
            }
        }
    }

    pub(super) fn pointer_up(&mut self, sim: &Sim) -> Reaction {
        let pressed = self.pressed.take();
        match (self.gesture.take(), pressed) {
            (Some(Gesture::Carry), _) => self.drop_carried(self.pick_drop_target(sim)),
            // A touch button has acted already, on the press.
            (_, Some(Target::Button3d(entity))) if is_touch_button(sim, entity) => Reaction::CONSUMED,
            (_, Some(target)) if self.pick(sim).as_ref() == Some(&target) => self.click(sim, target),
            // Only a release that ends a press on a control is consumed, or the game would see its button stick.
            (gesture, pressed) => Reaction::consumed_if(gesture.is_some() || pressed.is_some()),
        }
    }

    /// Finds what the pointer is over. Things can move under a pointer that is still, so each frame does this.
    pub(super) fn update_hover(&mut self, sim: &Sim) {
        self.hovered = match self.gesture {
            Some(Gesture::Carry) => self.pick_drop_target(sim).map(|slot| Target::Control(self.key_at(slot))),
            Some(Gesture::Pull { .. } | Gesture::Thumb { .. }) => None,
            Some(Gesture::Undecided { .. }) | None => self.pick(sim),
        };
    }

    /// Notes what the press on a control may turn into.
    fn start_gesture(&mut self, sim: &Sim) {
        let Some(start) = self.pointer else { return };
        if self.grab_scroll_bar(sim) {
            self.pressed = None;
            return;
        }
        let draggable = self.pick_control(sim, &|placed| placed.style.enabled && placed.control.is_draggable());
        let panel = self.pick_panel(sim);
        // A panel inside a thing that can be dragged is nearer to the pointer, and so has the first claim.
        let draggable = draggable.filter(|draggable| panel.is_none_or(|panel| panel.index <= draggable.index));

        let draggable = draggable.map(|slot| self.key_at(slot));
        let panel = panel.map(|slot| self.key_at(slot));
        self.gesture = Some(Gesture::Undecided { start, draggable, panel });
    }

    fn decide_gesture(&mut self, sim: &Sim, pointer: Vec2) {
        let Some(Gesture::Undecided { start, draggable, panel }) = &self.gesture else { return };
        let start = *start;
        let pixels_per_unit = (self.view.size / DESIGN_SIZE).min_element();
        if start.distance(pointer) <= DRAG_THRESHOLD * pixels_per_unit {
            return;
        }
        let draggable = draggable.as_ref().and_then(|key| self.slot_of(key));
        let Some(slot) = draggable.or_else(|| self.slot_of(panel.as_ref()?)) else { return };

        // The drag counts from where the button went down.
        self.pointer = Some(start);
        let held_point = self.pointer_in_gui(sim, &self.layouts[slot.layout]);
        self.pointer = Some(pointer);
        let Some(held_point) = held_point else { return };

        self.pressed = None;
        if draggable.is_some() {
            self.pick_up(slot, held_point);
            self.gesture = Some(Gesture::Carry);
        } else {
            self.gesture = Some(Gesture::Pull { panel: self.key_at(slot), last: held_point });
        }
    }

    fn held_slider(&self) -> Option<Slot> {
        let slot = self.slot_of(self.pressed.as_ref()?.as_control()?)?;
        (self[slot].control.kind == ControlKind::Slider).then_some(slot)
    }

    /// If a slider is held, moves it to the pointer.
    fn drag_slider(&self, sim: &Sim) -> Option<(Side, Activation)> {
        let slot = self.held_slider()?;
        let pointer = self.pointer_in_gui(sim, &self.layouts[slot.layout])?;

        let slider = &self[slot].control;
        let travel = self[slot].slider_travel();
        let value = slider.min + (slider.max - slider.min) * (pointer.x - travel.min.x) / travel.size().x;
        let key = self.key_at(slot);
        Some((key.side, Activation::Slide(key.id, slider.snapped(value))))
    }
}

fn is_touch_button(sim: &Sim, entity: Entity) -> bool {
    sim.world.get::<&Button3d>(entity).is_ok_and(|button| button.kind == ButtonKind::Touch)
}
