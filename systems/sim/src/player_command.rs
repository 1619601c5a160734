//! What a player asks of the game: a name and a payload, which come through the journal with their sender.
//!
//! A command may come from another machine or a file, so nothing in it is trusted. Whether one is dropped depends only
//! on the journal and the state, and is therefore the same on every machine.

use std::any::{TypeId, type_name};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Reader, Severity, Value, ValueError, json_schema};

use crate::command_type::CommandType;
use crate::resources::unregistered;
use crate::{Command, MAX_PLAYERS, Reach, Registry, Sim, State};

/// The name in the journal of every player's command.
const KIND: &str = "player command";

const MAX_NAME_BYTES: usize = 64;
/// How many lists and maps may lie inside each other.
const MAX_NESTING: usize = 16;
/// What a command counts beside its name and payload: the most that it takes to mark where they end.
const FRAMING_BYTES: usize = 6;

/// The event of a command that has been accepted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerCommand {
    /// The sender.
    pub player: u8,
    /// What is asked for.
    pub name: Arc<str>,
    /// The details.
    pub payload: Value,
}

impl PlayerCommand {
    /// The most that one command may [`measure`](Self::measure).
    pub const MAX_BYTES: usize = 8 << 10;

    /// The command that `command` carries, if it is a player's.
    pub fn from_command(command: &Command) -> Option<Self> {
        match command {
            Command::Custom { kind, data } if &**kind == KIND => Self::from_data(data),
            _ => None,
        }
    }

    fn from_data(data: &Value) -> Option<Self> {
        let [player, Value::Text(name), payload] = data.as_list()? else { return None };
        Some(Self { player: player.as_i64()?.try_into().ok()?, name: name.clone(), payload: payload.clone() })
    }

    /// Its size in bytes. It fails if the command is too large or too deep, or has no proper name.
    pub fn measure(&self) -> Result<usize, Diagnostic> {
        let name = &self.name;
        if name.is_empty() || name.len() > MAX_NAME_BYTES {
            let problem = Diagnostic::error(format!("a command's name has {} bytes", name.len()));
            return Err(problem.help(format!("use from 1 to {MAX_NAME_BYTES}, and put any data in the payload")));
        }
        if is_deeper_than(&self.payload, MAX_NESTING) {
            let problem = Diagnostic::error(format!("the command \"{name}\" is nested more than {MAX_NESTING} deep"));
            return Err(problem.help("flatten its payload"));
        }
        let bytes = FRAMING_BYTES + name.len() + self.payload.to_bytes().len();
        if bytes > Self::MAX_BYTES {
            let problem = format!("the command \"{name}\" has {bytes} bytes, and the limit is {}", Self::MAX_BYTES);
            return Err(
                Diagnostic::error(problem).help("send what the player chose, and let the game work out the rest")
            );
        }
        Ok(bytes)
    }
}

fn is_deeper_than(value: &Value, levels: usize) -> bool {
    match value {
        Value::List(items) => levels == 0 || items.iter().any(|item| is_deeper_than(item, levels - 1)),
        Value::Map(map) => levels == 0 || map.values().any(|item| is_deeper_than(item, levels - 1)),
        _ => false,
    }
}

impl From<PlayerCommand> for Command {
    fn from(command: PlayerCommand) -> Self {
        Self::custom(KIND, vec![command.player.into(), command.name.into(), command.payload])
    }
}

impl Command {
    /// A player's command, as local code sends one. A test can queue it for any player.
    pub fn player_command(player: u8, name: &str, payload: impl Into<Value>) -> Self {
        PlayerCommand { player, name: name.into(), payload: payload.into() }.into()
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.event::<PlayerCommand>("PlayerCommand").command(KIND, |sim, data| {
        let Some(command) = PlayerCommand::from_data(data) else {
            return Err(Diagnostic::warning("a player's command is damaged, and is dropped"));
        };
        let sender = command.player;
        if let Err(refusal) = sim.receive_command(command) {
            let note = format!("the command is from player {sender}, and is dropped");
            sim.report_once(refusal.with_severity(Severity::Warning).note(note));
        }
        Ok(())
    });
}

impl Registry {
    /// Makes `T` the type of the players' commands of this name, for [`Sim::commands`].
    pub fn player_command<T: State>(&mut self, name: &str) -> &mut Self {
        let normalise = |payload: &Value, reader: &Reader| T::load(payload, reader)?.save();
        self.add_command_type(CommandType { id: TypeId::of::<T>(), name: name.into(), normalise }, type_name::<T>())
    }

