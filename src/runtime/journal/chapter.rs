//! An unbroken run of recorded ticks.

use std::collections::BTreeMap;

use super::block::PackedState;
use super::tick::RecordedTick;

/// An unbroken run of ticks. Loading a save begins another.
#[derive(Clone)]
pub(crate) struct Chapter {
    pub(crate) first_tick: u64,
    /// The hash before the first tick.
    pub(crate) first_hash: u64,
    /// Absent where the game starts from its level.
    pub(crate) first_state: Option<PackedState>,
    pub(crate) ticks: Vec<RecordedTick>,
    /// Saved states, by the number of ticks done.
    pub(crate) keyframes: BTreeMap<u64, PackedState>,
}

impl Chapter {
    /// What happened in the tick of this number.
    pub(crate) fn tick(&self, number: u64) -> Option<&RecordedTick> {
        let index = number.checked_sub(self.first_tick)?;
        self.ticks.get(usize::try_from(index).ok()?)
    }

    /// The hash after `ticks_done` ticks, which must be within the chapter.
    pub(crate) fn hash_after(&self, ticks_done: u64) -> u64 {
        match ticks_done.checked_sub(1).and_then(|last| self.tick(last)) {
            Some(last) => last.hash,
            None => self.first_hash,
        }
    }
}
