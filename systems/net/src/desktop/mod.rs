//! Linux, Windows and macOS, which have UDP and TCP.

mod admission;
mod discovery;
mod faulty_link;
mod lookup;
mod open;
mod quic;
mod simulated;
mod socket;
mod tls;
mod websocket;

pub use discovery::Finder;
pub use lookup::resolve;
pub use open::{connect, listen};
pub use quic::Quic;
pub use simulated::SimulatedNetwork;
pub use tls::Certificate;
pub use websocket::{WebSocket, WebSocketListener};
