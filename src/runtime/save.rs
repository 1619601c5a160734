//! Save files, and the saved state that they and a recording's keyframes hold.

use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use tickstone_data::{Diagnostic, Envelope, Map, Value, write_atomically};
use tickstone_platform::fs::{self, File};
use tickstone_sim::{Output, Sim};
use tickstone_ui::GuiFiles;

use super::content::Origin;
use super::read_file::read_file;
use crate::migration::{Migrations, migrate};

/// The version goes up whenever a save would hold anything that the release before could not read.
const ENVELOPE: Envelope = Envelope { magic: *b"TICKSAVE", version: 1, noun: "save" };
const MAX_BYTES: u64 = 1 << 30;

/// The field of a saved state that counts the game's migrations at the time. It is left out when there were none.
const MIGRATION_COUNT: &str = "migrations";

/// The field of a save file's state that holds [`GuiFiles`]. Recordings have none: they keep each GUI as it was.
const GUI_FILES: &str = "guiFiles";

/// A save's first field, if it has one, so that a list of saves need not unpack the rest.
const LABEL: &str = "label";
/// This much of a save's start has the longest label, packed or not.
const LABEL_SEARCH_BYTES: u64 = 2 * Output::MAX_LABEL_BYTES as u64;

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
        let saved = Self::from_bytes(bytes).map_err(|error| error.in_file(path.display()))?;
        Ok(Self { origin: saved.origin.read_from(path), state: saved.state })
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self, Diagnostic> {
        let mut saved: Self = ENVELOPE.open(bytes)?.to()?;
        // By this field `load_state` tells a save, which follows today's files, from a recording's state.
        if let Value::Map(fields) = &mut saved.state {
            fields.get_or_insert_with(GUI_FILES, || Map::new().into());
        }
        Ok(saved)
    }

    /// The label of the save at `path`. It is empty if there is none, or if the file cannot be read.
    pub(super) fn read_label(path: &Path) -> String {
        let mut start = Vec::new();
        if let Ok(file) = File::open(path)
            && file.take(LABEL_SEARCH_BYTES).read_to_end(&mut start).is_ok()
            && let Some((field, Value::Text(label))) = ENVELOPE.peek(&start)
            && &*field == LABEL
        {
            return label.to_string();
        }
        String::new()
    }

    pub(crate) fn write(sim: &Sim, origin: &Origin, path: &Path) -> Result<(), Diagnostic> {
        Self::write_with_label(sim, origin, path, "")
    }

    pub(super) fn write_with_label(sim: &Sim, origin: &Origin, path: &Path, label: &str) -> Result<(), Diagnostic> {
        let _span = tracing::info_span!("save", path = %path.display()).entered();
        write_atomically(path, &Self::to_bytes(sim, &origin_for(origin, path), label)?)
    }

    /// Writes what [`save_state`] gave. It needs no `Sim`, so another thread can do it.
    pub(crate) fn write_state(state: Value, origin: &Origin, path: &Path) -> Result<(), Diagnostic> {
        write_atomically(path, &Self::seal(state, &origin_for(origin, path), "")?)
    }

    pub(super) fn to_bytes(sim: &Sim, origin: &Origin, label: &str) -> Result<Vec<u8>, Diagnostic> {
        if label.len() > Output::MAX_LABEL_BYTES {
            let problem = format!("a save's label may have {} bytes, not {}", Output::MAX_LABEL_BYTES, label.len());
            return Err(Diagnostic::error(problem).help("shorten it"));
        }
        let mut state = save_state(sim)?;
        let gui_files = GuiFiles::of(sim);
        if !gui_files.is_empty()
            && let Value::Map(fields) = &mut state
        {
            fields.insert(GUI_FILES.into(), Value::of(&gui_files)?);
        }
        Self::seal(state, origin, label)
    }

    fn seal(state: Value, origin: &Origin, label: &str) -> Result<Vec<u8>, Diagnostic> {
        let mut contents = Map::new();
        if !label.is_empty() {
            contents.insert(LABEL.into(), label.into());
        }
        contents.insert("origin".into(), Value::of(origin)?);
        contents.insert("state".into(), state);
        ENVELOPE.seal(&contents.into())
    }
}

/// The form of `origin` to store in a save at `path`.
fn origin_for(origin: &Origin, path: &Path) -> Origin {
    // The path to the game's root is worked out from this folder, so it must exist. The write reports a failure.
    if let Some(folder) = path.parent() {
        let _ = fs::create_dir_all(folder);
    }
    origin.written_in(path)
}

/// The state as a file holds it.
pub(crate) fn save_state(sim: &Sim) -> Result<Value, Diagnostic> {
    Ok(with_migration_count(sim.save()?, sim))
}

/// Makes what [`Sim::save`] gave into what [`save_state`] does.
pub(crate) fn with_migration_count(mut state: Value, sim: &Sim) -> Value {
    let count = sim.service::<Migrations>().0.len() as u64;
    if count > 0
        && let Value::Map(fields) = &mut state
    {
        fields.insert(MIGRATION_COUNT.into(), count.into());
    }
    state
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

    let gui_files: Option<GuiFiles> = state.get(GUI_FILES).map(Value::to).transpose()?;

    let loaded = if pending.is_empty() { sim.load(state) } else { sim.load(&migrate(state, pending)?) };
    loaded.map_err(|error| {
        error.help("give a new field `#[serde(default)]`; for any other change to a type, use `Game::migrate`")
    })?;
    if let Some(gui_files) = gui_files {
        gui_files.update_guis(sim);
    }
    Ok(())
}
