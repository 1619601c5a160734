//! `run`: plays a level. A program does this when it is given no command.

use std::path::PathBuf;

use clap::Args;
use tickstone_data::{Diagnostic, Severity};

use super::arguments::{DEFAULT_HEADLESS_TICKS, StartFlags};
use super::outputs::OutputFlags;
use super::replay;
use crate::app::console::Console;
use crate::app::progress::{Progress, finish_loading};
use crate::app::screenshot;
use crate::game::Game;
use crate::online::NetDriver;
use crate::runtime::play::{LocalDriver, TickDriver};
use crate::runtime::recording::{Recording, ReplayMode};
use crate::runtime::session::Session;

#[derive(Args)]
pub(super) struct Arguments {
    /// A manifest, a project's folder, a model or a voxel world [default: the game's own level]
    pub(super) level: Option<String>,
    #[command(flatten)]
    pub(super) flags: Flags,
}

#[derive(Args)]
pub(super) struct Flags {
    /// Stops after this many ticks [default with no window: 600, or to the end of --input]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Writes a recording, which `replay` plays
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl Flags {
    /// Whether no flag says what to play or what to do with it.
    fn are_unset(&self) -> bool {
        self.ticks.is_none()
            && self.record.is_none()
            && self.start.input.is_none()
            && self.start.load.is_none()
            && !self.output.headless
            && self.output.writes_nothing()
    }
}

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let Arguments { level, flags } = arguments;
    let screen = if flags.ticks == Some(0) { None } else { flags.output.open_screen(console) };
    if let Some(demo) = game.demo
        && screen.is_none()
        && level.is_none()
        && flags.are_unset()
    {
        return play_demo(game, demo, flags.output, console);
    }

    let (launch, input) = flags.start.read(level, console)?;
    let mut session = Session::open(game, &launch)?;
    session.keep_settings();
    match session.opening_level() {
        // A window loads the level itself, behind the loading screen.
        Some(_) if screen.is_some() => {}
        // Load a frame at a time only if there is a progress bar to update.
        Some(level) if Progress::can_show() => {
            finish_loading(level.loader());
            session.finish_opening()?;
        }
        _ => session.finish_opening()?,
    }
    if let Some(path) = &flags.record {
        session.record(path)?;
    }

    let mut ticks = flags.ticks;
    if ticks.is_none() && screen.is_none() {
        let ticks_of_input = input.ticks().saturating_sub(session.sim().time.tick);
        ticks = Some(DEFAULT_HEADLESS_TICKS.max(ticks_of_input));
    }

    let mut driver = NetDriver::offline(game, LocalDriver::new(&mut session, input, ticks));
    driver.catches_signals = true;
    let result = flags.output.play(game, screen, &mut driver, ticks.unwrap_or(0), console);
    driver.finish();
    if driver.local.has_begun {
        flags.output.write_final_state(game, &mut session, console);
    }
    result
}

/// Plays the game's bundled recording with no window, and saves a picture of its end.
fn play_demo(game: &Game, demo: &[u8], mut output: OutputFlags, console: &mut Console) -> Result<(), Diagnostic> {
    console.note("playing the bundled recording");
    output.headless = true;
    let recording = Recording::parse("the bundled recording", demo)?;
    let mut session = replay::play(game, &recording, ReplayMode::Checked, &output, console)?;

    if cfg!(feature = "window") {
        // Nobody asked for this picture, so a machine with no OpenGL only gets a warning.
        let path = unused_picture_path(game);
        match screenshot(game, &mut session, output.picture.options(), &path, console) {
            Ok(_) => console.note(format!("saved a picture of its last tick as {}", path.display())),
            Err(problem) => console.report(problem.with_severity(Severity::Warning)),
        }
    }
    Ok(())
}

/// `GAME.png`, or `GAME-2.png` and so on if that exists.
fn unused_picture_path(game: &Game) -> PathBuf {
    let stem = game.title().to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "-");
    let mut path = PathBuf::from(format!("{stem}.png"));
    let mut number = 1;
    while path.exists() {
        number += 1;
        path = PathBuf::from(format!("{stem}-{number}.png"));
    }
    path
}
