//! The downloads of one loader task: their options, their progress, and whether they were cancelled.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::options::DownloadOptions;
use super::permits::Permits;
use super::url_state::UrlState;
use crate::path;
use crate::sync::lock;

/// One task's permission to download, and its view of the progress.
pub(crate) struct Request {
    pub options: DownloadOptions,
    /// [`Downloads::now`](crate::Downloads::now) when the task was queued.
    pub(super) queued_at: u64,
    pub(super) permits: Arc<Permits>,
    cancelled: AtomicBool,
    /// The task's own URL first, then those that its file names.
    urls: Mutex<Vec<Arc<UrlState>>>,
    /// The part of the progress that the first URL stands for.
    first_share: f32,
}

impl Request {
    pub(super) fn new(path: &str, options: DownloadOptions, queued_at: u64, permits: Arc<Permits>) -> Self {
        // These formats name other files, which usually hold most of the bytes.
        let names_others = matches!(path::extension(path).as_str(), "gltf" | "obj" | "json");
        Self {
            options,
            queued_at,
            permits,
            cancelled: AtomicBool::new(false),
            urls: Mutex::default(),
            first_share: if names_others { 0.1 } else { 1.0 },
        }
    }

    /// Copies from before this time are too old for the request.
    pub fn refresh_before(&self) -> u64 {
        if self.options.refresh { self.queued_at } else { 0 }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// The progress from 0 to 1, and how many bytes have arrived.
    pub fn progress(&self) -> (f32, u64) {
        let urls = lock(&self.urls);
        let (first, others) = urls.split_at(urls.len().min(1));
        let fraction =
            self.first_share * fraction_received(first) + (1.0 - self.first_share) * fraction_received(others);
        (fraction, bytes_received(&urls))
    }

    /// Counts a URL towards the progress.
    pub(super) fn track(&self, url: &Arc<UrlState>) {
        let mut urls = lock(&self.urls);
        if !urls.iter().any(|other| Arc::ptr_eq(other, url)) {
            urls.push(url.clone());
        }
    }
}

fn bytes_received(urls: &[Arc<UrlState>]) -> u64 {
    urls.iter().map(|url| url.received.load(Ordering::Relaxed)).sum()
}

fn fraction_received(urls: &[Arc<UrlState>]) -> f32 {
    let mut expected: u64 = 0;
    for url in urls {
        expected = expected.saturating_add(url.length.load(Ordering::Relaxed));
    }
    if expected == 0 {
        return 0.0;
    }
    (bytes_received(urls) as f32 / expected as f32).min(1.0)
}
