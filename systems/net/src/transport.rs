//! What network play needs of a connection.

use std::time::Duration;

use crate::PublicKey;

/// The largest message that a [`Transport`] is given. An unreliable one has at most 1,000 bytes.
pub const MAX_MESSAGE_BYTES: usize = u16::MAX as usize;

/// The other end of one connection. A transport picks the numbers, and never uses one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PeerId(pub u64);

/// What is promised of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// It arrives once, and after the reliable ones that were sent before it.
    Reliable,
    /// It may be lost, repeated or overtaken. It only hides the delay of a lost reliable one, so a transport may drop it.
    Unreliable,
}

/// Something that has happened on a [`Transport`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TransportEvent {
    /// Messages can now be sent to this peer.
    Connected(PeerId),
    /// A whole message has arrived.
    Message(PeerId, Vec<u8>, Delivery),
    /// The connection is over, or could not be made, for this reason. It is the peer's last event.
    Disconnected(PeerId, String),
}

/// Carries messages between a server and its players: a server's has many peers, and a player's has one.
///
/// No method may block. Encryption is the transport's job, and so is the promise that a message is from its peer.
#[doc(alias("socket", "Steam", "connection"))]
pub trait Transport {
    /// Sends what is waiting, and takes in what has arrived. It is called at least twice in each tick.
    fn poll(&mut self);

    /// The oldest event that has not been taken yet.
    fn receive(&mut self) -> Option<TransportEvent>;

    /// Queues a message. One for a peer that is gone is dropped.
    fn send(&mut self, peer: PeerId, message: &[u8], delivery: Delivery);

    /// Ends a connection once its reliable messages have arrived, or after a few seconds. No event need follow.
    fn disconnect(&mut self, peer: PeerId);

    /// Whether a [`disconnect`](Self::disconnect) is still under way, so that polling should go on.
    fn is_disconnecting(&self) -> bool {
        false
    }

    /// Whether a peer's messages share one stream, so that an unreliable copy never comes before its original. None is
    /// then sent.
    fn is_ordered(&self, _peer: PeerId) -> bool {
        false
    }

    /// The reliable bytes that wait to be sent. A server drops a peer for whom too many do.
    fn backlog(&self, peer: PeerId) -> usize;

    /// How long a message takes there and back.
    fn round_trip(&self, peer: PeerId) -> Duration;

    /// How messages name the peer, such as by its address.
    fn describe(&self, peer: PeerId) -> String;

    /// The server's key, if the transport has keys. On a player's side, the server must have proved that it is its own.
    fn server_key(&self) -> Option<PublicKey> {
        None
    }

    /// Sets the answer, of up to 256 bytes, to those who look for games on the local network.
    fn advertise(&mut self, _description: &[u8]) {}
}
