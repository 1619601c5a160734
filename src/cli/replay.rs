//! `replay`: plays a recording and checks its hashes.

use std::path::PathBuf;

use clap::Args;
use tickstone_data::Diagnostic;

use super::outputs::OutputFlags;
use crate::app::console::Console;
use crate::game::Game;
use crate::runtime::content::Origin;
use crate::runtime::play::ReplayDriver;
use crate::runtime::recording::{Recording, Replay, ReplayMode};
use crate::runtime::session::Session;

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

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let mut recording = Recording::open(&arguments.file)?;
    if let Some(level) = &arguments.level {
        recording.setup.origin = Origin::choose(game, Some(level));
    }
    let mode = if arguments.unchecked { ReplayMode::Unchecked } else { ReplayMode::Checked };
    play(game, &recording, mode, &arguments.output, console)?;
    Ok(())
}

/// Plays a recording to its end, writes the output files, and returns the game as it ended.
pub(super) fn play(
    game: &Game,
    recording: &Recording,
    mode: ReplayMode,
    output: &OutputFlags,
    console: &mut Console,
) -> Result<Session, Diagnostic> {
    let (replay, session) = Replay::start(recording, game, mode)?;
    let mut driver = ReplayDriver { replay, session };
    let screen = output.open_screen(console);
    if screen.is_some() {
        driver.replay.enable_timeline(&mut driver.session)?;
    }

    let result = output.play(game, screen, &mut driver, recording.ticks(), console);
    output.write_final_state(game, &mut driver.session, console);
    result?;

    let sim = driver.session.sim();
    let tick = sim.time.tick;
    let summary = match mode {
        ReplayMode::Checked => {
            format!("replayed to tick {tick}; every hash matches, and the last is {:016x}", sim.hash())
        }
        ReplayMode::Unchecked => format!("replayed to tick {tick}, with no hash checked"),
    };
    console.note(summary);
    Ok(driver.session)
}
