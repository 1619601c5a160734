//! Delivering a running game's messages by peer number, through the host.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::packet::{Message, Packet};
use super::peer::{HOST, PeerId};
use super::transport::Transport;

/// One peer's connection. Its clones share it: ggrs takes one as its socket.
#[derive(Clone)]
pub(super) struct Link(Rc<Connection>);

struct Connection {
    transport: Box<dyn Transport>,
    own_id: PeerId,
    /// The host has each guest's address, in the order of their ids from 1. A guest has only the host's.
    neighbours: Vec<SocketAddr>,
    /// Messages that have arrived for ggrs, until it asks for them.
    ggrs_inbox: RefCell<Vec<(PeerId, ggrs::Message)>>,
    last_heard: RefCell<BTreeMap<PeerId, Instant>>,
}

impl Link {
    pub(super) fn new(transport: Box<dyn Transport>, own_id: PeerId, neighbours: Vec<SocketAddr>) -> Self {
        Self(Rc::new(Connection {
            transport,
            own_id,
            neighbours,
            ggrs_inbox: RefCell::default(),
            last_heard: RefCell::default(),
        }))
    }

    pub(super) fn own_id(&self) -> PeerId {
        self.0.own_id
    }

    fn is_host(&self) -> bool {
        self.own_id() == HOST
    }

    /// The peers that this one exchanges messages with. Only the host knows the spectators.
    pub(super) fn peers(&self, players: u8) -> Vec<PeerId> {
        if self.is_host() {
            (1..=self.0.neighbours.len() as PeerId).collect()
        } else if self.own_id() < players {
            (0..players).filter(|&peer| peer != self.own_id()).collect()
        } else {
            vec![HOST]
        }
    }

    pub(super) fn send(&self, to: PeerId, message: Message) {
        self.forward(self.own_id(), to, message);
    }

    fn forward(&self, from: PeerId, to: PeerId, message: Message) {
        // `to` may come from the network, so it need not name a neighbour.
        let neighbour = if self.is_host() { usize::from(to).wrapping_sub(1) } else { 0 };
        if let Some(&address) = self.0.neighbours.get(neighbour) {
            self.0.transport.send(address, &Packet::Game { from, to, message });
        }
    }

    /// Takes in what has arrived, and returns the messages that are neither for ggrs nor for another peer.
    pub(super) fn receive(&self) -> Vec<(PeerId, Message)> {
        let mut received = Vec::new();
        for (address, packet) in self.0.transport.receive() {
            // On the host this is the sender's id. On a guest it only says that the sender is the host.
            let sender = self.0.neighbours.iter().position(|known| *known == address).map(|index| index as PeerId + 1);
            let Packet::Game { from, to, message } = packet else {
                if self.is_host() {
                    self.answer_lobby_packet(address, sender, &packet);
                }
                continue;
            };

            // Strangers are ignored, and a guest can speak only for itself.
            let Some(sender) = sender else { continue };
            if self.is_host() && from != sender {
                continue;
            }

            if to == self.own_id() {
                self.0.last_heard.borrow_mut().insert(from, Instant::now());
                match message {
                    Message::Rollback(message) => self.0.ggrs_inbox.borrow_mut().push((from, message)),
                    other => received.push((from, other)),
                }
            } else if self.is_host() {
                self.forward(from, to, message);
            }
        }
        received
    }

    /// The lobby has closed. A guest that got in learns its id here, and anyone else is turned away.
    fn answer_lobby_packet(&self, address: SocketAddr, sender: Option<PeerId>, packet: &Packet) {
        let answer = match (packet, sender) {
            (Packet::Enter { .. }, Some(peer)) => Packet::Start { peer },
            (Packet::Hello | Packet::DescribeBuild { .. } | Packet::ListFiles { .. } | Packet::Enter { .. }, None) => {
                Packet::Full
            }
            _ => return,
        };
        self.0.transport.send(address, &answer);
    }

    /// How long `peer` has said nothing, counting from the first time that this is asked.
    pub(super) fn silence(&self, peer: PeerId) -> Duration {
        self.0.last_heard.borrow_mut().entry(peer).or_insert_with(Instant::now).elapsed()
    }
}

impl ggrs::NonBlockingSocket<PeerId> for Link {
    fn send_to(&mut self, message: &ggrs::Message, to: &PeerId) {
        self.send(*to, Message::Rollback(message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(PeerId, ggrs::Message)> {
        self.0.ggrs_inbox.take()
    }
}
