//! `new`: makes a small playable project from a template.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use tickstone_data::Diagnostic;

use super::engine_source::{self, EngineSource};
use super::schema::level_schema;
use crate::app::console::Console;
use crate::game::Game;
use crate::runtime::input_list::InputList;
use crate::runtime::launch::Launch;
use crate::runtime::session::Session;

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

/// Every checkout then has the same bytes, also for a game that reads a text file's bytes itself.
const GIT_ATTRIBUTES: &str = "* text=auto eol=lf\n*.bin binary\n*.hdr binary\n*.raw binary\n";
const MENU: &str = include_str!("templates/menu.gui.json");
const WINNING_INPUT: &str = include_str!("templates/win.input.json");
/// Long enough for [`WINNING_INPUT`] to win.
const WINNING_TICKS: u64 = 240;

const RHAI: Template = &[
    (".gitattributes", GIT_ATTRIBUTES),
    (".gitignore", "/dist\n"),
    ("README.md", include_str!("templates/rhai/README.md")),
    ("main.scene.json", include_str!("templates/rhai/main.scene.json")),
    ("menu.gui.json", MENU),
    ("scripts/coin.rhai", include_str!("templates/rhai/scripts/coin.rhai")),
    ("scripts/menu.rhai", include_str!("templates/rhai/scripts/menu.rhai")),
    ("scripts/pause.rhai", include_str!("templates/rhai/scripts/pause.rhai")),
    ("scripts/player.rhai", include_str!("templates/rhai/scripts/player.rhai")),
    ("scripts/score.rhai", include_str!("templates/rhai/scripts/score.rhai")),
    ("tests/win.input.json", WINNING_INPUT),
];

const RUST: Template = &[
    (".gitattributes", GIT_ATTRIBUTES),
    (".gitignore", "/dist\n/target\n"),
    ("README.md", include_str!("templates/rust/README.md")),
    // Under its own name, Cargo would leave the template's folder out of this package.
    ("Cargo.toml", include_str!("templates/rust/Cargo.toml.in")),
    ("clippy.toml", include_str!("templates/rust/clippy.toml")),
    ("src/lib.rs", include_str!("templates/rust/src/lib.rs")),
    ("src/main.rs", include_str!("templates/rust/src/main.rs")),
    ("src/menu.rs", include_str!("templates/rust/src/menu.rs")),
    ("assets/main.scene.json", include_str!("templates/rust/assets/main.scene.json")),
    ("assets/menu.gui.json", MENU),
    ("assets/scripts/spin.rhai", include_str!("templates/rust/assets/scripts/spin.rhai")),
    ("tests/replay.rs", include_str!("templates/rust/tests/replay.rs")),
    ("tests/win.input.json", WINNING_INPUT),
];

pub(super) fn main(arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let Arguments { dir, rust } = arguments;
    let is_free = match dir.read_dir() {
        Ok(mut entries) => entries.next().is_none(),
        Err(_) => dir.symlink_metadata().is_err(),
    };
    if !is_free {
        let problem = Diagnostic::error(if dir.is_dir() { "the folder is not empty" } else { "this is not a folder" });
        return Err(problem.in_file(dir.display()).help("name a new or an empty folder; nothing has been changed"));
    }

    let name = package_name(&dir);
    let EngineSource { dependency, patches } = EngineSource::of_this_program();
    let template = if rust { RUST } else { RHAI };
    for (file, contents) in template {
        let contents =
            contents.replace("{name}", &name).replace("{engine}", &dependency).replace("{patches}", &patches);
        create(&dir.join(file), contents.as_bytes())?;
    }

    // This program's own game has components and systems that are no part of the new one, so use an empty game.
    let game = &Game::new();
    let folder = dir.display();
    if rust {
        create(&dir.join("assets/level.schema.json"), level_schema(game).as_bytes())?;
        // With the engine's own lock file, the game gets the versions that the engine was tested with.
        if let Ok(lock_file) = fs::read(engine_source::folder().join("Cargo.lock")) {
            create(&dir.join("Cargo.lock"), &lock_file)?;
        }
        console.note(format!("made {folder}; play it with `cargo run` there"));
    } else {
        create(&dir.join("level.schema.json"), level_schema(game).as_bytes())?;
        create(&dir.join("tickstone.d.rhai"), game.build_script_api().definitions().as_bytes())?;
        record_a_win(game, &dir)?;
        let quote = if folder.to_string().contains(' ') { "\"" } else { "" };
        console.note(format!("made {folder}; play it with `tickstone run {quote}{folder}{quote}`"));
    }
    Ok(())
}

fn record_a_win(game: &Game, dir: &Path) -> Result<(), Diagnostic> {
    let mut session = Session::start(game, &Launch::level(dir.join("main.scene.json")))?;
    session.record(dir.join("tests/win.replay"))?;
    let input = InputList::parse("win.input.json", WINNING_INPUT.as_bytes())?;
    session.run_with_input(WINNING_TICKS, &input)?;
    session.finish_recording()
}

/// Writes a new file. It fails if there is one already.
fn create(path: &Path, contents: &[u8]) -> Result<(), Diagnostic> {
    let unwritable = |error: io::Error| {
        let problem = Diagnostic::error(format!("cannot write the file: {error}")).in_file(path.display());
        problem.help("choose a folder that you may write to")
    };
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(unwritable)?;
    }
    let mut file = File::create_new(path).map_err(unwritable)?;
    file.write_all(contents).map_err(unwritable)
}

/// The folder's name, as one that Cargo accepts for a package and a program.
fn package_name(dir: &Path) -> String {
    const RESERVED: [&str; 7] = ["build", "deps", "examples", "game", "incremental", "serde", "test"];
    let folder = dir.canonicalize().unwrap_or_else(|_| dir.to_owned());
    let folder = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = folder.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-");

    let is_taken = RESERVED.contains(&name.as_str()) || name.starts_with("tickstone");
    if name.is_empty() {
        "my-game".to_owned()
    } else if is_taken || name.starts_with(|letter: char| letter.is_ascii_digit()) {
        format!("my-{name}")
    } else {
        name
    }
}
