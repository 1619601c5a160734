//! Emits and moves the particles of one effect.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, Vec3, vec3};
use tickstone_assets::Bounds;

use crate::effect::{Blend, Effect, EmitterShape, ShapeKind, Space};
use crate::motion::{Motion, Particle};
use crate::pool::Pool;
use crate::random::Random;

/// The most repeats of a looping effect that are emitted at once. It bounds the work of catching up with a short loop
/// of long-lived particles.
const MAX_CYCLES: u64 = 1024;

/// The live particles of one [`Effect`].
///
/// Each particle's random numbers come from its place in the emission, and motion is solved exactly. So a system
/// that is built afresh for some moment looks like one that ran up to it.
pub struct ParticleSystem {
    effect: Arc<Effect>,
    capacity: usize,
    /// How many may live now: `capacity`, or fewer while the game as a whole has too many.
    limit: usize,
    seed: u64,
    pool: Pool,
    /// The game's time, in seconds.
    now: f64,
    /// The seconds that the last advance covered.
    last_step: f32,
    /// Where the emitter was before the last advance.
    previous_position: Vec3,
    position: Vec3,
    rotation: Quat,
}

/// A particle as it is drawn: a square that faces the camera. The GPU applies the effect's curves.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sprite {
    /// Its middle, in the system's [space](ParticleSystem::to_world).
    pub position: Vec3,
    /// Its width in metres, before [`Effect::size_over_life`].
    pub size: f32,
    /// Its rotation on the screen, in radians.
    pub angle: f32,
    /// From 0 at its birth to 1 at its death.
    pub life: f32,
}

impl ParticleSystem {
    /// An empty system at time `now`. A `capacity` of 0 means the effect's own.
    pub fn new(effect: Arc<Effect>, capacity: u32, seed: u64, now: f64) -> Self {
        let capacity = if capacity == 0 { effect.capacity as usize } else { capacity as usize };
        Self {
            effect,
            capacity,
            limit: capacity,
            seed,
            pool: Pool::default(),
            now,
            last_step: 0.0,
            previous_position: Vec3::ZERO,
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
        }
    }

    /// What it emits.
    pub fn effect(&self) -> &Arc<Effect> {
        &self.effect
    }

    /// The live particles, in no particular order.
    pub fn particles(&self) -> impl ExactSizeIterator<Item = Particle> {
        self.pool.iter()
    }

    /// Lets at most this many live from now on. Those that already do are left alone.
    pub(crate) fn set_limit(&mut self, limit: usize) {
        self.limit = limit.min(self.capacity);
    }

    /// Moves the particles on to time `now`, and the emitter to its new pose. Time does not go back.
    pub fn advance(&mut self, now: f64, position: Vec3, rotation: Quat) {
        self.last_step = (now - self.now).max(0.0) as f32;
        self.now = self.now.max(now);

        self.previous_position = self.position;
        self.position = position;
        self.rotation = rotation;

        if self.last_step > 0.0 {
            self.pool.advance(&Motion::new(self.effect.gravity, self.effect.drag, self.last_step));
        }
    }

    /// Adds what the effect's rate emitted during a past span of time and is still alive.
    pub fn emit_stream(&mut self, span: Range<f64>) {
        // Particle number `n` is born at `(n + 0.5) / rate`, however the time is cut into spans.
        let rate = f64::from(self.effect.rate);
        let first_born_from = |time: f64| (time * rate - 0.5).ceil() as u64;
        let first = first_born_from(span.start.max(self.earliest_living_birth()));
        let end = first_born_from(span.end.min(self.now));

        // If far more are due than fit, they are thinned evenly, which also bounds the work.
        let stride = end.saturating_sub(first) as usize / (2 * self.limit + 1) + 1;
        for index in (first..end).step_by(stride) {
            self.spawn(Random::new(self.seed, index), (index as f64 + 0.5) / rate);
        }
    }

    /// Adds the effect's own bursts that fall within `span`, which is measured from a start at time `started`.
    pub(crate) fn emit_timed_bursts(&mut self, started: f64, span: Range<f64>) {
        let effect = Arc::clone(&self.effect);

        // An effect that does not loop has only cycle 0.
        let period = if effect.looping { f64::from(effect.duration) } else { 0.0 };
        let cycle_at = |time: f64| if period > 0.0 { (time / period) as u64 } else { 0 };
        let last_cycle = cycle_at(span.end);
        let first_living_cycle = cycle_at(span.start.max(self.earliest_living_birth() - started));
        let first_cycle = first_living_cycle.max(last_cycle.saturating_sub(MAX_CYCLES));

        for cycle in first_cycle..=last_cycle {
            for (index, burst) in effect.bursts.iter().enumerate() {
                let since_start = cycle as f64 * period + f64::from(burst.time);
                if span.contains(&since_start) {
                    let time = started + since_start;
                    self.emit_burst(burst.count, time, time.to_bits() ^ index as u64);
                }
            }
        }
    }

