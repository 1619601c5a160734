//! Rows with `"local": true`. The game only lists them; they come to life on the player's side.

use std::cell::RefCell;
use std::collections::BTreeMap;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Value;

use crate::{Attachment, Handler, Registry, Row, Sim, StateHasher};

/// Marks an entity of the game that has been given a local row.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct HasLocalRows {}

/// Marks the entity of the player's side that holds the live objects of a game entity's local rows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Twin {
    /// The game's entity.
    pub of: Entity,
}

/// Takes local rows from their own handlers. It reads no file, so the game's state cannot depend on one.
pub(crate) struct LocalRows;

/// Each local row as a level wrote it, by its digest, so that the player's side can point at its line.
#[derive(Default)]
struct WrittenRows(RefCell<BTreeMap<u64, Row>>);

/// The twins, by the game's entities.
#[derive(Default)]
struct TwinIndex(RefCell<BTreeMap<Entity, Entity>>);

pub(crate) fn register(registry: &mut Registry) {
    registry.internal_component::<HasLocalRows>("HasLocalRows").handler(LocalRows).service(WrittenRows::default());
    registry.service(TwinIndex::default());
}

impl Handler for LocalRows {
    fn types(&self) -> Vec<&str> {
        Vec::new()
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        sim.set(entity, HasLocalRows {});
        let written = sim.service::<WrittenRows>();
        for row in rows {
            if row.is_new && row.is_from_file() {
                written.0.borrow_mut().insert(StateHasher::digest(&row.attachment), row.clone());
            }
        }
    }
}

impl Registry {
    /// Whether a game with this registry only lists the row, and leaves it to the player's side.
    #[doc(hidden)]
    pub fn only_lists(&self, row: &Row) -> bool {
        let Some((index, _)) = self.find_handler(row.kind()) else { return false };
        !self.is_local() && is_local(&*self.handlers.table[index].handler, &row.attachment)
    }
}

impl Sim {
    /// Whether the row belongs to the player's side.
    #[doc(hidden)]
    pub fn is_local_row(&self, row: &Attachment) -> bool {
        let handlers = &self.registry.handlers;
        handlers.find_exact(&row.kind).is_some_and(|index| is_local(&*handlers.table[index].handler, row))
    }

    /// One of the game's local rows, ready to be applied on the player's side.
    #[doc(hidden)]
    pub fn row_for_twin(&self, row: &Attachment) -> Row {
        match self.service::<WrittenRows>().0.borrow().get(&StateHasher::digest(row)) {
            Some(written) => written.clone(),
            None => Row::new(&row.kind, row.data.clone()).in_folder(row.folder.clone()),
        }
    }

    /// The game's entity that `entity` stands for on the player's side. In the game, that is the entity itself.
    #[doc(hidden)]
    pub fn game_entity(&self, entity: Entity) -> Entity {
        if !self.registry.is_local() {
            return entity;
        }
        self.get::<Twin>(entity).map_or(entity, |twin| twin.of)
    }

    /// On the player's side: the entity that holds the live objects of a game entity's local rows.
    #[doc(hidden)]
    pub fn twin_of(&self, entity: Entity) -> Option<Entity> {
        self.service::<TwinIndex>().0.borrow().get(&entity).copied()
    }

    /// Says what [`twin_of`](Self::twin_of) is to give.
    #[doc(hidden)]
    pub fn set_twin_of(&mut self, entity: Entity, twin: Option<Entity>) {
        let index = self.service::<TwinIndex>();
        match twin {
            Some(twin) => index.0.borrow_mut().insert(entity, twin),
            None => index.0.borrow_mut().remove(&entity),
        };
    }

    /// The index of the handler that takes `row`, whose type belongs to the one at `by_type`.
    pub(crate) fn handler_on_this_side(&self, by_type: usize, row: &Attachment) -> usize {
        let handlers = &self.registry.handlers;
        if !self.registry.is_local() && is_local(&*handlers.table[by_type].handler, row) {
            return handlers.index_of::<LocalRows>().expect("every registry has it");
        }
        by_type
    }
}

fn is_local(handler: &dyn Handler, row: &Attachment) -> bool {
    handler.can_be_local() && row.data.get("local").and_then(Value::as_bool) == Some(true)
}
