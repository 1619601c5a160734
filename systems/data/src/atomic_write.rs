//! Replacing a file so that a crash never leaves half of it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::Diagnostic;

/// Replaces the file at `path`, or leaves it whole: the bytes go to a new file beside it, which is then renamed.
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

    // `File::create_new` gives the usual permissions, where `tempfile` would make the file private.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(bytes)?;
    // Without this, a power cut could keep the rename and lose the contents.
    file.as_file().sync_all()?;
    file.persist(&target)?;
    Ok(())
}
