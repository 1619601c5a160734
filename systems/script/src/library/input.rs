//! The players' actions.

use hecs::Entity;
use tickstone_sim::{MAX_PLAYERS, PlayerInput, Sim};

use crate::api::{ActionName, Api, InputMapName, Outcome};
use crate::call::caller;
use crate::value::{HandleType, IntoVal, Text};

/// Whose actions are read, and from which map.
#[derive(Default)]
pub(crate) struct Input {
    /// With none, the player who controls the running script's entity.
    player: Option<u8>,
    map: Option<Text>,
}

impl HandleType for Input {
    const NAME: &'static str = "Input";
    type Data = (Option<u8>, Option<Text>);

    fn pack(self) -> Self::Data {
        (self.player, self.map)
    }

    fn unpack((player, map): Self::Data) -> Self {
        Self { player, map }
    }
}

impl Input {
    pub fn in_map(map: Option<Text>) -> Self {
        Self { player: None, map: map.filter(|name| !name.is_empty()) }
    }

    fn of_player(self, player: u8) -> Outcome<Self> {
        if player >= MAX_PLAYERS {
            return Err(format!("there is no player {player}: they are numbered from 0 to {}", MAX_PLAYERS - 1).into());
        }
        Ok(Self { player: Some(player), ..self })
    }

    fn actions<'a>(&'a self, sim: &'a Sim) -> PlayerInput<'a> {
        let actions = sim.input.player(self.player.or_else(|| Some(sim.player_of(caller(sim)?))).unwrap_or(0));
        self.map.as_ref().map_or(actions, |map| actions.in_map(map))
    }
}

pub(super) fn bind(api: &mut Api) {
    fn reader<T: IntoVal + 'static>(
        api: &mut Api,
        signature: &'static str,
        doc: &'static str,
        read: fn(&PlayerInput, &str) -> T,
    ) {
        api.method(signature, doc, move |sim: &mut Sim, input: Input, action: ActionName| {
            read(&input.actions(sim), &action)
        });
    }
    api.section("Input");
    reader(api, "vector(action)", "The action as a stick: x is right and y is up.", |it, name| it.vector(name));
    reader(api, "value(action)", "The action as one number.", |it, name| it.value(name));
    reader(api, "pressed(action)", "Whether it is held.", |it, name| it.pressed(name));
    reader(api, "just_pressed(action)", "Whether it was pressed in this tick.", |it, name| it.just_pressed(name));
    reader(api, "just_released(action)", "Whether it was let go in this tick.", |it, name| it.just_released(name));
    reader(api, "performed(action)", "Whether it was performed in this tick.", |it, name| it.performed(name));
    api.method("player(index)", "The same map, for another player.", Input::of_player);
    api.function(
        "input(player)",
        "One player's input. `this.input` is that of the entity's own player.",
        |player: u8| Input::default().of_player(player),
    );
    let doc = "The player who controls it: that of the nearest `Player` component at or above it, or 0.";
    api.property("player", doc, |sim: &mut Sim, entity: Entity| sim.player_of(entity)).set(
        |sim: &mut Sim, entity: Entity, index: u8| -> Outcome<()> {
            Input::default().of_player(index)?;
            sim.world.insert_one(entity, tickstone_sim::Player { index }).map_err(|gone| gone.to_string().into())
        },
    );
    api.function("player_count()", "How many are playing.", |sim: &mut Sim| sim.input.players);
    api.function(
        "enable_input_map(name, on)",
        "Switches a map on or off.",
        |sim: &mut Sim, name: InputMapName, on: bool| sim.input.set_map_enabled(&name, on),
    );
    api.function("capture_cursor(on)", "Hides the pointer and keeps it in the window.", |sim: &mut Sim, on: bool| {
        sim.input.cursor_captured = on;
    });
}
