//! `verify`: checks that a level is deterministic.

use clap::Args;
use tickstone_data::Diagnostic;

use super::arguments::{DEFAULT_HEADLESS_TICKS, StartFlags};
use crate::app::console::Console;
use crate::game::Game;
use crate::runtime::verify::Verification;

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
    #[command(flatten)]
    start: StartFlags,
}

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let Arguments { level, ticks, rollback, save_every, start } = arguments;
    let (launch, input) = start.read(level, console)?;
    let ticks = ticks.unwrap_or(DEFAULT_HEADLESS_TICKS.max(input.ticks()));
    let verification = Verification::new(ticks).with_rollback(rollback).with_save_every(save_every).with_input(input);
    let hash = verification.run_with_output(game, &launch, &mut |output| console.show(output))?;
    console.print(format!(
        "deterministic for {ticks} ticks when run twice, rolled back by {rollback} on every tick, \
         and saved and loaded; the last hash is {hash:016x}"
    ));
    Ok(())
}
