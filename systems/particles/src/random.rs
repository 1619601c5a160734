//! The random numbers of particles. They are presentation, and take nothing from the game's own generator.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

/// SplitMix64. It is cheap to seed, so each particle has a generator of its own.
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64, index: u64) -> Self {
        Self(seed ^ index.wrapping_mul(0xd134_2543_de82_ef95))
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number from 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f32 {
        // An `f32` holds 24 bits exactly.
        (self.next_u64() >> 40) as f32 / (1 << 24) as f32
    }

    /// A unit vector with this `y`, at a random angle around the Y axis.
    pub fn direction_at_height(&mut self, y: f32) -> Vec3 {
        let (sine, cosine) = libm::sincosf(self.fraction() * TAU);
        let radius = (1.0 - y * y).max(0.0).sqrt();
        vec3(cosine * radius, y, sine * radius)
    }

    /// A unit vector, chosen evenly from those whose `y` is at least `min_y`. With -1, that is all of them.
    pub fn direction_above(&mut self, min_y: f32) -> Vec3 {
        // Bands of a sphere that are equally high have equal areas, so an even height gives an even direction.
        let y = min_y + (1.0 - min_y) * self.fraction();
        self.direction_at_height(y)
    }

    /// A point, chosen evenly from a horizontal disc around the origin.
    pub fn point_in_disc(&mut self, radius: f32) -> Vec3 {
        // Area grows with the square of the distance, so without the root they would crowd the middle.
        self.direction_at_height(0.0) * radius * self.fraction().sqrt()
    }
}
