//! Script functions that reach components, resources, rows and other scripts by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use hecs::Entity;
use tickstone_assets::{gate, path};
use tickstone_data::Value;
use tickstone_sim::{Attachment, Row, Sim};

use crate::api::Api;
use crate::attach::{attach, detach};
use crate::fault::{Fault, Outcome};
use crate::interpreter::This;
use crate::names::{ComponentName, ScriptName};
use crate::rows::SCRIPT_ROW;
use crate::runtime::Runtime;
use crate::state::Scripts;
use crate::suggest::did_you_mean;
use crate::value::{IntoVal, Text, Val};

type Map = BTreeMap<Text, Val>;

pub(super) fn bind(api: &mut Api) {
    api.section("Components and resources");
    let doc = "A registered component, as in `e[\"Health\"].points -= 1`, or the fields of one of its other scripts. \
               Assigning adds a component that it lacks.";
    api.indexer(doc, get_by_name).set(set_by_name);
    api.method("has(name)", "Whether it has this component or script.", has).allow_dead();
    // Rhai calls this for `"Health" in entity`.
    api.method("contains(name)", "", has).allow_dead();
    let doc = "Removes a component, and says whether it was there.";
    api.method("remove(component)", doc, |sim: &mut Sim, entity: Entity, name: ComponentName| {
        sim.remove_component(entity, &name)
    });
    api.function("resource(name)", "A copy of a registered resource.", |sim: &Sim, name: Text| {
        sim.resource_value(&name).map(|value| Val::from_value(&value))
    });
    api.function("set_resource(name, value)", "Replaces a registered resource.", set_resource);
    bind_scripts(api);
    bind_rows(api);
}

pub(super) fn set_resource(sim: &mut Sim, name: Text, value: Val) -> Outcome<()> {
    let value = to_finite_value(&name, &value)?;
    sim.check_resource_paths(&name, &value, &|| sim.resource::<Scripts>().reach_of_caller())?;
    Ok(sim.set_resource_value(&name, &value)?)
}

fn has(sim: &Sim, entity: Entity, name: ComponentName) -> bool {
    let scripts = sim.resource::<Scripts>();
    scripts.find(Some(entity), &name).is_some()
        || scripts.pipeline.is_pending(entity, &name)
        || sim.components_of(entity).iter().any(|(component, _)| **component == *name)
}

/// `entity[name]`. A component that the entity has comes before a script of the same name.
fn get_by_name(sim: &Sim, entity: Entity, name: ComponentName) -> Outcome<Val> {
    let is_registered = match sim.component_value(entity, &name) {
        Ok(Some(value)) => return Ok(Val::from_value(&value)),
        Ok(None) => true,
        Err(_) => false,
    };
    let scripts = sim.resource::<Scripts>();
    if let Some(index) = scripts.find(Some(entity), &name) {
        let fields = scripts.fields_at(index).ok_or_else(|| fields_in_use(&name))?;
        return Ok(fields.to_map());
    }
    if is_registered {
        let fault = Fault::new(format!("entity {} has no {} component", sim.label(entity), name.0));
        return Err(fault.help(format!("test for it first, with `has({:?})`", &*name)));
    }
    Err(unknown_name(sim, entity, &name))
}

/// `entity[name] = value`. It means the same as reading does, or else adds the component.
fn set_by_name(sim: &mut Sim, entity: Entity, name: ComponentName, value: Val) -> Outcome<()> {
    let component = sim.component_value(entity, &name);
    let has_component = matches!(component, Ok(Some(_)));
    if !has_component && let Some(index) = sim.resource::<Scripts>().find(Some(entity), &name) {
        return set_script_fields(sim, index, &name, &value);
    }
    if component.is_err() {
        return Err(unknown_name(sim, entity, &name));
    }
    let value = to_finite_value(&name, &value)?;
    sim.check_component_paths(entity, &name, &value, &|| sim.resource::<Scripts>().reach_of_caller())?;
    Ok(sim.set_component_value(entity, &name, &value)?)
}

fn set_script_fields(sim: &mut Sim, index: usize, script: &str, value: &Val) -> Outcome<()> {
    let map = match value {
        Val::Map(map) if !This::SUPPLIED.iter().any(|supplied| map.contains_key(*supplied)) => map,
        _ => return Err(Fault::new("a script's fields are a map, without `entity` and `input`")),
    };
    let fields = sim.resource_mut::<Scripts>().storage_at(index).as_mut().ok_or_else(|| fields_in_use(script))?;
    for (name, value) in map.iter() {
        fields.set(name, value.clone());
    }
    Ok(())
}

/// A `Val` parameter is not checked for NaN and infinity, which must not get into a component or a resource.
fn to_finite_value(name: &str, value: &Val) -> Outcome<Value> {
    if !value.is_finite() {
        return Err(format!("{name} must be finite, but is {value}").into());
    }
    Ok(value.to_value())
}

fn fields_in_use(script: &str) -> Fault {
    Fault::new(format!("the fields of \"{script}\" are those of the running script")).help("use `this`")
}