    fn add_command_type(&mut self, new: CommandType, rust_name: &str) -> &mut Self {
        match self.command_types.iter().find(|known| known.id == new.id || known.name == new.name) {
            None => self.command_types.push(new),
            Some(known) if known.id == new.id && known.name == new.name => {}
            Some(known) => {
                let problem =
                    format!("`{rust_name}` cannot be the command \"{}\": \"{}\" is taken", new.name, known.name);
                self.problems.push(Diagnostic::error(problem).help("register each type once, under a name of its own"));
            }
        }
        self
    }

    /// The names of the commands that have a type.
    #[doc(hidden)]
    pub fn command_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.command_types.iter().map(|known| &*known.name)
    }

    /// Each of those names, with the JSON Schema of its type.
    #[doc(hidden)]
    pub fn command_shapes(&self) -> Vec<(Arc<str>, Value)> {
        let mut shapes = Vec::new();
        for known in &self.command_types {
            shapes.push((known.name.clone(), json_schema(|value| drop((known.normalise)(&value, &Reader::new())))));
        }
        shapes
    }

    /// The name of the commands of type `T`.
    ///
    /// # Panics
    /// If there are none.
    #[doc(hidden)]
    #[track_caller]
    pub fn command_name<T: 'static>(&self) -> &str {
        match self.command_types.iter().find(|known| known.id == TypeId::of::<T>()) {
            Some(known) => &known.name,
            None => unregistered::<T>("player_command"),
        }
    }
}

impl Sim {
    /// The players' commands of this tick, each after its sender, in the order of the journal. Between ticks: those of
    /// the last tick.
    ///
    /// A system that a pause skips misses them, as it does events. One in [`Stage::Late`](crate::Stage::Late) does not.
    ///
    /// # Panics
    /// If `T` was never registered as a player's command.
    #[track_caller]
    pub fn commands<T: State>(&self) -> Vec<(u8, T)> {
        let name = self.registry.command_name::<T>();
        let mut commands = Vec::new();
        for command in self.events::<PlayerCommand>() {
            // A `T` wrote the payload, so it loads.
            if *command.name == *name
                && let Ok(value) = T::load(&command.payload, &Reader::new())
            {
                commands.push((command.player, value));
            }
        }
        commands
    }

    /// `payload` as the type of the command `name` writes it; `None` if that has no type. It fails if the payload does
    /// not fit, or names a file that a script could not.
    #[doc(hidden)]
    pub fn fit_command(&self, name: &str, payload: &Value) -> Result<Option<Value>, Diagnostic> {
        let Some(known) = self.registry.command_types.iter().find(|known| *known.name == *name) else {
            return Ok(None);
        };
        let misfit = |error: ValueError| {
            let problem = Diagnostic::error(format!("the command \"{name}\" does not fit its type: {error}"));
            problem.help("give it the fields of the type that the game registered under that name")
        };

        // An input list cannot know an entity's handle, so it gives an id.
        let find = |id: &str| self.find(id).ok_or_else(|| ValueError::new(format!("no entity has the id \"{id}\"")));
        let reader = Reader::with_entities(&find).listing_paths();
        let fitted = (known.normalise)(payload, &reader).map_err(misfit)?;
        let paths = reader.take_paths();
        if let Some(unknown_field) = reader.into_warnings().into_iter().next() {
            return Err(misfit(unknown_field));
        }
        self.check_paths(&Reach::default(), "", &paths)?;
        Ok(Some(fitted))
    }

    fn receive_command(&mut self, mut command: PlayerCommand) -> Result<(), Diagnostic> {
        let Some(quota) = self.command_quotas.get_mut(usize::from(command.player)) else {
            return Err(Diagnostic::error(format!("players are numbered from 0 to {}", MAX_PLAYERS - 1)));
        };
        quota.spend(command.measure()?)?;
        if let Some(fitted) = self.fit_command(&command.name, &command.payload)? {
            command.payload = fitted;
        }
        self.emit(command);
        Ok(())
    }
}
