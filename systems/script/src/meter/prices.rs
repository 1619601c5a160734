//! The prices that several parts of the crate share, in units of work.

/// The work of one operation in Rhai's interpreter.
pub(crate) const INTERPRETED_OPERATION: u64 = 40;

/// The work of one operation in lowered code.
pub(crate) const LOWERED_OPERATION: u64 = 8;

/// The work of building an error, which may list names and look for a misspelling.
pub(crate) const FAILURE: u64 = 20_000;

/// The work of copying or comparing so many bytes.
#[inline]
pub(crate) fn bytes_work(bytes: usize) -> u64 {
    bytes as u64 / 16
}
