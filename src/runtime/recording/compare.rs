//! Finding where two recordings first differ.

use tickstone_data::{Diagnostic, Value};
use tickstone_sim::Sim;

use super::Recording;
use super::replay::{Replay, ReplayMode};
use crate::game::Game;
use crate::runtime::journal::Chapter;

impl Recording {
    /// The differences between two recordings, as lines for people: the first tick that differs, what went into it,
    /// and the fields that came out differently. Empty if they are the same game.
    pub(crate) fn diff(&self, other: &Self, game: &Game) -> Result<Vec<String>, Diagnostic> {
        let mut lines = Vec::new();
        for (index, (left, right)) in self.chapters.iter().zip(&other.chapters).enumerate() {
            if let Some(ticks_done) = describe_divergence(left, right, &mut lines) {
                if self.setup.seed != other.setup.seed {
                    lines.push(format!("seed: {} != {}", self.setup.seed, other.setup.seed));
                }
                lines.extend(self.describe_states(other, game, index, ticks_done)?);
                break;
            }
            if left.first_tick != right.first_tick {
                lines.push(format!("they start at different ticks: {} != {}", left.first_tick, right.first_tick));
                break;
            }
        }
        if lines.is_empty() && self.ticks() != other.ticks() {
            lines.push(format!("ticks: {} != {}; they agree for as long as both last", self.ticks(), other.ticks()));
        }
        if lines.is_empty() {
            return Ok(lines);
        }

        // The rest are possible causes, which are of no interest when the games agree.
        if self.revision != other.revision {
            lines.push(format!("simulation revision: {} != {}", self.revision, other.revision));
        }
        for (file, hash) in &self.file_hashes {
            if other.file_hashes.get(file).is_some_and(|other_hash| other_hash != hash) {
                lines.push(format!("they were made with different versions of {file}"));
            }
        }
        Ok(lines)
    }

    /// The fields that differ after `ticks_done` ticks if both games can be played that far, or else at a later
    /// keyframe.
    fn describe_states(
        &self,
        other: &Self,
        game: &Game,
        chapter: usize,
        ticks_done: u64,
    ) -> Result<Vec<String>, Diagnostic> {
        if let Some(lines) = self.diff_states(other, game, chapter, ticks_done)? {
            return Ok(lines);
        }

        let mut later_keyframes = self.chapters[chapter].keyframes.range(ticks_done..);
        let shared = later_keyframes.find(|(tick, _)| other.chapters[chapter].keyframes.contains_key(tick));
        if let Some((&tick, _)) = shared
            && let Some(mut lines) = self.diff_states(other, game, chapter, tick)?
        {
            lines.insert(0, format!("after {tick} ticks, at the next keyframe of both:"));
            return Ok(lines);
        }

        let message = "the fields cannot be named: a recording no longer replays, and they share no later keyframe";
        Ok(vec![message.to_owned()])
    }

    /// Returns `None` if either game cannot be brought to that tick.
    fn diff_states(
        &self,
        other: &Self,
        game: &Game,
        chapter: usize,
        ticks_done: u64,
    ) -> Result<Option<Vec<String>>, Diagnostic> {
        let left = self.state_at(game, chapter, ticks_done)?;
        let right = other.state_at(game, chapter, ticks_done)?;
        let (Some(left), Some(right)) = (left, right) else { return Ok(None) };
        Ok(Some(left.diff(&right).iter().map(ToString::to_string).collect()))
    }

    /// The game after `ticks_done` ticks: from a stored state if there is one, or else by replaying.
    fn state_at(&self, game: &Game, chapter_index: usize, ticks_done: u64) -> Result<Option<Sim>, Diagnostic> {
        let (mut sim, _) = self.setup.build_empty(game)?;
        let chapter = &self.chapters[chapter_index];
        let stored = match &chapter.first_state {
            Some(state) if ticks_done == chapter.first_tick => Some(state),
            _ => chapter.keyframes.get(&ticks_done),
        };
        if let Some(state) = stored {
            state.load_into(&mut sim)?;
            return Ok(Some(sim));
        }

        let Ok((mut replay, mut session)) = Replay::start(self, game, ReplayMode::Checked) else { return Ok(None) };
        while replay.chapter_index != chapter_index || session.sim().time.tick != ticks_done {
            if !replay.advance(&mut session).unwrap_or(false) {
                return Ok(None);
            }
        }
        // Another revision's replay may pass with a state that is only close, and would add differences of its own.
        if session.sim().hash() != chapter.hash_after(ticks_done) {
            return Ok(None);
        }
        sim.restore(&session.sim().snapshot()?);
        Ok(Some(sim))
    }
}

/// Adds lines that say where two chapters first differ, and returns the number of ticks done by then.
fn describe_divergence(left: &Chapter, right: &Chapter, lines: &mut Vec<String>) -> Option<u64> {
    if left.first_tick == right.first_tick && left.first_hash != right.first_hash {
        lines.push(format!("they differ before tick {}, as they start", left.first_tick));
        return Some(left.first_tick);
    }

    for number in left.first_tick.max(right.first_tick)..u64::MAX {
        // The search ends with the shorter chapter.
        let left_tick = left.tick(number)?;
        let right_tick = right.tick(number)?;
        if left_tick.hash == right_tick.hash {
            continue;
        }

        lines.push(format!("they first differ at tick {number}"));
        if left_tick.commands != right_tick.commands {
            let left_commands = Value::of(&left_tick.commands).unwrap_or_default();
            let right_commands = Value::of(&right_tick.commands).unwrap_or_default();
            lines.push(format!("commands: {left_commands} != {right_commands}"));
        }
        return Some(number + 1);
    }
    None
}
