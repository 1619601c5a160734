//! How large a recording may be. Reading and writing count in the same way, so whatever is written can be opened.

use tickstone_data::{Diagnostic, Envelope, Value};
use tickstone_sim::Command;

use super::block::Block;

pub(crate) const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_UNPACKED_BYTES: u64 = 8 << 30;
const MAX_JOURNAL_BYTES: usize = 512 << 20;

/// What the file is taken to hold around each envelope.
const FRAMING_BYTES: u64 = 16;

// What each thing counts towards `MAX_JOURNAL_BYTES`, beside its text: about the memory that it takes once read.
// The figures are fixed, so that every machine opens the same files.
const BLOCK_BYTES: usize = 256;
const TICK_BYTES: usize = 32;
const ITEM_BYTES: usize = 96;

/// Adds up the blocks of a recording, and fails when they pass a limit.
#[derive(Default)]
pub(crate) struct SizeBudget {
    file_bytes: u64,
    unpacked_bytes: u64,
    journal_bytes: usize,
}

impl SizeBudget {
    /// Counts an envelope, without unpacking it.
    pub(crate) fn add_envelope(&mut self, sealed: &[u8]) -> Result<(), Diagnostic> {
        self.file_bytes += FRAMING_BYTES + sealed.len() as u64;
        self.unpacked_bytes += u64::from(Envelope::unpacked_size(sealed));
        check_limit(self.file_bytes, MAX_FILE_BYTES, "is larger than")?;
        check_limit(self.unpacked_bytes, MAX_UNPACKED_BYTES, "unpacks to more than")
    }

    /// Counts what a block keeps in memory.
    pub(crate) fn add_block(&mut self, block: &Block) -> Result<(), Diagnostic> {
        let contents = match block {
            Block::Ticks { hashes, commands, .. } => {
                TICK_BYTES * hashes.len() + commands.values().flatten().map(command_bytes).sum::<usize>()
            }
            Block::Content(files) => files.keys().map(|path| ITEM_BYTES + path.len()).sum(),
            _ => 0,
        };
        self.journal_bytes = self.journal_bytes.saturating_add(BLOCK_BYTES + contents);
        check_limit(self.journal_bytes as u64, MAX_JOURNAL_BYTES as u64, "has ticks and commands that take more than")
    }
}

fn command_bytes(command: &Command) -> usize {
    let contents = match command {
        Command::Custom { kind, data } => kind.len() + value_bytes(data),
        Command::Input(change) => change.action.len(),
        _ => 0,
    };
    ITEM_BYTES + contents
}

fn value_bytes(value: &Value) -> usize {
    let contents = match value {
        Value::Text(text) => text.len(),
        Value::Bytes(bytes) => bytes.len(),
        Value::List(items) => items.iter().map(value_bytes).sum(),
        Value::Map(map) => map.iter().map(|(key, item)| ITEM_BYTES + key.len() + value_bytes(item)).sum(),
        _ => 0,
    };
    ITEM_BYTES + contents
}

/// `complaint` completes the sentence "the recording ... N MiB".
fn check_limit(bytes: u64, limit: u64, complaint: &str) -> Result<(), Diagnostic> {
    if bytes <= limit {
        return Ok(());
    }
    Err(Diagnostic::error(format!("the recording {complaint} {} MiB", limit >> 20))
        .help("record a long game in parts, each of which starts from a save"))
}
