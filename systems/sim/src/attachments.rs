//! The rows that an entity was built from.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_data::{Reader, Value, ValueError};

use crate::{State, StateHasher};

/// One manifest row that was applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "applied row", alias = "component")]
pub struct Attachment {
    /// The type, spelt as its handler spells it.
    pub kind: Arc<str>,
    /// The fields, as written.
    pub data: Value,
    /// The folder that its paths start from, relative to the game's root.
    pub folder: Arc<str>,
    /// What its handler stored to find the live object; null if there is none.
    pub handle: Value,
}

/// An entity's rows, in the order applied. Changed only by loading, [`Sim::attach`](crate::Sim::attach) and
/// [`Sim::detach`](crate::Sim::detach).
#[derive(Clone, Debug)]
pub struct Attachments(Arc<HashedRows>);

/// Rows seldom change, so they are hashed when they do, and not in each tick.
#[derive(Debug)]
struct HashedRows {
    rows: Vec<Attachment>,
    digest: u64,
}

impl Attachments {
    pub(crate) fn new(rows: Vec<Attachment>) -> Self {
        let digest = StateHasher::digest(&rows);
        Self(Arc::new(HashedRows { rows, digest }))
    }

    /// Every row.
    pub fn rows(&self) -> &[Attachment] {
        &self.0.rows
    }

    /// The rows of one type, in any case.
    pub fn of_type(&self, kind: &str) -> impl Iterator<Item = &Attachment> {
        self.rows().iter().filter(move |row| row.kind.eq_ignore_ascii_case(kind))
    }
}

impl Default for Attachments {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl State for Attachments {
    fn hash(&self, hasher: &mut StateHasher) {
        hasher.u64(self.0.digest);
    }

    fn save(&self) -> Result<Value, ValueError> {
        Value::of(self.rows())
    }

    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError> {
        reader.read(value).map(Self::new)
    }
}
