//! Replacing a file so that a crash never leaves half of it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::Diagnostic;

/// A partial file's name is this and a few random letters and digits. No file of a user's is called so.
const PARTIAL_PREFIX: &str = ".tmp-tickstone-";
const RANDOM_LETTERS: usize = 6;

/// Replaces the file at `path`, or leaves it whole: the bytes go to a new file beside it, which is then renamed.
///
/// If a process is killed before that, the next write in the same folder removes what it left.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    replace_file(path, bytes).map_err(|error| {
        Diagnostic::error(format!("cannot write the file: {error}"))
            .in_file(path.display())
            .help("check that the folder can be written to, and that the disk has room")
    })
}

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device, such as standard output, is written to and never replaced.
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }

    // Follow a link, so that the rename replaces its target. A rename is atomic only within one file system, so the
    // temporary file goes in the target's own folder.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = match target.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    fs::create_dir_all(folder)?;
    remove_leftovers(folder);

    let mut file = create_partial_file(folder)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(bytes)?;
    // Without this, a power cut could keep the rename and lose the contents.
    file.as_file().sync_all()?;
    file.persist(&target)?;
    Ok(())
}

/// Creates a partial file and locks it. The lock ends with the process, so it tells a live writer from a dead one.
fn create_partial_file(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(PARTIAL_PREFIX).rand_bytes(RANDOM_LETTERS).make_in(folder, |path| {
        // This gives the usual permissions, where `tempfile` would make the file private.
        let file = File::create_new(path)?;
        // Where files cannot be locked, none is ever taken for a leftover either.
        let _ = file.lock();
        if !path.exists() {
            // Another writer took it for a leftover before it was locked. This error asks for another name.
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        Ok(file)
    })
}

/// Removes the partial files whose writers have died. One that cannot be removed is no reason to fail a write.
fn remove_leftovers(folder: &Path) {
    let Ok(entries) = folder.read_dir() else { return };
    for entry in entries.flatten() {
        if entry.file_name().to_str().is_some_and(is_partial_name)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_partial_name(name: &str) -> bool {
    let Some(random) = name.strip_prefix(PARTIAL_PREFIX) else { return false };
    random.len() == RANDOM_LETTERS && random.bytes().all(|byte| byte.is_ascii_alphanumeric())
}
