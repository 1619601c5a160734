//! Takes saves and recordings apart and puts them together again, with valid checksums.

use tickstone_data::{Envelope, Value};

/// The envelope of a save, or of one block of a recording, read from its first bytes.
fn envelope_of(sealed: &[u8]) -> Envelope {
    Envelope { magic: *sealed.first_chunk().unwrap(), version: sealed[8].into(), noun: "file" }
}

pub fn unseal(sealed: &[u8]) -> Value {
    envelope_of(sealed).open(sealed).unwrap()
}

/// Seals `value` in the same kind of envelope as `model` has.
pub fn seal(model: &[u8], value: &Value) -> Vec<u8> {
    envelope_of(model).seal(value).unwrap()
}

/// The sealed blocks of a recording.
///
/// A recording is 8 magic bytes and then its blocks. Each block comes after its length and that length's complement.
pub fn recording_blocks(file: &[u8]) -> Vec<&[u8]> {
    let mut rest = &file[8..];
    let mut blocks = Vec::new();
    while let Some(head) = rest.split_off(..8) {
        let length = u32::from_le_bytes(*head.first_chunk().unwrap());
        let Some(block) = rest.split_off(..length as usize) else { break };
        blocks.push(block);
    }
    blocks
}

/// The reverse of [`recording_blocks`].
pub fn recording_of(blocks: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let mut file = b"TICKPLAY".to_vec();
    for block in blocks {
        let length = block.len() as u32;
        file.extend(length.to_le_bytes());
        file.extend((!length).to_le_bytes());
        file.extend(block);
    }
    file
}
