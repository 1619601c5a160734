//! The simulation's side of an emitter: when it was started and stopped, and its recent bursts.

use std::sync::Arc;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use tickstone_assets::file_rows::Attached;

/// How many bursts are remembered, so that a picture of any tick can show what is left of them.
const REMEMBERED_BURSTS: usize = 16;

/// The component that holds an entity's PARTICLE rows.
pub(crate) type Emitters = Attached<Emitter>;

/// The number of ticks that have run while the game was not paused. An emitter's times are all on this clock.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct ParticleClock(pub u64);

/// What an emitter has been told to do, and when. Nothing from its file is here, so editing that changes no hash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Emitter {
    /// Its row's `name`, or else its file's stem.
    pub name: Arc<str>,
    /// The path of its effect file.
    #[serde(deserialize_with = "tickstone_data::file_path")]
    pub file: Arc<str>,
    /// Replaces the effect's capacity, unless 0.
    pub capacity: u32,
    /// Where it stays, if it does not follow its entity.
    pub fixed_pose: Option<(Vec3, Quat)>,
    /// The handle of its attachment row.
    pub row: u32,
    /// Its latest start, if it has had one.
    pub run: Option<Run>,
    /// Its latest bursts, oldest first.
    pub bursts: Vec<Burst>,
}

/// The time from a start to a stop.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Run {
    /// Counts the emitter's starts from 1. A rollback may move a start to another tick, but it keeps its number.
    pub number: u64,
    /// When it was last told to start, even if it was running already.
    #[serde(rename = "cued")]
    pub started: u64,
    /// When it last went from stopped to running.
    #[serde(rename = "since")]
    pub running_since: u64,
    pub stopped: Option<u64>,
}

/// The particles that the game asked for on one tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Burst {
    /// Counts the emitter's bursts from 1, for the same reason as [`Run::number`].
    pub number: u64,
    pub tick: u64,
    pub count: u32,
}

impl Emitter {
    pub fn start(&mut self, ParticleClock(now): ParticleClock) {
        let mut run = Run { number: 1, started: now, running_since: now, stopped: None };
        if let Some(previous) = self.run {
            run.number = previous.number.saturating_add(1);
            if previous.stopped.is_none() {
                run.running_since = previous.running_since;
            }
        }
        self.run = Some(run);
    }

    pub fn stop(&mut self, ParticleClock(now): ParticleClock) {
        if let Some(run) = &mut self.run
            && run.stopped.is_none()
        {
            run.stopped = Some(now);
        }
    }

    pub fn burst(&mut self, ParticleClock(now): ParticleClock, count: u32) {
        // Bursts on one tick are merged, so that a loop of them cannot push each other out of the list.
        if let Some(last) = self.bursts.last_mut()
            && last.tick == now
        {
            last.count = last.count.saturating_add(count);
            return;
        }

        let number = self.bursts.last().map_or(1, |last| last.number.saturating_add(1));
        let excess = self.bursts.len().saturating_sub(REMEMBERED_BURSTS - 1);
        self.bursts.drain(..excess);
        self.bursts.push(Burst { number, tick: now, count });
    }
}
