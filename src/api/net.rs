//! Network play as a library: servers, bots and transports. A game that is [run](crate::Game::run) needs only
//! [`Local::host_game`](crate::Local::host_game) and its neighbours. The manual's *Network play* page has the rest.

#[cfg(not(target_family = "wasm"))]
pub use tickstone_net::{Certificate, Quic, SimulatedNetwork, WebSocketListener};
pub use tickstone_net::{
    Combined, Delivery, Faults, MAX_MESSAGE_BYTES, PeerId, PublicKey, Secret, Transport, TransportEvent, WebSocket,
};

pub use crate::local::{FoundGame, JoinOptions, NetStatus, RosterEntry, ServerOptions};
pub use crate::online::{Client, Server};
