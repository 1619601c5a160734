//! Deciding whether a URL comes from this run, from the cache on disk, or from its server.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::{env, fmt, io};

use tickstone_data::Diagnostic;
use tickstone_platform::fs;

use super::disk::{self, Download};
use super::options::DownloadOptions;
use super::permits::Permits;
use super::request::Request;
use super::transfer::{Client, Transfer};
use super::url_state::UrlState;
use crate::path;
use crate::sync::lock;

/// The files that have been downloaded, in this run and in earlier ones.
///
/// They are kept in `tickstone/downloads` under the user's cache folder, or in `downloads` under the folder that the
/// variable `TICKSTONE_CACHE` names. That folder may be deleted at any time.
#[derive(Default)]
pub struct Downloads {
    folder: Mutex<Option<PathBuf>>,
    client: Client,
    urls: Mutex<BTreeMap<String, Arc<UrlState>>>,
    clock: AtomicU64,
}

impl Downloads {
    /// Where downloads are cached; `None` if the user has no cache folder, and then they are kept until exit.
    pub fn folder(&self) -> Option<PathBuf> {
        if let Some(folder) = &*lock(&self.folder) {
            return Some(folder.clone());
        }
        let cache = match env::var_os("TICKSTONE_CACHE") {
            Some(folder) if !folder.is_empty() => PathBuf::from(folder),
            _ => dirs::cache_dir()?.join("tickstone"),
        };
        Some(cache.join("downloads"))
    }

    /// Caches later downloads in another folder.
    pub fn set_folder(&self, folder: impl Into<PathBuf>) {
        *lock(&self.folder) = Some(folder.into());
    }

    /// Deletes the copy of one URL, so that the next load fetches it again.
    pub fn remove(&self, url: &str) {
        let url = path::normalise(url);
        if let Some(download) = self.fetched(&url) {
            download.delete();
        }
    }

    /// Deletes every cached download, and no other file. Decoded assets stay loaded.
    pub fn clear(&self) -> io::Result<()> {
        self.client.delete_scratch_folder();
        match self.folder() {
            Some(folder) => disk::clear(&folder),
            None => Ok(()),
        }
    }

    /// A logical clock that puts requests, downloads and decoded assets in order, for `refresh`. It is never 0, and
    /// never repeats.
    pub(crate) fn now(&self) -> u64 {
        self.clock.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// The copy of a URL that a loader has fetched in this run, if it is still there.
    pub(crate) fn fetched(&self, url: &str) -> Option<Download> {
        let state = lock(&self.urls).get(url)?.clone();
        let download = match &*lock(&state.latest) {
            Some((Ok(download), _)) => download.clone(),
            _ => return None,
        };
        if fs::is_file(&download.file) { Some(download) } else { None }
    }

    /// The request for a task that loads `path`, which may or may not be a URL.
    pub(crate) fn new_request(&self, path: &str, options: DownloadOptions, permits: Arc<Permits>) -> Request {
        let request = Request::new(path, options, self.now(), permits);
        // Tracking the URL from the start shows progress even when another task is the one that fetches it.
        if path::is_url(path) {
            request.track(&self.state_of(&path::normalise(path)));
        }
        request
    }

    /// The copy of a URL. It is downloaded now unless there is one that the request accepts.
    pub(crate) fn fetch(&self, url: &str, request: &Request) -> Result<Download, Diagnostic> {
        let state = self.state_of(url);
        request.track(&state);

        // Another task may be fetching the URL. Wait for it, and share its result.
        let _guard = lock(&state.transfer_lock);
        match &*lock(&state.latest) {
            Some((Ok(download), time)) if *time >= request.refresh_before() && fs::is_file(&download.file) => {
                return Ok(download.clone());
            }
            // A failure since this request was queued counts as this request's attempt too.
            Some((Err(error), time)) if *time > request.queued_at => return Err(error.clone()),
            _ => {}
        }

        let cache_folder = if request.options.cache { self.folder() } else { None };
        if !request.options.refresh
            && let Some(folder) = &cache_folder
            && let Some(download) = Download::find(folder, url)
        {
            *lock(&state.latest) = Some((Ok(download.clone()), 0));
            return Ok(download);
        }

        let transfer =
            Transfer { client: &self.client, url, state: &state, cache_folder: cache_folder.as_deref(), request };
        let result = transfer.run();
        let time = self.now();
        // One task's cancellation must not fail the others that wait for the URL.
        if result.is_ok() || !request.is_cancelled() {
            *lock(&state.latest) = Some((result.clone(), time));
        }
        result
    }

    fn state_of(&self, url: &str) -> Arc<UrlState> {
        lock(&self.urls).entry(url.to_owned()).or_default().clone()
    }
}

impl fmt::Debug for Downloads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Downloads").field("folder", &self.folder()).finish_non_exhaustive()
    }
}
