//! How a local script reaches the game: by player commands, and by driving actions.

use glam::Vec2;
use tickstone_script::{ActionName, Api, FromVal, Outcome, Text, Val};
use tickstone_sim::{ActionValue, Sim};

use crate::local::Local;

/// Each change is compared with every binding, to find the presses.
const SET_ACTION_COST: u32 = 20_000;

pub(super) fn bind(api: &mut Api) {
    api.section("Player commands");
    api.function(
        "send_command(name, payload)",
        "Calls `on_command` in the game's scripts in the next tick, on every machine. Any plain data can go with it.",
        Local::native(|game: &Sim, local: &mut Local, name: Text, payload: Val| -> Outcome<()> {
            Ok(local.send_script_command(game, &name, &payload)?)
        }),
    )
    .cost(2_000);
    api.function(
        "send_command(name)",
        "The same, with `()` as the payload.",
        Local::native(|game: &Sim, local: &mut Local, name: Text| -> Outcome<()> {
            Ok(local.send_script_command(game, &name, &Val::Unit)?)
        }),
    )
    .cost(2_000);

    bind_set_action::<f32>(api, "Holds one of this player's actions at a value, until it is set again. 0 lets it go.");
    bind_set_action::<bool>(api, "The same, for a button.");
    bind_set_action::<Vec2>(api, "The same, for a stick.");
}

fn bind_set_action<T: FromVal + Into<ActionValue> + 'static>(api: &mut Api, doc: &'static str) {
    let set = |_: &Sim, local: &mut Local, action: ActionName, value: T| -> Outcome<()> {
        Ok(local.try_set_action(&action, value.into().0)?)
    };
    api.function("set_action(name, value)", doc, Local::native(set)).cost(SET_ACTION_COST);
}
