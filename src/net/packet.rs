//! What travels between peers, and what carries it.

use std::net::{SocketAddr, UdpSocket};

use serde::{Deserialize, Serialize};
use tickstone_assets::content_hash;
use tickstone_script::Mode;

use super::Seat;
use super::audit::Check;

/// The last byte is the protocol's version.
const MAGIC: [u8; 8] = *b"TICKNET1";
/// Fits the smallest datagram that IPv6 carries whole.
const PAGE_BYTES: usize = 1000;

/// A guest asks until it is answered, so the host never has to repeat itself.
#[derive(Serialize, Deserialize)]
pub(super) enum Packet {
    Hello,
    Terms(Terms),
    ListFiles { from: u32 },
    Files { from: u32, page: Page },
    Decline { reason: String },
    Enter { as_spectator: bool },
    Wait,
    Full,
    Start { seat: Seat },
    Game { from: Seat, to: Seat, message: Message },
}

/// What a guest needs to build the host's game, and to know that it has.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Terms {
    pub(super) revision: u32,
    pub(super) seed: u64,
    pub(super) players: u8,
    pub(super) scripts: Mode,
    pub(super) files: u32,
    pub(super) first_hash: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Rollback(ggrs::Message),
    Check(Check),
    /// Some of the files that the sender has read, since a level may read more as it goes.
    Files(Page),
}

/// Paths, with the hashes of their contents.
pub(super) type Page = Vec<(String, u64)>;

/// As many of `files` as fit a packet, and at least one.
pub(super) fn page<'a>(files: impl Iterator<Item = (&'a String, &'a u64)>) -> Page {
    let mut bytes = 0;
    let fits = |(path, _): &(&String, &u64)| {
        let is_first = bytes == 0;
        bytes += path.len() + 12;
        is_first || bytes <= PAGE_BYTES
    };
    files.take_while(fits).map(|(path, &hash)| (path.clone(), hash)).collect()
}

impl Packet {
    /// The magic, a checksum, and the packet in postcard's form.
    pub(super) fn encode(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("derived serialisation does not fail");
        [&MAGIC[..], &content_hash(&body).to_le_bytes(), &body].concat()
    }

    fn decode(datagram: &[u8]) -> Option<Self> {
        let (checksum, body) = datagram.strip_prefix(&MAGIC)?.split_first_chunk()?;
        (content_hash(body) == u64::from_le_bytes(*checksum)).then(|| postcard::from_bytes(body).ok())?
    }
}

/// Datagrams, which may be lost, repeated or reordered. Neither method blocks.
pub(crate) trait Transport {
    fn send_datagram(&self, to: SocketAddr, datagram: &[u8]);

    fn receive_datagram(&self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)>;
}

impl Transport for UdpSocket {
    fn send_datagram(&self, to: SocketAddr, datagram: &[u8]) {
        let _ = self.send_to(datagram, to);
    }

    fn receive_datagram(&self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        self.recv_from(buffer).ok()
    }
}

impl dyn Transport {
    pub(super) fn send(&self, to: SocketAddr, packet: &Packet) {
        self.send_datagram(to, &packet.encode());
    }

    /// The well-formed packets that have arrived. A flood cannot hold up a frame, as the rest waits for the next call.
    pub(super) fn receive(&self) -> Vec<(SocketAddr, Packet)> {
        const MOST_AT_ONCE: usize = 1024;
        let mut buffer = [0; 16 * 1024];
        let next =
            || self.receive_datagram(&mut buffer).map(|(length, from)| (from, Packet::decode(&buffer[..length])));
        std::iter::from_fn(next).take(MOST_AT_ONCE).filter_map(|(from, packet)| Some((from, packet?))).collect()
    }
}
