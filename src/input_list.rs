use std::path::Path;
use std::sync::Arc;

use glam::Vec2;
use serde::Deserialize;
use tickstone_sim::{Command, Diagnostic, Document, InputChange, MAX_PLAYERS, Sim, Value, ValuePath};

/// Input written ahead of time, as `--input` takes it. A value holds until the next change.
///
/// ```json
/// [{"tick": 0, "action": "Move", "value": [0, 1]}, {"tick": 30, "action": "Jump", "value": 1, "player": 0}]
/// ```
#[derive(Clone, Debug, Default)]
pub struct InputList {
    /// In order of their ticks, and within a tick as written.
    changes: Vec<Entry>,
    warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
struct Entry {
    tick: u64,
    change: InputChange,
    /// If not, it is for player 0, or in a network game for whoever plays the list.
    names_player: bool,
}

#[derive(Deserialize)]
struct Written {
    tick: u64,
    action: Arc<str>,
    value: Value,
    player: Option<u8>,
}

impl InputList {
    /// Reads a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        Self::parse(&path.as_ref().display().to_string(), &crate::content::read_file(path.as_ref(), "input list")?)
    }

    /// Reads JSON. `file` only names it in diagnostics.
    pub fn parse(file: &str, json: &[u8]) -> Result<Self, Diagnostic> {
        let (document, mut list) = (Document::parse(file, json)?, Self::default());
        for (index, written) in document.read::<Vec<Written>>(&mut list.warnings)?.into_iter().enumerate() {
            let refuse = |field: &str, problem: String, help: &str| {
                document.locate(&ValuePath::default().then(index).then(field), Diagnostic::error(problem).help(help))
            };
            let Written { tick, action, value, player } = written;
            let (names_player, player) = (player.is_some(), player.unwrap_or(0));
            let number = value.to::<f32>().ok().or(value.as_bool().map(f32::from));
            let value = number.map(|x| Vec2::new(x, 0.0)).or(value.to().ok()).ok_or_else(|| {
                refuse("value", format!("{value} is not a value for an action"), "write a number, or two as [x, y]")
            })?;
            if player >= MAX_PLAYERS {
                let help = format!("players are numbered from 0 to {}", MAX_PLAYERS - 1);
                return Err(refuse("player", format!("there is no player {player}"), &help));
            }
            list.changes.push(Entry { tick, change: InputChange { player, action, value }, names_player });
        }
        list.changes.sort_by_key(|entry| entry.tick);
        Ok(list)
    }

    /// The same list, with one more change of an action of player 0.
    pub fn with(mut self, tick: u64, action: &str, value: impl Into<Vec2>) -> Self {
        let place = self.changes.partition_point(|earlier| earlier.tick <= tick);
        let change = InputChange { player: 0, action: action.into(), value: value.into() };
        self.changes.insert(place, Entry { tick, change, names_player: false });
        self
    }

    /// The commands for the tick that `sim` is about to run.
    pub fn commands(&self, sim: &Sim) -> Vec<Command> {
        self.at(sim.time.tick).map(|entry| Command::Input(entry.change.clone())).collect()
    }

    /// What one peer of a network game does in `tick`.
    pub(crate) fn changes_of(&self, player: u8, tick: u64) -> impl Iterator<Item = &InputChange> {
        self.at(tick)
            .filter(move |entry| !entry.names_player || entry.change.player == player)
            .map(|entry| &entry.change)
    }

    fn at(&self, tick: u64) -> impl Iterator<Item = &Entry> {
        let first = self.changes.partition_point(|entry| entry.tick < tick);
        self.changes[first..].iter().take_while(move |entry| entry.tick == tick)
    }

    /// The number of ticks that it takes to make every change.
    pub fn ticks(&self) -> u64 {
        self.changes.last().map_or(0, |entry| entry.tick.saturating_add(1))
    }

    /// The file's misspelt fields.
    pub(crate) fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// One more than the highest player's number.
    pub(crate) fn players(&self) -> u8 {
        self.changes.iter().map(|entry| entry.change.player + 1).max().unwrap_or(1)
    }
}
