//! The render graph: passes declare what they read and write, and a plan is made from that.

mod builder;
mod dependencies;
mod error;
mod plan;
mod spec;
#[cfg(test)]
mod tests;

pub(crate) use builder::Action;
pub use builder::{Graph, PassBuilder};
pub(crate) use plan::{Plan, PlannedPass, TargetSlot};
pub use spec::{COLOR, DEPTH, Format, Name, Size, Stage, Target};
