//! From keys, mice and gamepads to actions. This runs outside the simulation, and knows no window library.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;

use super::{Action, ActionMap, AxisHalf, Binding, Composite, ControlType, Device, Input, InputChange};
use crate::Command;

/// A physical control.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Control {
    /// A key; make one with [`Control::key`].
    Key(String),
    /// A mouse button: 0 is the left, 1 the middle, 2 the right.
    MouseButton(u8),
    /// A gamepad button, by the W3C standard layout.
    PadButton(u8),
    /// A gamepad axis: 0 to 3 are the sticks, with down positive, and 4 and 5 the triggers.
    PadAxis(u8),
}

impl Control {
    /// A key, by its browser name in any case.
    pub fn key(name: &str) -> Self {
        let name = name.to_lowercase();
        let alias = match name.as_str() {
            "space" | "spacebar" => " ",
            "comma" => ",",
            "ctrl" => "control",
            "esc" => "escape",
            "return" => "enter",
            "up" | "down" | "left" | "right" => return Self::Key(format!("arrow{name}")),
            other => other,
        };
        Self::Key(alias.to_owned())
    }
}

/// One action in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ActionSample {
    /// Its value at the end of the tick.
    pub value: Vec2,
    /// Whether it was pressed since the last tick, even if it has been let go again.
    pub pressed_anew: bool,
}

impl Input {
    /// The commands that bring `player` to `samples`, which are in the order of [`actions`](Self::actions).
    #[doc(hidden)]
    pub fn commands_for(&self, player: u8, samples: &[ActionSample]) -> Vec<Command> {
        self.commands_for_each(player, &mut samples.iter().copied().map(Some))
    }

    /// Like [`commands_for`](Self::commands_for), leaving alone each action whose sample is `None`.
    #[doc(hidden)]
    pub fn commands_for_some(&self, player: u8, samples: &[Option<ActionSample>]) -> Vec<Command> {
        self.commands_for_each(player, &mut samples.iter().copied())
    }

    fn commands_for_each(&self, player: u8, samples: &mut dyn Iterator<Item = Option<ActionSample>>) -> Vec<Command> {
        let mut commands = Vec::new();
        for (index, ((map, action), sample)) in self.actions().zip(samples).enumerate() {
            let Some(sample) = sample else { continue };
            let state = self.state(player, index);
            let mut current = state.value;
            let mut change_to = |value: Vec2| {
                if current != value {
                    current = value;
                    let action = format!("{}/{}", map.name, action.name).into();
                    commands.push(Command::Input(InputChange { player, action, value }));
                }
            };
            // A new press must show as an edge. So release an action that is still held, and press one that has been
            // let go again, before giving it its final value.
            if sample.pressed_anew && state.pressed {
                change_to(Vec2::ZERO);
            }
            if sample.pressed_anew && !action.is_pressed_at(sample.value) {
                change_to(Vec2::X);
            }
            change_to(sample.value);
        }
        commands
    }
}

/// Remembers the controls between ticks, so that no press is lost or counted twice at any frame rate.
#[derive(Default)]
pub struct InputMapper {
    controls: BTreeMap<Control, f32>,
    motion: Vec2,
    wheel: f32,
    /// Presses not yet handed out, by map and action. A tick takes one of each.
    presses: BTreeMap<(Arc<str>, Arc<str>), u32>,
    /// What local code has set, by map and action.
    driven: BTreeMap<(Arc<str>, Arc<str>), Vec2>,
}

const DEAD_ZONE: f32 = 0.15;
/// Pointer movement in one tick that counts as much as a stick held right over.
const PIXELS_PER_UNIT: f32 = 12.0;

impl InputMapper {
    /// Notes a control's new value: 0 or 1 for a key or a button.
    pub fn set(&mut self, input: &Input, control: Control, value: f32) {
        let before = self.pressed_actions(input);
        self.controls.insert(control, value);
        self.count_presses(input, &before);
    }

    /// Holds an action at `value`, as if by one more binding. Says whether there is such an action.
    pub fn drive(&mut self, input: &Input, action: &str, value: Vec2) -> bool {
        let Some((_, map, action)) = input.find(None, action) else { return false };
        let before = self.pressed_actions(input);
        self.driven.insert((map.name.clone(), action.name.clone()), value);
        self.count_presses(input, &before);
        true
    }

    /// `before` says which actions were pressed before a change.
    fn count_presses(&mut self, input: &Input, before: &[bool]) {
        let after = self.pressed_actions(input);
        for (index, (map, action)) in input.actions().enumerate() {
            if after[index] && !before[index] {
                *self.presses.entry((map.name.clone(), action.name.clone())).or_default() += 1;
            }
        }
    }

