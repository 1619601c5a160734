use std::sync::Arc;

use glam::{Quat, Vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_level::Scene;
use tickstone_sim::{Row, Sim};
use tickstone_data::range::within;

use crate::{Effect, MAX_PARTICLES};
use crate::rows::{self, Attached, FromRow};

/// How many bursts are remembered, so that a picture of any tick can show what is left of them.
const REMEMBERED_BURSTS: usize = 16;
const MAX_REMNANTS: usize = 64;
const REMNANT_SECONDS: u64 = 5;

/// The component that holds an entity's PARTICLE rows.
pub(crate) type Emitters = Attached<Emitter>;

/// The ticks done while the game was not paused.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct ParticleClock(pub u64);

/// Emitters that have just gone. A burst on the tick of its entity's death would otherwise never be seen.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Remnants(pub(super) Vec<Remnant>);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Remnant {
    pub entity: Entity,
    pub emitter: Emitter,
    removed: u64,
    pub scene: u64,
}

/// Moves the particles' clock on, and forgets the emitters that went long ago.
pub(crate) fn advance_clock(sim: &mut Sim) {
    let (step, keep) = (u64::from(!sim.time.paused), REMNANT_SECONDS * u64::from(sim.time.rate()));
    let ParticleClock(now) = sim.resource_mut();
    *now = now.saturating_add(step);
    let oldest = now.saturating_sub(keep);
    sim.resource_mut::<Remnants>().0.retain(|remnant| remnant.removed >= oldest);
}

/// What an emitter has been told to do, and when. Nothing from its file is here, so editing that changes no hash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Emitter {
    /// Its row's `name`, or else its file's stem.
    pub name: Arc<str>,
    /// The path of its [`Effect`].
    pub file: Arc<str>,
    /// Replaces the effect's capacity, unless 0.
    pub capacity: u32,
    /// Where it stays, if it does not follow its entity.
    pub fixed_pose: Option<(Vec3, Quat)>,
    /// The handle of its attachment row.
    pub row: u32,
    /// The last start. Starts and bursts are counted so that presentation knows one that a rollback has moved.
    pub(super) run: Option<Run>,
    pub(super) bursts: Vec<Burst>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Run {
    pub number: u64,
    /// When it was last told to start.
    pub cued: u64,
    /// When it last went from stopped to started.
    pub since: u64,
    pub stopped: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Burst {
    pub number: u64,
    pub tick: u64,
    pub count: u32,
}

impl Emitter {
    pub(crate) fn start(&mut self, ParticleClock(now): ParticleClock) {
        let since = self.run.filter(|run| run.stopped.is_none()).map_or(now, |run| run.since);
        self.run = Some(Run {
            number: self.run.map_or(1, |run| run.number.saturating_add(1)),
            cued: now,
            since,
            stopped: None,
        });
    }

    pub(crate) fn stop(&mut self, ParticleClock(now): ParticleClock) {
        if let Some(run) = &mut self.run {
            run.stopped.get_or_insert(now);
        }
    }

    pub(crate) fn burst(&mut self, ParticleClock(tick): ParticleClock, count: u32) {
        match self.bursts.last_mut() {
            Some(last) if last.tick == tick => last.count = last.count.saturating_add(count),
            last => {
                let number = last.map_or(1, |last| last.number.saturating_add(1));
                self.bursts.drain(..self.bursts.len().saturating_sub(REMEMBERED_BURSTS - 1));
                self.bursts.push(Burst { number, tick, count });
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ParticleRow {
    file: Option<String>,
    auto_start: Option<bool>,
    attach_to_entity: Option<bool>,
    #[serde(default)]
    capacity: u32,
    /// There is one way to run particles, and it is fast enough for either answer.
    #[serde(default, rename = "gpu")]
    _gpu: bool,
}

impl FromRow for Emitter {
    const TYPE: &'static str = "PARTICLE";

    fn from_row(sim: &Sim, entity: Entity, row: &mut Row, handle: u32) -> Option<Self> {
        let ParticleRow { file, auto_start, attach_to_entity, capacity, .. } = row.parse(sim)?;
        rows::checked(sim, row, within("capacity", capacity as f32, 0.0..=MAX_PARTICLES as f32))?;
        let (file, _, name) = rows::load_file(sim, row, &file, Effect::parse)?;
        let fixed_pose = (attach_to_entity == Some(false))
            .then(|| sim.world_transform(entity))
            .map(|pose| (pose.position, pose.rotation));
        let mut emitter = Self { name, file, capacity, fixed_pose, row: handle, run: None, bursts: Vec::new() };
        if auto_start != Some(false) {
            emitter.start(*sim.resource());
        }
        Some(emitter)
    }

    fn handle(&self) -> u32 {
        self.row
    }

    fn removed(mut self, sim: &mut Sim, entity: Entity) {
        let (now, pose, scene) = (*sim.resource(), sim.world_transform(entity), sim.resource::<Scene>().generation);
        self.stop(now);
        self.fixed_pose.get_or_insert((pose.position, pose.rotation));
        let Remnants(remnants) = sim.resource_mut();
        remnants.drain(..remnants.len().saturating_sub(MAX_REMNANTS - 1));
        remnants.push(Remnant { entity, emitter: self, removed: now.0, scene });
    }
}
