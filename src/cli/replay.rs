//! `replay`: plays a recording and checks its hashes.

use std::path::PathBuf;

use clap::Args;
use tickstone_data::{Diagnostic, write_atomically};

use super::outputs::OutputFlags;
use crate::app::console::Console;
use crate::game::Game;
use crate::runtime::SIMULATION_REVISION;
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
    /// Checks no hash, and follows the keyframes: for a recording from before the game changed
    #[arg(long)]
    unchecked: bool,
    /// Rewrites the recording for this engine, if the game still does the same; with --unchecked, even if it does not
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let mut recording = Recording::open(&arguments.file)?;
    if let Some(level) = &arguments.level {
        recording.setup.origin = Origin::choose(game, Some(level));
    }
    let mode = if arguments.unchecked { ReplayMode::Unchecked } else { ReplayMode::Checked };
    if arguments.update {
        return update(game, &recording, mode, arguments, console);
    }
    play(game, &recording, mode, &arguments.output, console)?;
    Ok(())
}

/// Replaces the file, but only with a recording that has been seen to replay.
fn update(
    game: &Game,
    recording: &Recording,
    mode: ReplayMode,
    arguments: Arguments,
    console: &mut Console,
) -> Result<(), Diagnostic> {
    let Arguments { file, mut output, .. } = arguments;
    let left_whole = |problem: Diagnostic| problem.note(format!("{} is left as it was", file.display()));
    let bytes = recording.updated(game, mode).map_err(left_whole)?;

    output.headless = true;
    let updated = Recording::parse(&file, &bytes).map_err(left_whole)?;
    play(game, &updated, ReplayMode::Checked, &output, console).map_err(left_whole)?;
    write_atomically(&file, &bytes)?;
    console.note(format!("updated {} to simulation revision {SIMULATION_REVISION}", file.display()));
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
        // Someone who watches has their volumes and their window. With no window, a replay is a test.
        driver.session.open_settings(false);
        driver.replay.enable_timeline(&mut driver.session)?;
    }

    let result = output.play(game, screen, &mut driver, recording.ticks(), console);
    output.write_final_state(game, &mut driver.session, console);
    result?;

    console.note(driver.replay.summary(driver.session.sim()));
    Ok(driver.session)
}
