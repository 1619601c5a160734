//! From a guest's asking for a place to its first tick, and its leaving.

use std::collections::BTreeSet;
use std::time::Duration;

use tickstone_data::Diagnostic;
use tickstone_net::PeerId;

use super::Server;
use super::guest::{Fault, Guest, Stage, StateNeed};
use crate::online::input::Presence;
use crate::online::message::{Credentials, ServerMessage};
use crate::runtime::session::Session;

/// In the lobby, a guest who has the game and is silent for this long gives way to one who has no place.
const LOBBY_SILENCE: Duration = Duration::from_secs(2);

impl Server {
    pub(super) fn give_places(&mut self, session: &mut Session) {
        for peer in self.guests_where(|guest| guest.stage == Stage::Queued) {
            let Some(credentials) = self.guests.get(&peer).map(|guest| guest.credentials.clone()) else { continue };
            // A player who has crashed is back before the old connection times out.
            if credentials.token.is_some() && !credentials.is_spectator {
                for old in self.guests_where(|guest| guest.has_place() && guest.credentials == credentials) {
                    let help = "one name from one user's folder is one player; give each program its own name";
                    self.drop_guest(old, Fault::new("has connected again, from another program", help), session);
                }
            }

            if let Some(player) = self.find_place(&credentials) {
                let guest = self.guests.get_mut(&peer).expect("only other guests were dropped");
                guest.player = player;
                guest.state_need = StateNeed::Joining;
                guest.enter(Stage::CatchingUp, self.now);
            } else if self.lobby.is_some() {
                // It waits, since one of those ahead of it may be dead.
                let is_silent = |guest: &Guest| {
                    let patience = if guest.stage == Stage::CaughtUp { LOBBY_SILENCE } else { self.options.timeout };
                    let is_rival = guest.has_place() && guest.credentials.is_spectator == credentials.is_spectator;
                    is_rival && self.now - guest.last_heard > patience
                };
                for silent in self.guests_where(is_silent) {
                    self.drop_guest(silent, "no longer answers", session);
                }
            } else {
                let role = if credentials.is_spectator { "spectator" } else { "player" };
                self.drop_guest(
                    peer,
                    Fault::new(
                        format!("came to a full game, which has no place for another {role}"),
                        "try again when someone has left",
                    ),
                    session,
                );
            }
        }
    }

    /// A seat, or `Some(None)` for a spectator.
    fn find_place(&self, credentials: &Credentials) -> Option<Option<u8>> {
        if credentials.is_spectator {
            let spectators = self.guests_where(|guest| guest.has_place() && guest.player.is_none());
            return if spectators.len() < self.options.spectators.into() { Some(None) } else { None };
        }
        self.reservations.choose(credentials, self.options.seats, &self.occupied_seats()).map(Some)
    }

    pub(super) fn occupied_seats(&self) -> BTreeSet<u8> {
        let mut seats: BTreeSet<u8> = self.guests.values().filter_map(|guest| guest.player).collect();
        if self.host.is_some() {
            seats.insert(0);
        }
        seats
    }

    /// Says whether the game has begun, or begins now.
    pub(super) fn leave_lobby(&mut self) -> Result<bool, Diagnostic> {
        if let Some(lobby) = &mut self.lobby
            && lobby.is_complete(self.guests.values().collect(), self.now)?
        {
            self.lobby = None;
        }
        Ok(self.lobby.is_none())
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
                self.reservations.release(player);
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
        if self.ticks_run > 0 || !is_known {
            self.presence.push(Presence::Joined { player, name });
        }
    }

    /// Tells the guest and the log why.
    pub(super) fn drop_guest(&mut self, peer: PeerId, fault: impl Into<Fault>, session: &mut Session) {
        let Some(guest) = self.guests.get(&peer) else { return };
        let Fault { reason, help } = fault.into();
        session.report(Diagnostic::warning(format!("{} {reason}", guest.label())));
        self.refuse(peer, Fault::new(format!("this guest {reason}"), help));
        self.remove_guest(peer);
    }

    pub(super) fn refuse(&mut self, peer: PeerId, fault: Fault) {
        self.send(peer, &ServerMessage::Refused { reason: fault.reason, help: fault.help.to_owned() });
        self.transport.disconnect(peer);
    }

    pub(super) fn remove_guest(&mut self, peer: PeerId) {
        let Some(guest) = self.guests.remove(&peer) else { return };
        self.transport.disconnect(peer);
        self.next_roster = self.now;
        if let Some(player) = guest.player.filter(|_| guest.is_in_game()) {
            self.presence.push(Presence::Left { player });
            self.reservations.keep(player, guest.credentials);
        }
    }
}
