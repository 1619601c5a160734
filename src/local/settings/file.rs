//! The file that keeps a player's settings, which other running copies of the game write too.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;
use tickstone_data::{Diagnostic, Document, Value, write_atomically};
use tickstone_platform::fs::{self, File};

use super::json::{from_json, to_json};

/// It leaves room for what a person or another copy of the game adds to the most that one copy may set.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// Values by key.
pub(super) type Entries = BTreeMap<String, Value>;

/// New values by key; `None` removes the key.
pub(super) type Changes = BTreeMap<String, Option<Value>>;

/// `settings.json` in a game's folder.
pub(super) struct SettingsFile {
    pub(super) path: PathBuf,
}

impl SettingsFile {
    pub(super) fn in_folder(folder: &Path) -> Self {
        Self { path: folder.join("settings.json") }
    }

    /// A missing file has no entries.
    pub(super) fn read(&self) -> Result<Entries, Diagnostic> {
        match self.read_bytes()? {
            Some(bytes) => self.parse(&bytes),
            None => Ok(Entries::new()),
        }
    }

    /// Applies `changes` to the file as it is now, so that what others wrote since it was read stays.
    pub(super) fn write(&self, changes: &Changes) -> Result<(), Diagnostic> {
        let _lock = self.lock().map_err(|error| self.failure("write", &error))?;
        let mut entries = Entries::new();
        if let Some(bytes) = self.read_bytes()? {
            match self.parse(&bytes) {
                Ok(parsed) => entries = parsed,
                Err(_) => self.move_aside().map_err(|error| self.failure("replace", &error))?,
            }
        }
        apply(changes, &mut entries);

        let mut object = serde_json::Map::new();
        for (key, value) in entries {
            object.insert(key, to_json(&value).expect("it was checked when it was set or read"));
        }
        write_atomically(&self.path, format!("{:#}\n", Json::Object(object)).as_bytes())
    }

    /// Reads one byte more than [`parse`](Self::parse) takes, at most.
    fn read_bytes(&self) -> Result<Option<Vec<u8>>, Diagnostic> {
        let read = || {
            // Opening a pipe would wait for ever.
            if !fs::metadata(&self.path)?.is_file() {
                return Err(io::Error::other("it is not a file"));
            }
            let mut bytes = Vec::new();
            io::copy(&mut io::Read::take(File::open(&self.path)?, MAX_FILE_BYTES + 1), &mut bytes)?;
            Ok(bytes)
        };
        match read() {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(self.failure("read", &error)),
        }
    }

    fn parse(&self, bytes: &[u8]) -> Result<Entries, Diagnostic> {
        let file = self.path.display().to_string();
        let refuse = |problem: String| {
            Diagnostic::error(problem).in_file(&file).help("write them as in {\"volume.master\": 0.5}")
        };
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(refuse(format!("the settings are larger than {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let document = Document::parse(&file, bytes)?;
        let map = document.value().as_map().ok_or_else(|| refuse("the settings are not a JSON object".to_owned()))?;

        let mut entries = Entries::new();
        for (key, written) in map {
            let value = from_json(written);
            to_json(&value).map_err(|what| refuse(format!("the setting \"{key}\" cannot hold {what}")))?;
            entries.insert(key.to_string(), value);
        }
        Ok(entries)
    }

    /// Renames a damaged file, which its owner may want to mend, to the first free name.
    fn move_aside(&self) -> io::Result<()> {
        let mut aside = self.path.with_extension("damaged.json");
        let mut number = 1;
        while fs::exists(&aside) {
            number += 1;
            aside = self.path.with_extension(format!("damaged-{number}.json"));
        }
        fs::rename(&self.path, aside)
    }

    /// Keeps other copies from writing until the result is dropped. The settings cannot carry the lock themselves,
    /// because each write replaces them with another file.
    fn lock(&self) -> io::Result<fs::Lock> {
        fs::lock(&self.path.with_file_name(".settings.lock"))
    }

    fn failure(&self, verb: &str, error: &io::Error) -> Diagnostic {
        Diagnostic::error(format!("cannot {verb} the settings: {error}"))
            .in_file(self.path.display())
            .help("check that you may read and write the file and its folder")
    }
}

pub(super) fn apply(changes: &Changes, entries: &mut Entries) {
    for (key, change) in changes {
        match change {
            Some(value) => entries.insert(key.clone(), value.clone()),
            None => entries.remove(key),
        };
    }
}
