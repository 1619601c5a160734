//! Exact copies of a game.
//!
//! The order of a hecs query depends on the order of archetypes, empty ones included, and of their rows; the next
//! entity's handle depends on the freelist. A snapshot keeps all three, so a restored game has the same future.

use std::fmt;
use std::rc::Rc;

use hecs::{Archetype, ColumnBatchType, Entity, World};
use tickstone_data::Diagnostic;

use crate::column::{Column, ColumnCopy};
use crate::registry::ComponentType;
use crate::resources::ResourceSlot;
use crate::{Input, Rng, Sim, Time};

/// To despawn a row and spawn it again takes about as long as to build this many in a new world.
const DESPAWN_COST: usize = 4;

/// A game at one tick, for [`Sim::restore`]. Data behind an `Arc` is shared with the game and other snapshots.
pub struct Snapshot {
    pub(crate) time: Time,
    pub(crate) input: Input,
    pub(crate) rng: Rng,
    pub(crate) resources: Vec<ResourceSlot>,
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
    pub(crate) items: ColumnCopy,
}

impl CopiedColumn {
    pub(crate) fn new(component: &ComponentType, items: ColumnCopy) -> Self {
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
        for copied in &self.columns {
            copied.column.declare(&mut types);
        }
        let batch = types.into_batch(entities.len() as u32);
        for copied in &self.columns {
            copied.column.fill(&copied.items, first, &batch);
        }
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
    fn entities_to_despawn(&self, world: &World) -> Option<Vec<Entity>> {
        // hecs never forgets an archetype or an id.
        let has_same_tables = world.archetypes().len() == self.tables.len()
            && world.archetypes().zip(&self.tables).all(|(archetype, table)| table.has_types_of(archetype));
        if !has_same_tables
            || world.len() as usize + world.freelist().len() != self.entities.len() + self.freelist.len()
        {
            return None;
        }

        // In each archetype, rows can stay up to the first that differs. All from there on go, and are spawned again.
        let mut to_despawn = Vec::new();
        let mut query = world.query::<Entity>();
        let mut live = query.iter();
        for (archetype, (_, saved)) in world.archetypes().zip(self.tables_with_entities()) {
            let mut rows = live.by_ref().take(archetype.len() as usize);
            let mut saved = saved.iter();
            let Some(first_changed) = rows.find(|entity| saved.next() != Some(entity)) else { continue };
            if to_despawn.len() + rows.len() > self.entities.len() / DESPAWN_COST {
                return None;
            }
            to_despawn.push(first_changed);
            to_despawn.extend(rows);
        }
        Some(to_despawn)
    }

    fn tables_with_entities(&self) -> impl Iterator<Item = (&Table, &[Entity])> {
        let mut rest = self.entities.as_slice();
        self.tables
            .iter()
            .map(move |table| (table, rest.split_off(..table.rows as usize).expect("every row has an entity")))
    }

    fn patch_world(&self, world: &mut World, to_despawn: &[Entity]) {
        // From the last row back, so that no other row moves.
        for &entity in to_despawn.iter().rev() {
            let _ = world.despawn(entity);
        }
        for (index, (table, entities)) in self.tables_with_entities().enumerate() {
            let archetype = world.archetypes().nth(index).expect("the world has the same tables");
            for copied in &table.columns {
                copied.column.copy_in(&copied.items, archetype);
            }
            let kept = archetype.len() as usize;
            if kept < entities.len() {
                table.spawn_rows(world, kept, &entities[kept..]);
            }
        }
        world.set_freelist(&self.freelist);
    }

    fn rebuild_world(&self, world: &mut World) {
        // The old one goes first, so that the new one gets memory that is already mapped.
        *world = World::new();
        for (table, entities) in self.tables_with_entities() {
            table.spawn_rows(world, 0, entities);
        }
        world.set_freelist(&self.freelist);
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.tick()).finish_non_exhaustive()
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
        self.snapshot_into(&mut snapshot)?;
        Ok(snapshot)
    }

    /// Like [`snapshot`](Self::snapshot), reusing the memory of an old one, which a failure leaves as it was.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) -> Result<(), Diagnostic> {
        // An archetype that the old snapshot has was checked when that was taken.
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
            for copied in &mut table.columns {
                copied.column.copy_out(archetype, &mut copied.items);
            }
        }
        Ok(())
    }

    /// Becomes the game that `snapshot` was taken of, which must have been built with the same registrations.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.take_state(snapshot);

        // What is not state must not outlive the state that it was worked out from.
        self.archetype_makers.truncate(snapshot.tables.len());
        *self.names.get_mut() = None;
        self.debug_lines.get_mut().rewind_to(self.time.tick);
        self.restores += 1;
        let registry = self.registry.clone();
        for hook in &registry.restore_hooks {
            hook(self);
        }
    }

    /// The state alone, for a copy that will never be stepped.
    pub(crate) fn take_state(&mut self, snapshot: &Snapshot) {
        self.time = snapshot.time;
        self.input.clone_from(&snapshot.input);
        self.rng.clone_from(&snapshot.rng);
        self.resources.slots.clone_from(&snapshot.resources);
        self.world.flush();
        match snapshot.entities_to_despawn(&self.world) {
            Some(to_despawn) => snapshot.patch_world(&mut self.world, &to_despawn),
            None => snapshot.rebuild_world(&mut self.world),
        }
    }

    /// Fails if an entity has a component that was never registered, and so is left out of the hash.
    #[doc(hidden)]
    pub fn check_registered(&self) -> Result<(), Diagnostic> {
        let has_unregistered = |(_, archetype): &(usize, &Archetype)| {
            self.registry.components_of(archetype).count() < archetype.component_types().len()
        };
        // Prefer an archetype that still has an entity to name.
        let offenders = self.world.archetypes().enumerate().filter(has_unregistered);
        match offenders.min_by_key(|(_, archetype)| archetype.is_empty()) {
            Some((index, archetype)) => Err(self.unregistered_component_error(index, archetype)),
            None => Ok(()),
        }
    }

    /// hecs cannot name the unknown type, so this names all that surrounds it.
    fn unregistered_component_error(&self, index: usize, archetype: &Archetype) -> Diagnostic {
        let first_row: usize = self.world.archetypes().take(index).map(|earlier| earlier.len() as usize).sum();
        let holder = match self.world.query::<Entity>().iter().nth(first_row) {
            Some(entity) if !archetype.is_empty() => format!("entity {} has", self.label(entity)),
            _ => "an entity had".to_owned(),
        };
        let maker = match self.archetype_makers.get(index) {
            Some(&Some(system)) => format!("system `{}`", self.registry.systems[system].name),
            _ => "the code that sets the game up".to_owned(),
        };
        let known = tickstone_data::list_names(self.registry.components_of(archetype).map(|component| &component.name));
        Diagnostic::error(format!("{holder} an unregistered component, so the game cannot be copied or saved"))
            .note(format!("it was added by {maker}; the entity's registered components are {known}"))
            .help("find the other type in that code's `spawn` or `insert`, and register it: `.component::<T>(\"T\")`")
    }
}
