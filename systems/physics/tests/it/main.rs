//! Physics as a level and a game's systems use it. Expected values come from mechanics and geometry.

mod bad_numbers;
mod bodies;
mod characters;
mod colliders;
mod constraints;
mod events;
mod layers;
mod queries;
mod rewinding;
mod support;
mod terrain;
