//! Cases for every function, operator, property and indexer.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rhai::packages::{Package, StandardPackage};
use rhai::{Engine, FuncInfo};
use tickstone::Game;
use tickstone_script::Listing;

use super::runner::{Case, Subject};
use super::values::{self, Values};
use super::world::is_full_size;

/// Arguments for calls that refuse the ordinary values of their types, so that a loop of each gets past its checks.
const ACCEPTED_ARGUMENTS: [(&str, &[&str]); 11] = [
    ("add_attachment", &["game.hero", "\"TAG\""]),
    ("control_camera", &["game.hero", "true"]),
    ("create", &["\"slab.gltf\"", "vec3(0, 0, 0)", "#{ parent: game.deep }"]),
    ("create_later", &["\"slab.gltf\"", "vec3(0, 0, 0)", "#{ parent: game.wide }"]),
    ("jump", &["game.hero", "1.0"]),
    ("play_animation", &["game.thing", "\"Slide\""]),
    ("rebind", &["\"Jump\"", "\"j\""]),
    ("rebind_next", &["\"Move\"", "\"up\""]),
    ("set", &["control(\"thing\")", "\"fontSize\"", "(10 + i % 2)"]),
    ("set$camera_target", &["game.hero", "game.deep"]),
    ("walk", &["game.hero", "vec3(1, 0, 0)"]),
];

/// The engine's functions that `is_wanted` chooses.
pub fn engine(is_wanted: fn(&Listing) -> bool) -> Vec<Subject> {
    let listings = Rc::new(RefCell::new(Vec::new()));
    let slot = listings.clone();
    Game::new().script_api(move |api| *slot.borrow_mut() = api.listings()).start().unwrap();

    let mut subjects = Vec::new();
    for listing in listings.take().into_iter().filter(is_wanted) {
        let mut params = Vec::new();
        for &ty in &listing.params {
            let values = values::of_type(ty);
            params.push(values.unwrap_or_else(|| panic!("add {ty:?}, for `{}`, to sweep/values.rs", listing.name)));
        }
        for (name, arguments) in ACCEPTED_ARGUMENTS {
            if name == listing.name && arguments.len() == params.len() {
                for (values, argument) in params.iter_mut().zip(arguments) {
                    values.insert(0, argument);
                }
            }
        }
        subjects.push(subject(&listing.name, &params));
    }
    subjects
}

/// Rhai's own functions. The engine's replacements have the same names and parameters, so the cases reach those.
pub fn standard_library() -> Vec<Subject> {
    let mut engine = Engine::new_raw();
    engine.register_global_module(StandardPackage::new().as_shared_module());
    let signature = |info: FuncInfo| Some((info.metadata.name.to_string(), info.metadata.param_types.to_vec()));

    // A set, because Rhai lists them in hash order.
    let mut functions = BTreeSet::new();
    for (name, types) in engine.collect_fn_metadata(None, signature, true) {
        if !types.iter().any(|&id| values::is_out_of_reach(id)) {
            let params: Option<Vec<Values>> = types.iter().map(|&id| values::of_rust_type(id)).collect();
            let params = params.unwrap_or_else(|| panic!("add the parameter types of `{name}` to sweep/values.rs"));
            functions.insert((name, params));
        }
    }
    functions.iter().map(|(name, params)| subject(name, params)).collect()
}

fn subject(name: &str, params: &[Values]) -> Subject {
    let mut cases = Vec::new();
    for arguments in argument_lists(params) {
        // A loop would time the making of a large value, and not the call, so only what varies is made inside it.
        let mut setup = String::new();
        let mut body = String::new();
        for (index, value) in arguments.iter().enumerate() {
            let place = if varies(value) { &mut body } else { &mut setup };
            *place += &format!("let a{index} = {value}; ");
        }
        body += &call(name, arguments.len());
        cases.push(Case { setup, body });
    }
    Subject { name: format!("{name}/{}", params.len()), cases }
}

fn varies(value: &str) -> bool {
    value.starts_with("create_entity") || value.split(|c: char| !c.is_alphanumeric()).any(|word| word == "i")
}

/// The ordinary arguments; then each parameter's other values, in all parameters at once and in each alone.
fn argument_lists(params: &[Values]) -> Vec<Vec<&'static str>> {
    let ordinary: Vec<&str> = params.iter().map(|values| values[0]).collect();
    let mut lists = vec![ordinary.clone()];
    for rank in 1..params.iter().map(Vec::len).max().unwrap_or(0) {
        lists.push(params.iter().map(|values| values[rank % values.len()]).collect());
    }
    for (index, values) in params.iter().enumerate() {
        for value in values {
            let mut list = ordinary.clone();
            list[index] = value;
            lists.push(list.clone());

            // Some faults take two: a long text and a large count, or an empty one and a large count.
            let Some(next_values) = params.get(index + 1) else { continue };
            if is_full_size() || value.contains("long_text") || value.contains("big_") || *value == "\"\"" {
                for next in next_values {
                    list[index + 1] = next;
                    lists.push(list.clone());
                }
            }
        }
    }
    let mut seen = BTreeSet::new();
    lists.retain(|list| seen.insert(list.clone()));
    lists
}

/// Statements that use the function of this Rhai name on `a0`, `a1` and so on, and leave something in `result`.
fn call(name: &str, count: usize) -> String {
    let is_operator = !name.starts_with(char::is_alphabetic);
    let is_assignment = is_operator && name.ends_with('=') && !["==", "!=", "<=", ">=", "..="].contains(&name);
    if let Some(property) = name.strip_prefix("get$") {
        format!("result = a0.{property};")
    } else if let Some(property) = name.strip_prefix("set$") {
        format!("a0.{property} = a1; result = a0;")
    } else if name == "index$get$" {
        "result = a0[a1];".to_owned()
    } else if name == "index$set$" {
        "a0[a1] = a2; result = a0;".to_owned()
    } else if is_assignment {
        format!("a0 {name} a1; result = a0;")
    } else if is_operator && count == 1 {
        format!("result = {name}a0;")
    } else if is_operator {
        format!("result = a0 {name} a1;")
    } else if count == 0 || ["print", "debug"].contains(&name) {
        format!("result = {name}({});", variables(0..count))
    } else {
        // Many of Rhai's functions change their receiver, and return nothing.
        format!("result = a0.{name}({}) ?? a0;", variables(1..count))
    }
}

fn variables(indices: std::ops::Range<usize>) -> String {
    indices.map(|index| format!("a{index}")).collect::<Vec<_>>().join(", ")
}
