//! The list of games on the local network.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickstone_assets::content_hash;
use tickstone_data::Diagnostic;
use tickstone_net::Finder;
use tickstone_platform::Instant;

use super::message::decode;
use crate::local::{FoundGame, check_name};
use crate::runtime::session::Session;

const TIME_BETWEEN_QUESTIONS: Duration = Duration::from_millis(500);
/// A server that has not answered for this long is gone, and a search that nobody has looked at for this long is over.
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_FOUND: usize = 64;

/// A server's answer.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Advertisement {
    /// From [`game_id`].
    pub(super) game: u64,
    pub(super) name: String,
    pub(super) players: u8,
    pub(super) seats: u8,
    pub(super) has_password: bool,
}

/// Tells games apart well enough for a list. Another version of the same game is listed, so that its refusal can say why.
pub(super) fn game_id(session: &Session) -> u64 {
    content_hash(format!("{} {:?}", session.game_title, session.setup.origin.level()).as_bytes())
}

pub(super) struct Search {
    pub(super) target: SocketAddr,
    finder: Finder,
    game: u64,
    pub(super) last_wanted: Instant,
    next_question: Instant,
    found: BTreeMap<SocketAddr, (Instant, FoundGame)>,
}

impl Search {
    pub(super) fn new(target: SocketAddr, session: &Session, now: Instant) -> Result<Self, Diagnostic> {
        let finder = Finder::new(target)?;
        Ok(Self {
            target,
            finder,
            game: game_id(session),
            last_wanted: now,
            next_question: now,
            found: BTreeMap::new(),
        })
    }

    pub(super) fn is_over(&self, now: Instant) -> bool {
        now - self.last_wanted > PATIENCE
    }

    pub(super) fn update(&mut self, now: Instant) -> Vec<FoundGame> {
        if now >= self.next_question {
            self.next_question = now + TIME_BETWEEN_QUESTIONS;
            self.finder.ask();
        }
        self.found.retain(|_, (heard, _)| now - *heard < PATIENCE);
        for (address, answer) in self.finder.answers() {
            if let Some(Advertisement { game, name, players, seats, has_password }) = decode(&answer)
                && game == self.game
                && check_name(&name).is_ok()
                && (self.found.len() < MAX_FOUND || self.found.contains_key(&address))
            {
                self.found.insert(address, (now, FoundGame { address, name, players, seats, has_password }));
            }
        }

        // A server on this machine that is open to the network answers twice.
        let mut games: Vec<FoundGame> = Vec::new();
        for (_, game) in self.found.values() {
            let is_twin = |other: &FoundGame| {
                other.address.ip().is_loopback() != game.address.ip().is_loopback()
                    && *other == FoundGame { address: other.address, ..game.clone() }
            };
            if !games.iter().any(is_twin) {
                games.push(game.clone());
            }
        }
        games
    }
}
