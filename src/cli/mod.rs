//! The command line that every game has.

mod arguments;
mod bench;
mod check;
mod convert;
mod diff;
mod engine_source;
mod inspect;
mod network;
mod new;
mod outputs;
mod pack;
mod replay;
mod run;
mod schema;
mod script_api;
mod verify;
mod view;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::{Parser, Subcommand};
use tickstone_data::Diagnostic;

pub(crate) use arguments::PictureFlags;
#[cfg(feature = "window")]
pub(crate) use arguments::{Lighting, Quality};

use crate::Game;
use crate::bundle::Bundle;
use crate::recording::SIMULATION_REVISION;
use crate::report::Console;

static VERSION: LazyLock<String> =
    LazyLock::new(|| format!("{} (simulation revision {SIMULATION_REVISION})", env!("CARGO_PKG_VERSION")));

/// Plays, records, checks and measures a game. With no command, it plays.
#[derive(Parser)]
#[command(version = VERSION.as_str(), args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Plays a level
    Run(run::Arguments),
    /// Plays a recording and checks its hashes
    Replay(replay::Arguments),
    /// Checks that a level goes alike when repeated, rolled back, and saved and loaded
    Verify(verify::Arguments),
    /// Names the differences between two saves or two recordings
    Diff(diff::Arguments),
    /// Finds mistakes in levels, assemblies and scripts, without running them
    Check(check::Arguments),
    /// Prints all that this game's scripts can call
    ScriptApi(script_api::Arguments),
    /// Writes a voxel world as a VWR file
    Convert(convert::Arguments),
    /// Prints the figures of a model, world, image, sound or font as JSON
    Inspect(inspect::Arguments),
    /// Shows a model or a world, framed and lit
    View(view::Arguments),
    /// Measures each system and script, and snapshots, hashes and rollback
    Bench(bench::Arguments),
    /// Starts a network game, and waits for the others
    Host(network::HostArguments),
    /// Joins a network game
    Join(network::JoinArguments),
    /// Makes a small playable project
    New(new::Arguments),
    /// Makes one program that holds a game and its files, for players
    Pack(pack::Arguments),
    /// Prints the JSON Schema of this game's levels, for an editor's completion
    Schema,
}

/// How a command ended. An error that it has already shown on the [`Console`] fails it too.
type Outcome = Result<(), Diagnostic>;

/// Exits with 0; with 1 for bad content, a divergence or a script's error; and with 2 for bad usage.
pub(crate) fn main(game: &Game, arguments: impl Iterator<Item = OsString>) -> ExitCode {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return ExitCode::from(if usage.use_stderr() { 2 } else { 0 });
        }
    };
    let console = &mut Console::default();
    let game = &match Bundle::carried() {
        Ok(bundle) => bundle.map_or_else(|| game.clone(), |bundle| bundle.played_by(game)),
        Err(damage) => {
            console.report(damage);
            return ExitCode::FAILURE;
        }
    };
    let outcome = match cli.command.unwrap_or(Command::Run(run::Arguments { level: None, flags: cli.run })) {
        Command::Run(arguments) => run::main(game, arguments, console),
        Command::Replay(arguments) => replay::main(game, arguments, console),
        Command::Verify(arguments) => verify::main(game, arguments, console),
        Command::Diff(arguments) => diff::main(game, arguments, console),
        Command::Check(arguments) => check::main(game, arguments, console),
        Command::ScriptApi(arguments) => script_api::main(game, arguments, console),
        Command::Convert(arguments) => convert::main(arguments, console),
        Command::Inspect(arguments) => inspect::main(arguments, console),
        Command::View(arguments) => view::main(arguments, console),
        Command::Bench(arguments) => bench::main(game, arguments, console),
        Command::Host(arguments) => network::host(game, arguments, console),
        Command::Join(arguments) => network::join(game, arguments, console),
        Command::New(arguments) => new::main(arguments, console),
        Command::Pack(arguments) => pack::main(game, arguments, console),
        Command::Schema => schema::main(game, console),
    };
    let failed = outcome.map_err(|problem| console.report(problem)).is_err();
    if failed || console.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
