//! How the peers of a game are numbered.

/// A peer's number: 0 is the host, the other players follow, and then the spectators.
pub(super) type PeerId = u8;

pub(super) const HOST: PeerId = 0;
