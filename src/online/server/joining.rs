//! From a guest's asking for a place to its first tick, and its leaving.

use std::collections::BTreeSet;
use std::time::Duration;

use tickstone_data::Diagnostic;
use tickstone_net::PeerId;

use super::Server;
use super::guest::{Guest, Stage, StateNeed};
use crate::online::input::Presence;
use crate::online::message::{Credentials, ServerMessage, send_in_parts};
use crate::online::state::{Packing, desync_file};
use crate::runtime::session::Session;

/// Copying the state is the one part of a join that a tick waits for, so all who come within this time share a copy.
const TIME_BETWEEN_STATES: Duration = Duration::from_millis(250);
/// A guest can claim a desync, so there is a limit to what they make the server write.
const MAX_DESYNC_FILES: u32 = 16;
/// In the lobby, a guest who is silent for this long gives way to one who has no place.
const LOBBY_SILENCE: Duration = Duration::from_secs(2);
/// Once the lobby is full, each guest must be heard from again after this long, so that no dead one is counted.
const ROLL_CALL: Duration = Duration::from_millis(150);

/// Who must have come before the first tick.
pub(crate) struct Lobby {
    guests: usize,
    spectators: usize,
    patience: Duration,
    full_since: Option<Duration>,
}

impl Lobby {
    pub(crate) fn new(guests: u8, spectators: u8, patience: Duration) -> Self {
        Self { guests: guests.into(), spectators: spectators.into(), patience, full_since: None }
    }
}

impl Server {
    pub(super) fn give_places(&mut self, session: &mut Session) {
        for peer in self.guests_where(|guest| guest.stage == Stage::Queued) {
            let Some(credentials) = self.guests.get(&peer).map(|guest| guest.credentials.clone()) else { continue };
            // A player who has crashed is back before the old connection times out.
            if credentials.token.is_some() && !credentials.is_spectator {
                for old in self.guests_where(|guest| guest.has_place() && guest.credentials == credentials) {
                    self.drop_guest(old, "has connected again", session);
                }
            }

            if let Some(player) = self.find_place(&credentials) {
                let guest = self.guests.get_mut(&peer).expect("only other guests were dropped");
                guest.player = player;
                guest.state_need = StateNeed::Wanted(None);
                guest.enter(Stage::CatchingUp, self.now);
            } else if self.lobby.is_some() {
                // It waits, since one of those ahead of it may be dead.
                let is_silent = |guest: &Guest| guest.has_place() && self.now - guest.last_heard > LOBBY_SILENCE;
                for silent in self.guests_where(is_silent) {
                    self.drop_guest(silent, "no longer answers", session);
                }
            } else {
                let role = if credentials.is_spectator { "spectator" } else { "player" };
                self.drop_guest(peer, &format!("found no place for another {role}"), session);
            }
        }
    }

    /// A seat, or `Some(None)` for a spectator.
    fn find_place(&mut self, credentials: &Credentials) -> Option<Option<u8>> {
        if credentials.is_spectator {
            let spectators = self.guests_where(|guest| guest.has_place() && guest.player.is_none());
            return if spectators.len() < self.options.spectators.into() { Some(None) } else { None };
        }
        self.reservations.take(credentials, self.options.seats, &self.occupied_seats()).map(Some)
    }

    pub(super) fn occupied_seats(&self) -> BTreeSet<u8> {
        let mut seats: BTreeSet<u8> = self.guests.values().filter_map(|guest| guest.player).collect();
        if self.host.is_some() {
            seats.insert(0);
        }
        seats
    }

    /// Sends the state that has been packed, and begins to pack the next if anyone needs it.
    pub(super) fn send_states(&mut self, session: &mut Session) {
        if let Some(packing) = self.packing.take_if(|packing| packing.is_finished()) {
            match packing.finish() {
                Ok(message) => {
                    for (&peer, guest) in &mut self.guests {
                        if guest.state_need == StateNeed::Packing {
                            guest.state_need = StateNeed::None;
                            guest.state_bytes = message.len();
                            send_in_parts(&mut *self.transport, peer, &message);
                        }
                    }
                }
                Err(problem) => self.give_up_state(&problem, session),
            }
        }

        let needy = self.guests_where(|guest| matches!(guest.state_need, StateNeed::Wanted(_)));
        if needy.is_empty() || self.packing.is_some() || self.now < self.next_state {
            return;
        }
        self.next_state = self.now + TIME_BETWEEN_STATES;
        let mut is_healing = false;
        for peer in needy {
            let Some(guest) = self.guests.get_mut(&peer) else { continue };
            let need = std::mem::replace(&mut guest.state_need, StateNeed::Packing);
            guest.gets_ticks = true;
            let begins = ServerMessage::StateBegins { tick: session.sim().time.tick, player: guest.player };
            self.send(peer, &begins);
            if let StateNeed::Wanted(Some(tick)) = need {
                is_healing = true;
                self.keep_evidence(tick, session);
            }
        }
        match Packing::begin(session.sim(), is_healing) {
            Ok(packing) => self.packing = Some(packing),
            Err(problem) => self.give_up_state(&problem, session),
        }
    }

