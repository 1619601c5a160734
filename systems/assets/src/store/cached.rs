//! Getting a value from the cache, or decoding it once however many threads ask for it.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use tickstone_data::Diagnostic;

use super::assets::Assets;
use super::cache::{ActiveLoad, CacheEntry, Dependency, Erased, LoadResult, downcast};
use super::read::blocking_url_error;
use crate::path;
use crate::sync::{catch_panic, lock};

/// Makes a value for the cache. It is called at most once.
type Decode<'a> = &'a mut dyn FnMut(&Assets) -> Result<Erased, Diagnostic>;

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
        // The `Option` lets an `FnOnce` be passed by reference. A `Box` would allocate even when the cache has the
        // value.
        let mut decode = Some(decode);
        let mut decode_erased = |assets: &Assets| -> Result<Erased, Diagnostic> {
            let decode = decode.take().expect("an entry is filled once");
            Ok(Arc::new(decode(assets)?))
        };
        self.cached_erased(path, TypeId::of::<T>(), variant, &mut decode_erased).map(downcast)
    }

    pub(super) fn cached_erased(
        &self,
        path: &str,
        type_id: TypeId,
        variant: &str,
        decode: Decode,
    ) -> Result<Erased, Diagnostic> {
        let path = path::normalise(path);
        self.admit(&path)?;
        let (entry, is_new) = self.find_or_add_entry(&path, type_id, variant)?;
        if is_new {
            self.fill(&entry, decode);
        }
        let result = entry.result.wait();

        // The asset that asked for this one depends on all of its files too.
        if let Some(parent) = &self.active_load {
            lock(&self.shared.cache).end_wait(&parent.entry, &entry);
            parent.add_indirect_dependencies(&result.files);
        }

        match &result.value {
            Ok(value) => Ok(lock(value).clone()),
            Err(error) => Err(error.clone()),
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
        let mut slot = lock(entry.result.get()?.value.as_ref().ok()?);

        let mut value = T::clone(slot.downcast_ref()?);
        let result = change(&mut value);
        *slot = Arc::new(value);
        self.next_generation();
        Some(result)
    }

    /// The entry to wait for, and whether it is new, in which case the caller must fill it.
    fn find_or_add_entry(
        &self,
        path: &str,
        type_id: TypeId,
        variant: &str,
    ) -> Result<(Arc<CacheEntry>, bool), Diagnostic> {
        let mut cache = lock(&self.shared.cache);
        let mut found = cache.find(path, type_id, variant);

        // A request to refresh does not accept what was made from downloads before that request.
        if let Some(job) = &self.job
            && let Some(entry) = &found
            && entry.began < job.request.refresh_before()
            && entry.depends_on(path::is_url)
        {
            found = None;
            self.next_generation();
        }

        // Only a loader's worker may wait for the network, even if another thread is already downloading the file.
        let is_ready = found.as_ref().is_some_and(|entry| entry.result.get().is_some());
        if !is_ready && self.job.is_none() && path::is_url(path) && self.downloads().fetched(path).is_none() {
            return Err(blocking_url_error(path));
        }

        let is_new = found.is_none();
        let entry = match found {
            Some(entry) => entry,
            None => {
                let entry = Arc::new(CacheEntry {
                    path: path.to_owned(),
                    type_id,
                    variant: variant.to_owned(),
                    began: self.downloads().now(),
                    reload_options: OnceLock::new(),
                    result: OnceLock::new(),
                });
                cache.insert(entry.clone());
                entry
            }
        };

        // The check and the new wait share one lock, so that two threads cannot each add one half of a cycle.
        if let Some(parent) = &self.active_load {
            if let Some(chain) = cache.wait_chain(&entry, &parent.entry) {
                let error = Diagnostic::error(format!("these files need each other in a cycle: {chain} -> {path}"));
                return Err(error.in_file(self.display(&parent.entry.path)).help("remove one of the references"));
            }
            cache.begin_wait(&parent.entry, &entry);
        }
        Ok((entry, is_new))
    }

    /// Decodes a new entry, and wakes the threads that wait for it.
    fn fill(&self, entry: &Arc<CacheEntry>, decode: Decode) {
        let _span = tracing::info_span!("decode file", path = entry.path.as_str()).entered();
        let load = Arc::new(ActiveLoad { entry: entry.clone(), files: Mutex::default() });
        // A panic must still end the load, or the other threads would wait for ever.
        let value = catch_panic(&entry.path, || decode(&Self { active_load: Some(load.clone()), ..self.clone() }));

        let files = std::mem::take(&mut *lock(&load.files));
        if value.is_err() {
            self.forget_failed_load(entry, &files);
        }
        entry.result.get_or_init(|| LoadResult { value: value.map(Mutex::new), files: files.into_keys().collect() });
    }

    /// Removes a failed entry from the cache, with the downloads that may have caused the failure. One of those could
    /// be a sign-in page, which must not be served again, from the disk or as cached text.
    fn forget_failed_load(&self, entry: &Arc<CacheEntry>, files: &BTreeMap<String, Dependency>) {
        let mut suspect_urls = Vec::new();
        for (file, &dependency) in files {
            if path::is_url(file) && (dependency == Dependency::Direct || *file == entry.path) {
                self.downloads().remove(file);
                suspect_urls.push(file);
            }
        }

        let text_type = TypeId::of::<Arc<str>>();
        lock(&self.shared.cache).remove(&|other| {
            Arc::ptr_eq(other, entry) || (other.type_id == text_type && suspect_urls.contains(&&other.path))
        });
    }
}
