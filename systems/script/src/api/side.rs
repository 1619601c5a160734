//! The two halves of a game, as scripts see them.

use tickstone_sim::Sim;

/// One of the two halves of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// The shared simulation.
    Game,
    /// One player's machine.
    Player,
}

impl Side {
    /// The side whose scripts run in `sim`.
    pub fn of(sim: &Sim) -> Self {
        if sim.registry().is_local() { Self::Player } else { Self::Game }
    }
}