    fn pressed_actions(&self, input: &Input) -> Vec<bool> {
        input.actions().map(|(map, action)| action.is_pressed_at(self.read_action(input, map, action))).collect()
    }

    /// Adds pointer movement, in pixels, with down positive.
    pub fn move_mouse(&mut self, pixels: Vec2) {
        self.motion += pixels * Vec2::new(1.0, -1.0) / PIXELS_PER_UNIT;
    }

    /// Adds notches of the wheel, with away from the player positive.
    pub fn turn_wheel(&mut self, notches: f32) {
        self.wheel += notches;
    }

    /// Lets go of every control, as when the window loses the focus. What is [driven](Self::drive) stays.
    pub fn release_all(&mut self) {
        *self = Self { driven: std::mem::take(&mut self.driven), ..Self::default() };
    }

    /// The actions for the next tick, in the order of [`Input::actions`], for [`Input::commands_for`].
    pub fn sample(&mut self, input: &Input) -> Vec<ActionSample> {
        let sample = |(map, action): (&ActionMap, &Action)| ActionSample {
            value: self.read_action(input, map, action),
            pressed_anew: self.presses.contains_key(&(map.name.clone(), action.name.clone())),
        };
        let samples = input.actions().map(sample).collect();
        self.presses.retain(|_, waiting| {
            *waiting -= 1;
            *waiting > 0
        });
        self.motion = Vec2::ZERO;
        self.wheel = 0.0;
        samples
    }

    fn read_action(&self, input: &Input, map: &ActionMap, action: &Action) -> Vec2 {
        if !input.is_map_enabled(&map.name) {
            return Vec2::ZERO;
        }
        let mut largest = self.driven.get(&(map.name.clone(), action.name.clone())).copied().unwrap_or_default();
        for binding in &action.bindings {
            let value = match action.control_type {
                Some(ControlType::Button) => Vec2::X * self.read(binding).length(),
                Some(ControlType::Axis) => Vec2::X * self.read_number(binding),
                Some(ControlType::Vector2) | None => self.read(binding),
            };
            if value.length() > largest.length() {
                largest = value;
            }
        }
        largest
    }

    /// A control with two numbers gives its length.
    fn read_number(&self, binding: &Binding) -> f32 {
        let has_two = binding.composite == Some(Composite::Vector)
            || ["stick", "delta"].iter().any(|name| binding.control.eq_ignore_ascii_case(name));
        if has_two { self.read(binding).length() } else { self.read(binding).x }
    }

    fn read(&self, binding: &Binding) -> Vec2 {
        let part = |name: &str| {
            let part = binding.parts.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
            part.and_then(|(_, part)| part.as_ref()).map_or(0.0, |part| self.read_number(part))
        };
        let value = match binding.composite {
            Some(Composite::Axis) => Vec2::X * (part("positive") - part("negative")),
            Some(Composite::Vector) => {
                Vec2::new(part("right") - part("left"), part("up") - part("down")).clamp_length_max(1.0)
            }
            None => self.read_direct(binding),
        };
        binding.scale * value
    }

    fn read_direct(&self, binding: &Binding) -> Vec2 {
        let held = |control| self.controls.get(&control).copied().unwrap_or(0.0);
        let axis = |index| {
            let value = held(Control::PadAxis(index));
            if value.abs() >= DEAD_ZONE { value } else { 0.0 }
        };
        let half = |value: f32| match binding.axis_half {
            Some(AxisHalf::Positive) => value.max(0.0),
            Some(AxisHalf::Negative) => (-value).max(0.0),
            Some(AxisHalf::None) | None => value,
        };
        let index = binding.index.unwrap_or(0);
        let amount = match (binding.device.unwrap_or(Device::Keyboard), binding.control.to_lowercase().as_str()) {
            (Device::Keyboard, key) => held(Control::key(key)),
            (Device::Mouse, "delta") => return self.motion,
            (Device::Mouse, "x") => half(self.motion.x),
            (Device::Mouse, "y") => half(self.motion.y),
            (Device::Mouse, "wheel") => half(self.wheel),
            (Device::Mouse, "left") => held(Control::MouseButton(0)),
            (Device::Mouse, "middle") => held(Control::MouseButton(1)),
            (Device::Mouse, "right") => held(Control::MouseButton(2)),
            (Device::Mouse, "button") => held(Control::MouseButton(index)),
            (Device::Gamepad, "button") => held(Control::PadButton(index)),
            (Device::Gamepad, "axis") => half(axis(index)),
            (Device::Gamepad, "stick") if index < 2 => return Vec2::new(axis(2 * index), -axis(2 * index + 1)),
            _ => 0.0,
        };
        Vec2::X * amount
    }
}
