//! The transport that games get unless they bring their own: QUIC, polled on the caller's thread.

mod config;
mod peer;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn_proto::{Connection, ConnectionHandle, DatagramEvent, Endpoint, Incoming, Transmit};
use tickstone_data::Diagnostic;

use super::admission::{Admission, Verdict};
use super::discovery;
use super::faulty_link::with_faults;
use super::socket::{Datagram, Socket, Udp};
use crate::address::reachable;
use crate::{Delivery, Faults, PeerId, PublicKey, Secret, Transport, TransportEvent};
use config::KeyCheck;
use peer::Peer;

/// So that a flood cannot hold up a tick. The system drops what then does not fit in its buffer.
const MAX_DATAGRAMS_PER_POLL: usize = 1024;

/// Encrypted connections over UDP.
pub struct Quic {
    socket: Box<dyn Socket>,
    address: SocketAddr,
    endpoint: Endpoint,
    role: Role,
    peers: BTreeMap<PeerId, Peer>,
    peers_ever: u64,
    events: VecDeque<TransportEvent>,
    /// QUIC writes each packet here.
    packet: Vec<u8>,
}

enum Role {
    Server { key: PublicKey, admission: Admission, description: Vec<u8> },
    Client { server: SocketAddr, check: Arc<KeyCheck> },
}

impl Quic {
    /// A server's transport. With port 0, the system picks one, which [`address`](Self::address) gives.
    pub fn listen(address: SocketAddr, key: &Secret, faults: Faults) -> Result<Self, Diagnostic> {
        let (socket, address) = bind(address)?;
        Ok(Self::listen_on(with_faults(socket, faults), address, key))
    }

    /// A player's transport, which begins to connect. With a `pin`, a server that has another key is refused.
    pub fn connect(server: SocketAddr, pin: Option<PublicKey>, faults: Faults) -> Result<Self, Diagnostic> {
        let server = reachable(server);
        let (loopback, any): (IpAddr, IpAddr) = match server {
            SocketAddr::V4(_) => (Ipv4Addr::LOCALHOST.into(), Ipv4Addr::UNSPECIFIED.into()),
            SocketAddr::V6(_) => (Ipv6Addr::LOCALHOST.into(), Ipv6Addr::UNSPECIFIED.into()),
        };
        // A game on this machine opens no port to the network.
        let (socket, address) = bind((if server.ip().is_loopback() { loopback } else { any }, 0).into())?;
        Ok(Self::connect_on(with_faults(socket, faults), address, server, pin))
    }

    /// The address of this end.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub(crate) fn listen_on(socket: Box<dyn Socket>, address: SocketAddr, key: &Secret) -> Self {
        let endpoint = Endpoint::new(config::endpoint(), Some(config::server(key)), false, None);
        Self::new(
            socket,
            address,
            endpoint,
            Role::Server { key: key.public_key(), admission: Admission::default(), description: Vec::new() },
        )
    }

    pub(crate) fn connect_on(
        socket: Box<dyn Socket>,
        address: SocketAddr,
        server: SocketAddr,
        pin: Option<PublicKey>,
    ) -> Self {
        let check = KeyCheck::new(pin);
        let endpoint = Endpoint::new(config::endpoint(), None, false, None);
        let mut quic = Self::new(socket, address, endpoint, Role::Client { server, check: check.clone() });
        let now = quic.socket.now();
        match quic.endpoint.connect(now, config::client(check), server, "tickstone") {
            Ok((handle, connection)) => quic.add_peer(handle, connection, now),
            Err(error) => quic.events.push_back(TransportEvent::Disconnected(PeerId(0), error.to_string())),
        }
        quic.socket.send(Datagram { remote: server, local: None, bytes: discovery::VERSION_PROBE.to_vec() });
        quic
    }

    fn new(socket: Box<dyn Socket>, address: SocketAddr, endpoint: Endpoint, role: Role) -> Self {
        let (peers, events, packet) = Default::default();
        Self { socket, address, endpoint, role, peers, peers_ever: 0, events, packet }
    }

    fn add_peer(&mut self, handle: ConnectionHandle, connection: Connection, now: Instant) {
        let id = PeerId(self.peers_ever);
        self.peers_ever += 1;
        self.peers.insert(id, Peer::new(id, handle, connection, now));
    }

    fn take_in(&mut self, datagram: Datagram, now: Instant) {
        if discovery::is_plain(&datagram.bytes) {
            return self.take_in_plain(datagram, now);
        }
        self.packet.clear();
        let Datagram { remote, local, bytes } = datagram;
        match self.endpoint.handle(now, remote, local, None, bytes[..].into(), &mut self.packet) {
            Some(DatagramEvent::ConnectionEvent(handle, event)) => {
                if let Some(peer) = self.peers.values_mut().find(|peer| peer.handle == handle) {
                    peer.connection.handle_event(event);
                }
            }
            Some(DatagramEvent::NewConnection(incoming)) => self.admit(incoming, now),
            Some(DatagramEvent::Response(transmit)) => self.socket.send(datagram_of(&transmit, &self.packet)),
            None => {}
        }
    }

    fn take_in_plain(&mut self, datagram: Datagram, now: Instant) {
        match &self.role {
            Role::Server { description, .. } => {
                if let Some(bytes) = discovery::answer(&datagram.bytes, datagram.remote.ip(), description) {
                    // A question may have come to a broadcast address, which no packet can leave from.
                    self.socket.send(Datagram { remote: datagram.remote, local: None, bytes });
                }
            }
            // Anyone could have sent it, so it cannot end a connection that has been made.
            Role::Client { server, .. } => {
                if datagram.remote == *server
                    && discovery::is_mismatch(&datagram.bytes)
                    && let Some((&id, peer)) = self.peers.iter_mut().find(|(_, peer)| peer.is_handshaking())
                {
                    peer.close(now);
                    let reason = "the server speaks another version of the network protocol".to_owned();
                    self.events.push_back(TransportEvent::Disconnected(id, reason));
                }
            }
        }
    }

    fn admit(&mut self, incoming: Incoming, now: Instant) {
        let Role::Server { admission, .. } = &mut self.role else { return self.endpoint.ignore(incoming) };
        let open = self.peers.values().filter(|peer| !peer.is_closed());
        let existing: Vec<IpAddr> = open.map(|peer| peer.connection.remote_address().ip()).collect();

        let is_proven = incoming.remote_address_validated();
        let answer = match admission.decide(incoming.remote_address().ip(), is_proven, &existing, now) {
            Verdict::Refuse => Some(self.endpoint.refuse(incoming, &mut self.packet)),
            Verdict::AskForProof => match self.endpoint.retry(incoming, &mut self.packet) {
                Ok(transmit) => Some(transmit),
                Err(asked_before) => return self.endpoint.ignore(asked_before.into_incoming()),
            },
            Verdict::Accept => match self.endpoint.accept(incoming, now, &mut self.packet, None) {
                Ok((handle, connection)) => return self.add_peer(handle, connection, now),
                Err(failure) => failure.response,
            },
        };
        if let Some(transmit) = answer {
            self.socket.send(datagram_of(&transmit, &self.packet));
        }
    }

    fn update_peers(&mut self, now: Instant) {
        for peer in self.peers.values_mut() {
            peer.update(now, &mut self.events);
            while let Some(event) = peer.connection.poll_endpoint_events() {
                if let Some(answer) = self.endpoint.handle_event(peer.handle, event) {
                    peer.connection.handle_event(answer);
                }
            }
            self.packet.clear();
            while let Some(transmit) = peer.connection.poll_transmit(now, 1, &mut self.packet) {
                self.socket.send(datagram_of(&transmit, &self.packet));
                self.packet.clear();
            }
        }
        self.peers.retain(|_, peer| !peer.connection.is_drained());
    }

    /// TLS only says that it did not like the key.
    fn wrong_key(&self) -> Option<String> {
        let Role::Client { check, .. } = &self.role else { return None };
        let shown = check.shown.get()?;
        if check.pin? == *shown {
            return None;
        }
        Some(format!("the server's key is {shown}, which is not the pinned one"))
    }
}

