//! Running, saving, recording and verifying a game. Nothing here knows of a window, a console or a command line.

pub(crate) mod bundle;
pub(crate) mod content;
pub(crate) mod differences;
pub(crate) mod dump;
pub(crate) mod input_list;
pub(crate) mod journal;
pub(crate) mod launch;
pub(crate) mod play;
pub(crate) mod profile;
pub(crate) mod read_file;
pub(crate) mod recording;
pub(crate) mod save;
pub(crate) mod session;
mod setup;
pub(crate) mod stamp;
pub(crate) mod verify;

/// Goes up whenever the engine would give another hash for the same game, so that a replay knows what to check.
pub(crate) const SIMULATION_REVISION: u32 = 2;