/// The error for `entity[name]`. `entity.name` comes here too, when there is no such property.
fn unknown_name(sim: &Sim, entity: Entity, name: &str) -> Fault {
    let scripts = sim.resource::<Scripts>();
    if scripts.pipeline.is_pending(entity, name) {
        let fault = Fault::new(format!("the script \"{name}\" is not loaded until the next tick"));
        return fault.help("send it a message, which waits until it has started");
    }
    if has_local_script(sim, entity, name) {
        let fault = Fault::new(format!("\"{name}\" is a local script, whose fields no other script can reach"));
        return fault.help("it can tell the game with `send_command`, and other local scripts with `set_local_value`");
    }

    let runtime = sim.service::<Runtime>();
    let mut known = runtime.api.entity_properties();
    known.extend(sim.registry().component_names());
    known.extend(scripts.indices_on(Some(entity)).map(|index| scripts.instances[index].script.name()));
    Fault::new(format!("entity {} has no property, component or script \"{name}\"", sim.label(entity)))
        .help(did_you_mean(name, known).unwrap_or_default())
}

fn has_local_script(sim: &Sim, entity: Entity, name: &str) -> bool {
    let is_named = |row: &Attachment| row.data.get("script").and_then(Value::as_str).map(path::stem) == Some(name);
    sim.attachments(entity).of_type(SCRIPT_ROW).any(|row| is_named(row) && sim.is_local_row(row))
}

fn bind_scripts(api: &mut Api) {
    api.section("Attaching scripts");
    api.method(
        "attach(script)",
        "Adds a script, from the next tick.",
        |sim: &mut Sim, entity: Entity, script: ScriptName| attach(sim, Some(entity), &script, Value::Null),
    );
    let vars_doc = "The same, with values for its fields.";
    api.method("attach(script, vars)", vars_doc, |sim: &mut Sim, entity: Entity, script: ScriptName, vars: Map| {
        attach(sim, Some(entity), &script, vars.into_val().to_exact_value())
    });
    let detach_doc = "Removes a script, from the next tick, and says whether it was there.";
    api.method("detach(script)", detach_doc, |sim: &mut Sim, entity: Entity, script: ScriptName| {
        detach(sim, Some(entity), &script)
    })
    .allow_dead();
    let attach_doc = "Adds a script that outlasts every level. Its `this.entity` is `()`.";
    api.function("attach_to_game(script)", attach_doc, |sim: &mut Sim, script: ScriptName| {
        attach(sim, None, &script, Value::Null)
    });
    api.function("attach_to_game(script, vars)", vars_doc, |sim: &mut Sim, script: ScriptName, vars: Map| {
        attach(sim, None, &script, vars.into_val().to_exact_value())
    });
    api.function("detach_from_game(script)", detach_doc, |sim: &mut Sim, script: ScriptName| {
        detach(sim, None, &script)
    });
}

fn bind_rows(api: &mut Api) {
    api.section("Attachment rows");
    api.property(
        "attachments",
        "Its rows: each a map of its `type` and its fields as written.",
        |sim: &Sim, entity: Entity| sim.attachments(entity).rows().iter().map(row_to_map).collect::<Vec<_>>(),
    );
    api.method("attachments_of(kind)", "Its rows of one type.", |sim: &Sim, entity: Entity, kind: Text| {
        sim.attachments(entity).of_type(&kind).map(row_to_map).collect::<Vec<_>>()
    });
    api.method("attachment(kind)", "Its first row of one type.", |sim: &Sim, entity: Entity, kind: Text| {
        sim.attachments(entity).of_type(&kind).next().map(row_to_map)
    });
    api.method(
        "has_attachment(kind)",
        "Whether it has a row of this type.",
        |sim: &Sim, entity: Entity, kind: Text| sim.attachments(entity).of_type(&kind).next().is_some(),
    )
    .allow_dead();
    let doc =
        "Adds a row as a level would, with its live object: `add_attachment(\"COLLIDER\", #{ shape: \"SPHERE\" })`.";
    api.method("add_attachment(kind, fields)", doc, add_row);
    api.method("add_attachment(kind)", "The same, with every default.", |sim: &mut Sim, entity: Entity, kind: Text| {
        add_row(sim, entity, kind, Map::new())
    });
    let doc = "Removes its first row of a type, and says whether there was one.";
    api.method("remove_attachment(kind)", doc, |sim: &mut Sim, entity: Entity, kind: Text| {
        sim.detach_first(entity, &kind)
    });
}

fn row_to_map(row: &Attachment) -> Map {
    let mut fields: Map = Val::from_value(&row.data).to().unwrap_or_default();
    fields.insert("type".into(), row.kind.clone().into_val());
    fields
}

fn add_row(sim: &mut Sim, entity: Entity, kind: Text, fields: Map) -> Outcome<()> {
    let scripts = sim.resource::<Scripts>();
    let reach = Arc::new(scripts.reach_of_caller());
    let row = Row::new(&kind, fields.into_val().to_value()).in_folder(scripts.level_of_caller()).within(Some(reach));
    gate::check_row(sim, &row)?;
    Ok(sim.attach_row(entity, row)?)
}
