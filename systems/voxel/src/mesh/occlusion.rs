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
        let (along, up) = (if corner & 1 == 0 { -along } else { along }, if corner & 2 == 0 { -up } else { up });
        let [side, other, diagonal] = [along, up, along + up].map(|step| opaque.layer(y, face.normal() + step));
        for z in 0..32 {
            let (both, one) = (side[z] & other[z], side[z] ^ other[z]);
            low[z] = both | (one ^ diagonal[z]);
            high[z] = both | (one & diagonal[z]);
        }
    }
}

/// The eight bits of one face, as a [`Quad`](super::Quad) holds them.
#[inline]
pub(super) fn bits(planes: &Planes, z: usize, x: u32) -> u32 {
    planes.iter().enumerate().fold(0, |bits, (bit, plane)| bits | (plane[z] >> x & 1) << bit)
}
