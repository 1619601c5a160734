//! What the pipeline tells a game about its work.

use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::value::Text;

/// One step of the pipeline, as [`Settings::observer`](crate::Settings::observer) sees it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "PipelineStep")]
pub struct Transition {
    /// What is being done.
    pub operation: Operation,
    /// The state that it has reached.
    pub phase: Phase,
    /// The script's name.
    pub script: Text,
    /// Its entity, unless it is attached to the game.
    pub entity: Option<Entity>,
}

/// What the pipeline does to an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "PipelineOperation")]
pub enum Operation {
    /// `Initialised`, `ContextAssigned`, `Completed`.
    Load,
    /// `Initialised`, `CodeReplaced`, `ContextAssigned`, `Completed`.
    Reload,
    /// `Initialised`, then `ContextRemoved` or `ResidentRemoved`, then `Completed`.
    Unload,
}

/// A state of an [`Operation`]. Reaching one is one step of the budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "PipelinePhase")]
pub enum Phase {
    /// It has begun. A reload has called `on_unloaded`; an unload, `on_unloaded` and then `on_destroy`.
    Initialised,
    /// The existing context has the new code, and its new fields have their defaults.
    CodeReplaced,
    /// The instance has its context, and `on_loaded` has been called; in a reload, `on_reloaded` too.
    ContextAssigned,
    /// The instance was the last to use its context, and both are gone.
    ContextRemoved,
    /// The instance is gone, and others keep its context.
    ResidentRemoved,
    /// It has finished.
    Completed,
}

/// How far the pipeline has come since it was last idle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// Jobs finished.
    pub done: usize,
    /// Jobs finished, running and waiting.
    pub total: usize,
    /// The script being worked on, or waited for.
    pub current: Option<&'a str>,
}

impl Progress<'_> {
    /// Whether nothing is left to do.
    pub fn is_idle(&self) -> bool {
        self.done == self.total
    }
}
