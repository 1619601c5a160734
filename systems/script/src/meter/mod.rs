//! The one account of the work and the memory that scripts use.
//!
//! A unit of work stands for about a nanosecond of a release build, and memory is in bytes. Both are fixed estimates,
//! made from the game's state alone. Nothing here may depend on a clock, a cache, a type's size, or whether a snapshot
//! shares a value: where a script is stopped is part of the game.

mod account;
mod budget;
mod captured;
mod exceeded;
mod natives;
mod prices;
mod reclaim;
mod watched;

pub(crate) use account::{
    Metered, add_work, exceeded, hold, longest_text, nested, note_error, run, saw_text, spend, spend_and_keep, store,
    tick_work_left, trip,
};
pub(crate) use budget::{TickUsage, isolated};
pub(crate) use captured::watch_captured;
pub(crate) use exceeded::Exceeded;
pub use natives::{charge, charge_memory};
pub(crate) use prices::{FAILURE, INTERPRETED_OPERATION, LOWERED_OPERATION, bytes_work};
pub(crate) use reclaim::Reclaimer;
