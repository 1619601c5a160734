//! Downloads, and the folder that keeps them.

mod disk;
mod request;
mod transfer;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, fmt, io};

use tempfile::TempDir;
use tickstone_data::Diagnostic;

pub(crate) use disk::Download;
pub use request::DownloadOptions;
pub(crate) use request::{MAX_DOWNLOADS, Permits, Request};

use crate::path;
use crate::sync::lock;

/// The files that have been downloaded, in this run and in earlier ones.
///
/// They are kept in `tickstone/downloads` under the user's cache folder, or in `downloads` under the folder that the
/// variable `TICKSTONE_CACHE` names. That folder may be deleted at any time.
#[derive(Default)]
pub struct Downloads {
    folder: Mutex<Option<PathBuf>>,
    /// Holds what is not to be cached, and is deleted when the last [`Assets`](crate::Assets) is dropped.
    scratch: Mutex<Option<TempDir>>,
    urls: Mutex<BTreeMap<String, Arc<Url>>>,
    agent: OnceLock<ureq::Agent>,
    clock: AtomicU64,
}

/// What is known about one URL in this run.
#[derive(Default)]
struct Url {
    /// Held during a transfer, so that there is only one.
    turn: Mutex<()>,
    /// The latest result, and [`Downloads::now`] when it came; 0 if it came from an earlier run.
    latest: Mutex<Option<(Result<Download, Diagnostic>, u64)>>,
    received: AtomicU64,
    /// 0 while unknown.
    length: AtomicU64,
}

impl Downloads {
    /// Where downloads are cached; `None` if the user has no cache folder, and then they are kept until exit.
    pub fn folder(&self) -> Option<PathBuf> {
        let chosen = env::var_os("TICKSTONE_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let usual = || Some(chosen.or_else(|| Some(dirs::cache_dir()?.join("tickstone")))?.join("downloads"));
        lock(&self.folder).clone().or_else(usual)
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
        *lock(&self.scratch) = None;
        self.folder().map_or(Ok(()), |folder| disk::clear(&folder))
    }

    /// A count that puts requests, downloads and decoded assets in order, for `refresh`. Never 0, and never repeats.
    pub(crate) fn now(&self) -> u64 {
        self.clock.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// The copy of a URL that a loader has fetched in this run, if it is still there.
    pub(crate) fn fetched(&self, url: &str) -> Option<Download> {
        let url = lock(&self.urls).get(url)?.clone();
        let download = lock(&url.latest).as_ref()?.0.clone().ok();
        download.filter(|download| download.file.is_file())
    }

    /// The copy of a URL, downloaded now if the request will accept none that exists.
    pub(crate) fn fetch(&self, address: &str, request: &Request) -> Result<Download, Diagnostic> {
        let url = self.url(address);
        request.follow(&url);
        let _turn = lock(&url.turn);
        match &*lock(&url.latest) {
            Some((Ok(download), when)) if *when >= request.refresh_before() && download.file.is_file() => {
                return Ok(download.clone());
            }
            // It failed while this request was waiting: that was this request's try too.
            Some((Err(error), when)) if *when > request.made => return Err(error.clone()),
            _ => {}
        }
        let folder = self.folder().filter(|_| request.options.cache);
        let kept = folder.as_ref().filter(|_| !request.options.refresh).and_then(|it| Download::find(it, address));
        let (result, when) = match kept {
            Some(download) => (Ok(download), 0),
            None => (transfer::download(self, address, &url, folder.as_deref(), request), self.now()),
        };
        if result.is_ok() || !request.is_cancelled() {
            *lock(&url.latest) = Some((result.clone(), when));
        }
        result
    }

    fn url(&self, address: &str) -> Arc<Url> {
        lock(&self.urls).entry(address.to_owned()).or_default().clone()
    }

    fn scratch_folder(&self) -> io::Result<PathBuf> {
        let mut scratch = lock(&self.scratch);
        let folder = match scratch.take().filter(|folder| folder.path().is_dir()) {
            Some(folder) => folder,
            None => TempDir::with_prefix("tickstone-")?,
        };
        Ok(scratch.insert(folder).path().to_owned())
    }
}

impl fmt::Debug for Downloads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Downloads").field("folder", &self.folder()).finish_non_exhaustive()
    }
}
