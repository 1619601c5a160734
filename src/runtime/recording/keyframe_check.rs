//! Deciding whether a game still does what a recording from another simulation revision says.
//!
//! The state at each keyframe is the test. A hash that differs may be the engine's doing, so it fails nothing by
//! itself. But where the game's files have changed too, the hashes are all that tells of the ticks in between.

use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use super::by_name;
use crate::runtime::journal::PackedState;

const MAX_DIFFERENCES_SHOWN: usize = 8;

/// What a replay has found since the last keyframe, and in all.
#[derive(Default)]
pub(super) struct KeyframeCheck {
    has_changed_files: bool,
    /// The first tick with another hash, since the game was last known to be as recorded.
    first_mismatch: Option<u64>,
    /// The tick after the last that was checked. A seek may skip to another.
    next_tick: u64,
    /// Whether any tick has had another hash.
    pub(super) has_mismatched: bool,
    /// How many keyframes have been compared after at least one tick.
    pub(super) keyframes_compared: u64,
    /// How many ticks with another hash have had no keyframe after them.
    pub(super) unconfirmed_ticks: u64,
}

impl KeyframeCheck {
    pub(super) fn new(has_changed_files: bool) -> Self {
        Self { has_changed_files, ..Self::default() }
    }

    /// Takes the result of the tick of this number.
    pub(super) fn check_tick(&mut self, number: u64, has_recorded_hash: bool) -> Result<(), Diagnostic> {
        if std::mem::replace(&mut self.next_tick, number + 1) != number {
            self.first_mismatch = None;
        }
        if !has_recorded_hash {
            self.first_mismatch.get_or_insert(number);
            self.has_mismatched = true;
            return Ok(());
        }

        // Other arithmetic does not find its way back to the same bits. A door that closes again does.
        let Some(first) = self.first_mismatch.take() else { return Ok(()) };
        if self.has_changed_files {
            return Err(Diagnostic::error(format!("the game diverged at tick {first}"))
                .note(format!("it is exactly as recorded again from tick {number}, so no keyframe can name a field")));
        }
        Ok(())
    }

    /// Fails unless `sim` is the game that `keyframe` holds, to a millimetre.
    pub(super) fn check_keyframe(&mut self, keyframe: &PackedState, sim: &Sim) -> Result<(), Diagnostic> {
        let mut recorded = Sim::new(sim.registry().clone(), 0);
        keyframe.load_into(&mut recorded)?;
        let differences = by_name::differences(&recorded, sim);
        let first_mismatch = self.first_mismatch.take();
        if differences.is_empty() {
            return Ok(());
        }

        let tick = sim.time.tick;
        let mut problem = Diagnostic::error(format!("the game diverged by tick {tick}, a keyframe (recorded != now)"));
        for difference in differences.iter().take(MAX_DIFFERENCES_SHOWN) {
            problem = problem.note(difference);
        }
        if differences.len() > MAX_DIFFERENCES_SHOWN {
            problem = problem.note(format!("and {} more differences", differences.len() - MAX_DIFFERENCES_SHOWN));
        }
        if let Some(first) = first_mismatch {
            problem = problem.note(format!("the hashes differ from tick {first} on"));
        }
        Err(problem)
    }

    /// Call when a chapter ends, after `ticks_done` ticks. One that a load or a crash ended has no last keyframe.
    pub(super) fn end_chapter(&mut self, ticks_done: u64) -> Result<(), Diagnostic> {
        let Some(first) = self.first_mismatch.take() else { return Ok(()) };
        if self.has_changed_files {
            return Err(unconfirmed(&format!("from tick {first}")));
        }
        self.unconfirmed_ticks += ticks_done.saturating_sub(first);
        Ok(())
    }

    /// Call when the recording ends. A replay that has compared nothing does not pass.
    pub(super) fn end_recording(&self) -> Result<(), Diagnostic> {
        if self.unconfirmed_ticks > 0 && self.keyframes_compared == 0 {
            return Err(unconfirmed("as it plays"));
        }
        Ok(())
    }
}

fn unconfirmed(when: &str) -> Diagnostic {
    Diagnostic::error(format!("the game has other hashes {when}, and no later keyframe shows that it does the same"))
}
