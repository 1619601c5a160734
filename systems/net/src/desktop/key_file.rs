//! Making a key's file, which only its owner can read.

use std::io::{self, Write};
use std::path::Path;

pub(crate) fn create(path: &Path, key: &[u8]) -> io::Result<()> {
    let folder = std::path::absolute(path)?.with_file_name("");
    std::fs::create_dir_all(&folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(key)?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        // Another process was first, and both must use its key.
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}
