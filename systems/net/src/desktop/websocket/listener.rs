//! A server's end.

use std::collections::{BTreeMap, VecDeque};
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};
use std::{fmt, io};

use tickstone_data::Diagnostic;

use super::handshake::{RequestCheck, Socket};
use super::peer::{Peer, ReadLimit};
use super::stream::Stream;
use crate::platform::admission::{Admission, Verdict};
use crate::platform::tls::Certificate;
use crate::{Delivery, Faults, PeerId, Transport, TransportEvent};

const MAX_ACCEPTED_PER_POLL: usize = 16;
/// Several times what a player may send in a tick.
const READ_LIMIT: ReadLimit = ReadLimit { bytes: 16 << 10, messages: 64 };

/// A server's transport for players in browsers, over TCP. [`Combined`](crate::Combined) puts it beside another.
pub struct WebSocketListener {
    listener: TcpListener,
    address: SocketAddr,
    certificate: Option<Certificate>,
    check: RequestCheck,
    faults: Faults,
    admission: Admission,
    peers: BTreeMap<PeerId, (SocketAddr, Peer)>,
    peers_ever: u64,
    events: VecDeque<TransportEvent>,
}

impl WebSocketListener {
    /// Takes `wss://` with a certificate, and without one `ws://`, which is not encrypted. Pages of any site can join.
    ///
    /// With port 0, the system picks one, which [`url`](Self::url) gives.
    pub fn listen(address: SocketAddr, certificate: Option<&Certificate>, faults: Faults) -> Result<Self, Diagnostic> {
        let cannot_listen = |error: io::Error| {
            Diagnostic::error(format!("cannot listen for browsers at {address}: {error}"))
                .help("choose another port; `serve` and `host` have --websocket and --no-websocket")
        };
        let listener = TcpListener::bind(address).map_err(cannot_listen)?;
        listener.set_nonblocking(true).map_err(cannot_listen)?;
        Ok(Self {
            address: listener.local_addr().map_err(cannot_listen)?,
            listener,
            certificate: certificate.cloned(),
            check: RequestCheck { is_for_local_pages: false },
            faults,
            admission: Admission::default(),
            peers: BTreeMap::new(),
            peers_ever: 0,
            events: VecDeque::new(),
        })
    }

    /// Refuses pages that did not come from this machine.
    pub(crate) fn for_local_pages(self) -> Self {
        Self { check: RequestCheck { is_for_local_pages: true }, ..self }
    }

    /// Where it listens, such as `ws://127.0.0.1:7777`.
    pub fn url(&self) -> String {
        format!("{}://{}", if self.certificate.is_some() { "wss" } else { "ws" }, self.address)
    }

    pub(super) fn poll_at(&mut self, now: Instant) {
        for _ in 0..MAX_ACCEPTED_PER_POLL {
            // After any failure, such as having no file left to open, the others wait for the next poll.
            let Ok((tcp, remote)) = self.listener.accept() else { break };
            self.admit(tcp, remote, now);
        }
        for (_, peer) in self.peers.values_mut() {
            peer.update(READ_LIMIT, now, &mut self.events);
        }
        self.peers.retain(|_, (_, peer)| !peer.is_gone());
    }

    /// A connection that is not taken is closed.
    fn admit(&mut self, tcp: TcpStream, remote: SocketAddr, now: Instant) {
        let existing: Vec<IpAddr> = self.peers.values().map(|(address, _)| address.ip()).collect();
        // TCP's own handshake has proved the address.
        if self.admission.decide(remote.ip(), true, &existing, now) == Verdict::Accept
            && let Ok(tls) = self.certificate.as_ref().map(Certificate::accept).transpose()
            && let Ok(stream) = Stream::new(tcp, tls)
        {
            let id = PeerId(self.peers_ever);
            self.peers_ever += 1;
            let faults = self.faults.with_seed(self.faults.seed.wrapping_add(id.0));
            self.peers.insert(id, (remote, Peer::new(id, Socket::accept(stream, self.check), faults, now)));
        }
    }
}

impl Transport for WebSocketListener {
    fn poll(&mut self) {
        self.poll_at(Instant::now());
    }

    fn receive(&mut self) -> Option<TransportEvent> {
        self.events.pop_front()
    }

    fn send(&mut self, peer: PeerId, message: &[u8], delivery: Delivery) {
        if let Some((_, peer)) = self.peers.get_mut(&peer) {
            peer.send(message, delivery, Instant::now());
        }
    }

    fn disconnect(&mut self, peer: PeerId) {
        if let Some((_, peer)) = self.peers.get_mut(&peer) {
            peer.disconnect(Instant::now());
        }
    }

    fn is_disconnecting(&self) -> bool {
        self.peers.values().any(|(_, peer)| peer.is_lingering())
    }

    fn is_ordered(&self, _: PeerId) -> bool {
        true
    }

    fn backlog(&self, peer: PeerId) -> usize {
        self.peers.get(&peer).map_or(0, |(_, peer)| peer.backlog())
    }

    fn round_trip(&self, peer: PeerId) -> Duration {
        self.peers.get(&peer).map_or(Duration::ZERO, |(_, peer)| peer.round_trip())
    }

    fn describe(&self, peer: PeerId) -> String {
        self.peers.get(&peer).map_or("a peer that is gone".to_owned(), |(address, _)| address.to_string())
    }
}

impl fmt::Debug for WebSocketListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("WebSocketListener");
        fields.field("url", &self.url()).field("peers", &self.peers.len()).finish_non_exhaustive()
    }
}
