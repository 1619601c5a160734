use std::path::{Path, PathBuf};

use clap::Args;
use tickstone_data::Diagnostic;
use tickstone_sim::{Difference, Sim};

use super::Outcome;
use crate::content::{Origin, read_file};
use crate::recording::MAX_FILE_BYTES;
use crate::report::Console;
use crate::session::{SaveFile, load_state};
use crate::{Game, Launch, Recording};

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

pub(super) fn main(game: &Game, Arguments { a, b, all }: Arguments, console: &mut Console) -> Outcome {
    let (left, right) = (read_file(&a, "file", MAX_FILE_BYTES)?, read_file(&b, "file", MAX_FILE_BYTES)?);
    let lines = if Recording::starts(&left) {
        let parse = |path, bytes: Vec<u8>| Recording::parse(path, &bytes);
        parse(&a, left)?.diff(&parse(&b, right)?, game)?
    } else {
        diff_saves(&open_save(game, &a, &left)?, &open_save(game, &b, &right)?)
    };
    if lines.is_empty() {
        console.print("no differences");
        return Ok(());
    }
    let shown = if all { lines.len() } else { 50 };
    lines.iter().take(shown).for_each(|line| console.print(line));
    let problem = Diagnostic::error(format!("{} and {} differ", a.display(), b.display()));
    Err(if lines.len() > shown { problem.help(format!("--all lists {} more", lines.len() - shown)) } else { problem })
}

fn diff_saves(left: &Sim, right: &Sim) -> Vec<String> {
    let differences = left.diff(right);
    let heading = match (left.time.tick, right.time.tick) {
        (left, right) if left == right => format!("at tick {left}:"),
        (left, right) => format!("at ticks {left} and {right}:"),
    };
    let heading = Some(heading).filter(|_| !differences.is_empty());
    heading.into_iter().chain(differences.iter().map(Difference::to_string)).collect()
}

fn open_save(game: &Game, path: &Path, bytes: &[u8]) -> Result<Sim, Diagnostic> {
    let SaveFile { origin, state } = SaveFile::parse(path, bytes)?;
    let (mut setup, _) = Launch::default().resolve(game)?;
    setup.origin = if origin.open(game).is_ok() { origin } else { Origin::Nothing };
    let (mut sim, _) = setup.build_empty(game)?;
    load_state(&mut sim, &state).map_err(|error| error.in_file(path.display()))?;
    Ok(sim)
}
