//! What one player has in the picture beside the game.

use tickstone_appearance::PlayerView;
use tickstone_sim::Sim;

/// The player's own `Sim`: its meshes, labels, particles and lines are drawn among the game's.
#[derive(Clone, Copy)]
pub struct LocalScene<'a> {
    /// It has a [`PlayerView`].
    pub own: &'a Sim,
    /// The share of one of its ticks that has passed since its last.
    pub tick_fraction: f32,
}

impl<'a> LocalScene<'a> {
    pub(crate) fn view(self) -> &'a PlayerView {
        self.own.resource()
    }
}

/// Which `Sim` an entity is in. The two number their entities apart, so a handle alone does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Game,
    Local,
}
