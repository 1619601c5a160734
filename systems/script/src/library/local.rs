//! Script functions by which local scripts share state, and talk to each other.

use hecs::Entity;
use tickstone_sim::Sim;

use super::components::set_resource;
use super::game::set_shared;
use super::messages::send;
use crate::api::Api;
use crate::fault::Outcome;
use crate::handles::Game;
use crate::state::Scripts;
use crate::value::{Text, Val};

pub(super) fn bind(api: &mut Api) {
    api.section("The player's side");
    let doc = "A value that all local scripts share, or `fallback` if it is not set. It outlasts levels and loads.";
    api.function("local_value(name, fallback)", doc, |_: &Sim, own: &mut Sim, name: Text, fallback: Val| {
        own.resource::<Scripts>().shared(&name).cloned().unwrap_or(fallback)
    });
    api.function("set_local_value(name, value)", "Sets it.", |_: &Sim, own: &mut Sim, name: Text, value: Val| {
        set_shared(own, Game, name, value);
    });
    let doc = "A copy of a resource that Rust has registered for the player's side.";
    api.function("local_resource(name)", doc, |_: &Sim, own: &mut Sim, name: Text| {
        own.resource_value(&name).map(|value| Val::from_value(&value))
    });
    api.function(
        "set_local_resource(name, value)",
        "Replaces it.",
        |_: &Sim, own: &mut Sim, name: Text, value: Val| set_resource(own, name, value),
    );

    let doc = "Calls `on_message` on its local scripts, on this machine alone. Harmless if it has none.";
    api.method("send_local(message)", doc, |_: &Sim, own: &mut Sim, target: Entity, name: Text| {
        send_local(own, target, &name, Val::Unit)
    })
    .allow_dead();
    let with_payload =
        |_: &Sim, own: &mut Sim, target: Entity, name: Text, payload: Val| send_local(own, target, &name, payload);
    api.method("send_local(message, payload)", "The same, with any data.", with_payload).allow_dead();
}

fn send_local(own: &mut Sim, target: Entity, name: &str, payload: Val) -> Outcome<()> {
    match own.twin_of(target) {
        Some(twin) => send(own, Some(twin), name, payload),
        None => Ok(()),
    }
}
