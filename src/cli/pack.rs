use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;
use tickstone_assets::{Assets, Format, path};
use tickstone_data::{Diagnostic, write_atomically};

use super::Outcome;
use crate::bundle::Bundle;
use crate::content::Origin;
use crate::report::Console;
use crate::{Game, Launch, Session};

#[derive(Args)]
pub(super) struct Arguments {
    /// A project's folder, or its first level [default: the game's own level, or else this folder]
    project: Option<PathBuf>,
    /// The program to write [default: dist/NAME in the project]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// The kinds of file that a game reads, beside models, images, sounds and fonts. Nothing else is given to players.
const CONTENT: [&str; 12] = ["3dl", "bin", "cube", "fnt", "frag", "glsl", "json", "mtl", "rhai", "txt", "vox", "vwr"];
const SKIPPED_FOLDERS: [&str; 3] = ["dist", "target", "tests"];
/// With their names, the files must fit one envelope, which holds 256 MiB.
const MAX_BYTES: usize = 250 << 20;
const MAX_FOLDER_DEPTH: usize = 32;

pub(super) fn main(game: &Game, Arguments { project, out }: Arguments, console: &mut Console) -> Outcome {
    let is_own = project.is_none() && game.level.as_deref().is_some_and(|level| !game.embeds(level));
    let project = project.unwrap_or_else(|| ".".into());
    if !is_own && project.join("Cargo.toml").is_file() && !project.join("main.scene.json").exists() {
        return pack_with_cargo(&project, out);
    }
    let launch = if is_own { Launch::default() } else { Launch::level(&project) };
    let origin = Origin::choose(game, launch.level.as_deref());
    let name = if is_own { game.title() } else { origin.folder_name().unwrap_or_else(|| "game".to_owned()) };
    let Origin::Disk { root, level, .. } = origin else {
        return Err(Diagnostic::error("only a level on disk can be packed").help("name the project's folder"));
    };
    let root: PathBuf = Path::new(".").join(root).components().collect();

    let mut session = Session::start(game, &launch)?;
    console.drain(&mut session);
    if console.has_errors() {
        return Err(Diagnostic::error("the game has errors, so it was not packed").help("mend those above"));
    }
    let bundle = Bundle { name, level, files: gather(&session.sim().service(), &root)? };
    Session::start(&bundle.played_by(game), &Launch::default())?;

    let program = format!("{}{}", bundle.name.replace(['/', '\\', ':'], "-"), std::env::consts::EXE_SUFFIX);
    let out =
        out.unwrap_or_else(|| if is_own { Path::new("dist").join(program) } else { root.join("dist").join(program) });
    let size = write_program(&bundle, &out)?;
    console.note(format!(
        "packed {} files into {} ({} MiB)",
        bundle.files.len(),
        out.display(),
        size.div_ceil(1 << 20)
    ));
    if cfg!(debug_assertions) {
        console.note("this is a debug build, which is large and slow; pack with a release build for players");
    }
    Ok(())
}

/// A Rust game's systems are in its own program, so that has to do the packing.
fn pack_with_cargo(project: &Path, out: Option<PathBuf>) -> Outcome {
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

/// All that the first level has read, wherever it lies, and all content under the game's root.
fn gather(assets: &Assets, root: &Path) -> Result<Vec<(String, tickstone_assets::Bytes)>, Diagnostic> {
    let mut paths: BTreeSet<String> = assets.hashes().into_keys().filter(|file| !path::is_url(file)).collect();
    let mut folders = vec![(String::new(), 0)];
    while let Some((folder, depth)) = folders.pop() {
        for name in assets.list(&folder).into_iter().filter(|name| !name.starts_with('.')) {
            let (file, extension) = (format!("{folder}{name}"), path::extension(&name));
            let is_content = CONTENT.contains(&&*extension) || Format::from_extension(&extension).is_some();
            if !root.join(&file).is_dir() {
                let is_for_editors = name.ends_with(".schema.json") || name.ends_with(".d.rhai");
                paths.extend((is_content && !is_for_editors).then_some(file));
            } else if depth < MAX_FOLDER_DEPTH && !SKIPPED_FOLDERS.contains(&&*file) {
                folders.push((format!("{file}/"), depth + 1));
            }
        }
    }
    let mut total = 0;
    let read = |file: String| {
        let bytes = assets.read(&file)?;
        total += bytes.len();
        if total > MAX_BYTES {
            let problem = Diagnostic::error(format!("the game's files come to more than {} MiB", MAX_BYTES >> 20));
            return Err(problem.in_file(root.display()).help("move what the game does not use out of its folder"));
        }
        Ok((file, bytes))
    };
    paths.into_iter().map(read).collect()
}

/// Gives the size of the file.
fn write_program(bundle: &Bundle, out: &Path) -> Result<usize, Diagnostic> {
    if out.exists() && !Bundle::is_in(out) {
        let problem = Diagnostic::error("this is not a packed game, so it is not replaced").in_file(out.display());
        return Err(problem.help("name another file with `--out`"));
    }
    let failed = |error| Diagnostic::error(format!("cannot copy this program: {error}")).in_file(out.display());
    let program = std::env::current_exe().map_err(failed)?;
    let bytes = bundle.appended_to(&program)?;
    write_atomically(out, &bytes)?;
    program.metadata().and_then(|own| std::fs::set_permissions(out, own.permissions())).map_err(failed)?;
    Ok(bytes.len())
}
