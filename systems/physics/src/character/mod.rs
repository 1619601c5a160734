//! Characters. They are moved here, by exact sweeps of a capsule, and the solver only watches them.

mod drive;
mod obstacle;
mod surroundings;
mod walker;

pub(crate) use drive::drive;
pub(crate) use obstacle::Obstacle;
pub(crate) use walker::Walker;
