//! The [`Assets`] service: reading files, and caching what is decoded from them.

mod cache;
mod files;
mod read;
mod typed;
mod watch;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

pub use cache::Invalidated;
use files::Folder;
pub(crate) use files::MAX_FILE_BYTES;
pub use files::{Bytes, Files, MemoryFiles};
pub use read::content_hash;
pub use typed::{AnyAsset, Asset, LoadOptions};

use crate::loader::Job;
use crate::net::Downloads;

/// A game's files, and a cache of what has been decoded from them. Clones share one cache, on any thread.
///
/// Paths are relative to the game's root folder. Every call here blocks until it has its answer, and therefore refuses a
/// URL that a [`Loader`](crate::Loader) has not fetched yet. Two requests for one asset share a load. A failure is not
/// cached.
///
/// ```
/// # use crate::Assets;
/// let assets = Assets::memory([("tile.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")]);
/// assert_eq!(assets.model("tile.obj").unwrap().triangle_count(), 1);
/// ```
#[derive(Clone)]
pub struct Assets {
    shared: Arc<Shared>,
    /// Set in the copy that a decoder is given, to learn which files the asset depends on.
    decoding: Option<Arc<cache::Decoding>>,
    /// Set in the copy that a loader's worker is given, which may download.
    job: Option<Arc<Job>>,
}

struct Shared {
    files: Box<dyn Files>,
    cache: Mutex<cache::Cache>,
    /// Every path that has been asked for, found or not.
    reads: Mutex<BTreeMap<String, read::Read>>,
    watcher: Mutex<Option<watch::Watcher>>,
    downloads: Downloads,
    generation: AtomicU64,
}

impl Assets {
    /// Assets from any source of files.
    #[doc(hidden)]
    pub fn new(files: impl Files) -> Self {
        let shared = Shared {
            files: Box::new(files),
            cache: Mutex::default(),
            reads: Mutex::default(),
            watcher: Mutex::default(),
            downloads: Downloads::default(),
            generation: AtomicU64::new(0),
        };
        Self { shared: Arc::new(shared), decoding: None, job: None }
    }

    /// Assets on disk, with `root` as the game's root folder.
    pub fn folder(root: impl Into<PathBuf>) -> Self {
        Self::new(Folder(root.into()))
    }

    /// Assets held in memory or embedded in the program, as pairs of path and content.
    pub fn memory<P: AsRef<str>, B: Into<Bytes>>(files: impl IntoIterator<Item = (P, B)>) -> Self {
        Self::new(MemoryFiles::from_iter(files))
    }

    /// A number that changes whenever an asset is unloaded, replaced or edited.
    ///
    /// Until it does, a path gives the same `Arc` as before. Afterwards, a copy made from an asset (on the GPU, say) is
    /// out of date if the path gives another `Arc`, and can be freed if a `Weak` to the original is dead.
    #[doc(hidden)]
    pub fn generation(&self) -> u64 {
        self.shared.generation.load(Ordering::Acquire)
    }

    /// The cache of downloaded files.
    pub fn downloads(&self) -> &Downloads {
        &self.shared.downloads
    }

    pub(crate) fn for_job(&self, job: Arc<Job>) -> Self {
        Self { shared: self.shared.clone(), decoding: None, job: Some(job) }
    }

    fn next_generation(&self) {
        self.shared.generation.fetch_add(1, Ordering::AcqRel);
    }
}

impl Default for Assets {
    /// Assets on disk, from the current folder.
    fn default() -> Self {
        Self::folder("")
    }
}

impl fmt::Debug for Assets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assets").field("root", &self.shared.files.local_path("")).finish_non_exhaustive()
    }
}
