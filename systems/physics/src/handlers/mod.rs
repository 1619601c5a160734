//! From manifest rows to live bodies, joints and layers.

mod bodies;
mod constraints;
mod layers;

use hecs::Entity;
use serde::de::DeserializeOwned;
use tickstone_data::{Diagnostic, Value, ValuePath};
use tickstone_sim::{Row, Sim};

pub(crate) use bodies::BodyRows;
pub(crate) use constraints::ConstraintRows;
pub(crate) use layers::{LayerRows, check_layer, layer_of};

use crate::limits::Invalid;

/// Reads a row and checks its numbers. A bad row is reported and rejected.
fn read<T: DeserializeOwned>(sim: &Sim, row: &mut Row, validate: fn(&T) -> Result<(), Invalid>) -> Option<T> {
    let parsed = row.parse(sim)?;
    validate(&parsed).map_err(|invalid| row.fail(sim, invalid.field, invalid.into())).ok()?;
    Some(parsed)
}

/// The entity that a field names, by id or directly. An unknown one warns; null gives `None` quietly.
fn target(sim: &Sim, row: &Row, field: impl Into<ValuePath>, value: &Value) -> Option<Entity> {
    match (value.as_str(), value.as_entity()) {
        _ if is_blank(value) => None,
        (Some(id), _) => row.reference(sim, field, id),
        (_, Some(entity)) => Some(entity),
        _ => {
            let problem = Diagnostic::warning(format!("the target {value} is not an entity"));
            row.report(sim, field, problem.help("write the entity's id, in quotes"));
            None
        }
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str() == Some("")
}
