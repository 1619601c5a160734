//! Which player an entity belongs to.

use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::Sim;

/// Says which player, from 0, controls this entity and those under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Player {
    /// The player's number.
    pub index: u8,
}

impl Sim {
    /// The player who controls the entity: that of the nearest [`Player`] at or above it, or else 0.
    pub fn player_of(&self, entity: Entity) -> u8 {
        for owner in std::iter::once(entity).chain(self.ancestors(entity)) {
            if let Some(player) = self.get::<Player>(owner) {
                return player.index;
            }
        }
        0
    }
}
