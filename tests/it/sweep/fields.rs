//! Cases for every field of every row, component and resource.

use tickstone::script::Mode;
use tickstone_data::Value;

use super::runner::{Case, Subject};
use super::values::{ANYTHING, FLOATS, INTEGERS, TEXTS, VECTORS};
use super::world::{Stage, World, is_full_size};

/// What a row needs in order to be accepted, where its defaults are not enough.
const REQUIRED_FIELDS: [(&str, &str); 9] = [
    ("ANIMATOR", r#"states: [#{ id: "Slide" }]"#),
    ("ASSEMBLY", r#"file: "box.scene.json""#),
    ("AUDIO", r#"file: "thing.wav", autoPlay: true"#),
    ("CONSTRAINT", "target: game.thing"),
    ("GUI", r#"file: "thing.gui.json""#),
    ("MeshRef", r#"source: "slab.gltf", mesh: 0"#),
    ("PARTICLE", r#"file: "thing.json""#),
    ("SCRIPT", r#"script: "thing""#),
    ("VOXELS", "fills: [#{ from: [0, 0, 0], block: 1 }]"),
];

/// `add_attachment`, with each field that the level schema lists.
pub fn rows() -> Vec<Subject> {
    let stage = Stage::new(World::Furnished, Mode::Fast, "");
    let schema = tickstone_level::level_schema(stage.session.sim());
    let component = at(&schema, &["definitions", "component"]);
    let kinds = list(at(&list(at(component, &["properties", "type", "anyOf"]))[0], &["enum"]));

    let mut subjects = Vec::new();
    for (kind, rule) in kinds.iter().zip(list(at(component, &["allOf"]))) {
        let kind = kind.as_str().unwrap();
        let required = REQUIRED_FIELDS.iter().find(|(known, _)| *known == kind).map_or("", |(_, fields)| fields);
        let setup = format!("let fields = #{{ {required} }};");

        // The first two are always looped: many entities, and many rows on one entity. The limit on shapes in one
        // place does not shrink with the others, so only a full sweep puts the entities there.
        let index = if is_full_size() { "0" } else { "i" };
        let on_new_entity = format!(
            "let entity = new_box({index}); entity.remove_attachment({kind:?}); entity.add_attachment({kind:?}, fields);"
        );
        let mut cases = vec![
            Case { setup: setup.clone(), body: on_new_entity.clone() },
            Case { setup: setup.clone(), body: format!("game.thing.add_attachment({kind:?}, fields);") },
        ];
        for object in objects_of(at(rule, &["then"]), "") {
            cases.push(Case { setup: format!("{setup} fields += {object};"), body: on_new_entity.clone() });
        }
        subjects.push(Subject { name: kind.to_owned(), cases });
    }
    subjects
}

/// Maps in which one of an object's fields is extreme. `others` is the source of the entries that each also has.
fn objects_of(schema: &Value, others: &str) -> Vec<String> {
    let mut objects = Vec::new();
    for (name, field) in schema.get("properties").and_then(Value::as_map).into_iter().flatten() {
        if &**name != "type" {
            for value in values_of(field) {
                objects.push(format!("(#{{ {others} }} + #{{ {name:?}: {value} }})"));
            }
        }
    }
    objects
}

fn values_of(schema: &Value) -> Vec<String> {
    if schema.get("properties").is_some() {
        // A fill is the one nested object whose fields are required, and whose cost depends on them.
        let is_fill = at(schema, &["properties"]).get("block").is_some();
        return objects_of(schema, if is_fill { "from: [0, 0, 0], block: 1" } else { "" });
    }
    if let Some(item) = schema.get("items") {
        let mut values: Vec<String> = values_of(item).iter().map(|value| format!("[{value}]")).collect();
        values.extend(values_of(item).first().map(|value| format!("repeated({value})")));
        return values;
    }
    if let Some(Value::List(spellings)) = schema.get("anyOf")
        && let Some(Value::List(choices)) = spellings[0].get("enum")
    {
        return choices.iter().filter_map(Value::as_str).map(|choice| format!("{choice:?}")).collect();
    }

    let kind = match schema.get("type") {
        Some(Value::List(kinds)) => kinds[0].as_str(),
        kind => kind.and_then(Value::as_str),
    };
    let values: &[&str] = match kind {
        Some("boolean") => &["true", "false"],
        Some("integer") => &INTEGERS[2..],
        Some("number") => &FLOATS[2..9],
        Some("string") => &TEXTS[2..4],
        Some("array") => {
            &["[0, 0, 0]", "[4096, 256, 4096]", "[900000, 900000, 900000]", "[3e38, -3e38, 1]", "big_array()"]
        }
        None | Some("object") => &ANYTHING[3..9],
        Some(other) => panic!("add the schema type `{other}` to sweep/fields.rs"),
    };
    values.iter().map(|value| value.to_string()).collect()
}

/// Reads each component and resource, changes one number or text in it, and writes it back.
pub fn components_and_resources() -> Vec<Subject> {
    let mut stage = Stage::new(World::Furnished, Mode::Fast, "");
    let sim = stage.session.sim_mut();
    let registry = sim.registry().clone();
    let thing = sim.find("thing").unwrap();

    let mut subjects = Vec::new();
    for name in registry.component_names() {
        // One that the entity lacks is added with its defaults, if it has them.
        let mut read = format!("game.thing[{name:?}]");
        if sim.component_value(thing, name).unwrap().is_none() {
            let _ = sim.set_component_value(thing, name, &Value::Map(Default::default()));
            read = format!("{{ {read} = #{{}}; {read} }}");
        }
        let value = sim.component_value(thing, name).unwrap().unwrap_or_default();
        let is_writable = sim.set_component_value(thing, name, &value).is_ok();
        subjects.push(writes(name, &read, is_writable.then_some(&value), &format!("game.thing[{name:?}] = value;")));
    }
    for name in registry.resource_names() {
        let value = sim.resource_value(name).unwrap();
        let is_writable = sim.set_resource_value(name, &value).is_ok();
        let write = format!("set_resource({name:?}, value);");
        subjects.push(writes(name, &format!("resource({name:?})"), is_writable.then_some(&value), &write));
    }
    subjects
}

fn writes(name: &str, read: &str, writable: Option<&Value>, write: &str) -> Subject {
    let setup = format!("let value = {read};");
    let mut cases = vec![
        Case { setup: String::new(), body: format!("result = {read};") },
        Case { setup: setup.clone(), body: write.to_owned() },
    ];
    let mut changes = Vec::new();
    if let Some(value) = writable {
        list_changes(value, "value", &mut changes);
    }
    for change in changes {
        cases.push(Case { setup: format!("{setup} {change}"), body: write.to_owned() });
    }
    Subject { name: name.to_owned(), cases }
}

/// Adds statements that each make one part of `value`, which a script calls `path`, extreme.
fn list_changes(value: &Value, path: &str, changes: &mut Vec<String>) {
    let extremes = match value {
        Value::Map(map) => {
            for (name, member) in map {
                list_changes(member, &format!("{path}[{name:?}]"), changes);
            }
            return;
        }
        Value::List(items) if !items.is_empty() => {
            list_changes(&items[0], &format!("{path}[0]"), changes);
            changes.push(format!("{path} = repeated({path}[0]);"));
            return;
        }
        Value::Int(_) | Value::UInt(_) => &INTEGERS[2..],
        Value::Float(_) => &FLOATS[2..9],
        Value::Text(_) => &TEXTS[2..4],
        Value::Vec3(_) => &VECTORS[2..7],
        Value::Vec2(_) => &["vec2(0, 0)", "vec2(3e38, -3e38)"],
        Value::Quat(_) => &["quat(0, 0, 0, 0)", "quat(3e38, 3e38, 1, 1)"],
        Value::Bool(_) => &["true", "false"],
        _ => &["9223372036854775807", "3e38", "long_text()", "big_array()"],
    };
    changes.extend(extremes.iter().map(|extreme| format!("{path} = {extreme};")));
}

#[track_caller]
fn at<'a>(value: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(value, |value, key| value.get(key).unwrap_or_else(|| panic!("the schema has no `{key}`")))
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    let Value::List(items) = value else { panic!("{value} is not a list") };
    items
}
