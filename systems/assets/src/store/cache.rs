//! Decoded assets: sharing a load, knowing which files each came from, and letting them go.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock};

use tickstone_data::Diagnostic;

use super::read::refuse_url;
use super::{Assets, LoadOptions};
use crate::path;
use crate::sync::{catch_panic, lock};

type Erased = Arc<dyn Any + Send + Sync>;
/// Decodes an entry again from its path.
pub(super) type Reload = Arc<dyn Fn(&Assets, &str) -> Result<(), Diagnostic> + Send + Sync>;

#[derive(Default)]
pub(super) struct Cache {
    entries: BTreeMap<String, Vec<Arc<Entry>>>,
    /// Names given by [`LoadOptions::name`].
    pub names: BTreeMap<String, Arc<(String, LoadOptions)>>,
    /// The first load of each pair is waiting for the second. Waiting in a circle would never end.
    waits: Vec<(Arc<Entry>, Arc<Entry>)>,
}

pub(super) struct Entry {
    path: String,
    kind: TypeId,
    variant: String,
    /// [`Downloads::now`](crate::Downloads::now) when the load began.
    began: u64,
    reload: OnceLock<Reload>,
    outcome: OnceLock<Outcome>,
}

struct Outcome {
    /// Locked only to be copied or edited.
    value: Result<Mutex<Erased>, Diagnostic>,
    files: BTreeSet<String>,
}

/// A load in progress.
pub(super) struct Decoding {
    entry: Arc<Entry>,
    /// Each file it depends on, and whether it read the file itself rather than through another asset.
    files: Mutex<BTreeMap<String, bool>>,
}

/// What [`Assets::invalidate`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Invalidated {
    /// The paths of the assets that were replaced or dropped, sorted.
    pub paths: Vec<String>,
    /// Why others could not be decoded again. Those keep their last good version.
    pub errors: Vec<Diagnostic>,
}

impl Decoding {
    pub fn note_read(&self, path: &str) {
        lock(&self.files).insert(path.to_owned(), true);
    }
}

impl Entry {
    fn depends_on(&self, test: impl Fn(&str) -> bool) -> bool {
        test(&self.path) || self.outcome.get().is_some_and(|outcome| outcome.files.iter().any(|file| test(file)))
    }

    fn is_unheld(&self) -> bool {
        matches!(self.outcome.get(), Some(Outcome { value: Ok(value), .. }) if Arc::strong_count(&lock(value)) == 1)
    }
}

impl Cache {
    fn find(&self, path: &str, kind: TypeId, variant: &str) -> Option<Arc<Entry>> {
        self.entries.get(path)?.iter().find(|entry| entry.kind == kind && entry.variant == variant).cloned()
    }

    fn insert(&mut self, entry: Arc<Entry>) {
        let entries = self.entries.entry(entry.path.clone()).or_default();
        entries.retain(|other| other.kind != entry.kind || other.variant != entry.variant);
        entries.push(entry);
    }

    fn remove(&mut self, mut test: impl FnMut(&Arc<Entry>) -> bool) -> Vec<Arc<Entry>> {
        let mut removed = Vec::new();
        self.entries.retain(|_, entries| {
            removed.extend(entries.extract_if(.., |entry| test(entry)));
            !entries.is_empty()
        });
        removed
    }

    /// The paths along which `from` is waiting for `to`, if it is.
    fn wait_chain(&self, from: &Arc<Entry>, to: &Arc<Entry>) -> Option<String> {
        if Arc::ptr_eq(from, to) {
            return Some(to.path.clone());
        }
        let mut next = self.waits.iter().filter(|(waiter, _)| Arc::ptr_eq(waiter, from));
        next.find_map(|(_, next)| self.wait_chain(next, to)).map(|rest| format!("{} -> {rest}", from.path))
    }
}

impl Assets {
    /// The `T` that `decode` makes of `path`, made only if the cache has none.
    ///
    /// Whatever `decode` reads through the `Assets` that it is given becomes a dependency, so a change to any of those
    /// files drops the entry. A panic, or a load that needs itself, is an error.
    ///
    /// ```
    /// # let assets = tickstone_assets::Assets::memory([("names.txt", "Ada\nAlan")]);
    /// struct Names(Vec<String>);
    /// let names = assets.cached("names.txt", |assets| {
    ///     Ok(Names(assets.text("names.txt")?.lines().map(String::from).collect()))
    /// });
    /// assert_eq!(names.unwrap().0, ["Ada", "Alan"]);
    /// ```
    pub fn cached<T: Any + Send + Sync>(
        &self,
        path: &str,
        decode: impl FnOnce(&Assets) -> Result<T, Diagnostic>,
    ) -> Result<Arc<T>, Diagnostic> {
        self.cached_variant(path, "", decode)
    }

