//! What reaches the simulation from outside.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_data::Value;

use crate::InputChange;

/// One thing that reaches the simulation from outside. A game is its seed and each tick's commands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Command {
    /// A player's action changed.
    Input(InputChange),
    /// Anything else: see [`Registry::command`](crate::Registry::command).
    Custom {
        /// The name that it was registered under.
        kind: Arc<str>,
        /// What its function is given.
        data: Value,
    },
}

impl Command {
    /// Sets an action of player 0. A button or an axis uses only `x`.
    pub fn input(action: &str, value: impl Into<glam::Vec2>) -> Self {
        Self::player_input(0, action, value)
    }

    /// Like [`input`](Self::input), for any player.
    pub fn player_input(player: u8, action: &str, value: impl Into<glam::Vec2>) -> Self {
        Self::Input(InputChange { player, action: action.into(), value: value.into() })
    }

    /// A command of a registered kind.
    pub fn custom(kind: &str, data: impl Into<Value>) -> Self {
        Self::Custom { kind: kind.into(), data: data.into() }
    }
}
