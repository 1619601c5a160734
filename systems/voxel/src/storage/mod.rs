//! Blocks as a persistent value: chunks of bit planes, in a trie that snapshots share.

mod chunk;
mod codec;
mod grid;
mod raycast;
mod trie;

use glam::IVec3;

pub use chunk::{CHUNK_EDGE, Chunk, Mask};
pub(crate) use chunk::{ROWS, Selection};
pub(crate) use grid::MAX_CHUNKS;
pub use grid::{Grid, TooLarge, cell_at, chunk_of};
pub use raycast::{BlockHit, MAX_RAY_LENGTH};

/// A bijection in which every input bit affects every output bit (the SplitMix64 finaliser).
pub(crate) const fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// A hash of a sequence of words.
pub(crate) fn hash_words(seed: u64, words: impl IntoIterator<Item = u32>) -> u64 {
    words.into_iter().fold(seed, |hash, word| mix(hash.wrapping_add(1) ^ u64::from(word) << 32))
}

/// Every point of the box from `min` to `max` inclusive: X fastest, then Z, then Y.
pub(crate) fn points(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    (min.y..=max.y)
        .flat_map(move |y| (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| IVec3::new(x, y, z))))
}

/// The positions of a word's set bits, lowest first.
pub(crate) fn set_bits(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(bit)
    })
}
