//! The packets that are not QUIC: looking for games on the local network, and turning away release 1's protocol.
//!
//! A source address can be forged, so no answer is longer than its question.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};

use tickstone_data::Diagnostic;

/// No QUIC packet starts with a zero byte, whose "fixed bit" is clear.
const QUESTION: &[u8] = b"\0TICKFIND?";
const ANSWER: &[u8] = b"\0TICKFIND!";
const QUESTION_BYTES: usize = ANSWER.len() + 256;

/// Release 1's packets start with this and a version, and it understands [`MISMATCH`] as an answer.
const OLD_PROTOCOL: &[u8] = b"TICKNET";
const MISMATCH: &[u8] = b"TICKNET2MISMATCH";
/// What release 1's host answers with [`is_mismatch`].
pub(crate) const VERSION_PROBE: &[u8] = b"TICKNET2 is QUIC";

/// Whether a packet is for [`answer`], and not for QUIC.
pub(crate) fn is_plain(packet: &[u8]) -> bool {
    packet.starts_with(QUESTION) || packet.starts_with(OLD_PROTOCOL)
}

/// Whether a packet says that its sender speaks another version of the protocol.
pub(crate) fn is_mismatch(packet: &[u8]) -> bool {
    packet.starts_with(OLD_PROTOCOL) && packet.get(OLD_PROTOCOL.len() + 1..) == Some(b"MISMATCH")
}

/// A server's answer to a plain packet, if it has one.
pub(crate) fn answer(packet: &[u8], sender: IpAddr, description: &[u8]) -> Option<Vec<u8>> {
    let answer = if packet.starts_with(QUESTION) {
        if description.is_empty() || !is_nearby(sender) {
            return None;
        }
        [ANSWER, description].concat()
    } else {
        if packet == VERSION_PROBE || is_mismatch(packet) {
            return None;
        }
        MISMATCH.to_vec()
    };
    if answer.len() <= packet.len() { Some(answer) } else { None }
}

fn is_nearby(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => address.is_loopback() || address.is_private() || address.is_link_local(),
        IpAddr::V6(address) => address.is_loopback() || address.is_unique_local() || address.is_unicast_link_local(),
    }
}

/// Asks this machine and the local IPv4 network for their games.
#[derive(Debug)]
pub struct Finder {
    socket: UdpSocket,
    target: SocketAddr,
}

impl Finder {
    /// `target` is a broadcast address, or one machine's.
    pub fn new(target: SocketAddr) -> Result<Self, Diagnostic> {
        let open = || -> io::Result<UdpSocket> {
            let own_ip = if target.ip().is_loopback() { target.ip() } else { Ipv4Addr::UNSPECIFIED.into() };
            let socket = UdpSocket::bind((own_ip, 0))?;
            socket.set_nonblocking(true)?;
            socket.set_broadcast(true)?;
            Ok(socket)
        };
        let socket = open().map_err(|error| Diagnostic::error(format!("cannot look for games: {error}")))?;
        Ok(Self { socket, target })
    }

    /// Sends the question once. With no network, nothing answers.
    pub fn ask(&self) {
        let mut question = QUESTION.to_vec();
        question.resize(QUESTION_BYTES, 0);
        let _ = self.socket.send_to(&question, self.target);
        // A broadcast does not reach a server that listens only on loopback.
        if self.target.ip() == Ipv4Addr::BROADCAST {
            let _ = self.socket.send_to(&question, (Ipv4Addr::LOCALHOST, self.target.port()));
        }
    }

    /// The answers since the last call, up to 64: each server's address, and what it has [advertised](crate::Transport).
    pub fn answers(&self) -> Vec<(SocketAddr, Vec<u8>)> {
        let mut answers = Vec::new();
        let mut buffer = [0; QUESTION_BYTES];
        for _ in 0..64 {
            match self.socket.recv_from(&mut buffer) {
                Ok((length, sender)) => {
                    if let Some(description) = buffer[..length].strip_prefix(ANSWER) {
                        answers.push((sender, description.to_vec()));
                    }
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Windows reports each closed port that was asked as an error, which is not the end of the queue.
                Err(_) => {}
            }
        }
        answers
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::socket::provoke_error_before;

    #[test]
    fn only_a_padded_question_from_nearby_is_answered() {
        let mut question = QUESTION.to_vec();
        let answer_to = |question: &[u8], sender: &str| answer(question, sender.parse().unwrap(), b"a game");
        assert_eq!(answer_to(&question, "192.168.1.4"), None);
        question.resize(QUESTION_BYTES, 0);
        assert_eq!(answer_to(&question, "192.168.1.4").unwrap(), b"\0TICKFIND!a game");
        assert!(answer_to(&question, "::ffff:10.1.1.1").is_some());
        assert_eq!(answer_to(&question, "203.0.113.9"), None);
    }

    #[test]
    fn an_error_from_a_closed_port_does_not_hide_the_answers_behind_it() {
        let finder = Finder::new((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let server = provoke_error_before(&finder.socket, b"\0TICKFIND!a game");
        assert_eq!(finder.answers(), [(server.local_addr().unwrap(), b"a game".to_vec())]);
    }

    #[test]
    fn two_servers_cannot_be_made_to_answer_each_other_for_ever() {
        let sender = Ipv4Addr::LOCALHOST.into();
        assert_eq!(answer(b"TICKNET1 and a first packet", sender, b"").unwrap(), MISMATCH);
        assert_eq!(answer(MISMATCH, sender, b""), None);
    }
}
