//! The rows of one part.

use std::sync::Arc;

use tickstone_data::{Diagnostic, Document, Value, ValuePath};
use tickstone_sim::Row;

/// Rows that each have a `type`.
#[derive(Clone)]
pub(crate) enum Rows {
    Made(Vec<Row>),
    /// The list at a path in a document, and its folder. A row is a copy of its fields, so a large level makes its
    /// rows only when they are wanted.
    Written(Arc<Document>, ValuePath, Arc<str>),
}

impl Default for Rows {
    fn default() -> Self {
        Self::Made(Vec::new())
    }
}

impl Rows {
    /// The list at `path`, each of whose items must be an object with a `type`.
    pub fn written(document: &Arc<Document>, path: ValuePath, folder: &Arc<str>) -> Result<Self, Diagnostic> {
        let items = document.value().at(&path).and_then(Value::as_list).unwrap_or_default();
        match items.iter().position(|item| kind_of(item).trim().is_empty()) {
            Some(index) => Err(untyped_at(document, &path.then(index))),
            None => Ok(Self::Written(document.clone(), path, folder.clone())),
        }
    }

    /// A document that is one row.
    pub fn only(document: &Arc<Document>, folder: &Arc<str>) -> Result<Self, Diagnostic> {
        if kind_of(document.value()).trim().is_empty() {
            return Err(untyped_at(document, &ValuePath::default()));
        }
        Ok(Self::Made(vec![Row::in_document(document, ValuePath::default()).in_folder(folder.clone())]))
    }

    /// Each row's fields.
    pub fn data(&self) -> impl Iterator<Item = &Value> {
        let (made, written) = match self {
            Self::Made(rows) => (&rows[..], None),
            Self::Written(document, path, _) => (&[][..], document.value().at(path).and_then(Value::as_list)),
        };
        made.iter().map(Row::data).chain(written.unwrap_or_default())
    }

    /// The rows of one type, with their places.
    pub fn of_type(&self, kind: &str) -> impl Iterator<Item = (usize, Row)> {
        let wanted = self.data().enumerate().filter(move |(_, data)| kind_of(data).eq_ignore_ascii_case(kind));
        wanted.map(|(index, _)| (index, self.row(index)))
    }

    pub fn to_vec(&self) -> Vec<Row> {
        (0..self.data().count()).map(|index| self.row(index)).collect()
    }

    pub fn made(&mut self) -> &mut Vec<Row> {
        match self {
            Self::Made(rows) => rows,
            Self::Written(..) => {
                *self = Self::Made(self.to_vec());
                self.made()
            }
        }
    }

    /// These rows, and then `later`.
    pub fn then(mut self, later: Self) -> Self {
        if self.data().next().is_none() {
            return later;
        }
        self.made().extend(later.to_vec());
        self
    }

    fn row(&self, index: usize) -> Row {
        match self {
            Self::Made(rows) => rows[index].clone(),
            Self::Written(document, path, folder) => {
                Row::in_document(document, path.then(index)).in_folder(folder.clone())
            }
        }
    }
}

fn kind_of(data: &Value) -> &str {
    data.get("type").and_then(Value::as_str).unwrap_or_default()
}

fn untyped_at(document: &Document, path: &ValuePath) -> Diagnostic {
    document.locate(path, untyped_row().context(path.to_string()))
}

pub(super) fn untyped_row() -> Diagnostic {
    Diagnostic::error("the component has no \"type\"").help(r#"write it as {"type": "TAG", "tag": "Enemy"}"#)
}
