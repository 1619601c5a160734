//! A game as a self-describing value, keyed by name, so that it outlives changes to the program's types.

use std::collections::BTreeSet;
use std::sync::Arc;

use hecs::Entity;
use serde::Deserialize;
use tickstone_data::{Diagnostic, Map, Reader, Severity, Value, ValueError, json_schema};

use crate::registry::ENGINE_PREFIX;
use crate::resources::Resources;
use crate::snapshot::{CopiedColumn, Table};
use crate::{Registry, Sim, Snapshot};

#[derive(Deserialize)]
struct SavedTable {
    entities: Vec<Entity>,
    components: indexmap::IndexMap<Arc<str>, Vec<Value>>,
}

/// A save as far as it has been made.
#[derive(Default)]
struct SavedPieces {
    slots_done: usize,
    resources: Map,
    /// The columns of each archetype that is done, and those so far of the next.
    tables: Vec<Map>,
    columns: Map,
}

/// What [`Sim::save`] would give, made a resource or a column at a time while the game goes on.
pub struct GradualSave {
    frozen: Sim,
    pieces: SavedPieces,
}

impl GradualSave {
    /// It costs a snapshot and a restore.
    pub fn begin(sim: &Sim) -> Result<Self, Diagnostic> {
        let mut frozen = Sim::new(sim.registry.clone(), 0);
        frozen.take_state(&sim.snapshot()?);
        Ok(Self { frozen, pieces: SavedPieces::default() })
    }

    /// Saves the next piece, and returns the whole after the last.
    pub fn step(&mut self) -> Result<Option<Value>, Diagnostic> {
        if self.frozen.save_next_piece(&mut self.pieces)? {
            return Ok(None);
        }
        Ok(Some(self.frozen.join_pieces(std::mem::take(&mut self.pieces))))
    }
}

impl Sim {
    /// The whole state, for [`load`](Self::load).
    #[doc(hidden)]
    pub fn save(&self) -> Result<Value, Diagnostic> {
        self.check_registered()?;
        let mut pieces = SavedPieces::default();
        while self.save_next_piece(&mut pieces)? {}
        Ok(self.join_pieces(pieces))
    }

    /// Saves one more resource or column, or says that none is left.
    fn save_next_piece(&self, pieces: &mut SavedPieces) -> Result<bool, Diagnostic> {
        let failed = |key: &str, error: ValueError| {
            let error = error.inside(key.trim_start_matches(ENGINE_PREFIX));
            Diagnostic::error(format!("the game cannot be saved: {error}"))
        };
        if let Some(slot) = self.resources.slots.get(pieces.slots_done) {
            pieces.slots_done += 1;
            if !slot.is_left_out_of_saves() {
                let value = slot.value.to_saved().map_err(|error| failed(&slot.key, error))?;
                pieces.resources.insert(slot.key.clone(), value);
            }
            return Ok(true);
        }

        let Some(archetype) = self.world.archetypes().nth(pieces.tables.len()) else { return Ok(false) };
        match self.registry.components_of(archetype).nth(pieces.columns.len()) {
            Some(component) => {
                let values = component.column.save(archetype).map_err(|error| failed(&component.key, error))?;
                pieces.columns.insert(component.key.clone(), values.into());
            }
            None => pieces.tables.push(std::mem::take(&mut pieces.columns)),
        }
        Ok(true)
    }

    fn join_pieces(&self, pieces: SavedPieces) -> Value {
        // A table for each archetype, empty ones too: query order depends on them. The query visits them in the same order.
        let mut entities = self.world.query::<Entity>();
        let mut entities = entities.iter();
        let mut tables = Vec::new();
        for (archetype, components) in self.world.archetypes().zip(pieces.tables) {
            let handles = Value::list(entities.by_ref().take(archetype.len() as usize));
            tables.push(Value::map([("entities", handles), ("components", components.into())]));
        }

        let mut saved = self.save_core();
        saved.insert("resources".into(), pieces.resources.into());
        saved.insert("tables".into(), tables.into());
        saved.insert("free".into(), Value::list(self.world.freelist()));
        saved.into()
    }

    /// The state that is neither a component nor a resource.
    pub(crate) fn save_core(&self) -> Map {
        let parts = [("time", Value::of(&self.time)), ("rng", Value::of(&self.rng)), ("input", Value::of(&self.input))];
        parts.into_iter().map(|(name, value)| (name.into(), value.expect("these types always serialise"))).collect()
    }

    /// Becomes the game that [`save`](Self::save) described. A failure changes nothing.
    ///
    /// A resource that the save lacks starts as registered, and a field that it lacks takes its `#[serde(default)]`.
    #[doc(hidden)]
    pub fn load(&mut self, saved: &Value) -> Result<(), Diagnostic> {
        let reader = Reader::new();
        let snapshot = self.read_snapshot(saved, &reader).map_err(|error| {
            let problem = error.to_diagnostic();
            let help = "if a type has gained a field since, give it `#[serde(default)]`; if one was renamed, register it under its old name";
            Diagnostic::error(format!("the saved game does not fit this program: {}", problem.message()))
                .context(error.path().to_string())
                .help(help)
        })?;
        for dropped in reader.into_warnings() {
            self.report_once(
                dropped.to_diagnostic().with_severity(Severity::Warning).note("the saved value is dropped"),
            );
        }
        self.restore(&snapshot);
        Ok(())
    }

