//! The rows of one planned entity, which are copied out of their document only when they are needed.

use std::sync::Arc;

use tickstone_data::{Diagnostic, Document, Value, ValuePath};
use tickstone_sim::Row;

/// Rows that each have a `type`.
#[derive(Clone)]
pub(crate) enum RowList {
    Built(Vec<Row>),
    /// The list at `path` in a document. Each built [`Row`] allocates its type and path, so a large level builds
    /// them on demand.
    InDocument {
        document: Arc<Document>,
        path: ValuePath,
        folder: Arc<str>,
    },
}

impl Default for RowList {
    fn default() -> Self {
        Self::Built(Vec::new())
    }
}

impl RowList {
    /// The list at `path`, each of whose items must be an object with a `type`.
    pub fn from_list(document: &Arc<Document>, path: ValuePath, folder: &Arc<str>) -> Result<Self, Diagnostic> {
        if let Some(index) = list_at(document, &path).iter().position(lacks_type) {
            return Err(missing_type_at(document, &path.then(index)));
        }
        Ok(Self::InDocument { document: document.clone(), path, folder: folder.clone() })
    }

    /// A document that is a single row.
    pub fn from_single(document: &Arc<Document>, folder: &Arc<str>) -> Result<Self, Diagnostic> {
        if lacks_type(document.value()) {
            return Err(missing_type_at(document, &ValuePath::default()));
        }
        Ok(Self::Built(vec![Row::in_document(document, ValuePath::default()).in_folder(folder.clone())]))
    }

    /// The fields of each row, without building any.
    pub fn fields(&self) -> impl Iterator<Item = &Value> {
        // One of the two slices is empty; chaining them gives both forms the same iterator type.
        let (built, written): (&[Row], &[Value]) = match self {
            Self::Built(rows) => (rows, &[]),
            Self::InDocument { document, path, .. } => (&[], list_at(document, path)),
        };
        built.iter().map(Row::data).chain(written)
    }

    /// The rows of one type, each with its index in the list.
    pub fn of_type(&self, row_type: &str) -> Vec<(usize, Row)> {
        let mut rows = Vec::new();
        for (index, fields) in self.fields().enumerate() {
            if type_of(fields).eq_ignore_ascii_case(row_type) {
                rows.push((index, self.row(index)));
            }
        }
        rows
    }

    /// The rows that a script has added or changed.
    pub fn written_by_scripts(&self) -> impl Iterator<Item = &Row> {
        let built: &[Row] = if let Self::Built(rows) = self { rows } else { &[] };
        built.iter().filter(|row| row.reach().is_some())
    }

    pub fn to_vec(&self) -> Vec<Row> {
        (0..self.fields().count()).map(|index| self.row(index)).collect()
    }

    /// Builds the rows, if that has not been done, and returns them for editing.
    pub fn build(&mut self) -> &mut Vec<Row> {
        if let Self::InDocument { .. } = self {
            *self = Self::Built(self.to_vec());
        }
        let Self::Built(rows) = self else { unreachable!("the rows were built above") };
        rows
    }

    /// These rows, and then those of `later`.
    pub fn followed_by(mut self, later: Self) -> Self {
        // Returning `later` whole leaves its rows unbuilt.
        if self.fields().next().is_none() {
            return later;
        }
        self.build().extend(later.to_vec());
        self
    }

    fn row(&self, index: usize) -> Row {
        match self {
            Self::Built(rows) => rows[index].clone(),
            Self::InDocument { document, path, folder } => {
                Row::in_document(document, path.then(index)).in_folder(folder.clone())
            }
        }
    }
}

fn list_at<'a>(document: &'a Document, path: &ValuePath) -> &'a [Value] {
    document.value().at(path).and_then(Value::as_list).unwrap_or_default()
}

/// The `type` among a row's fields, or `""`.
pub(super) fn type_of(fields: &Value) -> &str {
    fields.get("type").and_then(Value::as_str).unwrap_or_default()
}

fn lacks_type(fields: &Value) -> bool {
    type_of(fields).trim().is_empty()
}

fn missing_type_at(document: &Document, path: &ValuePath) -> Diagnostic {
    document.locate(path, missing_type_error().context(path.to_string()))
}

pub(super) fn missing_type_error() -> Diagnostic {
    Diagnostic::error("the component has no \"type\"").help(r#"write it as {"type": "TAG", "tag": "Enemy"}"#)
}
