//! The handlers of the rows that say what an entity is made of, and how it is drawn.

mod assembly;
mod layers;
mod lod;
mod model;
mod probe;

use hecs::Entity;
use tickstone_data::{Value, ValuePath};
use tickstone_sim::{Registry, Row, Sim};

pub(crate) use layers::apply_layers;
pub(crate) use model::nodes_of_models;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .handler(model::ModelRows)
        .handler(assembly::AssemblyRows::default())
        .handler(layers::LayerRows("RENDERING_GROUP"))
        .handler(layers::LayerRows("LAYER_MASK"))
        .handler(probe::ProbeRows)
        .handler(lod::LodRows);
}

/// Destroys the entities that a row's handle lists, which it spawned under `owner`.
fn destroy_spawned(sim: &mut Sim, owner: Entity, handle: &Value) {
    let spawned = handle.as_list().unwrap_or_default().iter().filter_map(Value::as_entity);
    let still_held: Vec<Entity> = spawned.filter(|&entity| sim.parent(entity) == Some(owner)).collect();
    still_held.into_iter().for_each(|entity| sim.destroy(entity));
    if sim.is_alive(owner) {
        crate::load::note_owned_meshes(sim, owner);
    }
}

/// The meshes of the entity that `id`, the value of `field`, refers to.
fn meshes_named(sim: &Sim, row: &Row, field: ValuePath, id: Option<&str>) -> Vec<Entity> {
    let target = id.filter(|id| !id.is_empty()).and_then(|id| row.reference(sim, field, id));
    target.map_or_else(Vec::new, |target| crate::load::owned_meshes(sim, target))
}
