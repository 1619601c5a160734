//! Writing world and chunk version 2.

use std::{collections::BTreeMap, ops::Range};

use glam::IVec3;
use tickstone_data::Diagnostic;

use super::{
    Record, Vwr,
    layout::{
        CELLS, CHUNK_HEADER, CHUNK_MAGIC, EDGE, MAX_MUSIC, MAX_PALETTE, MAX_REGION, RECORDS_MAGIC, ROW_LENGTH,
        WORLD_HEADER, WORLD_MAGIC, bits_per_cell, index_of, position_of, stream_length,
    },
};
use crate::Block;

/// What goes into one chunk of the file.
#[derive(Default)]
struct ChunkContents<'a> {
    /// Empty if the chunk is all air.
    cells: Vec<Block>,
    records: Vec<&'a Record>,
}

impl Vwr {
    /// Encodes the world. The bytes depend only on its contents.
    ///
    /// # Errors
    /// Nothing is ever dropped: it fails if something lies outside the cube, or is more than the format can hold.
    pub fn write(&self) -> Result<Vec<u8>, Diagnostic> {
        self.check().map_err(|problem| Diagnostic::error(format!("cannot write a VWR world: {problem}")))?;
        let size = i32::from(self.size);
        let mut chunks = BTreeMap::<usize, ChunkContents>::new();
        for (cell, block) in self.blocks.blocks() {
            let cells = &mut chunks.entry(index_of(cell / EDGE, size)).or_default().cells;
            cells.resize(CELLS, Block::AIR);
            cells[index_of(cell % EDGE, EDGE)] = block;
        }
        for record in &self.records {
            chunks.entry(index_of(record.cell / EDGE, size)).or_default().records.push(record);
        }

        // The table comes before the chunks but needs their offsets, so its rows are filled in as they are written.
        let rows = usize::from(self.size).pow(3);
        let mut bytes = self.header(rows);
        bytes.resize(WORLD_HEADER + rows * ROW_LENGTH, 0);
        for index in 0..rows {
            let position = position_of(index, size);
            let mut stored_at = None;
            if let Some(contents) = chunks.remove(&index) {
                let start = bytes.len();
                write_chunk(contents, position, &mut bytes)?;
                stored_at = Some(start..bytes.len());
            }
            bytes[WORLD_HEADER + index * ROW_LENGTH..][..ROW_LENGTH].copy_from_slice(&table_row(position, stored_at));
        }
        Ok(bytes)
    }

    fn check(&self) -> Result<(), String> {
        if self.size == 0 || self.region > MAX_REGION || self.music > MAX_MUSIC {
            return Err(format!("its size must be at least 1, its region at most {MAX_REGION}, its music {MAX_MUSIC}"));
        }

        let mut cells = Vec::new();
        if let Some((min, max)) = self.blocks.bounds() {
            cells.extend([min, max]);
        }
        if let Some(spawn) = self.spawn {
            cells.push(spawn);
        }
        cells.extend(self.records.iter().map(|record| record.cell));
        if let Some(cell) = cells.into_iter().find(|&cell| !self.contains(cell)) {
            return Err(format!("it reaches {cell}, and its cells run from 0 to {}", i32::from(self.size) * EDGE - 1));
        }

        for record in &self.records {
            let is_too_long = record.payload.len() > u16::MAX.into();
            let is_malformed = record.kind == Record::OBJECT && record.object().is_none();
            if is_too_long || is_malformed {
                return Err(format!("the record at {} is too long, or is a malformed object", record.cell));
            }
        }
        Ok(())
    }

    fn header(&self, rows: usize) -> Vec<u8> {
        let mut bytes = WORLD_MAGIC.to_vec();
        bytes.extend([2, EDGE as u8, self.size, u8::from(!self.saws_imply_floor)]);
        put_words(&mut bytes, [rows, WORLD_HEADER, WORLD_HEADER + rows * ROW_LENGTH]);
        bytes.extend([self.region, self.music, 0, 0]);
        bytes.extend(self.mission.to_le_bytes());
        // Each coordinate is stored plus one, so that all zeros can mean no spawn point.
        put_words(&mut bytes, self.spawn.map_or([0; 3], |cell| cell.to_array().map(|axis| axis as usize + 1)));
        bytes
    }
}

/// `stored_at` is the chunk's place in the file, or `None` if it is empty.
fn table_row(position: IVec3, stored_at: Option<Range<usize>>) -> [u8; ROW_LENGTH] {
    let mut row = [0; ROW_LENGTH];
    match stored_at {
        Some(range) => {
            row[0..8].copy_from_slice(&(range.start as u64).to_le_bytes());
            row[8..12].copy_from_slice(&(range.len() as u32).to_le_bytes());
        }
        None => row[18] = 1,
    }
    row[12..14].copy_from_slice(&(position.x as u16).to_le_bytes());
    row[14..16].copy_from_slice(&(position.y as u16).to_le_bytes());
    row[16..18].copy_from_slice(&(position.z as u16).to_le_bytes());
    row
}

fn write_chunk(
    ChunkContents { mut cells, records }: ChunkContents,
    position: IVec3,
    bytes: &mut Vec<u8>,
) -> Result<(), Diagnostic> {
    cells.resize(CELLS, Block::AIR);
    let mut palette = cells.clone();
    palette.sort_unstable();
    palette.dedup();
    if palette.len() > MAX_PALETTE {
        let count = palette.len();
        let corner = position * EDGE;
        let problem =
            format!("cannot write a VWR world: the 10 x 10 x 10 cells from {corner} hold {count} kinds of block");
        return Err(Diagnostic::error(problem).help("the format allows 256 in one chunk, air included"));
    }

    let bits = bits_per_cell(palette.len());
    // An index can straddle two bytes. The spare byte lets the last one be written in the same way as the others.
    let mut stream = vec![0; stream_length(bits) + 1];
    for (cell, block) in cells.iter().enumerate() {
        let index = palette.partition_point(|entry| entry < block) as u16;
        let [low, high] = (index << (cell * bits % 8)).to_le_bytes();
        stream[cell * bits / 8] |= low;
        stream[cell * bits / 8 + 1] |= high;
    }
    stream.pop();
    let section = record_section(&records);

    bytes.reserve(CHUNK_HEADER + 2 * palette.len() + stream.len() + section.len());
    bytes.extend(CHUNK_MAGIC);
    bytes.extend([2, EDGE as u8, bits as u8, u8::from(!records.is_empty())]);
    put_words(bytes, [palette.len(), CELLS, stream.len(), section.len()]);
    bytes.extend(palette.iter().flat_map(|block| block.to_bits().to_le_bytes()));
    bytes.extend(stream);
    bytes.extend(section);
    Ok(())
}

fn record_section(records: &[&Record]) -> Vec<u8> {
    let mut bytes = Vec::new();
    if !records.is_empty() {
        bytes.extend(RECORDS_MAGIC);
        put_words(&mut bytes, [1, records.len()]);
    }
    for record in records {
        put_words(&mut bytes, [index_of(record.cell % EDGE, EDGE)]);
        bytes.extend(record.kind.to_le_bytes());
        bytes.extend((record.payload.len() as u16).to_le_bytes());
        bytes.extend(&record.payload);
    }
    bytes
}

/// Appends `u32`s. One also serves for a `u16` that is followed by a reserved zero.
fn put_words<const N: usize>(bytes: &mut Vec<u8>, words: [usize; N]) {
    for word in words {
        bytes.extend((word as u32).to_le_bytes());
    }
}
