//! No series of messages panics a server or a player. The input's first byte says which of the two hears the rest.

#![no_main]

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use libfuzzer_sys::fuzz_target;
use tickstone::net::{Client, Delivery, JoinOptions, PeerId, Server, ServerOptions, Transport, TransportEvent};
use tickstone::prelude::*;
use tickstone_fuzz::{isolate, scratch_file, seed};

const PEER: PeerId = PeerId(0);

fuzz_target!(init: { isolate(); seed("messages", real_conversations()) }, |bytes: &[u8]| {
    let Some((&side, script)) = bytes.split_first() else { return };
    let pipe = Pipe::connected();
    let inbox = pipe.inbox.clone();
    let mut session = start();
    let mut update: Box<dyn FnMut(&mut Session) -> bool> = if side % 2 == 0 {
        let mut server = Server::dedicated(&mut session, pipe, ServerOptions::default()).unwrap();
        Box::new(move |session| server.update(session).expect("no peer can fail a server"))
    } else {
        let mut client = Client::new(&game(), pipe, JoinOptions::default()).unwrap();
        Box::new(move |session| client.update(session).unwrap_or(false))
    };

    for (message, delivery) in messages_of(script) {
        if !message.is_empty() {
            inbox.borrow_mut().push_back(TransportEvent::Message(PEER, message.to_vec(), delivery));
        } else if !update(&mut session) {
            break;
        }
    }
});

fn game() -> Game {
    Game::new().user_folder(scratch_file("user")).player_command::<Vec3>("go").local_system(|sim, local| {
        local.set_action("Move", Vec2::X * (sim.time.tick % 3) as f32);
        local.send(Vec3::ONE);
    })
}

fn start() -> Session {
    Session::start(&game(), &Launch::default().with_no_players()).unwrap()
}

/// Each message has two bytes of length before it, whose top bit marks it as unreliable. An empty one is an update.
fn messages_of(mut script: &[u8]) -> Vec<(&[u8], Delivery)> {
    let mut messages = Vec::new();
    while let Some((header, rest)) = script.split_first_chunk()
        && let header = u16::from_le_bytes(*header)
        && let Some((message, rest)) = rest.split_at_checked((header & 0x7fff).into())
    {
        messages.push((message, if header >> 15 == 0 { Delivery::Reliable } else { Delivery::Unreliable }));
        script = rest;
    }
    messages
}

/// What a server and a player hear of each other in their first moments.
fn real_conversations() -> [Vec<u8>; 2] {
    let pipes = [Pipe::connected(), Pipe::connected()];
    let inboxes = pipes.each_ref().map(|pipe| pipe.inbox.clone());
    let outboxes = pipes.each_ref().map(|pipe| pipe.outbox.clone());
    let [servers_pipe, players_pipe] = pipes;
    let [mut served, mut played] = [start(), start()];
    let mut server = Server::dedicated(&mut served, servers_pipe, ServerOptions::default()).unwrap();
    let mut client = Client::new(&game(), players_pipe, JoinOptions::default()).unwrap();

    let mut heard = [vec![0], vec![1]];
    for _ in 0..24 {
        for side in 0..2 {
            for (message, delivery) in outboxes[1 - side].take() {
                let header = message.len() as u16 | u16::from(delivery == Delivery::Unreliable) << 15;
                heard[side].extend(header.to_le_bytes().iter().chain(&message));
                inboxes[side].borrow_mut().push_back(TransportEvent::Message(PEER, message, delivery));
            }
            heard[side].extend([0, 0]);
        }
        server.update(&mut served).unwrap();
        client.update(&mut played).unwrap();
        // Another thread packs the state.
        std::thread::sleep(Duration::from_millis(20));
    }
    assert_eq!(served.sim().players(), [0]);
    heard
}

#[derive(Default)]
struct Pipe {
    inbox: Rc<RefCell<VecDeque<TransportEvent>>>,
    outbox: Rc<RefCell<Vec<(Vec<u8>, Delivery)>>>,
}

impl Pipe {
    fn connected() -> Self {
        let pipe = Self::default();
        pipe.inbox.borrow_mut().push_back(TransportEvent::Connected(PEER));
        pipe
    }
}

impl Transport for Pipe {
    fn poll(&mut self) {}

    fn receive(&mut self) -> Option<TransportEvent> {
        self.inbox.borrow_mut().pop_front()
    }

    fn send(&mut self, _: PeerId, message: &[u8], delivery: Delivery) {
        self.outbox.borrow_mut().push((message.to_vec(), delivery));
    }

    fn disconnect(&mut self, _: PeerId) {}

    fn backlog(&self, _: PeerId) -> usize {
        0
    }

    fn round_trip(&self, _: PeerId) -> Duration {
        Duration::ZERO
    }

    fn describe(&self, _: PeerId) -> String {
        "the fuzzer".to_owned()
    }
}
