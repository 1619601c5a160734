//! Going to any tick of a game: restore the nearest snapshot before it, and run the journal from there.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use tickstone_data::Diagnostic;
use tickstone_sim::{Sim, Snapshot};

use crate::runtime::journal::{Chapter, PackedState, RecordedTick};

/// Ticks between snapshots of the recent past, and so the most that a step back has to run again.
const STRIDE: u64 = 30;
/// How many snapshots are kept at that stride: 32 seconds of them.
const RECENT_SNAPSHOTS: u64 = 64;
/// Further from the present, about this many are kept each time that the distance doubles.
const SNAPSHOTS_PER_DOUBLING: u64 = 8;

pub(super) struct Timeline {
    first_tick: u64,
    ticks: Vec<RecordedTick>,
    /// By the number of ticks done. The one at `first_tick` is always kept.
    snapshots: BTreeMap<u64, Snapshot>,
    /// A recording's saved states, which let a long jump forwards skip most of its ticks.
    keyframes: BTreeMap<u64, PackedState>,
}

impl Timeline {
    /// A timeline that begins now.
    pub(super) fn new(sim: &Sim) -> Result<Self, Diagnostic> {
        let first_tick = sim.time.tick;
        let mut snapshots = BTreeMap::new();
        snapshots.insert(first_tick, sim.snapshot()?);
        Ok(Self { first_tick, ticks: Vec::new(), snapshots, keyframes: BTreeMap::new() })
    }

    /// Takes a recording's ticks as its future.
    pub(super) fn set_future(&mut self, chapter: &Chapter) {
        self.ticks = chapter.ticks.clone();
        self.keyframes = chapter.keyframes.clone();
    }

    pub(super) fn range(&self) -> RangeInclusive<u64> {
        self.first_tick..=self.first_tick + self.ticks.len() as u64
    }

    /// What happened in the tick of this number.
    pub(super) fn tick(&self, number: u64) -> Option<&RecordedTick> {
        let index = number.checked_sub(self.first_tick)?;
        self.ticks.get(usize::try_from(index).ok()?)
    }

    /// Adds the tick that `sim` has just run, and forgets whatever future there was.
    pub(super) fn push(&mut self, sim: &Sim, tick: RecordedTick) -> Result<(), Diagnostic> {
        self.truncate(sim.time.tick - 1);
        self.ticks.push(tick);
        self.snapshot_if_due(sim)
    }

    /// Forgets all that came after `ticks_done` ticks.
    pub(super) fn truncate(&mut self, ticks_done: u64) {
        self.ticks.truncate((ticks_done - self.first_tick) as usize);
        self.snapshots.retain(|&tick, _| tick <= ticks_done);
        self.keyframes.retain(|&tick, _| tick <= ticks_done);
    }

    pub(super) fn snapshot_if_due(&mut self, sim: &Sim) -> Result<(), Diagnostic> {
        let now = sim.time.tick;
        if now.is_multiple_of(STRIDE) && !self.snapshots.contains_key(&now) {
            self.snapshots.insert(now, sim.snapshot()?);
            self.thin_snapshots(now);
        }
        Ok(())
    }

    /// Drops the snapshots that are too close together for their distance from `now`.
    fn thin_snapshots(&mut self, now: u64) {
        self.snapshots.retain(|&tick, _| {
            // The spacing grows by powers of two, so each wider spacing keeps a subset of what the last one kept.
            let spacing = match tick.abs_diff(now) / STRIDE {
                0 => 1,
                1..RECENT_SNAPSHOTS => STRIDE,
                strides => STRIDE * (strides / SNAPSHOTS_PER_DOUBLING).next_power_of_two(),
            };
            tick == self.first_tick || tick.is_multiple_of(spacing)
        });
    }

    /// Brings `sim` to `target`, which must be in range.
    pub(super) fn seek(&mut self, sim: &mut Sim, target: u64) -> Result<(), Diagnostic> {
        // A game that is already between the nearest snapshot and the target only has to run on.
        let (&nearest, snapshot) = self.snapshots.range(..=target).next_back().expect("the first one is always kept");
        if !(nearest..=target).contains(&sim.time.tick) {
            sim.restore(snapshot);
        }

        // Loading a keyframe is slow, so it must save more than a stride of ticks.
        if let Some((&tick, keyframe)) = self.keyframes.range(..=target).next_back()
            && tick > sim.time.tick + STRIDE
        {
            keyframe.load_into(sim)?;
        }

        while sim.time.tick < target {
            let Some(tick) = self.tick(sim.time.tick) else { break };
            sim.step(&tick.commands);
            self.snapshot_if_due(sim)?;

            // Keep every state just before the target, so that the next step back is a plain restore.
            if target - sim.time.tick < STRIDE {
                self.snapshots.insert(sim.time.tick, sim.snapshot()?);
            }
        }
        self.thin_snapshots(target);
        Ok(())
    }
}
