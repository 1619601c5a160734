//! Saved states, and how those of an earlier version of a game are brought up to date.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Value, ValueError};
use tickstone_sim::Sim;

/// In a saved state: how many of the game's migrations there were when it was written. Absent for none.
const COUNT: &str = "migrations";
const ROWS: &str = "tickstone.Attachments";

/// One change to a game's own components, resources or events, which [`Game::migrate`](crate::Game::migrate) makes to
/// the saves and recordings that were written before it.
///
/// ```
/// use tickstone::Migration;
/// use tickstone::prelude::*;
///
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Health { points: f32 }
///
/// let game = Game::new()
///     .component::<Health>("Health")
///     .migrate(Migration::rename("Hearts", "Health"))
///     .migrate(Migration::convert("Health", |hearts: u8| Health { points: f32::from(hearts) * 20.0 }));
/// ```
#[derive(Clone)]
pub struct Migration {
    name: String,
    change: Change,
}

type Conversion = dyn Fn(&Value) -> Result<Value, ValueError>;

#[derive(Clone)]
enum Change {
    Rename(String),
    Remove,
    Convert(Rc<Conversion>),
}

/// A game's migrations, oldest first; a service.
pub(crate) struct Migrations(pub(crate) Vec<Migration>);

/// The parts of a saved state that hold the game's own types.
#[derive(Serialize, Deserialize)]
struct Parts {
    resources: BTreeMap<String, Value>,
    tables: Vec<Table>,
}

#[derive(Serialize, Deserialize)]
struct Table {
    entities: Vec<Value>,
    components: BTreeMap<String, Vec<Value>>,
}

impl Migration {
    /// What was registered as `old` is now registered as `new`.
    pub fn rename(old: &str, new: &str) -> Self {
        Self { name: old.to_owned(), change: Change::Rename(new.to_owned()) }
    }

    /// The game no longer has what was registered as `name`. Its entities stay, without it.
    pub fn remove(name: &str) -> Self {
        Self { name: name.to_owned(), change: Change::Remove }
    }

    /// Each saved value of `name` is read as an `Old`, and replaced by what `convert` makes of it.
    pub fn convert<Old: DeserializeOwned, New: Serialize>(name: &str, convert: impl Fn(Old) -> New + 'static) -> Self {
        let convert = move |saved: &Value| Value::of(&convert(saved.to()?));
        Self { name: name.to_owned(), change: Change::Convert(Rc::new(convert)) }
    }

    fn apply(&self, parts: &mut Parts) -> Result<(), ValueError> {
        let (name, queue) = (&*self.name, queue_of(&self.name));
        match &self.change {
            Change::Rename(new) => {
                rekey(&mut parts.resources, name, new)?;
                rekey(&mut parts.resources, &queue, &queue_of(new))?;
                for table in parts.tables.iter_mut().filter(|table| table.components.contains_key(name)) {
                    rekey(&mut table.components, name, new)?;
                    for row in table.rows().flatten().filter(|row| is_row_of(row, name)) {
                        set(row, "kind", new.as_str().into());
                    }
                }
            }
            Change::Remove => {
                parts.resources.retain(|key, _| key != name && *key != queue);
                for table in &mut parts.tables {
                    if table.components.remove(name).is_some() {
                        table.rows().for_each(|rows| rows.retain(|row| !is_row_of(row, name)));
                    }
                }
            }
            Change::Convert(convert) => {
                let columns = parts.tables.iter_mut().filter_map(|table| table.components.get_mut(name));
                for saved in columns.flatten().chain(parts.resources.get_mut(name)) {
                    *saved = convert(saved)?;
                }
                // Each event stands after the moment at which it was emitted.
                let events = parts.resources.get_mut(&queue).and_then(items).into_iter().flatten();
                for saved in events.filter_map(|event| items(event)?.last_mut()) {
                    *saved = convert(saved)?;
                }
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Migration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match &self.change {
            Change::Rename(new) => write!(f, "Migration::rename({name:?}, {new:?})"),
            Change::Remove => write!(f, "Migration::remove({name:?})"),
            Change::Convert(_) => write!(f, "Migration::convert({name:?}, ..)"),
        }
    }
}

impl Parts {
    /// A world has one table for each set of components, and a migration may have left two with the same.
    fn merge_tables(&mut self) {
        for table in std::mem::take(&mut self.tables) {
            match self.tables.iter_mut().find(|earlier| earlier.components.keys().eq(table.components.keys())) {
                Some(earlier) => {
                    earlier.entities.extend(table.entities);
                    let columns = earlier.components.values_mut().zip(table.components.into_values());
                    columns.for_each(|(column, more)| column.extend(more));
                }
                None => self.tables.push(table),
            }
        }
    }
}

impl Table {
    /// The attachment rows of each entity.
    fn rows(&mut self) -> impl Iterator<Item = &mut Vec<Value>> {
        self.components.get_mut(ROWS).into_iter().flatten().filter_map(items)
    }
}

/// The resource in which events of this name wait.
fn queue_of(event: &str) -> String {
    format!("{event} events")
}

fn is_row_of(row: &Value, component: &str) -> bool {
    row.get("kind").and_then(Value::as_str) == Some(component)
}

fn items(list: &mut Value) -> Option<&mut Vec<Value>> {
    if let Value::List(items) = list { Some(items) } else { None }
}

fn set(map: &mut Value, key: &str, value: Value) {
    if let Value::Map(map) = map {
        map.insert(key.into(), value);
    }
}

fn rekey<T>(map: &mut BTreeMap<String, T>, old: &str, new: &str) -> Result<(), ValueError> {
    match map.remove(old).and_then(|saved| map.insert(new.to_owned(), saved)) {
        Some(_) => Err(ValueError::new(format!("it has a \"{new}\" already"))),
        None => Ok(()),
    }
}

/// The state as a file holds it.
pub(crate) fn save_state(sim: &Sim) -> Result<Value, Diagnostic> {
    let (mut state, count) = (sim.save()?, sim.service::<Migrations>().0.len() as u64);
    if count > 0 {
        set(&mut state, COUNT, count.into());
    }
    Ok(state)
}

/// Loads what [`save_state`] gave, in this version of the game or an earlier one. A failure changes nothing.
pub(crate) fn load_state(sim: &mut Sim, state: &Value) -> Result<(), Diagnostic> {
    let (all, done) = (&sim.service::<Migrations>().0, state.get(COUNT).map_or(Ok(0), Value::to::<usize>)?);
    let loaded = match all.get(done..) {
        Some([]) => sim.load(state),
        Some(due) => sim.load(&migrated(state, due)?),
        None => {
            return Err(Diagnostic::error("this was saved by a newer version of the game")
                .note(format!("that version had {done} migrations, and this one has {}", all.len()))
                .help("update the game"));
        }
    };
    loaded.map_err(|misfit| {
        misfit.help("give a new field `#[serde(default)]`; for any other change to a type, use `Game::migrate`")
    })
}

fn migrated(state: &Value, due: &[Migration]) -> Result<Value, Diagnostic> {
    let mut parts: Parts = state.to()?;
    for migration in due {
        migration.apply(&mut parts).map_err(|error| {
            Diagnostic::error(format!("`{migration:?}` does not fit the saved game: {error}"))
                .help("a migration must describe the game as the one before it leaves it")
        })?;
        parts.merge_tables();
    }
    let mut state = state.clone();
    set(&mut state, "resources", Value::of(&parts.resources)?);
    set(&mut state, "tables", Value::of(&parts.tables)?);
    Ok(state)
}
