use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use glam::Vec2;
use serde::Deserialize;
use tickstone_data::{Diagnostic, Document, Value, ValuePath};
use tickstone_sim::{Command, InputChange, MAX_PLAYERS, Sim};

use crate::content::{read_file, too_large};

/// About 300,000 changes.
const MAX_BYTES: u64 = 16 << 20;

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
    /// For pointing at an action that the game turns out not to have.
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
    /// Reads a file of up to 16 MiB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        Self::parse(&path, &read_file(path.as_ref(), "input list", MAX_BYTES)?)
    }

    /// Reads JSON. `file` only names it in diagnostics.
    pub fn parse(file: impl AsRef<Path>, json: &[u8]) -> Result<Self, Diagnostic> {
        let file = file.as_ref().display().to_string();
        if json.len() as u64 > MAX_BYTES {
            return Err(too_large("input list", MAX_BYTES).in_file(file));
        }
        let (document, mut list) = (Document::parse(&file, json)?, Self::default());
        let mut first_uses = BTreeMap::new();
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
            first_uses.entry(action.clone()).or_insert(index);
            list.changes.push(Entry { tick, change: InputChange { player, action, value }, names_player });
        }
        list.changes.sort_by_key(|entry| entry.tick);
        // A list that a program wrote has the same mistake in every change.
        let mut seen = BTreeSet::new();
        list.warnings.retain(|warning| seen.insert(warning.message().to_owned()));
        Ok(Self { source: Some(Arc::new(Source { document, first_uses })), ..list })
    }

    /// The same list, with one more change of an action of player 0. A button or an axis uses only `x`.
    #[must_use]
    pub fn with(mut self, tick: u64, action: &str, value: impl Into<Vec2>) -> Self {
        let place = self.changes.partition_point(|earlier| earlier.tick <= tick);
        let change = InputChange { player: 0, action: action.into(), value: value.into() };
        self.changes.insert(place, Entry { tick, change, names_player: false });
        self
    }

    /// The commands for the tick that `sim` is about to run. An action that the game lacks is a warning in its output.
    pub fn commands(&self, sim: &Sim) -> Vec<Command> {
        let changes = self.at(sim.time.tick).map(|entry| &entry.change);
        changes.filter(|change| self.check(&change.action, sim)).cloned().map(Command::Input).collect()
    }

    /// Says whether the game has the action, and warns if not.
    pub(crate) fn check(&self, action: &str, sim: &Sim) -> bool {
        if sim.input.has_action(action) {
            return true;
        }
        let mut warning = sim.input.unknown_action(action);
        if let Some(source) = &self.source
            && let Some(&index) = source.first_uses.get(action)
        {
            warning = source.document.locate(&ValuePath::default().then(index).then("action"), warning);
        }
        sim.report_once(warning);
        false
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
