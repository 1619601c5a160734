//! Who is playing. Joining and leaving are commands, so they are recorded, replayed and rolled back like any input.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Value};

use crate::{Command, InputChange, MAX_PLAYERS, Registry, Sim};

const JOINED: &str = "player joined";
const LEFT: &str = "player left";

/// The event of a player who has joined the running game, or come back to it.
///
/// Those who are there before the first tick have none: [`Sim::players`] lists them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlayerJoined {
    /// The player's number.
    pub player: u8,
}

/// The event of a player who has left, or whose connection is lost. Their actions are at rest from this tick on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlayerLeft {
    /// The player's number.
    pub player: u8,
}

/// Empty in a game that nobody has joined or left, so that it is in no such game's hash.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Presence {
    /// The numbers below [`Input::players`](crate::Input::players) that nobody has at present.
    absent: BTreeSet<u8>,
    /// They outlast a player's leaving, so that the game can say who left.
    names: BTreeMap<u8, Arc<str>>,
}

impl Command {
    /// A player joins, as a server tells it. For one who is present, it only sets the name.
    pub fn player_joined(player: u8, name: &str) -> Self {
        Self::custom(JOINED, vec![player.into(), Value::from(name)])
    }

    /// A player leaves, as a server tells it. For one who is absent, it does nothing.
    pub fn player_left(player: u8) -> Self {
        Self::custom(LEFT, player)
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.internal_resource::<Presence>("PlayerPresence");
    registry.event::<PlayerJoined>("PlayerPresenceJoined").event::<PlayerLeft>("PlayerPresenceLeft");
    registry.command(JOINED, |sim, data| {
        let Some([player, Value::Text(name)]) = data.as_list() else { return Err(damaged()) };
        sim.join(player_number(player)?, name);
        Ok(())
    });
    registry.command(LEFT, |sim, player| {
        sim.leave(player_number(player)?);
        Ok(())
    });
}

fn player_number(value: &Value) -> Result<u8, Diagnostic> {
    let number = value.as_i64().and_then(|number| u8::try_from(number).ok());
    number.filter(|&number| number < MAX_PLAYERS).ok_or_else(damaged)
}

fn damaged() -> Diagnostic {
    Diagnostic::warning("a command that says who joins or leaves is damaged, and is dropped")
        .help(format!("players are numbered from 0 to {}", MAX_PLAYERS - 1))
}

impl Sim {
    /// The numbers of the players who are present, lowest first.
    pub fn players(&self) -> Vec<u8> {
        (0..self.input.players).filter(|&player| self.is_present(player)).collect()
    }

    /// The name under which the last player with this number joined. It is empty if they gave none.
    pub fn player_name(&self, player: u8) -> &str {
        self.resource::<Presence>().names.get(&player).map_or("", |name| name)
    }

    fn is_present(&self, player: u8) -> bool {
        player < self.input.players && !self.resource::<Presence>().absent.contains(&player)
    }

    fn join(&mut self, player: u8, name: &Arc<str>) {
        let was_present = self.is_present(player);
        let skipped_numbers = self.input.players..player;
        self.input.players = self.input.players.max(player + 1);

        let presence = self.resource_mut::<Presence>();
        presence.absent.extend(skipped_numbers);
        presence.absent.remove(&player);
        if name.is_empty() {
            presence.names.remove(&player);
        } else {
            presence.names.insert(player, name.clone());
        }
        if !was_present {
            self.emit(PlayerJoined { player });
        }
    }

    fn leave(&mut self, player: u8) {
        if !self.is_present(player) {
            return;
        }
        let actions: Vec<_> =
            self.input.actions().map(|(map, action)| format!("{}/{}", map.name, action.name)).collect();
        for action in actions {
            self.apply_input(&InputChange { player, action: action.into(), value: Vec2::ZERO });
        }
        self.resource_mut::<Presence>().absent.insert(player);
        self.emit(PlayerLeft { player });
    }
}
