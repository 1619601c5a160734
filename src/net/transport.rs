//! Sending and receiving packets as datagrams.

use std::net::{SocketAddr, UdpSocket};

use super::packet::{MAGIC, Packet};

/// In every version, a packet of another version is answered with one's own magic and this.
const MISMATCH: &[u8] = b"MISMATCH";
/// All that UDP carries. A spectator that has fallen behind is sent every player's commands since then in one packet.
const MAX_DATAGRAM_BYTES: usize = 64 << 10;
/// Keeps a flood from holding up a frame. The rest waits for the next call.
const MAX_DATAGRAMS_PER_CALL: usize = 1024;

/// Carries datagrams, which may be lost, repeated or reordered. Neither method blocks.
pub(crate) trait Transport {
    fn send_datagram(&self, to: SocketAddr, datagram: &[u8]);

    fn receive_datagram(&self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)>;
}

impl Transport for UdpSocket {
    fn send_datagram(&self, to: SocketAddr, datagram: &[u8]) {
        // A failure is one more lost datagram.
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

    /// The well-formed packets that have arrived, with their senders.
    pub(super) fn receive(&self) -> Vec<(SocketAddr, Packet)> {
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        let mut packets = Vec::new();
        for _ in 0..MAX_DATAGRAMS_PER_CALL {
            let Some((length, from)) = self.receive_datagram(&mut buffer) else { break };
            if let Some(packet) = self.decode_or_answer(from, &buffer[..length]) {
                packets.push((from, packet));
            }
        }
        packets
    }

    /// Decodes a datagram. If it is of another version of the protocol, this tells the sender so.
    fn decode_or_answer(&self, from: SocketAddr, datagram: &[u8]) -> Option<Packet> {
        let (magic, body) = datagram.split_first_chunk::<8>()?;
        let is_other_version = magic[..7] == MAGIC[..7] && magic[7] != MAGIC[7];
        if !is_other_version {
            return Packet::decode(datagram);
        }

        // Answering an answer would go on for ever.
        if body == MISMATCH {
            return Some(Packet::Mismatch);
        }
        // An answer longer than its request would let a forged sender's address amplify traffic.
        if body.len() >= MISMATCH.len() {
            self.send_datagram(from, &[&MAGIC[..], MISMATCH].concat());
        }
        None
    }
}
