//! Changing the controls of actions, for scripts.

use tickstone_data::{Reader, Value};
use tickstone_script::{ActionName, Api, Outcome, Text, Val};
use tickstone_sim::{Binding, Sim, Work};

/// The most controls that a script may bind to one action. Each is read in every frame.
const MAX_BINDINGS: usize = 64;

pub(super) fn bind(api: &mut Api) {
    api.section("Input");
    let doc = "An action's controls, written as in a level.";
    api.function("bindings(action)", doc, bindings);
    let doc = "Replaces them with a key's name, a binding, or a list of either.";
    api.function("rebind(action, controls)", doc, rebind);
    let doc = "Binds the next key or button that the player presses; Escape gives up.";
    api.function("rebind_next(action)", doc, |sim: &mut Sim, action: ActionName| sim.input.rebind_next(&action, None));
    let doc = "The same, for a part of a composite, such as \"up\".";
    api.function("rebind_next(action, part)", doc, |sim: &mut Sim, action: ActionName, part: Text| {
        sim.input.rebind_next(&action, Some(&part))
    });
    let doc = "The action that waits for that press, or `()`.";
    api.function("rebinding()", doc, |sim: &mut Sim| sim.input.rebinding().map(Text::from));
}

fn bindings(sim: &mut Sim, action: ActionName) -> Outcome<Val> {
    let bindings = Value::of(sim.input.bindings(&action)?)?;
    sim.charge_copy(&bindings);
    Ok(Val::from_value(&bindings))
}

fn rebind(sim: &mut Sim, action: ActionName, controls: Val) -> Outcome<()> {
    let controls = match controls.to_value() {
        Value::List(list) => list,
        single => vec![single],
    };
    if controls.len() > MAX_BINDINGS {
        return Err(format!("an action can have {MAX_BINDINGS} controls, not {}", controls.len()).into());
    }
    // Every map is copied, and every key's name looked up.
    sim.charge(Work::Build, 4 + controls.len());
    let mut bindings = Vec::new();
    for control in &controls {
        bindings.push(read_binding(control)?);
    }
    Ok(sim.input.rebind(&action, bindings)?)
}

fn read_binding(written: &Value) -> Outcome<Binding> {
    if let Some(key) = written.as_str() {
        return Ok(Binding::key(key));
    }
    let reader = Reader::new();
    let binding = reader.read(written)?;
    // A misspelt field is only a warning in a level, but in a call it is an error.
    if let Some(warning) = reader.into_warnings().into_iter().next() {
        return Err(warning.into());
    }
    Ok(binding)
}
