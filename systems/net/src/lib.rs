//! Connections between machines. Nothing here knows what the messages mean.
//!
//! [`Transport`] is all that network play needs. A desktop has QUIC, over UDP or over a simulated network, and both ends
//! of a WebSocket. A browser has only a player's [`WebSocket`]. [`resolve`], [`connect`] and [`listen`] are the same on
//! both, and say what a browser cannot do.

mod address;
mod combined;
mod faults;
mod framing;
#[cfg_attr(not(target_family = "wasm"), path = "desktop/key_file.rs")]
#[cfg_attr(target_family = "wasm", path = "browser/key_file.rs")]
mod key_file;
mod keys;
mod listening;
#[cfg_attr(not(target_family = "wasm"), path = "desktop/mod.rs")]
#[cfg_attr(target_family = "wasm", path = "browser/mod.rs")]
mod platform;
mod transport;

pub use address::{Address, DEFAULT_PORT};
pub use combined::Combined;
pub use faults::Faults;
pub use keys::{PublicKey, Secret};
pub use listening::{Listening, WebSocketOptions};
#[cfg(not(target_family = "wasm"))]
pub use platform::{Certificate, Quic, SimulatedNetwork, WebSocketListener};
pub use platform::{Finder, WebSocket, connect, listen, resolve};
pub use transport::{Delivery, MAX_MESSAGE_BYTES, PeerId, Transport, TransportEvent};
