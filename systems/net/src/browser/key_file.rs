//! Making a key's file in a browser, whose storage no other site can read.

use std::io;
use std::path::Path;

pub(crate) fn create(path: &Path, key: &[u8]) -> io::Result<()> {
    tickstone_platform::fs::replace(path, key)
}
