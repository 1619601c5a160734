//! The table of decoded assets, with the files that each came from.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock};

use tickstone_data::Diagnostic;

use super::options::LoadOptions;
use crate::sync::lock;

/// A shared value of any type.
pub(crate) type Erased = Arc<dyn Any + Send + Sync>;

/// Gives a value its type back. Panics if it has another.
pub(crate) fn downcast<T: Any + Send + Sync>(value: Erased) -> Arc<T> {
    value.downcast().expect("a value comes back as the type that it was stored as")
}

#[derive(Default)]
pub(super) struct Cache {
    /// By path. One path has an entry for each type and variant that it was decoded as.
    entries: BTreeMap<String, Vec<Arc<CacheEntry>>>,
    /// The names given by [`LoadOptions::named`].
    pub names: BTreeMap<String, Arc<NamedAsset>>,
    /// The images given to [`Assets::set_image`](crate::Assets::set_image), by path. No file backs them, so they stay.
    pub made_images: BTreeMap<String, Erased>,
    /// Which loads are blocked on which. It is kept to detect a cycle, which would be a deadlock.
    waits: Vec<Wait>,
}

/// What a name stands for.
pub(super) struct NamedAsset {
    pub path: String,
    pub options: LoadOptions,
}

struct Wait {
    waiter: Arc<CacheEntry>,
    awaited: Arc<CacheEntry>,
}

/// One asset. It enters the cache when its load begins, so that other threads wait for that load and start no second
/// one.
pub(super) struct CacheEntry {
    pub path: String,
    pub type_id: TypeId,
    pub variant: String,
    /// [`Downloads::now`](crate::Downloads::now) when the load began.
    pub began: u64,
    /// Set if the value is an [`Asset`](crate::Asset), which can be decoded again when one of its files changes.
    pub reload_options: OnceLock<LoadOptions>,
    /// Set when the load ends.
    pub result: OnceLock<LoadResult>,
}

pub(super) struct LoadResult {
    /// It is locked only to be cloned or edited.
    pub value: Result<Mutex<Erased>, Diagnostic>,
    /// Every file that the value depends on, directly or through other assets.
    pub files: BTreeSet<String>,
}

/// A load in progress.
pub(super) struct ActiveLoad {
    pub entry: Arc<CacheEntry>,
    /// The files that it depends on so far.
    pub files: Mutex<BTreeMap<String, Dependency>>,
}

/// How a load came to depend on a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dependency {
    /// It read the file itself.
    Direct,
    /// It used another asset that was made from the file.
    Indirect,
}

impl ActiveLoad {
    pub fn add_direct_dependency(&self, path: &str) {
        lock(&self.files).insert(path.to_owned(), Dependency::Direct);
    }

    pub fn add_indirect_dependencies(&self, paths: &BTreeSet<String>) {
        let mut files = lock(&self.files);
        for path in paths {
            files.entry(path.clone()).or_insert(Dependency::Indirect);
        }
    }
}

impl CacheEntry {
    /// Whether its own path, or any file that it was made from, passes `test`.
    pub fn depends_on(&self, test: impl Fn(&str) -> bool) -> bool {
        if test(&self.path) {
            return true;
        }
        let Some(result) = self.result.get() else {
            return false;
        };
        result.files.iter().any(|file| test(file))
    }

    /// Whether it has loaded, and only the cache holds its value.
    pub fn is_unused(&self) -> bool {
        match self.result.get() {
            Some(LoadResult { value: Ok(value), .. }) => Arc::strong_count(&lock(value)) == 1,
            _ => false,
        }
    }
}

impl Cache {
    /// The sorted paths that have an entry.
    pub fn paths(&self) -> Vec<String> {
        self.entries.keys().cloned().collect()
    }

    pub fn find(&self, path: &str, type_id: TypeId, variant: &str) -> Option<Arc<CacheEntry>> {
        let entries = self.entries.get(path)?;
        entries.iter().find(|entry| entry.type_id == type_id && entry.variant == variant).cloned()
    }

    /// Adds an entry, in place of any with the same path, type and variant.
    pub fn insert(&mut self, entry: Arc<CacheEntry>) {
        let entries = self.entries.entry(entry.path.clone()).or_default();
        entries.retain(|other| other.type_id != entry.type_id || other.variant != entry.variant);
        entries.push(entry);
    }

    /// Removes the entries that pass `test`. They are returned, so that the caller can free them outside the lock.
    pub fn remove(&mut self, test: &dyn Fn(&Arc<CacheEntry>) -> bool) -> Vec<Arc<CacheEntry>> {
        let mut removed = Vec::new();
        for entries in self.entries.values_mut() {
            removed.extend(entries.extract_if(.., |entry| test(entry)));
        }
        self.entries.retain(|_, entries| !entries.is_empty());
        removed
    }

    pub fn begin_wait(&mut self, waiter: &Arc<CacheEntry>, awaited: &Arc<CacheEntry>) {
        self.waits.push(Wait { waiter: waiter.clone(), awaited: awaited.clone() });
    }

    pub fn end_wait(&mut self, waiter: &Arc<CacheEntry>, awaited: &Arc<CacheEntry>) {
        self.waits.retain(|wait| !(Arc::ptr_eq(&wait.waiter, waiter) && Arc::ptr_eq(&wait.awaited, awaited)));
    }

    /// If `from` is waiting for `to`, the paths of the loads from one to the other, as `a -> b -> c`.
    pub fn wait_chain(&self, from: &Arc<CacheEntry>, to: &Arc<CacheEntry>) -> Option<String> {
        if Arc::ptr_eq(from, to) {
            return Some(to.path.clone());
        }
        for wait in &self.waits {
            if Arc::ptr_eq(&wait.waiter, from)
                && let Some(rest) = self.wait_chain(&wait.awaited, to)
            {
                return Some(format!("{} -> {rest}", from.path));
            }
        }
        None
    }
}
