//! The fields of a script instance, stored so that snapshots and hashes are cheap.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use tickstone_sim::StateHasher;

use super::{Text, Val, ValueSize, hash_entries};

/// The fields of a script's `this`, in name order.
///
/// Instances with the same field names share one list of them, their *shape*, so a slot that was looked up once
/// holds for every instance of that shape. Values are copied on write: a snapshot shares an idle instance's.
#[derive(Clone, Debug)]
pub struct Fields {
    shape: Rc<[Text]>,
    values: Rc<[Val]>,
    /// Kept until a value changes, so that an idle instance is hashed once.
    digest: Cell<Option<u64>>,
}

impl Fields {
    /// The value of a field.
    pub fn get(&self, name: &str) -> Option<&Val> {
        self.slot(name).map(|slot| &self.values[slot])
    }

    /// Sets a field, adding it if it is new.
    pub fn set(&mut self, name: &str, value: Val) {
        if let Some(slot) = self.slot(name) {
            self.set_at(slot, value);
            return;
        }
        // A new field means a new shape.
        let mut entries = self.to_entries();
        entries.insert(name.into(), value);
        *self = Self::from_entries(entries);
    }

    /// Every field with its value, in name order.
    pub fn iter(&self) -> impl Iterator<Item = (&Text, &Val)> {
        self.shape.iter().zip(self.values.iter())
    }

    /// The fields as an object map.
    pub fn to_map(&self) -> Val {
        Val::Map(Rc::new(self.to_entries()))
    }

    /// Sets a field by its slot. Values that a snapshot shares are copied only if this one differs.
    #[inline]
    pub(crate) fn set_at(&mut self, slot: usize, value: Val) {
        if let Some(values) = Rc::get_mut(&mut self.values) {
            values[slot].assign(value);
            self.digest.set(None);
        } else if self.values[slot] != value {
            self.values_mut()[slot] = value;
        }
    }

    /// Adds a field as `()`, and gives its slot.
    #[cold]
    pub(crate) fn add(&mut self, name: &str) -> usize {
        self.set(name, Val::Unit);
        self.shape.partition_point(|field| field.as_str() < name)
    }

    /// Removes the fields whose names `keep` rejects.
    pub(crate) fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        if self.shape.iter().all(|name| keep(name)) {
            return;
        }
        let mut entries = self.to_entries();
        entries.retain(|name, _| keep(name));
        *self = Self::from_entries(entries);
    }

    /// Sets every array, map, blob and long string to `()`.
    pub(crate) fn drop_large_values(&mut self) {
        for slot in 0..self.values.len() {
            if self.values[slot].needs_validation() {
                self.values_mut()[slot] = Val::Unit;
            }
        }
    }

    pub(crate) fn size(&self) -> ValueSize {
        let mut size = ValueSize::default();
        for (name, value) in self.iter() {
            size.add_entry(name, value);
        }
        size
    }

    /// The field names, in order. Equal shapes are the same allocation.
    #[inline]
    pub(crate) fn shape(&self) -> &Rc<[Text]> {
        &self.shape
    }

    /// The index of a field in [`shape`](Self::shape) and [`values`](Self::values).
    pub(crate) fn slot(&self, name: &str) -> Option<usize> {
        self.shape.binary_search_by(|field| field.as_str().cmp(name)).ok()
    }

    #[inline]
    pub(crate) fn values(&self) -> &[Val] {
        &self.values
    }

    /// The values, copied first if a snapshot shares them.
    #[inline]
    pub(crate) fn values_mut(&mut self) -> &mut [Val] {
        self.digest.set(None);
        Rc::make_mut(&mut self.values)
    }

    /// The hash of the names and values.
    pub(crate) fn digest(&self) -> u64 {
        if let Some(digest) = self.digest.get() {
            return digest;
        }
        let digest = StateHasher::digest_of(|hasher| hash_entries(self.iter(), hasher));
        self.digest.set(Some(digest));
        digest
    }

    pub(crate) fn to_entries(&self) -> BTreeMap<Text, Val> {
        let mut entries = BTreeMap::new();
        for (name, value) in self.iter() {
            entries.insert(name.clone(), value.clone());
        }
        entries
    }

    pub(crate) fn from_entries(entries: BTreeMap<Text, Val>) -> Self {
        let (names, values): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        Self { shape: intern(names), values: values.into(), digest: Cell::new(None) }
    }
}

impl PartialEq for Fields {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape && self.values == other.values
    }
}

impl Eq for Fields {}

impl Default for Fields {
    fn default() -> Self {
        Self::from_entries(BTreeMap::new())
    }
}

/// Of several values with one name, the last is kept.
impl FromIterator<(Text, Val)> for Fields {
    fn from_iter<I: IntoIterator<Item = (Text, Val)>>(fields: I) -> Self {
        Self::from_entries(fields.into_iter().collect())
    }
}

/// The one shared allocation of this list of names, so that shapes can be compared by pointer.
fn intern(names: Vec<Text>) -> Rc<[Text]> {
    /// Unused shapes are dropped when a new one arrives and the number kept is a multiple of this.
    const SWEEP_INTERVAL: usize = 256;
    thread_local! {
        static SHAPES: RefCell<BTreeSet<Rc<[Text]>>> = const { RefCell::new(BTreeSet::new()) };
    }
    SHAPES.with_borrow_mut(|shapes| {
        if let Some(shape) = shapes.get(names.as_slice()) {
            return shape.clone();
        }
        if shapes.len() % SWEEP_INTERVAL == 0 {
            shapes.retain(|shape| Rc::strong_count(shape) > 1);
        }
        let shape = Rc::<[Text]>::from(names);
        shapes.insert(shape.clone());
        shape
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instances_that_gain_the_same_fields_in_any_order_share_a_shape() {
        let mut first = Fields::default();
        first.set("speed", Val::Int(1));
        first.set("armour", Val::Int(1));
        let mut second = Fields::default();
        second.set("armour", Val::Int(2));
        second.set("speed", Val::Int(2));

        assert!(Rc::ptr_eq(first.shape(), second.shape()));
        assert_eq!(first.slot("speed"), Some(1));
    }

    #[test]
    fn the_digest_follows_every_way_of_writing() {
        let fresh = |fields: &Fields| Fields::from_entries(fields.to_entries()).digest();
        let mut fields = Fields::default();
        fields.set("count", Val::Int(0));
        let writes: [fn(&mut Fields); 4] = [
            |fields| fields.set_at(0, Val::Int(1)),
            |fields| fields.values_mut()[0] = Val::Int(2),
            |fields| fields.set("other", Val::Unit),
            |fields| fields.retain(|name| name == "other"),
        ];
        for write in writes {
            let before = fields.digest();
            write(&mut fields);
            assert_ne!(fields.digest(), before);
            assert_eq!(fields.digest(), fresh(&fields));
        }
    }

    #[test]
    fn a_copy_shares_its_values_until_one_changes() {
        let mut live = Fields::default();
        live.set("speed", Val::Float(0.0));
        let snapshot = live.clone();
        live.set("speed", Val::Float(0.0));
        assert!(Rc::ptr_eq(&live.values, &snapshot.values));
        live.set("speed", Val::Float(-0.0));
        assert_eq!(snapshot.get("speed"), Some(&Val::Float(0.0)));
        assert_eq!(live.get("speed"), Some(&Val::Float(-0.0)));
    }
}
