//! Reading world and chunk versions 1 and 2. Each count is checked against the file's length before it is used.

use std::{collections::BTreeSet, fmt::Display};

use glam::{IVec3, UVec3, ivec3};
use tickstone_data::Diagnostic;

use super::{
    Record, Vwr,
    layout::{
        CELLS, CHUNK_MAGIC, EDGE, MAX_MUSIC, MAX_PALETTE, MAX_REGION, RECORDS_MAGIC, ROW_LENGTH, WORLD_MAGIC,
        bits_per_cell, position_of, stream_length,
    },
};
use crate::Block;

/// The bytes of a chunk with a bit for each cell, without its header.
const SMALLEST_CHUNK: usize = CELLS / 8;
/// Rows of the table may point at the same bytes, so a small file could describe a vast world. It may have at most this
/// many more chunks than it has room for.
const MAX_SHARED_CHUNKS: usize = 1 << 16;

impl Vwr {
    /// Decodes a whole file.
    ///
    /// # Errors
    /// Names the first problem and the byte at which it lies.
    pub fn read(bytes: &[u8]) -> Result<Self, Diagnostic> {
        if !bytes.starts_with(WORLD_MAGIC) {
            return Err(Diagnostic::error("this is not a VWR world: it does not start with \"VWR1\"")
                .help("`tickstone convert` makes a VWR file from a text world or a .vox file"));
        }
        let file = Reader { bytes, at: WORLD_MAGIC.len(), field: 0, end: bytes.len(), part: "the file" };
        let (mut world, mut table) = read_header(file.clone())?;

        // The lowest bit of a row's flags, which are its last two bytes, marks an empty chunk.
        let (rows, _) = bytes[table.at..table.end].as_chunks::<ROW_LENGTH>();
        let stored = rows.iter().filter(|row| row[ROW_LENGTH - 2] & 1 == 0).count();
        table.check(stored <= bytes.len() / SMALLEST_CHUNK + MAX_SHARED_CHUNKS, || {
            format!("{stored} chunks cannot fit in {} bytes, unless most are copies of the same few", bytes.len())
        })?;

        let mut seen = BTreeSet::new();
        let mut record_bytes = 0;
        while table.at < table.end {
            let offset = table.u64()?;
            let length = table.u32()?;
            // A copy of the reader remembers this place, for the errors below.
            let row = table.clone();
            let position = ivec3(table.u16()?.into(), table.u16()?.into(), table.u16()?.into());
            row.check(position.max_element() < world.size.into(), || format!("chunk {position} is outside the world"))?;
            let is_empty = table.u16()? & 1 != 0;
            if is_empty {
                continue;
            }

            row.check(seen.insert(position.to_array()), || format!("chunk {position} is stored twice"))?;
            let blob = file.section(offset, length.into(), "a chunk").ok_or_else(|| {
                row.error(format!("chunk {position} needs {length} bytes at {offset}, in a file of {}", bytes.len()))
            })?;
            record_bytes += read_chunk(blob, position * EDGE, &mut world)?;
            row.check(record_bytes <= bytes.len(), || "chunks overlap, and hold more records than the file could")?;
            world.blocks.check_size()?;
        }
        Ok(world)
    }
}

