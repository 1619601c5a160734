use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tickstone_script::Mode;
use tickstone_data::{Diagnostic, Envelope, Value, write_atomically};
use tickstone_sim::{MAX_PLAYERS, Sim};

use super::save_state;
use crate::Game;
use crate::content::{Origin, read_file};

/// How to start a game. The default is its own level, with seed 0 and one player.
///
/// ```no_run
/// # use tickstone::prelude::*;
/// let session = Session::start(&Game::new(), &Launch::level("arena.scene.json").with_seed(7).with_players(2))?;
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Launch {
    pub(crate) level: Option<String>,
    pub(crate) seed: u64,
    /// 0 counts as 1.
    pub(crate) players: u8,
    pub(crate) scripts: Option<Mode>,
    pub(crate) save: Option<PathBuf>,
}

impl Launch {
    /// The default, with another level: a manifest, a project's folder, a model or a voxel world, by path or URL.
    pub fn level(path: impl AsRef<Path>) -> Self {
        Self { level: Some(path.as_ref().to_string_lossy().into_owned()), ..Self::default() }
    }

    /// Sets the seed of the random numbers.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets how many players there are. With more than 8, the game does not start.
    pub fn with_players(self, players: u8) -> Self {
        Self { players, ..self }
    }

    /// Sets how scripts are run, in place of the game's own setting.
    pub fn with_scripts(self, mode: Mode) -> Self {
        Self { scripts: Some(mode), ..self }
    }

    /// Continues from a save, which has its own random numbers and players. A [`level`](Self::level) then only says
    /// where the game's files are.
    pub fn with_save(self, path: impl AsRef<Path>) -> Self {
        Self { save: Some(path.as_ref().to_owned()), ..self }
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
        if !(1..=MAX_PLAYERS).contains(&self.players) {
            let problem = Diagnostic::error(format!("a game cannot have {} players", self.players));
            return Err(problem.help(format!("choose from 1 to {MAX_PLAYERS}")));
        }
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
    /// The version goes up whenever a save would hold anything that the release before could not read.
    const ENVELOPE: Envelope = Envelope { magic: *b"TICKSAVE", version: 1, noun: "save" };
    const MAX_BYTES: u64 = 1 << 30;

    pub(crate) fn open(path: &Path) -> Result<Self, Diagnostic> {
        Self::parse(path, &read_file(path, "save", Self::MAX_BYTES)?)
    }

    /// Reads the contents of the file at `path`.
    pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let read = || Ok(Self::ENVELOPE.open(bytes)?.to::<Self>()?);
        let saved = read().map_err(|error: Diagnostic| error.in_file(path.display()))?;
        Ok(Self { origin: saved.origin.read_from(path), ..saved })
    }

    pub(crate) fn write(sim: &Sim, origin: &Origin, path: &Path) -> Result<(), Diagnostic> {
        let state = save_state(sim)?;
        // The way to the game's root starts from a folder that exists. A failure is reported by the write.
        let _ = path.parent().map(std::fs::create_dir_all);
        let saved = Value::map([("origin", Value::of(&origin.written_in(path))?), ("state", state)]);
        write_atomically(path, &Self::ENVELOPE.seal(&saved)?)
    }
}
