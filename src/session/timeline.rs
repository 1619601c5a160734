//! Going to any tick of a game: restore the nearest snapshot before it, and run the journal from there.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use tickstone_data::Diagnostic;
use tickstone_sim::{Sim, Snapshot};

use crate::recording::{Chapter, PackedState, Tick};

/// Ticks between snapshots of the recent past, and so the most that a step back has to run again.
const STRIDE: u64 = 30;
/// Snapshots kept at that stride: 32 seconds. Each doubling of the distance after that keeps [`PER_DOUBLING`].
const RECENT: u64 = 64;
const PER_DOUBLING: u64 = 8;

pub(crate) struct Timeline {
    first: u64,
    ticks: Vec<Tick>,
    snapshots: BTreeMap<u64, Snapshot>,
    /// A recording's saved states, which make a long jump forwards short.
    keyframes: BTreeMap<u64, PackedState>,
}

impl Timeline {
    /// A timeline that begins now.
    pub(crate) fn new(sim: &Sim) -> Result<Self, Diagnostic> {
        let first = sim.time.tick;
        Ok(Self { first, ticks: Vec::new(), snapshots: [(first, sim.snapshot()?)].into(), keyframes: BTreeMap::new() })
    }

    /// Takes a recording's ticks as its future.
    pub(crate) fn follow(&mut self, chapter: &Chapter) {
        (self.ticks, self.keyframes) = (chapter.ticks.clone(), chapter.keyframes.clone());
    }

    pub(crate) fn range(&self) -> RangeInclusive<u64> {
        self.first..=self.first + self.ticks.len() as u64
    }

    /// What happened in the tick of this number.
    pub(crate) fn tick(&self, number: u64) -> Option<&Tick> {
        self.ticks.get(usize::try_from(number.checked_sub(self.first)?).ok()?)
    }

    /// Adds the tick that `sim` has just run. Whatever future there was is forgotten.
    pub(crate) fn push(&mut self, sim: &Sim, tick: Tick) -> Result<(), Diagnostic> {
        self.cut_at(sim.time.tick - 1);
        self.ticks.push(tick);
        self.passing(sim)
    }

    /// Forgets all that came after `done` ticks.
    pub(crate) fn cut_at(&mut self, done: u64) {
        self.ticks.truncate((done - self.first) as usize);
        self.snapshots.retain(|&tick, _| tick <= done);
        self.keyframes.retain(|&tick, _| tick <= done);
    }

    /// Takes a snapshot if one is due, and drops those that have become too dense for their distance.
    pub(crate) fn passing(&mut self, sim: &Sim) -> Result<(), Diagnostic> {
        let now = sim.time.tick;
        if now.is_multiple_of(STRIDE) && !self.snapshots.contains_key(&now) {
            self.snapshots.insert(now, sim.snapshot()?);
            self.thin_around(now);
        }
        Ok(())
    }

    fn thin_around(&mut self, now: u64) {
        self.snapshots.retain(|&tick, _| {
            let stride = match tick.abs_diff(now) / STRIDE {
                0 => 1,
                1..RECENT => STRIDE,
                strides => STRIDE * (strides / PER_DOUBLING).next_power_of_two(),
            };
            tick == self.first || tick.is_multiple_of(stride)
        });
    }

    /// Brings `sim` to `target`, which must be in range.
    pub(crate) fn seek(&mut self, sim: &mut Sim, target: u64) -> Result<(), Diagnostic> {
        let (&nearest, snapshot) = self.snapshots.range(..=target).next_back().expect("the first one is always kept");
        if !(nearest..=target).contains(&sim.time.tick) {
            sim.restore(snapshot);
        }
        if let Some((_, saved)) =
            self.keyframes.range(..=target).next_back().filter(|(tick, _)| **tick > sim.time.tick + STRIDE)
        {
            saved.load_into(sim)?;
        }
        while let Some(tick) = self.tick(sim.time.tick).filter(|_| sim.time.tick < target) {
            sim.step(&tick.commands);
            self.passing(sim)?;
            // The next step back is then a plain restore.
            if target - sim.time.tick < STRIDE {
                self.snapshots.insert(sim.time.tick, sim.snapshot()?);
            }
        }
        self.thin_around(target);
        Ok(())
    }
}
