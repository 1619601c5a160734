//! `verify --cross-build`: plays a game in every build of it that this machine can make and run.

mod table;

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use clap::Args;
use tickstone_data::{Diagnostic, suggestion};
use tickstone_script::Mode;
use tickstone_sim::Output;

use super::engine_source;
use super::toolchain::{self, DEBUG, Package, RELEASE};
use crate::app::console::Console;
use crate::app::verify::progress_bar;
use crate::game::Game;
use crate::runtime::input_list::InputList;
use crate::runtime::launch::Launch;
use crate::runtime::session::Session;
use crate::runtime::verify::{Call, CrossBuild, Program, RunMode, RunResult};
use table::{Row, Table};

#[derive(Args)]
#[command(next_help_heading = "Other builds")]
#[group(id = "other builds")]
pub(super) struct Flags {
    /// Makes the debug and release builds and one for each installed target, plays each, and prints a table of hashes
    #[arg(long, conflicts_with_all = ["one_process", "save_every"])]
    pub(super) cross_build: bool,
    /// Only these builds, which must all run: debug, release, or a target or the start of its name
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "cross_build")]
    builds: Vec<String>,
    /// Prints the table as JSON
    #[arg(long, requires = "cross_build")]
    json: bool,
}

/// What every build plays.
pub(super) struct Play {
    pub(super) launch: Launch,
    pub(super) input: InputList,
    pub(super) ticks: u64,
    pub(super) rollback: u16,
}

/// Returns the last hash of this program's own run.
pub(super) fn main(
    game: &Game,
    call: &Call,
    play: Play,
    flags: &Flags,
    console: &mut Console,
) -> Result<u64, Diagnostic> {
    let Play { mut launch, input, ticks, rollback } = play;
    if game.is_tickstone_command() && launch.level.is_none() && launch.save.is_none() && is_rhai_project(Path::new("."))
    {
        launch.level = Some(".".to_owned());
    }
    // A level that does not load should not cost a build.
    Session::start(game, &launch)?;

    let own_program = Program::running()?;
    let own_profile = toolchain::own_profile(&own_program.file);
    let builds = make_builds(game, &own_program, &flags.builds, console)?;

    let other_scripts = match launch.scripts.unwrap_or(game.script_settings.mode) {
        Mode::Plain => Mode::Fast,
        _ => Mode::Plain,
    };
    let runs = choose_runs(&builds, other_scripts, rollback.into());
    let programs: Vec<_> = runs.iter().map(|&(_, program, mode)| (program, mode)).collect();
    // Standard output is for the table, so what the game prints is dropped.
    let mut on_output = |output| {
        if let Output::Diagnostic(problem) = output {
            console.report(problem);
        }
    };
    let cross_build = CrossBuild { game, launch: &launch, input: &input, ticks, runs: &programs };
    let (hash, results) = cross_build.play(call, &mut on_output, &mut progress_bar())?;

    let mut rows = Vec::new();
    for (&(build, _, mode), result) in runs.iter().zip(results) {
        rows.push(Row { build: build.to_owned(), mode: Some(mode), result });
    }
    for (build, program) in builds {
        if let Err(reason) = program {
            rows.push(Row { build, mode: None, result: RunResult::NotRun(reason) });
        }
    }

    let table = Table { ticks, reference: own_profile, hash, rows };
    if flags.json {
        console.print_lines(format!("{:#}", table.to_json()));
    } else {
        table.print(console);
    }
    table.report_problems(!flags.builds.is_empty(), console);
    Ok(hash)
}

/// A build's name, and its program or the reason that there is none.
type Build = (String, Result<Program, Diagnostic>);

/// Makes the builds that are `named`, or else all.
fn make_builds(game: &Game, own: &Program, named: &[String], console: &Console) -> Result<Vec<Build>, Diagnostic> {
    let known = [vec![DEBUG.to_owned(), RELEASE.to_owned()], toolchain::installed_targets()].concat();
    for name in named {
        if !known.iter().any(|build| build.starts_with(name)) || name.is_empty() {
            let problem = Diagnostic::error(format!("there is no build \"{name}\""));
            let problem = problem.note("`rustup target add` installs another target");
            return Err(problem.help(suggestion(name, "builds", &known)));
        }
    }
    if named.is_empty() && known.len() == 2 {
        console.note("no other Rust target is installed; to compare processors, `rustup target add` one");
    }

    let mut builds = Vec::new();
    for build in known {
        if !named.is_empty() && !named.iter().any(|name| build.starts_with(name)) {
            continue;
        }
        let program = if build == toolchain::own_profile(&own.file) {
            Ok(own.clone())
        } else {
            let package = if game.is_tickstone_command() { Package::of_engine() } else { Package::of_game(&own.file) };
            package.and_then(|package| package.build(&build))
        };
        builds.push((build, program));
    }
    Ok(builds)
}

/// The slow ways to play are left to the release build. If there is none, the first build tries the other script mode.
fn choose_runs(builds: &[Build], other_scripts: Mode, rollback: usize) -> Vec<(&str, &Program, RunMode)> {
    let made: Vec<_> =
        builds.iter().filter_map(|(name, program)| Some((name.as_str(), program.as_ref().ok()?))).collect();
    let has_release = made.iter().any(|(name, _)| *name == RELEASE);

    let mut runs = Vec::new();
    for (index, (name, program)) in made.into_iter().enumerate() {
        let mut modes = vec![RunMode::Threads(1), RunMode::Threads(4), RunMode::Resumed];
        if name == RELEASE || (!has_release && index == 0) {
            modes.push(RunMode::Scripts(other_scripts));
        }
        if name == RELEASE && rollback > 0 {
            modes.push(RunMode::Rollback(rollback));
        }
        runs.extend(modes.into_iter().map(|mode| (name, program, mode)));
    }
    runs
}

fn is_rhai_project(folder: &Path) -> bool {
    folder.join("main.scene.json").is_file()
}

/// The Cargo project that `tickstone` has been pointed at, if it has. Its systems are in its own program.
pub(super) fn rust_project<'a>(game: &Game, level: Option<&'a str>) -> Option<&'a Path> {
    let folder = Path::new(level.unwrap_or("."));
    let is_engine = folder.canonicalize().ok() == engine_source::folder().canonicalize().ok();
    let has_own_code = folder.join("Cargo.toml").is_file() && (!is_rhai_project(folder) || folder.join("src").is_dir());
    (game.is_tickstone_command() && has_own_code && !is_engine).then_some(folder)
}

/// Has a Rust project's own program make the table. `arguments` are those that say what to play.
pub(super) fn run_in_project(project: &Path, arguments: Vec<OsString>, flags: &Flags) -> Result<(), Diagnostic> {
    let mut cargo = Command::new(toolchain::cargo());
    cargo.args(["run", "--", "verify", "--cross-build"]).args(arguments).current_dir(project);
    for build in &flags.builds {
        cargo.args(["--builds", build]);
    }
    if flags.json {
        cargo.arg("--json");
    }

    let problem = match cargo.status() {
        Ok(status) if status.success() => return Ok(()),
        Ok(_) => Diagnostic::error("the Rust project did not build, or did not pass").help("see the errors above"),
        Err(error) => Diagnostic::error(format!("cannot start cargo: {error}")).help("install Rust"),
    };
    Err(problem.in_file(project.display()))
}