    /// Like [`cached`](Self::cached), for a file that can be decoded in several ways: each `variant` has its own entry.
    #[doc(hidden)]
    pub fn cached_variant<T: Any + Send + Sync>(
        &self,
        path: &str,
        variant: &str,
        decode: impl FnOnce(&Assets) -> Result<T, Diagnostic>,
    ) -> Result<Arc<T>, Diagnostic> {
        let path = path::normalise(path);
        let (entry, is_new) = self.claim(&path, TypeId::of::<T>(), variant)?;
        if is_new {
            self.fill(&entry, |assets| Ok(Arc::new(decode(assets)?)));
        }
        let outcome = entry.outcome.wait();
        if let Some(parent) = &self.decoding {
            let is_this_wait = |(a, b): &(_, _)| Arc::ptr_eq(a, &parent.entry) && Arc::ptr_eq(b, &entry);
            lock(&self.shared.cache).waits.retain(|wait| !is_this_wait(wait));
            let mut files = lock(&parent.files);
            for file in &outcome.files {
                files.entry(file.clone()).or_insert(false);
            }
        }
        let value = lock(outcome.value.as_ref().map_err(Clone::clone)?).clone();
        Ok(value.downcast().expect("entries are keyed by their type"))
    }

    /// Forgets everything decoded from a path or name, and the textures that nothing else uses.
    ///
    /// The memory is freed when the last `Arc` and [`Handle`](crate::Handle) have gone. Returns whether it was loaded.
    pub fn unload(&self, path: &str) -> bool {
        let named = lock(&self.shared.cache).names.remove(path);
        let path = named.as_ref().map_or_else(|| path::normalise(path), |named| named.0.as_str().into());
        // A writable image cannot be read again from its file, so only its own name unloads it.
        let edited: Vec<String> =
            lock(&self.shared.cache).names.values().filter_map(|named| named.1.writable_variant()).collect();
        let removed = self.remove(|entry| entry.path == path && !edited.contains(&entry.variant));
        let found = !removed.is_empty();
        let files: BTreeSet<String> =
            removed.into_iter().flat_map(|entry| Some(entry.outcome.get()?.files.clone())).flatten().collect();
        self.unload_unheld(|path| files.contains(path));
        found
    }

    /// Forgets every asset that nobody holds an `Arc` or a [`Handle`](crate::Handle) to, unless it was given a name.
    pub fn unload_unused(&self) {
        self.unload_unheld(|_| true);
    }

    /// The sorted paths that have something in the cache.
    #[doc(hidden)]
    pub fn loaded(&self) -> Vec<String> {
        lock(&self.shared.cache).entries.keys().cloned().collect()
    }

    /// Takes in a change to a file. Each [`Asset`](crate::Asset) made from it is decoded again now, and keeps its last
    /// good version if that fails. Text, and entries made by [`cached`](Self::cached), are dropped.
    #[doc(hidden)]
    pub fn invalidate(&self, path: &str) -> Invalidated {
        let path = path::normalise(path);
        let mut stale = lock(&self.shared.cache).remove(|entry| entry.depends_on(|file| file == path));
        // A texture goes before the models that use it, so that they find it, new or restored.
        stale.sort_by_key(|entry| entry.outcome.get().map(|outcome| outcome.files.len()));
        let mut result = Invalidated::default();
        for entry in stale {
            match entry.reload.get().map_or(Ok(()), |reload| reload(self, &entry.path)) {
                Ok(()) => result.paths.push(entry.path.clone()),
                Err(error) => {
                    result.errors.push(error);
                    lock(&self.shared.cache).insert(entry);
                }
            }
        }
        result.paths.sort();
        result.paths.dedup();
        self.next_generation();
        result
    }

    pub(super) fn set_reload(&self, reload: impl FnOnce() -> Reload) {
        if let Some(decoding) = &self.decoding {
            decoding.entry.reload.get_or_init(reload);
        }
    }

