//! The settings in memory, their limits, and when they are written.

use std::ops::Bound;
use std::path::Path;

use tickstone_data::{Diagnostic, Severity, Value};

use super::file::{Changes, Entries, SettingsFile, apply};
use super::json::to_json;

const MAX_KEYS: usize = 4096;
const MAX_KEY_BYTES: usize = 256;
/// These two count the text in the file.
const MAX_VALUE_BYTES: usize = 64 << 10;
const MAX_TOTAL_BYTES: usize = 1 << 20;

/// The least time between two writes. The first change after a quiet spell is written at once.
const SECONDS_BETWEEN_WRITES: f32 = 1.0;

/// One player's settings.
#[derive(Default)]
pub(in crate::local) struct Store {
    entries: Entries,
    /// The sum of [`entry_bytes`] over `entries`.
    bytes: usize,
    /// Goes up with each change.
    revision: u64,
    /// Without one, settings last as long as the session.
    file: Option<SettingsFile>,
    unwritten: Changes,
    seconds_until_write: f32,
}

impl Store {
    /// Reads the settings in `folder`, under those that were set already. A failure is a warning, and leaves those.
    pub(in crate::local) fn open(&mut self, folder: &Path, is_writable: bool) -> Result<(), Diagnostic> {
        let file = SettingsFile::in_folder(folder);
        let read = file.read();
        self.file = is_writable.then_some(file);

        let note = "the defaults are used; a damaged file is kept as settings.damaged.json when a setting changes";
        self.entries = read.map_err(|problem| problem.with_severity(Severity::Warning).note(note))?;
        apply(&self.unwritten, &mut self.entries);
        self.bytes = self.entries.iter().map(|(key, value)| entry_bytes(key, value).unwrap_or(0)).sum();
        self.revision += 1;
        Ok(())
    }

    pub(in crate::local) fn get(&self, key: &str) -> Option<&Value> {
        self.entries.get(key)
    }

    /// In the order of their keys.
    pub(in crate::local) fn with_prefix(&self, prefix: &str) -> Vec<(String, Value)> {
        let from_prefix = self.entries.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        let entries = from_prefix.take_while(|(key, _)| key.starts_with(prefix));
        entries.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    pub(in crate::local) fn revision(&self) -> u64 {
        self.revision
    }

    pub(in crate::local) fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.path.as_path())
    }

    /// Says whether the value is new. One that passes a limit changes nothing.
    pub(in crate::local) fn set(&mut self, key: &str, value: Value) -> Result<bool, Diagnostic> {
        let old = self.entries.get(key);
        if old == Some(&value) {
            return Ok(false);
        }
        if key.is_empty() || key.len() > MAX_KEY_BYTES {
            let problem = format!("a setting's key must have from 1 to {MAX_KEY_BYTES} bytes, not {}", key.len());
            return Err(Diagnostic::error(problem).help("use a short name, such as \"difficulty\""));
        }
        let refuse = |what: String| {
            Diagnostic::error(format!("the setting \"{key}\" cannot hold {what}"))
                .help("keep small, plain data in settings, and the rest in a save")
        };
        let bytes = entry_bytes(key, &value).map_err(refuse)?;
        if bytes > MAX_VALUE_BYTES {
            return Err(refuse(format!("more than {} KiB", MAX_VALUE_BYTES >> 10)));
        }

        let old_bytes = old.map_or(0, |old| entry_bytes(key, old).unwrap_or(0));
        let total = self.bytes - old_bytes + bytes;
        if (old.is_none() && self.entries.len() >= MAX_KEYS) || (bytes > old_bytes && total > MAX_TOTAL_BYTES) {
            let problem = format!("there may be {MAX_KEYS} settings, of {} MiB in all", MAX_TOTAL_BYTES >> 20);
            return Err(Diagnostic::error(problem).help(format!("remove some to make room for \"{key}\"")));
        }

        self.bytes = total;
        self.entries.insert(key.to_owned(), value.clone());
        self.unwritten.insert(key.to_owned(), Some(value));
        self.revision += 1;
        Ok(true)
    }

    /// Says whether there was such a setting.
    pub(in crate::local) fn remove(&mut self, key: &str) -> bool {
        let Some(old) = self.entries.remove(key) else { return false };
        self.bytes -= entry_bytes(key, &old).unwrap_or(0);
        if self.file.is_some() {
            self.unwritten.insert(key.to_owned(), None);
        } else {
            // Nothing would ever empty the list.
            self.unwritten.remove(key);
        }
        self.revision += 1;
        true
    }

    /// Call it after each frame, which took `dt` seconds.
    pub(in crate::local) fn write_if_due(&mut self, dt: f32) -> Result<(), Diagnostic> {
        self.seconds_until_write = (self.seconds_until_write - dt).max(0.0);
        if self.seconds_until_write > 0.0 { Ok(()) } else { self.write() }
    }

    /// Writes what has changed. A failure is a warning, and the changes wait for the next write.
    pub(in crate::local) fn write(&mut self) -> Result<(), Diagnostic> {
        let Some(file) = &self.file else { return Ok(()) };
        if self.unwritten.is_empty() {
            return Ok(());
        }
        self.seconds_until_write = SECONDS_BETWEEN_WRITES;
        file.write(&self.unwritten).map_err(|problem| {
            problem.with_severity(Severity::Warning).note("the changed settings may last only until the game ends")
        })?;
        self.unwritten.clear();
        Ok(())
    }
}

/// The room that a setting takes in the file.
fn entry_bytes(key: &str, value: &Value) -> Result<usize, String> {
    let entry = serde_json::Value::from_iter([(key, to_json(value)?)]);
    Ok(format!("{entry:#}").len())
}
