//! Finding collision layers, by name and by entity.

use std::{iter, sync::Arc};

use hecs::Entity;
use tickstone_data::{Diagnostic, suggestion};
use tickstone_sim::Sim;

use crate::{CollisionLayer, state::PhysicsState};

/// Fails if the scene has layers, and this is not one of them.
pub(crate) fn check_layer(sim: &Sim, name: &str) -> Result<(), Diagnostic> {
    let layers = &sim.resource::<PhysicsState>().layers;
    if !layers.is_enabled() || layers.index(name).is_some() {
        return Ok(());
    }
    let problem = Diagnostic::error(format!("unknown collision layer \"{name}\""));
    Err(problem.help(suggestion(name, "layers", &layers.layers)))
}

/// The layer of an entity's shapes. The nearest COLLISION_LAYER at or above the entity decides. If that one does not
/// apply to the entity, its shapes are on no layer.
pub(crate) fn layer_of(sim: &Sim, entity: Entity) -> Option<Arc<str>> {
    for holder in iter::once(entity).chain(sim.ancestors(entity)) {
        let Ok(row) = sim.world.get::<&CollisionLayer>(holder) else { continue };
        let applies = if holder == entity { row.apply_owned_colliders } else { row.apply_child_entities };
        return if applies { Some(Arc::clone(&row.layer)) } else { None };
    }
    None
}
