//! Comparing two states by name, as a player would see them, so that they may come from different revisions.
//!
//! [`Sim::diff`] compares bits, handles and the order of queries. All of those may change with the engine while the
//! game stays the same.

use std::collections::BTreeMap;
use std::sync::Arc;

use hecs::Entity;
use tickstone_data::{Map, Value, ValuePath};
use tickstone_script::Scripts;
use tickstone_sim::{Identity, Sim};
use tickstone_voxel::Voxels;

use crate::runtime::dump::oldest_first;

/// How far apart two floats may be: a millimetre, for a length.
const TOLERANCE: f64 = 0.001;
const MAX_SHOWN_BYTES: usize = 200;

/// The engine's resources that are left out. The last four are the solver's reports of contacts, which come and go
/// with the last digit of a distance; whatever the game makes of one is compared.
const BOOKKEEPING_RESOURCES: [&str; 6] = [
    "tickstone.Serials",
    "tickstone.Doomed",
    "tickstone.CollisionEnter events",
    "tickstone.CollisionExit events",
    "tickstone.TriggerEnter events",
    "tickstone.TriggerExit events",
];

/// The fields of the engine's types that are left out, by the type's name in a difference.
const BOOKKEEPING_FIELDS: [(&str, &[&str]); 7] = [
    ("Identity", &["group", "serial"]),
    ("Arranged", &["inputs"]),
    // Messages are worded anew from one release to the next.
    ("Scene", &["errors", "label", "sources"]),
    ("Physics", &["bodies", "touches", "farewells"]),
    ("Body", &["seen", "roaming"]),
    ("motion", &["asleep"]),
    ("character", &["footing"]),
];

/// An entity's id or else its name, and how many older entities have the same.
type EntityName = (Arc<str>, usize);

/// A line for each field that differs, as `recorded != now`: entities first, then resources.
pub(super) fn differences(recorded: &Sim, now: &Sim) -> Vec<String> {
    let left = NamedState::of(recorded);
    let right = NamedState::of(now);
    let mut comparison = Comparison::default();

    for (name, (entity, parts)) in &left.entities {
        comparison.subject = subject(recorded, *entity, name);
        match right.entities.get(name) {
            Some((_, other_parts)) => comparison.compare_maps(&ValuePath::default(), parts, other_parts),
            None => comparison.add(&"exists".into(), Some(&true.into()), Some(&false.into())),
        }
    }
    for (name, (entity, _)) in &right.entities {
        if !left.entities.contains_key(name) {
            comparison.subject = subject(now, *entity, name);
            comparison.add(&"exists".into(), Some(&false.into()), Some(&true.into()));
        }
    }

    comparison.subject.clear();
    comparison.compare_maps(&ValuePath::default(), &left.resources, &right.resources);
    comparison.lines.extend(block_differences(recorded, now));
    comparison.lines
}

fn subject(sim: &Sim, entity: Entity, (name, older): &EntityName) -> String {
    // An entity with no name is labelled by its handle, which needs no number.
    if *older == 0 || name.is_empty() {
        return format!("entity {}, ", sim.label(entity));
    }
    format!("entity {} number {}, ", sim.label(entity), older + 1)
}

/// A world describes itself by its size alone, so its blocks are compared in two games that hold nothing else.
fn block_differences(recorded: &Sim, now: &Sim) -> Vec<String> {
    let [left, right] = [recorded, now].map(|sim| {
        let mut alone = Sim::new(sim.registry().clone(), 0);
        *alone.resource_mut::<Voxels>() = sim.resource::<Voxels>().clone();
        alone
    });
    let mut lines = Vec::new();
    for difference in left.diff(&right) {
        if difference.field.to_string().starts_with("block at") {
            lines.push(difference.to_string());
        }
    }
    lines
}

/// A game as values in which no handle is left.
struct NamedState {
    /// The components, the body and the scripts of each entity.
    entities: BTreeMap<EntityName, (Entity, Map)>,
    resources: Map,
}

impl NamedState {
    fn of(sim: &Sim) -> Self {
        let names = name_entities(sim);
        let mut bodies = bodies_by_entity(sim);
        let mut entities = BTreeMap::new();
        for (&entity, name) in &names {
            let mut parts = entity_parts(sim, entity, bodies.remove(&entity));
            for part in parts.values_mut() {
                replace_handles(part, &names);
            }
            entities.insert(name.clone(), (entity, parts));
        }

        let mut resources = resources(sim);
        for resource in resources.values_mut() {
            replace_handles(resource, &names);
        }
        Self { entities, resources }
    }
}

fn name_entities(sim: &Sim) -> BTreeMap<Entity, EntityName> {
    let mut counts = BTreeMap::new();
    let mut names = BTreeMap::new();
    for entity in oldest_first(sim) {
        let name = match sim.get::<Identity>(entity) {
            Some(identity) if identity.id().is_empty() => identity.name().clone(),
            Some(identity) => identity.id().clone(),
            None => Arc::default(),
        };
        let count = counts.entry(name.clone()).or_insert(0);
        names.insert(entity, (name, *count));
        *count += 1;
    }
    names
}

fn bodies_by_entity(sim: &Sim) -> BTreeMap<Entity, Value> {
    let physics = sim.resource_value("tickstone.Physics").unwrap_or_default();
    let mut bodies = BTreeMap::new();
    for body in physics.get("bodies").and_then(Value::as_list).unwrap_or_default() {
        if let Some(entity) = body.get("entity").and_then(Value::as_entity) {
            bodies.insert(entity, without_bookkeeping("Body", body.clone()));
        }
    }
    bodies
}

