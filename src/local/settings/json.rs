//! A setting's value as JSON that a person can edit, and that gives the same type back.
//!
//! A type that JSON lacks is an object with one key, its tag: `{"$vec2": [1.0, 2.0]}`.

use serde_json::Value as Json;
use tickstone_data::Value;

const MAX_DEPTH: usize = 32;

const TAGS: [&str; 4] = ["vec2", "vec3", "quat", "bytes"];

/// The error completes the sentence "a setting cannot hold …".
pub(super) fn to_json(value: &Value) -> Result<Json, String> {
    encode(value, 0)
}

fn encode(value: &Value, depth: usize) -> Result<Json, String> {
    if depth > MAX_DEPTH {
        return Err(format!("values that are nested more than {MAX_DEPTH} deep"));
    }
    let tagged = |tag: &str, items: Value| -> Result<Json, String> {
        Ok(Json::from_iter([(format!("${tag}"), encode(&items, 0)?)]))
    };
    Ok(match value {
        Value::Null => Json::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(int) => (*int).into(),
        Value::UInt(int) => (*int).into(),
        Value::Float(float) if !float.is_finite() => return Err("NaN or infinity".to_owned()),
        Value::Float(float) => without_noise(*float).into(),
        Value::Text(text) => (**text).into(),
        Value::Bytes(bytes) => tagged("bytes", Value::list(bytes.iter().copied()))?,
        Value::Vec2(vector) => tagged("vec2", Value::list(vector.to_array()))?,
        Value::Vec3(vector) => tagged("vec3", Value::list(vector.to_array()))?,
        Value::Quat(rotation) => tagged("quat", Value::list(rotation.to_array()))?,
        Value::Entity(_) => return Err("an entity, which means nothing in another launch".to_owned()),
        Value::List(items) => Json::Array(items.iter().map(|item| encode(item, depth + 1)).collect::<Result<_, _>>()?),
        Value::Map(map) => {
            let mut object = serde_json::Map::new();
            for (key, item) in map {
                // A key of the game's own that looks like a tag gets one more `$`.
                let key = if is_like_tag(key) { format!("${key}") } else { key.to_string() };
                object.insert(key, encode(item, depth + 1)?);
            }
            Json::Object(object)
        }
    })
}

/// 0.2 for the `f32` 0.2, which as an `f64` is 0.20000000298023224. It reads back as the same `f32`.
fn without_noise(float: f64) -> f64 {
    const NOISY_LENGTH: usize = 16;
    let narrow = float as f32;
    if f64::from(narrow) != float || float.fract() == 0.0 || float.to_string().len() < NOISY_LENGTH {
        return float;
    }
    narrow.to_string().parse().unwrap_or(float)
}

/// Undoes [`to_json`], given what the JSON parses to. A tag with the wrong contents stays a map.
pub(super) fn from_json(written: &Value) -> Value {
    match written {
        Value::List(items) => Value::list(items.iter().map(from_json)),
        Value::Map(map) => {
            if map.len() == 1
                && let Some((tag, contents)) = map.iter().next()
                && let Some(value) = from_tagged(tag, contents)
            {
                return value;
            }
            Value::map(map.iter().map(|(key, item)| {
                let unescaped = key.strip_prefix('$').filter(|rest| is_like_tag(rest));
                (unescaped.unwrap_or(key), from_json(item))
            }))
        }
        other => other.clone(),
    }
}

fn from_tagged(tag: &str, contents: &Value) -> Option<Value> {
    match tag {
        "$vec2" => contents.to().ok().map(Value::Vec2),
        "$vec3" => contents.to().ok().map(Value::Vec3),
        "$quat" => contents.to().ok().map(|lanes| Value::Quat(glam::Quat::from_array(lanes))),
        "$bytes" => contents.to().ok().map(|bytes: Vec<u8>| Value::Bytes(bytes.into())),
        _ => None,
    }
}

fn is_like_tag(key: &str) -> bool {
    key.starts_with('$') && TAGS.contains(&key.trim_start_matches('$'))
}
