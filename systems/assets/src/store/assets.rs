//! The [`Assets`] type, and the state that its clones share.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use tickstone_data::Diagnostic;
use tickstone_platform::SystemTime;
use tickstone_sim::Reach;

use super::cache::{ActiveLoad, Cache, Erased};
use super::files::{Files, Folder, MemoryFiles};
use super::job::Job;
use super::options::LoadOptions;
use super::watcher::Watcher;
use crate::{Bytes, Downloads};

/// A game's files, and a cache of what has been decoded from them. Clones share one cache, on any thread.
///
/// Paths are relative to the game's root folder. Every call here blocks until it has its answer, and therefore refuses
/// a URL that a [`Loader`](crate::Loader) has not fetched yet. Two requests for one asset share a load. A failure is
/// not cached.
///
/// ```
/// # use tickstone_assets::Assets;
/// let assets = Assets::memory([("tile.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")]);
/// assert_eq!(assets.model("tile.obj").unwrap().triangle_count(), 1);
/// ```
#[doc(alias = "asset server", alias = "resource manager")]
#[derive(Clone)]
pub struct Assets {
    pub(super) shared: Arc<Shared>,
    /// Set in the clone that a decoder is given, to record which files the asset depends on.
    pub(super) active_load: Option<Arc<ActiveLoad>>,
    /// Set in the clone that a loader's worker is given, which is allowed to download.
    pub(super) job: Option<Arc<Job>>,
}

pub(super) struct Shared {
    pub files: Arc<dyn Files>,
    /// `None` if any path may be opened.
    pub confinement: Option<Confinement>,
    /// While the game is a server's guest: all that may be opened beside what is under its root.
    pub guest_reach: Mutex<Option<Arc<Reach>>>,
    pub cache: Mutex<Cache>,
    /// The types that have been loaded, so that a changed file can be decoded again.
    pub asset_types: Mutex<BTreeMap<TypeId, AssetType>>,
    /// Every path that has been asked for, found or not.
    pub reads: Mutex<BTreeMap<String, LastRead>>,
    /// `None` until the first call of `changed_files`.
    pub watcher: Mutex<Option<Watcher>>,
    downloads: Downloads,
    generation: AtomicU64,
}

/// What confined [`Assets`] may open, and what they have been asked for beyond that.
pub(super) struct Confinement {
    pub reach: Reach,
    pub refused: Mutex<BTreeSet<String>>,
}

/// An [`Asset`](crate::Asset) type as a value, so that the code that loads assets is compiled once and not for each
/// type.
#[derive(Clone, Copy)]
pub(super) struct AssetType {
    pub id: TypeId,
    pub decode: fn(&Assets, &str, &LoadOptions) -> Result<Erased, Diagnostic>,
}

/// What a file was like when it was last read.
#[derive(Clone, Copy, Default)]
pub(super) struct LastRead {
    /// `None` if it has never been read successfully.
    pub hash: Option<u64>,
    pub modified: Option<SystemTime>,
}

impl Assets {
    /// Assets from any source of files.
    #[doc(hidden)]
    pub fn new(files: impl Files) -> Self {
        Self::from_shared_files(Arc::new(files), None)
    }

    pub(super) fn from_shared_files(files: Arc<dyn Files>, confinement: Option<Confinement>) -> Self {
        let shared = Shared {
            files,
            confinement,
            guest_reach: Mutex::default(),
            cache: Mutex::default(),
            asset_types: Mutex::default(),
            reads: Mutex::default(),
            watcher: Mutex::default(),
            downloads: Downloads::default(),
            generation: AtomicU64::new(0),
        };
        Self { shared: Arc::new(shared), active_load: None, job: None }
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
        Self { shared: self.shared.clone(), active_load: None, job: Some(job) }
    }

    pub(super) fn next_generation(&self) {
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
