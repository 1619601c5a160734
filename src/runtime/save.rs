//! Save files, and the saved state that they and a recording's keyframes hold.

use std::path::Path;

use serde::Deserialize;
use tickstone_data::{Diagnostic, Envelope, Value, write_atomically};
use tickstone_sim::Sim;

use super::content::Origin;
use super::read_file::read_file;
use crate::migration::{Migrations, migrate};

/// The version goes up whenever a save would hold anything that the release before could not read.
const ENVELOPE: Envelope = Envelope { magic: *b"TICKSAVE", version: 1, noun: "save" };
const MAX_BYTES: u64 = 1 << 30;

/// The field of a saved state that counts the game's migrations at the time. It is left out when there were none.
const MIGRATION_COUNT: &str = "migrations";

/// What `--save` writes.
#[derive(Deserialize)]
pub(crate) struct SaveFile {
    pub(crate) origin: Origin,
    pub(crate) state: Value,
}

impl SaveFile {
    pub(super) fn open(path: &Path) -> Result<Self, Diagnostic> {
        Self::parse(path, &read_file(path, "save", MAX_BYTES)?)
    }

    /// Reads the contents of the file at `path`.
    pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let contents = ENVELOPE.open(bytes).map_err(|error| error.in_file(path.display()))?;
        let saved: Self = contents.to().map_err(|error| Diagnostic::from(error).in_file(path.display()))?;
        Ok(Self { origin: saved.origin.read_from(path), state: saved.state })
    }

    pub(crate) fn write(sim: &Sim, origin: &Origin, path: &Path) -> Result<(), Diagnostic> {
        let _span = tracing::info_span!("save", path = %path.display()).entered();
        let state = save_state(sim)?;

        // The path to the game's root is worked out from this folder, so it must exist. The write reports a failure.
        if let Some(folder) = path.parent() {
            let _ = std::fs::create_dir_all(folder);
        }
        let contents = Value::map([("origin", Value::of(&origin.written_in(path))?), ("state", state)]);
        write_atomically(path, &ENVELOPE.seal(&contents)?)
    }
}

/// The state as a file holds it.
pub(super) fn save_state(sim: &Sim) -> Result<Value, Diagnostic> {
    let mut state = sim.save()?;
    let count = sim.service::<Migrations>().0.len() as u64;
    if count > 0
        && let Value::Map(fields) = &mut state
    {
        fields.insert(MIGRATION_COUNT.into(), count.into());
    }
    Ok(state)
}

/// Loads what [`save_state`] gave, in this version of the game or an earlier one. A failure changes nothing.
pub(crate) fn load_state(sim: &mut Sim, state: &Value) -> Result<(), Diagnostic> {
    let _span = tracing::info_span!("load save").entered();
    let migrations = sim.service::<Migrations>();
    let applied: usize = match state.get(MIGRATION_COUNT) {
        Some(count) => count.to()?,
        None => 0,
    };
    let Some(pending) = migrations.0.get(applied..) else {
        return Err(Diagnostic::error("this was saved by a newer version of the game")
            .note(format!("that version had {applied} migrations, and this one has {}", migrations.0.len()))
            .help("update the game"));
    };

    let loaded = if pending.is_empty() { sim.load(state) } else { sim.load(&migrate(state, pending)?) };
    loaded.map_err(|error| {
        error.help("give a new field `#[serde(default)]`; for any other change to a type, use `Game::migrate`")
    })
}
