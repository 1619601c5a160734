//! Delivering a running game's messages by seat.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::packet::{Message, Packet, Transport};
use super::{HOST, Seat};

/// One peer's connection. Its clones share it: ggrs takes one as its socket.
#[derive(Clone)]
pub(super) struct Link(Rc<Shared>);

struct Shared {
    transport: Box<dyn Transport>,
    seat: Seat,
    /// The host has each guest's address, by seat from 1; a guest has only the host's.
    neighbours: Vec<SocketAddr>,
    for_ggrs: RefCell<Vec<(Seat, ggrs::Message)>>,
    last_heard: RefCell<BTreeMap<Seat, Instant>>,
}

impl Link {
    pub(super) fn new(transport: Box<dyn Transport>, seat: Seat, neighbours: Vec<SocketAddr>) -> Self {
        Self(Rc::new(Shared {
            transport,
            seat,
            neighbours,
            for_ggrs: RefCell::default(),
            last_heard: RefCell::default(),
        }))
    }

    pub(super) fn seat(&self) -> Seat {
        self.0.seat
    }

    /// The seats that this peer exchanges messages with. Only the host knows the spectators.
    pub(super) fn peers(&self, players: u8) -> Vec<Seat> {
        match self.0.seat {
            HOST => (1..=self.0.neighbours.len() as Seat).collect(),
            own if own < players => (0..players).filter(|&seat| seat != own).collect(),
            _ => vec![HOST],
        }
    }

    pub(super) fn send(&self, to: Seat, message: Message) {
        self.pass_on(self.0.seat, to, message);
    }

    fn pass_on(&self, from: Seat, to: Seat, message: Message) {
        let route = if self.0.seat == HOST { usize::from(to).wrapping_sub(1) } else { 0 };
        if let Some(&address) = self.0.neighbours.get(route) {
            self.0.transport.send(address, &Packet::Game { from, to, message });
        }
    }

    /// Takes in what has arrived, and gives all of it that is neither for ggrs nor for another peer.
    pub(super) fn receive(&self) -> Vec<(Seat, Message)> {
        let Shared { transport, seat: own, neighbours, for_ggrs, last_heard } = &*self.0;
        let mut received = Vec::new();
        for (address, packet) in transport.receive() {
            let neighbour = neighbours.iter().position(|known| *known == address).map(|index| index as Seat + 1);
            match (packet, neighbour) {
                (Packet::Enter { .. }, Some(seat)) if *own == HOST => transport.send(address, &Packet::Start { seat }),
                (Packet::Hello | Packet::ListFiles { .. } | Packet::Enter { .. }, None) if *own == HOST => {
                    transport.send(address, &Packet::Full);
                }
                // A guest can speak only for itself.
                (Packet::Game { from, .. }, Some(seat)) if *own == HOST && from != seat => {}
                (Packet::Game { from, to, message }, Some(_)) if to == *own => {
                    last_heard.borrow_mut().insert(from, Instant::now());
                    match message {
                        Message::Rollback(message) => for_ggrs.borrow_mut().push((from, message)),
                        other => received.push((from, other)),
                    }
                }
                (Packet::Game { from, to, message }, Some(_)) if *own == HOST => self.pass_on(from, to, message),
                _ => {}
            }
        }
        received
    }

    /// How long `seat` has said nothing, counting from the first time that this is asked.
    pub(super) fn silence(&self, seat: Seat) -> Duration {
        self.0.last_heard.borrow_mut().entry(seat).or_insert_with(Instant::now).elapsed()
    }
}

impl ggrs::NonBlockingSocket<Seat> for Link {
    fn send_to(&mut self, message: &ggrs::Message, to: &Seat) {
        self.send(*to, Message::Rollback(message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(Seat, ggrs::Message)> {
        self.0.for_ggrs.take()
    }
}
