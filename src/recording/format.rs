//! A recording on disk: the magic, then blocks that are only ever appended, so that a crash loses just the last.
//!
//! ```text
//! "TICKPLAY" { length: u32, !length: u32, an Envelope of that length holding one Block }...
//! ```

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use tickstone_sim::{Command, Diagnostic, Envelope, Value};

use super::{Chapter, Recording, Tick};
use crate::session::Setup;

pub(super) const ENVELOPE: Envelope = Envelope { magic: *b"TICKPLAY", version: 1, noun: "recording" };

#[derive(Serialize, Deserialize)]
pub(super) enum Block {
    /// Always the first.
    Header {
        setup: Setup,
        revision: u32,
    },
    Chapter(Chapter),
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

    pub(super) fn to_bytes(&self) -> Result<Vec<u8>, Diagnostic> {
        let sealed = ENVELOPE.seal(&Value::of(self)?)?;
        let length = sealed.len() as u32;
        Ok([&length.to_le_bytes()[..], &(!length).to_le_bytes(), &sealed].concat())
    }

    /// `None` where the file ends, whether or not in the middle of a block.
    fn take(bytes: &mut &[u8]) -> Result<Option<Self>, Diagnostic> {
        let Some(([length, complement], _)) =
            bytes.split_off(..8).and_then(|head| head.as_chunks().0.split_first_chunk())
        else {
            return Ok(None);
        };
        let length = u32::from_le_bytes(*length);
        if length != !u32::from_le_bytes(*complement) {
            return Err(damaged());
        }
        let Some(sealed) = bytes.split_off(..length as usize) else { return Ok(None) };
        ENVELOPE.open(sealed)?.to().map(Some).map_err(|error| damaged().note(error.to_string()))
    }
}

fn damaged() -> Diagnostic {
    Diagnostic::error("the recording is truncated or altered").help("use another copy of it")
}

pub(super) fn read(file: &Path, bytes: &[u8]) -> Result<Recording, Diagnostic> {
    let foreign = || Diagnostic::error("this is not a Tickstone recording").help("`run --record FILE` writes one");
    let mut bytes = bytes.strip_prefix(&ENVELOPE.magic).ok_or_else(foreign)?;
    let Some(Block::Header { setup, revision }) = Block::take(&mut bytes)? else { return Err(damaged()) };
    let setup = Setup { origin: setup.origin.read_from(file), ..setup };
    let (mut content, mut chapters, mut is_complete) = (BTreeMap::new(), Vec::<Chapter>::new(), false);
    while let Some(block) = Block::take(&mut bytes)? {
        match (block, chapters.last_mut()) {
            (Block::Content(files), _) => content.extend(files),
            (Block::Chapter(chapter), last) if last.is_none() || chapter.first_state.is_some() => {
                chapters.push(chapter)
            }
            (Block::Ticks { first, hashes, mut commands }, Some(chapter)) => {
                let kept = first.checked_sub(chapter.first_tick).filter(|&kept| kept <= chapter.ticks.len() as u64);
                chapter.ticks.truncate(kept.ok_or_else(damaged)? as usize);
                chapter.keyframes.retain(|&tick, _| tick <= first);
                for (index, hash) in hashes.into_iter().enumerate() {
                    let commands = commands.remove(&first.wrapping_add(index as u64)).unwrap_or_default();
                    chapter.ticks.push(Tick { commands, hash });
                }
            }
            (Block::Keyframe { tick, state }, Some(chapter)) => _ = chapter.keyframes.insert(tick, state),
            (Block::End, _) if bytes.is_empty() => is_complete = true,
            _ => return Err(damaged()),
        }
    }
    if chapters.is_empty() {
        return Err(damaged());
    }
    Ok(Recording { file: file.to_owned(), setup, revision, content, chapters, is_complete })
}
