//! Where a game's files come from.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tickstone_platform::fs;

use crate::bytes::{Bytes, MAX_FILE_BYTES};
use crate::path;
use crate::sync::lock;

/// A source of files for [`Assets`](crate::Assets).
///
/// Paths arrive [normalised](path::normalise), and are never URLs.
pub trait Files: Send + Sync + 'static {
    /// The whole content of a file.
    fn read(&self, path: &str) -> io::Result<Bytes>;

    /// Whether there is a file, not a folder, with exactly this path.
    fn exists(&self, path: &str) -> bool;

    /// The names of the files and folders directly in `folder`, in any order. The root folder is `""`.
    fn list(&self, folder: &str) -> Vec<String>;

    /// Where the path is on disk, if it is. Messages name that place, and it is watched for changes.
    fn local_path(&self, _path: &str) -> Option<PathBuf> {
        None
    }
}

/// Files on disk, from a root folder. Paths may lead above it.
#[derive(Clone, Debug)]
pub(super) struct Folder(pub PathBuf);

impl Files for Folder {
    fn read(&self, path: &str) -> io::Result<Bytes> {
        let file = self.0.join(path);
        let metadata = fs::metadata(&file)?;
        // Reading a pipe or a device might never end.
        if !metadata.is_file() {
            let reason = if metadata.is_dir() { "it is a folder" } else { "it is not an ordinary file" };
            return Err(io::Error::other(reason));
        }
        if metadata.len() > MAX_FILE_BYTES {
            let reason = format!("it is larger than {} GiB", MAX_FILE_BYTES >> 30);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, reason));
        }
        fs::read(file).map(Bytes::from)
    }

    fn exists(&self, path: &str) -> bool {
        fs::is_file(self.0.join(path))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        // The `.` makes an empty path mean the current folder.
        let Ok(entries) = fs::read_dir(self.0.join(folder).join(".")) else {
            return Vec::new();
        };
        entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn local_path(&self, path: &str) -> Option<PathBuf> {
        let file = self.0.join(path);
        // Messages show this path, and read better without a leading `./`.
        let shortened = file.strip_prefix(".").unwrap_or(&file);
        Some(shortened.to_owned())
    }
}

/// Files held in memory or embedded in the program. Clones share the same files.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(Arc<Mutex<BTreeMap<String, Bytes>>>);

impl MemoryFiles {
    /// Adds or replaces a file. [`Assets::invalidate`](crate::Assets::invalidate) makes a replacement take effect.
    pub fn insert(&self, path: &str, content: impl Into<Bytes>) {
        lock(&self.0).insert(path::normalise(path).into_owned(), content.into());
    }
}

impl<P: AsRef<str>, B: Into<Bytes>> FromIterator<(P, B)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(entries: I) -> Self {
        let files = Self::default();
        for (path, content) in entries {
            files.insert(path.as_ref(), content);
        }
        files
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &str) -> io::Result<Bytes> {
        lock(&self.0).get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn exists(&self, path: &str) -> bool {
        lock(&self.0).contains_key(path)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let files = lock(&self.0);
        let mut names = BTreeSet::new();
        for path in files.keys() {
            if let Some(rest) = path.strip_prefix(&prefix) {
                let name = rest.split('/').next().unwrap_or(rest);
                names.insert(name);
            }
        }
        names.into_iter().map(str::to_owned).collect()
    }
}
