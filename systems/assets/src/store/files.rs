//! Where a game's files come from.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::{fmt, fs, io};

use crate::path;
use crate::sync::lock;

/// The most bytes that are read from one file.
pub(crate) const MAX_FILE_BYTES: u64 = 2 << 30;

/// A file's content. Cloning copies nothing.
#[derive(Clone)]
pub struct Bytes(Arc<dyn AsRef<[u8]> + Send + Sync>);

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.len())
    }
}

macro_rules! bytes_from {
    ($($owner:ty),*) => {$(
        impl From<$owner> for Bytes {
            fn from(bytes: $owner) -> Self {
                Self(Arc::new(bytes))
            }
        }
    )*};
}
bytes_from!(Vec<u8>, String, Arc<[u8]>, &'static [u8], &'static str);

impl<const N: usize> From<&'static [u8; N]> for Bytes {
    fn from(bytes: &'static [u8; N]) -> Self {
        Self(Arc::new(bytes))
    }
}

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
        let facts = fs::metadata(&file)?;
        // A pipe or a device would never end.
        if !facts.is_file() {
            return Err(io::Error::other(if facts.is_dir() { "it is a folder" } else { "it is not an ordinary file" }));
        }
        if facts.len() > MAX_FILE_BYTES {
            return Err(io::Error::new(
                io::ErrorKind::FileTooLarge,
                format!("it is larger than {} GiB", MAX_FILE_BYTES >> 30),
            ));
        }
        fs::read(file).map(Bytes::from)
    }

    fn exists(&self, path: &str) -> bool {
        self.0.join(path).is_file()
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.join(folder).join(".")).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn local_path(&self, path: &str) -> Option<PathBuf> {
        let file = self.0.join(path);
        Some(file.strip_prefix(".").map_or_else(|_| file.clone(), PathBuf::from))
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
        entries.into_iter().for_each(|(path, content)| files.insert(path.as_ref(), content));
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
        let names: BTreeSet<&str> =
            files.keys().filter_map(|path| path.strip_prefix(&prefix)?.split('/').next()).collect();
        names.into_iter().map(str::to_owned).collect()
    }
}
