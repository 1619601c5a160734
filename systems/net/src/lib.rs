//! Connections between machines. Nothing here knows what the messages mean.
//!
//! [`Transport`] is all that network play needs. [`Quic`] provides it over UDP, or over a [`SimulatedNetwork`].

mod address;
mod discovery;
mod faults;
mod keys;
mod quic;
mod simulated;
mod socket;
mod transport;

pub use address::{DEFAULT_PORT, resolve};
pub use discovery::Finder;
pub use faults::Faults;
pub use keys::{PublicKey, Secret};
pub use quic::Quic;
pub use simulated::SimulatedNetwork;
pub use transport::{Delivery, MAX_MESSAGE_BYTES, PeerId, Transport, TransportEvent};
