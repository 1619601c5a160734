//! Palette records.
//!
//! For each block type, the payload has its `u16` number, a `u8` opacity, a `u8` that is 1 if it is solid, and nine
//! `f32`s: colour, alpha, emissive colour, metallic and roughness.

use glam::{IVec3, Vec3, Vec4};

use super::Record;
use crate::{Block, BlockType, Opacity, Palette};

const ENTRY_LENGTH: usize = 40;

impl Record {
    /// Records that hold a palette's colours and materials, but not its names or tiles.
    pub fn from_palette(palette: &Palette) -> Vec<Self> {
        let mut bytes = Vec::new();
        for (block, description) in palette.descriptions() {
            let BlockType { color, emissive, metallic, roughness, .. } = *description;
            bytes.extend(block.kind().to_le_bytes());
            bytes.extend([description.opacity as u8, description.solid.into()]);
            for number in [color.x, color.y, color.z, color.w, emissive.x, emissive.y, emissive.z, metallic, roughness]
            {
                bytes.extend(number.to_le_bytes());
            }
        }

        // A payload's length is a `u16`, so a large palette takes several records, each with whole entries.
        let max_payload = usize::from(u16::MAX) / ENTRY_LENGTH * ENTRY_LENGTH;
        let mut records = Vec::new();
        for (index, payload) in bytes.chunks(max_payload).enumerate() {
            records.push(Self { cell: IVec3::X * index as i32, kind: Self::PALETTE, payload: payload.into() });
        }
        records
    }

    /// The block types in this record. Another program may use the same kind of record, so invalid entries are skipped.
    pub(crate) fn block_types(&self) -> Vec<(Block, BlockType)> {
        let (entries, rest) = self.payload.as_chunks::<ENTRY_LENGTH>();
        if self.kind != Self::PALETTE || !rest.is_empty() {
            return Vec::new();
        }
        entries.iter().filter_map(read_entry).collect()
    }
}

fn read_entry(entry: &[u8; ENTRY_LENGTH]) -> Option<(Block, BlockType)> {
    let &[low, high, opacity, solid, ref number_bytes @ ..] = entry;
    let block = Block::checked(u16::from_le_bytes([low, high]).into())?;
    let (words, _) = number_bytes.as_chunks::<4>();
    let numbers: [f32; 9] = std::array::from_fn(|index| f32::from_le_bytes(words[index]));
    let description = BlockType {
        color: Vec4::from_slice(&numbers[0..4]),
        emissive: Vec3::from_slice(&numbers[4..7]),
        metallic: numbers[7],
        roughness: numbers[8],
        opacity: *Opacity::ALL.get(usize::from(opacity))?,
        solid: solid == 1,
        ..BlockType::default()
    };
    if description.check().is_ok() { Some((block, description)) } else { None }
}
