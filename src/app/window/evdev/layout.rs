//! From the kernel's names for a pad's controls to the W3C standard layout.

use std::ops::RangeInclusive;

use evdevil::event::{Abs, EventKind, InputEvent, Key, KeyState};
use tickstone_sim::Control;

/// By W3C index.
const BUTTONS: [Key; 17] = [
    Key::BTN_SOUTH,
    Key::BTN_EAST,
    Key::BTN_WEST,
    Key::BTN_NORTH,
    Key::BTN_TL,
    Key::BTN_TR,
    Key::BTN_TL2,
    Key::BTN_TR2,
    Key::BTN_SELECT,
    Key::BTN_START,
    Key::BTN_THUMBL,
    Key::BTN_THUMBR,
    Key::BTN_DPAD_UP,
    Key::BTN_DPAD_DOWN,
    Key::BTN_DPAD_LEFT,
    Key::BTN_DPAD_RIGHT,
    Key::BTN_MODE,
];
// W3C indices. The right trigger follows the left.
const WEST: usize = 2;
const NORTH: usize = 3;
const LEFT_TRIGGER: u8 = 6;
const UP: u8 = 12;
const LEFT: u8 = 14;
const LEFT_TRIGGER_AXIS: u8 = 4;

/// Sony and Nintendo, whose drivers name the face buttons by their places. The others go by an Xbox pad's letters, and
/// the kernel's code for X is the same as for north.
const VENDORS_BY_PLACE: [u16; 2] = [0x054c, 0x057e];

/// What a device says that it has.
pub(super) struct Capabilities {
    pub(super) vendor: u16,
    pub(super) keys: Vec<Key>,
    pub(super) axes: Vec<(Abs, RangeInclusive<i32>)>,
}

impl Capabilities {
    fn range(&self, axis: Abs) -> Option<RangeInclusive<i32>> {
        let (_, range) = self.axes.iter().find(|(known, range)| *known == axis && range.start() < range.end())?;
        Some(range.clone())
    }

    fn has_both(&self, axes: [Abs; 2]) -> bool {
        axes.iter().all(|axis| self.range(*axis).is_some())
    }
}

/// What an axis is for.
#[derive(Clone, Copy)]
enum Role {
    /// With its W3C index.
    Stick(u8),
    /// 0 is the left, and 1 the right.
    Trigger(u8),
    /// Two buttons of the d-pad: this one at the negative end, and the next at the positive.
    Hat(u8),
}

pub(super) struct Layout {
    buttons: [Key; BUTTONS.len()],
    axes: Vec<(Abs, RangeInclusive<i32>, Role)>,
}

impl Layout {
    /// Returns `None` unless the device is a gamepad.
    pub(super) fn of(device: &Capabilities) -> Option<Self> {
        if !device.keys.contains(&Key::BTN_GAMEPAD) {
            return None;
        }
        let mut buttons = BUTTONS;
        if !VENDORS_BY_PLACE.contains(&device.vendor) {
            buttons.swap(WEST, NORTH);
        }

        // A pad with no driver of its own, such as an Xbox pad on Bluetooth, has its right stick on Z and RZ.
        let (pedals, z_axes, r_axes) = ([Abs::BRAKE, Abs::GAS], [Abs::Z, Abs::RZ], [Abs::RX, Abs::RY]);
        let (right_stick, triggers) = if device.has_both(z_axes) && !device.has_both(r_axes) {
            (z_axes, pedals)
        } else if device.has_both(z_axes) {
            (r_axes, z_axes)
        } else {
            (r_axes, [Abs::HAT2Y, Abs::HAT2X])
        };
        let roles = [
            (Abs::X, Role::Stick(0)),
            (Abs::Y, Role::Stick(1)),
            (right_stick[0], Role::Stick(2)),
            (right_stick[1], Role::Stick(3)),
            (triggers[0], Role::Trigger(0)),
            (triggers[1], Role::Trigger(1)),
            (Abs::HAT0X, Role::Hat(LEFT)),
            (Abs::HAT0Y, Role::Hat(UP)),
        ];

        let mut axes = Vec::new();
        for (axis, role) in roles {
            // A Steam pad's touchpad is a hat too, with a far greater range.
            if let Some(range) = device.range(axis)
                && (!matches!(role, Role::Hat(_)) || range == (-1..=1))
            {
                axes.push((axis, range, role));
            }
        }
        Some(Self { buttons, axes })
    }

