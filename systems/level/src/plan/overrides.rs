//! Applying the overrides by which one instance of an assembly differs from its file.

use std::sync::Arc;

use tickstone_assets::gate;
use tickstone_data::{Diagnostic, Map, Reader, Severity, Value, suggestion};
use tickstone_sim::Row;

use super::entity::PlannedEntity;
use super::row_list::{missing_type_error, type_of};
use super::transform::PartialTransform;

const FIELDS: [&str; 7] = ["name", "transform", "visible", "light", "camera", "animation", "components"];
const EXAMPLE: &str = r#"write {"an entity's id": {"components": [{"type": "TAG", "tag": "Boss"}]}}"#;

/// A mistake in the overrides. It is reported when the load is committed, because locating it needs the simulation.
#[derive(Clone)]
pub(crate) struct OverrideProblem {
    /// The part of the overrides that is at fault.
    pub place: Row,
    pub diagnostic: Diagnostic,
}

/// Applies `overrides`, which holds a partial entity for each id or name, and returns the mistakes in them.
pub(super) fn apply_overrides(entities: &mut [Arc<PlannedEntity>], overrides: &Row) -> Vec<OverrideProblem> {
    let mut problems = Vec::new();
    for (key, changes) in members(overrides, &mut problems) {
        let by_id = entities.iter().position(|entity| entity.id == key);
        let Some(index) = by_id.or_else(|| entities.iter().position(|entity| entity.name == key)) else {
            problems.push(OverrideProblem { place: changes, diagnostic: unknown_entity_warning(&key, entities) });
            continue;
        };

        // The cached plan keeps its own entity; this instance gets a copy.
        let entity = Arc::make_mut(&mut entities[index]);
        // Overriding plain geometry makes it an entity in its own right, so that its rows are applied.
        if entity.id.is_empty() {
            entity.id = key;
        }
        entity.is_authored = true;

        for (field, change) in members(&changes, &mut problems) {
            if let Err(diagnostic) = override_field(entity, &field, &change, &mut problems) {
                problems.push(OverrideProblem { place: change, diagnostic });
            }
        }
    }
    problems
}

fn unknown_entity_warning(key: &str, entities: &[Arc<PlannedEntity>]) -> Diagnostic {
    let keys = entities.iter().map(|entity| if entity.id.is_empty() { &entity.name } else { &entity.id });
    let help = suggestion(key, "entities", keys);
    Diagnostic::warning(format!("the assembly has no entity \"{key}\" to override")).help(help)
}

/// The members of an object that are not null, each as a row that knows where it was written.
fn members(object: &Row, problems: &mut Vec<OverrideProblem>) -> Vec<(Arc<str>, Row)> {
    let Some(map) = object.data().as_map() else {
        let diagnostic = Diagnostic::error("expected an object").help(EXAMPLE);
        problems.push(OverrideProblem { place: object.clone(), diagnostic });
        return Vec::new();
    };

    let mut members = Vec::new();
    for key in map.keys() {
        if let Some(member) = object.part(&**key) {
            members.push((key.clone(), member));
        }
    }
    members
}

fn override_field(
    entity: &mut PlannedEntity,
    field: &str,
    change: &Row,
    problems: &mut Vec<OverrideProblem>,
) -> Result<(), Diagnostic> {
    match field.to_ascii_lowercase().as_str() {
        "name" => entity.name = change.data().to()?,
        "visible" => entity.is_hidden = !change.data().to::<bool>()?,
        "transform" => {
            let reader = Reader::new();
            entity.transform = reader.read::<PartialTransform>(change.data())?.applied_to(entity.transform);
            for unknown_field in reader.into_warnings() {
                let diagnostic = unknown_field.to_diagnostic().with_severity(Severity::Warning);
                problems.push(OverrideProblem { place: change.clone(), diagnostic });
            }
        }
        "light" => override_block(&mut entity.light, field, change),
        "camera" => override_block(&mut entity.camera, field, change),
        "animation" => override_block(&mut entity.animation, field, change),
        "components" => override_components(entity, change)?,
        _ => {
            let problem = Diagnostic::warning(format!("unknown field \"{field}\""));
            return Err(problem.help(suggestion(field, "fields", FIELDS)));
        }
    }
    Ok(())
}

fn override_block(block: &mut Option<Box<Row>>, name: &str, change: &Row) {
    *block = Some(Box::new(overridden_row(block.as_deref(), name, change)));
}

/// Merges each row of `changes` into the first of the entity's rows that it matches, or else adds it.
fn override_components(entity: &mut PlannedEntity, changes: &Row) -> Result<(), Diagnostic> {
    let Some(list) = changes.data().as_list() else {
        return Err(Diagnostic::error("expected a list").help(EXAMPLE));
    };

    for index in 0..list.len() {
        let Some(change) = changes.part(index) else { continue };
        let row_type = change.data().get("type").and_then(Value::as_str).ok_or_else(missing_type_error)?;
        let rows = entity.rows.build();
        match rows.iter_mut().find(|row| change_matches(change.data(), row.data())) {
            Some(row) => *row = overridden_row(Some(row), row_type, &change),
            None => rows.push(overridden_row(None, row_type, &change)),
        }
    }
    Ok(())
}

/// A change matches a row of its type, and of its `script` if it names one.
fn change_matches(change: &Value, row: &Value) -> bool {
    type_of(row).eq_ignore_ascii_case(type_of(change))
        && change.get("script").is_none_or(|script| row.get("script") == Some(script))
}

/// `change` merged over `base`. Diagnostics about the result point at the change.
fn overridden_row(base: Option<&Row>, row_type: &str, change: &Row) -> Row {
    let Some(base) = base else { return change.rewritten(row_type, change.data().clone()) };

    // A row has only one folder, so it takes that of whichever side supplied its `file`.
    let folder = if change.data().get("file").is_some() { change.folder() } else { base.folder() };
    // If a script changes one field, the others are still the level's, and may name what the script cannot.
    let reach = change.reach().map(|reach| gate::reach_over(reach, base));
    change.rewritten(row_type, merge(base.data(), change.data())).in_folder(folder).within(reach)
}

/// Merges objects member by member. Anything else is replaced, except the `components` of nested overrides.
fn merge(base: &Value, change: &Value) -> Value {
    let (Value::Map(old_members), Value::Map(new_members)) = (base, change) else { return change.clone() };

    let mut merged = Map::new();
    for (key, value) in old_members {
        if change.get(key).is_none() {
            merged.insert(key.clone(), value.clone());
        }
    }
    for (key, new) in new_members {
        let value = match (base.get(key), new) {
            // Component changes are applied in order, so putting the outer ones last makes them win.
            (Some(Value::List(inner)), Value::List(outer)) if key.eq_ignore_ascii_case("components") => {
                Value::List([inner.as_slice(), outer.as_slice()].concat())
            }
            (Some(old), _) => merge(old, new),
            (None, _) => new.clone(),
        };
        merged.insert(key.clone(), value);
    }
    Value::Map(merged)
}
