//! Removing a scene's entities, all but the persistent ones.

use hecs::Entity;
use tickstone_sim::{Identity, Sim, Transform};

use crate::persistent::is_persistent;

/// Destroys every entity that is not persistent. They leave the world at the end of the tick.
pub(super) fn destroy_scene(sim: &mut Sim) {
    let mut staying = Vec::new();
    let mut going = Vec::new();
    for entity_ref in sim.world.iter() {
        let entity = entity_ref.entity();
        if !sim.is_alive(entity) {
            continue;
        }
        if is_persistent(sim, entity) {
            staying.push(entity);
        } else {
            going.push(entity);
        }
    }

    // Destroying a parent destroys its children, so those that stay must be taken away from it first.
    for entity in staying {
        if sim.parent(entity).is_some_and(|parent| !is_persistent(sim, parent)) {
            detach_in_place(sim, entity);
        }
    }

    // Going from the roots down, oldest first, fixes the order in which `on_destroy` runs.
    going.retain(|&entity| sim.parent(entity).is_none());
    going.sort_by_cached_key(|&root| sim.get::<Identity>(root).map_or(u64::MAX, |identity| identity.serial()));
    for root in going {
        sim.destroy(root);
    }
}

/// Takes the entity from its parent, and keeps it where it is in the world.
fn detach_in_place(sim: &mut Sim, entity: Entity) {
    let pose = sim.world_transform(entity);
    let _ = sim.set_parent(entity, None);
    if let Ok(transform) = sim.world.query_one_mut::<&mut Transform>(entity) {
        *transform = pose;
    }
}

/// Like [`destroy_scene`], but the entities leave the world at once.
pub(super) fn remove_scene(sim: &mut Sim) {
    destroy_scene(sim);
    sim.remove_destroyed();
}

/// Removes the scene, and then whatever its `on_destroy` hooks have spawned.
pub(super) fn remove_scene_completely(sim: &mut Sim) {
    remove_scene(sim);
    remove_scene(sim);
}
