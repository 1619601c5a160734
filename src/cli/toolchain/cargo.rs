//! Making other builds of the running program, with Cargo.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tickstone_data::{Diagnostic, write_atomically};

use super::targets::{Runner, Target, first_installed};
use crate::cli::engine_source::{self, EngineSource};
use crate::runtime::verify::Program;

pub(crate) const DEBUG: &str = "debug";
pub(crate) const RELEASE: &str = "release";
const INSTALL_RUST: &str = "install Rust, as https://rustup.rs describes";

/// The Cargo that started this program, if one did.
pub(crate) fn cargo() -> OsString {
    env::var_os("CARGO").unwrap_or_else(|| "cargo".into())
}

/// Fails, and says what to install, if there is no Cargo.
pub(crate) fn check_cargo() -> Result<(), Diagnostic> {
    if env::var_os("CARGO").is_none() && first_installed(&["cargo"]).is_none() {
        return Err(Diagnostic::error("Cargo is not installed").help(INSTALL_RUST));
    }
    Ok(())
}

/// Where builds and tools are kept that belong to no project.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    match env::var_os("TICKSTONE_CACHE") {
        Some(folder) if !folder.is_empty() => Some(folder.into()),
        _ => Some(dirs::cache_dir()?.join("tickstone")),
    }
}

/// [`DEBUG`] or [`RELEASE`]. A game's debug build may turn the engine's assertions off, so Cargo's folder tells better.
pub(crate) fn own_profile(program: &Path) -> &'static str {
    for folder in program.ancestors().skip(1).take(2) {
        if let Some(profile) = [DEBUG, RELEASE].into_iter().find(|profile| folder.ends_with(profile)) {
            return profile;
        }
    }
    if cfg!(debug_assertions) { DEBUG } else { RELEASE }
}

/// The arguments with which Cargo builds one program.
pub(crate) struct Package {
    selection: Vec<OsString>,
}

impl Package {
    /// A Rust game's own program, in the package that Cargo names, or else the nearest to its file or to this folder.
    pub(crate) fn of_game(program: &Path) -> Result<Self, Diagnostic> {
        let named = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
        let working_folder = env::current_dir().unwrap_or_default();
        let folders = named.as_deref().into_iter().chain(program.ancestors()).chain(working_folder.ancestors());
        let Some(manifest) = folders.map(|folder| folder.join("Cargo.toml")).find(|manifest| manifest.is_file()) else {
            let problem = Diagnostic::error("this program's Cargo.toml was not found");
            return Err(problem.help("start it with `cargo run` in the game's folder"));
        };

        let is_example = program.parent().is_some_and(|folder| folder.ends_with("examples"));
        let kind = if is_example { "--example" } else { "--bin" };
        let name = program.file_stem().unwrap_or_default();
        Ok(Self { selection: vec!["--manifest-path".into(), manifest.into(), kind.into(), name.into()] })
    }

    /// The `tickstone` command, from the source that it was built from. It is the server build, which is the quickest
    /// to make, and shows that no hash depends on a cargo feature.
    pub(crate) fn of_engine() -> Result<Self, Diagnostic> {
        Self::of_command(&["--no-default-features"], None, "determinism", "builds")
    }

    /// The whole `tickstone` command, as the player of a game that has no Rust.
    pub(crate) fn of_player() -> Result<Self, Diagnostic> {
        let chosen = env::var_os("CARGO_TARGET_DIR").filter(|folder| !folder.is_empty());
        Self::of_command(&[], chosen.map(PathBuf::from), "players", "players")
    }

    /// It is built in `chosen`, or else in one of the folders with the other two names.
    fn of_command(
        features: &[&str],
        chosen: Option<PathBuf>,
        in_target: &str,
        in_cache: &str,
    ) -> Result<Self, Diagnostic> {
        let source = engine_source::folder();
        let manifest = source.join("Cargo.toml");
        if !manifest.is_file() {
            let problem = Diagnostic::error(format!("the engine's source is no longer in {}", source.display()));
            return Err(problem.help("install the command again with `cargo install`"));
        }

        // A package that Cargo has unpacked has no `target` folder, and must be left as it is.
        let target_folder = match (chosen, cache_folder()) {
            (Some(chosen), _) => chosen,
            (None, Some(cache)) if !source.join("target").is_dir() => cache.join(in_cache),
            _ => source.join("target").join(in_target),
        };
        let mut selection = Vec::from(["-p", "tickstone", "--bin", "tickstone"].map(OsString::from));
        selection.extend(features.iter().map(OsString::from));
        selection.extend([
            "--manifest-path".into(),
            manifest.into(),
            "--target-dir".into(),
            target_folder.clone().into(),
        ]);

        let patches = EngineSource::of_this_program().patches;
        if patches.is_empty() {
            selection.push("--locked".into());
        } else {
            let file = target_folder.join("patches.toml");
            write_atomically(&file, patches.as_bytes())?;
            selection.extend(["--config".into(), file.into()]);
        }
        Ok(Self { selection })
    }

    /// Makes the build that is named [`DEBUG`], [`RELEASE`] or for a target. Cargo shows its progress and its errors.
    pub(crate) fn build(&self, name: &str) -> Result<Program, Diagnostic> {
        let mut arguments = self.selection.clone();
        let mut variables = Vec::new();
        let mut runner = Runner::Prefix(Vec::new());
        match name {
            DEBUG => {}
            RELEASE => arguments.push("--release".into()),
            target => {
                // A build takes minutes, so first see that it could be run.
                runner = Target(target).runner()?;
                variables.extend(Target(target).linker_variable()?);
                arguments.extend(["--target".into(), target.into()]);
            }
        }

        let file = compile(&arguments, &[], &variables)?;
        let command_line = match runner {
            Runner::Prefix(words) => words.into_iter().map(OsString::from).chain([file.clone().into()]).collect(),
            Runner::Cargo => [vec![cargo(), "run".into(), "--quiet".into()], arguments, vec!["--".into()]].concat(),
        };
        Ok(Program { file, command_line, variables })
    }

    /// Builds it with these flags for Cargo and for the program's own crate, and returns its file.
    pub(crate) fn build_with(
        &self,
        flags: &[&str],
        rustc_flags: &[&str],
        variables: &[(String, String)],
    ) -> Result<PathBuf, Diagnostic> {
        let mut arguments = self.selection.clone();
        arguments.extend(flags.iter().map(OsString::from));
        compile(&arguments, rustc_flags, variables)
    }
}

/// Returns the program's file.
fn compile(
    arguments: &[OsString],
    rustc_flags: &[&str],
    variables: &[(String, String)],
) -> Result<PathBuf, Diagnostic> {
    let mut build = Command::new(cargo());
    build.arg(if rustc_flags.is_empty() { "build" } else { "rustc" });
    build.arg("--message-format=json-render-diagnostics").args(arguments).envs(variables.to_vec());
    if !rustc_flags.is_empty() {
        build.arg("--").args(rustc_flags);
    }
    let output = build
        .stdin(Stdio::null())
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| Diagnostic::error(format!("cannot start cargo: {error}")).help(INSTALL_RUST))?;

    // The program is the last thing to be built.
    let mut file = None;
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        if let Ok(message) = serde_json::from_str::<serde_json::Value>(line)
            && let Some(executable) = message["executable"].as_str()
        {
            file = Some(PathBuf::from(executable));
        }
    }
    match file {
        Some(file) if output.status.success() => Ok(file),
        _ => Err(Diagnostic::error("it did not build").help("see Cargo's errors above")),
    }
}
