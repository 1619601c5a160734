//! Reading a recording's blocks into chapters.

use std::collections::BTreeMap;
use std::path::Path;

use tickstone_data::Diagnostic;
use tickstone_sim::Command;

use super::Recording;
use crate::runtime::journal::{
    Block, Chapter, ENVELOPE, MAX_FILE_BYTES, PackedState, RecordedTick, SizeBudget, damaged, take_envelope,
};
use crate::runtime::read_file::read_file;
use crate::runtime::setup::Setup;

impl Recording {
    /// Reads a file. One that a crash cut short still opens, and lacks about half a second of play at most.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        Self::parse(path, &read_file(path, "recording", MAX_FILE_BYTES)?)
    }

    /// Reads the contents of `file`, beside which the recording's level is looked for.
    pub fn parse(file: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let file = file.as_ref();
        read_blocks(file, bytes).map_err(|error| error.in_file(file.display()))
    }

    /// Whether `bytes` start as a recording does.
    pub(crate) fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(&ENVELOPE.magic)
    }
}

fn read_blocks(file: &Path, bytes: &[u8]) -> Result<Recording, Diagnostic> {
    let Some(all_blocks) = bytes.strip_prefix(&ENVELOPE.magic) else {
        return Err(Diagnostic::error("this is not a Tickstone recording").help("`run --record FILE` writes one"));
    };

    // The header comes before all other checks, since its envelope says whether this version can be read at all.
    let mut unread = all_blocks;
    let header = take_envelope(&mut unread)?.ok_or_else(damaged)?;
    let Block::Header { setup, revision } = Block::open(header)? else { return Err(damaged()) };

    // Refuse a file that unpacks to too much before spending time on unpacking it.
    let mut budget = SizeBudget::default();
    let mut uncounted = all_blocks;
    while let Some(sealed) = take_envelope(&mut uncounted)? {
        budget.add_envelope(sealed)?;
    }

    let mut file_hashes = BTreeMap::new();
    let mut chapters: Vec<Chapter> = Vec::new();
    let mut is_complete = false;
    let mut crashed_tick = None;
    while let Some(sealed) = take_envelope(&mut unread)? {
        let block = Block::open(sealed)?;
        budget.add_block(&block)?;
        match block {
            Block::Content(files) => file_hashes.extend(files),
            // Only the first chapter can start from the level.
            Block::Chapter { first_state: None, .. } if !chapters.is_empty() => return Err(damaged()),
            Block::Chapter { first_tick, first_hash, first_state } => chapters.push(Chapter {
                first_tick,
                first_hash,
                first_state: first_state.is_some().then(|| PackedState::new(sealed)),
                ticks: Vec::new(),
                keyframes: BTreeMap::new(),
            }),
            Block::Ticks { first, hashes, commands } => {
                let chapter = chapters.last_mut().ok_or_else(damaged)?;
                crashed_tick =
                    commands.get(&first).filter(|_| hashes.is_empty()).map(|crashed| (first, crashed.clone()));
                replace_ticks(chapter, first, &hashes, commands)?;
            }
            Block::Keyframe { tick, .. } => {
                let chapter = chapters.last_mut().ok_or_else(damaged)?;
                chapter.keyframes.insert(tick, PackedState::new(sealed));
            }
            Block::End if unread.is_empty() => is_complete = true,
            Block::End | Block::Header { .. } => return Err(damaged()),
        }
    }
    if chapters.is_empty() {
        return Err(damaged());
    }

    let setup = Setup { origin: setup.origin.read_from(file), ..setup };
    Ok(Recording { file: file.to_owned(), setup, revision, file_hashes, chapters, is_complete, crashed_tick })
}

/// Puts a block's ticks in place of all that the chapter has from tick number `first` on.
fn replace_ticks(
    chapter: &mut Chapter,
    first: u64,
    hashes: &[u64],
    mut commands: BTreeMap<u64, Vec<Command>>,
) -> Result<(), Diagnostic> {
    // The block must start inside the chapter, or just at its end.
    let kept = first.checked_sub(chapter.first_tick).ok_or_else(damaged)?;
    if kept > chapter.ticks.len() as u64 {
        return Err(damaged());
    }
    chapter.ticks.truncate(kept as usize);

    // Later keyframes are of ticks that were undone.
    while let Some(last) = chapter.keyframes.last_entry()
        && *last.key() > first
    {
        last.remove();
    }

    for (index, &hash) in hashes.iter().enumerate() {
        // A damaged file may start at any number.
        let number = first.wrapping_add(index as u64);
        chapter.ticks.push(RecordedTick { commands: commands.remove(&number).unwrap_or_default(), hash });
    }
    Ok(())
}
