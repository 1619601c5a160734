//! Reading a file that the user named, with a limit on its size.

use std::io::{self, Read};
use std::path::Path;

use tickstone_data::Diagnostic;
use tickstone_platform::fs::File;

/// A pipe or a device has no length to check first, and may never end.
const MAX_PIPED_BYTES: u64 = 64 << 20;

/// Reads a file of at most `max_bytes`. `noun` is what a message calls it.
pub(crate) fn read_file(path: &Path, noun: &str, max_bytes: u64) -> Result<Vec<u8>, Diagnostic> {
    let unreadable = |error: io::Error| {
        Diagnostic::error(format!("cannot read the {noun}: {error}")).in_file(path.display()).help("check the path")
    };
    let file = File::open(path).map_err(unreadable)?;
    let metadata = file.metadata().map_err(unreadable)?;

    let known_length = if metadata.is_file() { metadata.len() } else { 0 };
    let limit = if metadata.is_file() { max_bytes } else { max_bytes.min(MAX_PIPED_BYTES) };
    if known_length > limit {
        return Err(too_large(noun, limit).in_file(path.display()));
    }

    // Reading one byte past the limit tells a file that just fits from one that goes on.
    let mut bytes = Vec::with_capacity(known_length as usize);
    file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limit {
        return Err(too_large(noun, limit).in_file(path.display()));
    }
    Ok(bytes)
}

pub(super) fn too_large(noun: &str, limit: u64) -> Diagnostic {
    Diagnostic::error(format!("the {noun} is larger than {} MiB", limit >> 20))
        .help("check that this is the right file; if it is, make a shorter one")
}
