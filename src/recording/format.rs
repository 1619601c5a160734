//! A recording on disk: the magic, then blocks that are only ever appended, so that a crash loses just the last.
//!
//! ```text
//! "TICKPLAY" { length: u32, !length: u32, an Envelope of that length holding one Block }...
//! ```

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Envelope, Value};
use tickstone_sim::{Command, Sim};

use super::limits::Tally;
use super::{Chapter, Recording, Tick};
use crate::session::{Setup, load_state};

/// The version goes up with that of saves, and whenever a block or a command would be new to the release before.
pub(super) const ENVELOPE: Envelope = Envelope { magic: *b"TICKPLAY", version: 1, noun: "recording" };

#[derive(Serialize, Deserialize)]
pub(super) enum Block {
    /// Always the first.
    Header {
        setup: Setup,
        revision: u32,
    },
    Chapter {
        first_tick: u64,
        first_hash: u64,
        /// Absent where the game starts from its level.
        first_state: Option<Value>,
    },
    /// Ticks from number `first`, with the commands of those that had any. They replace any that were recorded from
    /// there on, which is how a rewind or a rollback is written.
    Ticks {
        first: u64,
        hashes: Vec<u64>,
        commands: BTreeMap<u64, Vec<Command>>,
    },
    Keyframe {
        tick: u64,
        state: Value,
    },
    Content(BTreeMap<String, u64>),
    End,
}

impl Block {
    pub(super) fn ticks(first: u64, ticks: Vec<Tick>) -> Self {
        let hashes = ticks.iter().map(|tick| tick.hash).collect();
        let busy = (first..).zip(ticks).filter(|(_, tick)| !tick.commands.is_empty());
        Self::Ticks { first, hashes, commands: busy.map(|(number, tick)| (number, tick.commands)).collect() }
    }

    pub(super) fn seal(&self) -> Result<Vec<u8>, Diagnostic> {
        ENVELOPE.seal(&Value::of(self)?)
    }

    /// Fails if a file with what `tally` has counted, and with this block, could not be opened.
    pub(super) fn frame(&self, sealed: Vec<u8>, tally: &mut Tally) -> Result<Vec<u8>, Diagnostic> {
        tally.add_envelope(&sealed)?;
        tally.add_block(self)?;
        let length = sealed.len() as u32;
        Ok([&length.to_le_bytes()[..], &(!length).to_le_bytes(), &sealed].concat())
    }

    fn open(sealed: &[u8]) -> Result<Self, Diagnostic> {
        ENVELOPE.open(sealed)?.to().map_err(|error| damaged().note(error.to_string()))
    }
}

/// A saved state, still in its block's envelope. Unpacked, those of a long recording would not fit in memory.
#[derive(Clone)]
pub(crate) struct PackedState(Arc<[u8]>);

impl PackedState {
    pub(super) fn unpack(&self) -> Result<Value, Diagnostic> {
        match Block::open(&self.0)? {
            Block::Keyframe { state, .. } | Block::Chapter { first_state: Some(state), .. } => Ok(state),
            _ => Err(damaged()),
        }
    }

    pub(crate) fn load_into(&self, sim: &mut Sim) -> Result<(), Diagnostic> {
        load_state(sim, &self.unpack()?)
    }
}

/// The next block's envelope. `None` where the file ends, whether or not in the middle of a block.
fn take_envelope<'a>(bytes: &mut &'a [u8]) -> Result<Option<&'a [u8]>, Diagnostic> {
    let Some(([length, complement], _)) = bytes.split_off(..8).and_then(|head| head.as_chunks().0.split_first_chunk())
    else {
        return Ok(None);
    };
    let length = u32::from_le_bytes(*length);
    if length != !u32::from_le_bytes(*complement) {
        return Err(damaged());
    }
    Ok(bytes.split_off(..length as usize))
}

pub(super) fn damaged() -> Diagnostic {
    Diagnostic::error("the recording is truncated or altered").help("use another copy of it")
}

pub(super) fn read(file: &Path, bytes: &[u8]) -> Result<Recording, Diagnostic> {
    let foreign = || Diagnostic::error("this is not a Tickstone recording").help("`run --record FILE` writes one");
    let mut bytes = bytes.strip_prefix(&ENVELOPE.magic).ok_or_else(foreign)?;
    let (mut tally, mut ahead) = (Tally::default(), bytes);
    // Before all else, since its envelope says whether this is a version that can be read.
    let header = take_envelope(&mut bytes)?.map(Block::open).transpose()?;
    let Some(Block::Header { setup, revision }) = header else { return Err(damaged()) };
    while let Some(sealed) = take_envelope(&mut ahead)? {
        tally.add_envelope(sealed)?;
    }

    let (mut content, mut chapters, mut is_complete) = (BTreeMap::new(), Vec::<Chapter>::new(), false);
    while let Some(sealed) = take_envelope(&mut bytes)? {
        let (block, packed) = (Block::open(sealed)?, || PackedState(sealed.into()));
        tally.add_block(&block)?;
        match (block, chapters.last_mut()) {
            (Block::Content(files), _) => content.extend(files),
            (Block::Chapter { first_tick, first_hash, first_state }, last)
                if last.is_none() || first_state.is_some() =>
            {
                let (first_state, ticks, keyframes) = (first_state.map(|_| packed()), Vec::new(), BTreeMap::new());
                chapters.push(Chapter { first_tick, first_hash, first_state, ticks, keyframes });
            }
            (Block::Ticks { first, hashes, mut commands }, Some(chapter)) => {
                let kept = first.checked_sub(chapter.first_tick).filter(|&kept| kept <= chapter.ticks.len() as u64);
                chapter.ticks.truncate(kept.ok_or_else(damaged)? as usize);
                while let Some(undone) = chapter.keyframes.last_entry().filter(|last| *last.key() > first) {
                    undone.remove();
                }
                for (index, hash) in hashes.into_iter().enumerate() {
                    let commands = commands.remove(&first.wrapping_add(index as u64)).unwrap_or_default();
                    chapter.ticks.push(Tick { commands, hash });
                }
            }
            (Block::Keyframe { tick, .. }, Some(chapter)) => _ = chapter.keyframes.insert(tick, packed()),
            (Block::End, _) if bytes.is_empty() => is_complete = true,
            _ => return Err(damaged()),
        }
    }
    if chapters.is_empty() {
        return Err(damaged());
    }
    let setup = Setup { origin: setup.origin.read_from(file), ..setup };
    Ok(Recording { file: file.to_owned(), setup, revision, content, chapters, is_complete })
}
