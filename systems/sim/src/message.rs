//! The event that scripts send and receive.

use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Value;

/// A named event for one entity's behaviours, or for the game's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "signal")]
pub struct Message {
    /// Who receives it. `None` addresses the scripts that are attached to the game.
    pub target: Option<Entity>,
    /// Who it is from or about.
    pub source: Option<Entity>,
    /// What happened.
    pub name: Arc<str>,
    /// Any data that goes with it.
    pub payload: Value,
    /// Who clicked, if it comes from a control. In any other message it is 0, unless its sender sets it.
    #[serde(default, serialize_with = "tickstone_data::added")]
    pub player: u8,
}

impl Message {
    /// A message with no source and no payload.
    pub fn new(target: Entity, name: &str) -> Self {
        Self { target: Some(target), ..Self::to_game(name) }
    }

    /// The same, for the scripts that are attached to the game.
    pub fn to_game(name: &str) -> Self {
        Self { target: None, source: None, name: name.into(), payload: Value::Null, player: 0 }
    }

    /// Says who it is from or about.
    pub fn with_source(self, source: impl Into<Option<Entity>>) -> Self {
        Self { source: source.into(), ..self }
    }

    /// Says which player caused it.
    pub fn with_player(self, player: u8) -> Self {
        Self { player, ..self }
    }

    /// Gives it data.
    pub fn with_payload(self, payload: impl Into<Value>) -> Self {
        Self { payload: payload.into(), ..self }
    }
}
