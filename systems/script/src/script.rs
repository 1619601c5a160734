//! One version of one script file, which all of its instances share.

use std::cell::OnceCell;
use std::rc::Rc;

use tickstone_assets::path;
use tickstone_data::Diagnostic;
use tickstone_sim::StateHasher;

use crate::edits::Edits;
use crate::program::Program;
use crate::value::Text;

/// One version of one script, as used by one level. Its instances share it.
pub(crate) struct Script {
    pub path: Text,
    /// The level's folder, from which its imports and paths are looked up.
    pub level: Text,
    pub edits: Rc<Edits>,
    /// Identifies the path, the level and the edits. It is part of the state's hash.
    pub digest: u64,
    /// What it declared when it was saved, if it was loaded from a save.
    pub saved: Option<SavedLayout>,
    /// Its code, which `Runtime::program_of` compiles on first use.
    pub program: OnceCell<Result<Rc<Program>, Diagnostic>>,
}

/// What a save keeps of a script's declarations, so that a later version can tell what has changed.
#[derive(Clone)]
pub(crate) struct SavedLayout {
    /// The names in `fields()`.
    pub fields: Vec<String>,
    /// Its `SAVE_VERSION`.
    pub version: i64,
}

impl SavedLayout {
    pub fn of(program: &Program) -> Self {
        let fields = program.schema.fields.iter().map(|(name, _)| name.to_string()).collect();
        Self { fields, version: program.save_version() }
    }

    pub fn declares(&self, field: &str) -> bool {
        self.fields.iter().any(|name| name == field)
    }
}

impl Script {
    pub fn new(path: Text, level: Text, edits: Rc<Edits>, saved: Option<SavedLayout>) -> Self {
        let digest = StateHasher::digest(&(path.as_str(), level.as_str(), edits.digest()));
        Self { path, level, edits, digest, saved, program: OnceCell::new() }
    }

    /// The name by which levels refer to it.
    pub fn name(&self) -> &str {
        path::stem(&self.path)
    }

    /// Its code, if it has been compiled.
    pub fn compiled(&self) -> Option<&Rc<Program>> {
        self.program.get()?.as_ref().ok()
    }
}
