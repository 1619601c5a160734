//! Reads the JSON that `--dump` writes.

use glam::Vec3;
use serde_json::Value as Json;

#[track_caller]
pub fn entities(dump: &Json) -> &[Json] {
    dump["entities"].as_array().expect("the dump has entities")
}

#[track_caller]
pub fn entity<'a>(dump: &'a Json, id: &str) -> &'a Json {
    entities(dump).iter().find(|entity| entity["id"] == id).expect("the dump has the entity")
}

#[track_caller]
pub fn position(dump: &Json, id: &str) -> Vec3 {
    serde_json::from_value(entity(dump, id)["position"].clone()).unwrap()
}
