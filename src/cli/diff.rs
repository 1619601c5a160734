//! `diff`: names the differences between two saves or two recordings.

use std::path::{Path, PathBuf};

use clap::Args;
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use crate::app::console::Console;
use crate::game::Game;
use crate::runtime::content::Origin;
use crate::runtime::journal::MAX_FILE_BYTES;
use crate::runtime::launch::Launch;
use crate::runtime::read_file::read_file;
use crate::runtime::recording::Recording;
use crate::runtime::save::{SaveFile, load_state};

/// How many differences are listed without `--all`.
const MAX_SHOWN: usize = 50;

#[derive(Args)]
pub(super) struct Arguments {
    /// A save or a recording
    a: PathBuf,
    /// Another of the same kind
    b: PathBuf,
    /// Lists every difference found, not only the first 50
    #[arg(long)]
    all: bool,
}

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let Arguments { a, b, all } = arguments;
    let left_bytes = read_file(&a, "file", MAX_FILE_BYTES)?;
    let right_bytes = read_file(&b, "file", MAX_FILE_BYTES)?;

    let lines = if Recording::has_magic(&left_bytes) {
        // A recording may be a gibibyte long, so its bytes are freed as soon as they are parsed.
        let left = Recording::parse(&a, &left_bytes)?;
        drop(left_bytes);
        let right = Recording::parse(&b, &right_bytes)?;
        drop(right_bytes);
        left.diff(&right, game)?
    } else {
        diff_saves(&open_save(game, &a, &left_bytes)?, &open_save(game, &b, &right_bytes)?)
    };
    if lines.is_empty() {
        console.print("no differences");
        return Ok(());
    }

    let shown = if all { lines.len() } else { MAX_SHOWN };
    for line in lines.iter().take(shown) {
        console.print(line);
    }
    let mut problem = Diagnostic::error(format!("{} and {} differ", a.display(), b.display()));
    if lines.len() > shown {
        problem = problem.help(format!("--all lists {} more", lines.len() - shown));
    }
    Err(problem)
}

/// A heading and a line for each difference, or nothing if there are none.
fn diff_saves(left: &Sim, right: &Sim) -> Vec<String> {
    let differences = left.diff(right);
    if differences.is_empty() {
        return Vec::new();
    }

    let heading = if left.time.tick == right.time.tick {
        format!("at tick {}:", left.time.tick)
    } else {
        format!("at ticks {} and {}:", left.time.tick, right.time.tick)
    };
    let mut lines = vec![heading];
    for difference in differences {
        lines.push(difference.to_string());
    }
    lines
}

fn open_save(game: &Game, path: &Path, bytes: &[u8]) -> Result<Sim, Diagnostic> {
    let SaveFile { origin, state } = SaveFile::parse(path, bytes)?;
    let (mut setup, _) = Launch::default().resolve(game)?;
    // A save can be compared even if its level is embedded in another program.
    setup.origin = if origin.open(game).is_ok() { origin } else { Origin::Nothing };
    let (mut sim, _) = setup.build_empty(game)?;
    load_state(&mut sim, &state).map_err(|error| error.in_file(path.display()))?;
    Ok(sim)
}
