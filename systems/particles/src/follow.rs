//! Keeps live particles in step with the emitters of a simulation that may be rolled back, rewound or loaded.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec3};
use hecs::Entity;
use tickstone_assets::Assets;
use tickstone_appearance::{Drawing, is_visible};
use tickstone_level::Scene;
use tickstone_sim::Sim;

use crate::{Effect, Emitter, Emitters, MAX_PARTICLES, ParticleClock, ParticleSystem, Remnants};

/// Longer than any rollback. A start or burst that is undone, and recurs within this many seconds, is the same one.
const GRACE: f64 = 0.5;
/// The most particles of all emitters together.
const MAX_LIVE: usize = MAX_PARTICLES as usize;

/// The live particles of every emitter in a game.
#[derive(Default)]
pub struct Particles {
    followers: BTreeMap<(Entity, u32), Follower>,
    clock: u64,
    scene: u64,
}

struct Follower {
    system: ParticleSystem,
    file: Arc<str>,
    assets_generation: u64,
    drawing: Drawing,
    is_visible: bool,
    pose: (Vec3, Quat),
    /// The time up to which the stream has been emitted, which is also when the emitter was last seen.
    streamed: f64,
    /// The seconds of the current run whose timed bursts have been emitted.
    played: f64,
    runs: Tally,
    bursts: Tally,
}

/// The highest number seen of something that the simulation counts.
#[derive(Default)]
struct Tally {
    highest: u64,
    confirmed_at: f64,
}

impl Tally {
    /// Takes the simulation's count, and returns the highest before: numbers above that are new.
    fn observe(&mut self, count: u64, now: f64) -> u64 {
        let before = self.highest;
        if count >= before || now - self.confirmed_at > GRACE {
            *self = Self { highest: count, confirmed_at: now };
        }
        before
    }
}

impl Particles {
    /// Catches up with `sim`, at `alpha` of the way through its last tick. `pose` gives an entity's place at that time.
    ///
    /// Any amount of time may have passed, in either direction: particles that should be alive are made at their ages.
    pub fn update(&mut self, sim: &Sim, alpha: f32, pose: impl Fn(Entity) -> (Vec3, Quat)) {
        let (ParticleClock(clock), scene) = (*sim.resource(), sim.resource::<Scene>().generation);
        let (assets, dt) = (sim.service::<Assets>(), 1.0 / f64::from(sim.time.rate()));
        if clock < self.clock || scene != self.scene {
            self.followers.clear();
        }
        (self.clock, self.scene) = (clock, scene);
        let now = (clock as f64 - if sim.time.paused { 0.0 } else { f64::from(1.0 - alpha) }).max(0.0) * dt;

        let mut query = sim.world.query::<(Entity, &Emitters)>();
        let living =
            query.iter().flat_map(|(entity, emitters)| emitters.0.iter().map(move |emitter| (entity, emitter)));
        let is_replaced = |entity, row| {
            sim.world.get::<&Emitters>(entity).is_ok_and(|all| all.0.iter().any(|emitter| emitter.row == row))
        };
        let remnants = sim
            .resource::<Remnants>()
            .0
            .iter()
            .filter(|gone| gone.scene == scene && !is_replaced(gone.entity, gone.emitter.row));
        let mut live: usize = self.followers.values().map(Follower::len).sum();
        for (entity, emitter) in living.chain(remnants.map(|gone| (gone.entity, &gone.emitter))) {
            let (key, pose) = ((entity, emitter.row), emitter.fixed_pose.unwrap_or_else(|| pose(entity)));
            if self.followers.get_mut(&key).is_none_or(|follower| follower.is_stale(emitter, &assets)) {
                let Ok(effect) = Effect::load(&assets, &emitter.file) else { continue };
                let old = self.followers.insert(key, Follower::new(effect, emitter, entity, pose, assets.generation()));
                live -= old.as_ref().map_or(0, Follower::len);
            }
            let Some(follower) = self.followers.get_mut(&key) else { continue };
            if sim.world.contains(entity) {
                (follower.drawing, follower.is_visible) =
                    (Drawing::of(&sim.world, entity), is_visible(&sim.world, entity));
            }
            follower.pose = pose;
            let others = live - follower.len();
            follower.system.set_room(MAX_LIVE.saturating_sub(others));
            follower.follow(emitter, now, dt);
            live = others + follower.len();
        }
        // Particles outlive their emitter. An empty system is kept for a while, in case a rollback revives it.
        self.followers.retain(|_, follower| {
            if follower.streamed < now {
                follower.system.advance(now, follower.pose.0, follower.pose.1);
            }
            follower.len() > 0 || now - follower.streamed <= GRACE
        });
    }

