//! One WebSocket connection, at either end.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::time::{Duration, Instant};

use tungstenite::error::ProtocolError;
use tungstenite::{Error, Message};

use super::handshake::Socket;
use crate::framing::{BROKEN_PROTOCOL, Framing, frame_of};
use crate::platform::admission::{HANDSHAKE_TIME, LINGER_TIME};
use crate::platform::faulty_link::OrderedLane;
use crate::{Delivery, Faults, PeerId, TransportEvent};

const CLOSED: &str = "the other side closed it";
const MAX_BYTES_WRITTEN_PER_POLL: usize = 256 << 10;

/// The most that is read in one poll, so that a flood cannot hold up a tick. The rest waits in the system's buffers.
#[derive(Clone, Copy)]
pub(super) struct ReadLimit {
    pub(super) bytes: usize,
    pub(super) messages: usize,
}

pub(super) struct Peer {
    id: PeerId,
    /// `None` once it has closed.
    socket: Option<Socket>,
    /// Why it has closed, until the messages that came before have been delivered.
    ending: Option<String>,
    /// For a server's handshake, or for the last messages.
    deadline: Option<Instant>,
    is_leaving: bool,
    framing: Framing,
    outgoing: OrderedLane,
    incoming: OrderedLane,
}

impl Peer {
    pub(super) fn new(id: PeerId, socket: Socket, faults: Faults, now: Instant) -> Self {
        Self {
            id,
            deadline: matches!(socket, Socket::Accepting(_)).then(|| now + HANDSHAKE_TIME),
            socket: Some(socket),
            ending: None,
            is_leaving: false,
            framing: Framing::default(),
            outgoing: OrderedLane::new(faults, 0),
            incoming: OrderedLane::new(faults, 1),
        }
    }

    fn is_open(&self) -> bool {
        matches!(self.socket, Some(Socket::Open(_))) && !self.is_leaving
    }

    pub(super) fn is_lingering(&self) -> bool {
        self.is_leaving && self.socket.is_some()
    }

    /// Whether its last event has been given.
    pub(super) fn is_gone(&self) -> bool {
        self.socket.is_none() && self.ending.is_none()
    }

    pub(super) fn backlog(&self) -> usize {
        self.outgoing.bytes()
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.framing.round_trip()
    }

    pub(super) fn send(&mut self, message: &[u8], delivery: Delivery, now: Instant) {
        if self.is_open()
            && let Some(frame) = frame_of(message, delivery, self.backlog())
        {
            self.outgoing.push(frame, now);
        }
    }

    pub(super) fn disconnect(&mut self, now: Instant) {
        if self.is_open() {
            self.deadline = Some(now + LINGER_TIME);
        } else if !self.is_leaving {
            self.socket = None;
        }
        self.is_leaving = true;
    }

    pub(super) fn update(&mut self, limit: ReadLimit, now: Instant, events: &mut VecDeque<TransportEvent>) {
        if let Some(socket) = &mut self.socket {
            socket.stream().allowance = limit.bytes;
        }
        self.advance_handshake(events);
        // Reading comes first, since a write fails once the peer has gone, and its last messages say why it has.
        let read = self.read(limit.messages, now);
        self.close_on_failure(read);
        self.deliver(now, events);
        let written = self.write(now);
        self.close_on_failure(written);

        if self.deadline.is_some_and(|deadline| deadline <= now) {
            self.close("it took too long");
        }
        if self.incoming.is_empty()
            && let Some(reason) = self.ending.take()
        {
            events.push_back(TransportEvent::Disconnected(self.id, reason));
        }
    }

    fn advance_handshake(&mut self, events: &mut VecDeque<TransportEvent>) {
        let Some(socket) = self.socket.take_if(|socket| !matches!(socket, Socket::Open(_))) else { return };
        match socket.advance() {
            Ok(socket) => self.socket = Some(socket),
            Err(error) => self.ending = Some(describe_failed_handshake(&error)),
        }
        if self.is_open() {
            self.deadline = None;
            events.push_back(TransportEvent::Connected(self.id));
        }
    }

    fn read(&mut self, max_messages: usize, now: Instant) -> Result<(), Error> {
        for _ in 0..max_messages {
            let Some(Socket::Open(socket)) = &mut self.socket else { break };
            match socket.read()? {
                Message::Binary(frame) => self.incoming.push(frame.into(), now),
                Message::Ping(_) | Message::Pong(_) => {}
                Message::Close(_) => {
                    // The answer, which tells the peer that all has arrived.
                    let _ = socket.flush();
                    self.close(CLOSED);
                }
                Message::Text(_) | Message::Frame(_) => self.close(BROKEN_PROTOCOL),
            }
        }
        Ok(())
    }

    fn deliver(&mut self, now: Instant, events: &mut VecDeque<TransportEvent>) {
        while let Some(frame) = self.incoming.pop_due(now) {
            match self.framing.read(&frame, now) {
                Ok(Some((message, delivery))) if !self.is_leaving => {
                    events.push_back(TransportEvent::Message(self.id, message, delivery));
                }
                Ok(_) => {}
                Err(reason) => {
                    self.incoming = OrderedLane::new(Faults::default(), 1);
                    self.close(reason);
                }
            }
        }
    }

    fn write(&mut self, now: Instant) -> Result<(), Error> {
        while self.is_open()
            && let Some(frame) = self.framing.next_due(now)
        {
            self.outgoing.push(frame, now);
        }
        let Some(Socket::Open(socket)) = &mut self.socket else { return Ok(()) };
        // tungstenite gets more only once it has sent all it had, so that what waits is counted in the backlog.
        socket.flush()?;
        let mut written = 0;
        while written < MAX_BYTES_WRITTEN_PER_POLL
            && let Some(frame) = self.outgoing.pop_due(now)
        {
            written += frame.len();
            socket.write(Message::Binary(frame.into()))?;
        }
        if self.is_leaving && self.outgoing.is_empty() { socket.close(None) } else { socket.flush() }
    }

    fn close_on_failure(&mut self, result: Result<(), Error>) {
        match result {
            Ok(()) => {}
            Err(Error::Io(error)) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(error) => self.close(&describe(&error)),
        }
    }

    fn close(&mut self, reason: &str) {
        if self.socket.take().is_some() {
            self.ending = Some(reason.to_owned());
        }
    }
}

fn describe_failed_handshake(error: &Error) -> String {
    const TURNED_AWAY: &str = "it takes no WebSocket: it may be full, or want the other of ws:// and wss://";
    match error {
        Error::Http(response) => format!("it answers with HTTP status {}", response.status()),
        Error::Protocol(ProtocolError::HandshakeIncomplete | ProtocolError::HttparseError(_)) => TURNED_AWAY.to_owned(),
        Error::Io(error) if matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset) => {
            TURNED_AWAY.to_owned()
        }
        other => describe(other),
    }
}

fn describe(error: &Error) -> String {
    match error {
        Error::ConnectionClosed | Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => CLOSED.to_owned(),
        Error::Io(error) if error.kind() == ErrorKind::UnexpectedEof => CLOSED.to_owned(),
        // A peer's own words may be among these.
        Error::Io(error) => format!("{:.200}", error.to_string()),
        other => format!("{:.200}", other.to_string()),
    }
}
