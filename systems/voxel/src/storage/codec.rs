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
        let mut bytes = Vec::new();
        let mut row = 0;
        while row < ROWS {
            let same = |other: &usize| self.planes().iter().all(|plane| plane[*other] == plane[row]);
            let repeats = (row..ROWS).take_while(same).count();
            let blocks = || self.runs(row).filter(|(block, _)| !block.is_air());
            bytes.extend((repeats as u16).to_le_bytes());
            bytes.push(blocks().count() as u8);
            for (block, cells) in blocks() {
                bytes.extend(block.to_bits().to_le_bytes());
                bytes.extend(cells.to_le_bytes());
            }
            row += repeats;
        }
        serializer.serialize_bytes(&bytes)
    }
}

fn decode(mut bytes: &[u8]) -> Option<Chunk> {
    let mut chunk = Chunk::default();
    let mut first = 0;
    while let [low, high, count, rest @ ..] = bytes {
        let end = first + usize::from(u16::from_le_bytes([*low, *high]));
        let (blocks, rest) = rest.split_at_checked(usize::from(*count) * 6).filter(|_| end <= ROWS)?;
        for &[a, b, ref cells @ ..] in blocks.as_chunks::<6>().0 {
            let block = Block::from_bits(u16::from_le_bytes([a, b]));
            (first..end).for_each(|row| chunk.write(row, u32::from_le_bytes(*cells), block));
        }
        (first, bytes) = (end, rest);
    }
    (first == ROWS && bytes.is_empty()).then_some(chunk)
}

impl<'de> Deserialize<'de> for Chunk {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Rows;
        impl<'de> de::Visitor<'de> for Rows {
            type Value = Chunk;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("the bytes of a chunk")
            }

            fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Chunk, E> {
                decode(bytes).ok_or_else(|| E::custom("a chunk of voxels is damaged"))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, bytes: A) -> Result<Chunk, A::Error> {
                self.visit_bytes(&Vec::<u8>::deserialize(de::value::SeqAccessDeserializer::new(bytes))?)
            }
        }
        deserializer.deserialize_bytes(Rows)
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
    Some(IVec3::from_array(axes.try_into().ok()?)).filter(|&position| Grid::has_room_for(position))
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Chunks;
        impl<'de> de::Visitor<'de> for Chunks {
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
                    // Single edits may go past the limit on fills, and whatever was saved must load.
                    if grid.chunk_count() > 4 * MAX_CHUNKS {
                        return Err(de::Error::custom(TooLarge));
                    }
                }
                Ok(grid)
            }
        }
        deserializer.deserialize_map(Chunks)
    }
}
