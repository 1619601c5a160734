//! Waiting for the players that a game begins with.

use std::time::Duration;

use tickstone_data::Diagnostic;

use super::guest::{Guest, Stage};

/// Once the lobby is full, each guest must be heard from again after this long, so that no dead one is counted.
const ROLL_CALL: Duration = Duration::from_millis(150);

/// Who must have come before the first tick.
pub(crate) struct Lobby {
    players: usize,
    spectators: usize,
    patience: Duration,
    full_since: Option<Duration>,
}

impl Lobby {
    /// The host is not among the `players`.
    pub(crate) fn new(players: u8, spectators: u8, patience: Duration) -> Self {
        Self { players: players.into(), spectators: spectators.into(), patience, full_since: None }
    }

    /// It fails once the wait has been too long.
    pub(super) fn is_complete(&mut self, mut guests: Vec<&Guest>, now: Duration) -> Result<bool, Diagnostic> {
        guests.retain(|guest| guest.stage == Stage::CaughtUp);
        if self.are_enough(&guests) {
            let full_since = *self.full_since.get_or_insert(now);
            guests.retain(|guest| guest.last_heard >= full_since + ROLL_CALL);
            if self.are_enough(&guests) {
                return Ok(true);
            }
        } else {
            self.full_since = None;
        }

        if now > self.patience {
            let problem = format!("not everyone joined within {} seconds", self.patience.as_secs());
            return Err(Diagnostic::error(problem).help("each must run `join`; --wait gives them longer"));
        }
        Ok(false)
    }

    fn are_enough(&self, guests: &[&Guest]) -> bool {
        let players = guests.iter().filter(|guest| guest.player.is_some()).count();
        players >= self.players && guests.len() - players >= self.spectators
    }
}
