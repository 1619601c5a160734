//! Removing assets from the cache.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::assets::Assets;
use super::cache::CacheEntry;
use crate::path;
use crate::sync::lock;

impl Assets {
    /// Forgets everything decoded from a path or name, and the textures that nothing else uses.
    ///
    /// The memory is freed when the last `Arc` and [`Handle`](crate::Handle) have gone. Returns whether it was loaded.
    pub fn unload(&self, path: &str) -> bool {
        let named = lock(&self.shared.cache).names.remove(path);
        let path = match named {
            Some(named) => named.path.clone(),
            None => path::normalise(path).into_owned(),
        };

        // An edited image cannot be read again from its file, so only its own name unloads it.
        let mut writable_variants = Vec::new();
        for named in lock(&self.shared.cache).names.values() {
            if named.options.writable {
                writable_variants.push(named.options.variant());
            }
        }

        let removed = self.remove_entries(&|entry| entry.path == path && !writable_variants.contains(&entry.variant));
        let was_loaded = !removed.is_empty();

        // This loop also drops the entries. Until then they hold their textures, which would not count as unused.
        let mut dependencies = BTreeSet::new();
        for entry in removed {
            if let Some(result) = entry.result.get() {
                dependencies.extend(result.files.iter().cloned());
            }
        }
        self.unload_unused_where(&|path| dependencies.contains(path));
        was_loaded
    }

    /// Forgets every asset that nobody holds an `Arc` or a [`Handle`](crate::Handle) to, unless it was given a name.
    pub fn unload_unused(&self) {
        self.unload_unused_where(&|_| true);
    }

    /// The sorted paths that have something in the cache.
    #[doc(hidden)]
    pub fn loaded(&self) -> Vec<String> {
        lock(&self.shared.cache).paths()
    }

    fn unload_unused_where(&self, test: &dyn Fn(&str) -> bool) {
        let named_paths: BTreeSet<String> =
            lock(&self.shared.cache).names.values().map(|named| named.path.clone()).collect();
        // Freeing a model releases its textures, which the next round then finds unused.
        loop {
            let removed = self
                .remove_entries(&|entry| test(&entry.path) && !named_paths.contains(&entry.path) && entry.is_unused());
            if removed.is_empty() {
                break;
            }
        }
    }

    fn remove_entries(&self, test: &dyn Fn(&Arc<CacheEntry>) -> bool) -> Vec<Arc<CacheEntry>> {
        let removed = lock(&self.shared.cache).remove(test);
        if !removed.is_empty() {
            self.next_generation();
        }
        removed
    }
}
