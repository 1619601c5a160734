//! Large data that seldom changes, which snapshots share and hashes do not read again.

use std::cell::Cell;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::StateHasher;
use crate::hasher::{SHARED, WANTS_DIGEST};

/// A value that costs a snapshot one pointer and a hash one number, for as long as it does not change.
///
/// Use it for a map, a grid or a table in a component or a resource. Saves, levels and scripts see only the `T`, which
/// must not change through a shared reference, as a `Cell` can.
///
/// ```
/// # use tickstone_sim::Shared;
/// let mut walls = Shared::new(vec![false; 256 * 256]);
/// let before = walls.clone();
/// walls.make_mut()[5] = true;
/// assert!(walls[5] && !before[5]);
/// ```
#[doc(alias("Arc", "copy on write", "cached hash"))]
#[derive(Default)]
pub struct Shared<T>(Arc<Hashed<T>>);

#[derive(Clone, Default)]
struct Hashed<T> {
    value: T,
    digest: OnceLock<u64>,
}

impl<T> Shared<T> {
    /// Wraps a value.
    pub fn new(value: T) -> Self {
        Self(Arc::new(Hashed { value, digest: OnceLock::new() }))
    }

    /// The value, to change. It is copied first if a snapshot shares it, and the next hash reads all of it.
    pub fn make_mut(&mut self) -> &mut T
    where
        T: Clone,
    {
        let own = Arc::make_mut(&mut self.0);
        own.digest.take();
        &mut own.value
    }

    /// The hash of the value.
    #[doc(hidden)]
    pub fn digest(&self) -> u64
    where
        T: Serialize,
    {
        *self.0.digest.get_or_init(|| StateHasher::digest(&self.0.value))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.value
    }
}

impl<T> From<T> for Shared<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: Serialize> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(SHARED, &ValueOrDigest(self))
    }
}

/// The digest for the hasher, which asks for it on seeing [`SHARED`], and the value for every other format.
struct ValueOrDigest<'a, T>(&'a Shared<T>);

impl<T: Serialize> Serialize for ValueOrDigest<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if WANTS_DIGEST.with(Cell::take) {
            serializer.serialize_u64(self.0.digest())
        } else {
            T::serialize(self.0, serializer)
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Shared<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self::new)
    }
}
