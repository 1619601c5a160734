//! Hands each of the player's events to the pointer's or the keys' code, and turns the result into a command.

use tickstone_sim::Sim;

use super::event::{Response, UiEvent};
use super::presenter::Presenter;
use super::side::Side;
use super::target::Target;
use crate::activation::{Activation, can_be_used};
use crate::gui::ControlKind;

/// A [`Response`], before its activation has been checked and made a command.
pub(super) struct Reaction {
    pub consumed: bool,
    pub activation: Option<(Side, Activation)>,
}

impl Reaction {
    /// The event goes to the game, and does nothing here.
    pub const IGNORED: Self = Self::consumed_if(false);
    /// The event is kept from the game, and activates nothing.
    pub const CONSUMED: Self = Self::consumed_if(true);

    pub const fn consumed_if(consumed: bool) -> Self {
        Self { consumed, activation: None }
    }

    pub fn activate(side: Side, activation: Activation) -> Self {
        Self { consumed: true, activation: Some((side, activation)) }
    }

    pub fn into_response(self, sim: &Sim) -> Response {
        let mut response = Response { consumed: self.consumed, ..Response::default() };
        match self.activation {
            Some((Side::Shared, activation)) if can_be_used(sim, activation.entity()) => {
                response.command = Some(activation.into());
            }
            Some((Side::Local, activation)) => response.local_command = Some(activation.into()),
            _ => {}
        }
        response
    }
}

impl Presenter {
    pub(super) fn handle(&mut self, sim: &Sim, event: UiEvent) -> Response {
        let reaction = match event {
            UiEvent::PointerMoved(place) => self.move_pointer(sim, place),
            UiEvent::PointerLeft => {
                self.pointer = None;
                self.hovered = None;
                Reaction::IGNORED
            }
            UiEvent::PointerDown => self.pointer_down(sim),
            UiEvent::PointerUp => self.pointer_up(sim),
            UiEvent::Wheel(notches) => Reaction::consumed_if(self.turn_wheel(sim, notches)),
            UiEvent::Key(key) => self.press_keyboard_key(sim, key),
            UiEvent::PadButton(index) => self.press_pad_button(sim, index),
            UiEvent::PadAxis(axis, value) => self.move_pad_axis(sim, axis, value),
        };

        reaction.into_response(sim)
    }

    /// What a click on something does, whether the pointer or a key made it.
    pub(super) fn click(&mut self, sim: &Sim, target: Target) -> Reaction {
        let key = match target {
            Target::Control(key) => key,
            Target::Button3d(entity) => return Reaction::activate(Side::Shared, Activation::Click3d(entity)),
        };
        let Some(slot) = self.slot_of(&key) else { return Reaction::CONSUMED };
        match self[slot].control.kind {
            ControlKind::Button if self.open_dropdown().is_some() => self.choose_option(sim, &key),
            ControlKind::Button | ControlKind::Toggle => Reaction::activate(key.side, Activation::Click(key.id)),
            ControlKind::Dropdown => {
                self.show_options(sim, slot);
                Reaction::CONSUMED
            }
            _ => Reaction::CONSUMED,
        }
    }
}
