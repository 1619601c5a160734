//! Starting a session: from an empty `Sim` to a game before its first tick.

use tickstone_data::{Diagnostic, Value};
use tickstone_level::LevelLoad;
use tickstone_sim::{Output, Sim};

use super::{PendingStart, Session, slots};
use crate::game::Game;
use crate::local::WindowOptions;
use crate::runtime::launch::Launch;
use crate::runtime::save::load_state;
use crate::runtime::setup::Setup;

impl Game {
    /// Loads the game's level and stops before the first tick, for a test or a loop of your own.
    pub fn start(&self) -> Result<Session, Diagnostic> {
        Session::start(self, &Launch::default())
    }
}

impl Session {
    /// Loads a level or a save, and stops before the next tick.
    pub fn start(game: &Game, launch: &Launch) -> Result<Self, Diagnostic> {
        let mut session = Self::open(game, launch)?;
        session.finish_opening()?;
        Ok(session)
    }

    /// Like [`start`](Self::start), but only queues the level on the scene loader.
    pub(crate) fn open(game: &Game, launch: &Launch) -> Result<Self, Diagnostic> {
        let _span = tracing::info_span!("open session").entered();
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
        let pending_start = if let Some(saved) = saved {
            load_state(&mut sim, saved)?;
            None
        } else {
            sim.input.players = setup.players;
            game.prepare_for_level(&mut sim);
            let level = level.map(|level| LevelLoad::begin(&sim, level));
            Some(PendingStart { game: game.clone(), level, recording: None })
        };

        let mut session = Self {
            side: game.build_player_side(&sim, setup.scripts, setup.seed),
            sim,
            user_folder: slots::user_folder(game, &setup.origin),
            opening_requests: Vec::new(),
            last_load: None,
            setup,
            pending_start,
            is_resumed: saved.is_some(),
            queued: Vec::new(),
            output: Vec::new(),
            timeline: None,
            is_history_suspended: false,
            are_frames_held: false,
            game_title: game.title(),
            recorder: None,
            crash_recorder: None,
            wants_to_quit: false,
            lock_reason: None,
            profile: None,
            local_profile: None,
        };
        let title = session.setup.origin.project_name(game).unwrap_or_else(|| game.title());
        session.local().set_window_title(&title);
        WindowOptions::of(session.side.own()).borrow_mut().icon.clone_from(&game.icon);
        session.keep_slots_in(session.user_folder.clone());
        Ok(session)
    }

    /// The first level, if it has not started yet.
    pub(crate) fn opening_level(&self) -> Option<&LevelLoad> {
        self.pending_start.as_ref()?.level.as_ref()
    }

    /// Waits for the rest of the first level, and starts it. If that fails, the error lists every problem found.
    pub(crate) fn finish_opening(&mut self) -> Result<(), Diagnostic> {
        let Some(PendingStart { game, level, recording }) = self.pending_start.take() else { return Ok(()) };
        let _span = tracing::info_span!("start first level").entered();

        if let Some(level) = level
            && let Err(error) = level.finish(&mut self.sim)
        {
            // The caller may never see this session, so its other diagnostics have to travel with the error.
            let mut combined = error.clone();
            for other in self.sim.take_diagnostics() {
                if other != error {
                    combined = combined.and(other);
                }
            }
            return Err(combined);
        }

        for on_start in &game.on_start {
            on_start(&mut self.sim);
        }
        tickstone_script::run_opening_pass(&mut self.sim);
        self.sim.world.flush();

        // A window asks for a history while the level is loading, and that one began with an empty world.
        self.restart_history();
        for output in self.sim.take_output() {
            match output {
                Output::Print(_) | Output::Log(_) | Output::Diagnostic(_) => self.output.push(output),
                request => self.opening_requests.push(request),
            }
        }
        if let Some(path) = recording {
            self.record(path)?;
        }
        Ok(())
    }
}
