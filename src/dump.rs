//! A game as JSON for people and outside tools: what `--dump` writes.

use hecs::Entity;
use tickstone_script::Scripts;
use tickstone_data::{Map, Value};
use tickstone_sim::{Identity, Sim, Transform};

/// Every entity that has an id or data of the game's own, oldest first, and the game's resources.
pub(crate) fn dump(sim: &Sim) -> Map {
    let entities = oldest_first(sim).into_iter().filter_map(|entity| dump_entity(sim, entity));
    let resource = |name| Some((name, with_ids(sim, sim.resource_value(name).ok()?)));
    let parts = [
        ("tick", sim.time.tick.into()),
        ("hash", format!("{:016x}", sim.hash()).into()),
        ("entities", Value::list(entities)),
        ("scripts", with_ids(sim, sim.resource::<Scripts>().describe(None))),
        ("resources", Value::map(sim.registry().resource_names().filter_map(resource))),
    ];
    parts.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// Every entity. Those with no name have no age, and come last.
pub(crate) fn oldest_first(sim: &Sim) -> Vec<Entity> {
    let mut query = sim.world.query::<(Entity, Option<&Identity>)>();
    let mut all: Vec<_> =
        query.iter().map(|(entity, names)| (names.map_or(u64::MAX, Identity::serial), entity)).collect();
    all.sort_unstable_by_key(|&(serial, entity)| (serial, entity.id()));
    all.into_iter().map(|(_, entity)| entity).collect()
}

fn dump_entity(sim: &Sim, entity: Entity) -> Option<Value> {
    let names = sim.get::<Identity>(entity);
    let writable = sim.components_of(entity).into_iter().filter(|(name, writable)| *writable && &**name != "Transform");
    let components: Map =
        writable.filter_map(|(name, _)| Some((name.clone(), sim.component_value(entity, &name).ok()??))).collect();
    let is_listed = match &names {
        Some(names) => !names.id().is_empty(),
        None => components.keys().any(|name| sim.registry().is_games_component(name)),
    };
    let Transform { position, rotation, scale } = sim.world_transform(entity);
    is_listed.then(|| {
        let described = Value::map([
            ("id", entity.into()),
            ("name", names.map_or("".into(), |names| names.name().clone()).into()),
            ("tag", sim.tag(entity).into()),
            ("parent", sim.parent(entity).into()),
            ("position", position.into()),
            ("rotation", rotation.into()),
            ("scale", scale.into()),
            ("attachments", Value::list(sim.attachments(entity).rows().iter().map(|row| row.kind.clone()))),
            ("scripts", sim.resource::<Scripts>().describe(Some(entity))),
            ("components", components.into()),
        ]);
        with_ids(sim, described)
    })
}

/// Writes each entity as its id: its handle if it has none, and null if it is gone.
fn with_ids(sim: &Sim, value: Value) -> Value {
    match value {
        Value::Entity(entity) if !sim.world.contains(entity) => Value::Null,
        Value::Entity(entity) => sim
            .get::<Identity>(entity)
            .map(|names| names.id().clone())
            .filter(|id| !id.is_empty())
            .map_or(value, Value::Text),
        Value::List(items) => Value::list(items.into_iter().map(|item| with_ids(sim, item))),
        Value::Map(map) => Value::map(map.into_iter().map(|(key, item)| (key, with_ids(sim, item)))),
        other => other,
    }
}
