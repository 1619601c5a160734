//! The last few states of a game that is being verified.

use std::collections::VecDeque;

use tickstone_data::Diagnostic;
use tickstone_sim::{Sim, Snapshot};

/// The last few states of one game, oldest first, each one tick after the one before.
pub(super) struct RecentSnapshots {
    snapshots: VecDeque<Snapshot>,
    capacity: usize,
}

impl RecentSnapshots {
    /// Keeps enough to go back `ticks` ticks, and at least one.
    pub(super) fn new(sim: &Sim, ticks: usize) -> Result<Self, Diagnostic> {
        Ok(Self { snapshots: VecDeque::from([sim.snapshot()?]), capacity: ticks.max(1).saturating_add(1) })
    }

    /// Adds the state of `sim`, in place of any from its tick on.
    pub(super) fn push(&mut self, sim: &Sim) -> Result<(), Diagnostic> {
        self.snapshots.retain(|snapshot| snapshot.tick() < sim.time.tick);
        let snapshot = self
            .take_snapshot(sim)
            .map_err(|error| error.note(format!("this is at tick {}", sim.time.tick.saturating_sub(1))))?;
        self.snapshots.push_back(snapshot);
        Ok(())
    }

    /// When the list is full, this reuses the memory of the oldest snapshot, as a network game does.
    fn take_snapshot(&mut self, sim: &Sim) -> Result<Snapshot, Diagnostic> {
        if self.snapshots.len() >= self.capacity
            && let Some(mut oldest) = self.snapshots.pop_front()
        {
            sim.snapshot_into(&mut oldest)?;
            return Ok(oldest);
        }
        sim.snapshot()
    }

    pub(super) fn oldest(&self) -> &Snapshot {
        &self.snapshots[0]
    }

    /// The state after `ticks_done` ticks, which must still be kept.
    pub(super) fn after(&self, ticks_done: u64) -> &Snapshot {
        &self.snapshots[(ticks_done - self.oldest().tick()) as usize]
    }
}
