//! Where two recordings part.

use tickstone_data::{Diagnostic, Value};
use tickstone_sim::Sim;

use super::{Chapter, Hashes, Recording, Replay};
use crate::Game;

impl Recording {
    /// The differences between two recordings, as lines for people: the first tick that differs, what went into it,
    /// and the fields that came out differently. Empty if they are the same game.
    pub(crate) fn diff(&self, other: &Self, game: &Game) -> Result<Vec<String>, Diagnostic> {
        let mut lines = Vec::new();
        for (index, (left, right)) in self.chapters.iter().zip(&other.chapters).enumerate() {
            let Some(done) = describe_parting(left, right, &mut lines) else {
                if left.first_tick == right.first_tick {
                    continue;
                }
                lines.push(format!("they start at different ticks: {} != {}", left.first_tick, right.first_tick));
                break;
            };
            if self.setup.seed != other.setup.seed {
                lines.push(format!("seed: {} != {}", self.setup.seed, other.setup.seed));
            }
            lines.extend(self.describe_states(other, game, index, done)?);
            break;
        }
        if lines.is_empty() && self.ticks() != other.ticks() {
            lines.push(format!("ticks: {} != {}; they agree for as long as both last", self.ticks(), other.ticks()));
        }
        if !lines.is_empty() {
            if self.revision != other.revision {
                lines.push(format!("simulation revision: {} != {}", self.revision, other.revision));
            }
            let changed =
                self.content.iter().filter(|(file, hash)| other.content.get(*file).is_some_and(|other| other != *hash));
            lines.extend(changed.map(|(file, _)| format!("they were made with different versions of {file}")));
        }
        Ok(lines)
    }

    /// The fields that differ after `done` ticks if both games can be played that far, or else at a later keyframe.
    fn describe_states(&self, other: &Self, game: &Game, chapter: usize, done: u64) -> Result<Vec<String>, Diagnostic> {
        let shared = self.chapters[chapter].keyframes.range(done..).map(|(&tick, _)| tick);
        let keyframe = shared.into_iter().find(|tick| other.chapters[chapter].keyframes.contains_key(tick));
        for tick in [Some(done), keyframe].into_iter().flatten() {
            if let (Some(left), Some(right)) =
                (self.state_at(game, chapter, tick)?, other.state_at(game, chapter, tick)?)
            {
                let heading = (tick != done).then(|| format!("after {tick} ticks, at the next keyframe of both:"));
                return Ok(heading.into_iter().chain(left.diff(&right).iter().map(ToString::to_string)).collect());
            }
        }
        Ok(vec![
            "the fields cannot be named: a recording no longer replays, and they share no later keyframe".to_owned(),
        ])
    }

    fn state_at(&self, game: &Game, chapter: usize, done: u64) -> Result<Option<Sim>, Diagnostic> {
        let (mut sim, _) = self.setup.build_empty(game)?;
        let Chapter { first_tick, first_state, keyframes, .. } = &self.chapters[chapter];
        if let Some(state) = first_state.as_ref().filter(|_| done == *first_tick).or(keyframes.get(&done)) {
            return state.load_into(&mut sim).map(|()| Some(sim));
        }
        let Ok((mut replay, mut session)) = Replay::start(self, game, Hashes::Checked) else { return Ok(None) };
        let wanted = &self.chapters[chapter];
        while !(std::ptr::eq(replay.chapter(), wanted) && session.sim().time.tick == done) {
            if !replay.advance(&mut session).unwrap_or(false) {
                return Ok(None);
            }
        }
        sim.restore(&session.sim().snapshot()?);
        Ok(Some(sim))
    }
}

/// Says where two chapters first differ, and gives the number of ticks done by then.
fn describe_parting(left: &Chapter, right: &Chapter, lines: &mut Vec<String>) -> Option<u64> {
    if left.first_tick == right.first_tick && left.first_hash != right.first_hash {
        lines.push(format!("they differ before tick {}, as they start", left.first_tick));
        return Some(left.first_tick);
    }
    let start = left.first_tick.max(right.first_tick);
    let pairs = (start..u64::MAX).map_while(|number| Some((number, left.tick(number)?, right.tick(number)?)));
    let (number, left, right) = pairs.into_iter().find(|(_, left, right)| left.hash != right.hash)?;
    lines.push(format!("they first differ at tick {number}"));
    if left.commands != right.commands {
        let [left, right] = [left, right].map(|tick| Value::of(&tick.commands).unwrap_or_default());
        lines.push(format!("commands: {left} != {right}"));
    }
    Some(number + 1)
}
