//! Loads, reloads and unloads scripts, in the order in which they were queued.

mod run;
mod steps;

pub(crate) use run::unload_now;
pub use run::{deliver_presence, run_opening_pass, run_pipeline};
