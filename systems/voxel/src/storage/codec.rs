//! The form in which saves hold a grid: a map from `"x y z"` of each chunk to its rows, run-length encoded.
//!
//! The bytes depend only on the cells, so two saves of the same world are equal and a diff names the chunks that
//! differ. Each group is a `u16` count of equal rows, a `u8` count of blocks, and for each a `u16` block and the `u32`
//! mask of its cells, all little-endian. Air is left out.

use std::fmt;

use glam::IVec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser::SerializeMap};

use super::{Chunk, Grid, MAX_CHUNKS, ROWS, TooLarge};
use crate::Block;

impl Serialize for Chunk {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&encode(self))
    }
}

fn encode(chunk: &Chunk) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut row = 0;
    while row < ROWS {
        let equals_this_row = |other: &usize| chunk.planes().iter().all(|plane| plane[*other] == plane[row]);
        let repeats = (row..ROWS).take_while(equals_this_row).count();
        bytes.extend((repeats as u16).to_le_bytes());

        let count_at = bytes.len();
        bytes.push(0);
        for (block, cells) in chunk.runs(row).filter(|(block, _)| !block.is_air()) {
            bytes[count_at] += 1;
            bytes.extend(block.to_bits().to_le_bytes());
            bytes.extend(cells.to_le_bytes());
        }
        row += repeats;
    }
    bytes
}

/// Returns `None` unless the groups cover exactly the rows of a chunk.
fn decode(mut bytes: &[u8]) -> Option<Chunk> {
    let mut chunk = Chunk::default();
    let mut first_row = 0;
    while let [repeats_low, repeats_high, block_count, rest @ ..] = bytes {
        let end_row = first_row + usize::from(u16::from_le_bytes([*repeats_low, *repeats_high]));
        if end_row > ROWS {
            return None;
        }
        let (blocks, rest) = rest.split_at_checked(usize::from(*block_count) * 6)?;
        for &[block_low, block_high, ref cells @ ..] in blocks.as_chunks::<6>().0 {
            let block = Block::from_bits(u16::from_le_bytes([block_low, block_high]));
            for row in first_row..end_row {
                chunk.write(row, u32::from_le_bytes(*cells), block);
            }
        }
        first_row = end_row;
        bytes = rest;
    }
    if first_row == ROWS && bytes.is_empty() { Some(chunk) } else { None }
}

impl<'de> Deserialize<'de> for Chunk {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ChunkVisitor;
        impl<'de> de::Visitor<'de> for ChunkVisitor {
            type Value = Chunk;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("the bytes of a chunk")
            }

            fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Chunk, E> {
                decode(bytes).ok_or_else(|| E::custom("a chunk of voxels is damaged"))
            }

            // JSON has no bytes, and gives a list of numbers.
            fn visit_seq<A: de::SeqAccess<'de>>(self, bytes: A) -> Result<Chunk, A::Error> {
                self.visit_bytes(&Vec::<u8>::deserialize(de::value::SeqAccessDeserializer::new(bytes))?)
            }
        }
        deserializer.deserialize_bytes(ChunkVisitor)
    }
}

impl Serialize for Grid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.chunk_count()))?;
        for (at, chunk) in self.chunks() {
            map.serialize_entry(&format!("{} {} {}", at.x, at.y, at.z), &**chunk)?;
        }
        map.end()
    }
}

fn parse_position(key: &str) -> Option<IVec3> {
    let axes: Vec<i32> = key.split(' ').map(|axis| axis.parse().ok()).collect::<Option<_>>()?;
    let position = IVec3::from_array(axes.try_into().ok()?);
    if Grid::has_room_for(position) { Some(position) } else { None }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct GridVisitor;
        impl<'de> de::Visitor<'de> for GridVisitor {
            type Value = Grid;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a map of chunks")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Grid, A::Error> {
                let mut grid = Grid::new();
                while let Some((key, chunk)) = map.next_entry::<String, Chunk>()? {
                    let position = parse_position(&key)
                        .ok_or_else(|| de::Error::custom(format!("\"{key}\" is not the position of a chunk")))?;
                    grid.set_chunk(position, chunk);
                    // Single edits may go past the limit on fills, so a save is allowed four times as many chunks.
                    if grid.chunk_count() > 4 * MAX_CHUNKS {
                        return Err(de::Error::custom(TooLarge));
                    }
                }
                Ok(grid)
            }
        }
        deserializer.deserialize_map(GridVisitor)
    }
}
