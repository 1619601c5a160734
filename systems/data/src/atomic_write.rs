//! Replacing a file so that a crash never leaves half of it.

use std::path::Path;

use crate::Diagnostic;

/// Replaces the file at `path`, or leaves it whole. It makes the file's folder if need be.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    tickstone_platform::fs::replace(path, bytes).map_err(|error| {
        Diagnostic::error(format!("cannot write the file: {error}"))
            .in_file(path.display())
            .help("check that the folder can be written to, and that the disk has room")
    })
}