/// Returns the empty world and a reader of its chunk table.
fn read_header(mut file: Reader) -> Result<(Vwr, Reader), Diagnostic> {
    let version = file.version("world")?;
    let mut world = Vwr::new(file.u8()?);
    file.check(world.size > 0, || "the world is 0 chunks across")?;
    // Version 1 has no flags, and version 2 has one.
    let flags = file.u8()?;
    file.check(flags < version, || format!("a version {version} world cannot have the flags {flags:#04x}"))?;
    world.saws_imply_floor = flags == 0;
    let rows = file.u32()?;
    let wanted = u32::from(world.size).pow(3);
    file.check(rows == wanted, || format!("the chunk table has {rows} rows where {}³ makes {wanted}", world.size))?;
    let table_start = file.u32()?;
    let table_field = file.clone();
    let _blobs_start = file.u32()?;

    if version == 1 {
        let padding = file.array::<12>()?;
        file.check(padding == [0; 12], || "the padding of a version 1 header is not zero")?;
    } else {
        world.region = file.u8()?;
        file.check(world.region <= MAX_REGION, || format!("the sky region is {}, above {MAX_REGION}", world.region))?;
        world.music = file.u8()?;
        file.check(world.music <= MAX_MUSIC, || format!("the music track is {}, above {MAX_MUSIC}", world.music))?;
        let _reserved = file.u16()?;
        world.mission = file.u32()?;
        // Each coordinate is stored plus one, so that all zeros can mean no spawn point.
        let stored = UVec3::new(file.u32()?, file.u32()?, file.u32()?);
        world.spawn = (stored != UVec3::ZERO).then(|| stored.as_ivec3().wrapping_sub(IVec3::ONE));
        let inside = world.spawn.is_none_or(|cell| world.contains(cell));
        file.check(inside, || format!("the spawn point, stored as {stored}, is outside the world"))?;
    }

    let length = u64::from(rows) * ROW_LENGTH as u64;
    match file.section(table_start.into(), length, "the chunk table") {
        Some(table) if table.at >= file.at => Ok((world, table)),
        _ => {
            let problem = format!("the chunk table needs {length} bytes at {table_start}, in a file of {}", file.end);
            Err(table_field.error(problem))
        }
    }
}

/// Adds a chunk's blocks and records to the world, and returns the length of its record section.
fn read_chunk(mut blob: Reader, corner: IVec3, world: &mut Vwr) -> Result<usize, Diagnostic> {
    blob.magic(CHUNK_MAGIC)?;
    let version = blob.version("chunk")?;
    let bits = usize::from(blob.u8()?);
    let flags = blob.u8()?;
    blob.check(flags < version, || format!("a version {version} chunk cannot have the flags {flags:#04x}"))?;
    let entries = usize::from(blob.u16()?);
    blob.check((1..=MAX_PALETTE).contains(&entries), || format!("a palette has {entries} entries, not 1 to 256"))?;
    blob.check(bits == bits_per_cell(entries), || {
        format!("a palette of {entries} does not go with {bits} bits a cell")
    })?;
    blob.expect(Reader::u16, 0, "a chunk's reserved field")?;
    blob.expect(Reader::u32, CELLS as u32, "a chunk's number of cells")?;
    blob.expect(Reader::u32, stream_length(bits) as u32, "the length of a chunk's indices")?;
    let record_bytes = if version == 1 { 0 } else { blob.u32()? as usize };
    blob.check(
        (record_bytes > 0) == (flags == 1),
        || "a chunk's flags and lengths disagree on whether it has records",
    )?;

    let palette = blob.take(2 * entries)?.as_chunks().0;
    let stream = blob.take(stream_length(bits))?;
    let mut blocks = Vec::with_capacity(CELLS);
    for cell in 0..CELLS {
        // An index has at most eight bits, so it lies within two bytes wherever it starts.
        let byte = cell * bits / 8;
        let shift = cell * bits % 8;
        let pair = u16::from_le_bytes([stream[byte], stream.get(byte + 1).copied().unwrap_or(0)]);
        let index = usize::from(pair >> shift) & ((1 << bits) - 1);
        blob.check(index < entries, || format!("cell {cell} uses entry {index} of a palette of {entries}"))?;
        let block = Block::from_bits(u16::from_le_bytes(palette[index]));
        if !block.is_air() {
            blocks.push((corner + position_of(cell, EDGE), block));
        }
    }
    world.blocks.extend(blocks);

    let left = blob.end - blob.at;
    blob.check(left == record_bytes, || format!("a chunk has {left} bytes after its indices, not {record_bytes}"))?;
    if record_bytes > 0 {
        read_records(Reader { part: "a record section", ..blob }, corner, &mut world.records)?;
    }
    Ok(record_bytes)
}

