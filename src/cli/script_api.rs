//! `script-api`: prints or writes the reference of all that a game's scripts can call.

use std::path::PathBuf;

use clap::Args;
use tickstone_data::{Diagnostic, write_atomically};

use crate::app::console::Console;
use crate::game::Game;

#[derive(Args)]
pub(super) struct Arguments {
    /// Writes script-api.md, and tickstone.d.rhai for editors, into a folder
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
}

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let api = game.build_script_api();
    let Some(folder) = arguments.write else {
        console.print_lines(api.reference().trim_end());
        return Ok(());
    };
    write_atomically(&folder.join("script-api.md"), api.reference().as_bytes())?;
    write_atomically(&folder.join("tickstone.d.rhai"), api.definitions().as_bytes())
}
