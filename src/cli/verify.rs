use clap::Args;

use super::Outcome;
use super::arguments::StartFlags;
use crate::report::Console;
use crate::{Game, Verification};

#[derive(Args)]
pub(super) struct Arguments {
    /// A manifest, a model or a voxel world [default: the game's own level]
    level: Option<String>,
    /// How many ticks to play
    #[arg(long, value_name = "N", default_value_t = Verification::default().ticks)]
    ticks: u64,
    /// How many ticks are undone and run again after each one
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(..=1000))]
    rollback: u16,
    /// Ticks between saves
    #[arg(long, value_name = "N", default_value_t = Verification::default().save_every, value_parser = clap::value_parser!(u64).range(1..))]
    save_every: u64,
    #[command(flatten)]
    start: StartFlags,
}

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Outcome {
    let Arguments { level, ticks, rollback, save_every, start } = arguments;
    let (launch, input) = start.read(level, console)?;
    let verification = Verification { ticks, rollback: rollback.into(), save_every, input };
    let hash = verification.run_showing(game, &launch, |output| console.show(output))?;
    console.print(format!(
        "{ticks} ticks go alike when run twice, rolled back by {rollback} on every tick, and saved and loaded; \
         the last hash is {hash:016x}"
    ));
    Ok(())
}
