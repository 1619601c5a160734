//! What pointer and key events do.

use tickstone_sim::{Binding, Device, Sim};

use super::{Presenter, Response, Target, UiEvent, UiKey};
use crate::gui::{can_be_used, slider_travel};
use crate::{Activation, Button3d, ButtonKind, ControlKind};

impl Presenter {
    pub(super) fn handle(&mut self, sim: &Sim, event: UiEvent) -> Response {
        let in_menu = self.menu_layout().is_some();
        let (consumed, activation) = match event {
            UiEvent::PointerMoved(place) => {
                self.pointer = Some(place);
                (in_menu || self.pressed.is_some(), self.drag(sim))
            }
            UiEvent::PointerLeft => {
                (self.pointer, self.hovered) = (None, None);
                (false, None)
            }
            UiEvent::PointerDown => {
                self.focused = None;
                self.pressed = self.pick(sim);
                let touch = self.pressed.clone().filter(|target| is_touch_button(sim, target));
                (in_menu || self.pressed.is_some(), touch.map(click).or_else(|| self.drag(sim)))
            }
            // Only the release of a press that was consumed is consumed, or the game would see its button stick.
            UiEvent::PointerUp => match self.pressed.take() {
                Some(target) => {
                    let is_click = self.pick(sim).as_ref() == Some(&target) && !is_touch_button(sim, &target);
                    (true, Some(target).filter(|target| is_click && !self.is_slider(target)).map(click))
                }
                None => (false, None),
            },
            UiEvent::Key(key) => self.press_key(sim, key, in_menu || matches!(key, UiKey::Next | UiKey::Previous)),
            UiEvent::PadButton(index) => match UiKey::from_pad_button(index) {
                Some(key) => self.press_key(sim, key, in_menu || !is_bound(sim, index)),
                None => (false, None),
            },
            // The game sees the stick all the same, or it would miss its return to the middle.
            UiEvent::PadAxis(index, value) => {
                (false, self.flick(index, value).filter(|_| in_menu).and_then(|key| self.press_key(sim, key, true).1))
            }
        };
        Response {
            consumed,
            command: activation.filter(|activation| can_be_used(sim, activation.entity())).map(Into::into),
        }
    }

    /// The arrow keys usually move the player, so outside a menu they may not take the focus, only move it.
    fn press_key(&mut self, sim: &Sim, key: UiKey, may_take_focus: bool) -> (bool, Option<Activation>) {
        let in_menu = self.menu_layout().is_some();
        match (key, self.focused.clone()) {
            (UiKey::Cancel, _) if in_menu => (false, None),
            (UiKey::Cancel, _) => (self.focused.take().is_some(), None),
            (UiKey::Activate, None) => (in_menu, None),
            (UiKey::Activate, Some(target)) => (true, Some(target).filter(|target| !self.is_slider(target)).map(click)),
            (UiKey::Left | UiKey::Right, Some(Target::Control(id))) if self.is_slider(&Target::Control(id.clone())) => {
                (true, Some(Activation::Nudge(id, if key == UiKey::Left { -1 } else { 1 })))
            }
            (_, None) if !may_take_focus => (false, None),
            _ => {
                self.move_focus(sim, key);
                (in_menu || self.focused.is_some(), None)
            }
        }
    }

    /// The key that the left stick stands for, once each time that it is pushed over.
    fn flick(&mut self, axis: u8, value: f32) -> Option<UiKey> {
        const PUSHED: f32 = 0.6;
        const RETURNED: f32 = 0.3;
        let side = self.stick_sides.get_mut(usize::from(axis))?;
        if value * *side < RETURNED {
            *side = 0.0;
        }
        (*side == 0.0 && value.abs() > PUSHED).then(|| {
            *side = value.signum();
            [[UiKey::Left, UiKey::Right], [UiKey::Up, UiKey::Down]][usize::from(axis)][usize::from(value > 0.0)]
        })
    }

    /// Moves the slider that is held to the pointer.
    fn drag(&self, sim: &Sim) -> Option<Activation> {
        let Some(Target::Control(id)) = &self.pressed else { return None };
        let (layout, placed) = self.usable(id).filter(|(_, placed)| placed.control.kind == ControlKind::Slider)?;
        let (point, travel, slider) = (self.pointer_in(sim, layout)?.0, slider_travel(placed), &placed.control);
        let value = slider.snapped(slider.min + (slider.max - slider.min) * (point.x - travel.min.x) / travel.size().x);
        Some(Activation::Slide(id.clone(), value))
    }

    fn is_slider(&self, target: &Target) -> bool {
        matches!(target, Target::Control(id) if self.usable(id).is_some_and(|(_, placed)| placed.control.kind == ControlKind::Slider))
    }
}

/// Whether the game has a use of its own for a gamepad's button.
fn is_bound(sim: &Sim, button: u8) -> bool {
    fn reads(binding: &Binding, button: u8) -> bool {
        let is_button = binding.device == Some(Device::Gamepad) && binding.control.eq_ignore_ascii_case("button");
        is_button && binding.index.unwrap_or(0) == button
            || binding.parts.values().flatten().any(|part| reads(part, button))
    }
    let live = sim.input.actions().filter(|(map, _)| sim.input.is_map_enabled(&map.name));
    live.flat_map(|(_, action)| action.bindings.iter()).any(|binding| reads(binding, button))
}

fn is_touch_button(sim: &Sim, target: &Target) -> bool {
    matches!(*target, Target::Button3d(entity) if sim.world.get::<&Button3d>(entity).is_ok_and(|button| button.kind == ButtonKind::Touch))
}

fn click(target: Target) -> Activation {
    match target {
        Target::Control(id) => Activation::Click(id),
        Target::Button3d(entity) => Activation::Click3d(entity),
    }
}
