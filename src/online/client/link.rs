//! A player's connection: whole messages, and the ways in which it can fail.

use std::time::Duration;

use tickstone_data::Diagnostic;
use tickstone_net::{Delivery, PeerId, Transport, TransportEvent};

use crate::local::JoinOptions;
use crate::online::message::{ClientMessage, JOIN_AGAIN, PROTOCOL_VERSION, ServerMessage};
use crate::online::message::{decode, encode, shortened, size_limit};
use crate::runtime::SIMULATION_REVISION;

const GREETING_TIME: Duration = Duration::from_secs(30);

pub(super) struct Link {
    pub(super) transport: Box<dyn Transport>,
    server: Option<PeerId>,
    /// How messages name the server.
    pub(super) address: String,
    /// The parts so far of a long message.
    parts: Vec<u8>,
    silence: Duration,
    has_heard_server: bool,
}

impl Link {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        let address = transport.describe(PeerId(0));
        Self { transport, server: None, address, parts: Vec::new(), silence: Duration::ZERO, has_heard_server: false }
    }

    pub(super) fn send(&mut self, message: &ClientMessage) {
        let is_pulse = matches!(message, ClientMessage::Pulse { .. });
        if let Some(server) = self.server {
            let delivery = if is_pulse { Delivery::Unreliable } else { Delivery::Reliable };
            self.transport.send(server, &encode(message), delivery);
        }
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.server.map_or(Duration::ZERO, |server| self.transport.round_trip(server))
    }

    pub(super) fn say_goodbye(&mut self, problem: Option<String>) {
        self.send(&ClientMessage::Goodbye { problem });
        if let Some(server) = self.server.take() {
            self.transport.disconnect(server);
        }
    }

    /// Call it once in each update, after the messages have been read.
    pub(super) fn let_time_pass(&mut self, time: Duration, timeout: Duration) -> Result<(), Diagnostic> {
        self.silence += time;
        // A handshake's packets are sent again only after several round trips, which on a slow link is many seconds.
        let is_greeting = self.server.is_some() && !self.has_heard_server;
        if self.silence <= timeout || (is_greeting && self.silence <= GREETING_TIME) {
            return Ok(());
        }
        let address = &self.address;
        if self.server.is_some() {
            return Err(Diagnostic::error(format!("the server at {address} no longer answers")).help(JOIN_AGAIN));
        }
        Err(Diagnostic::error(format!("no host answers at {address}"))
            .help("start `host` or `serve` first, with an --address that this machine can reach through any firewall"))
    }

    /// The next message, with its size. It greets the server as soon as there is a connection.
    pub(super) fn receive(
        &mut self,
        options: &JoinOptions,
    ) -> Result<Option<(ServerMessage, Delivery, usize)>, Diagnostic> {
        while let Some(event) = self.transport.receive() {
            self.silence = Duration::ZERO;
            match event {
                TransportEvent::Connected(peer) if self.server.is_none() => self.greet(peer, options)?,
                TransportEvent::Message(peer, bytes, delivery) if Some(peer) == self.server => {
                    self.has_heard_server = true;
                    let Some(bytes) = self.join_parts(bytes, delivery)? else { continue };
                    return match decode(&bytes).ok_or_else(|| self.broken_protocol())? {
                        ServerMessage::Refused { reason, help } => Err(self.refusal(&reason, &help)),
                        ServerMessage::Pulse => continue,
                        message => Ok(Some((message, delivery, bytes.len()))),
                    };
                }
                TransportEvent::Disconnected(peer, reason) if self.server.is_none_or(|server| server == peer) => {
                    let (verb, help) = match self.server.take() {
                        Some(_) => ("lost the connection to", JOIN_AGAIN),
                        None => ("cannot connect to", "check the address, and the server's key and version"),
                    };
                    return Err(Diagnostic::error(format!("{verb} {}: {reason}", self.address)).help(help));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn greet(&mut self, server: PeerId, options: &JoinOptions) -> Result<(), Diagnostic> {
        self.server = Some(server);
        self.address = self.transport.describe(server);
        // The password must not go to another server, whatever the transport has checked.
        if options.pin.is_some() && options.pin != self.transport.server_key() {
            let problem = format!("the server at {} does not have the pinned key", self.address);
            return Err(Diagnostic::error(problem).help("check the address and the key"));
        }
        self.send(&ClientMessage::Version { protocol: PROTOCOL_VERSION, revision: SIMULATION_REVISION });
        self.send(&ClientMessage::Hello { password: options.password.clone() });
        Ok(())
    }

    /// The message that `bytes` completes, if it completes one.
    fn join_parts(&mut self, bytes: Vec<u8>, delivery: Delivery) -> Result<Option<Vec<u8>>, Diagnostic> {
        if delivery == Delivery::Unreliable {
            return Ok(Some(bytes));
        }
        let Some((&more_follow, part)) = bytes.split_first() else { return Err(self.broken_protocol()) };
        if self.parts.len() + part.len() > size_limit(&self.parts) {
            return Err(self.broken_protocol());
        }
        self.parts.extend_from_slice(part);
        Ok(if more_follow == 0 { Some(std::mem::take(&mut self.parts)) } else { None })
    }

    fn refusal(&self, reason: &str, help: &str) -> Diagnostic {
        Diagnostic::error(format!("the server at {} refuses: {}", self.address, shortened(reason)))
            .help(shortened(help))
    }

    pub(super) fn broken_protocol(&self) -> Diagnostic {
        Diagnostic::error(format!("the server at {} broke the protocol", self.address))
            .help("check that it runs the same version of the game")
    }

    /// Tells the server too, for its log.
    pub(super) fn another_game(&mut self, difference: String) -> Diagnostic {
        let problem =
            Diagnostic::error(format!("this is not the game at {}: {}", self.address, shortened(&difference)));
        self.say_goodbye(Some(shortened(&difference)));
        problem.help("give every peer the same program, level and files")
    }
}
