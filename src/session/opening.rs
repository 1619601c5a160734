//! From an empty `Sim` to a game before its first tick.

use std::path::PathBuf;

use tickstone_level::LevelLoad;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::Sim;

use super::{Launch, Session, Setup, load_state, slots};
use crate::Game;

/// The first level, while its files are read. No tick runs until it is whole, so its timing is in no journal.
pub(super) struct Opening {
    game: Game,
    level: Option<LevelLoad>,
    /// Where to record, once there is a game.
    pub(super) recording: Option<PathBuf>,
}

impl Session {
    /// Loads a level or a save, and stops before the next tick.
    pub fn start(game: &Game, launch: &Launch) -> Result<Self, Diagnostic> {
        let mut session = Self::open(game, launch)?;
        session.finish_opening().map(|()| session)
    }

    /// Like [`start`](Self::start), but only queues the level on the scene loader.
    pub(crate) fn open(game: &Game, launch: &Launch) -> Result<Self, Diagnostic> {
        let (setup, saved) = launch.resolve(game)?;
        let (sim, level) = setup.build_empty(game)?;
        Self::open_in(game, setup, sim, level.as_deref(), saved.as_ref()).map_err(|error| match &launch.save {
            Some(path) if error.file().is_none() => error.in_file(path.display()),
            _ => error,
        })
    }

    /// Loads `saved` into an empty `sim`, or else queues `level`.
    pub(crate) fn open_in(
        game: &Game,
        setup: Setup,
        mut sim: Sim,
        level: Option<&str>,
        saved: Option<&Value>,
    ) -> Result<Self, Diagnostic> {
        let opening = match saved {
            Some(saved) => load_state(&mut sim, saved).map(|()| None)?,
            None => {
                sim.input.players = setup.players;
                game.before_level.iter().for_each(|prepare| prepare(&mut sim));
                Some(Opening {
                    game: game.clone(),
                    level: level.map(|level| LevelLoad::begin(&sim, level)),
                    recording: None,
                })
            }
        };
        Ok(Self {
            sim,
            slot_folder: slots::folder(game, &setup.origin),
            setup,
            opening,
            resumed: saved.is_some(),
            queued: Vec::new(),
            output: Vec::new(),
            timeline: None,
            recorder: None,
            wants_to_quit: false,
            locked: None,
            profile: None,
        })
    }

    /// The first level, if it has not started yet.
    pub(crate) fn opening_level(&self) -> Option<&LevelLoad> {
        self.opening.as_ref()?.level.as_ref()
    }

    /// Waits for the rest of the first level, and starts it. If it is refused, the error has all else that was found.
    pub(crate) fn finish_opening(&mut self) -> Result<(), Diagnostic> {
        let Some(Opening { game, level, recording }) = self.opening.take() else { return Ok(()) };
        let sim = &mut self.sim;
        if let Some(Err(refusal)) = level.map(|level| level.finish(sim)) {
            let others: Vec<_> = sim.take_diagnostics().into_iter().filter(|other| *other != refusal).collect();
            return Err(others.into_iter().fold(refusal, Diagnostic::and));
        }
        game.on_start.iter().for_each(|start| start(sim));
        tickstone_script::run_pipeline(sim);
        sim.world.flush();
        self.restart_history();
        self.output.extend(self.sim.take_output());
        recording.map_or(Ok(()), |path| self.record(path))
    }
}