    /// Each system that has particles to show, with the layers of its entity.
    pub fn systems(&self) -> impl Iterator<Item = (&ParticleSystem, Drawing)> {
        let shown = self.followers.values().filter(|follower| follower.is_visible && follower.len() > 0);
        shown.map(|follower| (&follower.system, follower.drawing))
    }
}

impl Follower {
    fn new(effect: Arc<Effect>, emitter: &Emitter, entity: Entity, pose: (Vec3, Quat), assets_generation: u64) -> Self {
        let seed = entity.to_bits().get().wrapping_mul(0x2545_f491_4f6c_dd1d) ^ u64::from(emitter.row) << 48;
        let mut system = ParticleSystem::new(effect, emitter.capacity.min(MAX_PARTICLES), seed, 0.0);
        system.advance(0.0, pose.0, pose.1);
        Self {
            system,
            file: emitter.file.clone(),
            assets_generation,
            drawing: Drawing::default(),
            is_visible: true,
            pose,
            streamed: 0.0,
            played: 0.0,
            runs: Tally::default(),
            bursts: Tally::default(),
        }
    }

    fn len(&self) -> usize {
        self.system.particles().len()
    }

    /// Whether the emitter now has another effect. A file that has been broken by an edit keeps the old one going.
    fn is_stale(&mut self, emitter: &Emitter, assets: &Assets) -> bool {
        let may_have_changed =
            std::mem::replace(&mut self.assets_generation, assets.generation()) != assets.generation();
        let has_changed = || Effect::load(assets, &emitter.file).is_ok_and(|effect| effect != *self.system.effect());
        self.file != emitter.file || may_have_changed && has_changed()
    }

    fn follow(&mut self, emitter: &Emitter, now: f64, dt: f64) {
        let seconds = |tick: u64| tick as f64 * dt;
        self.system.advance(now, self.pose.0, self.pose.1);

        let number = emitter.run.map_or(0, |run| run.number);
        let known = self.runs.observe(number, now);
        if number > known {
            self.played = 0.0;
        } else if self.runs.highest < known {
            // The latest start never happened after all, and the one before it has been played.
            self.played = emitter.run.map_or(0.0, |run| now - seconds(run.cued));
        }
        if let Some(run) = emitter.run {
            let (cued, end) = (seconds(run.cued), run.stopped.map_or(now, |tick| seconds(tick).min(now)));
            let (first, last) = self
                .system
                .effect()
                .run_seconds()
                .map_or((seconds(run.since), end), |length| (cued, end.min(cued + length)));
            self.system.emit_stream(first.max(self.streamed)..last);
            if number == self.runs.highest && end - cued > self.played {
                self.system.emit_timed_bursts(cued, self.played..end - cued);
                self.played = end - cued;
            }
        }
        self.streamed = self.streamed.max(now);

        let known = self.bursts.observe(emitter.bursts.last().map_or(0, |burst| burst.number), now);
        for burst in emitter.bursts.iter().filter(|burst| burst.number > known) {
            self.system.emit_burst(burst.count, seconds(burst.tick), burst.number);
        }
    }
}
