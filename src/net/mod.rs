//! Network play. ggrs predicts input and decides the rollbacks; around it are a lobby, a relay and a desync check.
//!
//! Guests talk only to the host, which passes their packets on, so only the host's address has to be reachable.
#![allow(clippy::disallowed_methods, reason = "the clock only decides when a silent peer times out")]

mod command_stream;
mod desync;
mod driver;
mod files;
mod fingerprint;
mod history;
mod input_frame;
mod link;
mod lobby;
mod packet;
mod peer;
mod program;
mod rollback;
#[cfg(test)]
mod tests;
mod transport;

pub(crate) use driver::{NetDriver, NetSettings};
pub(crate) use lobby::{ConnectedSession, Guest, Host};
