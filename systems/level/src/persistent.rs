//! Entities that outlive their scene.

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_sim::Sim;

/// Keeps this entity, and all below it, when the scene changes.
#[doc(alias = "DontDestroyOnLoad")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Persistent {}

/// Whether the entity, or one of its ancestors, is [`Persistent`].
pub(crate) fn is_persistent(sim: &Sim, entity: Entity) -> bool {
    sim.world.satisfies::<&Persistent>(entity)
        || sim.ancestors(entity).any(|ancestor| sim.world.satisfies::<&Persistent>(ancestor))
}
