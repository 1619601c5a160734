//! Files, which the page holds in memory. It also keeps those under [`data_folder`] in the browser's storage.
//!
//! The names and meanings are those of `std::fs`. The working folder is `/`, and a folder exists while it has a file.
#![allow(missing_docs, reason = "each item is documented by its namesake on the desktop")]

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, Cursor, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use super::{SystemTime, page};

pub fn data_folder() -> Option<PathBuf> {
    Some("/user".into())
}

/// The page's name for a path. That of the root is empty, so that adding `/` to any folder's gives its files' prefix.
fn key(path: impl AsRef<Path>) -> String {
    let mut key = String::new();
    for component in path.as_ref().components() {
        match component {
            Component::Normal(name) => key = format!("{key}/{}", name.to_string_lossy()),
            Component::ParentDir => key.truncate(key.rfind('/').unwrap_or(0)),
            _ => {}
        }
    }
    key
}

fn not_found() -> io::Error {
    io::ErrorKind::NotFound.into()
}

pub fn canonicalize(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    Ok(Path::new("/").join(key(path)))
}

pub fn create_dir_all(_: impl AsRef<Path>) -> io::Result<()> {
    Ok(())
}

pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    page::read(&key(path)).ok_or_else(not_found)
}

/// If the browser then refuses to store the file, the page tells the player.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    page::write(&key(path), bytes);
    Ok(())
}

pub fn remove_file(path: impl AsRef<Path>) -> io::Result<()> {
    if page::remove(&key(path)) { Ok(()) } else { Err(not_found()) }
}

pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    replace(to.as_ref(), &read(&from)?)?;
    remove_file(from)
}

pub fn exists(path: impl AsRef<Path>) -> bool {
    metadata(path).is_ok()
}

pub fn is_file(path: impl AsRef<Path>) -> bool {
    page::size(&key(path)).is_some()
}

/// A page has its own copy of the files, so there is nobody to keep out.
pub struct Lock;

pub fn lock(_: &Path) -> io::Result<Lock> {
    Ok(Lock)
}

pub struct Metadata {
    /// `None` for a folder.
    size: Option<u32>,
    milliseconds_since_1970: f64,
}

pub fn metadata(path: impl AsRef<Path>) -> io::Result<Metadata> {
    let key = key(&path);
    let size = page::size(&key);
    if size.is_none() {
        read_dir(path)?;
    }
    Ok(Metadata { size, milliseconds_since_1970: page::modified(&key).unwrap_or(0.0) })
}

#[allow(clippy::len_without_is_empty, reason = "it follows `std::fs::Metadata`")]
impl Metadata {
    pub fn is_file(&self) -> bool {
        self.size.is_some()
    }

    pub fn is_dir(&self) -> bool {
        self.size.is_none()
    }

    pub fn len(&self) -> u64 {
        self.size.unwrap_or(0).into()
    }

    pub fn modified(&self) -> io::Result<SystemTime> {
        Ok(SystemTime::UNIX_EPOCH + Duration::from_millis(self.milliseconds_since_1970 as u64))
    }
}

pub struct DirEntry(PathBuf);

impl DirEntry {
    pub fn path(&self) -> PathBuf {
        self.0.clone()
    }

    pub fn file_name(&self) -> OsString {
        self.0.file_name().unwrap_or_default().to_owned()
    }
}

pub fn read_dir(path: impl AsRef<Path>) -> io::Result<std::vec::IntoIter<io::Result<DirEntry>>> {
    let prefix = key(&path) + "/";
    let mut children = BTreeSet::new();
    for file in page::paths() {
        if let Some(name) = file.strip_prefix(&prefix).and_then(|rest| rest.split('/').next()) {
            children.insert(path.as_ref().join(name));
        }
    }
    if children.is_empty() {
        return Err(not_found());
    }
    Ok(Vec::from_iter(children.into_iter().map(|child| Ok(DirEntry(child)))).into_iter())
}

/// It reads what the file held when it was opened, and writes at the file's end.
pub struct File {
    key: String,
    contents: Cursor<Vec<u8>>,
}

impl File {
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Ok(Self { key: key(&path), contents: Cursor::new(read(path)?) })
    }

    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        replace(path.as_ref(), &[])?;
        Self::open(path)
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        metadata(&self.key)
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.contents.read(buffer)
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        page::append(&self.key, bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
