//! The whole game, as it is sent to a player who joins or has diverged.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use tickstone_assets::{Assets, content_hash};
use tickstone_data::{Diagnostic, Envelope};
use tickstone_sim::Sim;

use super::message::{MAX_JOINED_BYTES, PackedGame, ServerMessage, encode, shortened};
use super::program::Program;
use crate::runtime::save::{load_state, save_state};

const ENVELOPE: Envelope = Envelope { magic: *b"TICKSTAT", version: 1, noun: "server's state" };

/// A state that another thread is compressing, so that no tick waits for that.
pub(super) struct Packing(JoinHandle<Result<Vec<u8>, Diagnostic>>);

impl Packing {
    pub(super) fn begin(sim: &Sim, with_program: bool) -> Result<Self, Diagnostic> {
        let _span = tracing::info_span!("copy state for a player").entered();
        let state = save_state(sim)?;
        let files = sim.service::<Assets>().hashes().into_iter().collect();
        let pack = move || {
            let program = with_program.then(|| Program::this().clone());
            let game = PackedGame { state: ENVELOPE.seal(&state)?, files, program };
            let message = encode(&ServerMessage::State(Box::new(game)));
            if message.len() > MAX_JOINED_BYTES {
                let problem = format!("the game's state is over {} MiB when compressed", MAX_JOINED_BYTES >> 20);
                return Err(Diagnostic::error(problem).help("keep less state"));
            }
            Ok(message)
        };
        let thread = thread::Builder::new().name("pack state".to_owned()).spawn(pack);
        thread.map(Self).map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))
    }

    pub(super) fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    /// The encoded [`ServerMessage::State`].
    pub(super) fn finish(self) -> Result<Vec<u8>, Diagnostic> {
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// Makes `sim` the server's game. A failure changes nothing.
pub(super) fn unpack(game: &PackedGame, sim: &mut Sim) -> Result<(), Diagnostic> {
    load_state(sim, &ENVELOPE.open(&game.state)?)
}

/// Names the first of the server's files of which this machine has no exact copy.
pub(super) fn file_difference(game: &PackedGame, assets: &Assets) -> Option<String> {
    let mut own: BTreeMap<String, u64> = assets.hashes();
    for (path, hash) in &game.files {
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

/// Where `owner`'s state is kept after a desync at `tick`. Nothing in the name is a peer's text.
pub(super) fn desync_file(folder: &Path, tick: u64, owner: &str) -> PathBuf {
    folder.join(format!("desync-{tick}-{owner}.save"))
}
