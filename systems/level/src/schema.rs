//! The JSON Schema of a game's levels.
//!
//! It is not written by hand. `json_schema` hands the code that reads a row a probe in place of real data, and
//! records which fields and types that code asks the probe for.

use std::collections::BTreeSet;

use hecs::Entity;
use serde::de::DeserializeOwned;
use tickstone_animation::apply_animation_block;
use tickstone_appearance::{MaterialOverride, SceneSettings};
use tickstone_camera::apply_camera_block;
use tickstone_data::{Document, Map, Value, any_case_schema, json_schema};
use tickstone_sim::{Row, Sim, Transform};

use crate::load::{OTHER_SCENE_FIELDS, apply_light_block, set_input_maps};
use crate::plan::PartialTransform;

/// The fixed part of the schema. [`level_schema`] adds the definitions that it refers to.
const OUTLINE: &str = r##"{
  "$schema": "http://json-schema.org/draft-07/schema#",
  "title": "Tickstone level",
  "type": "object",
  "required": ["version", "entities"],
  "additionalProperties": false,
  "properties": {
    "$schema": {"type": "string"},
    "version": {"enum": [5, 4]},
    "glb": {"type": ["string", "null"], "minLength": 1, "description": "The model whose nodes the entities name."},
    "scene": {"$ref": "#/definitions/scene"},
    "materials": {"$ref": "#/definitions/materials"},
    "debug": {"type": "boolean", "description": "Whether debug drawing is allowed."},
    "detailMaps": {"description": "Has no effect."},
    "exporterVersion": {},
    "entities": {"type": "array", "items": {
      "type": "object",
      "required": ["id", "name", "components"],
      "additionalProperties": false,
      "properties": {
        "id": {"type": "string", "description": "What references use. No two entities may share one."},
        "name": {"type": "string"},
        "parent": {"type": ["string", "null"], "description": "Another entity's id."},
        "transform": {"$ref": "#/definitions/transform"},
        "visible": {"type": "boolean"},
        "light": {"$ref": "#/definitions/light"},
        "camera": {"$ref": "#/definitions/camera"},
        "animation": {"$ref": "#/definitions/animation"},
        "components": {"type": "array", "items": {"$ref": "#/definitions/component"}}
      }
    }}
  }
}"##;

/// A JSON Schema (draft 7) for levels, with every row type that the game of `sim` has registered.
pub fn level_schema(sim: &Sim) -> Value {
    // Probing runs the real handlers, so it needs a game that can be thrown away.
    let scratch = &mut Sim::new(sim.registry().clone(), 0);
    let definitions = [
        ("scene", scene_schema(scratch)),
        ("materials", type_schema::<Option<Vec<MaterialOverride>>>()),
        ("transform", type_schema::<Option<PartialTransform>>()),
        ("light", allow_null(row_schema(scratch, "light", apply_light_block))),
        ("camera", allow_null(row_schema(scratch, "camera", apply_camera_block))),
        ("animation", allow_null(row_schema(scratch, "animation", apply_animation_block))),
        ("component", component_schema(scratch)),
    ];

    let mut schema = Document::parse("the outline", OUTLINE.as_bytes()).expect("it is JSON").value().clone();
    members_mut(&mut schema).insert("definitions".into(), Value::map(definitions));
    schema
}

/// The schema of the `scene` block: the scene's settings, and the fields that other subsystems read.
fn scene_schema(scratch: &mut Sim) -> Value {
    let mut schema = type_schema::<Option<SceneSettings>>();
    for field in OTHER_SCENE_FIELDS {
        let field_schema = json_schema(|probe| {
            let scene = Row::new("scene", Value::map([(field, probe)]));
            set_input_maps(scratch, &scene);
            scratch.configure_scene(&scene);
        });
        properties_mut(&mut schema).insert(field.into(), allow_null(field_schema));
    }
    schema
}

/// The schema of one item of `components`, whose fields depend on its `type`.
fn component_schema(scratch: &mut Sim) -> Value {
    // Types are matched in any letter case, so only the first of CAMERA and Camera is listed.
    let registry = scratch.registry().clone();
    let mut seen = BTreeSet::new();
    let mut row_types = Vec::new();
    for row_type in registry.row_types() {
        if seen.insert(row_type.to_lowercase()) {
            row_types.push(row_type);
        }
    }

    let mut cases = Vec::new();
    for row_type in &row_types {
        cases.push(component_case(scratch, row_type));
    }

    // An editor completes from the `enum`, and the pattern accepts the other letter cases.
    let exact_spellings = Value::map([("enum", Value::list(row_types.iter().copied()))]);
    let spellings = Value::list([exact_spellings, any_case_schema(&row_types)]);
    let type_field = Value::map([("type", "string".into()), ("anyOf", spellings)]);
    Value::map([
        ("type", "object".into()),
        ("required", Value::list(["type"])),
        ("properties", Value::map([("type", type_field)])),
        ("allOf", Value::list(cases)),
    ])
}

/// An `if` and a `then` that give the fields of a row of this type.
fn component_case(scratch: &mut Sim, row_type: &str) -> Value {
    let mut fields = row_schema(scratch, row_type, |sim, entity, row| sim.apply_rows([(entity, vec![row])]));
    if fields.get("properties").is_some() {
        // Every row may have these two, whether or not its handler reads them.
        for label in ["type", "name"] {
            properties_mut(&mut fields).get_or_insert_with(label, || Value::Map(Map::new()));
        }
    } else if fields.get("type").is_some_and(|json_type| json_type.as_str() != Some("object")) {
        // A component with no named fields, such as `Health(f32)`, is written with a `value`.
        fields = Value::map([("properties", Value::map([("value", fields)]))]);
    }

    let has_this_type = Value::map([
        ("required", Value::list(["type"])),
        ("properties", Value::map([("type", any_case_schema(&[row_type]))])),
    ]);
    Value::map([("if", has_this_type), ("then", fields)])
}

fn type_schema<T: DeserializeOwned>() -> Value {
    json_schema(|probe| {
        let _ = probe.to::<T>();
    })
}

/// The schema of what `apply` reads from a row of this type.
fn row_schema(scratch: &mut Sim, row_type: &str, apply: fn(&mut Sim, Entity, Row)) -> Value {
    json_schema(|probe| {
        let entity = scratch.spawn(row_type, (Transform::IDENTITY,));
        apply(scratch, entity, Row::new(row_type, probe).of_entity(entity));
    })
}

/// Makes a schema of one JSON type accept null too.
fn allow_null(mut schema: Value) -> Value {
    if let Some(json_type @ Value::Text(_)) = members_mut(&mut schema).get_mut("type") {
        *json_type = Value::list([json_type.clone(), "null".into()]);
    }
    schema
}

fn members_mut(schema: &mut Value) -> &mut Map {
    let Value::Map(members) = schema else { unreachable!("a schema is an object") };
    members
}

/// The schema's `properties`, which are added if it has none.
fn properties_mut(schema: &mut Value) -> &mut Map {
    let properties = members_mut(schema).get_or_insert_with("properties", || Value::Map(Map::new()));
    members_mut(properties)
}
