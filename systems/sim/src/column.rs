//! What the engine can do with a component whose type it does not know.

use std::any::Any;
use std::marker::PhantomData;

use bytemuck::Pod;
use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, Component, Entity, EntityBuilder, EntityRef, World};
use rayon::prelude::*;
use tickstone_data::{Reader, Value, ValueError, ValuePath};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::accounts::value_bytes;
use crate::state::digest;
use crate::{Differences, State, StateHasher};

/// A `Vec` of one component type.
pub(crate) type ColumnCopy = Box<dyn Any + Send + Sync>;

/// Methods that take an archetype need one that has the component, and those that take a copy need one of its type.
pub(crate) trait Column {
    fn new_copy(&self) -> ColumnCopy;
    fn copy_out(&self, archetype: &Archetype, copy: &mut ColumnCopy);
    /// Overwrites the archetype's rows with the first of the copy's.
    fn copy_in(&self, copy: &ColumnCopy, archetype: &Archetype);
    fn declare(&self, batch: &mut ColumnBatchType);
    /// Writes the copy's items from `first` on into a batch that [declares](Self::declare) the component.
    fn fill(&self, copy: &ColumnCopy, first: usize, batch: &ColumnBatchBuilder);
    fn hash(&self, archetype: &Archetype, hasher: &mut StateHasher);
    fn save(&self, archetype: &Archetype) -> Result<Vec<Value>, ValueError>;
    fn load(&self, values: &[Value], reader: &Reader) -> Result<ColumnCopy, ValueError>;
    fn describe(&self, entity: EntityRef) -> Option<Value>;
    /// The nominal bytes of the archetype's items, or 0 for a type that owns no memory and so cannot grow.
    fn heap_bytes(&self, archetype: &Archetype) -> u64;
    fn set(&self, world: &mut World, entity: Entity, loaded: ColumnCopy);
    fn remove(&self, world: &mut World, entity: Entity) -> bool;
    fn diff(&self, left: EntityRef, right: EntityRef, differences: &mut Differences);
}

pub(crate) struct ColumnOf<T> {
    hash_all: fn(&[T], &mut StateHasher),
    component: PhantomData<T>,
}

impl<T: State> ColumnOf<T> {
    pub(crate) fn new() -> Self {
        Self::hashed_by(hash_each)
    }

    pub(crate) fn hashed_by(hash_all: fn(&[T], &mut StateHasher)) -> Self {
        Self { hash_all, component: PhantomData }
    }

    pub(crate) fn plain() -> Self
    where
        T: Pod,
    {
        Self::hashed_by(hash_bytewise)
    }
}

fn hash_each<T: State>(items: &[T], hasher: &mut StateHasher) {
    for item in items {
        item.hash(hasher);
        hasher.settle();
    }
}

fn hash_bytewise<T: State + Pod>(items: &[T], hasher: &mut StateHasher) {
    if size_of::<T>() > 0 {
        let hash_items = |bytes: &[u8], hasher: &mut StateHasher| hash_each::<T>(bytemuck::cast_slice(bytes), hasher);
        hasher.u64(digest_blocks(bytemuck::cast_slice(items), size_of::<T>(), hash_items));
    }
}

/// Hashes memory as it is, in blocks. A block that may hold a NaN goes through `hash_items` instead, because the bits
/// of a NaN differ between processors.
fn digest_blocks(bytes: &[u8], item_size: usize, hash_items: fn(&[u8], &mut StateHasher)) -> u64 {
    const ITEMS_IN_BLOCK: usize = 256;
    /// With fewer bytes than this, the work is over before other threads would have woken.
    const MIN_PARALLEL_BYTES: usize = 1 << 20;

    let digest_block = |(index, block): (usize, &[u8])| {
        let digest = if may_hold_nan(block) {
            StateHasher::digest_of(|hasher| hash_items(block, hasher))
        } else {
            xxh3_64(block)
        };
        xxh3_64_with_seed(&digest.to_le_bytes(), index as u64)
    };
    // Each digest covers its block's index, so their sum is the same in any order and on any number of threads.
    let block_size = ITEMS_IN_BLOCK * item_size;
    if bytes.len() < MIN_PARALLEL_BYTES {
        bytes.chunks(block_size).enumerate().map(digest_block).fold(0, u64::wrapping_add)
    } else {
        bytes.par_chunks(block_size).enumerate().map(digest_block).reduce(|| 0, u64::wrapping_add)
    }
}

