//! `pack`: makes one program that holds a game and its files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;
use tickstone_assets::{Assets, Bytes, Format, path};
use tickstone_data::{Diagnostic, write_atomically};
use tickstone_script::SCRIPT_EXTENSION;

use crate::app::console::Console;
use crate::game::Game;
use crate::runtime::bundle::Bundle;
use crate::runtime::content::Origin;
use crate::runtime::launch::Launch;
use crate::runtime::session::Session;

#[derive(Args)]
pub(super) struct Arguments {
    /// A project's folder, or its first level [default: the game's own level, or else this folder]
    project: Option<PathBuf>,
    /// The program to write [default: dist/NAME in the project]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// The kinds of file that a game reads, beside models, images, sounds and fonts. Nothing else is given to players.
const CONTENT_EXTENSIONS: [&str; 12] =
    ["3dl", "bin", "cube", "fnt", "frag", "glsl", "json", "mtl", SCRIPT_EXTENSION, "txt", "vox", "vwr"];
const SKIPPED_FOLDERS: [&str; 3] = ["dist", "target", "tests"];
/// With their names, the files must fit one envelope, which holds 256 MiB.
const MAX_BYTES: usize = 250 << 20;
const MAX_FOLDER_DEPTH: usize = 32;

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    // A Rust game packs its own level. `tickstone`, whose own level is embedded, packs the project that it is given.
    let has_level_on_disk = game.level.as_deref().is_some_and(|level| !game.embeds(level));
    let packs_own_level = arguments.project.is_none() && has_level_on_disk;
    let project = arguments.project.unwrap_or_else(|| ".".into());
    let is_rust_project = project.join("Cargo.toml").is_file() && !project.join("main.scene.json").exists();
    if !packs_own_level && is_rust_project {
        return pack_with_cargo(&project, arguments.out);
    }

    let launch = if packs_own_level { Launch::default() } else { Launch::level(&project) };
    let origin = Origin::choose(game, launch.level.as_deref());
    let name = if packs_own_level { game.title() } else { origin.folder_name().unwrap_or_else(|| "game".to_owned()) };
    let Origin::Disk { root, level, .. } = origin else {
        return Err(Diagnostic::error("only a level on disk can be packed").help("name the project's folder"));
    };
    let root: PathBuf = Path::new(".").join(root).components().collect();

    let mut session = Session::start(game, &launch)?;
    session.load_local_rows();
    console.drain(&mut session);
    if console.has_errors() {
        return Err(Diagnostic::error("the game has errors, so it was not packed").help("fix the errors above"));
    }
    let bundle = Bundle { name, level, files: read_files(&session.sim().service(), &root)? };
    // Starting once from the bundle proves that it holds all that the first level needs.
    Session::start(&bundle.apply_to(game), &Launch::default())?;

    let program = format!("{}{}", bundle.name.replace(['/', '\\', ':'], "-"), std::env::consts::EXE_SUFFIX);
    let dist_folder = if packs_own_level { PathBuf::from("dist") } else { root.join("dist") };
    let out = arguments.out.unwrap_or_else(|| dist_folder.join(program));
    let mebibytes = write_program(&bundle, &out)?.div_ceil(1 << 20);

    console.note(format!("packed {} files into {} ({mebibytes} MiB)", bundle.files.len(), out.display()));
    if cfg!(debug_assertions) {
        console.note("this is a debug build, which is large and slow; pack with a release build for players");
    }
    Ok(())
}

/// A Rust game's systems are in its own program, so that has to do the packing.
fn pack_with_cargo(project: &Path, out: Option<PathBuf>) -> Result<(), Diagnostic> {
    /// Set for the inner run, so that a game with no level on disk cannot keep starting itself.
    const IS_INNER: &str = "TICKSTONE_PACKING";
    if std::env::var_os(IS_INNER).is_some() {
        let problem = Diagnostic::error("this game has no level on disk to pack");
        return Err(problem.help("name a level; a program that embeds its files can be given to players as it is"));
    }

    let mut cargo = Command::new("cargo");
    cargo.args(["run", "--release", "--", "pack"]).current_dir(project).env(IS_INNER, "1");
    if let Some(out) = out {
        cargo.arg("--out").arg(std::path::absolute(&out).unwrap_or(out));
    }
    let problem = match cargo.status() {
        Ok(status) if status.success() => return Ok(()),
        Ok(_) => "the Rust project did not build or pack".to_owned(),
        Err(error) => format!("cannot start cargo: {error}"),
    };
    Err(Diagnostic::error(problem).in_file(project.display()).help("run `cargo run --release -- pack` in that folder"))
}

/// Reads all that the first level has read, wherever it lies, and all content under the game's root.
fn read_files(assets: &Assets, root: &Path) -> Result<Vec<(String, Bytes)>, Diagnostic> {
    let mut paths: BTreeSet<String> = assets.hashes().into_keys().filter(|file| !path::is_url(file)).collect();
    find_content(assets, root, "", 0, &mut paths);

    let mut files = Vec::new();
    let mut total_bytes = 0;
    for file in paths {
        let bytes = assets.read(&file)?;
        total_bytes += bytes.len();
        if total_bytes > MAX_BYTES {
            let problem = Diagnostic::error(format!("the game's files come to more than {} MiB", MAX_BYTES >> 20));
            return Err(problem.in_file(root.display()).help("move what the game does not use out of its folder"));
        }
        files.push((file, bytes));
    }
    Ok(files)
}

/// Adds the content under `folder` to `paths`. `folder` starts from the root, and is empty or ends in `/`.
fn find_content(assets: &Assets, root: &Path, folder: &str, depth: usize, paths: &mut BTreeSet<String>) {
    for name in assets.list(folder) {
        if name.starts_with('.') {
            continue;
        }
        let file = format!("{folder}{name}");
        if root.join(&file).is_dir() {
            if depth < MAX_FOLDER_DEPTH && !SKIPPED_FOLDERS.contains(&file.as_str()) {
                find_content(assets, root, &format!("{file}/"), depth + 1, paths);
            }
        } else if is_content(&name) {
            paths.insert(file);
        }
    }
}

fn is_content(name: &str) -> bool {
    let is_for_editors = name.ends_with(".schema.json") || name.ends_with(".d.rhai");
    let extension = path::extension(name);
    !is_for_editors && (CONTENT_EXTENSIONS.contains(&&*extension) || Format::from_extension(&extension).is_some())
}

/// Writes a copy of this program with the bundle, and returns its size in bytes.
fn write_program(bundle: &Bundle, out: &Path) -> Result<usize, Diagnostic> {
    if out.exists() && !Bundle::is_in(out) {
        let problem = Diagnostic::error("this is not a packed game, so it is not replaced").in_file(out.display());
        return Err(problem.help("name another file with `--out`"));
    }

    let failed = |error| Diagnostic::error(format!("cannot copy this program: {error}")).in_file(out.display());
    let program = std::env::current_exe().map_err(failed)?;
    let bytes = bundle.appended_to(&program)?;
    write_atomically(out, &bytes)?;

    // This makes the copy executable.
    let permissions = program.metadata().map_err(failed)?.permissions();
    std::fs::set_permissions(out, permissions).map_err(failed)?;
    Ok(bytes.len())
}