    /// Adds what is left of `count` particles that were all born at `time`. Equal `key`s give equal bursts.
    pub(crate) fn emit_burst(&mut self, count: u32, time: f64, key: u64) {
        if time < self.earliest_living_birth() {
            return;
        }
        // The seed is inverted so that no burst shares its random numbers with a particle of the stream.
        let seed = Random::new(!self.seed, key).next_u64();
        let room = self.limit.saturating_sub(self.pool.len());
        for index in 0..(count as usize).min(room) {
            self.spawn(Random::new(seed, index as u64), time);
        }
    }

    /// From the space that its particles move in to the world.
    pub fn to_world(&self) -> Mat4 {
        match self.effect.space {
            Space::World => Mat4::IDENTITY,
            Space::Local => Mat4::from_rotation_translation(self.rotation, self.position),
        }
    }

    /// A box in the world that holds every sprite, however it is rotated. It is not finite if there are none.
    pub fn bounds(&self) -> Bounds {
        let largest_factor = self.effect.size_over_life.iter().copied().fold(0.0, f32::max);
        let half_diagonal = self.effect.size.max * largest_factor * FRAC_1_SQRT_2;
        let centers = self.pool.bounds().transformed(self.to_world());
        Bounds { min: centers.min - half_diagonal, max: centers.max + half_diagonal }
    }

    /// Replaces `sprites` with the particles as they are now. Alpha-blended ones come farthest from `eye` first.
    pub fn sprites(&self, eye: Vec3, sprites: &mut Vec<Sprite>) {
        sprites.clear();
        sprites.extend(self.pool.iter().map(to_sprite));

        if self.effect.blend == Blend::Alpha {
            let eye = self.to_world().inverse().transform_point3(eye);
            // The bits of floats that are not negative sort as the floats do. Inverting them puts the farthest first.
            sprites.sort_unstable_by_key(|sprite| !sprite.position.distance_squared(eye).to_bits());
        }
    }

    /// Whatever was born before this time is dead.
    fn earliest_living_birth(&self) -> f64 {
        self.now - f64::from(self.effect.lifetime.max)
    }

    /// Adds a particle that was born at time `birth`, as it is now, unless it has died since.
    fn spawn(&mut self, mut random: Random, birth: f64) {
        let effect = &*self.effect;
        let age = (self.now - birth).max(0.0) as f32;
        let lifetime = effect.lifetime.at(random.fraction());
        if age >= lifetime || self.pool.len() >= self.limit {
            return;
        }

        let (mut position, mut direction) = sample_shape(&effect.shape, &mut random);
        if effect.space == Space::World {
            // Births are spread along the emitter's path, or a fast one would leave a clump for each frame.
            let way_back = if self.last_step > 0.0 { (age / self.last_step).min(1.0) } else { 0.0 };
            position = self.position.lerp(self.previous_position, way_back) + self.rotation * position;
            direction = self.rotation * direction;
        }

        let mut particle = Particle {
            position,
            velocity: direction * effect.speed.at(random.fraction()),
            remaining: lifetime,
            lifetime,
            size: effect.size.at(random.fraction()),
            angle: effect.angle.at(random.fraction()).to_radians(),
            spin: effect.spin.at(random.fraction()).to_radians(),
        };
        Motion::new(effect.gravity, effect.drag, age).apply(&mut particle);
        self.pool.push(particle);
    }
}

fn to_sprite(particle: Particle) -> Sprite {
    let age = particle.lifetime - particle.remaining;
    Sprite {
        position: particle.position,
        size: particle.size,
        angle: particle.angle + particle.spin * age,
        life: age / particle.lifetime,
    }
}

