//! What travels between peers. postcard stores variants and fields by position, so their order is part of the protocol.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickstone_assets::content_hash;
use tickstone_data::Value;
use tickstone_script::Mode;

use super::desync::HashReport;
use super::fingerprint::Fingerprint;
use super::peer::PeerId;
use super::program::Program;

/// The last byte is the protocol's version.
pub(super) const MAGIC: [u8; 8] = *b"TICKNET2";
/// The most that ggrs sends, 129 ticks of four players, is a fifth of this.
const MAX_UNPACKED_INPUT_BYTES: u64 = 1 << 20;
/// Fits the smallest datagram that IPv6 carries whole.
const PAGE_BYTES: usize = 1000;
/// What a file takes in a page beside its path: the hash, and the path's length.
const BYTES_PER_FILE: usize = 12;

/// All but `Game` belong to the lobby. There a guest asks until it is answered, so the host never has to resend.
#[derive(Serialize, Deserialize)]
pub(super) enum Packet {
    /// A guest's first request, which is answered with `Config`.
    Hello,
    Config(SessionConfig),
    /// Asks for the host's files from this index on, and is answered with `Files`.
    ListFiles {
        from: u32,
    },
    Files {
        from: u32,
        page: FilePage,
    },
    /// The guest has found that it has another game, and gives up.
    Decline {
        reason: String,
    },
    /// The guest has loaded the game. It is answered with `Wait`, `Full` or `Start`.
    Enter {
        as_spectator: bool,
    },
    Wait,
    Full,
    Start {
        peer: PeerId,
    },
    Game {
        from: PeerId,
        to: PeerId,
        message: Message,
    },
    /// Asks for the bytes of the host's [`Build`] from this offset on, and is answered with `Build`. A guest asks only
    /// a host of its own simulation revision.
    DescribeBuild {
        from: u32,
    },
    Build {
        from: u32,
        total: u32,
        page: Vec<u8>,
    },
    /// Stands for the answer of a peer that speaks another version of the protocol.
    #[serde(skip)]
    Mismatch,
}

/// What a guest needs to build the host's game, and to check that it has.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct SessionConfig {
    pub(super) revision: u32,
    pub(super) seed: u64,
    pub(super) players: u8,
    pub(super) scripts: Mode,
    /// How many files the host has read.
    pub(super) files: u32,
    pub(super) first_hash: u64,
}

/// What the host's program is. It may be too large for one packet.
#[derive(Serialize, Deserialize)]
pub(super) struct Build {
    pub(super) fingerprint: Fingerprint,
    pub(super) program: Program,
}

/// The answer to `DescribeBuild`, given all the bytes of a [`Build`].
pub(super) fn build_page(bytes: &[u8], from: u32) -> Packet {
    let page = bytes.iter().skip(from as usize).take(PAGE_BYTES).copied().collect();
    Packet::Build { from, total: bytes.len() as u32, page }
}

/// What peers send each other while the game runs.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Rollback(ggrs::Message),
    Hashes(HashReport),
    /// Some of the files that the sender has read, since a level may read more as it goes.
    Files(FilePage),
}

/// Paths, with the hashes of their contents.
pub(super) type FilePage = Vec<(String, u64)>;

/// As many of `files` from index `start` on as fit a packet, and at least one.
pub(super) fn file_page(files: &BTreeMap<String, u64>, start: usize) -> FilePage {
    let mut page = Vec::new();
    let mut bytes = 0;
    for (path, &hash) in files.iter().skip(start) {
        bytes += path.len() + BYTES_PER_FILE;
        if bytes > PAGE_BYTES && !page.is_empty() {
            break;
        }
        page.push((path.clone(), hash));
    }
    page
}

impl Packet {
    /// The magic, a checksum, and the packet in postcard's form.
    pub(super) fn encode(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("derived serialisation does not fail");
        [&MAGIC[..], &content_hash(&body).to_le_bytes(), &body].concat()
    }

    /// Returns `None` for anything but a well-formed packet of this version.
    pub(super) fn decode(datagram: &[u8]) -> Option<Self> {
        let (checksum, body) = datagram.strip_prefix(&MAGIC)?.split_first_chunk()?;
        if content_hash(body) != u64::from_le_bytes(*checksum) {
            return None;
        }
        let packet = postcard::from_bytes(body).ok()?;
        if let Self::Game { message: Message::Rollback(message), .. } = &packet
            && !unpacks_within_limit(message)
        {
            return None;
        }
        Some(packet)
    }
}

/// ggrs run-length encodes input, and allocates whatever the lengths add up to. So they are checked before it sees
/// them.
fn unpacks_within_limit(message: &ggrs::Message) -> bool {
    // The message's fields are private, so serde is the only way to read them.
    let Ok(message) = Value::of(message) else { return false };
    let input = message.get("body").and_then(|body| body.get("Input"));
    let Some(runs) = input.and_then(|input| input.get("bytes")) else { return true };
    let Ok(runs) = runs.to::<Vec<u8>>() else { return false };
    unpacked_length(&runs).is_some_and(|length| length <= MAX_UNPACKED_INPUT_BYTES)
}

/// Each run starts with a LEB128 number: `length << 2 | bit << 1 | 1` for bytes of one repeated bit, or `length << 1`
/// before that many literal bytes.
fn unpacked_length(mut runs: &[u8]) -> Option<u64> {
    let mut total = 0;
    while !runs.is_empty() {
        let (header, rest) = postcard::take_from_bytes::<u32>(runs).ok()?;
        let is_repeat = header & 1 == 1;
        if is_repeat {
            total += u64::from(header >> 2);
            runs = rest;
        } else {
            let length = header >> 1;
            total += u64::from(length);
            runs = rest.get(length as usize..)?;
        }
    }
    Some(total)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Whether a packet is accepted whose input is runs of zeros with these lengths.
    fn is_accepted(runs: &[u32]) -> bool {
        let mut bytes = Vec::new();
        for zeros in runs {
            bytes.extend(postcard::to_stdvec(&(zeros << 2 | 1)).unwrap());
        }
        let input = json!({
            "peer_connect_status": [], "disconnect_requested": false, "start_frame": 0, "ack_frame": 0, "bytes": bytes,
        });
        let message = serde_json::from_value(json!({"header": {"magic": 1}, "body": {"Input": input}})).unwrap();
        let packet = Packet::Game { from: 1, to: 0, message: Message::Rollback(message) };
        Packet::decode(&packet.encode()).is_some()
    }

    #[test]
    fn input_that_would_unpack_to_over_a_mebibyte_is_ignored() {
        assert!(is_accepted(&[1 << 19, 1 << 19]));
        assert!(!is_accepted(&[1 << 19, 1 << 19, 1]));
        assert!(!is_accepted(&[1 << 29; 100]));
    }
}
