//! Network play. A [`Server`] owns the clock, decides each tick's input and runs the game. Each [`Client`] runs the same
//! ticks, and shows a prediction of the next few.
//!
//! Each is updated once a tick, and counts time by that.

mod client;
mod driver;
mod fingerprint;
mod input;
mod input_queue;
mod input_source;
mod message;
mod participant;
mod program;
mod search;
mod server;
mod signals;
mod state;
#[cfg(test)]
mod tests;

pub use client::Client;
pub(crate) use driver::{NetDriver, server_key};
pub(crate) use server::Lobby;
pub use server::Server;
pub(crate) use signals::StopSignal;
