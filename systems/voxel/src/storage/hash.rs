//! The hash functions for voxel state. They are part of every recording's hashes, so they must never change.

use glam::IVec3;

/// A bijection in which every input bit affects every output bit (the SplitMix64 finaliser).
pub(crate) const fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// Hashes a sequence of 32-bit words.
pub(crate) struct WordHasher(u64);

impl WordHasher {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn word(&mut self, word: u32) {
        // `mix` leaves zero as it is. Without the added one, leading zeros would not change the hash.
        self.0 = mix(self.0.wrapping_add(1) ^ (u64::from(word) << 32));
    }

    pub fn cell(&mut self, cell: IVec3) {
        for coordinate in cell.to_array() {
            self.word(coordinate as u32);
        }
    }

    pub fn text(&mut self, text: &str) {
        for letter in text.chars() {
            self.word(letter.into());
        }
    }

    pub fn finish(self) -> u64 {
        self.0
    }
}
