//! Remembers emitters for a few seconds after they are removed.
//!
//! Without this, a burst on the tick of its entity's death would never be seen.

use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::emitter::{Emitter, ParticleClock};

const MAX_REMEMBERED: usize = 64;
const REMEMBERED_SECONDS: u64 = 5;

/// The resource that lists them, oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RemovedEmitters(pub Vec<RemovedEmitter>);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RemovedEmitter {
    pub entity: Entity,
    pub emitter: Emitter,
    /// When it was removed, on the particle clock.
    pub removed: u64,
    /// The generation of the scene that it was in.
    pub scene: u64,
}

impl RemovedEmitters {
    /// Adds one, and drops the oldest if the list is full.
    pub fn push(&mut self, removed: RemovedEmitter) {
        let excess = self.0.len().saturating_sub(MAX_REMEMBERED - 1);
        self.0.drain(..excess);
        self.0.push(removed);
    }

    pub fn forget_old(&mut self, ParticleClock(now): ParticleClock, tick_rate: u64) {
        let oldest_kept = now.saturating_sub(REMEMBERED_SECONDS * tick_rate);
        self.0.retain(|emitter| emitter.removed >= oldest_kept);
    }
}
