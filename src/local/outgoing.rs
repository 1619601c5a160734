//! The limits on what local code sends.

use std::cell::{Cell, RefCell};

use glam::Vec2;
use tickstone_data::Diagnostic;
use tickstone_sim::CommandQuota;

/// The bytes of one player's commands that network play carries in a tick. One machine keeps to that average too, so
/// that a game which works alone also works together.
pub(crate) const COMMAND_BYTES_PER_TICK: usize = 192;

/// How far ahead of that average a player may get.
const MAX_BACKLOG_BYTES: usize = CommandQuota::MAX_BYTES;

/// What local code has used of its limits, and the actions that it has set.
#[derive(Default)]
pub(super) struct Outgoing {
    /// For the commands that wait for the next tick.
    quota: Cell<CommandQuota>,
    /// The bytes that a network would still have to carry.
    backlog: Cell<usize>,
    /// The changes that the devices have not taken yet, oldest first.
    pub(super) driven: RefCell<Vec<(String, Vec2)>>,
}

impl Outgoing {
    /// Call it when the commands that were waiting have been taken.
    pub(super) fn renew_quota(&self) {
        self.quota.take();
    }

    /// Call it once for each tick of the game.
    pub(super) fn shrink_backlog(&self) {
        self.backlog.update(|bytes| bytes.saturating_sub(COMMAND_BYTES_PER_TICK));
    }

    pub(super) fn spend(&self, bytes: usize) -> Result<(), Diagnostic> {
        let mut quota = self.quota.get();
        quota.spend(bytes)?;
        let backlog = self.backlog.get() + bytes;
        if backlog > MAX_BACKLOG_BYTES {
            let problem = format!("a player may send {COMMAND_BYTES_PER_TICK} bytes of commands a tick on average");
            return Err(Diagnostic::error(problem).help("send one when something changes, and steer with `set_action`"));
        }
        self.quota.set(quota);
        self.backlog.set(backlog);
        Ok(())
    }
}
