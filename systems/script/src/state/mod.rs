//! Everything about scripts that is part of the game, and so is snapshotted, hashed and saved.

mod codec;
mod instance;
mod queue;
mod saved;
mod scripts;
mod timers;

pub(crate) use instance::{ContextKey, FieldStorage, Instance, Lifecycle, SharedContext};
pub(crate) use queue::{Job, PendingInstance, RunningJob};
pub(crate) use scripts::ErrorSite;
pub use scripts::Scripts;
pub(crate) use timers::Timer;