impl Transport for Quic {
    fn poll(&mut self) {
        let now = self.socket.now();
        for _ in 0..MAX_DATAGRAMS_PER_POLL {
            let Some(datagram) = self.socket.receive() else { break };
            self.take_in(datagram, now);
        }
        self.update_peers(now);
    }

    fn receive(&mut self) -> Option<TransportEvent> {
        match self.events.pop_front()? {
            TransportEvent::Disconnected(peer, reason) => {
                Some(TransportEvent::Disconnected(peer, self.wrong_key().unwrap_or(reason)))
            }
            event => Some(event),
        }
    }

    fn send(&mut self, peer: PeerId, message: &[u8], delivery: Delivery) {
        if let Some(peer) = self.peers.get_mut(&peer) {
            peer.send(message, delivery);
        }
    }

    fn disconnect(&mut self, peer: PeerId) {
        if let Some(peer) = self.peers.get_mut(&peer) {
            peer.disconnect(self.socket.now());
        }
    }

    fn is_disconnecting(&self) -> bool {
        self.peers.values().any(Peer::is_lingering)
    }

    fn backlog(&self, peer: PeerId) -> usize {
        self.peers.get(&peer).map_or(0, Peer::backlog)
    }

    fn round_trip(&self, peer: PeerId) -> Duration {
        self.peers.get(&peer).map_or(Duration::ZERO, |peer| peer.connection.rtt())
    }

    fn describe(&self, peer: PeerId) -> String {
        match (&self.role, self.peers.get(&peer)) {
            (Role::Client { server, .. }, _) => server.to_string(),
            (Role::Server { .. }, Some(peer)) => peer.connection.remote_address().to_string(),
            (Role::Server { .. }, None) => "a peer that is gone".to_owned(),
        }
    }

    fn server_key(&self) -> Option<PublicKey> {
        match &self.role {
            Role::Server { key, .. } => Some(*key),
            Role::Client { check, .. } => check.shown.get().copied(),
        }
    }

    fn advertise(&mut self, new: &[u8]) {
        if let Role::Server { description, .. } = &mut self.role {
            *description = new.to_vec();
        }
    }
}

impl fmt::Debug for Quic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Quic").field("address", &self.address).field("peers", &self.peers.len()).finish_non_exhaustive()
    }
}

fn bind(address: SocketAddr) -> Result<(Box<dyn Socket>, SocketAddr), Diagnostic> {
    let cannot_listen = |error: std::io::Error| {
        Diagnostic::error(format!("cannot listen at {address}: {error}")).help("choose another --address or port")
    };
    let socket = UdpSocket::bind(address).map_err(cannot_listen)?;
    let bound = socket.local_addr().map_err(cannot_listen)?;
    Ok((Box::new(Udp::new(socket).map_err(cannot_listen)?), bound))
}

fn datagram_of(transmit: &Transmit, packet: &[u8]) -> Datagram {
    Datagram { remote: transmit.destination, local: transmit.src_ip, bytes: packet[..transmit.size].to_vec() }
}
