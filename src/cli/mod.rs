//! The command line that every game has.

mod arguments;
mod bench;
mod check;
mod convert;
mod cross_build;
mod diff;
mod engine_source;
mod fault_flags;
mod file_kind;
mod inspect;
mod network;
mod new;
mod outputs;
mod pack;
mod replay;
mod run;
mod schema;
mod script_api;
mod together;
mod toolchain;
mod verify;
mod view;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::{Parser, Subcommand};
use tickstone_data::Diagnostic;
use tickstone_platform::process;

use crate::app::console::Console;
use crate::app::{alert, crash};
use crate::game::Game;
use crate::runtime::SIMULATION_REVISION;
use crate::runtime::bundle::Bundle;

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
    /// Checks that a level is deterministic when repeated, rolled back, saved and loaded, and run in fresh processes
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
    /// Runs a network game with no player or window of its own, which others join at any time
    Serve(network::ServeArguments),
    /// Runs a network game and plays in it
    Host(network::HostArguments),
    /// Joins a network game
    Join(network::JoinArguments),
    /// Hosts a network game, and opens each of its other players on this machine too
    Together(network::HostArguments),
    /// Makes a small playable project
    New(new::Arguments),
    /// Makes a game ready for its players: on Linux, Windows, macOS or the web
    Pack(pack::Arguments),
    /// Prints the JSON Schema of this game's levels, for an editor's completion
    Schema,
}

impl Game {
    /// Does what the command line says, which with no arguments is to play in a window.
    pub fn run(self) -> ExitCode {
        process::run(|| main(&self, process::command_line()))
    }

    /// Like [`run`](Self::run), with these arguments in place of those after the program's name.
    pub fn run_with<S: Into<OsString>>(self, arguments: impl IntoIterator<Item = S>) -> ExitCode {
        let mut command_line = vec![OsString::from(self.title())];
        for argument in arguments {
            command_line.push(argument.into());
        }
        process::run(|| main(&self, command_line))
    }
}

/// Exits with 0; with 1 for bad content, a divergence, a script's error or lost output; and with 2 for bad usage.
fn main(game: &Game, command_line: Vec<OsString>) -> ExitCode {
    let mut console = Console::default();
    let bundle = Bundle::of_this_program();
    if !matches!(bundle, Ok(None)) {
        alert::attach_terminal();
        if !command_line.iter().any(|word| word == "--headless") {
            console.alert_title = Some(if let Ok(Some(bundle)) = &bundle { bundle.name.clone() } else { game.title() });
        }
    }

    let cli = match Cli::try_parse_from(command_line) {
        Ok(cli) => cli,
        Err(usage) if usage.use_stderr() => {
            console.note_lines(usage.to_string().trim_end());
            console.alert(usage);
            return ExitCode::from(2);
        }
        // clap also comes here for `--help` and `--version`.
        Err(answer) => {
            console.print_lines(answer.to_string().trim_end());
            return exit_status(&console);
        }
    };
    let command = cli.command.unwrap_or(Command::Run(run::Arguments { level: None, flags: cli.run }));

    // A command fails if it returns an error, and also if it has shown one on the way.
    let result = match bundle {
        Ok(Some(bundle)) => run_packed(game, &bundle, command, &mut console),
        Ok(None) => run_command(game, command, &mut console),
        Err(lost) => Err(lost),
    };
    if let Err(problem) = result {
        console.report(problem.clone());
        console.alert(problem);
        return ExitCode::FAILURE;
    }
    exit_status(&console)
}

fn exit_status(console: &Console) -> ExitCode {
    if console.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// A program that `pack` wrote plays the game that it carries, in place of `players_own`.
fn run_packed(players_own: &Game, bundle: &Bundle, command: Command, console: &mut Console) -> Result<(), Diagnostic> {
    bundle.check_player(players_own)?;
    let game = &bundle.apply_to(players_own);
    if !matches!(command, Command::Run(_) | Command::Host(_) | Command::Join(_)) {
        console.alert_title = None;
    }
    match command {
        Command::Run(_) | Command::Host(_) | Command::Join(_) | Command::Serve(_) | Command::Together(_) => {
            crash::guard(game, &bundle.version, console, |console| run_command(game, command, console))
        }
        Command::Pack(_) => run_command(players_own, command, console),
        _ => run_command(game, command, console),
    }
}

fn run_command(game: &Game, command: Command, console: &mut Console) -> Result<(), Diagnostic> {
    match command {
        Command::Run(arguments) => run::main(game, arguments, console),
        Command::Replay(arguments) => replay::main(game, arguments, console),
        Command::Bench(arguments) => bench::main(game, arguments, console),
        Command::Join(arguments) => network::join(game, arguments, console),
        // This also keeps the other commands out of the download.
        _ if cfg!(target_family = "wasm") => Err(Diagnostic::error("a browser can only run, replay, bench and join")),
        Command::Verify(arguments) => verify::main(game, arguments, console),
        Command::Diff(arguments) => diff::main(game, arguments, console),
        Command::Check(arguments) => check::main(game, arguments, console),
        Command::ScriptApi(arguments) => script_api::main(game, arguments, console),
        Command::Convert(arguments) => convert::main(arguments, console),
        Command::Inspect(arguments) => inspect::main(arguments, console),
        Command::View(arguments) => view::main(arguments, console),
        Command::Serve(arguments) => network::serve(game, arguments, console),
        Command::Together(arguments) => together::main(game, arguments, console),
        Command::Host(arguments) => network::host(game, arguments, console),
        Command::New(arguments) => new::main(arguments, console),
        Command::Pack(arguments) => pack::main(game, arguments, console),
        Command::Schema => {
            console.print_lines(schema::level_schema(game));
            Ok(())
        }
    }
}
