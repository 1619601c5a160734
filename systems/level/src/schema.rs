//! The JSON Schema of a game's levels, learnt from the code that reads them.

use std::collections::BTreeSet;

use hecs::Entity;
use serde::de::DeserializeOwned;
use tickstone_data::{Document, Map, Value, any_case_schema, json_schema};
use tickstone_sim::{Row, Sim, Transform};
use tickstone_appearance::{MaterialOverride, SceneSettings};

use crate::load::{FOREIGN_FIELDS, apply_light, set_input_maps};
use crate::plan::Placement;
use crate::{animation, camera};

/// What a manifest always has. The parts that depend on the game are referred to, and filled in by [`level_schema`].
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
    let trial = &mut Sim::new(sim.registry().clone(), 0);
    let definitions = [
        ("scene", scene(trial)),
        ("materials", of_type::<Option<Vec<MaterialOverride>>>()),
        ("transform", of_type::<Option<Placement>>()),
        ("light", or_null(of_row(trial, "light", apply_light))),
        ("camera", or_null(of_row(trial, "camera", camera::apply_camera))),
        ("animation", or_null(of_row(trial, "animation", animation::apply_animation))),
        ("component", component(trial)),
    ];
    let mut schema = Document::parse("the outline", OUTLINE.as_bytes()).expect("it is JSON").value().clone();
    members(&mut schema).insert("definitions".into(), Value::map(definitions));
    schema
}

fn scene(trial: &mut Sim) -> Value {
    let mut schema = of_type::<Option<SceneSettings>>();
    for field in FOREIGN_FIELDS {
        let own = json_schema(|question| {
            let scene = Row::new("scene", Value::map([(field, question)]));
            set_input_maps(trial, &scene);
            trial.configure_scene(&scene);
        });
        properties(&mut schema).insert(field.into(), or_null(own));
    }
    schema
}

fn component(trial: &mut Sim) -> Value {
    let registry = trial.registry().clone();
    let mut seen = BTreeSet::new();
    let kinds: Vec<&str> = registry.row_types().filter(|kind| seen.insert(kind.to_lowercase())).collect();
    let case = |&kind: &&str| {
        let mut fields = of_row(trial, kind, |sim, entity, row| sim.apply_rows([(entity, vec![row])]));
        if fields.get("properties").is_some() {
            for label in ["type", "name"] {
                properties(&mut fields).get_or_insert_with(label, || Value::Map(Map::new()));
            }
        } else if fields.get("type").is_some_and(|own| own.as_str() != Some("object")) {
            fields = Value::map([("properties", Value::map([("value", fields)]))]);
        }
        let is_kind =
            [("required", Value::list(["type"])), ("properties", Value::map([("type", any_case_schema(&[kind]))]))];
        Value::map([("if", Value::map(is_kind)), ("then", fields)])
    };
    let choices = Value::list([Value::map([("enum", Value::list(kinds.iter().copied()))]), any_case_schema(&kinds)]);
    Value::map([
        ("type", "object".into()),
        ("required", Value::list(["type"])),
        ("properties", Value::map([("type", Value::map([("type", "string".into()), ("anyOf", choices)]))])),
        ("allOf", Value::list(kinds.iter().map(case))),
    ])
}

fn of_type<T: DeserializeOwned>() -> Value {
    json_schema(|question| drop(question.to::<T>()))
}

fn of_row(trial: &mut Sim, kind: &str, apply: impl Fn(&mut Sim, Entity, Row)) -> Value {
    json_schema(|question| {
        let entity = trial.spawn(kind, (Transform::IDENTITY,));
        apply(trial, entity, Row::new(kind, question).of_entity(entity));
    })
}

fn or_null(mut schema: Value) -> Value {
    if let Some(only @ Value::Text(_)) = members(&mut schema).get_mut("type") {
        *only = Value::list([only.clone(), "null".into()]);
    }
    schema
}

fn members(schema: &mut Value) -> &mut Map {
    let Value::Map(members) = schema else { unreachable!("a schema is an object") };
    members
}

fn properties(schema: &mut Value) -> &mut Map {
    members(members(schema).get_or_insert_with("properties", || Value::Map(Map::new())))
}
