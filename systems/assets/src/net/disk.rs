//! The cache's layout. A download is a file named after the hash of its URL, beside a note of how it was served.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::path;

const HASH_DIGITS: usize = 32;
const MAX_EXTENSION: usize = 8;
const NOTE_EXTENSION: &str = "served-as";
const PARTIAL_PREFIX: &str = ".tickstone-partial-";

/// A complete copy of a URL.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Download {
    #[serde(skip)]
    pub file: PathBuf,
    /// Where the redirects ended.
    pub final_url: String,
    pub content_type: Option<String>,
    pub length: u64,
}

impl Download {
    /// The copy in `folder`, if it is there and whole.
    pub fn find(folder: &Path, url: &str) -> Option<Self> {
        let file = file_for(folder, url);
        let note: Self = serde_json::from_slice(&fs::read(file.with_extension(NOTE_EXTENSION)).ok()?).ok()?;
        let is_sound = fs::metadata(&file).ok()?.len() == note.length && path::is_url(&note.final_url);
        is_sound.then_some(Self { file, ..note })
    }

    /// Gives a finished transfer its name. Each file is renamed into place, so no reader sees a part of one.
    pub fn keep(&self, content: NamedTempFile) -> io::Result<()> {
        let mut note = start_file(self.file.parent().unwrap_or(&self.file))?;
        note.write_all(&serde_json::to_vec(self)?)?;
        note.persist(self.file.with_extension(NOTE_EXTENSION))?;
        content.persist(&self.file)?;
        Ok(())
    }

    pub fn delete(&self) {
        // Whoever got there first has done the job.
        fs::remove_file(&self.file).ok();
        fs::remove_file(self.file.with_extension(NOTE_EXTENSION)).ok();
    }
}

/// Keeps the URL's extension, for programs that are handed the local path.
pub(super) fn file_for(folder: &Path, url: &str) -> PathBuf {
    let name = format!("{:0HASH_DIGITS$x}", xxhash_rust::xxh3::xxh3_128(url.as_bytes()));
    let extension = path::extension(url);
    let is_plain = extension.len() <= MAX_EXTENSION && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    folder.join(name).with_extension(if is_plain { extension.as_str() } else { "" })
}

/// A file that deletes itself unless it is kept.
pub(super) fn start_file(folder: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    NamedTempFile::with_prefix_in(PARTIAL_PREFIX, folder)
}

/// Deletes only what we wrote, since a game may have chosen a folder that holds other things.
pub(super) fn clear(folder: &Path) -> io::Result<()> {
    let unless_gone = |error: io::Error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) };
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(error) => return unless_gone(error),
    };
    for entry in entries {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let stem = path::stem(&name);
        if name.starts_with(PARTIAL_PREFIX) || stem.len() == HASH_DIGITS && stem.bytes().all(|b| b.is_ascii_hexdigit())
        {
            fs::remove_file(entry.path()).or_else(unless_gone)?;
        }
    }
    Ok(())
}
