//! `to_json`. Rhai's own writes a vector, or any other value that it does not know, as the path of its Rust type.

use std::collections::BTreeMap;

use rhai::{Array, Dynamic, FnPtr, FuncRegistration, Map, Module};

use crate::fault::{Fault, RhaiResult};
use crate::value::{Val, from_dynamic, script_type_name};

pub(super) fn register(module: &mut Module) {
    FuncRegistration::new("to_json").with_purity(true).set_into_module(module, to_json);
}

fn to_json(map: &mut Map) -> RhaiResult<String> {
    let members: BTreeMap<&str, Dynamic> = map.iter().map(|(key, value)| (key.as_str(), plain(value))).collect();
    Ok(serde_json::to_string(&members).map_err(|error| Fault::new(error.to_string()))?)
}

/// A copy in which vectors, rotations and colours are arrays, and whatever else JSON lacks is its type's name.
/// The meter has refused a value that is too deep.
fn plain(value: &Dynamic) -> Dynamic {
    let numbers = |numbers: &[f32]| Dynamic::from_array(numbers.iter().copied().map(Dynamic::from_float).collect());
    if let Ok(items) = value.as_array_ref() {
        return Dynamic::from_array(items.iter().map(plain).collect());
    }
    if let Ok(map) = value.as_map_ref() {
        return Dynamic::from_map(map.iter().map(|(key, member)| (key.clone(), plain(member))).collect());
    }
    if let Some(function) = value.read_lock::<FnPtr>().filter(|function| function.is_curried()) {
        let mut parts: Array = vec![function.fn_name().into()];
        parts.extend(function.iter_curry().map(plain));
        return Dynamic::from_array(parts);
    }

    let value = value.flatten_clone();
    if !value.is_variant() {
        return value;
    }
    match from_dynamic(&value) {
        Val::Vec2(v) => numbers(&v.to_array()),
        Val::Vec3(v) => numbers(&v.to_array()),
        Val::Quat(q) => numbers(&q.to_array()),
        Val::Color(color) => numbers(&color.0.to_array()),
        Val::Handle(handle) => handle.kind().into(),
        _ => script_type_name(value.type_name()).into(),
    }
}
