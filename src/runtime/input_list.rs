//! Input that is written ahead of time, for tests and for runs with no window.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use glam::Vec2;
use serde::Deserialize;
use tickstone_data::{Diagnostic, Document, Value, ValuePath};
use tickstone_sim::{Command, InputChange, MAX_PLAYERS, Sim};

use super::read_file::{read_file, too_large};

/// About 300,000 changes.
const MAX_BYTES: u64 = 16 << 20;

/// Input written ahead of time, as `--input` takes it. A value holds until the next change.
///
/// ```json
/// [{"tick": 0, "action": "Move", "value": [0, 1]}, {"tick": 30, "action": "Jump", "value": 1, "player": 0}]
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias("scripted input", "input sequence"))]
pub struct InputList {
    /// In order of their ticks, and within a tick as written.
    changes: Vec<Entry>,
    warnings: Vec<Diagnostic>,
    /// Lets a warning point at an action that the game turns out not to have.
    source: Option<Arc<Source>>,
}

#[derive(Debug)]
struct Source {
    document: Document,
    /// For each action, the index of the first change that names it.
    first_uses: BTreeMap<Arc<str>, usize>,
}

#[derive(Clone, Debug)]
struct Entry {
    tick: u64,
    change: InputChange,
    /// A change that names no player is for player 0, or in a network game for whoever plays the list.
    names_player: bool,
}

/// An [`Entry`] as the file has it.
#[derive(Deserialize)]
struct Written {
    tick: u64,
    action: Arc<str>,
    value: Value,
    player: Option<u8>,
}

impl InputList {
    /// Reads a file of up to 16 MiB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        Self::from_json(path, &read_file(path, "input list", MAX_BYTES)?)
    }

    /// Reads JSON. `file` only names it in diagnostics.
    pub fn parse(file: impl AsRef<Path>, json: &[u8]) -> Result<Self, Diagnostic> {
        Self::from_json(file.as_ref(), json)
    }

    fn from_json(file: &Path, json: &[u8]) -> Result<Self, Diagnostic> {
        let file = file.display().to_string();
        if json.len() as u64 > MAX_BYTES {
            return Err(too_large("input list", MAX_BYTES).in_file(file));
        }
        let document = Document::parse(&file, json)?;
        let mut warnings = Vec::new();
        let entries: Vec<Written> = document.read(&mut warnings)?;

        let mut changes = Vec::new();
        let mut first_uses = BTreeMap::new();
        for (index, written) in entries.into_iter().enumerate() {
            let Some(value) = action_value(&written.value) else {
                let problem = Diagnostic::error(format!("{} is not a value for an action", written.value))
                    .help("write a number, or two as [x, y]");
                return Err(locate(&document, index, "value", problem));
            };
            let player = written.player.unwrap_or(0);
            if player >= MAX_PLAYERS {
                let problem = Diagnostic::error(format!("there is no player {player}"))
                    .help(format!("players are numbered from 0 to {}", MAX_PLAYERS - 1));
                return Err(locate(&document, index, "player", problem));
            }

            first_uses.entry(written.action.clone()).or_insert(index);
            let change = InputChange { player, action: written.action, value };
            changes.push(Entry { tick: written.tick, change, names_player: written.player.is_some() });
        }
        changes.sort_by_key(|entry| entry.tick);

        // A list that a program wrote has the same mistake in every change, so report each mistake once.
        let mut seen = BTreeSet::new();
        warnings.retain(|warning| seen.insert(warning.message().to_owned()));

        Ok(Self { changes, warnings, source: Some(Arc::new(Source { document, first_uses })) })
    }

    /// The same list, with one more change of an action of player 0. A button or an axis uses only `x`.
    #[must_use]
    pub fn with(mut self, tick: u64, action: &str, value: impl Into<Vec2>) -> Self {
        let index = self.changes.partition_point(|earlier| earlier.tick <= tick);
        let change = InputChange { player: 0, action: action.into(), value: value.into() };
        self.changes.insert(index, Entry { tick, change, names_player: false });
        self
    }

    /// The commands for the tick that `sim` is about to run. An action that the game lacks is a warning in its output.
    pub fn commands(&self, sim: &Sim) -> Vec<Command> {
        let mut commands = Vec::new();
        for entry in self.entries_at(sim.time.tick) {
            if self.check_action(&entry.change.action, sim) {
                commands.push(Command::Input(entry.change.clone()));
            }
        }
        commands
    }

    /// The number of ticks that it takes to make every change.
    pub fn ticks(&self) -> u64 {
        self.changes.last().map_or(0, |entry| entry.tick.saturating_add(1))
    }

    /// Says whether the game has the action, and warns if not.
    pub(crate) fn check_action(&self, action: &str, sim: &Sim) -> bool {
        if sim.input.has_action(action) {
            return true;
        }
        let mut warning = sim.input.unknown_action(action);
        if let Some(source) = &self.source
            && let Some(&index) = source.first_uses.get(action)
        {
            warning = locate(&source.document, index, "action", warning);
        }
        sim.report_once(warning);
        false
    }

    /// What one peer of a network game does in `tick`.
    pub(crate) fn changes_of(&self, player: u8, tick: u64) -> impl Iterator<Item = &InputChange> {
        self.entries_at(tick)
            .iter()
            .filter(move |entry| !entry.names_player || entry.change.player == player)
            .map(|entry| &entry.change)
    }

    fn entries_at(&self, tick: u64) -> &[Entry] {
        let start = self.changes.partition_point(|entry| entry.tick < tick);
        let end = self.changes.partition_point(|entry| entry.tick <= tick);
        &self.changes[start..end]
    }

    /// Warnings about the file's misspelt fields.
    pub(crate) fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// One more than the highest player's number.
    pub(crate) fn players(&self) -> u8 {
        self.changes.iter().map(|entry| entry.change.player + 1).max().unwrap_or(1)
    }
}

/// Reads a number, a boolean or a pair of numbers.
fn action_value(value: &Value) -> Option<Vec2> {
    if let Ok(number) = value.to::<f32>() {
        return Some(Vec2::new(number, 0.0));
    }
    if let Some(is_pressed) = value.as_bool() {
        return Some(Vec2::new(f32::from(is_pressed), 0.0));
    }
    value.to().ok()
}

/// Points `problem` at a field of the change that has this index in the file.
fn locate(document: &Document, index: usize, field: &str, problem: Diagnostic) -> Diagnostic {
    document.locate(&ValuePath::default().then(index).then(field), problem)
}
