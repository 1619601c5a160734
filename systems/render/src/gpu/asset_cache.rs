//! Finds an asset's GPU copy, and frees it after the asset is unloaded.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

/// GPU copies `C` of assets `A`. An asset has one copy for each variant `V`, such as a colour space.
pub(super) struct AssetCache<A, V, C> {
    entries: RefCell<HashMap<Key<A, V>, CacheEntry<A, C>>>,
}

/// The asset's address, and the variant.
type Key<A, V> = (*const A, V);

struct CacheEntry<A, C> {
    /// Keeps the address from being reused, and tells when the asset is gone.
    asset: Weak<A>,
    copy: C,
}

impl<A, V: Eq + Hash, C: Clone> AssetCache<A, V, C> {
    pub fn new() -> Self {
        Self { entries: RefCell::default() }
    }

    pub fn get(&self, asset: &Arc<A>, variant: V) -> Option<C> {
        self.entries.borrow().get(&(Arc::as_ptr(asset), variant)).map(|entry| entry.copy.clone())
    }

    /// Stores `copy` unless the asset already has one, and returns whichever is stored.
    pub fn insert(&self, asset: &Arc<A>, variant: V, copy: C) -> C {
        let mut entries = self.entries.borrow_mut();
        let new = CacheEntry { asset: Arc::downgrade(asset), copy };
        entries.entry((Arc::as_ptr(asset), variant)).or_insert(new).copy.clone()
    }

    /// Frees the copies of assets that are gone, and returns how many are left.
    pub fn sweep(&self) -> usize {
        let mut entries = self.entries.borrow_mut();
        entries.retain(|_, entry| entry.asset.strong_count() > 0);
        entries.len()
    }
}
