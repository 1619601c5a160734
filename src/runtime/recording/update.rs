//! Making a recording anew for this engine and this game, from its own commands.

use tickstone_data::Diagnostic;

use super::Recording;
use super::replay::{Replay, ReplayMode};
use crate::game::Game;
use crate::runtime::journal::{RecordedTick, Recorder};

impl Recording {
    /// The bytes of a recording with the same commands and loads, and the hashes and keyframes of today's game. A
    /// checked update fails unless a replay would pass.
    pub(crate) fn updated(&self, game: &Game, mode: ReplayMode) -> Result<Vec<u8>, Diagnostic> {
        // A game that is left to itself makes the better test, since each return to a keyframe has to be recorded as a
        // load. But over minutes, small differences may grow until it no longer does the same.
        let left_to_itself = self.record_again(game, mode, false);
        if left_to_itself.is_err() && mode == ReplayMode::Checked && self.is_of_another_revision() {
            return self.record_again(game, mode, true);
        }
        left_to_itself
    }

    fn record_again(&self, game: &Game, mode: ReplayMode, follows_keyframes: bool) -> Result<Vec<u8>, Diagnostic> {
        let (mut replay, mut session) = Replay::start_with(self, game, mode, follows_keyframes)?;
        let mut loads_recorded = replay.states_loaded;
        let mut recorder = Recorder::in_memory(&self.file, &self.setup, session.sim(), loads_recorded > 0)?;
        loop {
            let next = replay.prepare_tick(&mut session)?;
            if replay.states_loaded > loads_recorded {
                loads_recorded = replay.states_loaded;
                recorder.begin_chapter(session.sim(), true)?;
            }
            let Some(tick) = next else { return recorder.finish_in_memory(session.sim()) };

            replay.run_tick(tick, &mut session)?;
            session.take_output();
            let sim = session.sim();
            recorder.push(sim, RecordedTick { commands: tick.commands.clone(), hash: sim.hash() })?;
        }
    }
}
