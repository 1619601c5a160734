//! What the fuzz targets share: seeds, a game to load things into, and mutation that keeps a file's structure.

mod mutate;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use mutate::{mutate_binary, mutate_json, mutate_value};
use tickstone::assets::Bytes;
use tickstone::prelude::*;

/// The path among a [`game`]'s files of its level.
pub const LEVEL: &str = "fuzzed.scene.json";

/// The levels that seed the corpora, from the repository's root.
pub const LEVELS: [&str; 6] = [
    "tests/fuzz/seeds/rows.scene.json",
    "examples/gallery/gallery.scene.json",
    "examples/interface/interface.scene.json",
    "examples/marbles/main.scene.json",
    "examples/tag/main.scene.json",
    "examples/waves/arena.scene.json",
];

const TICKS: usize = 3;

/// Makes sure that no input can start a download or touch the user's cache. Every target calls it first.
pub fn isolate() {
    // SAFETY: libFuzzer initialises a target before it starts any thread.
    unsafe {
        std::env::set_var("TICKSTONE_OFFLINE", "1");
        std::env::set_var("TICKSTONE_CACHE", scratch_file("cache"));
    }
}

/// The content of a file, by its path from the repository's root.
pub fn project_file(path: &str) -> Vec<u8> {
    fs::read(root().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// A path of this target's own, in a folder that git ignores.
pub fn scratch_file(name: &str) -> PathBuf {
    let folder = root().join("tests/fuzz/target/scratch");
    fs::create_dir_all(&folder).unwrap();
    folder.join(format!("{}-{name}", std::process::id()))
}

/// Writes `seeds` into the corpus of `target`.
pub fn seed(target: &str, seeds: impl IntoIterator<Item = Vec<u8>>) {
    let corpus = root().join("tests/fuzz/corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    for (index, bytes) in seeds.into_iter().enumerate() {
        fs::write(corpus.join(format!("seed-{index}")), bytes).unwrap();
    }
}

/// A game with this level, beside the files that [`LEVELS`] name. All are in memory, so no input can reach the disk.
pub fn game(level: Vec<u8>) -> Game {
    static FILES: LazyLock<Vec<(String, Bytes)>> = LazyLock::new(read_level_files);
    Game::new().embed(FILES.iter().cloned()).embed([(LEVEL, level)]).level(LEVEL)
}

/// Every file beside one of [`LEVELS`], and a few of Lantern Isle's, by file name alone.
fn read_level_files() -> Vec<(String, Bytes)> {
    let mut paths = Vec::new();
    for level in LEVELS {
        for entry in root().join(level).parent().unwrap().read_dir().unwrap() {
            paths.push(entry.unwrap().path());
        }
    }
    for file in ["guard.glb", "tiles.png", "sounds/jump.wav", "particles/dust.json"] {
        paths.push(root().join("assets/lantern-isle").join(file));
    }

    let mut files = Vec::new();
    for path in paths {
        // A folder cannot be read, and is left out.
        if let Ok(bytes) = fs::read(&path) {
            let name = path.file_name().unwrap().to_string_lossy().into_owned();
            files.push((name, bytes.into()));
        }
    }
    files
}

/// One of [`LEVELS`], a few ticks in.
pub fn played(level: &str) -> Session {
    let mut session = game(project_file(level)).start().unwrap();
    session.queue(Command::input("Move", [1.0, 0.0]));
    session.run(20).unwrap();
    session
}

/// Steps a game that opened, and checks that it then survives a rollback and a save.
///
/// It takes the `Sim` and not the `Session`, because a session would obey a script's request to write a save slot.
pub fn exercise(sim: &mut Sim) {
    for _ in 0..TICKS {
        sim.step(&[]);
    }
    let hash = sim.hash();
    sim.restore(&sim.snapshot().unwrap());
    assert_eq!(sim.hash(), hash, "a rollback changed the game");
    if let Ok(saved) = sim.save() {
        sim.load(&saved).unwrap_or_else(|error| panic!("the game's own save was refused: {error}"));
    }
    sim.take_output();
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}
