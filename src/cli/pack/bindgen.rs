//! wasm-bindgen, which makes what Cargo has built into files that a page can load.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tickstone_data::Diagnostic;

use super::player::Player;
use crate::app::console::Console;
use crate::cli::toolchain;

/// The library leaves `{"schema_version":"…","version":"0.2.1 (commit)"}` in a program, for the tool to read.
const VERSION_RECORD: &[u8] = b"{\"schema_version\":\"";

/// Writes `player.js` and `player_bg.wasm` into `folder`.
pub(super) fn run(player: &Player, keeps_names: bool, folder: &Path, console: &Console) -> Result<(), Diagnostic> {
    let Some(version) = library_version(&player.bytes) else {
        let problem = Diagnostic::error("this is not the `.wasm` that Cargo built").in_file(player.path.display());
        return Err(problem.help("if it is from a packed page, give `--player` that page's folder"));
    };
    let mut command = Command::new(find_or_install(&version, console)?);
    command.args(["--target", "web", "--no-typescript", "--out-name", "player"]);
    if !keeps_names {
        command.args(["--remove-name-section", "--remove-producers-section"]);
    }
    command.arg("--out-dir").arg(folder).arg("--").arg(&player.path);

    if !command.stdin(Stdio::null()).status().is_ok_and(|status| status.success()) {
        return Err(Diagnostic::error("wasm-bindgen failed")
            .in_file(player.path.display())
            .help("see its errors above"));
    }
    Ok(())
}

fn library_version(wasm: &[u8]) -> Option<String> {
    let start = wasm.windows(VERSION_RECORD.len()).rposition(|bytes| bytes == VERSION_RECORD)?;
    let record: serde_json::Value = serde_json::Deserializer::from_slice(&wasm[start..]).into_iter().next()?.ok()?;
    let version = record["version"].as_str()?.split(' ').next()?;
    // It becomes a folder's name and an argument.
    version.split('.').all(|number| number.parse::<u32>().is_ok()).then(|| version.to_owned())
}

/// The tool reads only what the library of its own version has written.
fn find_or_install(version: &str, console: &Console) -> Result<PathBuf, Diagnostic> {
    let on_path = PathBuf::from("wasm-bindgen");
    if has_version(&on_path, version) {
        return Ok(on_path);
    }

    let missing = || {
        let problem = Diagnostic::error(format!("wasm-bindgen {version} is not installed"));
        problem.help(format!("run `cargo install wasm-bindgen-cli --version {version}`"))
    };
    let root = toolchain::cache_folder().ok_or_else(missing)?.join(format!("wasm-bindgen-{version}"));
    let kept = root.join("bin/wasm-bindgen");
    if has_version(&kept, version) {
        return Ok(kept);
    }

    toolchain::check_cargo().map_err(|problem| missing().and(problem))?;
    console.note(format!("installing wasm-bindgen {version} into {}, once", root.display()));
    let mut install = Command::new(toolchain::cargo());
    install.args(["install", "wasm-bindgen-cli", "--version", version, "--bin", "wasm-bindgen", "--root"]).arg(&root);
    if !install.stdin(Stdio::null()).status().is_ok_and(|status| status.success()) {
        return Err(missing().note("Cargo could not install it; see the errors above"));
    }
    Ok(kept)
}

fn has_version(tool: &Path, version: &str) -> bool {
    let Ok(output) = Command::new(tool).arg("--version").output() else { return false };
    String::from_utf8_lossy(&output.stdout).split_whitespace().nth(1) == Some(version)
}
