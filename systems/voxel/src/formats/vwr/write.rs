//! Writing world and chunk version 2.

use std::collections::BTreeMap;

use tickstone_data::Diagnostic;

use super::*;
use crate::Block;

/// What goes into one chunk of the file.
#[derive(Default)]
struct Contents<'a> {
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
        let mut chunks = BTreeMap::<usize, Contents>::new();
        for (cell, block) in self.blocks.blocks() {
            let cells = &mut chunks.entry(index_of(cell / EDGE, size)).or_default().cells;
            cells.resize(CELLS, Block::AIR);
            cells[index_of(cell % EDGE, EDGE)] = block;
        }
        for record in &self.records {
            chunks.entry(index_of(record.cell / EDGE, size)).or_default().records.push(record);
        }

        let rows = usize::from(self.size).pow(3);
        let mut bytes = self.header(rows);
        bytes.resize(WORLD_HEADER + rows * ROW_LENGTH, 0);
        for index in 0..rows {
            let (position, start) = (place_of(index, size), bytes.len());
            let stored =
                chunks.remove(&index).map(|contents| write_chunk(contents, position, &mut bytes)).transpose()?;
            let (offset, length) = stored.map_or((0, 0), |()| (start as u64, (bytes.len() - start) as u32));
            let row = &mut bytes[WORLD_HEADER + index * ROW_LENGTH..][..ROW_LENGTH];
            let words = [position.x, position.y, position.z, stored.is_none().into()].map(|n| (n as u16).to_le_bytes());
            row[..8].copy_from_slice(&offset.to_le_bytes());
            row[8..12].copy_from_slice(&length.to_le_bytes());
            row[12..].copy_from_slice(words.as_flattened());
        }
        Ok(bytes)
    }

    fn check(&self) -> Result<(), String> {
        if self.size == 0 || self.region > MAX_REGION || self.music > MAX_MUSIC {
            return Err(format!("its size must be at least 1, its region at most {MAX_REGION}, its music {MAX_MUSIC}"));
        }
        let corners = self.blocks.bounds().into_iter().flat_map(<[IVec3; 2]>::from);
        let mut cells = corners.chain(self.spawn).chain(self.records.iter().map(|record| record.cell));
        if let Some(cell) = cells.find(|&cell| !self.contains(cell)) {
            return Err(format!("it reaches {cell}, and its cells run from 0 to {}", i32::from(self.size) * EDGE - 1));
        }
        let unsound = |record: &&Record| {
            record.payload.len() > u16::MAX.into() || record.kind == Record::OBJECT && record.object().is_none()
        };
        match self.records.iter().find(unsound) {
            Some(record) => Err(format!("the record at {} is too long, or is a malformed object", record.cell)),
            None => Ok(()),
        }
    }

    fn header(&self, rows: usize) -> Vec<u8> {
        let mut bytes = WORLD_MAGIC.to_vec();
        bytes.extend([2, EDGE as u8, self.size, u8::from(!self.saws_imply_floor)]);
        put_words(&mut bytes, [rows, WORLD_HEADER, WORLD_HEADER + rows * ROW_LENGTH]);
        bytes.extend([self.region, self.music, 0, 0]);
        bytes.extend(self.mission.to_le_bytes());
        put_words(&mut bytes, self.spawn.map_or([0; 3], |cell| cell.to_array().map(|axis| axis as usize + 1)));
        bytes
    }
}

fn write_chunk(
    Contents { mut cells, records }: Contents,
    position: IVec3,
    bytes: &mut Vec<u8>,
) -> Result<(), Diagnostic> {
    cells.resize(CELLS, Block::AIR);
    let mut palette = cells.clone();
    palette.sort_unstable();
    palette.dedup();
    if palette.len() > MAX_PALETTE {
        let (count, corner) = (palette.len(), position * EDGE);
        let problem =
            format!("cannot write a VWR world: the 10 x 10 x 10 cells from {corner} hold {count} kinds of block");
        return Err(Diagnostic::error(problem).help("the format allows 256 in one chunk, air included"));
    }

    let bits = bits_per_cell(palette.len());
    let mut stream = vec![0; stream_length(bits) + 1];
    for (cell, block) in cells.iter().enumerate() {
        let [low, high] = ((palette.partition_point(|entry| entry < block) as u16) << (cell * bits % 8)).to_le_bytes();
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
        bytes.extend([record.kind, record.payload.len() as u16].map(u16::to_le_bytes).as_flattened());
        bytes.extend(&record.payload);
    }
    bytes
}

/// Appends `u32`s. One also serves for a `u16` that is followed by a reserved zero.
fn put_words<const N: usize>(bytes: &mut Vec<u8>, words: [usize; N]) {
    bytes.extend(words.iter().flat_map(|&word| (word as u32).to_le_bytes()));
}
