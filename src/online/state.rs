//! The whole game, as it is sent to a player who joins or has diverged.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use tickstone_assets::{Assets, content_hash};
use tickstone_data::{Diagnostic, Envelope};
use tickstone_sim::Sim;

use super::message::{FileHashes, MAX_STATE_BYTES, PackedGame, ServerMessage, encode, shortened};
use super::program::Program;
use crate::runtime::content::Origin;
use crate::runtime::save::{SaveFile, load_state, save_state};

pub(super) const ENVELOPE: Envelope = Envelope { magic: *b"TICKSTAT", version: 1, noun: "server's state" };

/// A state that another thread is compressing, so that no tick waits for that.
pub(super) struct Packing(JoinHandle<Result<Packed, Diagnostic>>);

pub(super) struct Packed {
    /// The encoded [`ServerMessage::State`].
    pub(super) message: Vec<u8>,
    /// Whether the evidence, if any was wanted, has been written.
    pub(super) evidence: Result<(), Diagnostic>,
}

impl Packing {
    /// With `evidence`, the state is also written there as a save of that origin.
    pub(super) fn begin(
        sim: &Sim,
        with_program: bool,
        evidence: Option<(PathBuf, Origin)>,
    ) -> Result<Self, Diagnostic> {
        let _span = tracing::info_span!("copy state for a player").entered();
        let state = save_state(sim)?;
        let pack = move || {
            let program = with_program.then(|| Program::this().clone());
            let message =
                encode(&ServerMessage::State(Box::new(PackedGame { state: ENVELOPE.seal(&state)?, program })));
            if message.len() > MAX_STATE_BYTES {
                let problem = format!("the game's state is over {} MiB when compressed", MAX_STATE_BYTES >> 20);
                return Err(Diagnostic::error(problem).help("keep less state"));
            }
            let evidence = evidence.map_or(Ok(()), |(path, origin)| SaveFile::write_state(state, &origin, &path));
            Ok(Packed { message, evidence })
        };
        let thread = thread::Builder::new().name("pack state".to_owned()).spawn(pack);
        thread.map(Self).map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))
    }

    pub(super) fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    pub(super) fn finish(self) -> Result<Packed, Diagnostic> {
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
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
            own.insert(path.clone(), content_hash(&bytes));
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
