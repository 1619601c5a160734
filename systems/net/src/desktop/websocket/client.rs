//! A player's end.

use std::collections::VecDeque;
use std::fmt;
use std::net::TcpStream;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tickstone_data::Diagnostic;
use tungstenite::http::Uri;

use super::handshake::Socket;
use super::peer::{Peer, ReadLimit};
use super::stream::Stream;
use crate::address::{not_an_address, reachable, websocket_url};
use crate::platform::admission::HANDSHAKE_TIME;
use crate::platform::lookup::look_up;
use crate::platform::tls;
use crate::{Delivery, Faults, PeerId, Transport, TransportEvent};

const SERVER: PeerId = PeerId(0);
const READ_LIMIT: ReadLimit = ReadLimit { bytes: 4 << 20, messages: 4096 };

/// A player's connection to a server's WebSocket.
pub struct WebSocket {
    url: String,
    faults: Faults,
    /// The system's calls that look a name up and open a connection both block.
    opening: Option<JoinHandle<Result<Socket, String>>>,
    peer: Option<Peer>,
    events: VecDeque<TransportEvent>,
}

impl WebSocket {
    /// Begins to connect to a `ws://` or `wss://` URL. A bare address gets `ws://`, or on an HTTPS page `wss://`.
    pub fn connect(address: &str, faults: Faults) -> Result<Self, Diagnostic> {
        let url = websocket_url(address, "ws")?;
        let parsed: Uri = url.parse().map_err(|_| not_an_address(address))?;
        // `Uri` takes a port that is no number for none.
        if parsed.authority().is_none_or(|both| both.port().is_none() && both.as_str() != both.host()) {
            return Err(not_an_address(address));
        }
        let opening = tickstone_platform::thread::spawn("connect", || open(parsed))
            .map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
        Ok(Self { url, faults, opening: Some(opening), peer: None, events: VecDeque::new() })
    }
}

fn open(url: Uri) -> Result<Socket, String> {
    let is_secure = url.scheme_str() == Some("wss");
    let host = url.host().unwrap_or_default();
    let port = url.port_u16().unwrap_or(if is_secure { 443 } else { 80 });
    let server = look_up(&format!("{host}:{port}")).ok_or("no machine has that name")?;
    let tls = is_secure.then(|| tls::connect(host)).transpose()?;
    let stream = TcpStream::connect_timeout(&reachable(server), HANDSHAKE_TIME).and_then(|tcp| Stream::new(tcp, tls));
    Socket::connect(stream.map_err(|error| error.to_string())?, url).map_err(|error| error.to_string())
}

impl Transport for WebSocket {
    fn poll(&mut self) {
        let now = Instant::now();
        if let Some(opening) = self.opening.take_if(|opening| opening.is_finished()) {
            match opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
                Ok(socket) => self.peer = Some(Peer::new(SERVER, socket, self.faults, now)),
                Err(reason) => self.events.push_back(TransportEvent::Disconnected(SERVER, reason)),
            }
        }
        if let Some(peer) = &mut self.peer {
            peer.update(READ_LIMIT, now, &mut self.events);
        }
    }

    fn receive(&mut self) -> Option<TransportEvent> {
        self.events.pop_front()
    }

    fn send(&mut self, _: PeerId, message: &[u8], delivery: Delivery) {
        if let Some(peer) = &mut self.peer {
            peer.send(message, delivery, Instant::now());
        }
    }

    fn disconnect(&mut self, _: PeerId) {
        self.opening = None;
        if let Some(peer) = &mut self.peer {
            peer.disconnect(Instant::now());
        }
    }

    fn is_disconnecting(&self) -> bool {
        self.peer.as_ref().is_some_and(Peer::is_lingering)
    }

    fn is_ordered(&self, _: PeerId) -> bool {
        true
    }

    fn backlog(&self, _: PeerId) -> usize {
        self.peer.as_ref().map_or(0, Peer::backlog)
    }

    fn round_trip(&self, _: PeerId) -> Duration {
        self.peer.as_ref().map_or(Duration::ZERO, Peer::round_trip)
    }

    fn describe(&self, _: PeerId) -> String {
        self.url.clone()
    }
}

impl fmt::Debug for WebSocket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WebSocket").field("url", &self.url).finish_non_exhaustive()
    }
}
