//! The game's singletons, by type.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use tickstone_data::{Reader, Value, ValueError};

use crate::event_queue::QueueFns;
use crate::state::digest;
use crate::{Differences, State, StateHasher};

/// A [`State`] whose type is not known.
pub(crate) trait Resource: Any {
    fn duplicate(&self) -> Box<dyn Resource>;
    fn assign(&mut self, source: &dyn Resource);
    fn hash_into(&self, hasher: &mut StateHasher);
    fn to_saved(&self) -> Result<Value, ValueError>;
    fn load_another(&self, value: &Value, reader: &Reader) -> Result<Box<dyn Resource>, ValueError>;
    fn to_described(&self) -> Value;
    fn diff_with(&self, other: &dyn Resource, differences: &mut Differences);
}

fn same_type<T: 'static>(other: &dyn Resource) -> &T {
    (other as &dyn Any).downcast_ref().expect("both games were built with the same registrations")
}

impl<T: State> Resource for T {
    fn duplicate(&self) -> Box<dyn Resource> {
        Box::new(self.clone())
    }

    fn assign(&mut self, source: &dyn Resource) {
        self.clone_from(same_type(source));
    }

    fn hash_into(&self, hasher: &mut StateHasher) {
        self.hash(hasher);
    }

    fn to_saved(&self) -> Result<Value, ValueError> {
        self.save()
    }

    fn load_another(&self, value: &Value, reader: &Reader) -> Result<Box<dyn Resource>, ValueError> {
        Ok(Box::new(T::load(value, reader)?))
    }

    fn to_described(&self) -> Value {
        self.describe()
    }

    fn diff_with(&self, other: &dyn Resource, differences: &mut Differences) {
        let other: &T = same_type(other);
        differences.explain([digest(self), digest(other)], &|differences| self.diff(other, differences));
    }
}

pub(crate) struct ResourceSlot {
    pub(crate) id: TypeId,
    pub(crate) name: Arc<str>,
    pub(crate) key: Arc<str>,
    pub(crate) writable: bool,
    /// Set if it is an event queue.
    pub(crate) queue: Option<QueueFns>,
    /// For a resource that is newer than release 1: the digest of its first value. While it has that digest, hashes and
    /// saves leave it out.
    pub(crate) unused_digest: Option<u64>,
    pub(crate) value: Box<dyn Resource>,
}

impl ResourceSlot {
    pub(crate) fn digest(&self) -> u64 {
        StateHasher::digest_of(|hasher| self.value.hash_into(hasher))
    }

    pub(crate) fn is_left_out_of_saves(&self) -> bool {
        self.unused_digest.is_some_and(|unused| unused == self.digest())
    }

    pub(crate) fn hash(&self, hasher: &mut StateHasher) {
        let Some(unused) = self.unused_digest else {
            self.value.hash_into(hasher);
            return;
        };
        // Release 1's resources are told apart by position. Newer ones may be absent, so they need their keys.
        let digest = self.digest();
        if digest != unused {
            hasher.bytes(self.key.as_bytes());
            hasher.u64(digest);
        }
    }
}

impl Clone for ResourceSlot {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), key: self.key.clone(), value: self.value.duplicate(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        // Assigning reuses the memory of the old value, which is what keeps a snapshot from allocating.
        if self.id == source.id {
            self.value.assign(&*source.value);
        } else {
            *self = source.clone();
        }
    }
}

/// The game's singletons. A field of [`Sim`](crate::Sim), so that one can be borrowed beside the world.
pub struct Resources {
    /// In key order.
    pub(crate) slots: Vec<ResourceSlot>,
    /// For each [`bucket`], the index of the slot to try first. A collision falls back to a search.
    hints: [u8; 256],
}

impl fmt::Debug for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.slots.iter().map(|slot| &slot.name)).finish()
    }
}

/// Eight bits of a type's id. `TypeId` gives its bits only to a hasher; once inlined, this is a constant.
#[inline]
fn bucket(id: TypeId) -> usize {
    struct Bits(u64);
    impl Hasher for Bits {
        fn finish(&self) -> u64 {
            self.0
        }

        #[inline]
        fn write(&mut self, bytes: &[u8]) {
            self.0 ^= u64::from(bytes.first().copied().unwrap_or(0));
        }
    }
    let mut bits = Bits(0);
    id.hash(&mut bits);
    bits.0 as usize
}

impl Resources {
    pub(crate) fn new(mut slots: Vec<ResourceSlot>) -> Self {
        slots.sort_by(|a, b| a.key.cmp(&b.key));
        let mut hints = [0; 256];
        for (index, slot) in (0..=u8::MAX).zip(&slots) {
            hints[bucket(slot.id)] = index;
        }
        Self { slots, hints }
    }

    #[inline]
    fn index_of<T: 'static>(&self) -> Option<usize> {
        let id = TypeId::of::<T>();
        let hint = usize::from(self.hints[bucket(id)]);
        if self.slots.get(hint).is_some_and(|slot| slot.id == id) { Some(hint) } else { self.search(id) }
    }

    fn search(&self, id: TypeId) -> Option<usize> {
        self.slots.iter().position(|slot| slot.id == id)
    }

    /// The resource of this type, or `None` if it was never registered.
    pub fn try_get<T: 'static>(&self) -> Option<&T> {
        let slot = &self.slots[self.index_of::<T>()?];
        (&*slot.value as &dyn Any).downcast_ref()
    }

    /// The resource of this type, or `None` if it was never registered.
    pub fn try_get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        let index = self.index_of::<T>()?;
        let slot = &mut self.slots[index];
        (&mut *slot.value as &mut dyn Any).downcast_mut()
    }

    /// The resource of this type.
    ///
    /// # Panics
    /// If it was never registered.
    #[track_caller]
    pub fn get<T: 'static>(&self) -> &T {
        let Some(resource) = self.try_get() else { unregistered::<T>("resource") };
        resource
    }

    /// The resource of this type.
    ///
    /// # Panics
    /// If it was never registered.
    #[track_caller]
    pub fn get_mut<T: 'static>(&mut self) -> &mut T {
        let Some(resource) = self.try_get_mut() else { unregistered::<T>("resource") };
        resource
    }

    /// The index of the game's resource of this name, or else the engine's.
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        let keyed = self.slots.iter().position(|slot| &*slot.key == name);
        keyed.or_else(|| self.slots.iter().position(|slot| &*slot.name == name))
    }

    pub(crate) fn diff(&self, other: &Self, differences: &mut Differences) {
        for (left, right) in self.slots.iter().zip(&other.slots) {
            left.value.diff_with(&*right.value, differences.about(None, &*left.name));
        }
    }
}

#[cold]
#[track_caller]
pub(crate) fn unregistered<T>(method: &str) -> ! {
    panic_unregistered(type_name::<T>(), method)
}

#[track_caller]
fn panic_unregistered(name: &str, method: &str) -> ! {
    let short = name.rsplit("::").next().unwrap_or(name);
    panic!("`{name}` was never registered; add `.{method}::<{short}>(..)` where the game is built")
}
