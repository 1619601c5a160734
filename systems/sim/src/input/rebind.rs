//! Changing the controls of an action, by name or by pressing one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Severity, Value, did_you_mean, suggestion};

use super::{Binding, Composite, Control, Device, Input};
use crate::{Command, Registry};

const COMMAND: &str = "rebind";

/// The action, or the part of its composite, that waits for a control.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Listening {
    action: Arc<str>,
    part: Option<Arc<str>>,
}

pub(crate) fn register(registry: &mut Registry) {
    registry.command(COMMAND, |sim, pressed| {
        let Some(Listening { action, part }) = sim.input.listening.take() else { return Ok(()) };
        let Some(pressed) = pressed.to::<Option<Binding>>()? else { return Ok(()) };
        let mut bindings = sim.input.bindings(&action)?.to_vec();
        replace(&mut bindings, part.as_deref(), pressed);
        sim.input.rebind(&action, bindings)
    });
}

/// Puts `pressed` in place of the first control for the same hands: keyboard and mouse, or gamepad.
fn replace(bindings: &mut Vec<Binding>, part: Option<&str>, pressed: Binding) {
    let on_gamepad = |binding: &Binding| binding.device == Some(Device::Gamepad);
    let Some(part) = part else {
        match bindings.iter_mut().find(|old| old.composite.is_none() && on_gamepad(old) == on_gamepad(&pressed)) {
            Some(old) => *old = pressed,
            None => bindings.push(pressed),
        }
        return;
    };
    let composite = [Composite::Axis, Composite::Vector].into_iter().find(|it| it.parts().contains(&part));
    let is_alike = |old: &Binding| {
        old.composite == composite && old.parts.values().flatten().any(|old| on_gamepad(old) == on_gamepad(&pressed))
    };
    let place = bindings.iter().position(is_alike).unwrap_or_else(|| {
        bindings.push(Binding { composite, ..Binding::default() });
        bindings.len() - 1
    });
    bindings[place].parts.retain(|name, _| !name.eq_ignore_ascii_case(part));
    bindings[place].parts.insert(part.into(), Some(pressed));
}

impl Input {
    /// The controls of an action.
    pub fn bindings(&self, action: &str) -> Result<&[Binding], Diagnostic> {
        let found = self.find(None, action).map(|(.., action)| &action.bindings[..]);
        found.ok_or_else(|| self.unknown_action(action).with_severity(Severity::Error))
    }

    /// Replaces the controls of an action.
    pub fn rebind(&mut self, action: &str, bindings: Vec<Binding>) -> Result<(), Diagnostic> {
        self.bindings(action)?;
        bindings.iter().try_for_each(Binding::check)?;
        let index = self.action_index(action).expect("it has bindings");
        self.change_layout(|layout| {
            if let Some(action) = layout.maps.iter_mut().flat_map(|map| &mut map.actions).nth(index) {
                action.bindings = bindings;
            }
        });
        Ok(())
    }

    /// Binds the next key or button that the player presses to an action, or to a `part` of it such as `"up"`.
    ///
    /// It takes the place of the first control for the same hands: keyboard and mouse, or gamepad. Escape gives up.
    pub fn rebind_next(&mut self, action: &str, part: Option<&str>) -> Result<(), Diagnostic> {
        self.bindings(action)?;
        let parts = [Composite::Vector.parts(), Composite::Axis.parts()].concat();
        let part = part.map(str::to_lowercase);
        if let Some(part) = part.as_deref().filter(|part| !parts.contains(part)) {
            return Err(Diagnostic::error(format!("unknown part \"{part}\"")).help(suggestion(part, "parts", parts)));
        }
        self.listening = Some(Listening { action: action.into(), part: part.map(Into::into) });
        Ok(())
    }

    /// The action that [waits for a control](Self::rebind_next).
    pub fn rebinding(&self) -> Option<&str> {
        self.listening.as_ref().map(|listening| &*listening.action)
    }

    /// If an action waits for a control, the command that gives it this one, whose press should then go no further.
    #[doc(hidden)]
    pub fn answer_rebinding(&self, pressed: &Control) -> Option<Command> {
        self.listening.as_ref()?;
        let binding = match *pressed {
            Control::Key(ref name) if name == "escape" => return Some(Command::custom(COMMAND, Value::Null)),
            Control::Key(ref name) => Binding::key(name),
            Control::MouseButton(index) => Binding { index: Some(index), ..Binding::mouse("button") },
            Control::PadButton(index) => Binding::gamepad("button", index),
            Control::PadAxis(_) => return None,
        };
        Some(Command::custom(COMMAND, Value::of(&binding).ok()?))
    }
}

impl Composite {
    fn parts(self) -> &'static [&'static str] {
        match self {
            Self::Axis => &["negative", "positive"],
            Self::Vector => &["up", "down", "left", "right"],
        }
    }
}

/// The named keys that games use. Browsers know hundreds more, so only a near miss of one of these is an error.
const KEY_NAMES: &str = "alt altgraph arrowdown arrowleft arrowright arrowup backspace capslock clear comma contextmenu \
    control delete end enter escape help home insert meta numlock pagedown pageup pause printscreen scrolllock shift \
    space super tab";

impl Binding {
    /// Refuses a binding that no device could ever move, such as one with a misspelt control.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Diagnostic> {
        let one_of = |name: &str, noun: &str, known: &[&str]| {
            let error = || Diagnostic::error(format!("unknown {noun} \"{name}\""));
            let is_known = known.iter().any(|known| known.eq_ignore_ascii_case(name));
            is_known.then_some(()).ok_or_else(|| error().help(suggestion(name, &format!("{noun}s"), known)))
        };
        if let Some(composite) = self.composite {
            self.parts.keys().try_for_each(|name| one_of(name, "part", composite.parts()))?;
            return self.parts.values().flatten().try_for_each(Self::check);
        }
        match self.device.unwrap_or(Device::Keyboard) {
            // An exporter writes a binding that was never filled in.
            _ if self.control.is_empty() => Ok(()),
            Device::Keyboard => check_key(&self.control),
            Device::Mouse => one_of(
                &self.control,
                "mouse control",
                &["left", "right", "middle", "button", "delta", "x", "y", "wheel"],
            ),
            Device::Gamepad => one_of(&self.control, "gamepad control", &["button", "axis", "stick"]),
        }
    }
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
    meant.map_or(Ok(()), |meant| {
        Err(Diagnostic::error(format!("unknown key \"{written}\"")).help(format!("did you mean \"{meant}\"?")))
    })
}
