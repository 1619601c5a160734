//! The live particles of one emitter.

use glam::Vec3;
use tickstone_assets::Bounds;

/// Room for this many particles is never given back.
const KEPT_ROOM: usize = 1 << 16;

/// A particle at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Particle {
    /// In metres.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// The seconds it has left.
    pub remaining: f32,
    /// The seconds it lives in all.
    pub lifetime: f32,
    /// Its width in metres, before the effect's curve.
    pub size: f32,
    /// Its angle at birth, in radians.
    pub angle: f32,
    /// In radians a second.
    pub spin: f32,
}

/// The exact solution of `v' = gravity - drag * v` over one span of time, so that no result depends on frame rate.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    seconds: f32,
    /// The share of a velocity that remains.
    damping: f32,
    /// The distance covered for each unit of starting velocity.
    reach: f32,
    gained_velocity: Vec3,
    gained_distance: Vec3,
}

impl Motion {
    pub fn new(gravity: Vec3, drag: f32, seconds: f32) -> Self {
        let lost = drag * seconds;
        // The closed forms cancel to nothing as the drag vanishes; their series do not.
        let (reach, fall) = if lost < 0.02 {
            (
                seconds * (1.0 - lost / 2.0 + lost * lost / 6.0),
                seconds * seconds * (0.5 - lost / 6.0 + lost * lost / 24.0),
            )
        } else {
            let reach = -libm::expm1f(-lost) / drag;
            (reach, (seconds - reach) / drag)
        };
        Self {
            seconds,
            damping: 1.0 - drag * reach,
            reach,
            gained_velocity: gravity * reach,
            gained_distance: gravity * fall,
        }
    }

    pub fn apply(&self, particle: &mut Particle) {
        particle.position += particle.velocity * self.reach + self.gained_distance;
        particle.velocity = particle.velocity * self.damping + self.gained_velocity;
        particle.remaining -= self.seconds;
    }
}

/// One array for each number that changes every frame, so that the update is a few loops that vectorise.
#[derive(Default)]
pub(super) struct Pool {
    position: [Vec<f32>; 3],
    velocity: [Vec<f32>; 3],
    remaining: Vec<f32>,
    /// Lifetime, size, angle and spin.
    fixed: Vec<[f32; 4]>,
}

impl Pool {
    pub fn len(&self) -> usize {
        self.remaining.len()
    }

    pub fn push(&mut self, particle: Particle) {
        for axis in 0..3 {
            self.position[axis].push(particle.position[axis]);
            self.velocity[axis].push(particle.velocity[axis]);
        }
        self.remaining.push(particle.remaining);
        self.fixed.push([particle.lifetime, particle.size, particle.angle, particle.spin]);
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Particle> {
        fn vectors([x, y, z]: &[Vec<f32>; 3]) -> impl ExactSizeIterator<Item = Vec3> {
            x.iter().zip(y).zip(z).map(|((&x, &y), &z)| Vec3::new(x, y, z))
        }
        let columns = vectors(&self.position).zip(vectors(&self.velocity)).zip(&self.remaining).zip(&self.fixed);
        columns.map(|(((position, velocity), &remaining), &[lifetime, size, angle, spin])| Particle {
            position,
            velocity,
            remaining,
            lifetime,
            size,
            angle,
            spin,
        })
    }

    /// Around their positions.
    pub fn bounds(&self) -> Bounds {
        let [x, y, z] = self.position.each_ref().map(|axis| extremes(axis));
        Bounds { min: Vec3::new(x.0, y.0, z.0), max: Vec3::new(x.1, y.1, z.1) }
    }

    /// Moves and ages every particle, and removes those that die.
    pub fn advance(&mut self, motion: &Motion) {
        for axis in 0..3 {
            let (distance, speed) = (motion.gained_distance[axis], motion.gained_velocity[axis]);
            for (position, velocity) in self.position[axis].iter_mut().zip(&mut self.velocity[axis]) {
                *position += *velocity * motion.reach + distance;
                *velocity = *velocity * motion.damping + speed;
            }
        }
        // Few die in any frame, so a block is aged without branches and searched only if one did. Going backwards
        // means that the particle moved into a gap has been aged already.
        const BLOCK: usize = 16;
        for start in (0..self.len()).step_by(BLOCK).rev() {
            let end = self.len().min(start + BLOCK);
            let mut any_died = false;
            for remaining in &mut self.remaining[start..end] {
                *remaining -= motion.seconds;
                any_died |= *remaining <= 0.0;
            }
            if any_died {
                for index in (start..end).rev() {
                    if self.remaining[index] <= 0.0 {
                        self.remove(index);
                    }
                }
            }
        }
        // Otherwise every emitter would keep the memory of its largest burst.
        if self.remaining.capacity() > KEPT_ROOM.max(8 * self.len()) {
            let room = 2 * self.len();
            self.columns().for_each(|column| column.shrink_to(room));
            self.fixed.shrink_to(room);
        }
    }

    fn columns(&mut self) -> impl Iterator<Item = &mut Vec<f32>> {
        self.position.iter_mut().chain(&mut self.velocity).chain([&mut self.remaining])
    }

    fn remove(&mut self, index: usize) {
        for column in self.columns() {
            column.swap_remove(index);
        }
        self.fixed.swap_remove(index);
    }
}

/// The least and the greatest. Separate lanes and plain comparisons let it vectorise, which `f32::min` would not.
fn extremes(values: &[f32]) -> (f32, f32) {
    const LANES: usize = 8;
    let (mut least, mut greatest) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
    let (blocks, rest) = values.as_chunks::<LANES>();
    for block in blocks {
        for lane in 0..LANES {
            least[lane] = if block[lane] < least[lane] { block[lane] } else { least[lane] };
            greatest[lane] = if block[lane] > greatest[lane] { block[lane] } else { greatest[lane] };
        }
    }
    let fold = |lanes: [f32; LANES], pick: fn(f32, f32) -> f32| lanes.iter().chain(rest).copied().fold(lanes[0], pick);
    (fold(least, f32::min), fold(greatest, f32::max))
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{DVec3, vec3};

    #[test]
    fn motion_agrees_with_many_small_steps() {
        let (gravity, velocity) = (vec3(0.0, -9.81, 1.0), vec3(3.0, 5.0, 0.0));
        for drag in [0.0, 0.005, 0.5, 8.0] {
            let (mut p, mut v) = (DVec3::ZERO, velocity.as_dvec3());
            for _ in 0..100_000 {
                v += (gravity.as_dvec3() - v * f64::from(drag)) * 2e-5;
                p += v * 2e-5;
            }
            let mut particle = Particle { velocity, ..Particle::default() };
            Motion::new(gravity, drag, 2.0).apply(&mut particle);
            assert!(particle.position.distance(p.as_vec3()) < 2e-3, "drag {drag}");
            assert!(particle.velocity.distance(v.as_vec3()) < 2e-3, "drag {drag}");
        }
    }

    #[test]
    fn the_dead_leave_and_each_survivor_ages_once() {
        let mut pool = Pool::default();
        for index in 0..100 {
            let lifetime = (index * 7 % 10) as f32 + 0.5;
            pool.push(Particle { remaining: lifetime, lifetime, velocity: Vec3::X * lifetime, ..Particle::default() });
        }
        pool.advance(&Motion::new(Vec3::ZERO, 0.0, 4.0));
        assert_eq!(pool.len(), 60);
        assert!(pool.iter().all(|p| p.remaining == p.lifetime - 4.0 && p.position.x == p.lifetime * 4.0));
    }
}
