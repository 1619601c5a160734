//! The payload of a palette record: for each block type its `u16` number, a `u8` opacity, a `u8` that is 1 if it is
//! solid, and nine `f32`s: colour, alpha, emissive colour, metallic and roughness.

use glam::{IVec3, Vec3, Vec4};

use super::Record;
use crate::{Block, BlockType, Opacity, Palette};

const ENTRY_LENGTH: usize = 40;

impl Record {
    /// Records that hold a palette's colours and materials, but not its names or tiles.
    pub fn from_palette(palette: &Palette) -> Vec<Self> {
        let mut bytes = Vec::new();
        for (block, look) in palette.descriptions() {
            let numbers = [&look.color.to_array()[..], &look.emissive.to_array(), &[look.metallic, look.roughness]];
            bytes.extend(block.kind().to_le_bytes());
            bytes.extend([look.opacity as u8, look.solid.into()]);
            bytes.extend(numbers.concat().iter().flat_map(|number| number.to_le_bytes()));
        }
        let payloads = bytes.chunks(usize::from(u16::MAX) / ENTRY_LENGTH * ENTRY_LENGTH).zip(0..);
        payloads.map(|(payload, x)| Self { cell: IVec3::X * x, kind: Self::PALETTE, payload: payload.into() }).collect()
    }

    /// The block types in this record. Another program may use the same kind, so what makes no sense is passed over.
    pub(crate) fn block_types(&self) -> impl Iterator<Item = (Block, BlockType)> {
        let (entries, rest) = self.payload.as_chunks::<ENTRY_LENGTH>();
        let ours = self.kind == Self::PALETTE && rest.is_empty();
        entries.iter().filter(move |_| ours).filter_map(|&[low, high, opacity, solid, ref numbers @ ..]| {
            let numbers: [f32; 9] = std::array::from_fn(|i| f32::from_le_bytes(numbers.as_chunks().0[i]));
            let look = BlockType {
                color: Vec4::from_slice(&numbers),
                emissive: Vec3::from_slice(&numbers[4..]),
                metallic: numbers[7],
                roughness: numbers[8],
                opacity: *Opacity::ALL.get(usize::from(opacity))?,
                solid: solid == 1,
                ..BlockType::default()
            };
            look.check().ok()?;
            Some((Block::checked(u16::from_le_bytes([low, high]).into())?, look))
        })
    }
}
