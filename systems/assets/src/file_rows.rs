//! Helpers for the handlers of rows that name files, and of which an entity may have several.

use std::sync::Arc;

use hecs::{Component, Entity};
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Severity, Value, ValueError};
use tickstone_sim::{Attachment, Row, Sim};

use crate::json_file::Parsed;
use crate::path;

/// An entity's GUIs, labels or particle emitters, in the order that they were added. `from` makes a list of one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Attached<T>(pub Vec<T>);

impl<T> From<T> for Attached<T> {
    fn from(only: T) -> Self {
        Self(vec![only])
    }
}

/// Builds an item from each new row, and appends it to the entity's [`Attached<T>`].
///
/// `build` is given the handle that tells the item from the entity's others, and `handle_of` reads it back. If `build`
/// gives `None`, it must have reported why, and the row is rejected.
pub fn attach_new_rows<T: Component>(
    sim: &mut Sim,
    entity: Entity,
    rows: &mut [Row],
    handle_of: fn(&T) -> u32,
    build: fn(&Sim, Entity, &mut Row, u32) -> Option<T>,
) {
    for row in rows {
        if !row.is_new() {
            continue;
        }
        let handle = next_handle(sim, entity, handle_of);
        let Some(item) = build(sim, entity, row, handle) else {
            row.reject();
            continue;
        };
        row.set_handle(handle);

        if let Ok(attached) = sim.world.query_one_mut::<&mut Attached<T>>(entity) {
            attached.0.push(item);
        } else {
            let _ = sim.world.insert_one(entity, Attached(vec![item]));
        }
    }
}

fn next_handle<T: Component>(sim: &Sim, entity: Entity, handle_of: fn(&T) -> u32) -> u32 {
    let Ok(attached) = sim.world.get::<&Attached<T>>(entity) else { return 0 };
    match attached.0.iter().map(handle_of).max() {
        Some(highest) => highest.wrapping_add(1),
        None => 0,
    }
}

/// Takes the item that `row` made out of the entity's [`Attached<T>`], and returns it.
pub fn detach_row<T: Component>(
    sim: &mut Sim,
    entity: Entity,
    row: &Attachment,
    handle_of: fn(&T) -> u32,
) -> Option<T> {
    let is_alive = sim.is_alive(entity);
    let handle = row.handle.as_i64()?;
    let attached = sim.world.query_one_mut::<&mut Attached<T>>(entity).ok()?;
    let index = attached.0.iter().position(|item| i64::from(handle_of(item)) == handle)?;
    let item = attached.0.remove(index);

    // An entity that is being destroyed loses all of its components in a moment anyway.
    if attached.0.is_empty() && is_alive {
        let _ = sim.world.remove_one::<Attached<T>>(entity);
    }
    Some(item)
}

/// The files that a row names in these fields, as written.
pub fn named_files(row: &Row, fields: &[&str]) -> Vec<String> {
    let mut files = Vec::new();
    for field in fields {
        if let Some(file) = row.data().get(field).and_then(Value::as_str)
            && !file.is_empty()
        {
            files.push(file.to_owned());
        }
    }
    files
}

/// Turns a path that is written in a row into one from the game's root. An empty path counts as none.
pub fn resolve_path(row: &Row, reference: Option<&str>) -> Option<Arc<str>> {
    let reference = reference?;
    if reference.is_empty() {
        return None;
    }
    Some(path::join_folder(row.folder(), reference).into())
}

/// Reports a problem with `field` as a warning, for something that the level can go on without.
pub fn report_warning(sim: &Sim, row: &Row, field: &str, problem: Diagnostic) {
    row.report(sim, field, problem.with_severity(Severity::Warning));
}

/// Reports an invalid field, such as a number that is out of range, as an error.
pub fn report_invalid(sim: &Sim, row: &Row, error: &ValueError) {
    row.report(sim, error.path().clone(), error.to_diagnostic());
}

/// The file that a row's `file` field names.
pub struct RowFile<T> {
    /// Its path from the game's root.
    pub path: Arc<str>,
    /// What is in it.
    pub contents: Arc<T>,
    /// The row's `name`, or else the file's stem.
    pub name: Arc<str>,
}

/// Loads one kind of file, with [`json_file::parse`](crate::json_file::parse).
pub type ParseFn<T> = fn(&Sim, &str) -> Result<Arc<Parsed<T>>, Diagnostic>;

/// Loads the file that the row's `file` field names, and reports its warnings. A failure is a warning too.
pub fn load_file<T>(sim: &Sim, row: &Row, reference: Option<&str>, parse: ParseFn<T>) -> Option<RowFile<T>> {
    let Some(path) = resolve_path(row, reference) else {
        let problem = Diagnostic::warning(format!("this {} row names no file", row.kind()));
        report_warning(sim, row, "file", problem.help("set \"file\", or remove the row"));
        return None;
    };
    let parsed = match parse(sim, &path) {
        Ok(parsed) => parsed,
        Err(problem) => {
            report_warning(sim, row, "file", problem);
            return None;
        }
    };
    for warning in &parsed.warnings {
        sim.report_once(warning.clone());
    }

    let name = match row.data().get("name").and_then(Value::as_str) {
        Some(name) if !name.is_empty() => name.into(),
        _ => path::stem(&path).into(),
    };
    Some(RowFile { path, contents: parsed.value.clone(), name })
}

/// Finds an item by its name or its file's stem. An exact match wins; otherwise a part of either is enough.
///
/// `name_and_file` gives an item's name and the path of its file.
pub fn position_by_name<T>(items: &[T], wanted: &str, name_and_file: fn(&T) -> (&str, &str)) -> Option<usize> {
    let mut first_partial_match = None;
    for (index, item) in items.iter().enumerate() {
        let (name, file) = name_and_file(item);
        let stem = path::stem(file);
        if name == wanted || stem == wanted {
            return Some(index);
        }
        if first_partial_match.is_none() && (name.contains(wanted) || stem.contains(wanted)) {
            first_partial_match = Some(index);
        }
    }
    first_partial_match
}
