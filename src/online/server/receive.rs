//! What the server does with each message. Nothing in one is trusted, and a fault drops its sender alone.

use std::time::Duration;

use tickstone_data::Diagnostic;
use tickstone_net::{Delivery, PeerId, TransportEvent};

use super::Server;
use super::guest::{Fault, Guest, Stage, StateNeed};
use crate::local::check_name;
use crate::online::message::{ClientMessage, PROTOCOL_VERSION, decode, send_in_parts, shortened};
use crate::runtime::SIMULATION_REVISION;
use crate::runtime::session::Session;

/// With a transport that has no limit of its own.
const MAX_CONNECTIONS: usize = 96;
/// A guest that diverges more often than this has another game, and would only keep the server busy.
const MAX_DESYNCS_PER_MINUTE: usize = 5;

impl Server {
    pub(super) fn receive(&mut self, session: &mut Session) {
        while let Some(event) = self.transport.receive() {
            match event {
                TransportEvent::Connected(peer) if self.guests.len() >= MAX_CONNECTIONS => {
                    self.refuse(peer, "the server has too many connections".into());
                }
                TransportEvent::Connected(peer) => {
                    self.guests.insert(peer, Guest::new(self.transport.describe(peer), self.now));
                }
                TransportEvent::Message(peer, bytes, delivery) => {
                    if let Err(fault) = self.read(peer, &bytes, delivery, session) {
                        self.drop_guest(peer, fault, session);
                    }
                }
                TransportEvent::Disconnected(peer, _) => {
                    let has_said_goodbye = self.guests.get(&peer).is_some_and(|guest| guest.stage == Stage::Leaving);
                    if !has_said_goodbye {
                        self.drop_guest(peer, "lost the connection", session);
                    }
                }
                _ => {}
            }
        }
    }

    fn read(&mut self, peer: PeerId, bytes: &[u8], delivery: Delivery, session: &mut Session) -> Result<(), Fault> {
        let Some(guest) = self.guests.get_mut(&peer) else { return Ok(()) };
        if !guest.admit_message(bytes.len()) {
            // Pulses pile up whenever the server itself is slow.
            return if delivery == Delivery::Unreliable { Ok(()) } else { Err("sent too much".into()) };
        }
        guest.last_heard = self.now;

        match (decode(bytes).ok_or("sent a damaged message")?, guest.stage) {
            (ClientMessage::Version { protocol, revision }, Stage::Greeting) => check_version(protocol, revision)?,
            (ClientMessage::Hello { password }, Stage::Greeting) => {
                // Keyed hashes are compared, so that the time it takes says nothing of the password.
                let [given, right] = [&password, &self.options.password].map(|text| self.salt.derive(text.as_bytes()));
                if given != right && !self.options.password.is_empty() {
                    return Err(Fault::new(
                        "did not give the right password",
                        "ask the server's owner for it; `join` takes it as --password",
                    ));
                }
                guest.enter(Stage::Loading, self.now);
                send_in_parts(&mut *self.transport, peer, &self.welcome);
            }
            (ClientMessage::Ready(credentials), Stage::Loading) => {
                check_name(&credentials.name).map_err(|_| "has a name that is too long, or has control characters")?;
                guest.credentials = credentials;
                guest.enter(Stage::Queued, self.now);
            }
            (ClientMessage::CaughtUp, Stage::CatchingUp) if guest.state_need == StateNeed::None => {
                guest.enter(Stage::CaughtUp, self.now);
                self.next_roster = self.now;
            }
            (ClientMessage::Inputs { first, inputs }, Stage::Playing) => guest.add_live_inputs(first, inputs)?,
            (ClientMessage::Listed(inputs), _) => guest.add_listed_inputs(inputs)?,
            (ClientMessage::Pulse { server_tick, first, inputs }, _) => {
                let tick = session.sim().time.tick;
                guest.lag = server_tick.map(|guess| (i128::from(tick) - i128::from(guess)).clamp(-127, 127) as i8);
                guest.add_live_inputs(first, inputs)?;
            }
            (ClientMessage::Diverged, _) if guest.gets_ticks && guest.state_need == StateNeed::None => {
                guest.desyncs.retain(|&when| self.now - when < Duration::from_secs(60));
                guest.desyncs.push(self.now);
                if guest.desyncs.len() > MAX_DESYNCS_PER_MINUTE {
                    return Err(Fault::new(
                        "keeps diverging from the server's game",
                        "`verify` finds a system or script that does not repeat itself",
                    ));
                }
                guest.state_need = StateNeed::Diverged;
                guest.owes_report = true;
            }
            (ClientMessage::Healed { report }, _) if guest.owes_report => {
                guest.owes_report = false;
                let healed = Diagnostic::warning(format!("{} diverged, and has the state again", guest.label()));
                session.report(healed.note(shortened(&report)));
            }
            (ClientMessage::Goodbye { problem }, _) => self.take_goodbye(peer, problem, session),
            _ => return Err("sent a message out of turn".into()),
        }
        Ok(())
    }

    fn take_goodbye(&mut self, peer: PeerId, problem: Option<String>, session: &mut Session) {
        let Some(guest) = self.guests.get_mut(&peer) else { return };
        if let Some(problem) = problem {
            let verb = if guest.is_in_game() { "has left" } else { "was refused" };
            session.report(Diagnostic::warning(format!("{} {verb}: {}", guest.label(), shortened(&problem))));
        } else if guest.has_place() {
            session.log(format!("{} has left", guest.label()));
        }
        if guest.is_in_game() && guest.player.is_some() {
            guest.enter(Stage::Leaving, self.now);
            self.transport.disconnect(peer);
        } else {
            self.remove_guest(peer);
        }
    }
}

fn check_version(protocol: u32, revision: u32) -> Result<(), Fault> {
    let reason = if protocol != PROTOCOL_VERSION {
        format!("has version {protocol} of the network protocol, and the server {PROTOCOL_VERSION}")
    } else if revision != SIMULATION_REVISION {
        format!("has simulation revision {revision}, and the server {SIMULATION_REVISION}")
    } else {
        return Ok(());
    };
    Err(Fault::new(reason, "give every peer the same version of the game"))
}
