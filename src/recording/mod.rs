//! Recordings: how a game started, and then each tick's commands and hash.

mod compare;
mod format;
mod limits;
mod recorder;
mod replay;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use tickstone_data::Diagnostic;
use tickstone_sim::{Command, Sim};

pub(crate) use format::PackedState;
pub(crate) use limits::MAX_FILE_BYTES;
pub(crate) use recorder::Recorder;
pub(crate) use replay::{Hashes, Replay};

use crate::session::Setup;
use crate::{Game, Session};

/// Goes up whenever the engine would give another hash for the same game, so that a replay can say why it differs.
pub(crate) const SIMULATION_REVISION: u32 = 1;

/// A play-through, as `--record` and [`Session::record`] write it.
///
/// ```no_run
/// # use tickstone::prelude::*;
/// let session = Recording::open("tests/win.replay")?.replay(&Game::new())?;
/// assert!(session.sim().find("Gate").is_none());
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone)]
pub struct Recording {
    file: PathBuf,
    pub(crate) setup: Setup,
    revision: u32,
    /// The hash of each file that the game read, when it first did.
    content: BTreeMap<String, u64>,
    /// Never empty.
    chapters: Vec<Chapter>,
    /// False if the game crashed or was killed.
    is_complete: bool,
}

/// An unbroken run of ticks. Loading a save begins another.
#[derive(Clone)]
pub(crate) struct Chapter {
    first_tick: u64,
    first_hash: u64,
    /// Absent where the game starts from its level.
    first_state: Option<PackedState>,
    pub(crate) ticks: Vec<Tick>,
    /// Saved states, by the number of ticks done.
    pub(crate) keyframes: BTreeMap<u64, PackedState>,
}

/// What went into one tick, and the hash after it.
#[derive(Clone, PartialEq)]
pub(crate) struct Tick {
    pub(crate) commands: Vec<Command>,
    pub(crate) hash: u64,
}

impl Tick {
    /// Fails unless `sim`, which has just run this tick, has its hash.
    pub(crate) fn check(&self, sim: &Sim) -> Result<(), Diagnostic> {
        let (hash, number) = (sim.hash(), sim.time.tick - 1);
        if hash == self.hash {
            return Ok(());
        }
        Err(Diagnostic::error(format!("the game diverged at tick {number}"))
            .note(format!("the hash was {:016x}, and is now {hash:016x}", self.hash))
            .help("`verify` finds a system or script that does not repeat itself"))
    }
}

impl Recording {
    /// Reads a file. One that a crash cut short opens, up to its last whole second.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        Self::parse(path.as_ref(), &crate::content::read_file(path.as_ref(), "recording", MAX_FILE_BYTES)?)
    }

    /// Reads the contents of `file`, beside which the recording's level is looked for.
    pub fn parse(file: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let file = file.as_ref();
        format::read(file, bytes).map_err(|error| error.in_file(file.display()))
    }

    /// Whether these are the first bytes of a recording.
    pub(crate) fn starts(bytes: &[u8]) -> bool {
        bytes.starts_with(&format::ENVELOPE.magic)
    }

    /// The number of ticks recorded.
    pub fn ticks(&self) -> u64 {
        self.chapters.iter().map(|chapter| chapter.ticks.len() as u64).sum()
    }

    /// Plays every tick and checks its hash. The error names the first tick that differs, the files that have changed
    /// since, and the fields that differ at the next keyframe.
    pub fn replay(&self, game: &Game) -> Result<Session, Diagnostic> {
        self.play_to_end(game, Hashes::Checked)
    }

    /// Plays every tick with no check, for a recording from before the engine or the game changed. The game is put back
    /// on its recorded course at the start, and at each keyframe on the way.
    pub fn replay_unchecked(&self, game: &Game) -> Result<Session, Diagnostic> {
        self.play_to_end(game, Hashes::Ignored)
    }

    fn play_to_end(&self, game: &Game, hashes: Hashes) -> Result<Session, Diagnostic> {
        let (mut replay, mut session) = Replay::start(self, game, hashes)?;
        while replay.advance(&mut session)? {}
        Ok(session)
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording")
            .field("file", &self.file)
            .field("ticks", &self.ticks())
            .field("revision", &self.revision)
            .finish_non_exhaustive()
    }
}
