//! Components, resources, attachment rows and other scripts, all by name.

use std::collections::BTreeMap;

use hecs::Entity;
use tickstone_data::Value;
use tickstone_sim::{Attachment, Row, Sim};

use crate::api::{Api, ComponentName, Fault, Form, Outcome, ScriptName};
use crate::handler::{attach, detach};
use crate::interpreter::This;
use crate::program::did_you_mean;
use crate::runtime::Runtime;
use crate::sources::confine;
use crate::state::Scripts;
use crate::value::{IntoVal, Text, Type, Val};

type Map = BTreeMap<Text, Val>;

pub(super) fn bind(api: &mut Api) {
    api.section("Components and resources");
    let doc = "A registered component, as in `e[\"Health\"].points -= 1`, or the fields of one of its other scripts. \
               Assigning adds a component that it lacks.";
    api.indexer(doc, get).set(set);
    api.method("has(name)", "Whether it has this component or script.", has).allow_dead();
    api.method("contains(name)", "", has).allow_dead();
    let doc = "Removes a component, and says whether it was there.";
    api.method("remove(component)", doc, |sim: &mut Sim, entity: Entity, name: ComponentName| {
        sim.remove_component(entity, &name)
    });
    api.function("resource(name)", "A copy of a registered resource.", |sim: &mut Sim, name: Text| {
        sim.resource_value(&name).map(|value| Val::from_value(&value))
    });
    api.function(
        "set_resource(name, value)",
        "Replaces a registered resource.",
        |sim: &mut Sim, name: Text, value: Val| Ok::<_, Fault>(sim.set_resource_value(&name, &finite(&name, &value)?)?),
    );
    bind_scripts(api);
    bind_rows(api);
}

fn has(sim: &mut Sim, entity: Entity, name: ComponentName) -> bool {
    let scripts = sim.resource::<Scripts>();
    let is_queued =
        || scripts.pipeline.attachments().any(|next| next.entity == Some(entity) && next.script.name() == &*name);
    scripts.find(Some(entity), &name).is_some()
        || is_queued()
        || sim.components_of(entity).iter().any(|own| *own.0 == *name)
}

fn get(sim: &mut Sim, entity: Entity, name: ComponentName) -> Outcome<Val> {
    let component = sim.component_value(entity, &name);
    if let Ok(Some(value)) = &component {
        return Ok(Val::from_value(value));
    }
    let scripts = sim.resource::<Scripts>();
    match scripts.find(Some(entity), &name) {
        Some(index) => scripts.fields_at(index).map(|fields| fields.to_map()).ok_or_else(|| in_use(&name)),
        None if component.is_ok() => {
            let fault = Fault::new(format!("entity {} has no {} component", sim.label(entity), name.0));
            Err(fault.help(format!("test for it first, with `has({:?})`", &*name)))
        }
        None => Err(unknown(sim, entity, &name)),
    }
}

fn set(sim: &mut Sim, entity: Entity, name: ComponentName, value: Val) -> Outcome<()> {
    let component = sim.component_value(entity, &name);
    let script = sim.resource::<Scripts>().find(Some(entity), &name).filter(|_| !matches!(component, Ok(Some(_))));
    match (script, &value) {
        (Some(index), Val::Map(map)) if !This::SUPPLIED.iter().any(|supplied| map.contains_key(*supplied)) => {
            let fields = sim.resource_mut::<Scripts>().home_at(index).as_mut().ok_or_else(|| in_use(&name))?;
            map.iter().for_each(|(name, value)| fields.set(name, value.clone()));
            Ok(())
        }
        (Some(_), _) => Err(Fault::new("a script's fields are a map, without `entity` and `input`")),
        (None, _) if component.is_ok() => Ok(sim.set_component_value(entity, &name, &finite(&name, &value)?)?),
        (None, _) => Err(unknown(sim, entity, &name)),
    }
}

fn finite(name: &str, value: &Val) -> Outcome<Value> {
    if value.is_finite() { Ok(value.to_value()) } else { Err(format!("{name} must be finite, but is {value}").into()) }
}

