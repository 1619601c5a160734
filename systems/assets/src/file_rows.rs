//! Handles the rows of which an entity may have several: labels, GUIs and emitters.

use std::marker::PhantomData;
use std::sync::Arc;

use hecs::{Component, Entity};
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Severity, Value, ValueError};
use tickstone_sim::{Attachment, Handler, Row, Sim};

use crate::{Assets, path};
use crate::files::Parsed;

/// An entity's GUIs or labels, in the order that they were added. `from` makes a list of one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Attached<T>(pub Vec<T>);

impl<T> From<T> for Attached<T> {
    fn from(only: T) -> Self {
        Self(vec![only])
    }
}

/// What one row becomes.
pub(crate) trait FromRow: Component + Sized {
    const TYPE: &'static str;
    /// The fields that name files.
    const FILES: &'static [&'static str] = &["file"];

    /// Builds it, or reports why not. `handle` tells it from the entity's others.
    fn from_row(sim: &Sim, entity: Entity, row: &mut Row, handle: u32) -> Option<Self>;

    fn handle(&self) -> u32;

    /// Called when its row has been detached, or its entity destroyed.
    fn removed(self, _sim: &mut Sim, _entity: Entity) {}
}

pub(crate) struct Rows<T>(pub PhantomData<T>);

impl<T: FromRow> Handler for Rows<T> {
    fn types(&self) -> Vec<&str> {
        vec![T::TYPE]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for row in rows.iter_mut().filter(|row| row.is_new()) {
            let last = sim.world.get::<&Attached<T>>(entity).ok().and_then(|all| all.0.iter().map(T::handle).max());
            let handle = last.map_or(0, |last| last.wrapping_add(1));
            let Some(new) = T::from_row(sim, entity, row, handle) else {
                row.reject();
                continue;
            };
            row.set_handle(handle);
            if let Ok(all) = sim.world.query_one_mut::<&mut Attached<T>>(entity) {
                all.0.push(new);
            } else {
                sim.world.insert_one(entity, Attached(vec![new])).ok();
            }
        }
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, row: &Attachment) {
        let is_alive = sim.is_alive(entity);
        let Ok(all) = sim.world.query_one_mut::<&mut Attached<T>>(entity) else { return };
        let Some(index) = all.0.iter().position(|live| Some(live.handle().into()) == row.handle.as_i64()) else {
            return;
        };
        let removed = all.0.remove(index);
        if all.0.is_empty() && is_alive {
            sim.world.remove_one::<Attached<T>>(entity).ok();
        }
        removed.removed(sim, entity);
    }

    fn files(&self, row: &Row) -> Vec<String> {
        named_files(row, T::FILES)
    }
}

pub(crate) fn named_files(row: &Row, fields: &[&str]) -> Vec<String> {
    let files = fields.iter().filter_map(|field| row.data().get(field)?.as_str());
    files.filter(|file| !file.is_empty()).map(str::to_owned).collect()
}

/// The path from the game's root of the file that a field names, if it names one.
pub(crate) fn file_in(row: &Row, reference: &Option<impl std::ops::Deref<Target = str>>) -> Option<Arc<str>> {
    let reference = reference.as_deref().filter(|reference| !reference.is_empty())?;
    let manifest = if row.folder().is_empty() { String::new() } else { format!("{}/_", row.folder()) };
    Some(path::join(&manifest, reference).into())
}

/// Turns a problem with the file that `field` names into a warning, since the level goes on without it.
pub(crate) fn or_warn<T>(sim: &Sim, row: &Row, field: &str, result: Result<T, Diagnostic>) -> Option<T> {
    result.map_err(|problem| row.report(sim, field, problem.with_severity(Severity::Warning))).ok()
}

/// Reports a number that is out of range.
pub(crate) fn checked(sim: &Sim, row: &Row, result: Result<(), ValueError>) -> Option<()> {
    result.map_err(|flaw| row.report(sim, flaw.path().clone(), flaw.to_diagnostic())).ok()
}

/// Loads the row's `file`, and gives its path, its contents and the name that the row goes by.
pub(crate) fn load_file<T>(
    sim: &Sim,
    row: &Row,
    reference: &Option<String>,
    parse: impl Fn(&Assets, &str) -> Result<Arc<Parsed<T>>, Diagnostic>,
) -> Option<(Arc<str>, Arc<T>, Arc<str>)> {
    let missing = || {
        Diagnostic::warning(format!("this {} row names no file", row.kind())).help("set \"file\", or remove the row")
    };
    let file = or_warn(sim, row, "file", file_in(row, reference).ok_or_else(missing))?;
    let parsed = or_warn(sim, row, "file", parse(&sim.service(), &file))?;
    parsed.warnings.iter().for_each(|warning| sim.report_once(warning.clone()));
    let label = row.data().get("name").and_then(Value::as_str).filter(|label| !label.is_empty());
    let name = label.unwrap_or(path::stem(&file)).into();
    Some((file, parsed.value.clone(), name))
}

/// Finds one of several named things: by its exact name or its file's stem, or else by a part of either.
pub(crate) fn position_by_name<'a>(
    names: impl Iterator<Item = (&'a str, &'a str)> + Clone,
    wanted: &str,
) -> Option<usize> {
    let mut names = names.map(|(name, file)| [name, path::stem(file)]);
    names
        .clone()
        .position(|names| names.contains(&wanted))
        .or_else(|| names.position(|names| names.iter().any(|name| name.contains(wanted))))
}
