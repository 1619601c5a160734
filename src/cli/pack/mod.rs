//! `pack`: joins a game's files to a player, for one platform.

mod arguments;
mod bindgen;
mod content;
mod identity;
mod linux;
mod macos;
mod output;
mod platform;
mod player;
mod serve;
mod web;
mod windows;

use std::path::{Path, PathBuf};
use std::process::Command;

use tickstone_data::Diagnostic;

use super::{engine_source, toolchain};
use crate::app::console::Console;
use crate::game::Game;
use crate::runtime::bundle::{self, Bundle};
use crate::runtime::content::Origin;
use crate::runtime::launch::Launch;
use crate::runtime::session::Session;
pub(super) use arguments::Arguments;
use identity::Identity;
use platform::Platform;
use player::Player;

/// Set for a Rust game that Cargo runs to pack itself, so that it cannot keep starting itself.
const IS_INNER: &str = "TICKSTONE_PACKING";

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let arguments = &arguments;
    let platform = arguments.platform()?;
    // A Rust game packs itself. `tickstone` packs the project that it is given, and in its own source its own game.
    let project = arguments.project.as_deref().unwrap_or(Path::new("."));
    let has_level_on_disk = game.level.as_deref().is_some_and(|level| !game.embeds(level));
    let is_inner = std::env::var_os(IS_INNER).is_some();
    let packs_itself = is_inner || (arguments.project.is_none() && has_level_on_disk) || is_own_package(game, project);
    if !packs_itself && is_rust_project(project) {
        return pack_with_cargo(project, platform, arguments);
    }

    if arguments.features.is_some() && game.is_tickstone_command() {
        return Err(Diagnostic::error("only a Rust project has features").help("leave `--features` out"));
    }

    let launch = if packs_itself { Launch::default() } else { Launch::level(project) };
    let origin = Origin::choose(game, launch.level.as_deref());
    let root: PathBuf = match &origin {
        Origin::Disk { root, .. } => Path::new(".").join(root).components().collect(),
        Origin::Embedded(_) | Origin::Nothing => ".".into(),
        Origin::Url(_) => {
            return Err(Diagnostic::error("a level at a URL cannot be packed").help("name the project's folder"));
        }
    };
    let identity = if packs_itself {
        // `cargo run` says the version.
        Identity::new(&arguments.identity, &game.title(), std::env::var("CARGO_PKG_VERSION").ok(), &[project, &root])?
    } else {
        Identity::new(&arguments.identity, &origin.folder_name().unwrap_or_else(|| "game".to_owned()), None, &[&root])?
    };

    let dist_folder = if packs_itself { project.join("dist") } else { root.join("dist") };
    let default_out = || dist_folder.join(identity.file_name() + platform.suffix());
    let mut out = arguments.out.clone().unwrap_or_else(default_out);
    if platform == Platform::Macos && Platform::of_name(&out).is_none() {
        // Only its name makes a folder an application.
        out = out.with_added_extension("app");
    }
    output::check_replaceable(&out, platform)?;

    // A game with errors should not cost a build.
    let bundle = make_bundle(game, &launch, &root, &identity, arguments, console)?;
    let player = Player::get(platform, arguments, game.is_tickstone_command(), console)?;
    write(&bundle, player, platform, &identity, &out, arguments, console)
}

fn is_rust_project(folder: &Path) -> bool {
    folder.join("Cargo.toml").is_file() && !folder.join("main.scene.json").exists()
}

/// Whether this program is known to be a build of the Cargo package in `folder`.
fn is_own_package(game: &Game, folder: &Path) -> bool {
    let Ok(folder) = folder.canonicalize() else { return false };
    let is_folder = |package: &Path| package.canonicalize().is_ok_and(|package| package == folder);
    let is_run_by_cargo = std::env::var_os("CARGO_MANIFEST_DIR").is_some_and(|package| is_folder(package.as_ref()));
    is_run_by_cargo || (game.is_tickstone_command() && is_folder(engine_source::folder()))
}

