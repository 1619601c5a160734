//! Peers that break the protocol or its limits.

use std::cell::Cell;
use std::rc::Rc;

use tickstone_net::{Delivery, PeerId, TransportEvent};

use super::*;
use crate::online::input::{InputKind, PlayerInput, Request, Steps};
use crate::online::message::{ClientMessage, Credentials, PROTOCOL_VERSION, ServerMessage, decode, encode};
use crate::online::state::ENVELOPE;
use crate::runtime::SIMULATION_REVISION;

/// Has an honest player join, and then another connection say `messages`, each an update after the last.
/// Returns the server's warnings once `updates` more have passed.
fn server_told(messages: impl IntoIterator<Item = Vec<Vec<u8>>>, updates: u64) -> Vec<String> {
    let mut game_on = Match::dedicated(&runners(), ServerOptions::default());
    game_on.join(&runners(), JoinOptions::default(), link(20, 0.0));
    let mut rogue = game_on.link(Faults::default());
    let mut messages = messages.into_iter();
    game_on.play_until(|_| {
        rogue.poll();
        rogue.receive().is_some()
    });
    let mut left = updates;
    while left > 0 {
        match messages.next() {
            Some(batch) => {
                for message in batch {
                    rogue.send(PeerId(0), &message, Delivery::Reliable);
                }
            }
            None => left -= 1,
        }
        rogue.poll();
        game_on.update();
    }

    assert_eq!(game_on.served.sim().players(), [0], "only the honest player is left");
    game_on.finish();
    assert_eq!(output_of(&mut game_on.peers[0].session).1, [""; 0]);
    output_of(&mut game_on.served).1
}

fn hello() -> Vec<u8> {
    encode(&ClientMessage::Hello { password: String::new() })
}

/// What takes a connection to its seat, and then `more`.
fn seated(more: Vec<ClientMessage>) -> Vec<Vec<Vec<u8>>> {
    let mut batches = vec![vec![hello(), encode(&ClientMessage::Ready(Credentials::default()))]];
    batches.resize(30, Vec::new());
    batches.push(vec![encode(&ClientMessage::CaughtUp)]);
    batches.resize(35, Vec::new());
    batches.push(more.iter().map(encode).collect());
    batches
}

fn command(tick: u64, payload: Vec<u8>) -> PlayerInput {
    PlayerInput { tick, kind: InputKind::Request(Request::Command { name: "go".into(), payload }) }
}

#[test]
fn a_peer_that_passes_a_limit_or_breaks_the_protocol_is_dropped_alone() {
    let one = |message: ClientMessage| vec![vec![encode(&message)]];
    let ready = |name: &str| encode(&ClientMessage::Ready(Credentials { name: name.into(), ..Default::default() }));
    let inputs = |inputs| ClientMessage::Inputs { first: 0, inputs };
    let text = |length| tickstone_data::Value::from("x".repeat(length)).to_bytes();
    let walk = InputKind::Action { name: "Move".into(), value: Steps::default(), is_press: false };
    let hoard = (0..40).map(|first| ClientMessage::Inputs { first, inputs: vec![command(u64::MAX, text(8000))] });

    for (messages, updates, reason) in [
        (Vec::new(), 620, "no longer answers"),
        (vec![vec![hello()]], 7300, "no longer answers"),
        (vec![vec![vec![0xff; 100]]], 5, "sent a damaged message"),
        (one(ClientMessage::CaughtUp), 5, "out of turn"),
        (vec![vec![ready("no password")]], 5, "out of turn"),
        (one(ClientMessage::Diverged), 5, "out of turn"),
        (one(ClientMessage::Listed(vec![PlayerInput { tick: 0, kind: walk }])), 5, "input with no seat"),
        (one(ClientMessage::Version { protocol: 3, revision: SIMULATION_REVISION }), 5, "version 3 of the network"),
        (one(ClientMessage::Version { protocol: PROTOCOL_VERSION, revision: 99 }), 5, "simulation revision 99"),
        (vec![vec![hello(), ready(&"n".repeat(65))]], 5, "a name that is too long"),
        (vec![vec![hello(), ready("\u{1b}[2J")]], 5, "control characters"),
        (seated(vec![inputs(vec![command(0, vec![0xff; 9])])]), 5, "sent damaged input"),
        (seated(vec![inputs(vec![command(0, text(9000))])]), 20, "sent damaged input"),
        (seated(hoard.collect()), 120, "more input than the game can take"),
        (seated((0..6000).map(|_| inputs(Vec::new())).collect()), 20, "sent too much"),
    ] {
        let warnings = server_told(messages, updates);
        assert!(warnings.len() == 1 && warnings[0].contains(reason), "{reason}: {warnings:?}");
    }
}

