//! The geometry that mesh buttons and GUIs on meshes use.

use std::sync::Arc;

use hecs::Entity;
use tickstone_assets::{Mesh, MeshRef, OwnedMeshes};
use tickstone_sim::Sim;

/// The meshes that belong to an entity, each with the entity that places it.
pub(crate) fn owned(sim: &Sim, entity: Entity) -> Vec<(Entity, Arc<Mesh>)> {
    let holders = sim.get::<OwnedMeshes>(entity).map_or_else(|| Arc::from([entity]), |owned| owned.0);
    let mesh_of = |holder| sim.world.get::<&MeshRef>(holder).ok()?.load(&sim.service()).ok();
    holders.iter().filter_map(|&holder| Some((holder, mesh_of(holder)?.1))).collect()
}
