//! Exact copies of a game.
//!
//! The order of a hecs query depends on the order of archetypes, empty ones included, and of their rows; the next
//! entity's handle depends on the freelist. A snapshot keeps all three, so a restored game has the same future.

use std::fmt;
use std::rc::Rc;

use hecs::{Archetype, ColumnBatchType, Entity, World};
use tickstone_data::Diagnostic;

use crate::column::{Column, Copied};
use crate::registry::ComponentType;
use crate::resources::Slot;
use crate::{Input, Registry, Rng, Sim, Time};

/// To despawn a row and spawn it again takes about as long as to build this many in a new world.
const DESPAWN_COST: usize = 4;

/// A game at one tick, for [`Sim::restore`]. Data behind an `Arc` is shared with the game and other snapshots.
pub struct Snapshot {
    pub(crate) time: Time,
    pub(crate) input: Input,
    pub(crate) rng: Rng,
    pub(crate) resources: Vec<Slot>,
    /// Every live entity, archetype by archetype.
    pub(crate) entities: Vec<Entity>,
    pub(crate) freelist: Vec<Entity>,
    pub(crate) tables: Vec<Table>,
}

/// One archetype.
#[derive(Default)]
pub(crate) struct Table {
    pub(crate) rows: u32,
    pub(crate) columns: Vec<CopiedColumn>,
}

pub(crate) struct CopiedColumn {
    pub(crate) id: std::any::TypeId,
    pub(crate) column: Rc<dyn Column>,
    pub(crate) items: Copied,
}

impl CopiedColumn {
    pub(crate) fn new(component: &ComponentType, items: Copied) -> Self {
        Self { id: component.id, column: component.column.clone(), items }
    }
}

impl Table {
    fn has_types_of(&self, archetype: &Archetype) -> bool {
        self.columns.len() == archetype.component_types().len()
            && self.columns.iter().all(|copied| archetype.has_dynamic(copied.id))
    }

    /// Spawns the rows from `first` on, as `entities`, and leaves the world's freelist empty.
    fn spawn_rows(&self, world: &mut World, first: usize, entities: &[Entity]) {
        let mut types = ColumnBatchType::new();
        self.columns.iter().for_each(|copied| copied.column.declare(&mut types));
        let batch = types.into_batch(entities.len() as u32);
        self.columns.iter().for_each(|copied| copied.column.fill(&copied.items, first, &batch));
        // A batch takes its handles from the freelist, in order.
        world.set_freelist(entities);
        drop(world.spawn_column_batch(batch.build().expect("every column was filled")));
    }
}

impl Snapshot {
    /// The number of ticks that were done.
    pub fn tick(&self) -> u64 {
        self.time.tick
    }

    /// The entities that must leave `world` for each of its archetypes to begin as the snapshot's does, in row order.
    /// `None` if a new world is the only way, or the quicker.
    fn strays_in(&self, world: &World) -> Option<Vec<Entity>> {
        // hecs never forgets an archetype or an id.
        let has_same_tables = world.archetypes().len() == self.tables.len()
            && world.archetypes().zip(&self.tables).all(|(archetype, table)| table.has_types_of(archetype));
        if !has_same_tables
            || world.len() as usize + world.freelist().len() != self.entities.len() + self.freelist.len()
        {
            return None;
        }
        let (mut query, mut strays) = (world.query::<Entity>(), Vec::new());
        let mut live = query.iter();
        for (archetype, (_, saved)) in world.archetypes().zip(self.tables_with_entities()) {
            let (mut rows, mut saved) = (live.by_ref().take(archetype.len() as usize), saved.iter());
            if let Some(first) = rows.find(|entity| saved.next() != Some(entity)) {
                if strays.len() + rows.len() > self.entities.len() / DESPAWN_COST {
                    return None;
                }
                strays.push(first);
                strays.extend(rows);
            }
        }
        Some(strays)
    }

    fn tables_with_entities(&self) -> impl Iterator<Item = (&Table, &[Entity])> {
        let mut rest = self.entities.as_slice();
        self.tables
            .iter()
            .map(move |table| (table, rest.split_off(..table.rows as usize).expect("every row has an entity")))
    }

    fn mend_world(&self, world: &mut World, strays: &[Entity]) {
        // From the last row back, so that no other row moves.
        strays.iter().rev().for_each(|&stray| _ = world.despawn(stray));
        for (index, (table, entities)) in self.tables_with_entities().enumerate() {
            let archetype = world.archetypes().nth(index).expect("the world has the same tables");
            table.columns.iter().for_each(|copied| copied.column.copy_in(&copied.items, archetype));
            let kept = archetype.len() as usize;
            if kept < entities.len() {
                table.spawn_rows(world, kept, &entities[kept..]);
            }
        }
        world.set_freelist(&self.freelist);
    }

