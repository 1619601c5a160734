//! What pointer, key and gamepad events do.

use tickstone_sim::{Binding, Device, Sim};

use super::event::{Response, UiEvent, UiKey};
use super::presenter::Presenter;
use super::side::Side;
use super::target::{ControlKey, Target};
use crate::activation::{Activation, can_be_used};
use crate::gui::ControlKind;
use crate::gui3d::{Button3d, ButtonKind};

// A stick counts as pushed beyond the first value, and as released below the second. The gap keeps one that trembles
// from repeating.
const STICK_PUSHED: f32 = 0.6;
const STICK_RELEASED: f32 = 0.3;

/// A [`Response`], before its activation has been checked and made a command.
struct Reaction {
    consumed: bool,
    activation: Option<(Side, Activation)>,
}

impl Reaction {
    /// The event goes to the game, and does nothing here.
    const IGNORED: Self = Self { consumed: false, activation: None };
    /// The event is kept from the game, and activates nothing.
    const CONSUMED: Self = Self { consumed: true, activation: None };

    fn activate(side: Side, activation: Activation) -> Self {
        Self { consumed: true, activation: Some((side, activation)) }
    }

    fn click(target: Target) -> Self {
        match target {
            Target::Control(key) => Self::activate(key.side, Activation::Click(key.id)),
            Target::Button3d(entity) => Self::activate(Side::Shared, Activation::Click3d(entity)),
        }
    }
}

impl Presenter {
    pub(super) fn handle(&mut self, sim: &Sim, event: UiEvent) -> Response {
        let reaction = self.react(sim, event);
        let mut response = Response { consumed: reaction.consumed, ..Response::default() };
        match reaction.activation {
            Some((Side::Shared, activation)) if can_be_used(sim, activation.entity()) => {
                response.command = Some(activation.into());
            }
            Some((Side::Local, activation)) => response.local_command = Some(activation.into()),
            _ => {}
        }
        response
    }

    fn react(&mut self, sim: &Sim, event: UiEvent) -> Reaction {
        let in_menu = self.open_menu().is_some();
        match event {
            UiEvent::PointerMoved(place) => {
                self.pointer = Some(place);
                Reaction { consumed: in_menu || self.pressed.is_some(), activation: self.drag_slider(sim) }
            }
            UiEvent::PointerLeft => {
                self.pointer = None;
                self.hovered = None;
                Reaction::IGNORED
            }
            UiEvent::PointerDown => self.pointer_down(sim, in_menu),
            UiEvent::PointerUp => self.pointer_up(sim),
            UiEvent::Wheel(_) => Reaction::IGNORED,
            UiEvent::Key(key) => {
                // The arrow keys usually move the player, so outside a menu only Tab may take the focus.
                let may_take_focus = in_menu || matches!(key, UiKey::Next | UiKey::Previous);
                self.press_key(sim, key, may_take_focus)
            }
            UiEvent::PadButton(index) => {
                let Some(key) = UiKey::from_pad_button(index) else { return Reaction::IGNORED };
                let may_take_focus = in_menu || !game_binds_button(sim, index);
                self.press_key(sim, key, may_take_focus)
            }
            UiEvent::PadAxis(axis, value) => {
                let activation = match self.move_stick(axis, value) {
                    Some(key) if in_menu => self.press_key(sim, key, true).activation,
                    _ => None,
                };
                // The game sees the stick all the same, or it would miss its return to the middle.
                Reaction { consumed: false, activation }
            }
        }
    }

    fn pointer_down(&mut self, sim: &Sim, in_menu: bool) -> Reaction {
        self.focused = None;
        self.pressed = self.pick(sim);
        match &self.pressed {
            Some(target) if is_touch_button(sim, target) => Reaction::click(target.clone()),
            Some(_) => Reaction { consumed: true, activation: self.drag_slider(sim) },
            None if in_menu => Reaction::CONSUMED,
            None => Reaction::IGNORED,
        }
    }

    fn pointer_up(&mut self, sim: &Sim) -> Reaction {
        // Only a release that ends a press on a control is consumed, or the game would see its button stick.
        let Some(target) = self.pressed.take() else { return Reaction::IGNORED };

        // Touch buttons and sliders have acted already, while the button was down.
        let is_still_over_target = self.pick(sim).as_ref() == Some(&target);
        if is_still_over_target && !is_touch_button(sim, &target) && self.as_slider(&target).is_none() {
            Reaction::click(target)
        } else {
            Reaction::CONSUMED
        }
    }

    /// If nothing has the focus, a key that would move it does so only if it `may_take_focus`.
    fn press_key(&mut self, sim: &Sim, key: UiKey, may_take_focus: bool) -> Reaction {
        let in_menu = self.open_menu().is_some();
        let focused_slider = self.focused.as_ref().and_then(|target| self.as_slider(target)).cloned();

        match (key, focused_slider) {
            // A menu keeps the focus, and the game gets the key so that it can close the menu.
            (UiKey::Cancel, _) if in_menu => Reaction::IGNORED,
            (UiKey::Cancel, _) => {
                let had_focus = self.focused.is_some();
                self.focused = None;
                Reaction { consumed: had_focus, activation: None }
            }
            (UiKey::Activate, Some(_)) => Reaction::CONSUMED,
            (UiKey::Activate, None) => match &self.focused {
                Some(target) => Reaction::click(target.clone()),
                None => Reaction { consumed: in_menu, activation: None },
            },
            (UiKey::Left, Some(slider)) => Reaction::activate(slider.side, Activation::Nudge(slider.id, -1)),
            (UiKey::Right, Some(slider)) => Reaction::activate(slider.side, Activation::Nudge(slider.id, 1)),
            _ if self.focused.is_none() && !may_take_focus => Reaction::IGNORED,
            _ => {
                self.move_focus(sim, key);
                Reaction { consumed: in_menu || self.focused.is_some(), activation: None }
            }
        }
    }

    /// Takes an axis's new value. Returns the key that the left stick stands for, once each time that it is pushed.
    fn move_stick(&mut self, axis: u8, value: f32) -> Option<UiKey> {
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

    /// If a slider is held, moves it to the pointer.
    fn drag_slider(&self, sim: &Sim) -> Option<(Side, Activation)> {
        let key = self.as_slider(self.pressed.as_ref()?)?;
        let (layout, placed) = self.find_usable(key)?;
        let pointer = self.pointer_in_gui(sim, layout)?;

        let slider = &placed.control;
        let travel = placed.slider_travel();
        let value = slider.min + (slider.max - slider.min) * (pointer.x - travel.min.x) / travel.size().x;
        Some((key.side, Activation::Slide(key.id.clone(), slider.snapped(value))))
    }

    /// The target's id, if it is a slider that responds.
    fn as_slider<'a>(&self, target: &'a Target) -> Option<&'a ControlKey> {
        let Target::Control(id) = target else { return None };
        let (_, placed) = self.find_usable(id)?;
        if placed.control.kind == ControlKind::Slider { Some(id) } else { None }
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

fn is_touch_button(sim: &Sim, target: &Target) -> bool {
    let Target::Button3d(entity) = *target else { return false };
    sim.world.get::<&Button3d>(entity).is_ok_and(|button| button.kind == ButtonKind::Touch)
}
