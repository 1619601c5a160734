use std::path::PathBuf;

use clap::Args;

use super::Outcome;
use super::arguments::StartFlags;
use super::outputs::OutputFlags;
use crate::play::Local;
use crate::recording::Hashes;
use crate::report::{Console, Progress, finish_loading};
use crate::{Game, Recording, Session};

/// How long a run with no window lasts, unless `--ticks` or a longer input list says.
pub(super) const DEFAULT_HEADLESS_TICKS: u64 = 600;

#[derive(Args)]
pub(super) struct Arguments {
    /// A manifest, a project's folder, a model or a voxel world [default: the game's own level]
    pub(super) level: Option<String>,
    #[command(flatten)]
    pub(super) flags: Flags,
}

#[derive(Args, Default)]
pub(super) struct Flags {
    /// Stops after this many ticks [default with no window: 600, or to the end of --input]
    #[arg(long, value_name = "N")]
    pub(super) ticks: Option<u64>,
    /// Writes a recording, which `replay` plays
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten)]
    pub(super) output: OutputFlags,
}

pub(super) fn main(game: &Game, Arguments { level, flags }: Arguments, console: &mut Console) -> Outcome {
    let screen = flags.output.open_screen(flags.ticks != Some(0), console);
    let is_bare = level.is_none() && flags.ticks.is_none() && flags.record.is_none() && flags.output.writes_nothing();
    if let Some(demo) = game.demo
        && is_bare
        && screen.is_none()
        && !flags.output.headless
        && flags.start.input.is_none()
        && flags.start.load.is_none()
    {
        return play_demo(game, demo, flags.output, console);
    }

    let (launch, input) = flags.start.read(level, console)?;
    let mut session = Session::open(game, &launch)?;
    if screen.is_none() || session.opening_level().is_none() {
        // With no bar to show, there is no reason to load in frames.
        if let Some(level) = session.opening_level().filter(|_| Progress::can_show()) {
            finish_loading(level.loader());
        }
        session.finish_opening()?;
    }
    flags.record.iter().try_for_each(|path| session.record(path))?;
    let default_ticks = DEFAULT_HEADLESS_TICKS.max(input.ticks().saturating_sub(session.sim().time.tick));
    let ticks = flags.ticks.or(screen.is_none().then_some(default_ticks));
    let mut play = Local::new(session, input, ticks);
    let outcome = flags.output.play(game, screen, &mut play, ticks.unwrap_or(0), console);
    if play.has_begun {
        flags.output.write_final_state(game, &mut play.session, console);
    }
    outcome
}

fn play_demo(game: &Game, demo: &[u8], mut output: OutputFlags, console: &mut Console) -> Outcome {
    let stem = game.title().to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "-");
    // Never over a file that is there.
    let names = (1..)
        .map(|number| PathBuf::from(if number == 1 { format!("{stem}.png") } else { format!("{stem}-{number}.png") }));
    let picture = names.into_iter().find(|name| !name.exists()).filter(|_| cfg!(feature = "window"));
    console.note("playing the bundled recording");
    output.headless = true;
    super::replay::play(game, &Recording::parse("the bundled recording", demo)?, Hashes::Checked, &output, console)
        .map(|mut session| output.try_screenshot(game, &mut session, picture, console))
}
