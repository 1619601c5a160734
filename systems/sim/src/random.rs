//! The game's random numbers.

use std::ops::Range;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng as _, SeedableRng};
use serde::{Deserialize, Serialize};

/// Seeded random numbers, the same on every platform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rng(Pcg32);

impl Rng {
    /// A generator that starts from `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    /// 32 random bits.
    pub fn bits(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// A number from 0 up to, but never, 1.
    pub fn float(&mut self) -> f32 {
        // As many equal steps as an `f32` holds exactly, so that nothing rounds up to 1.
        const STEPS: u32 = 1 << f32::MANTISSA_DIGITS;
        (self.bits() % STEPS) as f32 / STEPS as f32
    }

    /// A number between the ends of `range`.
    pub fn range(&mut self, range: Range<f32>) -> f32 {
        range.start + (range.end - range.start) * self.float()
    }

    /// A whole number from 0 up to, but never, `limit`; 0 if that is 0.
    pub fn below(&mut self, limit: u64) -> u64 {
        // Multiplying and shifting draws one number whatever the limit, where rejection would draw an unknown count.
        ((u128::from(self.0.next_u64()) * u128::from(limit)) >> 64) as u64
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.float() < probability
    }

    /// One of `items`, unless there are none.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len() as u64) as usize)
    }
}
