//! The ordered, copy-on-write map inside a [`Value`].

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;

use super::Value;

/// Named values, in the order written. Copies share their entries until one changes, so a row costs its memory once,
/// however many entities and snapshots hold it.
#[derive(Clone, Default, PartialEq)]
pub struct Map(Arc<IndexMap<Arc<str>, Value>>);

impl Map {
    /// An empty map.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many entries there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether there is an entry of exactly this name.
    pub fn contains_key(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// The entry of exactly this name. [`Value::get`] is more lenient.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    /// Like [`get`](Self::get), to change it.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.make_mut().get_mut(key)
    }

    /// The entry of this name, which is first added as `default()` if there is none.
    pub fn get_or_insert_with(&mut self, key: &str, default: impl FnOnce() -> Value) -> &mut Value {
        self.make_mut().entry(key.into()).or_insert_with(default)
    }

    /// Adds an entry at the end, or replaces a value where it stands and returns the old one.
    pub fn insert(&mut self, key: Arc<str>, value: Value) -> Option<Value> {
        self.make_mut().insert(key, value)
    }

    /// Removes an entry, and keeps the others in order.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.make_mut().shift_remove(key)
    }

    /// Removes the entries for which `keep` is false.
    pub fn retain(&mut self, keep: impl FnMut(&Arc<str>, &mut Value) -> bool) {
        self.make_mut().retain(keep);
    }

    /// The names and values.
    pub fn iter(&self) -> MapIter<'_> {
        MapIter(self.0.iter())
    }

    /// The names, and the values to change.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (&Arc<str>, &mut Value)> {
        self.make_mut().iter_mut()
    }

    /// The names.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &Arc<str>> + Clone {
        self.0.keys()
    }

    /// The values.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> + Clone {
        self.0.values()
    }

    /// The values, to change them.
    pub fn values_mut(&mut self) -> impl ExactSizeIterator<Item = &mut Value> {
        self.make_mut().values_mut()
    }

    pub(crate) fn with_capacity(entries: usize) -> Self {
        Self(Arc::new(IndexMap::with_capacity(entries)))
    }

    /// Copies the entries first if another map shares them.
    fn make_mut(&mut self) -> &mut IndexMap<Arc<str>, Value> {
        Arc::make_mut(&mut self.0)
    }
}

/// The entries of a [`Map`], in order.
#[derive(Clone, Debug)]
pub struct MapIter<'a>(indexmap::map::Iter<'a, Arc<str>, Value>);

impl<'a> Iterator for MapIter<'a> {
    type Item = (&'a Arc<str>, &'a Value);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for MapIter<'_> {}

impl<'a> IntoIterator for &'a Map {
    type Item = (&'a Arc<str>, &'a Value);
    type IntoIter = MapIter<'a>;

    fn into_iter(self) -> MapIter<'a> {
        self.iter()
    }
}

impl IntoIterator for Map {
    type Item = (Arc<str>, Value);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        Arc::unwrap_or_clone(self.0).into_iter().collect::<Vec<_>>().into_iter()
    }
}

/// Of several values with one name, the last is kept.
impl FromIterator<(Arc<str>, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Arc<str>, Value)>>(entries: I) -> Self {
        Self(Arc::new(entries.into_iter().collect()))
    }
}

impl Extend<(Arc<str>, Value)> for Map {
    fn extend<I: IntoIterator<Item = (Arc<str>, Value)>>(&mut self, entries: I) {
        self.make_mut().extend(entries);
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl serde::Serialize for Map {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de> serde::Deserialize<'de> for Map {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IndexMap::deserialize(deserializer).map(|entries| Self(Arc::new(entries)))
    }
}
