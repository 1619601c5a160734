//! A recording on disk: the magic, then blocks that are only ever appended, so that a crash loses just the last.
//!
//! ```text
//! "TICKPLAY" { length: u32, !length: u32, an Envelope of that length holding one Block }...
//! ```

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Envelope, Value};
use tickstone_sim::{Command, Sim};

use super::tick::RecordedTick;
use crate::runtime::save::load_state;
use crate::runtime::setup::Setup;

/// The version goes up with that of saves, and whenever a block or a command would be new to the release before.
pub(crate) const ENVELOPE: Envelope = Envelope { magic: *b"TICKPLAY", version: 1, noun: "recording" };

#[derive(Serialize, Deserialize)]
pub(crate) enum Block {
    /// Always the first.
    Header { setup: Setup, revision: u32 },
    /// The start of the game, or of what follows a loaded save.
    Chapter {
        first_tick: u64,
        first_hash: u64,
        /// Absent where the game starts from its level.
        first_state: Option<Value>,
    },
    /// Ticks from number `first`, with the commands of those that had any. They replace any that were recorded from
    /// there on, which is how a rewind or a rollback is written. Commands for the tick after the last hash are those of
    /// a tick that crashed.
    Ticks { first: u64, hashes: Vec<u64>, commands: BTreeMap<u64, Vec<Command>> },
    /// The whole state after `tick` ticks.
    Keyframe { tick: u64, state: Value },
    /// The hashes of the files that the game has read since the last such block, by path.
    Content(BTreeMap<String, u64>),
    /// Missing if the game crashed or was killed.
    End,
}

impl Block {
    pub(super) fn ticks(first: u64, ticks: Vec<RecordedTick>) -> Self {
        let mut hashes = Vec::with_capacity(ticks.len());
        let mut commands = BTreeMap::new();
        for (number, tick) in (first..).zip(ticks) {
            hashes.push(tick.hash);
            if !tick.commands.is_empty() {
                commands.insert(number, tick.commands);
            }
        }
        Self::Ticks { first, hashes, commands }
    }

    /// The bytes of this block's envelope.
    pub(super) fn seal(&self) -> Result<Vec<u8>, Diagnostic> {
        ENVELOPE.seal(&Value::of(self)?)
    }

    pub(crate) fn open(sealed: &[u8]) -> Result<Self, Diagnostic> {
        ENVELOPE.open(sealed)?.to().map_err(|error| damaged().note(error.to_string()))
    }
}

/// A saved state, still in its block's envelope. Unpacked, those of a long recording would not fit in memory.
#[derive(Clone)]
pub(crate) struct PackedState(Arc<[u8]>);

impl PackedState {
    pub(crate) fn new(sealed: &[u8]) -> Self {
        Self(sealed.into())
    }

    pub(crate) fn unpack(&self) -> Result<Value, Diagnostic> {
        match Block::open(&self.0)? {
            Block::Keyframe { state, .. } | Block::Chapter { first_state: Some(state), .. } => Ok(state),
            _ => Err(damaged()),
        }
    }

    pub(crate) fn load_into(&self, sim: &mut Sim) -> Result<(), Diagnostic> {
        load_state(sim, &self.unpack()?)
    }
}

/// Puts an envelope's length before it, as the file has it.
pub(super) fn frame_envelope(sealed: &[u8]) -> Vec<u8> {
    let length = sealed.len() as u32;
    [&length.to_le_bytes()[..], &(!length).to_le_bytes(), sealed].concat()
}

/// Takes the next block's envelope off the front of `bytes`. Returns `None` where the file ends, even within a block.
pub(crate) fn take_envelope<'a>(bytes: &mut &'a [u8]) -> Result<Option<&'a [u8]>, Diagnostic> {
    let Some((length, rest)) = bytes.split_first_chunk() else { return Ok(None) };
    let Some((complement, rest)) = rest.split_first_chunk() else { return Ok(None) };
    *bytes = rest;

    // Without the complement, a damaged length would look like a file that a crash cut short.
    let length = u32::from_le_bytes(*length);
    if length != !u32::from_le_bytes(*complement) {
        return Err(damaged());
    }
    Ok(bytes.split_off(..length as usize))
}

pub(crate) fn damaged() -> Diagnostic {
    Diagnostic::error("the recording is truncated or altered").help("use another copy of it")
}
