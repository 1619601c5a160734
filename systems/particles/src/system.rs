use std::f32::consts::{FRAC_1_SQRT_2, TAU};
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, Vec3, vec3};
use tickstone_assets::Bounds;

use crate::effect::{Blend, Effect, EmitterShape, ShapeKind, Space};
use crate::pool::{Motion, Particle, Pool};

/// The live particles of one [`Effect`].
///
/// Each particle's random numbers come from its place in the emission, and motion is solved exactly. So a system
/// that is built afresh for some moment looks like one that ran up to it.
pub struct ParticleSystem {
    effect: Arc<Effect>,
    capacity: usize,
    /// How many may live now: `capacity`, or fewer while the game as a whole has too many.
    room: usize,
    seed: u64,
    pool: Pool,
    /// The game's time, in seconds.
    now: f64,
    /// The length of the last advance, and where the emitter was before it.
    step: f32,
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
    /// Its turn on the screen, in radians.
    pub angle: f32,
    /// From 0 at its birth to 1 at its death.
    pub life: f32,
}

impl ParticleSystem {
    /// An empty system at time `now`. A `capacity` of 0 means the effect's own.
    pub fn new(effect: Arc<Effect>, capacity: u32, seed: u64, now: f64) -> Self {
        let capacity = if capacity == 0 { effect.capacity } else { capacity } as usize;
        let (position, rotation) = (Vec3::ZERO, Quat::IDENTITY);
        Self {
            effect,
            capacity,
            room: capacity,
            seed,
            pool: Pool::default(),
            now,
            step: 0.0,
            previous_position: position,
            position,
            rotation,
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
    pub(super) fn set_room(&mut self, room: usize) {
        self.room = room.min(self.capacity);
    }

    /// Moves the particles on to time `now`, and the emitter to its new pose. Time does not go back.
    pub fn advance(&mut self, now: f64, position: Vec3, rotation: Quat) {
        self.step = (now - self.now).max(0.0) as f32;
        self.now = self.now.max(now);
        (self.previous_position, self.position, self.rotation) = (self.position, position, rotation);
        if self.step > 0.0 {
            self.pool.advance(&Motion::new(self.effect.gravity, self.effect.drag, self.step));
        }
    }

    /// Adds what the effect's rate emitted during a past span of time and is still alive.
    pub fn emit_stream(&mut self, span: Range<f64>) {
        let rate = f64::from(self.effect.rate);
        let index_at = |time: f64| (time * rate - 0.5).ceil() as u64;
        let indices = index_at(span.start.max(self.horizon()))..index_at(span.end.min(self.now));
        // More than fit are thinned evenly, which also bounds the work.
        let stride = indices.end.saturating_sub(indices.start) as usize / (2 * self.room + 1) + 1;
        for index in indices.step_by(stride) {
            self.spawn(Random::new(self.seed, index), (index as f64 + 0.5) / rate);
        }
    }

    /// Adds the effect's own bursts that fall within `span`, both measured from a start at time `origin`.
    pub(crate) fn emit_timed_bursts(&mut self, origin: f64, span: Range<f64>) {
        /// Bounds the work when a short loop of long-lived particles is caught up with.
        const MAX_CYCLES: u64 = 1024;
        let effect = Arc::clone(&self.effect);
        let period = if effect.looping { f64::from(effect.duration) } else { 0.0 };
        let cycle_at = |time: f64| if period > 0.0 { (time / period) as u64 } else { 0 };
        let last = cycle_at(span.end);
        for cycle in cycle_at(span.start.max(self.horizon() - origin)).max(last.saturating_sub(MAX_CYCLES))..=last {
            for (index, burst) in effect.bursts.iter().enumerate() {
                let time = cycle as f64 * period + f64::from(burst.time);
                if span.contains(&time) {
                    self.emit_burst(burst.count, origin + time, (origin + time).to_bits() ^ index as u64);
                }
            }
        }
    }

    /// Adds what is left of `count` particles that were all born at `time`. Equal `key`s give equal bursts.
    pub(crate) fn emit_burst(&mut self, count: u32, time: f64, key: u64) {
        if time >= self.horizon() {
            let seed = Random::new(!self.seed, key).next();
            for index in 0..(count as usize).min(self.room.saturating_sub(self.pool.len())) {
                self.spawn(Random::new(seed, index as u64), time);
            }
        }
    }

    /// From the space that its particles move in to the world.
    pub fn to_world(&self) -> Mat4 {
        match self.effect.space {
            Space::World => Mat4::IDENTITY,
            Space::Local => Mat4::from_rotation_translation(self.rotation, self.position),
        }
    }

    /// Around every sprite, in the world, however it is turned. It is not finite if there are none.
    pub fn bounds(&self) -> Bounds {
        let widest = self.effect.size.max * self.effect.size_over_life.iter().copied().fold(0.0, f32::max);
        let (middles, corner) = (self.pool.bounds().transformed(self.to_world()), widest * FRAC_1_SQRT_2);
        Bounds { min: middles.min - corner, max: middles.max + corner }
    }

    /// Replaces `sprites` with the particles as they are now. Alpha-blended ones come farthest from `eye` first.
    pub fn sprites(&self, eye: Vec3, sprites: &mut Vec<Sprite>) {
        sprites.clear();
        sprites.extend(self.pool.iter().map(
            |Particle { position, remaining, lifetime, size, angle, spin, .. }| {
                let age = lifetime - remaining;
                Sprite { position, size, angle: angle + spin * age, life: age / lifetime }
            },
        ));
        if self.effect.blend == Blend::Alpha {
            let eye = self.to_world().inverse().transform_point3(eye);
            // The bits of floats that are not negative sort as the floats do.
            sprites.sort_unstable_by_key(|sprite| !sprite.position.distance_squared(eye).to_bits());
        }
    }

    /// Whatever was born before this time is dead.
    fn horizon(&self) -> f64 {
        self.now - f64::from(self.effect.lifetime.max)
    }

    fn spawn(&mut self, mut random: Random, birth: f64) {
        let effect = &*self.effect;
        let (age, lifetime) = ((self.now - birth).max(0.0) as f32, effect.lifetime.at(random.unit()));
        if age >= lifetime || self.pool.len() >= self.room {
            return;
        }
        let (mut position, mut direction) = launch(&effect.shape, &mut random);
        if effect.space == Space::World {
            // Births are spread along the emitter's path, or a fast one would leave a clump for each frame.
            let back = if self.step > 0.0 { (age / self.step).min(1.0) } else { 0.0 };
            position = self.position.lerp(self.previous_position, back) + self.rotation * position;
            direction = self.rotation * direction;
        }
        let mut particle = Particle {
            position,
            velocity: direction * effect.speed.at(random.unit()),
            remaining: lifetime,
            lifetime,
            size: effect.size.at(random.unit()),
            angle: effect.angle.at(random.unit()).to_radians(),
            spin: effect.spin.at(random.unit()).to_radians(),
        };
        Motion::new(effect.gravity, effect.drag, age).apply(&mut particle);
        self.pool.push(particle);
    }
}

/// A place within the shape, and the direction in which a particle leaves it.
fn launch(shape: &EmitterShape, random: &mut Random) -> (Vec3, Vec3) {
    match shape.kind {
        ShapeKind::Point => (Vec3::ZERO, random.direction(-1.0)),
        ShapeKind::Sphere => {
            let direction = random.direction(-1.0);
            (direction * shape.radius * libm::cbrtf(random.unit()), direction)
        }
        ShapeKind::Box => ((vec3(random.unit(), random.unit(), random.unit()) - 0.5) * shape.size, Vec3::Y),
        ShapeKind::Disc => (random.around_y(0.0) * shape.radius * random.unit().sqrt(), Vec3::Y),
        ShapeKind::Cone => {
            let place = random.around_y(0.0) * shape.radius * random.unit().sqrt();
            (place, random.direction(libm::cosf(shape.angle.to_radians())))
        }
    }
}

/// SplitMix64, which can be started anywhere for the price of a multiplication.
struct Random(u64);

impl Random {
    fn new(seed: u64, index: u64) -> Self {
        Self(seed ^ index.wrapping_mul(0xd134_2543_de82_ef95))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    fn unit(&mut self) -> f32 {
        (self.next() >> 40) as f32 / (1 << 24) as f32
    }

    /// A unit vector of height `y`.
    fn around_y(&mut self, y: f32) -> Vec3 {
        let ((sine, cosine), radius) = (libm::sincosf(self.unit() * TAU), (1.0 - y * y).max(0.0).sqrt());
        vec3(cosine * radius, y, sine * radius)
    }

    /// A unit vector, evenly chosen from those whose height is at least `lowest`.
    fn direction(&mut self, lowest: f32) -> Vec3 {
        let y = lowest + (1.0 - lowest) * self.unit();
        self.around_y(y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::particles::effect::{Span, TimedBurst};

    fn run(effect: Effect, frames: u32, seconds: f64) -> ParticleSystem {
        let mut system = ParticleSystem::new(Arc::new(effect), 0, 1, 0.0);
        for frame in 0..frames {
            let [from, to] = [frame, frame + 1].map(|frame| seconds * f64::from(frame) / f64::from(frames));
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
        let (coarse, fine) = (sorted(1), sorted(200));
        assert!(coarse.len() == fine.len() && coarse.len() > 20);
        assert!(coarse.iter().zip(&fine).all(|(a, b)| a.position.distance(b.position) < 1e-3));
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
        let launches: Vec<_> = (0..500).map(|index| launch(&shape, &mut Random::new(0, index))).collect();
        assert!(
            launches
                .iter()
                .all(|(place, direction)| place.length() <= 2.0 && direction.y >= 0.499 && direction.is_normalized())
        );
        assert!(launches.iter().any(|(place, direction)| place.length() > 1.5 && direction.y < 0.6));
    }

    #[test]
    fn smoke_is_sorted_far_to_near_and_lies_within_its_bounds() {
        let system = run(Effect { rate: 77.0, blend: Blend::Alpha, ..Effect::default() }, 1, 1.0);
        let (mut sprites, eye, bounds) = (Vec::new(), vec3(9.0, 2.0, 0.0), system.bounds());
        system.sprites(eye, &mut sprites);
        assert!(sprites.len() == 77 && sprites.is_sorted_by_key(|sprite| -sprite.position.distance_squared(eye)));
        let furthest = sprites.iter().map(|sprite| sprite.position).fold(Vec3::MIN, Vec3::max);
        assert!(bounds.max.abs_diff_eq(furthest + 0.1 * FRAC_1_SQRT_2, 1e-5));
    }
}
