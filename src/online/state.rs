//! The whole game, as it is sent to a player who joins or has diverged.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tickstone_assets::{Assets, file_hash};
use tickstone_data::{Diagnostic, Envelope, Value};
use tickstone_platform::Instant;
use tickstone_platform::thread::{self, JoinHandle};
use tickstone_sim::{GradualSave, Sim};

use super::message::{FileHashes, MAX_STATE_BYTES, PackedGame, ServerMessage, encode, shortened};
use super::program::Program;
use crate::runtime::content::Origin;
use crate::runtime::save::{SaveFile, load_state, with_migration_count};

pub(super) const ENVELOPE: Envelope = Envelope { magic: *b"TICKSTAT", version: 1, noun: "server's state" };

/// A state cannot leave its thread before it has been saved. A tick spends this long on that, and one piece more.
const SAVING_TIME_PER_TICK: Duration = Duration::from_millis(3);

/// A state on its way to being a message. It is saved a little in each tick, and then another thread compresses it.
pub(super) enum Packing {
    Saving(Box<GradualSave>, Extras),
    Compressing(JoinHandle<Result<Packed, Diagnostic>>),
}

/// What is wanted after a desync.
#[derive(Default)]
pub(super) struct Extras {
    pub(super) with_program: bool,
    /// Where to write the state too, as a save of that origin.
    pub(super) evidence: Option<(PathBuf, Origin)>,
}

pub(super) struct Packed {
    /// The encoded [`ServerMessage::State`].
    pub(super) message: Vec<u8>,
    /// Whether the evidence, if any was wanted, has been written.
    pub(super) evidence: Result<(), Diagnostic>,
}

pub(super) enum PackingProgress {
    Going(Packing),
    Done(Packed),
}

impl Packing {
    pub(super) fn begin(sim: &Sim, extras: Extras) -> Result<Self, Diagnostic> {
        Ok(Self::Saving(Box::new(GradualSave::begin(sim)?), extras))
    }

    /// Does a tick's share. `sim` is the game that it was begun with, at any tick.
    #[allow(clippy::disallowed_methods, reason = "the clock decides when a state is sent, never what is in it")]
    pub(super) fn advance(self, sim: &Sim) -> Result<PackingProgress, Diagnostic> {
        match self {
            Self::Saving(mut save, extras) => {
                let _span = tracing::info_span!("copy state for a player").entered();
                let start = Instant::now();
                while start.elapsed() < SAVING_TIME_PER_TICK {
                    let Some(state) = save.step()? else { continue };
                    let state = with_migration_count(state, sim);
                    let thread = thread::spawn("pack state", || compress(state, extras));
                    let thread =
                        thread.map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
                    return Ok(PackingProgress::Going(Self::Compressing(thread)));
                }
                Ok(PackingProgress::Going(Self::Saving(save, extras)))
            }
            Self::Compressing(thread) if thread.is_finished() => {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(PackingProgress::Done)
            }
            compressing => Ok(PackingProgress::Going(compressing)),
        }
    }
}

fn compress(state: Value, extras: Extras) -> Result<Packed, Diagnostic> {
    let program = extras.with_program.then(|| Program::this().clone());
    let message = encode(&ServerMessage::State(Box::new(PackedGame { state: ENVELOPE.seal(&state)?, program })));
    if message.len() > MAX_STATE_BYTES {
        let problem = format!("the game's state is over {} MiB when compressed", MAX_STATE_BYTES >> 20);
        return Err(Diagnostic::error(problem).help("keep less state"));
    }
    let evidence = extras.evidence.map_or(Ok(()), |(path, origin)| SaveFile::write_state(state, &origin, &path));
    Ok(Packed { message, evidence })
}

/// Makes `sim` the server's game. A failure changes nothing.
pub(super) fn unpack(game: &PackedGame, sim: &mut Sim) -> Result<(), Diagnostic> {
    load_state(sim, &ENVELOPE.open(&game.state)?)
}

/// Names the first of the server's files of which this machine has no exact copy.
pub(super) fn file_difference(files: &FileHashes, assets: &Assets) -> Option<String> {
    let mut own: BTreeMap<String, u64> = assets.hashes();
    for (path, hash) in files {
        if !own.contains_key(path) {
            let Ok(bytes) = assets.read(path) else { return Some(format!("only the host has {}", shortened(path))) };
            own.insert(path.clone(), file_hash(path, &bytes));
        }
        if own[path] != *hash {
            return Some(format!("{} differs", shortened(path)));
        }
    }
    None
}

/// Where `owner`'s state after `tick` ticks is kept, after a desync. Nothing in the name is a peer's text.
pub(super) fn desync_file(folder: &Path, tick: u64, owner: &str) -> PathBuf {
    folder.join(format!("desync-{tick}-{owner}.save"))
}
