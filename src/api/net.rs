//! Network play as a library: servers, bots and transports. A game that is [run](crate::Game::run) needs only
//! [`Local::host_game`](crate::Local::host_game) and its neighbours. The manual's *Network play* page has the rest.

pub use tickstone_net::{
    Delivery, Faults, MAX_MESSAGE_BYTES, PeerId, PublicKey, Quic, Secret, SimulatedNetwork, Transport, TransportEvent,
};

pub use crate::local::{FoundGame, JoinOptions, NetStatus, RosterEntry, ServerOptions};
pub use crate::online::{Client, Server};
