//! A recording of the last stretch of play, which stays in memory unless the game crashes.

use std::path::Path;

use tickstone_data::Diagnostic;
use tickstone_sim::{Command, Sim};

use super::block::{ENVELOPE, take_envelope};
use super::recorder::Recorder;
use super::tick::RecordedTick;
use crate::runtime::setup::Setup;

/// When a part has this much beside its first state, the next begins. Two are kept.
const PART_BYTES: usize = 4 << 20;

/// None of its calls fails: the game must go on, whatever becomes of this.
pub(crate) struct CrashRecorder {
    part_bytes: usize,
    /// The part before the present one, from the magic on.
    older: Vec<u8>,
    present: Option<Part>,
    /// The number and the commands of the tick that is running.
    running: Option<(u64, Vec<Command>)>,
    /// Why nothing is recorded any more.
    failure: Option<Diagnostic>,
}

struct Part {
    recorder: Recorder,
    /// The size at which it is full.
    limit: usize,
}

impl Default for CrashRecorder {
    fn default() -> Self {
        Self { part_bytes: PART_BYTES, older: Vec::new(), present: None, running: None, failure: None }
    }
}

impl CrashRecorder {
    /// Call before each tick. `is_resumed` says that the game came from a save, and not from its level.
    pub(crate) fn begin_tick(&mut self, setup: &Setup, sim: &Sim, is_resumed: bool, commands: &[Command]) {
        if self.failure.is_none() {
            let prepared = self.prepare(setup, sim, is_resumed);
            self.running = Some((sim.time.tick, commands.to_vec()));
            self.stop_on_error(prepared);
        }
    }

    fn prepare(&mut self, setup: &Setup, sim: &Sim, is_resumed: bool) -> Result<(), Diagnostic> {
        if let Some(part) = &mut self.present {
            if part.recorder.collected().len() < part.limit {
                return part.recorder.prepare(sim);
            }
            self.older = part.recorder.so_far(None)?;
        }
        let needs_state = is_resumed || sim.time.tick > 0 || self.present.is_some();
        let recorder = Recorder::without_keyframes(Path::new("crash.replay"), setup, sim, needs_state)?;
        self.present = Some(Part { limit: recorder.collected().len() + self.part_bytes, recorder });
        Ok(())
    }

    /// Call after each tick, with the hash that it gave.
    pub(crate) fn end_tick(&mut self, sim: &Sim, hash: u64) {
        if let (Some(part), Some((_, commands))) = (&mut self.present, self.running.take()) {
            let pushed = part.recorder.push(sim, RecordedTick { commands, hash });
            self.stop_on_error(pushed);
        }
    }

    /// Call when the game has been replaced by one that the journal does not lead to.
    pub(crate) fn begin_chapter(&mut self, sim: &Sim) {
        if let Some(part) = &mut self.present {
            let begun = part.recorder.begin_chapter(sim, true);
            self.stop_on_error(begun);
        }
    }

    fn stop_on_error(&mut self, result: Result<(), Diagnostic>) {
        if let Err(problem) = result {
            *self = Self { failure: Some(problem), ..Self::default() };
        }
    }

    /// The contents of a recording that ends with the tick that is running, if one is.
    pub(crate) fn recording(&mut self) -> Result<Vec<u8>, Diagnostic> {
        let Some(part) = &mut self.present else {
            return Err(self.failure.clone().unwrap_or_else(|| Diagnostic::error("the first tick had not begun")));
        };
        let present = part.recorder.so_far(self.running.as_ref())?;
        if self.older.is_empty() {
            return Ok(present);
        }

        // Without its header, the present part is more chapters of the older one.
        let mut chapters = &present[ENVELOPE.magic.len()..];
        take_envelope(&mut chapters)?;
        Ok([&self.older, chapters].concat())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;
    use crate::game::Game;
    use crate::runtime::recording::Recording;

    fn add_input(sim: &mut Sim) {
        *sim.resource_mut::<u32>() += u32::from(sim.input.just_pressed("Jump"));
    }

    #[test]
    fn a_long_session_keeps_only_its_end_and_that_replays() {
        let game = Game::new().resource::<u32>("Jumps").system(add_input);
        let recorder = Arc::new(Mutex::new(CrashRecorder { part_bytes: 2000, ..CrashRecorder::default() }));
        let mut session = game.start().unwrap();
        session.crash_recorder = Some(recorder.clone());
        let save_bytes = session.save_to_bytes().unwrap().len();

        for tick in 0..3000 {
            session.queue(Command::input("Jump", [(tick % 2) as f32, 0.0]));
            session.step().unwrap();
        }
        let bytes = recorder.lock().unwrap().recording().unwrap();
        // The hashes alone of 3,000 ticks take 24,000 bytes.
        assert!(bytes.len() < 2 * (save_bytes + 4000), "{} bytes, and a save has {save_bytes}", bytes.len());

        let recording = Recording::parse("crash.replay", &bytes).unwrap();
        assert!((30..600).contains(&recording.ticks()), "{}", recording.ticks());
        let replayed = recording.replay(&game).unwrap();
        assert_eq!((replayed.sim().time.tick, *replayed.sim().resource::<u32>()), (3000, 1500));
    }

    #[test]
    fn a_load_and_a_rewind_are_in_the_recording() {
        let game = Game::new().resource::<u32>("Jumps").system(add_input);
        let recorder = Arc::new(Mutex::new(CrashRecorder::default()));
        let mut session = game.start().unwrap();
        session.crash_recorder = Some(recorder.clone());
        session.keep_history().unwrap();
        session.run(10).unwrap();
        let save = session.save_to_bytes().unwrap();
        session.queue(Command::input("Jump", [1.0, 0.0]));
        session.run(40).unwrap();
        session.load_from_bytes(&save).unwrap();
        session.run(50).unwrap();
        session.seek(20).unwrap();
        session.run(5).unwrap();

        let bytes = recorder.lock().unwrap().recording().unwrap();
        let replayed = Recording::parse("crash.replay", &bytes).unwrap().replay(&game).unwrap();
        assert_eq!((replayed.sim().time.tick, *replayed.sim().resource::<u32>()), (25, 0));
    }
}
