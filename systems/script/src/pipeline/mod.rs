//! Loads, reloads and unloads scripts, in the order in which they were queued.

mod run;
mod steps;

pub use run::run_pipeline;
pub(crate) use run::unload_now;
