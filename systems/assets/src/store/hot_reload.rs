//! Finding the files that have changed on disk, and decoding their assets again.

use tickstone_data::Diagnostic;
use tickstone_platform::Instant;

use super::assets::Assets;
use super::cache::CacheEntry;
use super::hash::file_hash;
use super::watcher::Watcher;
use crate::path;
use crate::sync::lock;

/// What [`Assets::invalidate`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Invalidated {
    /// The paths of the assets that were replaced or dropped, sorted.
    pub paths: Vec<String>,
    /// Why others could not be decoded again. Those keep their last good version.
    pub errors: Vec<Diagnostic>,
}

impl Assets {
    /// The files that have been asked for, and whose content has changed on disk since the last call.
    ///
    /// The first call starts watching; call it once a frame, from one place. It only reports: the cache is untouched
    /// until [`invalidate`](Self::invalidate), so that a change can enter the game on a recorded tick. A file that was
    /// missing is reported when it appears, and a deleted one is not reported.
    #[allow(clippy::disallowed_methods, reason = "changes reach the simulation only through the journal")]
    #[doc(hidden)]
    pub fn changed_files(&self) -> Vec<String> {
        let now = Instant::now();
        let mut watcher = lock(&self.shared.watcher);
        let watcher = watcher.get_or_insert_with(Watcher::new);
        self.watch_new_reads(watcher, now);

        // An event does not prove a change: editors also save files whose content is the same.
        let mut changed = Vec::new();
        for path in watcher.take_settled_paths(now) {
            let Some(actual_path) = self.find_file(&path) else {
                continue;
            };
            let Ok(bytes) = self.shared.files.read(&actual_path) else {
                continue;
            };
            let hash = Some(file_hash(&path, &bytes));
            if watcher.hashes.insert(path.clone(), hash) != Some(hash) {
                changed.push(path);
            }
        }
        changed
    }

    /// Makes [`changed_files`](Self::changed_files) report a file that does not exist yet, once it does.
    #[doc(hidden)]
    pub fn watch_for(&self, path: &str) {
        lock(&self.shared.reads).entry(path::normalise(path).into_owned()).or_default();
    }

    /// Applies a change to a file. Each [`Asset`](crate::Asset) made from it is decoded again now, and keeps its last
    /// good version if that fails. Text, and entries made by [`cached`](Self::cached), are dropped.
    #[doc(hidden)]
    pub fn invalidate(&self, path: &str) -> Invalidated {
        let path = path::normalise(path);
        let mut stale = lock(&self.shared.cache).remove(&|entry| entry.depends_on(|file| file == path));
        // A texture depends on fewer files than a model that uses it. So it goes first, and the model then finds it in
        // the cache, new or restored.
        stale.sort_by_key(|entry| entry.result.get().map(|result| result.files.len()));

        let mut invalidated = Invalidated::default();
        for entry in stale {
            match self.reload(&entry) {
                Ok(()) => invalidated.paths.push(entry.path.clone()),
                Err(error) => {
                    invalidated.errors.push(error);
                    lock(&self.shared.cache).insert(entry);
                }
            }
        }

        invalidated.paths.sort();
        invalidated.paths.dedup();
        self.next_generation();
        invalidated
    }

    /// Decodes a removed entry again, if it is an `Asset`.
    fn reload(&self, entry: &CacheEntry) -> Result<(), Diagnostic> {
        let Some(options) = entry.reload_options.get() else {
            return Ok(());
        };
        let asset_type = lock(&self.shared.asset_types)[&entry.type_id];
        self.get_or_decode(&entry.path, options, asset_type)?;
        Ok(())
    }

    /// Starts to watch the files that have been asked for since the last call.
    fn watch_new_reads(&self, watcher: &mut Watcher, now: Instant) {
        let reads = lock(&self.shared.reads);
        // Neither map ever loses a path, so equal lengths mean that there is nothing new.
        if reads.len() == watcher.hashes.len() {
            return;
        }
        let mut new_reads = Vec::new();
        for (path, read) in reads.iter() {
            if !watcher.hashes.contains_key(path) {
                new_reads.push((path.clone(), *read));
            }
        }
        // What follows touches the disk, and must not block the threads that are reading.
        drop(reads);

        for (path, read) in new_reads {
            watcher.hashes.insert(path.clone(), read.hash);
            if path::is_url(&path) {
                continue;
            }
            let Some(file) = self.local_path(&path) else {
                continue;
            };
            let is_watched = watcher.watch(&path, &file);
            // A change between the read and the start of the watch produces no event.
            if is_watched && self.modified(&path) != read.modified {
                watcher.mark_touched(path, now);
            }
        }
    }
}
