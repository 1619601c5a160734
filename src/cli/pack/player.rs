//! The player: the program that a game is packed with. It is this one, one that was given, or one that Cargo builds.

use std::path::{Path, PathBuf};

use tickstone_data::Diagnostic;

use super::arguments::Arguments;
use super::platform::Platform;
use crate::app::console::Console;
use crate::cli::toolchain::{self, Package, Target};
use crate::runtime::read_file::read_file;
use crate::runtime::stamp::{GamePlace, Stamp};

const MAX_BYTES: u64 = 2 << 30;
/// A browser's player has only the stack that it is linked with, and scripts may recurse deeply.
const WEB_STACK: &str = "link-arg=-zstack-size=16777216";
const WEB_SETTINGS: &str = include_str!("web_build.toml");
/// With this set, the `tickstone` command is built without the files of its own game.
const BARE_PLAYER: &str = "TICKSTONE_BARE_PLAYER";
/// The player in a page's folder.
pub(super) const WASM_FILE: &str = "player_bg.wasm";

pub(super) struct Player {
    /// What `--player` named, or where it was found.
    pub(super) path: PathBuf,
    pub(super) bytes: Vec<u8>,
    pub(super) stamp: Stamp,
}

impl Player {
    /// `is_engine` says that this program is the `tickstone` command, and not a Rust game.
    pub(super) fn get(
        platform: Platform,
        arguments: &Arguments,
        is_engine: bool,
        console: &Console,
    ) -> Result<Self, Diagnostic> {
        if let Some(given) = &arguments.player {
            return Self::read(given, platform);
        }
        let own = std::env::current_exe()
            .map_err(|error| Diagnostic::error(format!("cannot find this program's file: {error}")))?;
        if platform == Platform::OWN {
            return Self::read(&own, platform);
        }

        let mut variables = check_tools(platform)?;
        variables.push((BARE_PLAYER.to_owned(), "1".to_owned()));
        let package = if is_engine { Package::of_player() } else { Package::of_game(&own) };
        let package = package.map_err(|problem| problem.note("`--player` takes a player that is built already"))?;

        let settings = tempfile::Builder::new().suffix(".toml").tempfile().map_err(no_temporary_file)?;
        let settings_flag = format!("--config={}", settings.path().display());
        let feature_flag = arguments.feature_flag();
        let mut flags = Vec::from_iter(feature_flag.as_deref());
        let mut rustc_flags = Vec::new();
        if platform == Platform::Web {
            std::fs::write(&settings, WEB_SETTINGS).map_err(no_temporary_file)?;
            flags.push(settings_flag.as_str());
            rustc_flags.extend(["-C", WEB_STACK]);
        }
        flags.extend(["--target", platform.rust_target()]);
        if !arguments.debug {
            flags.push("--release");
        }

        console.note(format!("building the player for {platform}; Cargo keeps it, so only the first time is slow"));
        let file = package.build_with(&flags, &rustc_flags, &variables)?;
        Self::read(&file, platform)
    }

    fn read(path: &Path, platform: Platform) -> Result<Self, Diagnostic> {
        let refused = |reason: String| {
            let help = match platform {
                Platform::Web => "give the `.wasm` that Cargo built, or a folder that `pack` wrote".to_owned(),
                _ => format!("give a build of this same program for {platform}"),
            };
            Diagnostic::error(reason)
                .in_file(path.display())
                .help(format!("{help}; with no `--player`, Cargo makes one"))
        };
        let file = if path.is_dir() { program_in(path) } else { path.to_owned() };
        if path.is_dir() && !file.is_file() {
            return Err(refused("this folder is not a player".to_owned()));
        }

        let mut bytes = read_file(&file, "player", MAX_BYTES)?;
        match Platform::of_program(&bytes) {
            Some(found) if found == platform => {}
            Some(found) => return Err(refused(format!("this player is for {found}, and not for {platform}"))),
            None => return Err(refused("this is not a program".to_owned())),
        }
        let Some(&(_, stamp)) = Stamp::find_all(&bytes).first() else {
            return Err(refused("this program is not a player of this version of Tickstone".to_owned()));
        };
        let [theirs, ours] = [stamp, Stamp::of_this_program()].map(|stamp| stamp.engine());
        if theirs != ours {
            return Err(refused(format!("this player has Tickstone {theirs}, and this program {ours}")));
        }

        // A packed game can serve as a player, without the game that it has.
        if let Some(GamePlace::Inside { start, .. }) = stamp.game_place() {
            bytes.truncate(start.try_into().unwrap_or(usize::MAX));
        }
        Ok(Self { path: path.to_owned(), bytes, stamp })
    }
}

/// The player in an app's folder, or else in a page's.
fn program_in(folder: &Path) -> PathBuf {
    match folder.join("Contents/MacOS").read_dir().into_iter().flatten().flatten().next() {
        Some(program) => program.path(),
        None => folder.join(WASM_FILE),
    }
}

fn no_temporary_file(error: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write a temporary file: {error}"))
}

/// Fails with what to install, unless Cargo can build for `platform`. Returns the variables that it needs for that.
pub(super) fn check_tools(platform: Platform) -> Result<Vec<(String, String)>, Diagnostic> {
    let explained = |problem: Diagnostic| {
        problem.note(format!("it is needed to build the player for {platform}, unless `--player` gives one"))
    };
    toolchain::check_cargo().map_err(explained)?;

    // Report both at once, so that one round of installing is enough.
    let target = Target(platform.rust_target());
    match (target.check_installed().map_err(explained), target.linker_variable().map_err(explained)) {
        (Ok(()), Ok(linker)) => Ok(Vec::from_iter(linker)),
        (Err(first), Err(second)) => Err(first.and(second)),
        (Err(problem), _) | (_, Err(problem)) => Err(problem),
    }
}
