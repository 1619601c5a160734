//! Fields that were added to a stored type after release 1, and must change no hash or save of a game that ignores them.

use serde::{Serialize, Serializer};

/// The newtype name under which [`added`] writes a field that holds its default.
pub const ADDED_AT_DEFAULT: &str = "$tickstone::AddedAtDefault";
/// The newtype name under which [`added`] writes a field that is in use.
pub const ADDED_IN_USE: &str = "$tickstone::AddedInUse";

/// Marks a field as newer than release 1: `#[serde(default, serialize_with = "tickstone_data::added")]`.
///
/// While the field equals its type's `Default`, hashes, saves and rows leave it out. Scripts, dumps and the inspector
/// always see it, which they would not under `skip_serializing_if`. Other serde formats see an ordinary field.
///
/// It is for a named field of an ordinary struct: not one that is `transparent` or has a `flatten`.
/// The struct's own default for the field must be the type's. Make a float an `Option`, since `-0.0` equals `0.0`.
pub fn added<T, S>(field: &T, serializer: S) -> Result<S::Ok, S::Error>
where
    T: Serialize + Default + PartialEq,
    S: Serializer,
{
    let marker = if *field == T::default() { ADDED_AT_DEFAULT } else { ADDED_IN_USE };
    serializer.serialize_newtype_struct(marker, field)
}
