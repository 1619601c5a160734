//! The hashes by which peers and recordings compare files.

use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::path;

/// The hash of exactly these bytes: XXH3, 64 bits.
pub fn content_hash(bytes: &[u8]) -> u64 {
    xxh3_64(bytes)
}

/// The hash by which [`Assets::hashes`](crate::Assets::hashes) knows a file: the [`content_hash`], with `\n` for each
/// `\r\n` if the file is text. Git gives a checkout on Windows the latter, and every reader of text takes both alike.
#[doc(hidden)]
pub fn file_hash(path: &str, bytes: &[u8]) -> u64 {
    if !bytes.contains(&b'\r') || !is_text(path, bytes) {
        return content_hash(bytes);
    }
    let mut hasher = Xxh3Default::new();
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(text) => {
                hasher.update(text);
                hasher.update(b"\n");
            }
            None => hasher.update(line),
        }
    }
    hasher.digest()
}

/// Any encoding of one byte for each ASCII letter will do, since old OBJ and MTL files are seldom UTF-8.
fn is_text(path: &str, bytes: &[u8]) -> bool {
    // Bare numbers and pixels can happen to look like text.
    let is_raw = matches!(&*path::extension(path), "bin" | "raw" | "hdr");
    !is_raw && bytes.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
}
