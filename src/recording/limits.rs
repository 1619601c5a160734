//! How large a recording may be. Reading and writing count alike, so whatever is written can be opened.

use tickstone_data::{Diagnostic, Envelope, Value};
use tickstone_sim::Command;

use super::format::Block;

pub(crate) const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_UNPACKED_BYTES: u64 = 8 << 30;
const MAX_JOURNAL_BYTES: usize = 512 << 20;

/// What each thing counts towards [`MAX_JOURNAL_BYTES`], beside its text: about the memory that it takes once read.
/// The figures are fixed, so that every machine opens the same files.
const BLOCK: usize = 256;
const TICK: usize = 32;
const ITEM: usize = 96;

/// What the blocks so far come to.
#[derive(Default)]
pub(super) struct Tally {
    file: u64,
    unpacked: u64,
    journal: usize,
}

impl Tally {
    /// Needs no unpacking.
    pub(super) fn add_envelope(&mut self, sealed: &[u8]) -> Result<(), Diagnostic> {
        const FRAMING: u64 = 16;
        self.file += FRAMING + sealed.len() as u64;
        self.unpacked += u64::from(Envelope::unpacked_size(sealed));
        within(self.file, MAX_FILE_BYTES, "is larger than")?;
        within(self.unpacked, MAX_UNPACKED_BYTES, "unpacks to more than")
    }

    pub(super) fn add_block(&mut self, block: &Block) -> Result<(), Diagnostic> {
        let contents = match block {
            Block::Ticks { hashes, commands, .. } => {
                TICK * hashes.len() + commands.values().flatten().map(command_bytes).sum::<usize>()
            }
            Block::Content(files) => files.keys().map(|path| ITEM + path.len()).sum(),
            _ => 0,
        };
        self.journal = self.journal.saturating_add(BLOCK + contents);
        within(self.journal as u64, MAX_JOURNAL_BYTES as u64, "has ticks and commands that take more than")
    }
}

fn command_bytes(command: &Command) -> usize {
    if let Command::Custom { kind, data } = command {
        return ITEM + kind.len() + value_bytes(data);
    }
    ITEM + if let Command::Input(change) = command { change.action.len() } else { 0 }
}

fn value_bytes(value: &Value) -> usize {
    ITEM + match value {
        Value::Text(text) => text.len(),
        Value::Bytes(bytes) => bytes.len(),
        Value::List(items) => items.iter().map(value_bytes).sum(),
        Value::Map(map) => map.iter().map(|(key, item)| ITEM + key.len() + value_bytes(item)).sum(),
        _ => 0,
    }
}

fn within(bytes: u64, limit: u64, excess: &str) -> Result<(), Diagnostic> {
    if bytes <= limit {
        return Ok(());
    }
    Err(Diagnostic::error(format!("the recording {excess} {} MiB", limit >> 20))
        .help("record a long game in parts, each of which starts from a save"))
}
