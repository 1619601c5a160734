//! Removing the entities that a MODEL or ASSEMBLY row spawned.

use hecs::Entity;
use tickstone_data::Value;
use tickstone_sim::Sim;

use crate::load::update_owned_meshes;

/// Destroys the entities that a row's `handle` lists, which it spawned under `owner`.
pub(super) fn destroy_spawned(sim: &mut Sim, owner: Entity, handle: &Value) {
    let listed = handle.as_list().unwrap_or_default();
    let mut spawned: Vec<Entity> = listed.iter().filter_map(Value::as_entity).collect();
    // An entity that the game has moved to another parent no longer belongs to the row.
    spawned.retain(|&entity| sim.parent(entity) == Some(owner));

    for entity in spawned {
        sim.destroy(entity);
    }
    if sim.is_alive(owner) {
        update_owned_meshes(sim, owner);
    }
}