fn read_records(mut section: Reader, corner: IVec3, records: &mut Vec<Record>) -> Result<(), Diagnostic> {
    section.magic(RECORDS_MAGIC)?;
    section.expect(Reader::u16, 1, "a record section's version")?;
    section.expect(Reader::u16, 0, "a record section's reserved field")?;
    let count = section.u32()? as usize;
    let room = section.end - section.at;
    // A record with no payload takes eight bytes.
    section.check(count <= room / 8, || format!("{count} records cannot fit in {room} bytes"))?;
    for _ in 0..count {
        let cell = section.u32()? as usize;
        section.check(cell < CELLS, || format!("a record is on cell {cell} of a chunk of {CELLS}"))?;
        let kind = section.u16()?;
        let length = section.u16()?;
        let payload = section.take(length.into())?.to_vec();
        let record = Record { cell: corner + position_of(cell, EDGE), kind, payload };
        section.check(kind != Record::OBJECT || record.object().is_some(), || match length {
            45 | 47 => format!("the object in cell {} holds a number that is infinite, NaN or absurd", record.cell),
            _ => format!("the object in cell {} takes {length} bytes, not 45 or 47", record.cell),
        })?;
        records.push(record);
    }
    section.check(section.at == section.end, || {
        format!("{} bytes are left after the last record", section.end - section.at)
    })
}

/// A cursor in one part of the file, which knows where in the whole file it is.
#[derive(Clone)]
struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    /// Where the last field that was read began. An error points there.
    field: usize,
    end: usize,
    /// What errors call this part of the file.
    part: &'static str,
}

impl<'a> Reader<'a> {
    fn section(&self, start: u64, length: u64, part: &'static str) -> Option<Self> {
        let end = start.checked_add(length)?;
        if end > self.bytes.len() as u64 {
            return None;
        }
        Some(Self { bytes: self.bytes, at: start as usize, field: start as usize, end: end as usize, part })
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], Diagnostic> {
        self.field = self.at;
        self.check(length <= self.end - self.at, || format!("{} ends too soon", self.part))?;
        self.at += length;
        Ok(&self.bytes[self.field..self.at])
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Diagnostic> {
        self.take(N).map(|bytes| std::array::from_fn(|i| bytes[i]))
    }

    fn u8(&mut self) -> Result<u8, Diagnostic> {
        self.array().map(u8::from_le_bytes)
    }

    fn u16(&mut self) -> Result<u16, Diagnostic> {
        self.array().map(u16::from_le_bytes)
    }

    fn u32(&mut self) -> Result<u32, Diagnostic> {
        self.array().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Result<u64, Diagnostic> {
        self.array().map(u64::from_le_bytes)
    }

    fn magic(&mut self, magic: &[u8; 4]) -> Result<(), Diagnostic> {
        let found = self.array()?;
        self.check(found == *magic, || format!("{} does not start with \"{}\"", self.part, magic.escape_ascii()))
    }

    /// Reads a version, and the chunk edge that follows it in both headers.
    fn version(&mut self, of: &str) -> Result<u8, Diagnostic> {
        let version = self.u8()?;
        self.check(matches!(version, 1 | 2), || format!("{of} version {version} is not supported, only 1 and 2"))?;
        self.expect(Self::u8, EDGE as u8, "the chunk edge")?;
        Ok(version)
    }

    /// Reads a field that has only one legal value.
    fn expect<T: PartialEq + Display>(
        &mut self,
        read: fn(&mut Self) -> Result<T, Diagnostic>,
        wanted: T,
        what: &str,
    ) -> Result<(), Diagnostic> {
        let found = read(self)?;
        self.check(found == wanted, || format!("{what} is {found}, not {wanted}"))
    }

    fn check<M: Display>(&self, holds: bool, otherwise: impl FnOnce() -> M) -> Result<(), Diagnostic> {
        if holds { Ok(()) } else { Err(self.error(otherwise())) }
    }

    fn error(&self, what: impl Display) -> Diagnostic {
        Diagnostic::error(format!("cannot read this VWR world: {what} (at byte {})", self.field))
            .help("the file is damaged or cut short; copy or export it again")
    }
}
