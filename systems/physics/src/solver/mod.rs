//! Rapier, as a value that can be copied and saved between any two ticks.

mod copy_on_write;
mod hooks;
mod owner;
mod pair;
mod sets;
mod threads;
mod unused;

pub(crate) use copy_on_write::CopyOnWrite;
pub(crate) use owner::ColliderOwner;
pub(crate) use pair::{EntityPair, PendingContact};
pub(crate) use sets::{Solver, Workspace};
