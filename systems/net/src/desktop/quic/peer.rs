//! One QUIC connection. Each side opens one stream for its reliable messages, and puts two bytes of length before each.

use std::collections::VecDeque;
use std::time::Instant;

use bytes::{Buf, Bytes, BytesMut};
use quinn_proto::{Connection, ConnectionError, ConnectionHandle, Dir, Event, ReadError, StreamId, VarInt};

use crate::platform::admission::{HANDSHAKE_TIME, LINGER_TIME};
use crate::{Delivery, PeerId, TransportEvent};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Handshaking { deadline: Option<Instant> },
    Open,
    Lingering { deadline: Instant },
    Closed,
}

pub(super) struct Peer {
    id: PeerId,
    pub(super) handle: ConnectionHandle,
    pub(super) connection: Connection,
    stage: Stage,
    own_stream: Option<StreamId>,
    their_stream: Option<StreamId>,
    /// What QUIC has had no room for yet.
    unsent: BytesMut,
    /// The start of a message whose end is still to come.
    unread: BytesMut,
}

impl Peer {
    pub(super) fn new(id: PeerId, handle: ConnectionHandle, connection: Connection, now: Instant) -> Self {
        let deadline = connection.side().is_server().then(|| now + HANDSHAKE_TIME);
        Self {
            id,
            handle,
            connection,
            stage: Stage::Handshaking { deadline },
            own_stream: None,
            their_stream: None,
            unsent: BytesMut::new(),
            unread: BytesMut::new(),
        }
    }

    pub(super) fn is_handshaking(&self) -> bool {
        matches!(self.stage, Stage::Handshaking { .. })
    }

    pub(super) fn is_lingering(&self) -> bool {
        matches!(self.stage, Stage::Lingering { .. })
    }

    pub(super) fn is_closed(&self) -> bool {
        self.stage == Stage::Closed
    }

    pub(super) fn backlog(&self) -> usize {
        self.unsent.len()
    }

    pub(super) fn send(&mut self, message: &[u8], delivery: Delivery) {
        if self.stage != Stage::Open {
            return;
        }
        match delivery {
            Delivery::Reliable => {
                let length = u16::try_from(message.len()).expect("a message has at most `MAX_MESSAGE_BYTES`");
                self.unsent.extend_from_slice(&length.to_le_bytes());
                self.unsent.extend_from_slice(message);
            }
            Delivery::Unreliable => _ = self.connection.datagrams().send(Bytes::copy_from_slice(message), true),
        }
    }

    pub(super) fn disconnect(&mut self, now: Instant) {
        match self.stage {
            Stage::Handshaking { .. } => self.close(now),
            Stage::Open => self.stage = Stage::Lingering { deadline: now + LINGER_TIME },
            Stage::Lingering { .. } | Stage::Closed => {}
        }
    }

    pub(super) fn close(&mut self, now: Instant) {
        self.connection.close(now, VarInt::from_u32(0), Bytes::new());
        self.stage = Stage::Closed;
        self.unsent = BytesMut::new();
    }

    /// Runs the timers, and moves bytes between QUIC and the messages.
    pub(super) fn update(&mut self, now: Instant, events: &mut VecDeque<TransportEvent>) {
        if self.connection.poll_timeout().is_some_and(|due| due <= now) {
            self.connection.handle_timeout(now);
        }

        let mut ending = None;
        while let Some(event) = self.connection.poll() {
            match event {
                Event::Connected if self.is_handshaking() => {
                    self.stage = Stage::Open;
                    events.push_back(TransportEvent::Connected(self.id));
                }
                Event::ConnectionLost { reason } => ending = Some(describe(&reason)),
                _ => {}
            }
        }
        if let Stage::Handshaking { deadline: Some(deadline) } | Stage::Lingering { deadline } = self.stage
            && deadline <= now
        {
            ending = Some("it took too long".to_owned());
        }

        // The last messages may have come in the same poll as the end, and must be delivered first.
        let is_open = self.stage == Stage::Open;
        if (is_open || self.is_lingering()) && self.read_stream() {
            ending.get_or_insert_with(|| "the other side closed it".to_owned());
        }
        while let Some(message) = self.next_message() {
            if is_open {
                events.push_back(message);
            }
        }

        match ending {
            Some(reason) if !self.is_closed() => {
                self.close(now);
                events.push_back(TransportEvent::Disconnected(self.id, reason));
            }
            _ => self.write_stream(),
        }
    }

    /// Says whether the peer's stream has ended.
    fn read_stream(&mut self) -> bool {
        if self.their_stream.is_none() {
            self.their_stream = self.connection.streams().accept(Dir::Uni);
        }
        let Some(stream) = self.their_stream else { return false };
        let mut stream = self.connection.recv_stream(stream);
        let Ok(mut chunks) = stream.read(true) else { return true };
        let has_ended = loop {
            match chunks.next(usize::MAX) {
                Ok(Some(chunk)) => self.unread.extend_from_slice(&chunk.bytes),
                Err(ReadError::Blocked) => break false,
                Ok(None) | Err(ReadError::Reset(_)) => break true,
            }
        };
        // It says whether there is something to transmit, which every poll looks for anyway.
        let _ = chunks.finalize();
        has_ended
    }

    fn next_message(&mut self) -> Option<TransportEvent> {
        if let Some((length, rest)) = self.unread.split_first_chunk()
            && let Some(message) = rest.get(..u16::from_le_bytes(*length).into())
        {
            let message = message.to_vec();
            self.unread.advance(2 + message.len());
            return Some(TransportEvent::Message(self.id, message, Delivery::Reliable));
        }
        let message = self.connection.datagrams().recv()?;
        Some(TransportEvent::Message(self.id, message.to_vec(), Delivery::Unreliable))
    }

    fn write_stream(&mut self) {
        let is_lingering = self.is_lingering();
        if self.stage != Stage::Open && !is_lingering {
            return;
        }
        if self.own_stream.is_none() {
            self.own_stream = self.connection.streams().open(Dir::Uni);
        }
        let Some(stream) = self.own_stream else { return };
        let mut stream = self.connection.send_stream(stream);
        if !self.unsent.is_empty()
            && let Ok(written) = stream.write(&self.unsent)
        {
            self.unsent.advance(written);
        }
        // The peer closes the connection when it has read to the end, which shows that all has arrived.
        if is_lingering && self.unsent.is_empty() {
            let _ = stream.finish();
        }
    }
}

fn describe(error: &ConnectionError) -> String {
    match error {
        ConnectionError::ApplicationClosed(_) => "the other side closed it".to_owned(),
        ConnectionError::ConnectionClosed(close)
            if close.error_code == quinn_proto::TransportErrorCode::CONNECTION_REFUSED =>
        {
            "the server has too many connections, in all or from this address".to_owned()
        }
        // A peer's own words may be among these.
        other => format!("{:.200}", other.to_string()),
    }
}
