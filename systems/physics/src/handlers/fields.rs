//! Reading a row's fields, and reporting what is wrong with them.

use hecs::Entity;
use serde::de::DeserializeOwned;
use tickstone_data::{Diagnostic, Value, ValuePath};
use tickstone_sim::{Row, Sim};

use crate::limits::InvalidValue;

/// Parses a row and checks its numbers. A bad row is reported and rejected.
pub(super) fn parse_valid<T: DeserializeOwned>(
    sim: &Sim,
    row: &mut Row,
    validate: fn(&T) -> Result<(), InvalidValue>,
) -> Option<T> {
    let parsed = row.parse(sim)?;
    if let Err(invalid) = validate(&parsed) {
        row.fail(sim, invalid.field, invalid.into());
        return None;
    }
    Some(parsed)
}

/// The entity that a field names, by id or directly. An unknown one warns; a blank field gives `None` silently.
pub(super) fn resolve_target(sim: &Sim, row: &Row, field: ValuePath, value: &Value) -> Option<Entity> {
    if is_blank(value) {
        return None;
    }
    if let Some(id) = value.as_str() {
        return row.reference(sim, field, id);
    }
    if let Some(entity) = value.as_entity() {
        return Some(entity);
    }
    let problem = Diagnostic::warning(format!("the target {value} is not an entity"));
    row.report(sim, field, problem.help("write the entity's id, in quotes"));
    None
}

pub(super) fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str() == Some("")
}
