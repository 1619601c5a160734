use std::path::PathBuf;

use clap::Args;
use tickstone_data::Diagnostic;

use super::Outcome;
use super::outputs::OutputFlags;
use crate::content::Origin;
use crate::play::Watching;
use crate::recording::{Hashes, Replay};
use crate::report::Console;
use crate::{Game, Recording, Session};

#[derive(Args)]
pub(super) struct Arguments {
    /// What `run --record` wrote
    file: PathBuf,
    /// Where the level is, if it has moved since
    #[arg(long)]
    level: Option<String>,
    /// Checks no hash, and follows the keyframes: for a recording from before the engine or the game changed
    #[arg(long)]
    unchecked: bool,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Outcome {
    let mut recording = Recording::open(&arguments.file)?;
    if let Some(level) = &arguments.level {
        recording.setup.origin = Origin::choose(game, Some(level));
    }
    let hashes = if arguments.unchecked { Hashes::Ignored } else { Hashes::Checked };
    play(game, &recording, hashes, &arguments.output, console).map(drop)
}

pub(super) fn play(
    game: &Game,
    recording: &Recording,
    hashes: Hashes,
    output: &OutputFlags,
    console: &mut Console,
) -> Result<Session, Diagnostic> {
    let (replay, session) = Replay::start(recording, game, hashes)?;
    let mut watching = Watching { replay, session };
    let screen = output.open_screen(true, console);
    if screen.is_some() {
        watching.replay.offer_timeline(&mut watching.session)?;
    }
    let outcome = output.play(game, screen, &mut watching, recording.ticks(), console);
    output.write_final_state(game, &mut watching.session, console);
    outcome?;
    let sim = watching.session.sim();
    console.note(match hashes {
        Hashes::Checked => {
            format!("replayed to tick {}; every hash matches, and the last is {:016x}", sim.time.tick, sim.hash())
        }
        Hashes::Ignored => format!("replayed to tick {}, with no hash checked", sim.time.tick),
    });
    Ok(watching.session)
}
