//! What is known about one URL in this run of the program.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use tickstone_data::Diagnostic;

use super::disk::Download;

/// Shared by every task that wants the URL.
#[derive(Default)]
pub(super) struct UrlState {
    /// Held during a transfer, so that there is only one.
    pub transfer_lock: Mutex<()>,
    /// The latest result, and [`Downloads::now`](crate::Downloads::now) when it came; 0 if it came from an earlier run.
    pub latest: Mutex<Option<(Result<Download, Diagnostic>, u64)>>,
    /// The bytes that have arrived.
    pub received: AtomicU64,
    /// The bytes that are expected; 0 while unknown.
    pub length: AtomicU64,
}