/// A position within the shape, and the direction in which a particle leaves it.
fn sample_shape(shape: &EmitterShape, random: &mut Random) -> (Vec3, Vec3) {
    match shape.kind {
        ShapeKind::Point => (Vec3::ZERO, random.direction_above(-1.0)),
        ShapeKind::Sphere => {
            let direction = random.direction_above(-1.0);
            // Volume grows with the cube of the distance, so the cube root fills the ball evenly.
            (direction * shape.radius * libm::cbrtf(random.fraction()), direction)
        }
        ShapeKind::Box => {
            let in_unit_cube = vec3(random.fraction(), random.fraction(), random.fraction());
            ((in_unit_cube - 0.5) * shape.size, Vec3::Y)
        }
        ShapeKind::Disc => (random.point_in_disc(shape.radius), Vec3::Y),
        ShapeKind::Cone => {
            let position = random.point_in_disc(shape.radius);
            (position, random.direction_above(libm::cosf(shape.angle.to_radians())))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::{Span, TimedBurst};

    fn run(effect: Effect, frames: u32, seconds: f64) -> ParticleSystem {
        let mut system = ParticleSystem::new(Arc::new(effect), 0, 1, 0.0);
        for frame in 0..frames {
            let from = seconds * f64::from(frame) / f64::from(frames);
            let to = seconds * f64::from(frame + 1) / f64::from(frames);
            system.advance(to, Vec3::ZERO, Quat::IDENTITY);
            system.emit_stream(from..to);
            system.emit_timed_bursts(0.0, from..to);
        }
        system
    }

    #[test]
    fn a_steady_emitter_holds_rate_times_lifetime() {
        let effect = Effect { rate: 50.0, lifetime: Span::from(2.0), ..Effect::default() };
        assert_eq!(run(effect.clone(), 300, 5.0).particles().len(), 100);
        assert_eq!(run(Effect { capacity: 30, ..effect }, 60, 1.0).particles().len(), 30);
    }

    #[test]
    fn the_picture_does_not_depend_on_the_frame_rate() {
        let effect = Effect {
            rate: 20.0,
            gravity: Vec3::NEG_Y,
            drag: 0.7,
            lifetime: Span { min: 1.0, max: 2.0 },
            ..Effect::default()
        };
        let sorted = |frames| {
            let mut particles: Vec<_> = run(effect.clone(), frames, 3.0).particles().collect();
            particles.sort_by(|a, b| a.lifetime.total_cmp(&b.lifetime));
            particles
        };
        let coarse = sorted(1);
        let fine = sorted(200);
        assert_eq!(coarse.len(), fine.len());
        assert!(coarse.len() > 20);
        for (a, b) in coarse.iter().zip(&fine) {
            assert!(a.position.distance(b.position) < 1e-3);
        }
    }

    #[test]
    fn a_looping_effect_repeats_its_bursts() {
        let bursts = vec![TimedBurst { time: 0.0, count: 7 }];
        let effect = Effect { rate: 0.0, bursts, duration: 1.0, lifetime: Span::from(10.0), ..Effect::default() };
        assert_eq!(run(effect.clone(), 50, 2.5).particles().len(), 7);
        assert_eq!(run(Effect { looping: true, ..effect }, 50, 2.5).particles().len(), 21);
    }

    #[test]
    fn a_cone_keeps_within_its_radius_and_angle() {
        let shape = EmitterShape { kind: ShapeKind::Cone, radius: 2.0, angle: 60.0, ..EmitterShape::default() };
        let samples: Vec<_> = (0..500).map(|index| sample_shape(&shape, &mut Random::new(0, index))).collect();
        for (position, direction) in &samples {
            assert!(position.length() <= 2.0);
            assert!(direction.y >= 0.499 && direction.is_normalized());
        }
        assert!(samples.iter().any(|(position, direction)| position.length() > 1.5 && direction.y < 0.6));
    }

    #[test]
    fn smoke_is_sorted_far_to_near_and_lies_within_its_bounds() {
        let system = run(Effect { rate: 77.0, blend: Blend::Alpha, ..Effect::default() }, 1, 1.0);
        let eye = vec3(9.0, 2.0, 0.0);
        let mut sprites = Vec::new();
        system.sprites(eye, &mut sprites);
        assert_eq!(sprites.len(), 77);
        assert!(sprites.is_sorted_by_key(|sprite| -sprite.position.distance_squared(eye)));

        let bounds = system.bounds();
        let furthest = sprites.iter().map(|sprite| sprite.position).fold(Vec3::MIN, Vec3::max);
        assert!(bounds.max.abs_diff_eq(furthest + 0.1 * FRAC_1_SQRT_2, 1e-5));
    }
}
