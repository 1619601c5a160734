//! Replacing a file so that a crash never leaves half of it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

/// A partial file's name is this and a few random letters and digits. No file of a user's is called so.
const PARTIAL_PREFIX: &str = ".tmp-tickstone-";
const RANDOM_LETTERS: usize = 6;

/// Windows refuses to rename a file, or to rename over one, while a virus scanner or a backup program is reading it.
const RENAME_RETRIES: u32 = 100;
const RENAME_PAUSE: Duration = Duration::from_millis(10);

/// Replaces the file at `path`, or leaves it whole: the bytes go to a new file beside it, which is then renamed.
///
/// If a process is killed before that, the next write in the same folder removes what it left.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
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
    rename(file.path(), &target)?;
    file.disable_cleanup(true);
    Ok(())
}

/// Unlike `NamedTempFile::persist`, the standard library's replaces a file that another game has open on Windows.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let retries = if cfg!(windows) { RENAME_RETRIES } else { 0 };
    for _ in 0..retries {
        if fs::rename(from, to).is_ok() {
            return Ok(());
        }
        std::thread::sleep(RENAME_PAUSE);
    }
    fs::rename(from, to)
}

/// Creates a partial file and holds it. That ends with the process, so it tells a live writer from a dead one.
fn create_partial_file(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(PARTIAL_PREFIX).rand_bytes(RANDOM_LETTERS).make_in(folder, |path| {
        // This gives the usual permissions, where `tempfile` would make the file private.
        let file = File::create_new(path)?;
        holding::hold(&file);
        if !path.exists() {
            // Another writer took it for a leftover before it was held. This error asks for another name.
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
            && let Some(_held) = holding::take_if_free(&entry.path())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_partial_name(name: &str) -> bool {
    let Some(random) = name.strip_prefix(PARTIAL_PREFIX) else { return false };
    random.len() == RANDOM_LETTERS && random.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

#[cfg(not(windows))]
mod holding {
    use std::fs::File;
    use std::path::Path;

    pub fn hold(file: &File) {
        // Where files cannot be locked, none is ever taken for a leftover either.
        let _ = file.lock();
    }

    pub fn take_if_free(path: &Path) -> Option<File> {
        File::open(path).ok().filter(|file| file.try_lock().is_ok())
    }
}

/// A lock would make reads of the renamed file fail until it is closed. Here it is enough to have the file open.
#[cfg(windows)]
mod holding {
    use std::fs::File;
    use std::os::windows::fs::OpenOptionsExt;
    use std::path::Path;

    const FILE_SHARE_DELETE: u32 = 4;

    pub fn hold(_: &File) {}

    /// To open a file without sharing the right to write fails while a writer has it.
    pub fn take_if_free(path: &Path) -> Option<File> {
        File::options().read(true).share_mode(FILE_SHARE_DELETE).open(path).ok()
    }
}
