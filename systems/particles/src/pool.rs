//! Stores the live particles of one emitter, as a structure of arrays.

use glam::Vec3;
use tickstone_assets::Bounds;

use crate::motion::{Motion, Particle};

/// A pool with room for no more than this many particles is never shrunk.
const KEPT_CAPACITY: usize = 1 << 16;

/// One array for each number that changes every frame, so that the update is a few loops that vectorise.
#[derive(Default)]
pub(crate) struct Pool {
    position: [Vec<f32>; 3],
    velocity: [Vec<f32>; 3],
    remaining: Vec<f32>,
    /// What never changes after birth: lifetime, size, angle and spin.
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
        // Zipping the columns needs no bounds checks, where indexing would need eight for each particle.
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

    /// The box around the particles' positions.
    pub fn bounds(&self) -> Bounds {
        let mut bounds = Bounds { min: Vec3::ZERO, max: Vec3::ZERO };
        for axis in 0..3 {
            (bounds.min[axis], bounds.max[axis]) = min_and_max(&self.position[axis]);
        }
        bounds
    }

    /// Moves and ages every particle, and removes those that die.
    pub fn advance(&mut self, motion: &Motion) {
        // This is `Motion::apply`, one axis at a time.
        for axis in 0..3 {
            let gained_distance = motion.gained_distance[axis];
            let gained_velocity = motion.gained_velocity[axis];
            for (position, velocity) in self.position[axis].iter_mut().zip(&mut self.velocity[axis]) {
                *position += *velocity * motion.distance_per_speed + gained_distance;
                *velocity = *velocity * motion.damping + gained_velocity;
            }
        }
        self.age(motion.seconds);
        self.release_spare_memory();
    }

    fn age(&mut self, seconds: f32) {
        // Few die in any frame, so a block is aged without branches and searched only if one did. Going backwards
        // means that the particle moved into a gap has been aged already.
        const BLOCK: usize = 16;
        for start in (0..self.len()).step_by(BLOCK).rev() {
            let end = self.len().min(start + BLOCK);
            let mut any_died = false;
            for remaining in &mut self.remaining[start..end] {
                *remaining -= seconds;
                any_died |= *remaining <= 0.0;
            }
            if any_died {
                for index in (start..end).rev() {
                    if self.remaining[index] <= 0.0 {
                        self.swap_remove(index);
                    }
                }
            }
        }
    }

    fn swap_remove(&mut self, index: usize) {
        for axis in 0..3 {
            self.position[axis].swap_remove(index);
            self.velocity[axis].swap_remove(index);
        }
        self.remaining.swap_remove(index);
        self.fixed.swap_remove(index);
    }

    /// Without this, every emitter would keep the memory of its largest burst.
    fn release_spare_memory(&mut self) {
        if self.remaining.capacity() <= KEPT_CAPACITY.max(8 * self.len()) {
            return;
        }
        let capacity = 2 * self.len();
        for axis in 0..3 {
            self.position[axis].shrink_to(capacity);
            self.velocity[axis].shrink_to(capacity);
        }
        self.remaining.shrink_to(capacity);
        self.fixed.shrink_to(capacity);
    }
}

fn vectors([x, y, z]: &[Vec<f32>; 3]) -> impl ExactSizeIterator<Item = Vec3> {
    x.iter().zip(y).zip(z).map(|((&x, &y), &z)| Vec3::new(x, y, z))
}

/// The least and the greatest value. Separate lanes and plain comparisons let it vectorise, which `f32::min` would not.
fn min_and_max(values: &[f32]) -> (f32, f32) {
    const LANES: usize = 8;
    let mut least = [f32::INFINITY; LANES];
    let mut greatest = [f32::NEG_INFINITY; LANES];
    let (blocks, rest) = values.as_chunks::<LANES>();
    for block in blocks {
        for lane in 0..LANES {
            least[lane] = if block[lane] < least[lane] { block[lane] } else { least[lane] };
            greatest[lane] = if block[lane] > greatest[lane] { block[lane] } else { greatest[lane] };
        }
    }

    let mut min = f32::INFINITY;
    let mut max = f32::NEG_INFINITY;
    for lane in 0..LANES {
        min = min.min(least[lane]);
        max = max.max(greatest[lane]);
    }
    for &value in rest {
        min = min.min(value);
        max = max.max(value);
    }
    (min, max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dead_particles_are_removed_and_each_survivor_ages_once() {
        let mut pool = Pool::default();
        for index in 0..100 {
            let lifetime = (index * 7 % 10) as f32 + 0.5;
            pool.push(Particle { remaining: lifetime, lifetime, velocity: Vec3::X * lifetime, ..Particle::default() });
        }
        pool.advance(&Motion::new(Vec3::ZERO, 0.0, 4.0));
        assert_eq!(pool.len(), 60);
        for particle in pool.iter() {
            assert_eq!(particle.remaining, particle.lifetime - 4.0);
            assert_eq!(particle.position.x, particle.lifetime * 4.0);
        }
    }
}
