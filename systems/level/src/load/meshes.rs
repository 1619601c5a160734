//! Which meshes belong to which entity.

use hecs::Entity;
use tickstone_appearance::owned_nodes;
use tickstone_assets::{MeshRef, OwnedMeshes};
use tickstone_data::ValuePath;
use tickstone_sim::{Row, Sim};

/// The entities whose meshes belong to `owner`: itself and those below it, down to the next entity that has an id.
pub(crate) fn owned_meshes(sim: &Sim, owner: Entity) -> Vec<Entity> {
    let mut nodes = owned_nodes(sim, owner);
    nodes.retain(|&node| sim.world.satisfies::<&MeshRef>(node));
    nodes
}

/// Brings the entity's [`OwnedMeshes`] up to date. An entity that owns no mesh but its own does not need one.
pub(crate) fn update_owned_meshes(sim: &mut Sim, owner: Entity) {
    let meshes = owned_meshes(sim, owner);
    if meshes.iter().any(|&mesh| mesh != owner) {
        let _ = sim.world.insert_one(owner, OwnedMeshes(meshes.into()));
    } else if sim.world.satisfies::<&OwnedMeshes>(owner) {
        let _ = sim.world.remove_one::<OwnedMeshes>(owner);
    }
}

/// The meshes of the entity that `id`, the value of the row's `field`, refers to. An unknown id warns, and gives none.
pub(crate) fn referenced_meshes(sim: &Sim, row: &Row, field: ValuePath, id: Option<&str>) -> Vec<Entity> {
    if let Some(id) = id
        && !id.is_empty()
        && let Some(target) = row.reference(sim, field, id)
    {
        return owned_meshes(sim, target);
    }
    Vec::new()
}
