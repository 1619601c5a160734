//! Catching misspelt controls in a binding.

use tickstone_data::{Diagnostic, did_you_mean, suggestion};

use super::{Binding, Control, Device};

const MOUSE_CONTROLS: [&str; 8] = ["left", "right", "middle", "button", "delta", "x", "y", "wheel"];
const GAMEPAD_CONTROLS: [&str; 3] = ["button", "axis", "stick"];

/// The named keys that games use. Browsers know hundreds more, so only a near miss of one of these is an error.
const KEY_NAMES: &str = "alt altgraph arrowdown arrowleft arrowright arrowup backspace capslock clear comma contextmenu \
    control delete end enter escape help home insert meta numlock pagedown pageup pause printscreen scrolllock shift \
    space super tab";

impl Binding {
    /// Refuses a binding that no device could ever move, such as one with a misspelt control.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Diagnostic> {
        if let Some(composite) = self.composite {
            for name in self.parts.keys() {
                check_name(name, "part", composite.parts())?;
            }
            for part in self.parts.values().flatten() {
                part.check()?;
            }
            return Ok(());
        }
        // An exporter writes a binding that was never filled in.
        if self.control.is_empty() {
            return Ok(());
        }
        match self.device.unwrap_or(Device::Keyboard) {
            Device::Keyboard => check_key(&self.control),
            Device::Mouse => check_name(&self.control, "mouse control", &MOUSE_CONTROLS),
            Device::Gamepad => check_name(&self.control, "gamepad control", &GAMEPAD_CONTROLS),
        }
    }
}

fn check_name(name: &str, noun: &str, known: &[&str]) -> Result<(), Diagnostic> {
    if known.iter().any(|known| known.eq_ignore_ascii_case(name)) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("unknown {noun} \"{name}\"")).help(suggestion(name, &format!("{noun}s"), known)))
}

fn check_key(written: &str) -> Result<(), Diagnostic> {
    let Control::Key(name) = Control::key(written) else { return Ok(()) };
    let names = || KEY_NAMES.split_whitespace();
    if name.chars().count() == 1 || names().any(|known| known == name) {
        return Ok(());
    }
    // A browser's `code`, such as `KeyW` or `ShiftLeft`, where its `key` belongs.
    let letter = ["key", "digit"].iter().find_map(|prefix| name.strip_prefix(prefix)).filter(|rest| rest.len() == 1);
    let sided = ["left", "right"].iter().find_map(|side| name.strip_suffix(side).or(name.strip_prefix(side)));
    let meant = letter.or_else(|| did_you_mean(sided.unwrap_or(&name).trim(), names()));
    match meant {
        Some(meant) => {
            Err(Diagnostic::error(format!("unknown key \"{written}\"")).help(format!("did you mean \"{meant}\"?")))
        }
        None => Ok(()),
    }
}
