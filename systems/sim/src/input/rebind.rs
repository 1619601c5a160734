//! Changing the controls of an action, by name or by pressing one.

use tickstone_data::{Diagnostic, Severity, Value, suggestion};

use super::state::PendingRebind;
use super::{Binding, Composite, Control, Device, Input};
use crate::{Command, Registry};

const COMMAND: &str = "rebind";

pub(crate) fn register(registry: &mut Registry) {
    registry.command(COMMAND, |sim, pressed| sim.input.finish_rebinding(pressed));
}

/// Puts `pressed` in place of the first control for the same kind of device: keyboard and mouse, or gamepad.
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
    let is_same_kind = |old: &Binding| {
        old.composite == composite && old.parts.values().flatten().any(|old| on_gamepad(old) == on_gamepad(&pressed))
    };
    let index = match bindings.iter().position(is_same_kind) {
        Some(index) => index,
        None => {
            bindings.push(Binding { composite, ..Binding::default() });
            bindings.len() - 1
        }
    };
    bindings[index].parts.retain(|name, _| !name.eq_ignore_ascii_case(part));
    bindings[index].parts.insert(part.into(), Some(pressed));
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
        for binding in &bindings {
            binding.check()?;
        }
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
    /// It takes the place of the first control for the same kind of device: keyboard and mouse, or gamepad. Escape cancels.
    pub fn rebind_next(&mut self, action: &str, part: Option<&str>) -> Result<(), Diagnostic> {
        self.bindings(action)?;
        let parts = [Composite::Vector.parts(), Composite::Axis.parts()].concat();
        let part = part.map(str::to_lowercase);
        if let Some(part) = part.as_deref().filter(|part| !parts.contains(part)) {
            return Err(Diagnostic::error(format!("unknown part \"{part}\"")).help(suggestion(part, "parts", parts)));
        }
        self.listening = Some(PendingRebind { action: action.into(), part: part.map(Into::into) });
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

    /// Carries out the command of [`answer_rebinding`](Self::answer_rebinding), whose data is `pressed`.
    #[doc(hidden)]
    pub fn finish_rebinding(&mut self, pressed: &Value) -> Result<(), Diagnostic> {
        let Some(PendingRebind { action, part }) = self.listening.take() else { return Ok(()) };
        let Some(pressed) = pressed.to::<Option<Binding>>()? else { return Ok(()) };
        let mut bindings = self.bindings(&action)?.to_vec();
        replace(&mut bindings, part.as_deref(), pressed);
        self.rebind(&action, bindings)
    }
}
