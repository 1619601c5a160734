use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tickstone_script::Mode;
use tickstone_sim::{Diagnostic, Envelope, Sim, Value, write_atomically};

use crate::Game;
use crate::content::{Origin, read_file};

/// How to start a game. The default is its own level, with seed 0 and one player.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Launch {
    /// A level to play in place of the game's own.
    pub level: Option<String>,
    /// The seed of the random numbers.
    pub seed: u64,
    /// How many players there are; 0 counts as 1.
    pub players: u8,
    /// How scripts are run, in place of the game's own setting.
    pub scripts: Option<Mode>,
    /// A save to continue from.
    pub save: Option<PathBuf>,
}

impl Launch {
    /// The default, with another level.
    pub fn level(path: impl AsRef<Path>) -> Self {
        Self { level: Some(path.as_ref().to_string_lossy().into_owned()), ..Self::default() }
    }

    /// The same, with another seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// What the launch comes to, and the saved state to continue from, if any.
    pub(crate) fn resolve(&self, game: &Game) -> Result<(Setup, Option<Value>), Diagnostic> {
        let saved = self.save.as_deref().map(SaveFile::open).transpose()?;
        let origin = match (&self.level, &saved) {
            (None, Some(saved)) => saved.origin.clone(),
            (named, _) => Origin::choose(game, named.as_deref()),
        };
        let scripts = self.scripts.unwrap_or(game.script_settings.mode);
        let setup = Setup { origin, seed: self.seed, players: self.players.max(1), scripts };
        Ok((setup, saved.map(|saved| saved.state)))
    }
}

/// All that decides a game's first state, beside the program and its files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub(crate) origin: Origin,
    pub(crate) seed: u64,
    pub(crate) players: u8,
    pub(crate) scripts: Mode,
}

impl Setup {
    /// The game with nothing loaded, and the level's path among its files.
    pub(crate) fn build_empty(&self, game: &Game) -> Result<(Sim, Option<String>), Diagnostic> {
        let (assets, level) = self.origin.open(game)?;
        let sim = Sim::new(game.build_registry(assets, Some(self.scripts)), self.seed);
        sim.take_diagnostics().into_iter().next().map_or(Ok((sim, level)), Err)
    }
}

/// What `--save` writes.
#[derive(Serialize, Deserialize)]
pub(crate) struct SaveFile {
    pub(crate) origin: Origin,
    pub(crate) state: Value,
}

impl SaveFile {
    pub(crate) const ENVELOPE: Envelope = Envelope { magic: *b"TICKSAVE", version: 1, noun: "save" };

    pub(crate) fn open(path: &Path) -> Result<Self, Diagnostic> {
        let read = |bytes: Vec<u8>| Ok(Self::ENVELOPE.open(&bytes)?.to::<Self>()?);
        let saved = read(read_file(path, "save")?).map_err(|error: Diagnostic| error.in_file(path.display()))?;
        Ok(Self { origin: saved.origin.read_from(path), ..saved })
    }

    pub(crate) fn write(sim: &Sim, origin: &Origin, path: &Path) -> Result<(), Diagnostic> {
        let saved = Value::map([("origin", Value::of(&origin.written_in(path))?), ("state", sim.save()?)]);
        write_atomically(path, &Self::ENVELOPE.seal(&saved)?)
    }
}
