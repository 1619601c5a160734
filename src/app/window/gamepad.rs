//! Gamepads, as the controls of the W3C standard layout. Every pad that is plugged in controls the local player.

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::{Axis, Button, EventType, Gilrs, GilrsBuilder};
use tickstone_sim::Control;

/// By W3C index.
const BUTTONS: [Button; 17] = [
    Button::South,
    Button::East,
    Button::West,
    Button::North,
    Button::LeftTrigger,
    Button::RightTrigger,
    Button::LeftTrigger2,
    Button::RightTrigger2,
    Button::Select,
    Button::Start,
    Button::LeftThumb,
    Button::RightThumb,
    Button::DPadUp,
    Button::DPadDown,
    Button::DPadLeft,
    Button::DPadRight,
    Button::Mode,
];
/// By W3C index, with the sign that makes down positive.
const STICKS: [(Axis, f32); 4] =
    [(Axis::LeftStickX, 1.0), (Axis::LeftStickY, -1.0), (Axis::RightStickX, 1.0), (Axis::RightStickY, -1.0)];
/// Buttons that are also the axes after the sticks.
const TRIGGERS: [Button; 2] = [Button::LeftTrigger2, Button::RightTrigger2];

pub(super) struct Gamepads(Option<Gilrs>);

impl Default for Gamepads {
    /// Where the system refuses access, there are no pads.
    fn default() -> Self {
        // The default filters have a dead zone of their own, which rescales.
        let builder = GilrsBuilder::new().with_default_filters(false).set_update_state(false);
        Self(builder.with_force_feedback(false).build().ok())
    }
}

impl Gamepads {
    /// Every control that has moved since the last call, with its new value, oldest first.
    pub(super) fn changes(&mut self) -> Vec<(Control, f32)> {
        let mut changes = Vec::new();
        let Some(gilrs) = &mut self.0 else { return changes };
        while let Some(event) = gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs) {
            gilrs.update(&event);
            match event.event {
                EventType::ButtonChanged(button, value, _) => changes.extend(button_changes(button, value)),
                EventType::AxisChanged(axis, value, _) => changes.extend(axis_change(axis, value)),
                EventType::Disconnected => {
                    // Whatever was held on the pad would otherwise stay held.
                    for button in BUTTONS {
                        changes.extend(button_changes(button, 0.0));
                    }
                    for (axis, _) in STICKS {
                        changes.extend(axis_change(axis, 0.0));
                    }
                }
                _ => {}
            }
        }
        changes
    }
}

/// A trigger changes both a button and an axis, and a button outside the standard layout changes nothing.
fn button_changes(button: Button, value: f32) -> Vec<(Control, f32)> {
    let mut changes = Vec::new();
    if let Some(index) = BUTTONS.iter().position(|known| *known == button) {
        changes.push((Control::PadButton(index as u8), value));
    }
    if let Some(index) = TRIGGERS.iter().position(|known| *known == button) {
        changes.push((Control::PadAxis((STICKS.len() + index) as u8), value));
    }
    changes
}

fn axis_change(axis: Axis, value: f32) -> Option<(Control, f32)> {
    let index = STICKS.iter().position(|(known, _)| *known == axis)?;
    Some((Control::PadAxis(index as u8), value * STICKS[index].1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_have_the_indices_and_signs_of_the_standard_layout() {
        let controls = |button| button_changes(button, 1.0).into_iter().map(|(control, _)| control).collect::<Vec<_>>();
        assert_eq!(controls(Button::West), [Control::PadButton(2)]);
        assert_eq!(controls(Button::LeftThumb), [Control::PadButton(10)]);
        assert_eq!(controls(Button::RightTrigger2), [Control::PadButton(7), Control::PadAxis(5)]);
        assert_eq!(controls(Button::Unknown), []);
        assert_eq!(axis_change(Axis::RightStickY, 0.5), Some((Control::PadAxis(3), -0.5)));
    }
}
