//! A game as JSON for people and outside tools: what `--dump` writes.

use hecs::Entity;
use tickstone_data::{Map, Value};
use tickstone_script::Scripts;
use tickstone_sim::{Identity, Sim, Transform};

/// Every entity that has an id or data of the game's own, oldest first, and the game's resources.
pub(crate) fn dump(sim: &Sim) -> Map {
    let entities = Value::list(oldest_first(sim).into_iter().filter_map(|entity| dump_entity(sim, entity)));

    let mut resources = Map::default();
    for name in sim.registry().resource_names() {
        if let Ok(value) = sim.resource_value(name) {
            resources.insert(name.into(), with_ids(sim, value));
        }
    }

    let mut dump = Map::default();
    dump.insert("tick".into(), sim.time.tick.into());
    dump.insert("hash".into(), format!("{:016x}", sim.hash()).into());
    dump.insert("entities".into(), entities);
    dump.insert("scripts".into(), with_ids(sim, sim.resource::<Scripts>().describe(None)));
    dump.insert("resources".into(), resources.into());
    dump
}

/// The fields of the local scripts in `own`, by the ids of their entities in `game`.
pub(crate) fn dump_local(game: &Sim, own: &Sim) -> Value {
    let mut entities = Map::default();
    for twin in oldest_first(own) {
        let scripts = own.resource::<Scripts>();
        if let Some(identity) = own.get::<Identity>(twin)
            && !identity.id().is_empty()
            && own.is_alive(twin)
            && scripts.attached(Some(twin)).next().is_some()
        {
            entities.insert(identity.id().clone(), with_ids(game, scripts.describe(Some(twin))));
        }
    }
    entities.into()
}

/// Every entity, in order of creation. Those with no [`Identity`] have no serial number, and come last.
pub(crate) fn oldest_first(sim: &Sim) -> Vec<Entity> {
    let mut numbered = Vec::new();
    for (entity, identity) in &mut sim.world.query::<(Entity, Option<&Identity>)>() {
        numbered.push((identity.map_or(u64::MAX, Identity::serial), entity));
    }
    numbered.sort_unstable_by_key(|&(serial, entity)| (serial, entity.id()));
    numbered.into_iter().map(|(_, entity)| entity).collect()
}

/// Returns `None` for an entity that the dump leaves out.
fn dump_entity(sim: &Sim, entity: Entity) -> Option<Value> {
    let mut components = Map::default();
    for (name, is_writable) in sim.components_of(entity) {
        // The transform is given below, in world space.
        if !is_writable || &*name == "Transform" {
            continue;
        }
        if let Ok(Some(value)) = sim.component_value(entity, &name) {
            components.insert(name, value);
        }
    }

    let identity = sim.get::<Identity>(entity);
    let is_listed = match &identity {
        Some(identity) => !identity.id().is_empty(),
        None => components.keys().any(|name| sim.registry().is_games_component(name)),
    };
    if !is_listed {
        return None;
    }

    let name = identity.map(|identity| identity.name().clone()).unwrap_or_default();
    let Transform { position, rotation, scale } = sim.world_transform(entity);
    let description = Value::map([
        ("id", entity.into()),
        ("name", name.into()),
        ("tag", sim.tag(entity).into()),
        ("parent", sim.parent(entity).into()),
        ("position", position.into()),
        ("rotation", rotation.into()),
        ("scale", scale.into()),
        ("attachments", Value::list(sim.attachments(entity).rows().iter().map(|row| row.kind.clone()))),
        ("scripts", sim.resource::<Scripts>().describe(Some(entity))),
        ("components", components.into()),
    ]);
    Some(with_ids(sim, description))
}

/// Replaces each entity in `value` by its id. One that has no id keeps its handle, and one that is gone becomes null.
fn with_ids(sim: &Sim, value: Value) -> Value {
    match value {
        Value::Entity(entity) if !sim.world.contains(entity) => Value::Null,
        Value::Entity(entity) => match sim.get::<Identity>(entity) {
            Some(identity) if !identity.id().is_empty() => Value::Text(identity.id().clone()),
            _ => value,
        },
        Value::List(items) => Value::list(items.into_iter().map(|item| with_ids(sim, item))),
        Value::Map(map) => Value::map(map.into_iter().map(|(key, item)| (key, with_ids(sim, item)))),
        other => other,
    }
}