    fn build_world(&self, world: &mut World) {
        // The old one goes first, so that the new one gets memory that is already mapped.
        *world = World::new();
        self.tables_with_entities().for_each(|(table, entities)| table.spawn_rows(world, 0, entities));
        world.set_freelist(&self.freelist);
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

impl Registry {
    /// The registered components of `archetype`, in key order.
    pub(crate) fn components_of<'a>(&'a self, archetype: &'a Archetype) -> impl Iterator<Item = &'a ComponentType> {
        self.components().filter(|component| archetype.has_dynamic(component.id))
    }
}

impl Sim {
    /// Copies the game. Fails if an entity has a component that was never registered.
    pub fn snapshot(&self) -> Result<Snapshot, Diagnostic> {
        let mut snapshot = Snapshot {
            time: self.time,
            input: self.input.clone(),
            rng: self.rng.clone(),
            resources: Vec::new(),
            entities: Vec::new(),
            freelist: Vec::new(),
            tables: Vec::new(),
        };
        self.snapshot_into(&mut snapshot).map(|()| snapshot)
    }

    /// Like [`snapshot`](Self::snapshot), reusing the memory of an old one, which a failure leaves as it was.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) -> Result<(), Diagnostic> {
        let is_known =
            |(index, archetype)| snapshot.tables.get(index).is_some_and(|table: &Table| table.has_types_of(archetype));
        if !self.world.archetypes().enumerate().all(is_known) {
            self.check_registered()?;
        }
        snapshot.time = self.time;
        snapshot.input.clone_from(&self.input);
        snapshot.rng.clone_from(&self.rng);
        snapshot.resources.clone_from(&self.resources.slots);
        snapshot.entities.clear();
        snapshot.entities.extend(self.world.query::<Entity>().iter());
        snapshot.freelist.clear();
        snapshot.freelist.extend(self.world.freelist());
        snapshot.tables.resize_with(self.world.archetypes().len(), Table::default);
        for (archetype, table) in self.world.archetypes().zip(&mut snapshot.tables) {
            if !table.has_types_of(archetype) {
                let empty = |component: &ComponentType| CopiedColumn::new(component, component.column.new_copy());
                table.columns = self.registry.components_of(archetype).map(empty).collect();
            }
            table.rows = archetype.len();
            table.columns.iter_mut().for_each(|copied| copied.column.copy_out(archetype, &mut copied.items));
        }
        Ok(())
    }

    /// Becomes the game that `snapshot` was taken of, which must have been built with the same registrations.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.time = snapshot.time;
        self.input.clone_from(&snapshot.input);
        self.rng.clone_from(&snapshot.rng);
        self.resources.slots.clone_from(&snapshot.resources);
        self.world.flush();
        match snapshot.strays_in(&self.world) {
            Some(strays) => snapshot.mend_world(&mut self.world, &strays),
            None => snapshot.build_world(&mut self.world),
        }
        self.archetype_makers.truncate(snapshot.tables.len());
        self.names.get_mut().forget();
        self.restores += 1;
        let registry = self.registry.clone();
        registry.restore_hooks.iter().for_each(|hook| hook(self));
    }

    /// A hash of all the state: the same for the same game on every machine.
    pub fn hash(&self) -> u64 {
        let hasher = &mut *self.hasher.borrow_mut();
        hasher.clear();
        hasher.value(&(&self.time, &self.rng));
        self.input.hash(hasher);
        for slot in &self.resources.slots {
            slot.value.hash_into(hasher);
            hasher.settle();
        }
        for archetype in self.world.archetypes().filter(|archetype| !archetype.is_empty()) {
            hasher.bytes(bytemuck::cast_slice(archetype.ids()));
            for component in self.registry.components_of(archetype) {
                hasher.bytes(component.key.as_bytes());
                component.column.hash(archetype, hasher);
                hasher.settle();
            }
        }
        // With the ids above, this covers each live handle's generation without hashing it again.
        let mix = |sum: u64, entity: Entity| {
            const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
            let spread = entity.to_bits().get().wrapping_mul(ODD);
            sum.wrapping_add((spread ^ (spread >> 32)).wrapping_mul(ODD))
        };
        hasher.u64(self.world.query::<Entity>().iter().fold(0, mix));
        for entity in self.world.freelist() {
            hasher.u64(entity.to_bits().get());
            hasher.settle();
        }
        hasher.finish()
    }

    /// Fails if an entity has a component that was never registered, and so is left out of the hash.
    #[doc(hidden)]
    pub fn check_registered(&self) -> Result<(), Diagnostic> {
        let has_unregistered = |(_, archetype): &(usize, &Archetype)| {
            self.registry.components_of(archetype).count() < archetype.component_types().len()
        };
        let offenders = self.world.archetypes().enumerate().filter(has_unregistered);
        let Some((index, archetype)) = offenders.min_by_key(|(_, archetype)| archetype.is_empty()) else {
            return Ok(());
        };
        let first_row: usize = self.world.archetypes().take(index).map(|earlier| earlier.len() as usize).sum();
        let holder = self.world.query::<Entity>().iter().nth(first_row).filter(|_| !archetype.is_empty());
        let holder = holder.map_or("an entity had".to_owned(), |entity| format!("entity {} has", self.label(entity)));
        let maker = self
            .archetype_makers
            .get(index)
            .and_then(|place| self.registry.systems.get(place.checked_sub(1)? as usize));
        let maker =
            maker.map_or("the code that sets the game up".to_owned(), |system| format!("system `{}`", system.name));
        let known = tickstone_data::list_names(self.registry.components_of(archetype).map(|component| &component.name));
        Err(Diagnostic::error(format!("{holder} an unregistered component, so the game cannot be copied or saved"))
            .note(format!("it was added by {maker}; the entity's registered components are {known}"))
            .help("find the other type in that code's `spawn` or `insert`, and register it: `.component::<T>(\"T\")`"))
    }
}
