//! Recordings: how a game started, and then each tick's commands and hash.

mod by_name;
mod compare;
mod keyframe_check;
mod read;
mod replay;
mod update;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use tickstone_sim::Command;

pub(crate) use replay::{Replay, ReplayMode};

use super::SIMULATION_REVISION;
use super::journal::Chapter;
use super::setup::Setup;

/// A play-through, as `--record` and [`Session::record`](crate::Session::record) write it.
///
/// ```no_run
/// # use tickstone::prelude::*;
/// let session = Recording::open("tests/win.replay")?.replay(&Game::new())?;
/// assert!(session.sim().find("Gate").is_none());
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone)]
#[doc(alias("replay file", "demo"))]
pub struct Recording {
    file: PathBuf,
    pub(crate) setup: Setup,
    revision: u32,
    /// The hash of each file that the game read, when it first did.
    file_hashes: BTreeMap<String, u64>,
    /// Never empty.
    chapters: Vec<Chapter>,
    /// False if the game crashed or was killed.
    is_complete: bool,
    /// The number and the commands of the tick in which the game crashed, if they are known. It has no hash.
    crashed_tick: Option<(u64, Vec<Command>)>,
}

impl Recording {
    /// The number of ticks recorded.
    pub fn ticks(&self) -> u64 {
        self.chapters.iter().map(|chapter| chapter.ticks.len() as u64).sum()
    }

    /// Whether this engine may give other hashes for the same game.
    fn is_of_another_revision(&self) -> bool {
        self.revision != SIMULATION_REVISION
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
