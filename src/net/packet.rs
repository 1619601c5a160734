//! What travels between peers, and what carries it.

use std::net::{SocketAddr, UdpSocket};

use serde::{Deserialize, Serialize};
use tickstone_assets::content_hash;
use tickstone_script::Mode;
use tickstone_data::Value;

use super::Seat;
use super::audit::Check;

/// The last byte is the protocol's version.
const MAGIC: [u8; 8] = *b"TICKNET1";
/// In every version, a packet of another version is answered with one's own magic and this.
const MISMATCH: &[u8] = b"MISMATCH";
/// The rest of a longer datagram is lost, so that its checksum fails.
const MAX_DATAGRAM_BYTES: usize = 16 << 10;
/// The most that ggrs sends, 129 ticks of four players, is an eighth of this.
const MAX_UNPACKED_INPUT_BYTES: u64 = 1 << 20;
/// Fits the smallest datagram that IPv6 carries whole.
const PAGE_BYTES: usize = 1000;

/// A guest asks until it is answered, so the host never has to repeat itself.
#[derive(Serialize, Deserialize)]
pub(super) enum Packet {
    Hello,
    Terms(Terms),
    ListFiles {
        from: u32,
    },
    Files {
        from: u32,
        page: Page,
    },
    Decline {
        reason: String,
    },
    Enter {
        as_spectator: bool,
    },
    Wait,
    Full,
    Start {
        seat: Seat,
    },
    Game {
        from: Seat,
        to: Seat,
        message: Message,
    },
    /// The answer of a peer that speaks another version of the protocol.
    #[serde(skip)]
    Mismatch,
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
        let packet =
            (content_hash(body) == u64::from_le_bytes(*checksum)).then(|| postcard::from_bytes(body).ok())??;
        match &packet {
            Self::Game { message: Message::Rollback(message), .. } if !unpacks_within_limit(message) => None,
            _ => Some(packet),
        }
    }
}

/// ggrs sends input in runs, and allocates whatever their lengths add up to. Its fields are private, but for serde.
fn unpacks_within_limit(message: &ggrs::Message) -> bool {
    let Ok(message) = Value::of(message) else { return false };
    let runs = ["body", "Input", "bytes"].into_iter().try_fold(&message, |value, key| value.get(key));
    let Ok(runs) = runs.map_or(Ok(Vec::new()), Value::to::<Vec<u8>>) else { return false };
    unpacked_length(&runs).is_some_and(|length| length <= MAX_UNPACKED_INPUT_BYTES)
}

/// Each run starts with a LEB128 number: `length << 2 | bit << 1 | 1`, or `length << 1` before that many plain bytes.
fn unpacked_length(mut runs: &[u8]) -> Option<u64> {
    let mut total = 0;
    while !runs.is_empty() {
        let (head, rest) = postcard::take_from_bytes::<u32>(runs).ok()?;
        let (length, plain) = if head & 1 == 1 { (head >> 2, 0) } else { (head >> 1, head >> 1) };
        (total, runs) = (total + u64::from(length), rest.get(plain as usize..)?);
    }
    Some(total)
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
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        let next =
            || self.receive_datagram(&mut buffer).map(|(length, from)| (from, self.open(from, &buffer[..length])));
        std::iter::from_fn(next).take(MOST_AT_ONCE).filter_map(|(from, packet)| Some((from, packet?))).collect()
    }

    fn open(&self, from: SocketAddr, datagram: &[u8]) -> Option<Packet> {
        let (magic, rest) = datagram.split_first_chunk::<8>()?;
        if *magic == MAGIC || magic[..7] != MAGIC[..7] {
            return Packet::decode(datagram);
        }
        // An answer is never answered, and never longer than what it answers.
        if rest != MISMATCH && rest.len() >= MISMATCH.len() {
            self.send_datagram(from, &[&MAGIC[..], MISMATCH].concat());
        }
        (rest == MISMATCH).then_some(Packet::Mismatch)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn input_that_would_unpack_to_over_a_mebibyte_is_ignored() {
        let arrives = |runs: &[u32]| {
            let bytes: Vec<u8> =
                runs.iter().flat_map(|zeros| postcard::to_stdvec(&(zeros << 2 | 1)).unwrap()).collect();
            let input = json!({
                "peer_connect_status": [], "disconnect_requested": false, "start_frame": 0, "ack_frame": 0, "bytes": bytes,
            });
            let message = serde_json::from_value(json!({"header": {"magic": 1}, "body": {"Input": input}})).unwrap();
            Packet::decode(&Packet::Game { from: 1, to: 0, message: Message::Rollback(message) }.encode()).is_some()
        };
        assert!(arrives(&[1 << 19, 1 << 19]));
        assert!(!arrives(&[1 << 19, 1 << 19, 1]) && !arrives(&[1 << 29; 100]));
    }
}
