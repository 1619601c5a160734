use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::{Downloads, Url};
use crate::path;
use crate::sync::lock;

/// How many downloads one [`Loader`](crate::Loader) runs at once.
pub(crate) const MAX_DOWNLOADS: usize = 4;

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

    /// Fetches the file again although there is a copy.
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

/// One task's leave to download, and its view of the progress.
pub(crate) struct Request {
    pub options: DownloadOptions,
    /// [`Downloads::now`] when the task was queued.
    pub(super) made: u64,
    pub(super) permits: Arc<Permits>,
    cancelled: AtomicBool,
    /// The task's own URL first, then those that it names.
    urls: Mutex<Vec<Arc<Url>>>,
    /// The part of the progress that the first URL stands for.
    first_share: f32,
}

impl Request {
    pub fn new(downloads: &Downloads, path: &str, options: DownloadOptions, permits: Arc<Permits>) -> Self {
        // Following the URL from the start shows progress even when another task is the one that fetches it.
        let urls = path::is_url(path).then(|| downloads.url(&path::normalise(path)));
        let names_others = matches!(path::extension(path).as_str(), "gltf" | "obj" | "json");
        Self {
            options,
            made: downloads.now(),
            permits,
            cancelled: AtomicBool::new(false),
            urls: Mutex::new(urls.into_iter().collect()),
            first_share: if names_others { 0.1 } else { 1.0 },
        }
    }

    /// Copies from before this moment will not do.
    pub fn refresh_before(&self) -> u64 {
        if self.options.refresh { self.made } else { 0 }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// The part of the expected bytes that has arrived, and the bytes themselves.
    pub fn progress(&self) -> (f32, u64) {
        let urls = lock(&self.urls);
        let received = |urls: &[Arc<Url>]| urls.iter().map(|url| url.received.load(Ordering::Relaxed)).sum::<u64>();
        let fraction = |urls: &[Arc<Url>]| {
            let length: u64 = urls.iter().map(|url| url.length.load(Ordering::Relaxed)).fold(0, u64::saturating_add);
            if length == 0 { 0.0 } else { (received(urls) as f32 / length as f32).min(1.0) }
        };
        let (first, others) = urls.split_at(urls.len().min(1));
        (self.first_share * fraction(first) + (1.0 - self.first_share) * fraction(others), received(&urls))
    }

    pub(super) fn follow(&self, url: &Arc<Url>) {
        let mut urls = lock(&self.urls);
        if !urls.iter().any(|other| Arc::ptr_eq(other, url)) {
            urls.push(url.clone());
        }
    }
}

/// Holds a loader to [`MAX_DOWNLOADS`].
#[derive(Default)]
pub(crate) struct Permits {
    taken: Mutex<usize>,
    returned: Condvar,
}

pub(super) struct Permit<'a>(&'a Permits);

impl Permits {
    pub(super) fn take(&self) -> Permit<'_> {
        let free = self.returned.wait_while(lock(&self.taken), |taken| *taken >= MAX_DOWNLOADS);
        *free.unwrap_or_else(PoisonError::into_inner) += 1;
        Permit(self)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        *lock(&self.0.taken) -= 1;
        self.0.returned.notify_one();
    }
}
