//! Input that is written ahead of time, for tests and for runs with no window.

mod entry;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use glam::Vec2;
use tickstone_data::{Diagnostic, Document, ValuePath};
use tickstone_sim::{Command, InputChange, PlayerCommand, Sim};

use super::read_file::{read_file, too_large};
use crate::local::DeviceEvent;
use entry::{Entry, ListedInput, Written};

/// About 300,000 changes.
const MAX_BYTES: u64 = 16 << 20;

/// Input written ahead of time, as `--input` takes it. A value holds until the next change.
///
/// ```json
/// [{"tick": 0, "action": "Move", "value": [0, 1]}, {"tick": 30, "action": "Jump", "value": 1, "player": 0},
///  {"tick": 40, "pointer": [0.5, 0.5]}, {"tick": 41, "key": "mouse left", "value": 1}, {"tick": 50, "text": "Åsa"},
///  {"tick": 60, "command": "order", "value": {"to": [1, 0, 2]}, "player": 1}]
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
            if let Some(action) = &written.action {
                first_uses.entry(action.clone()).or_insert(index);
            }
            changes.push(written.into_entry().map_err(|(field, problem)| locate(&document, index, field, problem))?);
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
        self.changes.insert(index, Entry { tick, player: None, what: ListedInput::Action(change) });
        self
    }

    /// The commands for the tick that `sim` is about to run. An action that the game lacks is a warning in its output.
    ///
    /// Pointers, keys and text are not commands: [`Session::run_with_input`](crate::Session::run_with_input) plays them.
    pub fn commands(&self, sim: &Sim) -> Vec<Command> {
        let mut commands = Vec::new();
        for entry in self.entries_at(sim.time.tick) {
            match &entry.what {
                ListedInput::Action(change) if self.check_action(&change.action, sim) => {
                    commands.push(Command::Input(change.clone()));
                }
                ListedInput::Command(command) => commands.push(command.clone().into()),
                _ => {}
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

    /// What one player does to their actions in `tick`.
    pub(crate) fn changes_of(&self, player: u8, tick: u64) -> impl Iterator<Item = &InputChange> {
        self.input_of(player, tick).filter_map(|what| match what {
            ListedInput::Action(change) => Some(change),
            _ => None,
        })
    }

    /// The commands that one player sends for `tick`.
    pub(crate) fn commands_of(&self, player: u8, tick: u64) -> Vec<Command> {
        let mut commands = Vec::new();
        for what in self.input_of(player, tick) {
            if let ListedInput::Command(command) = what {
                commands.push(PlayerCommand { player, ..command.clone() }.into());
            }
        }
        commands
    }

    /// What one player does with their devices before `tick`.
    pub(crate) fn device_events_of(&self, player: u8, tick: u64) -> impl Iterator<Item = &DeviceEvent> {
        self.input_of(player, tick).filter_map(|what| match what {
            ListedInput::Device(event) => Some(event),
            _ => None,
        })
    }

    /// A player other than 0 who uses a device before `tick`.
    pub(crate) fn other_device_user(&self, tick: u64) -> Option<u8> {
        let device_entries = self.entries_at(tick).iter().filter(|entry| matches!(entry.what, ListedInput::Device(_)));
        device_entries.filter_map(|entry| entry.player).find(|&player| player > 0)
    }

    fn input_of(&self, player: u8, tick: u64) -> impl Iterator<Item = &ListedInput> {
        let is_theirs = move |entry: &&Entry| entry.player.is_none_or(|named| named == player);
        self.entries_at(tick).iter().filter(is_theirs).map(|entry| &entry.what)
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
        self.changes.iter().map(|entry| entry.player.unwrap_or(0) + 1).max().unwrap_or(1)
    }
}

/// Points `problem` at a field of the change that has this index in the file.
fn locate(document: &Document, index: usize, field: &str, problem: Diagnostic) -> Diagnostic {
    let entry = ValuePath::default().then(index);
    document.locate(&if field.is_empty() { entry } else { entry.then(field) }, problem)
}
