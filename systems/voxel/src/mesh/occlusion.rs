//! Ambient occlusion for the corners of 32 faces at once.

use super::neighbourhood::Padded;
use crate::Face;

/// The occlusion of one layer's faces as bit planes: bit `x` of `[2 * corner + bit][z]`.
pub(super) type Planes = [[u32; 32]; 8];

/// Counts, for each corner, the opaque cells among the three that touch it in front of the face. Two sides hide the
/// diagonal, and so count as three.
pub(super) fn measure(opaque: &Padded, face: Face, y: usize, planes: &mut Planes) {
    let [along, up] = face.tangents();
    for (corner, [low, high]) in planes.as_chunks_mut::<2>().0.iter_mut().enumerate() {
        let along = if corner & 1 == 0 { -along } else { along };
        let up = if corner & 2 == 0 { -up } else { up };
        let first_side = opaque.layer(y, face.normal() + along);
        let second_side = opaque.layer(y, face.normal() + up);
        let diagonal = opaque.layer(y, face.normal() + along + up);

        // This adds three bits into a two-bit count, for 32 faces at once. With both sides, both bits are set.
        for z in 0..32 {
            let both_sides = first_side[z] & second_side[z];
            let one_side = first_side[z] ^ second_side[z];
            low[z] = both_sides | (one_side ^ diagonal[z]);
            high[z] = both_sides | (one_side & diagonal[z]);
        }
    }
}

/// The eight bits of one face, as a [`Quad`](super::Quad) holds them.
#[inline]
pub(super) fn bits(planes: &Planes, z: usize, x: u32) -> u32 {
    let mut bits = 0;
    for (bit, plane) in planes.iter().enumerate() {
        bits |= ((plane[z] >> x) & 1) << bit;
    }
    bits
}
