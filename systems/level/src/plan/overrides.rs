//! What one instance of an assembly changes in it.

use std::sync::Arc;

use tickstone_data::{Diagnostic, Reader, Severity, Value, ValueError, suggestion};
use tickstone_sim::Row;

use super::rows::untyped_row;
use super::{Part, Placement};

type Complaints = Vec<(Row, Diagnostic)>;

const FIELDS: [&str; 7] = ["name", "transform", "visible", "light", "camera", "animation", "components"];
const EXAMPLE: &str = r#"write {"an entity's id": {"components": [{"type": "TAG", "tag": "Boss"}]}}"#;

/// Applies `overrides`, which holds a partial entity for each id or name, and returns what is amiss in them.
pub(super) fn apply(parts: &mut [Arc<Part>], overrides: &Row) -> Complaints {
    let mut complaints = Vec::new();
    for (key, changes) in members(overrides, &mut complaints) {
        let by_id = parts.iter().position(|part| part.id == key);
        let Some(place) = by_id.or_else(|| parts.iter().position(|part| part.name == key)) else {
            let ids = parts.iter().map(|part| if part.id.is_empty() { &part.name } else { &part.id });
            let problem = Diagnostic::warning(format!("the assembly has no entity \"{key}\" to override"));
            complaints.push((changes, problem.help(suggestion(&key, "entities", ids))));
            continue;
        };
        let part = Arc::make_mut(&mut parts[place]);
        if part.id.is_empty() {
            part.id = key;
        }
        part.is_authored = true;
        for (field, change) in members(&changes, &mut complaints) {
            if let Err(problem) = change_field(part, &field, &change, &mut complaints) {
                complaints.push((change, problem));
            }
        }
    }
    complaints
}

fn members(row: &Row, complaints: &mut Complaints) -> Vec<(Arc<str>, Row)> {
    let Some(map) = row.data().as_map() else {
        complaints.push((row.clone(), Diagnostic::error("expected an object").help(EXAMPLE)));
        return Vec::new();
    };
    map.keys().filter_map(|key| Some((key.clone(), row.part(&**key)?))).collect()
}

fn change_field(part: &mut Part, field: &str, change: &Row, complaints: &mut Complaints) -> Result<(), Diagnostic> {
    let change_block = |block: &mut Option<Box<Row>>| *block = Some(changed(block.as_deref(), field, change).into());
    match field.to_ascii_lowercase().as_str() {
        "name" => part.name = change.data().to()?,
        "visible" => part.is_hidden = !change.data().to::<bool>()?,
        "transform" => {
            let reader = Reader::new();
            part.transform = reader.read::<Placement>(change.data())?.over(part.transform);
            let warning =
                |unknown: ValueError| (change.clone(), unknown.to_diagnostic().with_severity(Severity::Warning));
            complaints.extend(reader.into_warnings().into_iter().map(warning));
        }
        "light" => change_block(&mut part.light),
        "camera" => change_block(&mut part.camera),
        "animation" => change_block(&mut part.animation),
        "components" => {
            let count =
                change.data().as_list().ok_or_else(|| Diagnostic::error("expected a list").help(EXAMPLE))?.len();
            for row in (0..count).filter_map(|index| change.part(index)) {
                let kind = row.data().get("type").and_then(Value::as_str).ok_or_else(untyped_row)?;
                change_row(part.rows.made(), kind, &row);
            }
        }
        _ => {
            let problem = Diagnostic::warning(format!("unknown field \"{field}\""));
            return Err(problem.help(suggestion(field, "fields", FIELDS)));
        }
    }
    Ok(())
}

/// Changes the row that is meant, or else adds one.
fn change_row(rows: &mut Vec<Row>, kind: &str, change: &Row) {
    match rows.iter_mut().find(|row| is_meant(row.data(), change.data())) {
        Some(row) => *row = changed(Some(row), kind, change),
        None => rows.push(changed(None, kind, change)),
    }
}

/// A row reports where the change was written. Its paths start from the file that gave its `file`.
fn changed(base: Option<&Row>, kind: &str, change: &Row) -> Row {
    let Some(base) = base else { return change.rewritten(kind, change.data().clone()) };
    let folder = if change.data().get("file").is_some() { change.folder() } else { base.folder() };
    change.rewritten(kind, merged(base.data(), change.data())).in_folder(folder)
}

/// A change means a row of its type, and of its `script` if it names one.
fn is_meant(row: &Value, change: &Value) -> bool {
    let [own, wanted] = [row, change].map(|row| row.get("type").and_then(Value::as_str).unwrap_or_default());
    own.eq_ignore_ascii_case(wanted) && change.get("script").is_none_or(|script| row.get("script") == Some(script))
}

/// Objects are merged member by member, and the `components` of nested overrides row by row. Anything else is replaced.
fn merged(base: &Value, change: &Value) -> Value {
    let (Value::Map(old), Value::Map(new)) = (base, change) else { return change.clone() };
    let kept = old.iter().filter(|(key, _)| change.get(key).is_none()).map(|(key, value)| (key.clone(), value.clone()));
    let written = new.iter().map(|(key, value)| match (base.get(key), value) {
        // Rows are changed in the order written, so the outer changes win.
        (Some(Value::List(inner)), Value::List(outer)) if key.eq_ignore_ascii_case("components") => {
            (key.clone(), Value::List([&inner[..], outer].concat()))
        }
        (old, _) => (key.clone(), merged(old.unwrap_or(&Value::Null), value)),
    });
    Value::Map(kept.chain(written).collect())
}
