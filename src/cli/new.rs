use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use tickstone_data::Diagnostic;

use super::Outcome;
use super::engine_source::{self, EngineSource};
use crate::report::Console;
use crate::{Game, InputList, Launch, Session};

#[derive(Args)]
pub(super) struct Arguments {
    /// A folder that is empty, or that does not exist yet
    dir: PathBuf,
    /// Makes a Cargo project, in place of one that has only Rhai scripts
    #[arg(long)]
    rust: bool,
}

/// Pairs of a path in the project and its contents, in which `{name}`, `{engine}` and `{patches}` are filled in.
type Template = &'static [(&'static str, &'static str)];

const WINNING_INPUT: &str = include_str!("templates/win.input.json");
/// Long enough for [`WINNING_INPUT`] to win.
const WINNING_TICKS: u64 = 240;

const RHAI: Template = &[
    (".gitignore", "/dist\n"),
    ("README.md", include_str!("templates/rhai/README.md")),
    ("main.scene.json", include_str!("templates/rhai/main.scene.json")),
    ("scripts/coin.rhai", include_str!("templates/rhai/scripts/coin.rhai")),
    ("scripts/player.rhai", include_str!("templates/rhai/scripts/player.rhai")),
    ("scripts/score.rhai", include_str!("templates/rhai/scripts/score.rhai")),
    ("tests/win.input.json", WINNING_INPUT),
];

const RUST: Template = &[
    (".gitignore", "/dist\n/target\n"),
    ("README.md", include_str!("templates/rust/README.md")),
    // Under its own name, Cargo would leave the template's folder out of this package.
    ("Cargo.toml", include_str!("templates/rust/Cargo.toml.in")),
    ("clippy.toml", include_str!("templates/rust/clippy.toml")),
    ("src/lib.rs", include_str!("templates/rust/src/lib.rs")),
    ("src/main.rs", include_str!("templates/rust/src/main.rs")),
    ("assets/main.scene.json", include_str!("templates/rust/assets/main.scene.json")),
    ("assets/scripts/spin.rhai", include_str!("templates/rust/assets/scripts/spin.rhai")),
    ("tests/replay.rs", include_str!("templates/rust/tests/replay.rs")),
    ("tests/win.input.json", WINNING_INPUT),
];

pub(super) fn main(Arguments { dir, rust }: Arguments, console: &mut Console) -> Outcome {
    let is_free = match dir.read_dir() {
        Ok(mut entries) => entries.next().is_none(),
        Err(_) => dir.symlink_metadata().is_err(),
    };
    if !is_free {
        let problem = Diagnostic::error(if dir.is_dir() { "the folder is not empty" } else { "this is not a folder" });
        return Err(problem.in_file(dir.display()).help("name a new or an empty folder; nothing has been changed"));
    }
    let (name, EngineSource { dependency, patches }) = (package_name(&dir), EngineSource::of_this_program());
    for (file, contents) in if rust { RUST } else { RHAI } {
        let contents =
            contents.replace("{name}", &name).replace("{engine}", &dependency).replace("{patches}", &patches);
        create(&dir.join(file), contents.as_bytes())?;
    }

    // Not this program's own game, whose components and systems are no part of the new one.
    let (game, folder) = (&Game::new(), dir.display());
    if rust {
        create(&dir.join("assets/level.schema.json"), super::schema::level_schema(game).as_bytes())?;
        // With the engine's own lock file, the game gets the versions that the engine was tested with.
        fs::read(engine_source::folder().join("Cargo.lock"))
            .iter()
            .try_for_each(|lock| create(&dir.join("Cargo.lock"), lock))?;
        console.note(format!("made {folder}; play it with `cargo run` there"));
    } else {
        create(&dir.join("level.schema.json"), super::schema::level_schema(game).as_bytes())?;
        create(&dir.join("tickstone.d.rhai"), game.build_script_api().definitions().as_bytes())?;
        record_a_win(game, &dir)?;
        console.note(format!("made {folder}; play it with `tickstone run {folder}`"));
    }
    Ok(())
}

fn record_a_win(game: &Game, dir: &Path) -> Outcome {
    let mut session = Session::start(game, &Launch::level(dir.join("main.scene.json")))?;
    session.record(dir.join("tests/win.replay"))?;
    session.run_with_input(WINNING_TICKS, &InputList::parse("win.input.json", WINNING_INPUT.as_bytes())?)?;
    session.finish_recording()
}

/// Writes a file, unless there is one.
fn create(path: &Path, contents: &[u8]) -> Outcome {
    let write = || -> io::Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::create_new(path)?.write_all(contents)
    };
    write().map_err(|error| {
        let problem = Diagnostic::error(format!("cannot write the file: {error}")).in_file(path.display());
        problem.help("choose a folder that you may write to")
    })
}

/// The folder's name, as one that Cargo accepts for a package and a program.
fn package_name(dir: &Path) -> String {
    const RESERVED: [&str; 7] = ["build", "deps", "examples", "game", "incremental", "serde", "test"];
    let folder = dir.canonicalize().unwrap_or_else(|_| dir.to_owned());
    let folder = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = folder.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-");
    let is_taken = RESERVED.contains(&&*name) || name.starts_with("tickstone");
    match name.chars().next() {
        None => "my-game".to_owned(),
        Some(first) if first.is_ascii_digit() || is_taken => format!("my-{name}"),
        Some(_) => name,
    }
}