    /// Adds the controls that `event` changes, with their new values.
    pub(super) fn translate(&self, event: InputEvent, changes: &mut Vec<(Control, f32)>) {
        match event.kind() {
            EventKind::Key(event) => self.press(event.key(), f32::from(event.state() != KeyState::RELEASED), changes),
            EventKind::Abs(event) => self.tilt(event.abs(), event.value(), changes),
            _ => {}
        }
    }

    /// Whatever was held on an unplugged pad would otherwise stay held.
    pub(super) fn release_all(changes: &mut Vec<(Control, f32)>) {
        changes.extend((0..BUTTONS.len() as u8).map(|index| (Control::PadButton(index), 0.0)));
        changes.extend((0..LEFT_TRIGGER_AXIS + 2).map(|index| (Control::PadAxis(index), 0.0)));
    }

    fn press(&self, key: Key, value: f32, changes: &mut Vec<(Control, f32)>) {
        // An Xbox pad on Bluetooth may send these two as a browser's keys.
        let key = match key {
            Key::KEY_BACK => Key::BTN_SELECT,
            Key::KEY_HOMEPAGE => Key::BTN_MODE,
            key => key,
        };
        let Some(index) = self.buttons.iter().position(|known| *known == key) else { return };
        if !matches!(key, Key::BTN_TL2 | Key::BTN_TR2) {
            changes.push((Control::PadButton(index as u8), value));
        } else if !self.axes.iter().any(|(.., role)| matches!(role, Role::Trigger(_))) {
            // Where a trigger has an axis, that says more than its button.
            pull_trigger(index as u8 - LEFT_TRIGGER, value, changes);
        }
    }

    fn tilt(&self, axis: Abs, raw: i32, changes: &mut Vec<(Control, f32)>) {
        let Some((_, range, role)) = self.axes.iter().find(|(known, ..)| *known == axis) else { return };
        let (least, most) = (f64::from(*range.start()), f64::from(*range.end()));
        let fraction = ((f64::from(raw) - least) / (most - least)).clamp(0.0, 1.0) as f32;
        match *role {
            Role::Stick(index) => changes.push((Control::PadAxis(index), 2.0 * fraction - 1.0)),
            Role::Trigger(side) => pull_trigger(side, fraction, changes),
            Role::Hat(first) => {
                changes.push((Control::PadButton(first), f32::from(raw < 0)));
                changes.push((Control::PadButton(first + 1), f32::from(raw > 0)));
            }
        }
    }
}

/// A trigger is both a button and an axis.
fn pull_trigger(side: u8, value: f32, changes: &mut Vec<(Control, f32)>) {
    changes.push((Control::PadButton(LEFT_TRIGGER + side), value));
    changes.push((Control::PadAxis(LEFT_TRIGGER_AXIS + side), value));
}

#[cfg(test)]
mod tests {
    use evdevil::event::{AbsEvent, KeyEvent};
    use tickstone_sim::Control::{PadAxis, PadButton};

    use super::*;

    const MICROSOFT: u16 = 0x045e;

    /// A pad with a hat, and with these groups of axes.
    fn pad(vendor: u16, groups: &[(&[Abs], RangeInclusive<i32>)]) -> Layout {
        let mut axes = vec![(Abs::HAT0X, -1..=1), (Abs::HAT0Y, -1..=1)];
        for (group, range) in groups {
            axes.retain(|(axis, _)| !group.contains(axis));
            axes.extend(group.iter().map(|axis| (*axis, range.clone())));
        }
        Layout::of(&Capabilities { vendor, keys: vec![Key::BTN_SOUTH], axes }).unwrap()
    }

    fn changes(layout: &Layout, event: impl Into<InputEvent>) -> Vec<(Control, f32)> {
        let mut changes = Vec::new();
        layout.translate(event.into(), &mut changes);
        changes
    }

    fn press(layout: &Layout, key: Key) -> Vec<(Control, f32)> {
        changes(layout, KeyEvent::new(key, KeyState::PRESSED))
    }

    fn tilt(layout: &Layout, axis: Abs, value: i32) -> Vec<(Control, f32)> {
        changes(layout, AbsEvent::new(axis, value))
    }

