//! Finds the geometry that mesh buttons and GUIs on meshes use.

use std::sync::Arc;

use hecs::Entity;
use tickstone_assets::{Mesh, MeshRef, OwnedMeshes};
use tickstone_sim::Sim;

/// The meshes that belong to an entity, each with its holder: the entity whose transform places it.
pub(crate) fn owned_meshes(sim: &Sim, entity: Entity) -> Vec<(Entity, Arc<Mesh>)> {
    // A model's meshes may be held by entities below the one that owns them.
    let holders = match sim.get::<OwnedMeshes>(entity) {
        Some(owned) => owned.0,
        None => Arc::from([entity]),
    };

    let mut meshes = Vec::new();
    for &holder in holders.iter() {
        if let Ok(mesh_ref) = sim.world.get::<&MeshRef>(holder)
            && let Ok((_, mesh)) = mesh_ref.load(&sim.service())
        {
            meshes.push((holder, mesh));
        }
    }
    meshes
}
