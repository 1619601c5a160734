//! The settings that decide a game's first state.

use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
use tickstone_script::Mode;
use tickstone_sim::{MAX_PLAYERS, Sim};

use super::content::Origin;
use crate::game::Game;

/// All that decides a game's first state, beside the program and its files. A recording starts with it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub(crate) origin: Origin,
    pub(crate) seed: u64,
    pub(crate) players: u8,
    pub(crate) scripts: Mode,
}

impl Setup {
    /// The game with nothing loaded, and the level's path among its files.
    pub(crate) fn build_empty(&self, game: &Game) -> Result<(Sim, Option<String>), Diagnostic> {
        if self.players > MAX_PLAYERS {
            let problem = Diagnostic::error(format!("a game cannot have {} players", self.players));
            return Err(problem.help(format!("choose from 1 to {MAX_PLAYERS}")));
        }
        let (assets, level) = self.origin.open(game)?;
        let sim = Sim::new(game.build_registry(assets, Some(self.scripts)), self.seed);

        // Nothing has run yet, so any diagnostic is a mistake in what the game registered.
        if let Some(mistake) = sim.take_diagnostics().into_iter().next() {
            return Err(mistake);
        }
        Ok((sim, level))
    }
}
