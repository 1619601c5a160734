//! Keeps live particles in step with the emitters of a simulation that may be rolled back, rewound or loaded.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use hecs::Entity;
use tickstone_appearance::{Drawing, is_visible};
use tickstone_assets::Assets;
use tickstone_sim::Sim;

use crate::effect::{Effect, MAX_PARTICLES};
use crate::emitter::{Emitter, Emitters, ParticleClock};
use crate::playback::Playback;
use crate::removed::RemovedEmitters;
use crate::system::ParticleSystem;

/// The most particles of all emitters together.
const MAX_LIVE: usize = MAX_PARTICLES as usize;

/// The live particles of every emitter in a game.
#[derive(Default)]
pub struct Particles {
    /// By the emitter's entity and row.
    playbacks: BTreeMap<(Entity, u32), Playback>,
    /// The particle clock and the scene's generation at the last update.
    clock: u64,
    scene: u64,
}

/// What all emitters share during one update.
struct Frame<'a> {
    sim: &'a Sim,
    assets: &'a Assets,
    pose_of: &'a dyn Fn(Entity) -> (Vec3, Quat),
    /// In seconds, on the particle clock.
    now: f64,
    seconds_per_tick: f64,
    /// The particles of all emitters, kept up to date as each is played.
    live_count: usize,
}

impl Particles {
    /// Catches up with `sim`, at `alpha` of the way through its last tick. `pose` gives an entity's place at that time.
    ///
    /// Any amount of time may have passed, in either direction: particles that should be alive are made at their ages.
    pub fn update(&mut self, sim: &Sim, alpha: f32, pose: impl Fn(Entity) -> (Vec3, Quat)) {
        self.catch_up(sim, alpha, &pose);
    }

    /// Each system that has particles to show, with the layers of its entity.
    pub fn systems(&self) -> impl Iterator<Item = (&ParticleSystem, Drawing)> {
        let shown = self.playbacks.values().filter(|playback| playback.is_visible && playback.particle_count() > 0);
        shown.map(|playback| (&playback.system, playback.drawing))
    }

    fn catch_up(&mut self, sim: &Sim, alpha: f32, pose_of: &dyn Fn(Entity) -> (Vec3, Quat)) {
        let ParticleClock(clock) = *sim.resource();
        let scene = sim.scene_status().generation;

        // A system cannot run backwards, and a new scene starts with no particles. Either way, all are made afresh.
        if clock < self.clock || scene != self.scene {
            self.playbacks.clear();
        }
        self.clock = clock;
        self.scene = scene;

        // A picture lies between the last two ticks. While the game is paused, both have the same particle time.
        let ticks_behind = if sim.time.paused { 0.0 } else { f64::from(1.0 - alpha) };
        let seconds_per_tick = 1.0 / f64::from(sim.time.rate());
        let now = (clock as f64 - ticks_behind).max(0.0) * seconds_per_tick;

        let assets = sim.service::<Assets>();
        let live_count = self.playbacks.values().map(Playback::particle_count).sum();
        let mut frame = Frame { sim, assets: &assets, pose_of, now, seconds_per_tick, live_count };

        for (entity, emitters) in &mut sim.world.query::<(Entity, &Emitters)>() {
            for emitter in &emitters.0 {
                self.play_emitter(&mut frame, entity, emitter);
            }
        }
        for removed in &sim.resource::<RemovedEmitters>().0 {
            // A new row may have taken the removed one's handle, and with it the playback.
            if removed.scene == scene && !has_emitter(sim, removed.entity, removed.emitter.row) {
                self.play_emitter(&mut frame, removed.entity, &removed.emitter);
            }
        }

        // Particles outlive their emitter.
        for playback in self.playbacks.values_mut() {
            playback.advance_if_orphaned(now);
        }
        self.playbacks.retain(|_, playback| !playback.is_finished(now));
    }

    fn play_emitter(&mut self, frame: &mut Frame, entity: Entity, emitter: &Emitter) {
        let key = (entity, emitter.row);
        let pose = match emitter.fixed_pose {
            Some(pose) => pose,
            None => (frame.pose_of)(entity),
        };

        let needs_new_playback = match self.playbacks.get_mut(&key) {
            Some(playback) => playback.is_stale(emitter, frame.assets),
            None => true,
        };
        if needs_new_playback {
            let Ok(effect) = Effect::load(frame.assets, &emitter.file) else { return };
            let playback = Playback::new(effect, emitter, entity, pose, frame.assets.generation());
            if let Some(old) = self.playbacks.insert(key, playback) {
                frame.live_count -= old.particle_count();
            }
        }
        let Some(playback) = self.playbacks.get_mut(&key) else { return };

        // The particles of a destroyed entity keep its last layers and visibility.
        let world = &frame.sim.world;
        if world.contains(entity) {
            playback.drawing = Drawing::of(world, entity);
            playback.is_visible = is_visible(world, entity);
        }

        let in_other_emitters = frame.live_count - playback.particle_count();
        playback.system.set_limit(MAX_LIVE.saturating_sub(in_other_emitters));
        playback.play(emitter, pose, frame.now, frame.seconds_per_tick);
        frame.live_count = in_other_emitters + playback.particle_count();
    }
}

fn has_emitter(sim: &Sim, entity: Entity, row: u32) -> bool {
    let Ok(emitters) = sim.world.get::<&Emitters>(entity) else { return false };
    emitters.0.iter().any(|emitter| emitter.row == row)
}
