//! How much one step of an upload may do, and what it reports.

/// The bytes copied in one step, which take well under a millisecond.
pub(super) const SLICE_BYTES: usize = 512 << 10;

/// Allocating more than this takes longer than a slice, so it waits for a new frame or goes to another thread.
pub(super) const LARGE_BYTES: usize = 2 << 20;

pub(super) enum UploadStep {
    /// This many bytes were copied, which may be none, and there are more.
    Copied(usize),
    /// A worker thread has not finished.
    Waiting,
    /// The next step is a long one, so it should be the first of a frame.
    Pausing,
    Done,
}
