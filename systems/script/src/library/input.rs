//! Script functions that read the players' input actions.

use hecs::Entity;
use tickstone_sim::{MAX_PLAYERS, Player, PlayerInput, Sim, Work};

use crate::api::Api;
use crate::call::caller;
use crate::fault::Outcome;
use crate::handles::Input;
use crate::names::{ActionName, InputMapName};
use crate::value::IntoVal;

pub(super) fn bind(api: &mut Api) {
    api.section("Input");
    bind_reader(api, "vector(action)", "The action as a stick: x is right and y is up.", |input, action| {
        input.vector(action)
    });
    bind_reader(api, "value(action)", "The action as one number.", |input, action| input.value(action));
    bind_reader(api, "pressed(action)", "Whether it is held.", |input, action| input.pressed(action));
    bind_reader(api, "just_pressed(action)", "Whether it was pressed in this tick.", |input, action| {
        input.just_pressed(action)
    });
    bind_reader(api, "just_released(action)", "Whether it was let go in this tick.", |input, action| {
        input.just_released(action)
    });
    bind_reader(api, "performed(action)", "Whether it was performed in this tick.", |input, action| {
        input.performed(action)
    });
    api.method("player(index)", "The same map, for another player.", for_player);
    api.function(
        "input(player)",
        "One player's input. `this.input` is that of the entity's own player.",
        |player: u8| for_player(Input::default(), player),
    );
    let doc = "The player who controls it: that of the nearest `Player` component at or above it, or 0.";
    api.property("player", doc, |sim: &Sim, entity: Entity| sim.player_of(entity)).set(set_player);
    api.function("player_count()", "How many are playing.", |sim: &Sim| sim.players().len() as u8);
    api.function("players()", "The numbers of those who are present, lowest first.", |sim: &Sim| sim.players()).added();
    let doc = "The name under which they joined, or an empty string.";
    api.function("player_name(player)", doc, |sim: &Sim, player: u8| sim.player_name(player).to_owned()).added();
    api.function(
        "enable_input_map(name, on)",
        "Switches a map on or off.",
        |sim: &mut Sim, name: InputMapName, on: bool| {
            // Every map is copied.
            sim.charge(Work::Build, 2);
            sim.input.set_map_enabled(&name, on)
        },
    )
    .either_side();
    api.function("capture_cursor(on)", "Hides the pointer and keeps it in the window.", |sim: &mut Sim, on: bool| {
        sim.input.cursor_captured = on;
    })
    .either_side();
}

/// Adds a method of `Input` that reads one action.
fn bind_reader<T: IntoVal + 'static>(
    api: &mut Api,
    signature: &'static str,
    doc: &'static str,
    read: fn(&PlayerInput, &str) -> T,
) {
    api.method(signature, doc, move |sim: &Sim, input: Input, action: ActionName| {
        read(&actions_of(sim, &input), &action)
    })
    .in_local_scripts(move |game: &Sim, own: &mut Sim, input: Input, action: ActionName| match input.player {
        Some(_) => read(&actions_of(game, &input), &action),
        // The player's own side has one player: the one at this machine.
        None => read(&actions_of(own, &Input { player: Some(0), ..input }), &action),
    });
}

fn actions_of<'a>(sim: &'a Sim, input: &'a Input) -> PlayerInput<'a> {
    let player = match input.player {
        Some(player) => player,
        // A script on the game has no entity, and reads the first player.
        None => caller(sim).map_or(0, |entity| sim.player_of(entity)),
    };
    let actions = sim.input.player(player);
    match &input.map {
        Some(map) => actions.in_map(map),
        None => actions,
    }
}

fn for_player(input: Input, player: u8) -> Outcome<Input> {
    check_player(player)?;
    Ok(Input { player: Some(player), ..input })
}

fn set_player(sim: &mut Sim, entity: Entity, index: u8) -> Outcome<()> {
    check_player(index)?;
    sim.world.insert_one(entity, Player { index }).map_err(|gone| gone.to_string().into())
}

fn check_player(player: u8) -> Outcome<()> {
    if player >= MAX_PLAYERS {
        return Err(format!("there is no player {player}: they are numbered from 0 to {}", MAX_PLAYERS - 1).into());
    }
    Ok(())
}
