//! The source text that live reloads have put in place of files on disk.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_sim::StateHasher;

/// Paths, each with the text of its file.
pub(crate) type SourceFiles = Vec<(String, Arc<str>)>;

/// The text that live reloads have given to files, by path. It is state, so a rewind brings the old code back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Edits {
    files: BTreeMap<String, Edit>,
    digest: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Edit {
    text: Arc<str>,
    /// The digest of the file as this run first read it.
    original: u64,
}

impl Edits {
    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub fn contains(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    pub fn insert(&mut self, path: &str, text: Arc<str>, original: Option<&str>) {
        self.digest = StateHasher::digest(&(self.digest, path, &text));
        self.files.insert(path.to_owned(), Edit { text, original: StateHasher::digest(&original) });
    }

    /// The edited text of a file, whose text on disk is `original`.
    pub fn get(&self, path: &str, original: Option<&str>) -> Option<&Arc<str>> {
        let edit = self.files.get(path)?;
        // A later run that loads a save may find that the file has changed again. Then the file wins.
        if original.is_some() && edit.original != StateHasher::digest(&original) {
            return None;
        }
        Some(&edit.text)
    }
}
