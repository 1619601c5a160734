//! What a server and its clients say to each other, in postcard's form.
//!
//! ```text
//! client                                server
//! Version, Hello(password)         ->
//!                                  <-   Welcome
//! (loads the level)  Ready(name)   ->
//!                                  <-   StateBegins, and from then on every tick; State
//! (runs the ticks)   CaughtUp      ->
//!                                  <-   Seated
//! Inputs, Pulse                    <->  Ticks, Roster
//! Diverged                         ->
//!                                  <-   StateBegins, State
//! ```
//!
//! Each tick and each input is sent reliably. The last few are repeated unreliably, so that a lost packet seldom costs
//! a round trip.

use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickstone_net::{Delivery, PeerId, Transport};
use tickstone_script::Mode;

use super::fingerprint::Fingerprint;
use super::input::{PlayerInput, TickInput};
use super::program::Program;

/// It goes up with any change to this file or to `input.rs`, except that the first variant of each enum never changes.
pub(super) const PROTOCOL_VERSION: u32 = 2;

/// The most that a player takes as a state, and as any other message, whose lists take far more memory than bytes.
pub(super) const MAX_STATE_BYTES: usize = 64 << 20;
const MAX_OTHER_BYTES: usize = 4 << 20;
/// The first byte of a [`ServerMessage::State`], which is its variant's number.
const STATE_TAG: u8 = 3;
pub(super) const JOIN_AGAIN: &str = "try again; a player who has a name gets the same seat";
const PART_BYTES: usize = 32 << 10;
/// The most that is shown of a text from a peer.
const MAX_PEER_CHARACTERS: usize = 400;

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum ClientMessage {
    Version {
        protocol: u32,
        revision: u32,
    },
    Hello {
        password: String,
    },
    Ready(Credentials),
    CaughtUp,
    /// Live input. Each has a number, so that one which also comes in a pulse is taken once.
    Inputs {
        first: u64,
        inputs: Vec<PlayerInput>,
    },
    Listed(Vec<PlayerInput>),
    /// Unreliable, in every update. `server_tick` is the client's estimate, from which the server measures the lag.
    Pulse {
        server_tick: Option<u64>,
        first: u64,
        inputs: Vec<PlayerInput>,
    },
    Diverged,
    /// What the client found when it compared the states, for the server's log.
    Healed {
        report: String,
    },
    /// With the reason, if it is a fault.
    Goodbye {
        problem: Option<String>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Credentials {
    pub(super) name: String,
    /// What a returning player proves who they are by. It differs for each server, so that none can use another's.
    pub(super) token: Option<[u8; 32]>,
    pub(super) is_spectator: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum ServerMessage {
    Refused {
        reason: String,
        help: String,
    },
    Welcome(Box<Welcome>),
    /// A state after this many ticks will follow. `player` is `None` for a spectator.
    StateBegins {
        tick: u64,
        player: Option<u8>,
        files: Rc<FileHashes>,
    },
    State(Box<PackedGame>),
    /// This is the player's first tick.
    Seated {
        tick: u64,
    },
    Ticks(Ticks),
    /// Seat, name, and ping in milliseconds.
    Roster(Vec<(Option<u8>, String, u32)>),
    /// The game is over, and every tick has been sent.
    End,
    /// Unreliable, for a guest that is sent no ticks. It also lets the transport notice a lost packet sooner.
    Pulse,
}

/// The hash of every file that the server has read.
pub(super) type FileHashes = Vec<(String, u64)>;

/// What a client needs to load its own copy of the game.
#[derive(Serialize, Deserialize)]
pub(super) struct Welcome {
    pub(super) fingerprint: Fingerprint,
    /// From the game's root. It is only ever compared, never opened.
    pub(super) level: Option<String>,
    pub(super) seed: u64,
    pub(super) players: u8,
    pub(super) scripts: Mode,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PackedGame {
    pub(super) state: Vec<u8>,
    /// Only after a desync, since it takes long to work out.
    pub(super) program: Option<Program>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Ticks {
    /// How many ticks the server has run. `ticks` are the last of them, and there may be none.
    pub(super) done: u64,
    pub(super) ticks: Vec<Rc<ConfirmedTick>>,
    /// How many of this player's live inputs they have applied.
    pub(super) applied: u64,
    /// By how many ticks the server was past the estimate in the player's last pulse, when that came.
    pub(super) lag: Option<i8>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ConfirmedTick {
    pub(super) input: TickInput,
    /// Of the game after it. As a number it would take ten bytes.
    pub(super) hash: [u8; 8],
}

pub(super) fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("derived serialisation does not fail")
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    match postcard::take_from_bytes(bytes) {
        Ok((message, [])) => Some(message),
        _ => None,
    }
}

/// The most bytes in a server's message that starts so.
pub(super) fn size_limit(start: &[u8]) -> usize {
    if start.first() == Some(&STATE_TAG) { MAX_STATE_BYTES } else { MAX_OTHER_BYTES }
}

/// Sends a server's message reliably. One of any size goes in parts, whose first byte says whether more follow.
pub(super) fn send_in_parts(transport: &mut dyn Transport, peer: PeerId, message: &[u8]) {
    let mut parts = message.chunks(PART_BYTES).peekable();
    while let Some(part) = parts.next() {
        let more_follow = u8::from(parts.peek().is_some());
        transport.send(peer, &[&[more_follow], part].concat(), Delivery::Reliable);
    }
}

/// Text from the network must not flood the terminal.
pub(super) fn shortened(text: &str) -> String {
    text.chars().take(MAX_PEER_CHARACTERS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_state_may_be_large() {
        let state = ServerMessage::State(Box::new(PackedGame { state: Vec::new(), program: None }));
        assert_eq!(size_limit(&encode(&state)), MAX_STATE_BYTES);
        assert_eq!(size_limit(&encode(&ServerMessage::Roster(Vec::new()))), MAX_OTHER_BYTES);
    }
}
