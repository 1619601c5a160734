//! Marks the fields that name files, so that a [`Reader`](super::Reader) can list the paths in what it reads.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Visitor};

/// The name of the newtype that a marked field poses as. Other formats read straight through it.
pub(super) const NEWTYPE_NAME: &str = "$tickstone::file_path";

/// Marks a string, or an optional one, as the path of a file, so that a script cannot point it outside the game.
///
/// Write `#[serde(default, deserialize_with = "tickstone::assets::file_path")]` on the field. In a component or a
/// resource the path starts at the game's root, and in what a handler parses, at the row's folder.
pub fn file_path<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    deserializer.deserialize_newtype_struct(NEWTYPE_NAME, Unwrap(PhantomData))
}

struct Unwrap<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Unwrap<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the path of a file")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        T::deserialize(deserializer)
    }
}
