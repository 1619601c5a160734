//! Changing the controls of actions. A script of the game changes the game's, and a local one the player's settings.

use tickstone_data::Value;
use tickstone_script::{ActionName, Api, Outcome, Text, Val};
use tickstone_sim::{Binding, Sim, Work};

use crate::local::{Local, MAX_BINDINGS, read_bindings};

pub(super) fn bind(api: &mut Api) {
    api.section("Input");
    let doc = "An action's controls, written as in a level.";
    api.function("bindings(action)", doc, |sim: &mut Sim, action: ActionName| bindings(sim, &action)).either_side();

    let doc = "Replaces them with a key's name, a binding, or a list of either. A local script's is kept as a setting.";
    api.function("rebind(action, controls)", doc, |sim: &mut Sim, action: ActionName, controls: Val| -> Outcome<()> {
        let bindings = read_controls(sim, &controls)?;
        Ok(sim.input.rebind(&action, bindings)?)
    })
    .in_local_scripts(Local::native(
        |game: &Sim, local: &mut Local, action: ActionName, controls: Val| -> Outcome<()> {
            Ok(local.rebind(&action, read_controls(game, &controls)?)?)
        },
    ));

    let doc = "Binds the next key or button that the player presses; Escape gives up.";
    api.function("rebind_next(action)", doc, |sim: &mut Sim, action: ActionName| sim.input.rebind_next(&action, None))
        .either_side();
    let doc = "The same, for a part of a composite, such as \"up\".";
    api.function("rebind_next(action, part)", doc, |sim: &mut Sim, action: ActionName, part: Text| {
        sim.input.rebind_next(&action, Some(&part))
    })
    .either_side();
    let doc = "The action that waits for that press, or `()`.";
    api.function("rebinding()", doc, |sim: &mut Sim| sim.input.rebinding().map(Text::from)).either_side();
}

fn bindings(sim: &Sim, action: &str) -> Outcome<Val> {
    let bindings = Value::of(sim.input.bindings(action)?)?;
    sim.charge_copy(&bindings);
    Ok(Val::from_value(&bindings))
}

fn read_controls(sim: &Sim, controls: &Val) -> Outcome<Vec<Binding>> {
    let written = controls.to_value();
    // Every map is copied, and every key's name looked up.
    sim.charge(Work::Build, 4 + written.as_list().map_or(1, <[_]>::len).min(MAX_BINDINGS));
    Ok(read_bindings(&written)?)
}
