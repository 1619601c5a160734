//! Changing the controls of actions, for scripts.

use tickstone_script::{ActionName, Api, Outcome, Text, Val};
use tickstone_data::{Reader, Value};
use tickstone_sim::{Binding, Sim};

pub(super) fn bind(api: &mut Api) {
    api.section("Input");
    let doc = "An action's controls, written as in a level.";
    api.function("bindings(action)", doc, |sim: &mut Sim, action: ActionName| -> Outcome<Val> {
        Ok(Val::from_value(&Value::of(sim.input.bindings(&action)?)?))
    });
    let doc = "Replaces them with a key's name, a binding, or a list of either.";
    api.function("rebind(action, controls)", doc, |sim: &mut Sim, action: ActionName, controls: Val| -> Outcome<()> {
        let controls = controls.to_value();
        let controls = controls.as_list().unwrap_or(std::slice::from_ref(&controls));
        Ok(sim.input.rebind(&action, controls.iter().map(read_binding).collect::<Outcome<_>>()?)?)
    });
    let doc = "Binds the next key or button that the player presses; Escape gives up.";
    api.function("rebind_next(action)", doc, |sim: &mut Sim, action: ActionName| sim.input.rebind_next(&action, None));
    let doc = "The same, for a part of a composite, such as \"up\".";
    api.function("rebind_next(action, part)", doc, |sim: &mut Sim, action: ActionName, part: Text| {
        sim.input.rebind_next(&action, Some(&part))
    });
    let doc = "The action that waits for that press, or `()`.";
    api.function("rebinding()", doc, |sim: &mut Sim| sim.input.rebinding().map(Text::from));
}

fn read_binding(written: &Value) -> Outcome<Binding> {
    let reader = Reader::new();
    let binding = written.as_str().map_or_else(|| reader.read(written), |key| Ok(Binding::key(key)))?;
    Ok(reader.into_warnings().into_iter().next().map_or(Ok(binding), Err)?)
}