    fn read_snapshot(&self, saved: &Value, reader: &Reader) -> Result<Snapshot, ValueError> {
        fn part<T: serde::de::DeserializeOwned>(saved: &Value, name: &str) -> Result<T, ValueError> {
            saved.get(name).unwrap_or(&Value::Null).to().map_err(|error| error.inside(name))
        }
        let mut snapshot = Snapshot {
            time: part(saved, "time")?,
            input: part(saved, "input")?,
            rng: part(saved, "rng")?,
            resources: Resources::new(self.registry.resources.clone()).slots,
            entities: Vec::new(),
            freelist: part(saved, "free")?,
            tables: Vec::new(),
        };
        // A save is outside data. The upper half of the range is left for the ticks that follow.
        if !(0.001..=1.0).contains(&snapshot.time.dt) || snapshot.time.tick > u64::MAX / 2 {
            return Err(ValueError::new("the clock is out of range").inside("time"));
        }
        for (key, value) in &part::<Map>(saved, "resources")? {
            let Some(slot) = snapshot.resources.iter_mut().find(|slot| slot.key == *key) else {
                return Err(ValueError::new(format!("no resource is registered as \"{key}\"")));
            };
            slot.value = slot.value.load_another(value, reader).map_err(|error| error.inside(&**key))?;
        }

        // hecs would merge two tables of the same components, and the world would not match the snapshot.
        let mut combinations = BTreeSet::new();
        for table in part::<Vec<SavedTable>>(saved, "tables")? {
            if !combinations.insert(table.components.keys().cloned().collect::<BTreeSet<_>>()) {
                return Err(ValueError::new("a table is repeated"));
            }
            if let Some(loaded) = self.read_table(&table, reader)? {
                snapshot.tables.push(loaded);
            }
            snapshot.entities.extend(table.entities);
        }
        check_handles(&snapshot)?;
        Ok(snapshot)
    }

    /// `None` for an empty table of a component that the program no longer has.
    fn read_table(&self, saved: &SavedTable, reader: &Reader) -> Result<Option<Table>, ValueError> {
        let mut table = Table { rows: saved.entities.len() as u32, columns: Vec::new() };
        for (key, values) in &saved.components {
            let Some(component) = self.registry.components().find(|component| component.key == *key) else {
                let unknown = ValueError::new(format!("no component is registered as \"{key}\""));
                return if saved.entities.is_empty() { Ok(None) } else { Err(unknown) };
            };
            if values.len() != saved.entities.len() {
                return Err(ValueError::new("the column is not as long as its table").inside(&**key));
            }
            let items = component.column.load(values, reader).map_err(|error| error.inside(&**key))?;
            table.columns.push(CopiedColumn::new(component, items));
        }
        Ok(Some(table))
    }

    /// The names under which a save holds each component and resource.
    #[doc(hidden)]
    pub fn state_keys(&self) -> Vec<Arc<str>> {
        let components = self.registry.components().map(|component| component.key.clone());
        components.chain(self.resources.slots.iter().map(|slot| slot.key.clone())).collect()
    }

    /// Saves and loads only the component or resource with this key: the way to find the one that a save changes.
    #[doc(hidden)]
    pub fn reload_state(&mut self, key: &str) -> Result<(), ValueError> {
        let reader = Reader::new();
        for slot in self.resources.slots.iter_mut().filter(|slot| &*slot.key == key) {
            slot.value = slot.value.load_another(&slot.value.to_saved()?, &reader)?;
        }
        for archetype in self.world.archetypes() {
            for component in self.registry.components_of(archetype).filter(|component| &*component.key == key) {
                let saved = component.column.save(archetype)?;
                let loaded = component.column.load(&saved, &reader)?;
                component.column.copy_in(&loaded, archetype);
            }
        }
        Ok(())
    }
}

impl Registry {
    /// Each component's name in saves, with the JSON Schema of what it loads.
    #[doc(hidden)]
    pub fn component_shapes(&self) -> Vec<(Arc<str>, Value)> {
        let mut shapes = Vec::new();
        for component in self.components() {
            let shape = json_schema(|value| drop(component.column.load(&[value], &Reader::new())));
            shapes.push((component.key.clone(), shape));
        }
        shapes
    }

    /// Each resource's name in saves, with the JSON Schema of what it loads. An event queue has that of one event.
    #[doc(hidden)]
    pub fn resource_shapes(&self) -> Vec<(Arc<str>, Value)> {
        let mut shapes = Vec::new();
        for slot in &self.resources {
            let shape = json_schema(|mut value| {
                if slot.queue.is_some() {
                    // A saved queue is a list of pairs: when the event was emitted, and the event.
                    value = Value::list([Value::list([Value::list([0, 0]), value])]);
                }
                drop(slot.value.load_another(&value, &Reader::new()));
            });
            shapes.push((slot.key.clone(), shape));
        }
        shapes
    }

    /// The name in saves of each resource and event queue.
    #[doc(hidden)]
    pub fn resource_keys(&self) -> impl Iterator<Item = &str> {
        self.resources.iter().map(|slot| &*slot.key)
    }
}

/// hecs trusts a freelist, so the live and the free ids must be exactly 0 to n, each once.
fn check_handles(snapshot: &Snapshot) -> Result<(), ValueError> {
    let mut seen = vec![false; snapshot.entities.len() + snapshot.freelist.len()];
    for entity in snapshot.entities.iter().chain(&snapshot.freelist) {
        match seen.get_mut(entity.id() as usize) {
            Some(is_seen) if !*is_seen => *is_seen = true,
            _ => return Err(ValueError::new(format!("entity {entity:?} is repeated or out of range"))),
        }
    }
    Ok(())
}