    #[test]
    fn an_xbox_pad_on_a_cable_has_the_standard_layout() {
        let xbox =
            pad(MICROSOFT, &[(&[Abs::X, Abs::Y, Abs::RX, Abs::RY], -32768..=32767), (&[Abs::Z, Abs::RZ], 0..=255)]);
        for (key, index) in [(Key::BTN_A, 0), (Key::BTN_B, 1), (Key::BTN_X, 2), (Key::BTN_Y, 3), (Key::BTN_THUMBL, 10)]
        {
            assert_eq!(press(&xbox, key), [(PadButton(index), 1.0)]);
        }
        assert_eq!(changes(&xbox, KeyEvent::new(Key::BTN_START, KeyState::RELEASED)), [(PadButton(9), 0.0)]);
        assert_eq!(tilt(&xbox, Abs::Y, -32768), [(PadAxis(1), -1.0)]);
        assert_eq!(tilt(&xbox, Abs::RX, 32767), [(PadAxis(2), 1.0)]);
        assert_eq!(tilt(&xbox, Abs::RZ, 51), [(PadButton(7), 0.2), (PadAxis(5), 0.2)]);
        assert_eq!(tilt(&xbox, Abs::HAT0Y, -1), [(PadButton(12), 1.0), (PadButton(13), 0.0)]);
        assert_eq!(tilt(&xbox, Abs::HAT0X, 1), [(PadButton(14), 0.0), (PadButton(15), 1.0)]);
    }

    #[test]
    fn an_xbox_pad_on_bluetooth_has_other_axes_and_the_same_layout() {
        let xbox =
            pad(MICROSOFT, &[(&[Abs::X, Abs::Y, Abs::Z, Abs::RZ], 0..=65535), (&[Abs::GAS, Abs::BRAKE], 0..=1023)]);
        assert_eq!(tilt(&xbox, Abs::RZ, 0), [(PadAxis(3), -1.0)]);
        assert_eq!(tilt(&xbox, Abs::BRAKE, 1023), [(PadButton(6), 1.0), (PadAxis(4), 1.0)]);
        assert_eq!(press(&xbox, Key::KEY_BACK), [(PadButton(8), 1.0)]);
    }

    #[test]
    fn a_playstation_pad_goes_by_place_and_its_triggers_by_their_axes() {
        let sony = pad(0x054c, &[(&[Abs::X, Abs::Y, Abs::Z, Abs::RX, Abs::RY, Abs::RZ], 0..=255)]);
        assert_eq!(press(&sony, Key::BTN_WEST), [(PadButton(2), 1.0)]);
        assert_eq!(press(&sony, Key::BTN_TL2), []);
        assert_eq!(tilt(&sony, Abs::Z, 255), [(PadButton(6), 1.0), (PadAxis(4), 1.0)]);
        assert!(tilt(&sony, Abs::X, 128)[0].1.abs() < 0.01);
        assert_eq!(tilt(&sony, Abs::X, 999), [(PadAxis(0), 1.0)]);
    }

    #[test]
    fn a_switch_pad_has_buttons_for_triggers() {
        let switch = pad(0x057e, &[(&[Abs::X, Abs::Y, Abs::RX, Abs::RY], -32767..=32767)]);
        assert_eq!(press(&switch, Key::BTN_NORTH), [(PadButton(3), 1.0)]);
        assert_eq!(press(&switch, Key::BTN_TR2), [(PadButton(7), 1.0), (PadAxis(5), 1.0)]);
    }

    #[test]
    fn a_touchpad_is_no_dpad_and_an_axis_with_no_range_is_left_out() {
        let deck = pad(0x28de, &[(&[Abs::HAT0X], -32767..=32767), (&[Abs::HAT2Y], 0..=32767), (&[Abs::X], 0..=0)]);
        assert_eq!(tilt(&deck, Abs::HAT0X, 900), []);
        assert_eq!(tilt(&deck, Abs::X, 0), []);
        assert_eq!(tilt(&deck, Abs::HAT2Y, 32767), [(PadButton(6), 1.0), (PadAxis(4), 1.0)]);
        assert_eq!(press(&deck, Key::BTN_DPAD_LEFT), [(PadButton(14), 1.0)]);
    }

    #[test]
    fn keyboards_tablets_and_motion_sensors_are_not_pads() {
        for keys in [vec![Key::KEY_A], vec![Key::BTN_TOUCH], vec![]] {
            let axes = vec![(Abs::X, 0..=255), (Abs::Y, 0..=255)];
            assert!(Layout::of(&Capabilities { vendor: 0x054c, keys, axes }).is_none());
        }
    }
}
