//! One script attached to one entity or to the game, and where its fields are kept.

use std::rc::Rc;

use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::script::Script;
use crate::value::Fields;

/// One script on one entity, or on the game.
#[derive(Clone)]
pub(crate) struct Instance {
    pub id: u64,
    pub entity: Option<Entity>,
    pub script: Rc<Script>,
    pub storage: FieldStorage,
    pub lifecycle: Lifecycle,
    pub has_started: bool,
    /// It exceeded a limit, and gets no more calls until it is reloaded.
    pub is_stopped: bool,
}

impl Instance {
    /// Whether it gets updates, messages and events.
    #[inline]
    pub fn is_running(&self) -> bool {
        self.has_started && !self.is_stopped && self.lifecycle == Lifecycle::Active
    }
}

/// The order of the variants is part of the hash.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Lifecycle {
    Active,
    /// Between `on_unloaded` and `on_reloaded`.
    Reloading,
    /// Its `on_destroy` has been called.
    Ended,
    /// It is gone, but keeps its place in the list until the next sweep, so that indices stay valid.
    Removed,
}

/// Where an instance's fields are kept.
#[derive(Clone)]
pub(crate) enum FieldStorage {
    /// `None` while a running hook has taken them.
    Own(Option<Fields>),
    Shared(ContextKey),
}

/// Identifies a [`SharedContext`] by what its instances have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum ContextKey {
    Entity(Option<Entity>),
    Script(Rc<str>),
    Global,
}

/// Fields that several instances have as their `this`.
#[derive(Clone, Default)]
pub(crate) struct SharedContext {
    /// `None` while a running hook has taken them.
    pub fields: Option<Fields>,
    /// The context is dropped with its last instance.
    pub instance_count: u32,
}
