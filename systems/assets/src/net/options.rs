//! The options for a download.

use std::time::Duration;

/// How to fetch a URL.
#[derive(Clone, Debug, PartialEq)]
pub struct DownloadOptions {
    pub(super) cache: bool,
    pub(super) refresh: bool,
    pub(super) timeout: Duration,
    pub(super) retries: u32,
    pub(super) max_bytes: u64,
}

impl Default for DownloadOptions {
    fn default() -> Self {
        Self { cache: true, refresh: false, timeout: Duration::from_secs(30), retries: 1, max_bytes: 1 << 30 }
    }
}

impl DownloadOptions {
    /// Neither reads nor fills the cache on disk. The file is kept until the program exits.
    pub fn no_cache(self) -> Self {
        Self { cache: false, ..self }
    }

    /// Fetches the file again even if there is a copy.
    pub fn refresh(self) -> Self {
        Self { refresh: true, ..self }
    }

    /// The limit for each whole attempt, from looking up the host to the last byte: 30 seconds unless set.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Further attempts after a network error, a time-out or a 5xx status: 1 unless set.
    pub fn with_retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// The largest file that is accepted: 1 GiB unless set, and never over 2 GiB.
    pub fn with_max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }
}
