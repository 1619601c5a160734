//! The character controller. It moves capsules by exact sweeps; the solver only follows them, as kinematic bodies.

mod drive;
mod movement;
mod obstacle;
mod state;
mod surroundings;

pub(crate) use drive::move_characters;
pub(crate) use obstacle::Obstacle;
pub(crate) use state::CharacterState;
