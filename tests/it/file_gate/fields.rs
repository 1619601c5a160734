//! Tries a canary in every field that takes a string, of every registered row, component and resource.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use tickstone::Row;
use tickstone::prelude::*;
use tickstone_data::json_schema;

use super::{REFUSAL, Sandbox};

/// The ends of the names of the fields that take any text, and are never opened. A field that names a file does
/// not belong here: mark it with `tickstone_data::file_path`.
const TEXT_FIELDS: &str = "
    action blockId blockName clip defaultState filterTag from group id layer message name param renderExcludes
    renderList sunLightId tag target text to tooltip vars ASSEMBLY.overrides SCRIPT.path conditions.boolValue
    conditions.intValue conditions.value inputs.type inputs.value keys.down keys.left keys.right keys.up
    parameters.default root.accepts root.drag root.follow root.options root.placeholder";

/// A value with the canary in one field.
struct Case {
    /// Such as `Labels[].font`.
    field: String,
    /// With no other field.
    bare: Json,
    /// With every other field, for a type that has no defaults.
    filled: Json,
}

fn has_type(schema: &Json, name: &str) -> bool {
    schema["type"] == name || schema["type"].as_array().is_some_and(|names| names.iter().any(|known| known == name))
}

/// The names of an enum's variants.
fn choices(schema: &Json) -> Vec<&str> {
    schema["anyOf"][0]["enum"].as_array().into_iter().flatten().filter_map(Json::as_str).collect()
}

/// Some value that fits the schema.
fn sample(schema: &Json) -> Json {
    if has_type(schema, "null") {
        return Json::Null;
    }
    if let Some(fields) = schema["properties"].as_object() {
        return fields.iter().map(|(name, field)| (name.clone(), sample(field))).collect();
    }
    match choices(schema).first() {
        Some(choice) => json!(choice),
        None if has_type(schema, "array") => json!(vec![1; schema["minItems"].as_u64().unwrap_or(0) as usize]),
        None if has_type(schema, "boolean") => json!(false),
        None if has_type(schema, "integer") || has_type(schema, "number") => json!(1),
        None => json!(""),
    }
}

fn cases(field: &str, schema: &Json, canary: &str) -> Vec<Case> {
    let whole = |field: String, value: Json| Case { field, bare: value.clone(), filled: value };
    let mut found = Vec::new();

    if let Some(members) = schema["properties"].as_object() {
        for (name, member) in members {
            for inner in cases(&format!("{field}.{name}"), member, canary) {
                let mut filled = sample(&json!({"properties": members}));
                filled[name] = inner.filled;
                found.push(Case { field: inner.field, bare: json!({name: inner.bare}), filled });
            }
        }
    } else if schema["items"].is_object() {
        for inner in cases(&format!("{field}[]"), &schema["items"], canary) {
            found.push(Case { field: inner.field, bare: json!([inner.bare]), filled: json!([inner.filled]) });
        }
    } else if schema["additionalProperties"].is_object() {
        for inner in cases(&format!("{field}[]"), &schema["additionalProperties"], canary) {
            found.push(Case { field: inner.field, bare: json!({"0": inner.bare}), filled: json!({"0": inner.filled}) });
        }
    } else if schema["anyOf"].is_array() {
        for choice in choices(schema) {
            found.push(whole(format!("{field}.{choice}"), json!({choice: canary})));
        }
    } else if schema["type"].is_null() || (has_type(schema, "string") && !has_type(schema, "integer")) {
        found.push(whole(field.to_owned(), json!(canary)));
    }
    found
}

/// JSON as a Rhai expression.
fn literal(value: &Json) -> String {
    match value {
        Json::Null => "()".to_owned(),
        Json::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Json::Object(members) => {
            let members: Vec<_> =
                members.iter().map(|(name, member)| format!("{name:?}: {}", literal(member))).collect();
            format!("#{{ {} }}", members.join(", "))
        }
        other => other.to_string(),
    }
}

/// A component with no named fields is written in a row as its `value`.
fn row_fields(value: &Json) -> Json {
    if value.is_object() { value.clone() } else { json!({"value": value}) }
}

/// One way in which a script writes the types of one kind.
struct Route {
    names: fn(&Sim) -> Vec<String>,
    /// Hands a value to the code that reads the type, so that its schema can be learnt.
    read: fn(&mut Sim, Entity, &str, Value),
    call: fn(&str, &Json) -> String,
}

const ROWS: Route = Route {
    names: |sim| sim.registry().row_types().map(str::to_owned).collect(),
    read: |sim, entity, name, value| sim.apply_rows([(entity, vec![Row::new(name, value)])]),
    call: |name, value| format!("e.add_attachment({name:?}, {})", literal(&row_fields(value))),
};

const OVERRIDES: Route = Route {
    call: |name, value| {
        let mut row = row_fields(value);
        row["type"] = name.into();
        let options = json!({"overrides": {"p": {"components": [row]}}});
        format!("create_later(\"part.scene.json\", vec3(0, 0, 0), {})", literal(&options))
    },
    ..ROWS
};

