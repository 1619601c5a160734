//! Script functions with which `fields()` can declare more than a default value.

use std::collections::BTreeMap;

use crate::api::Api;
use crate::handles::Declaration;
use crate::names::{FilePath, InputMapName};
use crate::value::{IntoVal, Text, Val};

pub(super) fn bind(api: &mut Api) {
    api.section("Declaring fields");
    api.function("entity_field()", "An entity, which a level gives by id; `()` by default.", || {
        Declaration::new("entity", &[])
    });
    api.function(
        "list_of(item)",
        "A list, empty by default, of values like `item`: `list_of(entity_field())`.",
        |item: Val| Declaration::new("list", &[("item", item)]),
    );
    api.function("choice(options)", "One of some strings; the first by default.", |options: Vec<Text>| {
        Declaration::new("choice", &[("options", options.into_val())])
    });
    api.function("choice(options, initial)", "One of some strings.", |options: Vec<Text>, initial: Text| {
        Declaration::new("choice", &[("options", options.into_val()), ("default", initial.into_val())])
    });
    let doc = "A number or vector with limits. A level that goes beyond them gets a warning.";
    api.function("ranged(initial, min, max)", doc, |initial: Val, min: f32, max: f32| {
        Declaration::new("hinted", &[("field", initial), ("min", min.into_val()), ("max", max.into_val())])
    });
    let doc = "Any field, with hints for editors: a map of `min`, `max`, `step` and `label`.";
    api.function("hinted(field, hints)", doc, |field: Val, mut hints: BTreeMap<Text, Val>| {
        hints.insert("kind".into(), "hinted".into_val());
        hints.insert("field".into(), field);
        Declaration(hints.into_val())
    });
    let doc = "Input from one named map, used like `this.input`. An empty name is the level's default map.";
    api.function("input_map(name)", doc, |name: InputMapName| {
        Declaration::new("input", &[("default", name.0.into_val())])
    });
    api.function("file_field(path)", "A path relative to the level, which `check` looks for.", |path: FilePath| {
        Declaration::new("file", &[("default", path.0.into_val())])
    });
}
