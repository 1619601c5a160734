//! The trait of everything that is part of the game.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tickstone_data::{Reader, Value, ValueError};

use crate::{Differences, StateHasher};

/// Data that is part of the game: snapshotted by `Clone`, hashed, saved and compared.
///
/// Every `Clone + Serialize + Deserialize` type has it. Implement it by hand, on a type without `Serialize`, to cache a
/// digest or to store a compact form.
pub trait State: Clone + 'static {
    /// Adds everything that can affect the future, and no address, padding or cache.
    fn hash(&self, hasher: &mut StateHasher);

    /// The form that a save holds.
    fn save(&self) -> Result<Value, ValueError>;

    /// Rebuilds what [`save`](Self::save) gave, with the same hash and the same future.
    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError>;

    /// The form that people read, in dumps and in the inspector.
    fn describe(&self) -> Value {
        self.save().unwrap_or_else(|error| error.to_string().into())
    }

    /// Says where two values with different hashes differ.
    fn diff(&self, other: &Self, differences: &mut Differences) {
        differences.compare(&self.describe(), &other.describe());
    }
}

impl<T: Clone + Serialize + DeserializeOwned + 'static> State for T {
    #[inline]
    fn hash(&self, hasher: &mut StateHasher) {
        hasher.value(self);
    }

    fn save(&self) -> Result<Value, ValueError> {
        Value::of(self)
    }

    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError> {
        reader.read(value)
    }

    #[inline(never)]
    fn describe(&self) -> Value {
        Value::of_every_field(self).unwrap_or_else(|error| error.to_string().into())
    }
}

#[inline(never)]
pub(crate) fn digest<T: State>(state: &T) -> u64 {
    StateHasher::digest_of(|hasher| state.hash(hasher))
}
