//! Network play. ggrs predicts input and decides the rollbacks; around it are a lobby, a relay and a check of hashes.
//!
//! Guests talk only to the host, which passes their packets on, so only the host's address has to be reachable.
#![allow(clippy::disallowed_methods, reason = "the clock only decides when a silent peer is given up")]

mod audit;
mod files;
mod frame;
mod link;
mod lobby;
mod packet;
mod play;
mod prediction;
#[cfg(test)]
mod tests;

pub(crate) use lobby::{Guest, Host, Party};
pub(crate) use play::{NetPlay, NetSettings};

/// A peer's number: 0 is the host, the other players follow, and then the spectators.
type Seat = u8;

const HOST: Seat = 0;
