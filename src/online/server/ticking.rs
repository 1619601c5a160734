//! Deciding a tick, running it, and telling everyone.

use std::rc::Rc;
use std::time::Duration;

use tickstone_data::Diagnostic;
use tickstone_net::Delivery;
use tickstone_sim::ActionSample;

use super::Server;
use super::guest::{Guest, Stage};
use crate::local::RosterEntry;
use crate::online::input::TickInput;
use crate::online::input_queue::Lane;
use crate::online::message::{ConfirmedTick, ServerMessage, Ticks, encode, send_in_parts};
use crate::online::search::Advertisement;
use crate::runtime::session::Session;

/// The bytes of a tick and of the unreliable copies of earlier ones together. With all the headers, 60 of them are 19 KB.
const BYTES_PER_TICK: usize = 230;
/// More copies than this seldom help.
const MAX_COPIES: usize = 4;
const TIME_BETWEEN_ROSTERS: Duration = Duration::from_secs(2);
const TIME_BETWEEN_PULSES: Duration = Duration::from_millis(100);

impl Server {
    pub(super) fn run_tick(
        &mut self,
        session: &mut Session,
        devices: Option<&[ActionSample]>,
    ) -> Result<(), Diagnostic> {
        let mut input = TickInput { presence: std::mem::take(&mut self.presence), ..TickInput::default() };
        self.add_host_input(session, devices, &mut input);

        let sim = session.sim();
        let mut players: Vec<&mut Guest> = self.guests.values_mut().filter(|guest| guest.is_in_game()).collect();
        players.sort_by_key(|guest| guest.player);
        for guest in players {
            let Some(player) = guest.player else { continue };
            let is_idle = guest.is_idle(self.now);
            guest.input.take(player, sim.time.tick - guest.first_tick, is_idle, &sim.input, &mut input);
        }

        let hash = session.step_confirmed(&input.commands(session.sim()))?;
        self.ticks_run += 1;
        self.send_tick(ConfirmedTick { input, hash: hash.to_le_bytes() }, session.sim().time.tick);

        for peer in self.guests_where(|guest| guest.stage == Stage::Leaving && guest.input.len(Lane::Live) == 0) {
            self.remove_guest(peer);
        }
        Ok(())
    }

    fn add_host_input(&mut self, session: &mut Session, devices: Option<&[ActionSample]>, input: &mut TickInput) {
        let Some(host) = &mut self.host else {
            if !session.take_unsent().is_empty() {
                session.sim().report_once(Diagnostic::warning("the game cannot be edited during network play"));
            }
            return;
        };
        let tick = self.ticks_run;
        for listed in host.source.listed_until(tick + 1, host.delay, 0, session.sim()) {
            host.queue.push(Lane::Listed, listed);
        }
        for live in host.source.gather(session, tick, host.delay, devices) {
            host.queue.push(Lane::Live, live);
        }
        host.queue.take(0, tick, false, &session.sim().input, input);
    }

    fn send_tick(&mut self, tick: ConfirmedTick, done: u64) {
        let size = encode(&tick).len();
        let tick = Rc::new(tick);
        // This tick's reliable message travels in the same packet, so a copy of it would be lost with it.
        let mut copies = Vec::new();
        let mut total = size;
        for (recent, size) in self.recent_ticks.iter().rev() {
            total += size;
            if total > BYTES_PER_TICK {
                break;
            }
            copies.insert(0, recent.clone());
        }

        for (&peer, guest) in &mut self.guests {
            if !guest.gets_ticks {
                continue;
            }
            let lag = guest.lag;
            let applied = guest.live_inputs_applied();
            let applied_before = std::mem::replace(&mut guest.applied_last_told, applied);
            let newest = Ticks { done, ticks: vec![tick.clone()], applied, lag };
            send_in_parts(&mut *self.transport, peer, &encode(&ServerMessage::Ticks(newest)));
            if !self.transport.is_ordered(peer) {
                let earlier = Ticks { done: done - 1, ticks: copies.clone(), applied: applied_before, lag };
                self.transport.send(peer, &encode(&ServerMessage::Ticks(earlier)), Delivery::Unreliable);
            }
        }

        if self.recent_ticks.len() == MAX_COPIES {
            self.recent_ticks.pop_front();
        }
        self.recent_ticks.push_back((tick, size));
    }

    pub(super) fn send_pulses_if_due(&mut self) {
        if self.now < self.next_pulse {
            return;
        }
        self.next_pulse = self.now + TIME_BETWEEN_PULSES;
        for peer in self.guests_where(|guest| !guest.gets_ticks || self.lobby.is_some()) {
            self.transport.send(peer, &encode(&ServerMessage::Pulse), Delivery::Unreliable);
        }
    }

    /// Tells the guests, the local code and the local network who is here.
    pub(super) fn send_roster_if_due(&mut self, session: &mut Session) {
        if self.now < self.next_roster {
            return;
        }
        self.next_roster = self.now + TIME_BETWEEN_ROSTERS;

        let mut roster = Vec::new();
        if self.host.is_some() {
            roster.push(RosterEntry { player: Some(0), name: self.options.name.clone(), ping: Duration::ZERO });
        }
        for (&peer, guest) in &self.guests {
            if matches!(guest.stage, Stage::CaughtUp | Stage::Playing) {
                let name = guest.credentials.name.clone();
                roster.push(RosterEntry { player: guest.player, name, ping: self.transport.round_trip(peer) });
            }
        }
        roster.sort_by_key(|entry| entry.player.unwrap_or(u8::MAX));

        let lines = roster.iter().map(|entry| (entry.player, entry.name.clone(), entry.ping.as_millis() as u32));
        let message = encode(&ServerMessage::Roster(lines.collect()));
        for peer in self.guests_where(|guest| guest.stage >= Stage::Queued) {
            send_in_parts(&mut *self.transport, peer, &message);
        }
        session.change_online(|mut online| online.roster = roster);

        self.transport.advertise(&encode(&Advertisement {
            game: self.game_id,
            name: self.options.name.clone(),
            players: self.occupied_seats().len() as u8,
            seats: self.options.seats,
            has_password: !self.options.password.is_empty(),
        }));
    }
}
