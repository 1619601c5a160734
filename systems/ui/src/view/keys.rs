//! What the keyboard and the gamepad do.

use tickstone_sim::{Binding, Device, Sim};

use super::event::UiKey;
use super::input::Reaction;
use super::presenter::Presenter;
use crate::activation::Activation;
use crate::gui::ControlKind;

// A stick counts as pushed beyond the first value, and as released below the second. The gap keeps one that trembles
// from repeating.
const STICK_PUSHED: f32 = 0.6;
const STICK_RELEASED: f32 = 0.3;

impl Presenter {
    pub(super) fn press_keyboard_key(&mut self, sim: &Sim, key: UiKey) -> Reaction {
        let key = if key == UiKey::Grab && !self.can_grab() { UiKey::Activate } else { key };
        // The arrow keys usually move the player, so outside a menu only Tab may take the focus.
        let may_take_focus = self.is_in_menu() || matches!(key, UiKey::Next | UiKey::Previous);
        self.press_key(sim, key, may_take_focus)
    }

    pub(super) fn press_pad_button(&mut self, sim: &Sim, index: u8) -> Reaction {
        match UiKey::from_pad_button(index) {
            Some(UiKey::Grab) if !self.can_grab() => Reaction::IGNORED,
            Some(key) => self.press_key(sim, key, self.is_in_menu() || !game_binds_button(sim, index)),
            None => Reaction::IGNORED,
        }
    }

    pub(super) fn move_pad_axis(&mut self, sim: &Sim, axis: u8, value: f32) -> Reaction {
        if matches!(axis, 2 | 3) {
            self.right_stick[usize::from(axis - 2)] =
                if value.abs() > STICK_RELEASED { value.clamp(-1.0, 1.0) } else { 0.0 };
        }
        let activation = match self.move_left_stick(axis, value) {
            Some(key) if self.is_in_menu() => self.press_key(sim, key, true).activation,
            _ => None,
        };
        // The game sees the stick all the same, or it would miss its return to the middle.
        Reaction { consumed: false, activation }
    }

    /// If nothing has the focus, a key that would move it does so only if it `may_take_focus`.
    fn press_key(&mut self, sim: &Sim, key: UiKey, may_take_focus: bool) -> Reaction {
        let reaction = match key {
            UiKey::Cancel => self.cancel(sim),
            UiKey::Activate | UiKey::Grab => self.activate(sim, key == UiKey::Grab),
            UiKey::PageUp | UiKey::PageDown | UiKey::Home | UiKey::End => {
                Reaction::consumed_if(self.turn_page(sim, key))
            }
            _ if self.focused.is_none() && !may_take_focus => Reaction::IGNORED,
            _ => self.nudge_slider(key).unwrap_or_else(|| {
                self.move_focus(sim, key);
                Reaction::consumed_if(self.is_in_menu() || self.focused.is_some())
            }),
        };
        if reaction.consumed {
            self.turn_attention(true);
        }
        reaction
    }

    /// Steps back from one thing: a drag, an open drop-down list, or the focus.
    fn cancel(&mut self, sim: &Sim) -> Reaction {
        if let Some(carried) = self.carried.take() {
            if self.gesture.is_none() {
                self.focus_control(sim, carried.key);
            }
            return Reaction::CONSUMED;
        }
        if let Some(list) = self.hide_options(sim) {
            self.focus_control(sim, list);
            return Reaction::CONSUMED;
        }
        // A menu keeps the focus, and the game gets the key so that it can close the menu.
        Reaction::consumed_if(!self.is_in_menu() && self.focused.take().is_some())
    }

    /// Clicks the focused control, picks it up, or drops what is carried on it.
    fn activate(&mut self, sim: &Sim, prefers_grab: bool) -> Reaction {
        self.bring_focus_back(sim);
        let Some(target) = self.focused.clone() else { return Reaction::consumed_if(self.is_in_menu()) };
        let slot = self.focused_slot();
        if self.carried.is_some() {
            return self.drop_carried(slot);
        }
        if let Some(slot) = slot
            && self[slot].control.is_draggable()
            && (prefers_grab || !self[slot].control.is_interactive())
        {
            // Held by a point off its middle, it leaves a part of each place that it is taken to in sight.
            let rect = self[slot].rect;
            self.pick_up(slot, rect.min + rect.size() * 0.3);
            return Reaction::CONSUMED;
        }
        match &self.edited {
            Some(field) => Reaction::activate(field.key.side, Activation::Submit(field.key.id.clone())),
            None => self.click(sim, target),
        }
    }

    fn can_grab(&self) -> bool {
        self.carried.is_some() || self.focused_slot().is_some_and(|slot| self[slot].control.is_draggable())
    }

    fn nudge_slider(&self, key: UiKey) -> Option<Reaction> {
        let steps = match key {
            UiKey::Left => -1,
            UiKey::Right => 1,
            _ => return None,
        };
        let slot = self.focused_slot().filter(|&slot| self[slot].control.kind == ControlKind::Slider)?;
        let slider = self.key_at(slot);
        Some(Reaction::activate(slider.side, Activation::Nudge(slider.id, steps)))
    }

    /// Takes an axis's new value. Returns the key that the left stick stands for, once each time that it is pushed.
    fn move_left_stick(&mut self, axis: u8, value: f32) -> Option<UiKey> {
        let held_side = self.stick_sides.get_mut(usize::from(axis))?;
        if value * *held_side < STICK_RELEASED {
            *held_side = 0.0;
        }
        let is_new_push = *held_side == 0.0 && value.abs() > STICK_PUSHED;
        if !is_new_push {
            return None;
        }
        *held_side = value.signum();

        let (negative, positive) = if axis == 0 { (UiKey::Left, UiKey::Right) } else { (UiKey::Up, UiKey::Down) };
        Some(if value > 0.0 { positive } else { negative })
    }
}

/// Whether an action in an enabled map reads this button of a gamepad.
fn game_binds_button(sim: &Sim, button: u8) -> bool {
    for (map, action) in sim.input.actions() {
        if sim.input.is_map_enabled(&map.name) && action.bindings.iter().any(|binding| reads_button(binding, button)) {
            return true;
        }
    }
    false
}

fn reads_button(binding: &Binding, button: u8) -> bool {
    let is_pad_button = binding.device == Some(Device::Gamepad) && binding.control.eq_ignore_ascii_case("button");
    if is_pad_button && binding.index.unwrap_or(0) == button {
        return true;
    }
    // A composite binding is made of others.
    binding.parts.values().flatten().any(|part| reads_button(part, button))
}
