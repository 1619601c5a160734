//! Action maps, as a manifest's `inputActions` gives them.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Actions that are switched on and off together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ActionMap {
    /// Its name, as in `"Player/Jump"`.
    pub name: Arc<str>,
    /// Its actions.
    #[serde(default)]
    pub actions: Vec<Action>,
}

/// Something that a player can do, and the controls that do it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Action {
    /// Its name.
    pub name: Arc<str>,
    /// When it counts as pressed, and which events it gives.
    #[serde(default, rename = "type")]
    pub kind: ActionKind,
    /// The shape of its value.
    #[serde(default)]
    pub control_type: Option<ControlType>,
    /// The controls. The one with the largest value wins.
    #[serde(default)]
    pub bindings: Vec<Binding>,
}

/// When an [`Action`] counts as pressed, and which events it gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum ActionKind {
    /// Pressed above 0.5. Started and performed on a press, canceled on release.
    #[default]
    Button,
    /// Pressed above 0. Started, performed on each change, and canceled at rest.
    Value,
    /// Pressed above 0. Only performed, on each change.
    PassThrough,
}

/// The shape of an [`Action`]'s value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum ControlType {
    /// From 0 to 1.
    Button,
    /// One signed number.
    Axis,
    /// Two signed numbers: right and up.
    Vector2,
}

/// One control, or a composite of several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Binding {
    /// Where the control is.
    pub device: Option<Device>,
    /// A key's browser name; `left`, `right`, `middle`, `delta`, `x`, `y` or `wheel`; `button`, `axis` or `stick`.
    pub control: Arc<str>,
    /// Which button, axis or stick of a gamepad, by the W3C standard layout.
    pub index: Option<u8>,
    /// Multiplies the value.
    pub scale: f32,
    /// Keeps one direction of an axis, as a positive amount.
    pub axis_half: Option<AxisHalf>,
    /// How `parts` combine, if this is a composite.
    pub composite: Option<Composite>,
    /// `negative` and `positive`, or `up`, `down`, `left` and `right`.
    pub parts: std::collections::BTreeMap<Arc<str>, Option<Binding>>,
}

/// Where a control is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Device {
    /// Keys.
    Keyboard,
    /// Buttons, movement and the wheel.
    Mouse,
    /// Buttons, sticks and triggers.
    Gamepad,
}

/// One direction of an axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum AxisHalf {
    /// Both: the axis as it is.
    #[serde(alias = "FULL")]
    None,
    /// Right or pulled; a pointer's up, and a gamepad axis's down.
    Positive,
    /// The other way.
    Negative,
}

/// How the parts of a [`Binding`] combine.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Composite {
    /// `positive` less `negative`.
    #[serde(rename = "1DAXIS")]
    Axis,
    /// `right` less `left` and `up` less `down`, no longer than 1.
    #[serde(rename = "2DVECTOR")]
    Vector,
}

impl Composite {
    /// The names of its parts.
    pub(super) fn parts(self) -> &'static [&'static str] {
        match self {
            Self::Axis => &["negative", "positive"],
            Self::Vector => &["up", "down", "left", "right"],
        }
    }
}

impl Default for Binding {
    fn default() -> Self {
        let parts = Default::default();
        Self { device: None, control: "".into(), index: None, scale: 1.0, axis_half: None, composite: None, parts }
    }
}

impl Binding {
    /// A key, by its browser name in any case: `w`, `arrowup`, `shift`, `space`.
    pub fn key(name: &str) -> Self {
        Self { device: Some(Device::Keyboard), control: name.into(), ..Self::default() }
    }

    /// `left`, `right`, `middle`, `delta`, `x`, `y` or `wheel`.
    pub fn mouse(control: &str) -> Self {
        Self { device: Some(Device::Mouse), control: control.into(), ..Self::default() }
    }

    /// A gamepad's `button`, `axis` or `stick`.
    pub fn gamepad(control: &str, index: u8) -> Self {
        Self { device: Some(Device::Gamepad), control: control.into(), index: Some(index), ..Self::default() }
    }

    /// Two keys as an axis.
    pub fn key_axis(negative: &str, positive: &str) -> Self {
        Self::keys(Composite::Axis, &[("negative", negative), ("positive", positive)])
    }

    /// Four keys as a stick.
    pub fn key_vector(up: &str, down: &str, left: &str, right: &str) -> Self {
        Self::keys(Composite::Vector, &[("up", up), ("down", down), ("left", left), ("right", right)])
    }

    fn keys(composite: Composite, parts: &[(&str, &str)]) -> Self {
        let parts = parts.iter().map(|&(part, key)| (part.into(), Some(Self::key(key)))).collect();
        Self { composite: Some(composite), parts, ..Self::default() }
    }
}

impl Action {
    /// An action that is pressed or not.
    pub fn button(name: &str, bindings: impl Into<Vec<Binding>>) -> Self {
        Self { name: name.into(), bindings: bindings.into(), ..Self::default() }
    }

    /// An action with one signed number.
    pub fn axis(name: &str, bindings: impl Into<Vec<Binding>>) -> Self {
        Self { kind: ActionKind::Value, control_type: Some(ControlType::Axis), ..Self::button(name, bindings) }
    }

    /// An action with two.
    pub fn vector(name: &str, bindings: impl Into<Vec<Binding>>) -> Self {
        Self { control_type: Some(ControlType::Vector2), ..Self::axis(name, bindings) }
    }

    /// Whether the action counts as held when it has this value.
    #[doc(hidden)]
    pub fn is_pressed_at(&self, value: Vec2) -> bool {
        let threshold = if self.kind == ActionKind::Button { 0.5 } else { 0.0 };
        value.length() > threshold
    }
}

impl ActionMap {
    /// A map of these actions.
    pub fn new(name: &str, actions: impl Into<Vec<Action>>) -> Self {
        Self { name: name.into(), actions: actions.into() }
    }

    /// The map that a game has until a level gives its own: Move, Look, Jump, Interact, Sprint and Crouch.
    pub fn player() -> Self {
        let button = |name, key, index| Action::button(name, [Binding::key(key), Binding::gamepad("button", index)]);
        let wasd = Binding::key_vector("w", "s", "a", "d");
        let arrows = Binding::key_vector("arrowup", "arrowdown", "arrowleft", "arrowright");
        let actions = vec![
            Action::vector("Move", [wasd, arrows, Binding::gamepad("stick", 0)]),
            Action::vector("Look", [Binding::mouse("delta"), Binding::gamepad("stick", 1)]),
            button("Jump", "space", 0),
            button("Interact", "e", 2),
            button("Sprint", "shift", 10),
            button("Crouch", "c", 1),
        ];
        Self::new("Player", actions)
    }
}