    fn give_up_state(&mut self, problem: &Diagnostic, session: &mut Session) {
        for peer in self.guests_where(|guest| guest.state_need == StateNeed::Packing) {
            self.drop_guest(peer, &format!("cannot be sent the game: {}", problem.message()), session);
        }
    }

    /// Writes the state that a diverged guest is about to be sent. The guest keeps its own of the same tick.
    fn keep_evidence(&mut self, diverged_at: u64, session: &mut Session) {
        if self.desync_files == MAX_DESYNC_FILES {
            return;
        }
        self.desync_files += 1;
        let folder = self.options.desync_folder.clone().unwrap_or_else(|| session.desync_folder());
        if let Err(problem) = session.save(desync_file(&folder, diverged_at, "server")) {
            session.report(problem.with_severity(tickstone_data::Severity::Warning));
        }
    }

    /// Says whether the game has begun, or begins now.
    pub(super) fn leave_lobby(&mut self) -> Result<bool, Diagnostic> {
        let Some(lobby) = &mut self.lobby else { return Ok(true) };
        let ready: Vec<&Guest> = self.guests.values().filter(|guest| guest.stage == Stage::CaughtUp).collect();
        let has_enough = |heard_since: Duration| {
            let heard = ready.iter().filter(|guest| guest.last_heard >= heard_since);
            let (players, spectators): (Vec<&&Guest>, Vec<_>) = heard.partition(|guest| guest.player.is_some());
            players.len() >= lobby.guests && spectators.len() >= lobby.spectators
        };

        if !has_enough(Duration::ZERO) {
            lobby.full_since = None;
        } else if has_enough(lobby.full_since.unwrap_or(self.now) + ROLL_CALL) {
            self.lobby = None;
            return Ok(true);
        } else {
            lobby.full_since.get_or_insert(self.now);
        }
        if self.now > lobby.patience {
            let problem = format!("not everyone joined within {} seconds", lobby.patience.as_secs());
            return Err(Diagnostic::error(problem).help("each must run `join`; --wait gives them longer"));
        }
        Ok(false)
    }

    /// Before the first tick: the players of a save, or of a game that was played alone, may not be here.
    pub(super) fn match_players_to_seats(&mut self, session: &mut Session) {
        let entering = self.guests.values().filter(|guest| guest.stage == Stage::CaughtUp);
        let mut here: BTreeSet<u8> = entering.filter_map(|guest| guest.player).collect();
        if self.host.is_some() {
            here.insert(0);
            self.announce(0, self.options.name.clone(), session);
            session.log("you are player 0".to_owned());
        }
        for player in session.sim().players() {
            if !here.contains(&player) {
                self.presence.push(Presence::Left { player });
            }
        }
    }

    /// Lets those who have caught up into the tick that is about to run.
    pub(super) fn seat_newcomers(&mut self, session: &mut Session) {
        let tick = session.sim().time.tick;
        for peer in self.guests_where(|guest| guest.stage == Stage::CaughtUp) {
            let Some(guest) = self.guests.get_mut(&peer) else { continue };
            guest.first_tick = tick;
            guest.enter(Stage::Playing, self.now);
            session.log(format!("{} has joined", guest.label()));
            if let Some(player) = guest.player {
                let name = guest.credentials.name.clone();
                self.announce(player, name, session);
            }
            self.send(peer, &ServerMessage::Seated { tick });
            self.next_roster = self.now;
        }
    }

    /// A nameless player whom the game began with needs no command, so that game hashes as it would on one machine.
    fn announce(&mut self, player: u8, name: String, session: &Session) {
        let sim = session.sim();
        let is_known = sim.players().contains(&player) && sim.player_name(player) == name;
        if self.has_begun || !is_known {
            self.presence.push(Presence::Joined { player, name });
        }
    }

    /// Tells the guest and the log why. `reason` follows the guest's name.
    pub(super) fn drop_guest(&mut self, peer: PeerId, reason: &str, session: &mut Session) {
        let Some(guest) = self.guests.get(&peer) else { return };
        session.report(Diagnostic::warning(format!("{} {reason}", guest.label())));
        self.refuse(peer, &format!("this player {reason}"));
        self.remove_guest(peer);
    }

    pub(super) fn refuse(&mut self, peer: PeerId, reason: &str) {
        self.send(peer, &ServerMessage::Refused { reason: reason.to_owned() });
        self.transport.disconnect(peer);
    }

    pub(super) fn remove_guest(&mut self, peer: PeerId) {
        let Some(guest) = self.guests.remove(&peer) else { return };
        self.transport.disconnect(peer);
        self.next_roster = self.now;
        let Some(player) = guest.player else { return };
        if guest.is_in_game() {
            self.presence.push(Presence::Left { player });
        }
        if self.lobby.is_none() {
            self.reservations.keep(player, guest.credentials);
        }
    }
}
