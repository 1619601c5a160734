//! How scripts and resources hold an entity of the player's own `Sim`.

use hecs::Entity;
use serde::{Deserialize, Serialize};

/// It is a plain number, or dumps and the inspector would take it for the game's entity with the same handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct OwnEntity(pub(crate) i64);

impl OwnEntity {
    pub(crate) fn new(entity: Entity) -> Self {
        Self(entity.to_bits().get().cast_signed())
    }

    pub(crate) fn get(self) -> Entity {
        Entity::from_bits(self.0.cast_unsigned()).unwrap_or(Entity::DANGLING)
    }
}
