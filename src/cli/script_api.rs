use std::path::PathBuf;

use clap::Args;
use tickstone_data::write_atomically;

use super::Outcome;
use crate::Game;
use crate::report::Console;

#[derive(Args)]
pub(super) struct Arguments {
    /// Writes script-api.md, and tickstone.d.rhai for editors, into a folder
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
}

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Outcome {
    let api = game.build_script_api();
    let Some(folder) = arguments.write else {
        console.print(api.reference().trim_end());
        return Ok(());
    };
    write_atomically(&folder.join("script-api.md"), api.reference().as_bytes())?;
    write_atomically(&folder.join("tickstone.d.rhai"), api.definitions().as_bytes())
}
