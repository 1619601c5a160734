//! The container of saves and recordings: a magic number, a version, a checksum and compression.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::{Diagnostic, Value};

/// The container of a stored [`Value`]. Its checksum detects a truncated or altered file.
///
/// ```text
/// bytes  0..8    8..12     12..20                 20..24         24..
///        magic   version   XXH3 of bytes 20..     unpacked size  LZ4 block
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    /// The first bytes of the file.
    pub magic: [u8; 8],
    /// The format version that is written, and the newest that is read.
    pub version: u32,
    /// What messages call such a file.
    pub noun: &'static str,
}

const MAX_UNPACKED_BYTES: usize = 256 << 20;
const TOO_LARGE: &str = "it would unpack to over 256 MiB";
/// LZ4 cannot compress better than this, so a header that claims a larger size is damaged.
const MAX_PACKING_RATIO: usize = 255;

impl Envelope {
    /// Packs `value`. Fails if it is too large to be opened again.
    pub fn seal(&self, value: &Value) -> Result<Vec<u8>, Diagnostic> {
        let refuse = |reason: &str| {
            Diagnostic::error(format!("the {} cannot be written: {reason}", self.noun)).help("keep less state")
        };
        value.check_storable().map_err(|reason| refuse(&reason))?;
        let unpacked = value.to_bytes();
        if unpacked.len() > MAX_UNPACKED_BYTES {
            return Err(refuse(TOO_LARGE));
        }
        let body = lz4_flex::block::compress_prepend_size(&unpacked);
        Ok([&self.magic[..], &self.version.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat())
    }

    /// How many bytes `sealed` says that it unpacks to, unchecked; 0 if it is too short to say.
    pub fn unpacked_size(sealed: &[u8]) -> u32 {
        match sealed.get(20..24) {
            Some(&[a, b, c, d]) => u32::from_le_bytes([a, b, c, d]),
            _ => 0,
        }
    }

    /// The first entry of the map that was sealed, from only the first bytes of the file, and unchecked.
    ///
    /// It is `None` for another kind of file, and if the entry does not end within `start`, or within 4 KiB.
    pub fn peek(&self, start: &[u8]) -> Option<(Arc<str>, Value)> {
        let packed = start.strip_prefix(&self.magic)?.get(16..)?;
        let mut unpacked = Vec::new();
        // The input may end anywhere, and what has come out until then is good.
        let _ = unpack_start(packed, 4 << 10, &mut unpacked);
        Value::first_entry(&unpacked)
    }

    /// Unpacks what [`seal`](Self::seal) gave.
    pub fn open(&self, bytes: &[u8]) -> Result<Value, Diagnostic> {
        let noun = self.noun;
        let damaged =
            || Diagnostic::error(format!("the {noun} is truncated or altered")).help("use another copy of it");
        let Some(rest) = bytes.strip_prefix(&self.magic) else {
            // A file that ends inside the magic number is ours, but cut short.
            if self.magic.starts_with(bytes) {
                return Err(damaged());
            }
            return Err(Diagnostic::error(format!("this is not a Tickstone {noun}")).help("check the file's name"));
        };

        // The version comes before the checksum, since a newer format may lay the rest out differently.
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(*version);
        if !(1..=self.version).contains(&version) {
            let problem =
                format!("the {noun} has format version {version}, and this program reads up to {}", self.version);
            return Err(Diagnostic::error(problem).help("open it with the version of the game that wrote it"));
        }

        let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (size, packed) = body.split_first_chunk().ok_or_else(damaged)?;
        let size = u32::from_le_bytes(*size) as usize;
        if xxh3_64(body) != u64::from_le_bytes(*checksum) || size > packed.len().saturating_mul(MAX_PACKING_RATIO) {
            return Err(damaged());
        }

        // The checksum holds, so a problem from here on is no accident of storage.
        let refuse = |reason: &str| {
            Diagnostic::error(format!("the {noun} cannot be read: {reason}"))
                .help("Tickstone did not write it; use another")
        };
        if size > MAX_UNPACKED_BYTES {
            return Err(refuse(TOO_LARGE));
        }
        let unpacked = lz4_flex::block::decompress(packed, size).map_err(|_| damaged())?;
        Value::from_bytes(&unpacked).map_err(|error| refuse(&error.to_string()))
    }
}

/// Unpacks an LZ4 block until `output` has `limit` bytes, or the input ends. `lz4_flex` unpacks only whole blocks.
///
/// A block is a series of a token with two lengths, bytes to copy, and the distance back to bytes to repeat.
fn unpack_start(mut packed: &[u8], limit: usize, output: &mut Vec<u8>) -> Option<()> {
    const MIN_REPEAT: usize = 4;
    while output.len() < limit {
        let token = *packed.split_off_first()?;
        let copied = take_length(&mut packed, token >> 4)?.min(packed.len());
        output.extend_from_slice(packed.split_off(..copied)?);

        let distance = u16::from_le_bytes(packed.split_off(..2)?.try_into().ok()?);
        let source = output.len().checked_sub(distance.into())?;
        let repeated = MIN_REPEAT + take_length(&mut packed, token & 15)?;
        // A byte at a time, because the source may overlap what is being written.
        for index in source..source + repeated.min(limit) {
            output.push(*output.get(index)?);
        }
    }
    Some(())
}

/// A length of 15 in a token goes on in the bytes that follow, up to the first that is not 255.
fn take_length(packed: &mut &[u8], in_token: u8) -> Option<usize> {
    let mut length = usize::from(in_token);
    let mut has_more = in_token == 15;
    while has_more {
        let byte = *packed.split_off_first()?;
        length += usize::from(byte);
        has_more = byte == 255;
    }
    Some(length)
}
