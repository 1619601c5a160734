//! The options for starting a game.

use std::path::{Path, PathBuf};

use tickstone_data::{Diagnostic, Value};
use tickstone_script::Mode;

use super::content::Origin;
use super::save::SaveFile;
use super::setup::Setup;
use crate::game::Game;

/// How to start a game. The default is its own level, with seed 0 and one player.
///
/// ```no_run
/// # use tickstone::prelude::*;
/// let session = Session::start(&Game::new(), &Launch::level("arena.scene.json").with_seed(7).with_players(2))?;
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
#[doc(alias("StartOptions", "config"))]
pub struct Launch {
    pub(crate) level: Option<String>,
    pub(crate) seed: u64,
    /// 1 unless set.
    pub(crate) players: Option<u8>,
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

    /// Sets how many players there are. With more than 32, the game does not start.
    pub fn with_players(self, players: u8) -> Self {
        Self { players: Some(players.max(1)), ..self }
    }

    /// Begins with nobody in the game, as a [dedicated server](crate::net::Server::dedicated) does.
    pub fn with_no_players(self) -> Self {
        Self { players: Some(0), ..self }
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

    /// Fills in the game's defaults, and reads the saved state to continue from, if there is one.
    pub(crate) fn resolve(&self, game: &Game) -> Result<(Setup, Option<Value>), Diagnostic> {
        let saved = self.save.as_deref().map(SaveFile::open).transpose()?;
        let origin = match &saved {
            Some(saved) if self.level.is_none() => saved.origin.clone(),
            _ => Origin::choose(game, self.level.as_deref()),
        };
        let scripts = self.scripts.unwrap_or(game.script_settings.mode);
        let setup = Setup { origin, seed: self.seed, players: self.players.unwrap_or(1), scripts };
        Ok((setup, saved.map(|saved| saved.state)))
    }
}
