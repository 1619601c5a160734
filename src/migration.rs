//! Bringing the saved states of an earlier version of a game up to date.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Value, ValueError};

/// The saved name of the component that holds an entity's attachment rows.
const ATTACHMENTS: &str = "tickstone.Attachments";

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
#[doc(alias("upgrade", "save version"))]
pub struct Migration {
    /// The registered name of the type that changed.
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

/// The service that holds a game's migrations, oldest first.
pub(crate) struct Migrations(pub(crate) Vec<Migration>);

/// The parts of a saved state that hold the game's own types.
#[derive(Deserialize)]
struct SavedData {
    resources: BTreeMap<String, Value>,
    tables: Vec<SavedTable>,
}

/// The entities that have one set of components, with a column of values for each component.
#[derive(Serialize, Deserialize)]
struct SavedTable {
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

/// Returns a copy of a saved state with `migrations` applied in order.
pub(crate) fn migrate(state: &Value, migrations: &[Migration]) -> Result<Value, Diagnostic> {
    let mut data: SavedData = state.to()?;
    for migration in migrations {
        if let Err(error) = data.apply(migration) {
            return Err(Diagnostic::error(format!("`{migration:?}` does not fit the saved game: {error}"))
                .help("a migration must describe the game as the one before it leaves it"));
        }
        data.merge_tables();
    }

    let mut state = state.clone();
    set_field(&mut state, "resources", Value::of(&data.resources)?);
    set_field(&mut state, "tables", Value::of(&data.tables)?);
    Ok(state)
}

impl SavedData {
    /// A migration does not say whether it names a component, a resource or an event, so all three are tried.
    fn apply(&mut self, migration: &Migration) -> Result<(), ValueError> {
        match &migration.change {
            Change::Rename(new) => self.rename(&migration.name, new)?,
            Change::Remove => self.remove(&migration.name),
            Change::Convert(convert) => self.convert(&migration.name, &**convert)?,
        }
        Ok(())
    }

    fn rename(&mut self, old: &str, new: &str) -> Result<(), ValueError> {
        rename_key(&mut self.resources, old, new)?;
        rename_key(&mut self.resources, &event_queue_name(old), &event_queue_name(new))?;

        for table in &mut self.tables {
            if !table.components.contains_key(old) {
                continue;
            }
            rename_key(&mut table.components, old, new)?;

            // The level's row that added the component names it too.
            for rows in table.attachment_lists() {
                for row in rows {
                    if is_row_of(row, old) {
                        set_field(row, "kind", new.into());
                    }
                }
            }
        }
        Ok(())
    }

    fn remove(&mut self, name: &str) {
        self.resources.remove(name);
        self.resources.remove(&event_queue_name(name));

        for table in &mut self.tables {
            if table.components.remove(name).is_some() {
                for rows in table.attachment_lists() {
                    rows.retain(|row| !is_row_of(row, name));
                }
            }
        }
    }

    fn convert(&mut self, name: &str, convert: &Conversion) -> Result<(), ValueError> {
        for table in &mut self.tables {
            if let Some(column) = table.components.get_mut(name) {
                for component in column {
                    *component = convert(component)?;
                }
            }
        }

        if let Some(resource) = self.resources.get_mut(name) {
            *resource = convert(resource)?;
        }

        if let Some(Value::List(queue)) = self.resources.get_mut(&event_queue_name(name)) {
            for entry in queue {
                // An entry is a list: when the event was emitted, and then the event.
                if let Value::List(parts) = entry
                    && let Some(event) = parts.last_mut()
                {
                    *event = convert(event)?;
                }
            }
        }
        Ok(())
    }

    /// A world has one table for each set of components, and a migration may have left two with the same set.
    fn merge_tables(&mut self) {
        for table in std::mem::take(&mut self.tables) {
            let same = self.tables.iter_mut().find(|earlier| earlier.components.keys().eq(table.components.keys()));
            let Some(earlier) = same else {
                self.tables.push(table);
                continue;
            };
            earlier.entities.extend(table.entities);
            for (column, more) in earlier.components.values_mut().zip(table.components.into_values()) {
                column.extend(more);
            }
        }
    }
}

impl SavedTable {
    /// The list of attachment rows of each entity.
    fn attachment_lists(&mut self) -> Vec<&mut Vec<Value>> {
        let Some(column) = self.components.get_mut(ATTACHMENTS) else { return Vec::new() };
        let mut lists = Vec::new();
        for attachments in column {
            if let Value::List(rows) = attachments {
                lists.push(rows);
            }
        }
        lists
    }
}

/// The name of the resource in which events of this name wait.
fn event_queue_name(event: &str) -> String {
    format!("{event} events")
}

fn is_row_of(row: &Value, component: &str) -> bool {
    row.get("kind").and_then(Value::as_str) == Some(component)
}

fn set_field(map: &mut Value, key: &str, value: Value) {
    if let Value::Map(map) = map {
        map.insert(key.into(), value);
    }
}

fn rename_key<T>(map: &mut BTreeMap<String, T>, old: &str, new: &str) -> Result<(), ValueError> {
    let Some(saved) = map.remove(old) else { return Ok(()) };
    if map.insert(new.to_owned(), saved).is_some() {
        return Err(ValueError::new(format!("it has a \"{new}\" already")));
    }
    Ok(())
}
