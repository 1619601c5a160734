//! Iterating over the points of a box and the bits of a word.

use glam::IVec3;

/// Every point of the box from `min` to `max` inclusive: X fastest, then Z, then Y.
pub(crate) fn points(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    (min.y..=max.y)
        .flat_map(move |y| (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| IVec3::new(x, y, z))))
}

/// How many [`points`] a box of chunk coordinates has. The count can be too large for 64 bits.
pub(crate) fn point_count(min: IVec3, max: IVec3) -> u128 {
    let size = max - min + 1;
    size.x as u128 * size.y as u128 * size.z as u128
}

/// The positions of a word's set bits, lowest first.
pub(crate) fn set_bits(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        if word == 0 {
            return None;
        }
        let bit = word.trailing_zeros();
        // This clears the lowest set bit.
        word &= word - 1;
        Some(bit)
    })
}
