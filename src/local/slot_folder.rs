//! The folder of the saves that a game itself asks for, each under a name.

use std::io;
use std::path::{Path, PathBuf};

use tickstone_assets::path::is_device_name;
use tickstone_data::Diagnostic;
use tickstone_platform::{SystemTime, fs};

const MAX_NAME_BYTES: usize = 64;
const EXTENSION: &str = "save";

/// One save, as a list of them shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SaveSlot {
    /// What `save_game` and `load_game` call it.
    pub name: String,
    /// When its file was written.
    pub time: SystemTime,
    /// What it was saved with, or nothing.
    pub label: String,
}

/// Where a game's slots are.
#[derive(Clone)]
pub(crate) struct SlotFolder {
    /// `None` if the user has no folders.
    pub(crate) path: Option<PathBuf>,
    /// Gives the label of the save at a path, or nothing.
    pub(crate) read_label: fn(&Path) -> String,
}

impl SlotFolder {
    /// `SLOT.save`. A slot's name cannot lead out of the folder.
    pub(crate) fn file_of(&self, slot: &str) -> Result<PathBuf, Diagnostic> {
        check_name(slot)?;
        let Some(folder) = &self.path else {
            return Err(Diagnostic::error("there is no folder for saves").help("set HOME"));
        };
        Ok(folder.join(format!("{slot}.{EXTENSION}")))
    }

    /// Newest first, and by name among equals. It reads only the start of each file, so a damaged one is listed too.
    pub(super) fn list(&self) -> Result<Vec<SaveSlot>, Diagnostic> {
        let Some(folder) = &self.path else { return Ok(Vec::new()) };
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            Err(error) => return Err(failure("list the saves", folder, &error)),
        };
        let mut slots: Vec<SaveSlot> = entries.filter_map(|entry| self.describe(&entry.ok()?.path())).collect();
        slots.sort_by(|a, b| b.time.cmp(&a.time).then_with(|| a.name.cmp(&b.name)));
        Ok(slots)
    }

    fn describe(&self, file: &Path) -> Option<SaveSlot> {
        let name = file.file_stem()?.to_str()?;
        if file.extension()? != EXTENSION || check_name(name).is_err() {
            return None;
        }
        let metadata = fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
        let time = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        Some(SaveSlot { name: name.to_owned(), time, label: (self.read_label)(file) })
    }

    /// Says whether there was such a slot.
    pub(super) fn delete(&self, slot: &str) -> Result<bool, Diagnostic> {
        let file = self.file_of(slot)?;
        match fs::remove_file(&file) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(error) => Err(failure("delete the save", &file, &error)),
        }
    }
}

fn failure(action: &str, path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::warning(format!("cannot {action}: {error}"))
        .in_file(path.display())
        .help("check that you may read and write the folder")
}

fn check_name(slot: &str) -> Result<(), Diagnostic> {
    if slot.is_empty() || slot.len() > MAX_NAME_BYTES || !slot.chars().all(is_safe_in_file_name) {
        let help = format!("use up to {MAX_NAME_BYTES} letters, digits, spaces, hyphens and underscores");
        let shown = &slot[..slot.floor_char_boundary(2 * MAX_NAME_BYTES)];
        return Err(Diagnostic::error(format!("\"{shown}\" cannot name a save slot")).help(help));
    }
    if cfg!(windows) && is_device_name(slot) {
        let problem = Diagnostic::error(format!("\"{slot}\" is the name of a device"));
        return Err(problem.help("choose another for the slot"));
    }
    Ok(())
}

/// Whether a file's name may hold this character on every platform.
pub(crate) fn is_safe_in_file_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, ' ' | '-' | '_')
}