/// Whether any word, read as an `f32`, is a NaN. The high word of an `f64` NaN is one too.
fn may_hold_nan(block: &[u8]) -> bool {
    // No early exit, so that the loop vectorises.
    let mut found = false;
    for word in block.as_chunks().0 {
        let magnitude = i32::from_le_bytes(*word) & i32::MAX;
        found |= magnitude > f32::INFINITY.to_bits() as i32;
    }
    found
}

fn items<T: 'static>(copy: &ColumnCopy) -> &Vec<T> {
    copy.downcast_ref().expect("a copy is only given to the column that made it")
}

/// Through a builder, hecs's large `insert` is compiled once, and not for every component. A dead entity is ignored.
fn insert_built(world: &mut World, entity: Entity, components: &mut EntityBuilder) {
    let _ = world.insert(entity, components.build());
}

const PRESENT: &str = "the archetype has this component";

impl<T: State + Component> Column for ColumnOf<T> {
    fn new_copy(&self) -> ColumnCopy {
        Box::new(Vec::<T>::new())
    }

    fn copy_out(&self, archetype: &Archetype, copy: &mut ColumnCopy) {
        let column = archetype.get::<&T>().expect(PRESENT);
        match copy.downcast_mut::<Vec<T>>() {
            Some(items) => {
                items.clear();
                items.extend_from_slice(&column);
            }
            None => *copy = Box::new(column.to_vec()),
        }
    }

    fn copy_in(&self, copy: &ColumnCopy, archetype: &Archetype) {
        archetype.get::<&mut T>().expect(PRESENT).clone_from_slice(&items(copy)[..archetype.len() as usize]);
    }

    fn declare(&self, batch: &mut ColumnBatchType) {
        batch.add::<T>();
    }

    fn fill(&self, copy: &ColumnCopy, first: usize, batch: &ColumnBatchBuilder) {
        let mut writer = batch.writer::<T>().expect(PRESENT);
        for item in &items::<T>(copy)[first..] {
            assert!(writer.push(item.clone()).is_ok(), "a column is as long as its archetype");
        }
    }

    fn hash(&self, archetype: &Archetype, hasher: &mut StateHasher) {
        (self.hash_all)(&archetype.get::<&T>().expect(PRESENT), hasher);
    }

    fn save(&self, archetype: &Archetype) -> Result<Vec<Value>, ValueError> {
        let mut values = Vec::with_capacity(archetype.len() as usize);
        for item in archetype.get::<&T>().expect(PRESENT).iter() {
            values.push(item.save()?);
        }
        Ok(values)
    }

    fn load(&self, values: &[Value], reader: &Reader) -> Result<ColumnCopy, ValueError> {
        let mut items = Vec::<T>::with_capacity(values.len());
        for value in values {
            items.push(T::load(value, reader)?);
        }
        Ok(Box::new(items))
    }

    #[inline(never)]
    fn heap_bytes(&self, archetype: &Archetype) -> u64 {
        if !std::mem::needs_drop::<T>() {
            return 0;
        }
        let Some(items) = archetype.get::<&T>() else { return 0 };
        let mut bytes = 0;
        for item in items.iter() {
            bytes += value_bytes(&item.describe()) as u64;
        }
        bytes
    }

    fn describe(&self, entity: EntityRef) -> Option<Value> {
        entity.get::<&T>().map(|component| component.describe())
    }

    fn set(&self, world: &mut World, entity: Entity, loaded: ColumnCopy) {
        let Some(component) = loaded.downcast::<Vec<T>>().ok().and_then(|mut items| items.pop()) else { return };
        if let Ok(mut existing) = world.get::<&mut T>(entity) {
            *existing = component;
            return;
        }
        insert_built(world, entity, EntityBuilder::new().add(component));
    }

    fn remove(&self, world: &mut World, entity: Entity) -> bool {
        world.satisfies::<&T>(entity) && world.remove_one::<T>(entity).is_ok()
    }

    fn diff(&self, left: EntityRef, right: EntityRef, differences: &mut Differences) {
        match (left.get::<&T>(), right.get::<&T>()) {
            (Some(left), Some(right)) => {
                differences.explain([digest(&*left), digest(&*right)], &|differences| left.diff(&right, differences));
            }
            _ => differences.compare_at(
                &ValuePath::default(),
                self.describe(left).as_ref(),
                self.describe(right).as_ref(),
            ),
        }
    }
}
