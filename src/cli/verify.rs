//! `verify`: checks that a level is deterministic.

use std::ffi::OsString;

use clap::Args;
use tickstone_data::Diagnostic;
use tickstone_script::Mode;

use super::arguments::{DEFAULT_HEADLESS_TICKS, StartFlags};
use super::cross_build::{self, Play};
use crate::app::console::Console;
use crate::app::verify::progress_bar;
use crate::game::Game;
use crate::runtime::verify::{Call, Verification};

#[derive(Args)]
pub(super) struct Arguments {
    /// A manifest, a project's folder, a model or a voxel world [default: the game's own level]
    level: Option<String>,
    /// How many ticks to play [default: 600, or the length of --input]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// How many ticks are undone and run again after each one
    #[arg(long, value_name = "N", default_value_t = Verification::DEFAULT_ROLLBACK)]
    #[arg(value_parser = clap::value_parser!(u16).range(..=1000))]
    rollback: u16,
    /// Ticks between saves
    #[arg(long, value_name = "N", default_value_t = Verification::DEFAULT_SAVE_EVERY)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    save_every: u64,
    /// Starts no fresh process, so statics and caches may go unseen
    #[arg(long)]
    one_process: bool,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten)]
    other_builds: cross_build::Flags,
}

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let Arguments { ref level, ref other_builds, .. } = arguments;
    if other_builds.cross_build
        && let Some(project) = cross_build::rust_project(game, level.as_deref())
    {
        let play = arguments.read(console)?;
        return cross_build::run_in_project(project, arguments.for_another_folder(&play), other_builds);
    }

    // A worker process stops at this call, before it could read `--input`, which may be a pipe.
    Call::make("the command line", game, &mut |call| {
        let play = arguments.read(console)?;
        if other_builds.cross_build {
            cross_build::main(game, call, play, other_builds, console)
        } else {
            verify(game, call, play, &arguments, console)
        }
    })?;
    Ok(())
}

fn verify(
    game: &Game,
    call: &Call,
    play: Play,
    arguments: &Arguments,
    console: &mut Console,
) -> Result<u64, Diagnostic> {
    let Play { launch, input, ticks, rollback } = play;
    let mut verification =
        Verification::new(ticks).with_rollback(rollback).with_save_every(arguments.save_every).with_input(input);
    if arguments.one_process {
        verification = verification.in_one_process();
    }
    let verified = verification.check(call, game, &launch, &mut |output| console.show(output), &mut progress_bar())?;

    let is_in_one_process = arguments.one_process || verified.warning.is_some();
    let processes = if is_in_one_process { "all in one process" } else { "also in fresh processes" };
    if let Some(warning) = verified.warning {
        console.report(warning);
    }
    console.print(format!(
        "deterministic for {ticks} ticks when run twice, rolled back by {rollback} on every tick, \
         and resumed from saves, {processes}; the last hash is {:016x}",
        verified.hash
    ));
    Ok(verified.hash)
}

impl Arguments {
    fn read(&self, console: &mut Console) -> Result<Play, Diagnostic> {
        let (launch, input) = self.start.read(self.level.clone(), console)?;
        let ticks = self.ticks.unwrap_or(DEFAULT_HEADLESS_TICKS.max(input.ticks()));
        Ok(Play { launch, input, ticks, rollback: self.rollback })
    }

    /// The flags that say what to play, with absolute paths.
    fn for_another_folder(&self, play: &Play) -> Vec<OsString> {
        let mut flags: Vec<OsString> = Vec::new();
        for (flag, number) in [("ticks", play.ticks), ("rollback", play.rollback.into()), ("seed", play.launch.seed)] {
            flags.push(format!("--{flag}={number}").into());
        }
        if let Some(mode) = play.launch.scripts {
            flags.push(if mode == Mode::Plain { "--scripts=plain" } else { "--scripts=fast" }.into());
        }
        for (flag, file) in [("--input", &self.start.input), ("--load", &self.start.load)] {
            if let Some(file) = file {
                flags.extend([flag.into(), std::path::absolute(file).unwrap_or_else(|_| file.clone()).into()]);
            }
        }
        flags
    }
}
