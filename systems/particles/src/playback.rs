//! Plays one emitter: turns its starts, stops and bursts into particles, once each even if a rollback moves them.

use std::sync::Arc;

use glam::{Quat, Vec3};
use hecs::Entity;
use tickstone_appearance::Drawing;
use tickstone_assets::Assets;

use crate::effect::{Effect, MAX_PARTICLES};
use crate::emitter::Emitter;
use crate::system::ParticleSystem;

/// Longer than any rollback. A start or burst that is undone, and recurs within this many seconds, is the same one.
const ROLLBACK_GRACE: f64 = 0.5;

/// One emitter's particles, and how much of what it was told has been shown. Times are in seconds.
pub(crate) struct Playback {
    pub system: ParticleSystem,
    pub drawing: Drawing,
    pub is_visible: bool,
    file: Arc<str>,
    assets_generation: u64,
    pose: (Vec3, Quat),
    /// The time up to which the stream has been emitted, which is also when the emitter was last seen.
    streamed_until: f64,
    /// How far into the current run its timed bursts have been emitted.
    run_played: f64,
    runs: HighWaterMark,
    bursts: HighWaterMark,
}

/// The highest number seen of something that the simulation counts.
#[derive(Default)]
struct HighWaterMark {
    highest: u64,
    /// When the simulation last had that number.
    confirmed_at: f64,
}

impl HighWaterMark {
    /// Takes the simulation's count, and returns the highest from before: numbers above that are new.
    fn observe(&mut self, count: u64, now: f64) -> u64 {
        let before = self.highest;
        // A lower count is believed only once it has lasted too long for a rollback to explain it.
        if count >= before || now - self.confirmed_at > ROLLBACK_GRACE {
            self.highest = count;
            self.confirmed_at = now;
        }
        before
    }
}

impl Playback {
    pub fn new(
        effect: Arc<Effect>,
        emitter: &Emitter,
        entity: Entity,
        pose: (Vec3, Quat),
        assets_generation: u64,
    ) -> Self {
        // The seed depends only on which emitter this is, so a playback that is made again looks the same.
        let seed = entity.to_bits().get().wrapping_mul(0x2545_f491_4f6c_dd1d) ^ (u64::from(emitter.row) << 48);
        let mut system = ParticleSystem::new(effect, emitter.capacity.min(MAX_PARTICLES), seed, 0.0);

        // Otherwise the first births would be spread along a path from the world's origin.
        system.advance(0.0, pose.0, pose.1);
        Self {
            system,
            drawing: Drawing::default(),
            is_visible: true,
            file: emitter.file.clone(),
            assets_generation,
            pose,
            streamed_until: 0.0,
            run_played: 0.0,
            runs: HighWaterMark::default(),
            bursts: HighWaterMark::default(),
        }
    }

    pub fn particle_count(&self) -> usize {
        self.system.particles().len()
    }

    /// Whether the emitter now has another effect. If an edit has broken the file, the old effect keeps going.
    pub fn is_stale(&mut self, emitter: &Emitter, assets: &Assets) -> bool {
        let generation = assets.generation();
        let any_file_changed = self.assets_generation != generation;
        self.assets_generation = generation;

        if self.file != emitter.file {
            return true;
        }
        any_file_changed && Effect::load(assets, &emitter.file).is_ok_and(|effect| effect != *self.system.effect())
    }

    /// Moves the particles on to `now`, and emits whatever `emitter` calls for that has not been emitted yet.
    pub fn play(&mut self, emitter: &Emitter, pose: (Vec3, Quat), now: f64, seconds_per_tick: f64) {
        self.pose = pose;
        self.system.advance(now, pose.0, pose.1);

        self.play_run(emitter, now, seconds_per_tick);
        self.streamed_until = self.streamed_until.max(now);

        let latest_burst = emitter.bursts.last().map_or(0, |burst| burst.number);
        let already_emitted = self.bursts.observe(latest_burst, now);
        for burst in &emitter.bursts {
            if burst.number > already_emitted {
                self.system.emit_burst(burst.count, burst.tick as f64 * seconds_per_tick, burst.number);
            }
        }
    }

    /// Moves the particles on if their emitter has gone, so that [`play`](Self::play) was not called for `now`.
    pub fn advance_if_orphaned(&mut self, now: f64) {
        if self.streamed_until < now {
            self.system.advance(now, self.pose.0, self.pose.1);
        }
    }

    /// Whether it has no particles left, and its emitter has been gone for too long for a rollback to revive it.
    pub fn is_finished(&self, now: f64) -> bool {
        self.particle_count() == 0 && now - self.streamed_until > ROLLBACK_GRACE
    }

    /// Emits the stream and the timed bursts of the emitter's latest start.
    fn play_run(&mut self, emitter: &Emitter, now: f64, seconds_per_tick: f64) {
        let seconds = |tick: u64| tick as f64 * seconds_per_tick;

        let number = emitter.run.map_or(0, |run| run.number);
        let previous_highest = self.runs.observe(number, now);
        if number > previous_highest {
            self.run_played = 0.0;
        } else if self.runs.highest < previous_highest {
            // A rollback undid the latest start for good. The one before it has been played up to now.
            self.run_played = emitter.run.map_or(0.0, |run| now - seconds(run.started));
        }

        let Some(run) = emitter.run else { return };
        let started = seconds(run.started);
        let end = run.stopped.map_or(now, |tick| seconds(tick).min(now));

        // An effect with a duration counts it from the latest start. An endless one just keeps streaming.
        let (stream_start, stream_end) = match self.system.effect().run_seconds() {
            Some(duration) => (started, end.min(started + duration)),
            None => (seconds(run.running_since), end),
        };
        self.system.emit_stream(stream_start.max(self.streamed_until)..stream_end);

        // While a rollback has put an earlier start back, `run_played` still belongs to the later one.
        let elapsed = end - started;
        if number == self.runs.highest && elapsed > self.run_played {
            self.system.emit_timed_bursts(started, self.run_played..elapsed);
            self.run_played = elapsed;
        }
    }
}
