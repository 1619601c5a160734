//! One entry of an input list, and how a file writes it.

use std::sync::Arc;

use glam::Vec2;
use serde::Deserialize;
use tickstone_data::{Diagnostic, Value, suggestion};
use tickstone_sim::{Binding, Control, InputChange, MAX_PLAYERS, PlayerCommand};

use crate::local::DeviceEvent;

/// In the order in which a browser numbers them.
const MOUSE_BUTTONS: [&str; 5] = ["left", "middle", "right", "back", "forward"];

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) tick: u64,
    /// One that names no player is for player 0, or in a network game for whoever plays the list.
    pub(super) player: Option<u8>,
    pub(super) what: ListedInput,
}

#[derive(Clone, Debug)]
pub(super) enum ListedInput {
    /// Goes straight to the journal.
    Action(InputChange),
    /// Goes straight to the journal too.
    Command(PlayerCommand),
    /// Goes to the player's side, and from there to GUIs and actions.
    Device(DeviceEvent),
}

/// An [`Entry`] as the file has it.
#[derive(Deserialize)]
pub(super) struct Written {
    tick: u64,
    pub(super) action: Option<Arc<str>>,
    command: Option<Arc<str>>,
    pointer: Option<Vec2>,
    key: Option<String>,
    text: Option<String>,
    #[serde(default)]
    value: Value,
    player: Option<u8>,
}

/// A mistake in an entry, and the field that has it; `""` for the entry as a whole.
pub(super) type Mistake = (&'static str, Diagnostic);

impl Written {
    pub(super) fn into_entry(self) -> Result<Entry, Mistake> {
        let Self { tick, action, command, pointer, key, text, value, player } = self;
        if let Some(player @ MAX_PLAYERS..) = player {
            let problem = Diagnostic::error(format!("there is no player {player}"));
            return Err(("player", problem.help(format!("players are numbered from 0 to {}", MAX_PLAYERS - 1))));
        }
        let takes_value = key.is_some() || action.is_some() || command.is_some();
        if (pointer.is_some() || text.is_some()) && !takes_value && !value.is_null() {
            let problem = Diagnostic::error("a pointer or a text has no value");
            return Err(("value", problem.help("a click is an entry of its own, with \"key\": \"mouse left\"")));
        }

        let what = match (action, command, pointer, key, text) {
            (Some(action), None, None, None, None) => {
                ListedInput::Action(InputChange { player: player.unwrap_or(0), action, value: read_value(&value)? })
            }
            (None, Some(name), None, None, None) => {
                let command = PlayerCommand { player: player.unwrap_or(0), name, payload: value };
                command.measure().map_err(|problem| ("command", problem))?;
                ListedInput::Command(command)
            }
            (None, None, Some(place), None, None) => ListedInput::Device(pointer_event(place)?),
            (None, None, None, Some(key), None) => ListedInput::Device(key_event(&key, read_value(&value)?)?),
            (None, None, None, None, Some(text)) => ListedInput::Device(DeviceEvent::Text(text)),
            _ => {
                let problem =
                    Diagnostic::error("an entry needs exactly one of `action`, `command`, `pointer`, `key` and `text`");
                return Err((
                    "",
                    problem.help("write an entry for each; those of one tick happen in the order written"),
                ));
            }
        };
        Ok(Entry { tick, player, what })
    }
}

/// Reads a number, a boolean or a pair of numbers.
fn read_value(value: &Value) -> Result<Vec2, Mistake> {
    if let Ok(number) = value.to::<f32>() {
        return Ok(Vec2::new(number, 0.0));
    }
    if let Some(is_pressed) = value.as_bool() {
        return Ok(Vec2::new(f32::from(is_pressed), 0.0));
    }
    let help = "write a number, or two as [x, y]";
    if value.is_null() {
        return Err(("", Diagnostic::error("the entry has no `value`").help(help)));
    }
    value.to().map_err(|_| ("value", Diagnostic::error(format!("{value} is not a value for an action")).help(help)))
}

fn pointer_event(place: Vec2) -> Result<DeviceEvent, Mistake> {
    if place.clamp(Vec2::ZERO, Vec2::ONE) != place {
        let problem = Diagnostic::error(format!("the pointer at {place} is outside the picture"));
        return Err(("pointer", problem.help("it runs from [0, 0] at the top left to [1, 1], and is not in pixels")));
    }
    Ok(DeviceEvent::Pointer(Some(place)))
}

/// `name` is a key's, or starts with `mouse` or `gamepad`.
fn key_event(name: &str, value: Vec2) -> Result<DeviceEvent, Mistake> {
    let lower_case = name.to_lowercase();
    let words: Vec<&str> = lower_case.split_whitespace().collect();
    let control = match words[..] {
        ["mouse", "wheel"] => return Ok(DeviceEvent::Wheel(Vec2::new(value.y, value.x))),
        ["mouse", "delta"] => return Ok(DeviceEvent::MouseMotion(value)),
        ["mouse", button] => {
            let Some(index) = MOUSE_BUTTONS.iter().position(|known| *known == button) else {
                let help = suggestion(button, "mouse controls", MOUSE_BUTTONS.into_iter().chain(["wheel", "delta"]));
                return Err(("key", Diagnostic::error(format!("unknown mouse control \"{button}\"")).help(help)));
            };
            Control::MouseButton(index as u8)
        }
        ["gamepad", ..] => pad_control(&words[1..]).ok_or_else(|| {
            let problem = Diagnostic::error(format!("unknown gamepad control \"{name}\""));
            ("key", problem.help("write \"gamepad button 0\" or \"gamepad axis 1\""))
        })?,
        _ => {
            Binding::key(name).check().map_err(|problem| ("key", problem))?;
            Control::key(name)
        }
    };
    Ok(DeviceEvent::Control(control, value.x))
}

fn pad_control(words: &[&str]) -> Option<Control> {
    match words {
        ["button", index] => index.parse().ok().map(Control::PadButton),
        ["axis", index] => index.parse().ok().map(Control::PadAxis),
        _ => None,
    }
}
