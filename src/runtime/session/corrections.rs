//! Hiding the jump that a rollback makes in the picture.

use super::Session;

impl Session {
    /// Runs `correct`, which replaces the game with another course of it at the same tick, as a rollback does.
    pub(crate) fn with_correction(&mut self, correct: impl FnOnce(&mut Session)) {
        correct(self);
    }
}