/// Scripts come first, since their fields are the likeliest cause of any other difference.
fn entity_parts(sim: &Sim, entity: Entity, body: Option<Value>) -> Map {
    let mut parts = Map::default();
    if let Value::Map(scripts) = sim.resource::<Scripts>().describe(Some(entity)) {
        for (name, fields) in scripts {
            parts.insert(format!("script {name}").into(), fields);
        }
    }
    for (name, _) in sim.components_of(entity) {
        let Ok(Some(mut value)) = sim.component_value(entity, &name) else { continue };
        if !sim.registry().is_games_component(&name) {
            value = without_bookkeeping(&name, value);
        }
        parts.insert(name, value);
    }
    if let Some(body) = body {
        // A game may have a component of its own by this name.
        let name = if parts.contains_key("Body") { "tickstone.Body" } else { "Body" };
        parts.insert(name.into(), body);
    }
    parts
}

fn resources(sim: &Sim) -> Map {
    let mut resources = Map::default();
    for key in sim.registry().resource_keys() {
        if BOOKKEEPING_RESOURCES.contains(&key) {
            continue;
        }
        let mut value = sim.resource_value(key).unwrap_or_default();
        if let Some(name) = key.strip_prefix("tickstone.") {
            value = without_bookkeeping(name, value);
        }
        resources.insert(key.into(), value);
    }
    for (name, value) in
        [("time", Value::of(&sim.time)), ("rng", Value::of(&sim.rng)), ("input", Value::of(&sim.input))]
    {
        resources.insert(format!("tickstone.{name}").into(), value.unwrap_or_default());
    }
    resources
}

fn without_bookkeeping(name: &str, value: Value) -> Value {
    let Some((_, left_out)) = BOOKKEEPING_FIELDS.iter().find(|(owner, _)| *owner == name) else { return value };
    let Value::Map(fields) = value else { return value };
    let mut kept = Map::default();
    for (key, field) in fields {
        if !left_out.contains(&&*key) {
            let field = without_bookkeeping(&key, field);
            kept.insert(key, field);
        }
    }
    kept.into()
}

/// Writes each entity as its name, and one that is gone as null.
fn replace_handles(value: &mut Value, names: &BTreeMap<Entity, EntityName>) {
    match value {
        Value::Entity(entity) => {
            *value = match names.get(entity) {
                Some((name, 0)) => name.clone().into(),
                Some((name, older)) => format!("{name} (number {})", older + 1).into(),
                None => Value::Null,
            };
        }
        Value::List(items) => {
            for item in items {
                replace_handles(item, names);
            }
        }
        Value::Map(map) => {
            for item in map.values_mut() {
                replace_handles(item, names);
            }
        }
        _ => {}
    }
}

#[derive(Default)]
struct Comparison {
    /// What starts each line: the entity whose fields are being compared, if any.
    subject: String,
    lines: Vec<String>,
}

impl Comparison {
    fn compare_maps(&mut self, path: &ValuePath, left: &Map, right: &Map) {
        for key in left.keys().chain(right.keys().filter(|key| !left.contains_key(key))) {
            self.compare(&path.then(&**key), left.get(key), right.get(key));
        }
    }

    fn compare(&mut self, path: &ValuePath, left: Option<&Value>, right: Option<&Value>) {
        match (left, right) {
            (Some(Value::Map(left)), Some(Value::Map(right))) => self.compare_maps(path, left, right),
            (Some(Value::List(left)), Some(Value::List(right))) => {
                for index in 0..left.len().max(right.len()) {
                    self.compare(&path.then(index), left.get(index), right.get(index));
                }
            }
            (Some(left), Some(right)) if is_close(left, right) => {}
            _ => self.add(path, left, right),
        }
    }

    fn add(&mut self, path: &ValuePath, left: Option<&Value>, right: Option<&Value>) {
        let path = path.to_string();
        let field = path.trim_start_matches("tickstone.");
        self.lines.push(format!("{}{field}: {} != {}", self.subject, show(left), show(right)));
    }
}

fn show(value: Option<&Value>) -> String {
    let Some(value) = value else { return "absent".to_owned() };
    let mut text = value.to_string();
    if text.len() > MAX_SHOWN_BYTES {
        text.truncate(text.floor_char_boundary(MAX_SHOWN_BYTES));
        text.push_str("...");
    }
    text
}

fn is_close(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Float(left), Value::Float(right)) => is_close_float(*left, *right),
        (Value::Vec2(left), Value::Vec2(right)) => are_close(&left.to_array(), &right.to_array()),
        (Value::Vec3(left), Value::Vec3(right)) => are_close(&left.to_array(), &right.to_array()),
        // A quaternion and its negative are one rotation.
        (Value::Quat(left), Value::Quat(right)) => {
            are_close(&left.to_array(), &right.to_array()) || are_close(&left.to_array(), &(-*right).to_array())
        }
        _ => left == right,
    }
}

fn are_close(left: &[f32], right: &[f32]) -> bool {
    left.iter().zip(right).all(|(&left, &right)| is_close_float(left.into(), right.into()))
}

fn is_close_float(left: f64, right: f64) -> bool {
    // Equal infinities have no difference.
    left == right || (left - right).abs() <= TOLERANCE || (left.is_nan() && right.is_nan())
}
