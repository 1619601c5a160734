//! Files. This is the part of `std::fs` that a browser has too, and a few calls on top of it.

use std::fs::TryLockError;
pub use std::fs::{File, Metadata, canonicalize, create_dir_all, metadata, read, read_dir, remove_file, rename};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use super::replace::replace;

/// Another program holds a lock for as long as one small write takes, unless it has been stopped.
const LOCK_ATTEMPTS: u32 = 200;
const LOCK_PAUSE: Duration = Duration::from_millis(5);

/// The folder in which programs keep what belongs to the user, if there is one. `TICKSTONE_DATA` names another.
pub fn data_folder() -> Option<PathBuf> {
    match std::env::var_os("TICKSTONE_DATA") {
        Some(folder) if !folder.is_empty() => Some(folder.into()),
        _ => dirs::data_dir(),
    }
}

/// Whether there is a file or a folder at `path`.
pub fn exists(path: impl AsRef<Path>) -> bool {
    path.as_ref().exists()
}

/// Whether there is an ordinary file at `path`.
pub fn is_file(path: impl AsRef<Path>) -> bool {
    path.as_ref().is_file()
}

/// Keeps other programs from locking the same path until it is dropped.
pub struct Lock {
    _file: File,
}

/// Locks the file at `path`, which it makes if need be. It gives up after a second, with `WouldBlock`.
pub fn lock(path: &Path) -> io::Result<Lock> {
    if let Some(folder) = path.parent() {
        create_dir_all(folder)?;
    }
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    for _ in 0..LOCK_ATTEMPTS {
        // Where files cannot be locked at all, writing without a lock is better than not writing.
        if !matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok(Lock { _file: file });
        }
        std::thread::sleep(LOCK_PAUSE);
    }
    Err(io::Error::new(io::ErrorKind::WouldBlock, "another copy of the game has locked the file"))
}