const COMPONENTS: Route = Route {
    names: |sim| sim.registry().component_names().map(str::to_owned).collect(),
    read: |sim, entity, name, value| drop(sim.set_component_value(entity, name, &value)),
    call: |name, value| format!("e[{name:?}] = {}", literal(value)),
};

const RESOURCES: Route = Route {
    names: |sim| sim.registry().resource_names().map(str::to_owned).collect(),
    read: |sim, _, name, value| drop(sim.set_resource_value(name, &value)),
    call: |name, value| format!("set_resource({name:?}, {})", literal(value)),
};

fn all_cases(route: &Route, canary: &str) -> Vec<(String, Case)> {
    let mut scratch = Game::new().start().unwrap();
    let sim = scratch.sim_mut();
    let mut found = Vec::new();
    for name in (route.names)(sim) {
        let schema = json_schema(|probe| {
            let entity = sim.spawn("", (Transform::IDENTITY,));
            (route.read)(sim, entity, &name, probe);
        });
        for case in cases(&name, &serde_json::to_value(&schema).unwrap(), canary) {
            found.push((name.clone(), case));
        }
    }
    found
}

/// Returns the fields in which the gate refused the canary. Every other must have found it malformed, or be known to
/// hold only text: with no window, a field that only the renderer opens would otherwise pass unnoticed.
fn refused_fields(route: &Route, sandbox: &Sandbox, canary: &str) -> BTreeSet<String> {
    let mut refused = BTreeSet::new();
    let mut unknown = Vec::new();
    for batch in all_cases(route, canary).chunks(100) {
        let bare: Vec<_> = batch.iter().map(|(name, case)| (route.call)(name, &case.bare)).collect();
        let filled: Vec<_> = batch.iter().map(|(name, case)| (route.call)(name, &case.filled)).collect();
        let outcomes = sandbox.attempt(&bare).into_iter().zip(sandbox.attempt(&filled));
        for ((_, case), (bare, filled)) in batch.iter().zip(outcomes) {
            let is_malformed = |outcome: &str| outcome.contains("caught ") || outcome.contains("error: ");
            if bare.contains(REFUSAL) || filled.contains(REFUSAL) {
                refused.insert(case.field.clone());
            } else if !(holds_text(&case.field) || (is_malformed(&bare) && is_malformed(&filled))) {
                unknown.push(case.field.clone());
            }
        }
    }
    assert!(unknown.is_empty(), "mark these as paths, or list them as text:\n{}", unknown.join("\n"));
    refused
}

fn holds_text(field: &str) -> bool {
    let field = format!(".{}", field.replace("[]", ""));
    TEXT_FIELDS.split_whitespace().any(|known| field.ends_with(&format!(".{known}")))
}

fn assert_refuses_at_least(route: &Route, expected: &[&str]) {
    let sandbox = Sandbox::new();
    for canary in ["../out/canary.png".to_owned(), format!("{}/canary.png", sandbox.server.url)] {
        let refused = refused_fields(route, &sandbox, &canary);
        let missed: Vec<_> = expected.iter().filter(|field| !refused.contains(**field)).collect();
        assert!(missed.is_empty(), "{canary} is not refused in {missed:?}, only in {refused:?}");
    }
}

const COMPONENT_PATHS: &[&str] = &[
    "Button3d.image",
    "Emitters[].file",
    "Guis[].file",
    "Guis[].root.font",
    "Guis[].root.image",
    "Labels[].font",
    "Labels[].fontJson",
    "Labels[].fontTexture",
    "MeshRef.source.file",
];

const ROW_PATHS: &[&str] = &[
    "ASSEMBLY.file",
    "AUDIO.file",
    "GUI.file",
    "GUI3D_BUTTON.image",
    "MODEL.file",
    "MSDF_TEXT.font",
    "MSDF_TEXT.fontJson",
    "MSDF_TEXT.fontTexture",
    "PARTICLE.file",
    "SCRIPT.script",
    "VOXELS.atlas",
    "VOXELS.file",
    "VOXELS.sky",
];

#[test]
fn no_field_of_a_row_leads_outside() {
    assert_refuses_at_least(&ROWS, &[ROW_PATHS, COMPONENT_PATHS].concat());
}

#[test]
fn no_field_of_an_override_leads_outside() {
    assert_refuses_at_least(&OVERRIDES, &[ROW_PATHS, COMPONENT_PATHS].concat());
}

#[test]
fn no_field_of_a_component_leads_outside() {
    assert_refuses_at_least(&COMPONENTS, COMPONENT_PATHS);
}

#[test]
fn no_field_of_a_resource_leads_outside() {
    let paths = [
        "SceneSettings.environment.file",
        "SceneSettings.materials[].file",
        "SceneSettings.materials[].textures[].file",
        "SceneSettings.postProcessing.colorGrading.file",
    ];
    assert_refuses_at_least(&RESOURCES, &paths);
}
