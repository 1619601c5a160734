//! Keys are bound by their place. This names a binding as the player's own keyboard or pad does.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use tickstone_data::Diagnostic;
use tickstone_sim::{Binding, Control, Device};

use super::handle::Local;

/// The keys that type a character, by what they type on a US keyboard. That is the name of each one's place.
const PLACES: &str = "abcdefghijklmnopqrstuvwxyz0123456789`-=[]\\;',./";
/// The order in which a composite's parts are read out, as in "W/A/S/D".
const PARTS: [&str; 6] = ["up", "left", "down", "right", "negative", "positive"];
const MOUSE_BUTTONS: [&str; 5] = ["Left mouse", "Middle mouse", "Right mouse", "Mouse back", "Mouse forward"];
/// The standard layout, as an Xbox pad names it.
const PAD_BUTTONS: &str = "A,B,X,Y,LB,RB,LT,RT,View,Menu,Left stick click,Right stick click,\
    D-pad up,D-pad down,D-pad left,D-pad right,Guide";
const PAD_AXES: [&str; 6] = ["Left stick", "Left stick", "Right stick", "Right stick", "LT", "RT"];

/// A service of the player's own `Sim`: what is known of the devices at this machine.
#[derive(Default)]
pub(super) struct KeyLabels {
    /// What the key at each place types.
    characters: RefCell<BTreeMap<String, char>>,
    /// Whether the last thing that the player pressed was on a pad.
    pub(super) prefers_gamepad: Cell<bool>,
}

impl KeyLabels {
    pub(super) fn learn(&self, place: String, character: char) {
        // Every keyboard has the digits printed on their row, even where they need Shift.
        if !place.starts_with(|letter: char| letter.is_ascii_digit()) && !character.is_control() {
            self.characters.borrow_mut().insert(place, character);
        }
    }
}

/// Whether `name` is that of a place among the keys that type.
pub(super) fn is_place(name: &str) -> bool {
    name.len() == 1 && PLACES.contains(name)
}

impl Local<'_> {
    /// What is printed on the key that a binding calls `name`. For `"w"` that is "Z" on a French keyboard.
    pub fn key_label(&self, name: &str) -> String {
        let Control::Key(name) = Control::key(name) else { return String::new() };
        if let Some(character) = self.own.service::<KeyLabels>().characters.borrow().get(&name) {
            return capitalized(&character.to_string());
        }
        let label = match name.as_str() {
            " " => "Space",
            "control" => "Ctrl",
            "altgraph" => "AltGr",
            "escape" => "Esc",
            "capslock" => "Caps Lock",
            "numlock" => "Num Lock",
            "scrolllock" => "Scroll Lock",
            "pageup" => "Page Up",
            "pagedown" => "Page Down",
            "printscreen" => "Print Screen",
            "contextmenu" => "Menu",
            "intlbackslash" => "<",
            other => other.strip_prefix("arrow").unwrap_or(other),
        };
        capitalized(label)
    }

    /// A binding as the player knows it: "Space", "Left mouse", "RB", or "W/A/S/D".
    pub fn binding_label(&self, binding: &Binding) -> String {
        if binding.composite.is_some() {
            let parts = PARTS.iter().filter_map(|name| part_of(binding, name));
            return parts.map(|part| self.binding_label(part)).collect::<Vec<_>>().join("/");
        }
        let index = usize::from(binding.index.unwrap_or(0));
        let control = binding.control.to_lowercase();
        let known = match (binding.device.unwrap_or(Device::Keyboard), control.as_str()) {
            (Device::Keyboard, key) => return self.key_label(key),
            (Device::Mouse, "button") => MOUSE_BUTTONS.get(index).copied(),
            (Device::Mouse, "left" | "middle" | "right") => return capitalized(&format!("{control} mouse")),
            (Device::Mouse, "wheel") => Some("Mouse wheel"),
            (Device::Mouse, _) => Some("Mouse"),
            (_, "stick") => PAD_AXES[..4].get(2 * index).copied(),
            (_, "axis") => PAD_AXES.get(index).copied(),
            _ => PAD_BUTTONS.split(',').nth(index),
        };
        match known {
            Some(label) => label.into(),
            None => capitalized(&format!("{control} {index}")),
        }
    }

    /// The label of an action's first binding, or of a `part` of it such as `"up"`. It is empty if there is none.
    ///
    /// A binding for what the player used last comes first: keyboard and mouse, or a pad.
    pub fn action_label(&self, action: &str, part: Option<&str>) -> Result<String, Diagnostic> {
        if let Some(part) = part.filter(|part| !PARTS.iter().any(|known| known.eq_ignore_ascii_case(part))) {
            let help = tickstone_data::suggestion(part, "parts", PARTS);
            return Err(Diagnostic::error(format!("unknown part \"{part}\"")).help(help));
        }
        let bindings = self.own.input.bindings(action)?.iter();
        let candidates = bindings.filter_map(|binding| match part {
            Some(part) => part_of(binding, part),
            None => Some(binding),
        });
        let prefers_gamepad = self.own.service::<KeyLabels>().prefers_gamepad.get();
        let chosen = candidates.min_by_key(|binding| is_on_gamepad(binding) != prefers_gamepad);
        Ok(chosen.map(|binding| self.binding_label(binding)).unwrap_or_default())
    }
}

fn part_of<'a>(binding: &'a Binding, name: &str) -> Option<&'a Binding> {
    binding.parts.iter().find(|(own, _)| own.eq_ignore_ascii_case(name))?.1.as_ref()
}

fn is_on_gamepad(binding: &Binding) -> bool {
    binding.device == Some(Device::Gamepad) || binding.parts.values().flatten().any(is_on_gamepad)
}

/// `ß` stays as it is, since its capital is two letters.
fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    match letters.next().map(char::to_uppercase) {
        Some(capital) if capital.len() == 1 => capital.chain(letters).collect(),
        _ => text.to_owned(),
    }
}
