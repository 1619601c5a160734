//! Data that follows from other state, and so is never hashed or saved.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::StateHasher;

/// A cache that may sit in a component or a resource: a flow field, say, or a spatial index.
///
/// It remembers the hash of the inputs that it was built from, so it is never stale. It is built again when they
/// change, and after a load. Snapshots share it, so a rollback builds nothing.
///
/// ```
/// # use tickstone_sim::{Derived, Shared};
/// let heights = Shared::new(vec![3, 9, 4]);
/// let peak = Derived::default();
/// assert_eq!(*peak.get(&heights, |heights| heights.iter().copied().max()), Some(9));
/// ```
#[doc(alias("cache", "memo", "transient"))]
pub struct Derived<T>(Mutex<Option<Built<T>>>);

/// The hash of the inputs, and what was made of them.
type Built<T> = (u64, Arc<T>);

impl<T> Derived<T> {
    /// What `build` makes of `inputs`. Give one `Derived` the same `build` every time.
    ///
    /// Each call hashes the inputs, so put large ones in a [`Shared`](crate::Shared). `build` can capture nothing: all
    /// that it depends on must be among them.
    pub fn get<I: Serialize + ?Sized>(&self, inputs: &I, build: fn(&I) -> T) -> Arc<T> {
        let digest = StateHasher::digest(inputs);
        if let Some((built_from, value)) = &*self.lock()
            && *built_from == digest
        {
            return value.clone();
        }
        // Built with no lock held, since `build` may run in parallel with other readers of this value.
        let value = Arc::new(build(inputs));
        *self.lock() = Some((digest, value.clone()));
        value
    }

    fn lock(&self) -> MutexGuard<'_, Option<Built<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Default for Derived<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Clone for Derived<T> {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.lock().clone()))
    }
}

/// All are equal, since none holds anything that its inputs do not.
impl<T> PartialEq for Derived<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> fmt::Debug for Derived<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Derived")
    }
}

/// As an absent option, which a level or an older save may leave out.
impl<T> Serialize for Derived<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_none()
    }
}

impl<'de, T> Deserialize<'de> for Derived<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::<IgnoredAny>::deserialize(deserializer).map(|_| Self::default())
    }
}