    /// Replaces a cached value with a changed copy, so that those who hold the old one can tell by its address.
    pub(super) fn edit<T: Any + Clone + Send + Sync, R>(
        &self,
        path: &str,
        variant: &str,
        change: impl FnOnce(&mut T) -> R,
    ) -> Option<R> {
        let entry = lock(&self.shared.cache).find(path, TypeId::of::<T>(), variant)?;
        let mut slot = lock(entry.outcome.get()?.value.as_ref().ok()?);
        let mut value = T::clone(slot.downcast_ref()?);
        let result = change(&mut value);
        *slot = Arc::new(value);
        self.next_generation();
        Some(result)
    }

    /// The entry to wait for, and whether it is new and so has to be filled by the caller.
    fn claim(&self, path: &str, kind: TypeId, variant: &str) -> Result<(Arc<Entry>, bool), Diagnostic> {
        let mut cache = lock(&self.shared.cache);
        let mut found = cache.find(path, kind, variant);
        let refresh_before = self.job.as_ref().map_or(0, |job| job.request.refresh_before());
        if found.take_if(|entry| entry.began < refresh_before && entry.depends_on(path::is_url)).is_some() {
            self.next_generation();
        }
        let is_ready = found.as_ref().is_some_and(|entry| entry.outcome.get().is_some());
        if !is_ready && self.job.is_none() && path::is_url(path) && self.downloads().fetched(path).is_none() {
            return Err(refuse_url(path));
        }
        let is_new = found.is_none();
        let entry = found.unwrap_or_else(|| {
            let (path, variant, began) = (path.to_owned(), variant.to_owned(), self.downloads().now());
            let entry =
                Arc::new(Entry { path, kind, variant, began, reload: OnceLock::new(), outcome: OnceLock::new() });
            cache.insert(entry.clone());
            entry
        });
        if let Some(parent) = &self.decoding {
            if let Some(chain) = cache.wait_chain(&entry, &parent.entry) {
                let error = Diagnostic::error(format!("these files need each other in a cycle: {chain} -> {path}"));
                return Err(error.in_file(self.display(&parent.entry.path)).help("remove one of the references"));
            }
            cache.waits.push((parent.entry.clone(), entry.clone()));
        }
        Ok((entry, is_new))
    }

    fn fill(&self, entry: &Arc<Entry>, decode: impl FnOnce(&Assets) -> Result<Erased, Diagnostic>) {
        let decoding = Arc::new(Decoding { entry: entry.clone(), files: Mutex::default() });
        let value = catch_panic(&entry.path, || decode(&Self { decoding: Some(decoding.clone()), ..self.clone() }));
        let files = std::mem::take(&mut *lock(&decoding.files));
        if value.is_err() {
            let is_suspect = |file: &str, is_direct| path::is_url(file) && (is_direct || file == entry.path);
            let suspects: Vec<_> = files.iter().filter(|(file, is_direct)| is_suspect(file, **is_direct)).collect();
            // A sign-in page must not be served again, from the disk or as cached text.
            suspects.iter().for_each(|(url, _)| self.downloads().remove(url));
            let is_suspect_text = |other: &Entry| {
                other.kind == TypeId::of::<Arc<str>>() && suspects.iter().any(|(url, _)| **url == other.path)
            };
            lock(&self.shared.cache).remove(|other| Arc::ptr_eq(other, entry) || is_suspect_text(other));
        }
        entry.outcome.get_or_init(|| Outcome { value: value.map(Mutex::new), files: files.into_keys().collect() });
    }

    /// The entries are handed back, so that freeing them happens outside the lock.
    fn remove(&self, test: impl FnMut(&Arc<Entry>) -> bool) -> Vec<Arc<Entry>> {
        let removed = lock(&self.shared.cache).remove(test);
        if !removed.is_empty() {
            self.next_generation();
        }
        removed
    }

    fn unload_unheld(&self, test: impl Fn(&str) -> bool) {
        let named: BTreeSet<String> = lock(&self.shared.cache).names.values().map(|named| named.0.clone()).collect();
        // Freeing a model lets go of its textures, which the next round finds.
        while !self.remove(|entry| test(&entry.path) && !named.contains(&entry.path) && entry.is_unheld()).is_empty() {}
    }
}
