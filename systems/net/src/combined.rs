//! Two transports as one.

use std::time::Duration;

use crate::{Delivery, PeerId, PublicKey, Transport, TransportEvent};

/// A server's transport that has the peers of two others, so that they all play one game.
///
/// The first one's peers get the even numbers and the second's the odd, so their own must be below 2⁶³.
#[derive(Debug)]
pub struct Combined<A, B>(pub A, pub B);

impl<A: Transport, B: Transport> Combined<A, B> {
    fn owner(&self, peer: PeerId) -> (&dyn Transport, PeerId) {
        (if peer.0.is_multiple_of(2) { &self.0 } else { &self.1 }, PeerId(peer.0 / 2))
    }

    fn owner_mut(&mut self, peer: PeerId) -> (&mut dyn Transport, PeerId) {
        (if peer.0.is_multiple_of(2) { &mut self.0 } else { &mut self.1 }, PeerId(peer.0 / 2))
    }
}

impl<A: Transport, B: Transport> Transport for Combined<A, B> {
    fn poll(&mut self) {
        self.0.poll();
        self.1.poll();
    }

    fn receive(&mut self) -> Option<TransportEvent> {
        let (mut event, side) = match self.0.receive() {
            Some(event) => (event, 0),
            None => (self.1.receive()?, 1),
        };
        let (TransportEvent::Connected(peer)
        | TransportEvent::Message(peer, ..)
        | TransportEvent::Disconnected(peer, _)) = &mut event;
        peer.0 = 2 * peer.0 + side;
        Some(event)
    }

    fn send(&mut self, peer: PeerId, message: &[u8], delivery: Delivery) {
        let (owner, peer) = self.owner_mut(peer);
        owner.send(peer, message, delivery);
    }

    fn disconnect(&mut self, peer: PeerId) {
        let (owner, peer) = self.owner_mut(peer);
        owner.disconnect(peer);
    }

    fn is_disconnecting(&self) -> bool {
        self.0.is_disconnecting() || self.1.is_disconnecting()
    }

    fn is_ordered(&self, peer: PeerId) -> bool {
        let (owner, peer) = self.owner(peer);
        owner.is_ordered(peer)
    }

    fn backlog(&self, peer: PeerId) -> usize {
        let (owner, peer) = self.owner(peer);
        owner.backlog(peer)
    }

    fn round_trip(&self, peer: PeerId) -> Duration {
        let (owner, peer) = self.owner(peer);
        owner.round_trip(peer)
    }

    fn describe(&self, peer: PeerId) -> String {
        let (owner, peer) = self.owner(peer);
        owner.describe(peer)
    }

    fn server_key(&self) -> Option<PublicKey> {
        self.0.server_key().or_else(|| self.1.server_key())
    }

    fn advertise(&mut self, description: &[u8]) {
        self.0.advertise(description);
        self.1.advertise(description);
    }
}
