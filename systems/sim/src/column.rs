//! What the engine can do with a component whose type it does not know.

use std::any::Any;
use std::marker::PhantomData;

use bytemuck::Pod;
use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, Component, Entity, EntityRef, World};
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};
use tickstone_data::{Reader, Value, ValueError, ValuePath};

use crate::state::digest;
use crate::{Differences, State, StateHasher};

/// A `Vec` of one component type.
pub(crate) type Copied = Box<dyn Any + Send + Sync>;

/// Methods that take an archetype need one that has the component, and those that take a copy need one of its type.
pub(crate) trait Column {
    fn new_copy(&self) -> Copied;
    fn copy_out(&self, archetype: &Archetype, copy: &mut Copied);
    /// Overwrites the archetype's rows with the first of the copy's.
    fn copy_in(&self, copy: &Copied, archetype: &Archetype);
    fn declare(&self, batch: &mut ColumnBatchType);
    fn fill(&self, copy: &Copied, first: usize, batch: &ColumnBatchBuilder);
    fn hash(&self, archetype: &Archetype, hasher: &mut StateHasher);
    fn save(&self, archetype: &Archetype) -> Result<Vec<Value>, ValueError>;
    fn load(&self, values: &[Value], reader: &Reader) -> Result<Copied, ValueError>;
    fn describe(&self, entity: EntityRef) -> Option<Value>;
    fn set(&self, world: &mut World, entity: Entity, loaded: Copied);
    fn remove(&self, world: &mut World, entity: Entity) -> bool;
    fn diff(&self, left: EntityRef, right: EntityRef, differences: &mut Differences);
}

pub(crate) struct ColumnOf<T> {
    hash_all: fn(&[T], &mut StateHasher),
    component: PhantomData<T>,
}

impl<T: State> ColumnOf<T> {
    pub(crate) fn new() -> Self {
        Self { hash_all: hash_each, component: PhantomData }
    }

    pub(crate) fn plain() -> Self
    where
        T: Pod,
    {
        Self { hash_all: hash_bytewise, component: PhantomData }
    }
}

fn hash_each<T: State>(items: &[T], hasher: &mut StateHasher) {
    for item in items {
        item.hash(hasher);
        hasher.settle();
    }
}

/// Hashes memory as it is, but for blocks that may hold a NaN, whose bits differ between processors.
fn hash_bytewise<T: State + Pod>(items: &[T], hasher: &mut StateHasher) {
    const BLOCK: usize = 256;
    /// With fewer bytes than this, the work is over before other threads would have woken.
    const WORTH_SHARING: usize = 1 << 20;
    // The high word of an `f64` NaN passes this test too.
    let may_be_nan = |word: &[u8; 4]| i32::from_le_bytes(*word) & i32::MAX > f32::INFINITY.to_bits() as i32;
    let digest = |(index, bytes): (usize, &[u8])| {
        // No early exit, so that the scan vectorises.
        let digest = match bytes.as_chunks().0.iter().fold(false, |found, word| found | may_be_nan(word)) {
            true => StateHasher::digest_of(|hasher| hash_each::<T>(bytemuck::cast_slice(bytes), hasher)),
            false => xxh3_64(bytes),
        };
        xxh3_64_with_seed(&digest.to_le_bytes(), index as u64)
    };
    if size_of::<T>() == 0 {
        return;
    }
    // Each digest covers its block's place, so their sum is the same in any order and on any number of threads.
    let (bytes, block): (&[u8], _) = (bytemuck::cast_slice(items), BLOCK * size_of::<T>());
    hasher.u64(if bytes.len() < WORTH_SHARING {
        bytes.chunks(block).enumerate().map(digest).fold(0, u64::wrapping_add)
    } else {
        bytes.par_chunks(block).enumerate().map(digest).reduce(|| 0, u64::wrapping_add)
    });
}

fn items<T: 'static>(copy: &Copied) -> &Vec<T> {
    copy.downcast_ref().expect("a copy is only given to the column that made it")
}

const PRESENT: &str = "the archetype has this component";

impl<T: State + Component> Column for ColumnOf<T> {
    fn new_copy(&self) -> Copied {
        Box::new(Vec::<T>::new())
    }

    fn copy_out(&self, archetype: &Archetype, copy: &mut Copied) {
        let column = archetype.get::<&T>().expect(PRESENT);
        match copy.downcast_mut::<Vec<T>>() {
            Some(items) => {
                items.clear();
                items.extend_from_slice(&column);
            }
            None => *copy = Box::new(column.to_vec()),
        }
    }

    fn copy_in(&self, copy: &Copied, archetype: &Archetype) {
        archetype.get::<&mut T>().expect(PRESENT).clone_from_slice(&items(copy)[..archetype.len() as usize]);
    }

    fn declare(&self, batch: &mut ColumnBatchType) {
        batch.add::<T>();
    }

    fn fill(&self, copy: &Copied, first: usize, batch: &ColumnBatchBuilder) {
        let mut writer = batch.writer::<T>().expect(PRESENT);
        for item in &items::<T>(copy)[first..] {
            assert!(writer.push(item.clone()).is_ok(), "a column is as long as its archetype");
        }
    }

    fn hash(&self, archetype: &Archetype, hasher: &mut StateHasher) {
        (self.hash_all)(&archetype.get::<&T>().expect(PRESENT), hasher);
    }

    fn save(&self, archetype: &Archetype) -> Result<Vec<Value>, ValueError> {
        archetype.get::<&T>().expect(PRESENT).iter().map(T::save).collect()
    }

    fn load(&self, values: &[Value], reader: &Reader) -> Result<Copied, ValueError> {
        Ok(Box::new(values.iter().map(|value| T::load(value, reader)).collect::<Result<Vec<T>, _>>()?))
    }

    fn describe(&self, entity: EntityRef) -> Option<Value> {
        entity.get::<&T>().map(|component| component.describe())
    }

    fn set(&self, world: &mut World, entity: Entity, loaded: Copied) {
        let Some(component) = loaded.downcast::<Vec<T>>().ok().and_then(|mut items| items.pop()) else { return };
        match world.query_one_mut::<&mut T>(entity) {
            Ok(existing) => *existing = component,
            Err(_) => drop(world.insert_one(entity, component)),
        }
    }

    fn remove(&self, world: &mut World, entity: Entity) -> bool {
        world.satisfies::<&T>(entity) && world.remove_one::<T>(entity).is_ok()
    }

    fn diff(&self, left: EntityRef, right: EntityRef, differences: &mut Differences) {
        match (left.get::<&T>(), right.get::<&T>()) {
            (Some(left), Some(right)) => {
                differences.explain([digest(&*left), digest(&*right)], |differences| left.diff(&right, differences));
            }
            _ => differences.compare_at(
                &ValuePath::default(),
                self.describe(left).as_ref(),
                self.describe(right).as_ref(),
            ),
        }
    }
}
