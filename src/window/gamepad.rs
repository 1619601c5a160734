//! Gamepads, as the controls of the W3C standard layout. Every pad that is plugged in speaks for the local player.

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
                EventType::ButtonChanged(button, value, _) => changes.extend(of_button(button, value)),
                EventType::AxisChanged(axis, value, _) => changes.extend(of_axis(axis, value)),
                EventType::Disconnected => {
                    changes.extend(BUTTONS.into_iter().flat_map(|button| of_button(button, 0.0)));
                    changes.extend(STICKS.into_iter().flat_map(|(axis, _)| of_axis(axis, 0.0)));
                }
                _ => {}
            }
        }
        changes
    }
}

fn of_button(button: Button, value: f32) -> impl Iterator<Item = (Control, f32)> {
    let place_in = |list: &[Button]| list.iter().position(|known| *known == button);
    let as_button = place_in(&BUTTONS).map(|index| Control::PadButton(index as u8));
    let as_axis = place_in(&TRIGGERS).map(|index| Control::PadAxis((STICKS.len() + index) as u8));
    as_button.into_iter().chain(as_axis).map(move |control| (control, value))
}

fn of_axis(axis: Axis, value: f32) -> Option<(Control, f32)> {
    let index = STICKS.iter().position(|(known, _)| *known == axis)?;
    Some((Control::PadAxis(index as u8), value * STICKS[index].1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_have_the_indices_and_signs_of_the_standard_layout() {
        let controls = |button| of_button(button, 1.0).map(|(control, _)| control).collect::<Vec<_>>();
        assert_eq!(controls(Button::West), [Control::PadButton(2)]);
        assert_eq!(controls(Button::LeftThumb), [Control::PadButton(10)]);
        assert_eq!(controls(Button::RightTrigger2), [Control::PadButton(7), Control::PadAxis(5)]);
        assert_eq!(controls(Button::Unknown), []);
        assert_eq!(of_axis(Axis::RightStickY, 0.5), Some((Control::PadAxis(3), -0.5)));
    }
}
