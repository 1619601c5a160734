//! The handlers that turn manifest rows into components and live objects, and the order in which they run.

use std::any::TypeId;
use std::rc::Rc;
use std::sync::Arc;

use hecs::Entity;
use tickstone_data::{Reader, Value, ValueError};

use crate::column::{Column, ColumnCopy};
use crate::{Attachment, Row, Sim};

/// Turns manifest rows of some types into components and live objects.
///
/// Every entity of a load exists, with its transform, parent and identity, before any handler runs. Each row that is not
/// rejected becomes an [`Attachment`].
#[doc(alias = "importer", alias = "component loader")]
pub trait Handler: 'static {
    /// The `type`s that it takes. Manifests may write them in any case.
    fn types(&self) -> Vec<&str>;

    /// Applies all of one entity's rows of those types, in the order written. When a row is added or removed later,
    /// this is called again with all that the entity then has; see [`Row::is_new`].
    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]);

    /// The second pass, for what needs other entities' rows: it follows `apply` for the whole load, with the rows kept.
    fn link(&self, _sim: &mut Sim, _entity: Entity, _rows: &mut [Row]) {}

    /// Called once at the end of a load or a change in which this handler had rows, after every `link`.
    fn finish(&self, _sim: &mut Sim) {}

    /// Frees one row's live object, when it is detached or its entity is destroyed (and so is not alive).
    fn remove(&self, _sim: &mut Sim, _entity: Entity, _row: &Attachment) {}

    /// Reads what concerns it from a level's `scene` block, with [`Row::part`], before the level's rows are applied.
    fn configure(&self, _sim: &mut Sim, _scene: &Row) {}

    /// The files that a row will need, relative to its folder, so that they can be loaded ahead.
    fn files(&self, row: &Row) -> Vec<String> {
        match row.data().get("file").and_then(Value::as_str) {
            Some(file) => vec![file.to_owned()],
            None => Vec::new(),
        }
    }

    /// Whether rows may be added and removed after the entity has loaded.
    fn changes_at_run_time(&self) -> bool {
        true
    }

    /// Whether a row with `"local": true` is left to the player's side.
    #[doc(hidden)]
    fn can_be_local(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub(crate) struct HandlerTable {
    /// In running order.
    pub(crate) table: Vec<HandlerEntry>,
    /// The fixed part of that order. Handlers that have no place in it follow, in order of registration.
    places: Vec<Place>,
}

/// A place in the running order, and which row types a handler must have to take it.
enum Place {
    Type(Arc<str>),
    TypesStartingWith(&'static str),
    /// The place of an added handler, which no other takes.
    Reserved,
}

impl Place {
    fn is_for(&self, kind: &str) -> bool {
        match self {
            Self::Type(own) => **own == *kind,
            Self::TypesStartingWith(prefix) => kind.starts_with(prefix),
            Self::Reserved => false,
        }
    }
}

pub(crate) struct HandlerEntry {
    pub(crate) handler: Rc<dyn Handler>,
    pub(crate) types: Vec<Arc<str>>,
    handler_type: TypeId,
    /// An index into `places`; `usize::MAX` if it has no place.
    rank: usize,
    /// See [`Registry::added_handler`](crate::Registry::added_handler).
    is_added: bool,
}

impl HandlerEntry {
    pub(crate) fn new(handler: Rc<dyn Handler>, handler_type: TypeId, is_added: bool) -> Self {
        let types = handler.types().into_iter().map(Arc::from).collect();
        Self { handler, types, handler_type, rank: usize::MAX, is_added }
    }

    /// Whether it only loads a registered component, and is not a handler that someone wrote.
    fn is_component(&self) -> bool {
        self.handler_type == TypeId::of::<ComponentRows>()
    }
}

impl HandlerTable {
    pub(crate) fn add(&mut self, mut entry: HandlerEntry, is_games: bool) {
        for earlier in &mut self.table {
            if is_games && earlier.is_added {
                // The game may have had the name first, so its rows keep their meaning however they are spelt.
                earlier.types.retain(|kind| !entry.types.iter().any(|own| own.eq_ignore_ascii_case(kind)));
            } else if earlier.is_component() || !entry.is_component() {
                // It takes its types over from earlier entries, but a component does not displace a written handler.
                earlier.types.retain(|kind| !entry.types.contains(kind));
            }
        }

        // Places go by row type, so a game's own handler runs where the one that it replaces did.
        if !entry.is_component() {
            let place = self.places.iter().position(|place| entry.types.iter().any(|kind| place.is_for(kind)));
            entry.rank = place.unwrap_or(usize::MAX);
        }
        let index = self.table.partition_point(|earlier| earlier.rank <= entry.rank);
        self.table.insert(index, entry);
    }

    /// Gives the handlers of this Rust type the next places in the running order.
    pub(crate) fn order_next(&mut self, handler_type: TypeId) {
        let places_before = self.places.len();
        for entry in self.table.iter_mut().filter(|entry| entry.handler_type == handler_type) {
            entry.rank = self.places.len();
            if entry.is_added {
                self.places.push(Place::Reserved);
            } else {
                self.places.extend(entry.types.iter().cloned().map(Place::Type));
            }
        }
        assert!(self.places.len() > places_before, "a handler is registered before it is ordered");
        self.table.sort_by_key(|entry| entry.rank);
    }

    /// Gives one place to all handlers of row types with this prefix, now and later.
    pub(crate) fn order_prefix_next(&mut self, prefix: &'static str) {
        for entry in &mut self.table {
            if !entry.is_component() && entry.types.iter().any(|kind| kind.starts_with(prefix)) {
                entry.rank = self.places.len();
            }
        }
        self.places.push(Place::TypesStartingWith(prefix));
        self.table.sort_by_key(|entry| entry.rank);
    }

    pub(crate) fn index_of<H: Handler>(&self) -> Option<usize> {
        self.table.iter().position(|entry| entry.handler_type == TypeId::of::<H>())
    }

    /// The index of the handler that spells a type exactly this way.
    pub(crate) fn find_exact(&self, kind: &Arc<str>) -> Option<usize> {
        self.table.iter().position(|entry| entry.types.contains(kind))
    }

    /// The index of the handler for `kind` in any letter case, and its own spelling.
    ///
    /// A game's component that is spelt exactly wins. Then comes a written handler, since `"type": "Camera"` means
    /// CAMERA and not the engine's component; then the exact spelling.
    pub(crate) fn find(&self, kind: &str, is_games_component: bool) -> Option<(usize, &Arc<str>)> {
        let mut best = None;
        for (index, entry) in self.table.iter().enumerate() {
            for spelling in entry.types.iter().filter(|spelling| spelling.eq_ignore_ascii_case(kind)) {
                let is_exact = &**spelling == kind;
                let priority = (is_exact && is_games_component, !entry.is_component(), is_exact);
                if best.is_none_or(|(best_priority, _, _)| priority > best_priority) {
                    best = Some((priority, index, spelling));
                }
            }
        }
        best.map(|(_, index, spelling)| (index, spelling))
    }
}

/// Loads a registered component from a row that bears its name.
pub(crate) struct ComponentRows {
    pub(crate) name: String,
    pub(crate) column: Rc<dyn Column>,
}

impl ComponentRows {
    fn load(&self, data: &Value, reader: &Reader) -> Result<ColumnCopy, ValueError> {
        let loaded = self.column.load(std::slice::from_ref(data), reader);
        // A component with no named fields, such as `Health(f32)`, is written `{"type": "Health", "value": 3}`.
        if loaded.is_err()
            && let Some(value) = data.get("value")
            && let Ok(unnamed) = self.column.load(std::slice::from_ref(value), reader)
        {
            return Ok(unnamed);
        }
        loaded
    }
}

impl Handler for ComponentRows {
    fn types(&self) -> Vec<&str> {
        vec![&self.name]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        // With no new row, one has just been detached and its component removed, so the old ones are applied again.
        let only_old = rows.iter().all(|row| !row.is_new());
        for row in rows.iter_mut().filter(|row| only_old || row.is_new()) {
            if let Some(loaded) = row.parse_with(sim, |data, reader| self.load(data, reader)) {
                self.column.set(&mut sim.world, entity, loaded);
            }
        }
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, _: &Attachment) {
        if sim.is_alive(entity) {
            self.column.remove(&mut sim.world, entity);
        }
    }

    fn files(&self, _: &Row) -> Vec<String> {
        Vec::new()
    }
}