fn in_use(script: &str) -> Fault {
    Fault::new(format!("the fields of \"{script}\" are those of the running script")).help("use `this`")
}

/// `e.name` comes here too, when there is no such property.
fn unknown(sim: &Sim, entity: Entity, name: &str) -> Fault {
    let (runtime, scripts) = (sim.service::<Runtime>(), sim.resource::<Scripts>());
    if scripts.pipeline.attachments().any(|next| next.entity == Some(entity) && next.script.name() == name) {
        let fault = Fault::new(format!("the script \"{name}\" is not loaded until the next tick"));
        return fault.help("send it a message, which waits until it has started");
    }
    let natives =
        runtime.api.natives.iter().filter(|native| native.form == Form::Get && native.params[0].1 == Type::Entity);
    let own_scripts = scripts.indices_on(Some(entity)).map(|index| scripts.instances[index].script.name());
    let known =
        natives.map(|native| -> &str { native.name }).chain(sim.registry().component_names()).chain(own_scripts);
    Fault::new(format!("entity {} has no property, component or script \"{name}\"", sim.label(entity)))
        .help(did_you_mean(name, known).unwrap_or_default())
}

fn bind_scripts(api: &mut Api) {
    let exact = |vars: Map| vars.into_val().to_exact_value();
    api.section("Attaching scripts");
    api.method(
        "attach(script)",
        "Adds a script, from the next tick.",
        |sim: &mut Sim, entity: Entity, script: ScriptName| attach(sim, Some(entity), &script, Value::Null),
    );
    let doc = "The same, with values for its fields.";
    api.method("attach(script, vars)", doc, move |sim: &mut Sim, entity: Entity, script: ScriptName, vars: Map| {
        attach(sim, Some(entity), &script, exact(vars))
    });
    let removes = "Removes a script, from the next tick, and says whether it was there.";
    api.method("detach(script)", removes, |sim: &mut Sim, entity: Entity, script: ScriptName| {
        detach(sim, Some(entity), &script)
    })
    .allow_dead();
    let adds = "Adds a script that outlasts every level. Its `this.entity` is `()`.";
    api.function("attach_to_game(script)", adds, |sim: &mut Sim, script: ScriptName| {
        attach(sim, None, &script, Value::Null)
    });
    api.function("attach_to_game(script, vars)", doc, move |sim: &mut Sim, script: ScriptName, vars: Map| {
        attach(sim, None, &script, exact(vars))
    });
    api.function("detach_from_game(script)", removes, |sim: &mut Sim, script: ScriptName| detach(sim, None, &script));
}

fn bind_rows(api: &mut Api) {
    api.section("Attachment rows");
    api.property(
        "attachments",
        "Its rows: each a map of its `type` and its fields as written.",
        |sim: &mut Sim, entity: Entity| sim.attachments(entity).rows().iter().map(describe).collect::<Vec<_>>(),
    );
    api.method("attachments_of(kind)", "Its rows of one type.", |sim: &mut Sim, entity: Entity, kind: Text| {
        sim.attachments(entity).of_type(&kind).map(describe).collect::<Vec<_>>()
    });
    api.method("attachment(kind)", "Its first row of one type.", |sim: &mut Sim, entity: Entity, kind: Text| {
        sim.attachments(entity).of_type(&kind).next().map(describe)
    });
    api.method(
        "has_attachment(kind)",
        "Whether it has a row of this type.",
        |sim: &mut Sim, entity: Entity, kind: Text| sim.attachments(entity).of_type(&kind).next().is_some(),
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

fn describe(row: &Attachment) -> Map {
    let mut fields: Map = Val::from_value(&row.data).to().unwrap_or_default();
    fields.insert("type".into(), row.kind.clone().into_val());
    fields
}

fn add_row(sim: &mut Sim, entity: Entity, kind: Text, fields: Map) -> Outcome<()> {
    let folder = sim.resource::<Scripts>().level_of_caller();
    let row = Row::new(&kind, fields.into_val().to_value()).in_folder(folder);
    sim.registry().files_of(&row).iter().try_for_each(|file| confine(folder, file).map(drop))?;
    Ok(sim.attach_row(entity, row)?)
}