/// Damages a share of the messages that pass through it, in both directions.
struct Mangler {
    link: Quic,
    random: Rng,
    /// How many have been damaged.
    count: Rc<Cell<u32>>,
}

impl Mangler {
    fn mangle(&mut self, message: &mut Vec<u8>) {
        // A long message is rare, and has the most to get wrong.
        if !message.is_empty() && self.random.chance(if message.len() > 200 { 0.15 } else { 0.05 }) {
            self.damage(message);
        }
    }

    /// A state's checksum would hide its damage from the code that loads it, so it is sealed again.
    fn mangle_state(&mut self, message: &mut Vec<u8>) {
        let Some(ServerMessage::State(mut game)) = message.get(1..).and_then(decode) else { return };
        let mut state = ENVELOPE.open(&game.state).unwrap().to_bytes();
        self.damage(&mut state);
        if let Ok(state) = tickstone_data::Value::from_bytes(&state)
            && let Ok(sealed) = ENVELOPE.seal(&state)
        {
            game.state = sealed;
            message.splice(1.., encode(&ServerMessage::State(game)));
        }
    }

    fn damage(&mut self, message: &mut Vec<u8>) {
        self.count.update(|count| count + 1);
        let place = self.random.below(message.len() as u64) as usize;
        match self.random.below(5) {
            0 => message.truncate(place),
            1 => message[place] ^= 1 << self.random.below(8),
            2 => message[place] = self.random.below(12) as u8,
            3 => message.insert(place, self.random.bits() as u8),
            // The largest number that a message can hold.
            _ => _ = message.splice(place..=place, [0xff; 9].into_iter().chain([1])),
        }
    }
}

impl Transport for Mangler {
    fn poll(&mut self) {
        self.link.poll();
    }

    fn receive(&mut self) -> Option<TransportEvent> {
        let mut event = self.link.receive()?;
        if let TransportEvent::Message(_, message, _) = &mut event {
            self.mangle_state(message);
            self.mangle(message);
        }
        Some(event)
    }

    fn send(&mut self, peer: PeerId, message: &[u8], delivery: Delivery) {
        let mut message = message.to_vec();
        self.mangle(&mut message);
        self.link.send(peer, &message, delivery);
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.link.disconnect(peer);
    }

    fn backlog(&self, peer: PeerId) -> usize {
        self.link.backlog(peer)
    }

    fn round_trip(&self, peer: PeerId) -> Duration {
        self.link.round_trip(peer)
    }

    fn describe(&self, peer: PeerId) -> String {
        self.link.describe(peer)
    }
}

/// `TICKSTONE_DAMAGED_MESSAGES` sets how many are tried.
#[test]
fn damaged_messages_in_either_direction_panic_nobody_and_never_disturb_another_player() {
    let wanted = std::env::var("TICKSTONE_DAMAGED_MESSAGES").map_or(400, |count| count.parse().unwrap());
    let game = runners().player_command::<Vec3>("go").local_system(|sim, local| {
        local.set_action("Move", Vec2::X * (sim.time.tick / 4 % 3) as f32);
        if sim.time.tick.is_multiple_of(5) {
            local.send(Vec3::ONE);
        }
    });
    let mut game_on = Match::dedicated(&game, ServerOptions::default().with_timeout(Duration::from_secs(1)));
    game_on.join(&game, JoinOptions::default(), link(0, 0.0));

    let count = Rc::new(Cell::new(0));
    let mut seated_rogues = 0;
    while count.get() < wanted {
        let link = game_on.link(Faults::default());
        let address = link.address();
        let mangler = Mangler { link, random: Rng::new(game_on.updates), count: count.clone() };
        let index = game_on.add_on(&game, JoinOptions::default(), mangler, address);
        game_on.peers[index].is_checked = false;
        let mut was_seated = false;
        let deadline = game_on.updates + 120;
        game_on.play_until(|game_on| {
            was_seated |= game_on.peers[index].has_joined();
            game_on.peers[index].result.is_some() || game_on.updates == deadline
        });
        seated_rogues += u32::from(was_seated);
        game_on.peers.pop();
        game_on.served.take_output();
    }
    assert!(seated_rogues > wanted / 40, "only {seated_rogues} got far enough to test a running game");
    game_on.finish();
}