fn make_bundle(
    game: &Game,
    launch: &Launch,
    root: &Path,
    identity: &Identity,
    arguments: &Arguments,
    console: &mut Console,
) -> Result<Bundle, Diagnostic> {
    let mut session = Session::start(game, launch)?;
    session.load_local_rows();
    console.drain(&mut session);
    if console.has_errors() {
        return Err(Diagnostic::error("the game has errors, so it was not packed").help("fix the errors above"));
    }

    let origin = &session.setup.origin;
    let is_on_disk = matches!(origin, Origin::Disk { .. }) || game.embedded.is_empty();
    let files = if is_on_disk { content::read_files(&session.sim().service(), root)? } else { game.embedded.clone() };

    // The `tickstone` command's key belongs to its own game. To any other project, it is a developer's tool.
    let is_own_game = !game.is_tickstone_command() || origin.level() == game.level.as_deref();
    let own_key = game.rewind_key.clone().filter(|_| is_own_game || arguments.dev_tools);
    let bundle = Bundle {
        name: identity.name.clone(),
        version: identity.version.clone(),
        level: origin.level().map(str::to_owned),
        files,
        icon: identity.icon(bundle::ICON_SIDE).into_raw(),
        rewind_key: arguments.rewind_key.clone().or(own_key),
        has_dev_tools: arguments.dev_tools,
        has_own_code: !game.is_tickstone_command(),
    };

    // Starting once from the bundle proves that it holds all that the first level needs.
    Session::start(&bundle.apply_to(game), &Launch::default())?;
    Ok(bundle)
}

fn write(
    bundle: &Bundle,
    player: Player,
    platform: Platform,
    identity: &Identity,
    out: &Path,
    arguments: &Arguments,
    console: &mut Console,
) -> Result<(), Diagnostic> {
    let stamp = player.stamp;
    let is_debug = stamp.is_debug() || arguments.debug;
    let sealed = bundle.seal()?;
    let mut notes = Vec::new();
    let mut site = web::Site::new();
    let bytes = match platform {
        Platform::Linux => {
            notes.push(linux::requirement(&player)?);
            linux::write(player, &sealed, out)?
        }
        Platform::Windows => windows::write(player, identity, &sealed, out)?,
        Platform::Macos => macos::write(player, identity, &sealed, out)?,
        Platform::Web => {
            site = web::make(&player, identity, sealed, arguments.page.as_deref(), is_debug, console)?;
            web::write(&site, out)?
        }
    };

    let (files, mebibytes) = (bundle.files.len(), bytes.div_ceil(1 << 20));
    console.note(format!("packed {files} files into {} ({mebibytes} MiB), for {platform}", out.display()));
    for (applies, note) in [
        (is_debug, "this is a debug build, which is large and slow; pack with a release build for players"),
        (!stamp.has_window(), "the player was built without the `window` feature, so this is only a server"),
        (arguments.dev_tools && !stamp.has_inspector(), "this player has no inspector for `--dev-tools` to keep"),
        (platform == Platform::Windows && Platform::of_name(out).is_none(), "Windows needs `.exe` after the name"),
        (cfg!(windows) && matches!(platform, Platform::Linux | Platform::Macos), "its program needs `chmod +x` there"),
    ] {
        if applies {
            notes.push(note.to_owned());
        }
    }
    for note in notes {
        console.note(note);
    }

    if arguments.serve { serve::serve(&site, arguments.port, console) } else { Ok(()) }
}

/// A Rust game's systems are in its own program, so that has to do the packing.
fn pack_with_cargo(project: &Path, platform: Platform, arguments: &Arguments) -> Result<(), Diagnostic> {
    // What is missing should be known before the first build, and not after it.
    let is_player = platform == Platform::OWN && arguments.player.is_none();
    if !is_player && arguments.player.is_none() {
        player::check_tools(platform)?;
    }
    toolchain::check_cargo().map_err(|problem| problem.in_file(project.display()))?;

    let mut cargo = Command::new(toolchain::cargo());
    cargo.arg("run").args(arguments.feature_flag()).current_dir(project).env(IS_INNER, "1");
    // A program that only does the packing may as well be the debug build, which its developer has already.
    if is_player && !arguments.debug {
        cargo.arg("--release");
    }
    cargo.args(["--", "pack"]).args(arguments.passed_on());
    if !cargo.status().is_ok_and(|status| status.success()) {
        let problem = Diagnostic::error("the Rust project did not build or pack").in_file(project.display());
        return Err(problem.help("see the errors above"));
    }
    Ok(())
}
