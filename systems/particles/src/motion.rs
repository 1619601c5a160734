//! One particle, and how gravity and drag move it.

use glam::Vec3;

/// A particle at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Particle {
    /// Its position, in metres.
    pub position: Vec3,
    /// Its velocity, in metres a second.
    pub velocity: Vec3,
    /// The seconds it has left.
    pub remaining: f32,
    /// The seconds it lives in all.
    pub lifetime: f32,
    /// Its width in metres, before the effect's curve.
    pub size: f32,
    /// Its angle at birth, in radians.
    pub angle: f32,
    /// How fast it rotates, in radians a second.
    pub spin: f32,
}

/// The exact solution of `v' = gravity - drag * v` over one span of time, so that no result depends on frame rate.
#[derive(Clone, Copy)]
pub(crate) struct Motion {
    pub seconds: f32,
    /// The share of a starting velocity that remains.
    pub damping: f32,
    /// The distance covered for each unit of starting velocity.
    pub distance_per_speed: f32,
    /// What gravity adds to the velocity.
    pub gained_velocity: Vec3,
    /// What gravity adds to the position.
    pub gained_distance: Vec3,
}

impl Motion {
    pub fn new(gravity: Vec3, drag: f32, seconds: f32) -> Self {
        let decay = drag * seconds;
        let distance_per_speed;
        let distance_per_acceleration;
        if decay < 0.02 {
            // The closed forms divide by the drag, and lose all precision as it nears 0. Their Taylor series do not.
            distance_per_speed = seconds * (1.0 - decay / 2.0 + decay * decay / 6.0);
            distance_per_acceleration = seconds * seconds * (0.5 - decay / 6.0 + decay * decay / 24.0);
        } else {
            distance_per_speed = -libm::expm1f(-decay) / drag;
            distance_per_acceleration = (seconds - distance_per_speed) / drag;
        }

        Self {
            seconds,
            damping: 1.0 - drag * distance_per_speed,
            distance_per_speed,
            gained_velocity: gravity * distance_per_speed,
            gained_distance: gravity * distance_per_acceleration,
        }
    }

    pub fn apply(&self, particle: &mut Particle) {
        particle.position += particle.velocity * self.distance_per_speed + self.gained_distance;
        particle.velocity = particle.velocity * self.damping + self.gained_velocity;
        particle.remaining -= self.seconds;
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, vec3};

    use super::*;

    #[test]
    fn motion_agrees_with_many_small_steps() {
        let gravity = vec3(0.0, -9.81, 1.0);
        let velocity = vec3(3.0, 5.0, 0.0);
        for drag in [0.0, 0.005, 0.5, 8.0] {
            let mut expected_position = DVec3::ZERO;
            let mut expected_velocity = velocity.as_dvec3();
            for _ in 0..100_000 {
                expected_velocity += (gravity.as_dvec3() - expected_velocity * f64::from(drag)) * 2e-5;
                expected_position += expected_velocity * 2e-5;
            }

            let mut particle = Particle { velocity, ..Particle::default() };
            Motion::new(gravity, drag, 2.0).apply(&mut particle);
            assert!(particle.position.distance(expected_position.as_vec3()) < 2e-3, "drag {drag}");
            assert!(particle.velocity.distance(expected_velocity.as_vec3()) < 2e-3, "drag {drag}");
        }
    }
}
