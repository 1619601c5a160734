//! Rapier, as a value that can be copied and saved between any two ticks.

mod hooks;
mod owner;
mod sets;
mod shared;
mod threads;

pub(crate) use owner::Owner;
pub(crate) use sets::{Solver, Workspace};
pub(crate) use shared::Shared;
