//! The layout of the download cache on disk.
//!
//! A download is a file named after the hash of its URL, beside a JSON file that says how it was served.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::path;

const HASH_DIGITS: usize = 32;
const MAX_EXTENSION_LENGTH: usize = 8;
const METADATA_EXTENSION: &str = "served-as";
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
        let json = fs::read_to_string(file.with_extension(METADATA_EXTENSION)).ok()?;
        let metadata: Self = serde_json::from_str(&json).ok()?;

        // References are resolved against `final_url`, so it must never be a local path.
        if fs::metadata(&file).ok()?.len() != metadata.length || !path::is_url(&metadata.final_url) {
            return None;
        }
        Some(Self { file, ..metadata })
    }

    /// Moves a finished transfer into the cache. Each file is renamed into place, so no reader sees a part of one.
    pub fn commit(&self, content: NamedTempFile) -> io::Result<()> {
        let mut metadata = create_partial_file(self.file.parent().unwrap_or(&self.file))?;
        metadata.write_all(&serde_json::to_vec(self)?)?;
        metadata.persist(self.file.with_extension(METADATA_EXTENSION))?;
        content.persist(&self.file)?;
        Ok(())
    }

    pub fn delete(&self) {
        // Another thread or process may have deleted them already.
        for file in [self.file.clone(), self.file.with_extension(METADATA_EXTENSION)] {
            let _ = tickstone_platform::fs::remove_file(file);
        }
    }
}

/// Where the copy of a URL goes. It keeps the URL's extension, for programs that are handed the local path.
pub(super) fn file_for(folder: &Path, url: &str) -> PathBuf {
    let name = format!("{:0HASH_DIGITS$x}", xxhash_rust::xxh3::xxh3_128(url.as_bytes()));
    let extension = path::extension(url);
    let is_plain =
        extension.len() <= MAX_EXTENSION_LENGTH && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    folder.join(name).with_extension(if is_plain { extension.as_str() } else { "" })
}

/// A file that deletes itself unless it is committed.
pub(super) fn create_partial_file(folder: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    NamedTempFile::with_prefix_in(PARTIAL_PREFIX, folder)
}

/// Deletes only what we wrote, since a game may have chosen a folder that holds other things.
pub(super) fn clear(folder: &Path) -> io::Result<()> {
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        Err(error) => return Err(error),
    };
    for entry in entries {
        let entry = entry?;
        if is_cache_file(&entry.file_name().to_string_lossy())
            && let Err(error) = fs::remove_file(entry.path())
            && error.kind() != io::ErrorKind::NotFound
        {
            return Err(error);
        }
    }
    Ok(())
}

fn is_cache_file(name: &str) -> bool {
    let stem = path::stem(name);
    let is_hash = stem.len() == HASH_DIGITS && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash || name.starts_with(PARTIAL_PREFIX)
}
