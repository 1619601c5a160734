//! Runs `tickstone verify --cross-build` on each scene, and prints one table of their hashes beside the golden ones.
//!
//! `cargo test --bench determinism [-- debug release aarch64]` compares them, and
//! `cargo test --bench determinism -- update` rewrites the golden hashes.

#![allow(clippy::print_stdout, reason = "a benchmark prints only its own figures")]

mod scenes;

use std::process::{Command, ExitCode, Stdio};

use scenes::{SCENES, TICKS};
use serde_json::Value as Json;

fn tickstone(subcommand: &str, scene: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickstone"));
    command.arg(subcommand).arg(scenes::level(scene)).args(["--ticks", &TICKS.to_string()]).stderr(Stdio::inherit());
    command
}

fn update_golden_hashes() {
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    let file = folder.path().join("dump.json");
    let mut lines = String::new();
    for scene in SCENES {
        let played = tickstone("run", scene).args(["--headless", "--dump"]).arg(&file).output();
        assert!(played.expect("tickstone starts").status.success(), "{scene} failed, so nothing was written");
        let dump: Json = serde_json::from_slice(&std::fs::read(&file).expect("there is a dump")).expect("it is JSON");
        lines += &format!("{scene} {}\n", dump["hash"].as_str().expect("a dump has a hash"));
    }
    std::fs::write(scenes::golden_file(), &lines).expect("the golden hashes are writable");
    print!("{lines}");
}

/// The scene's rows, and whether it passed. With no rows, the command has printed why.
fn cross_build(scene: &str, builds: &[String]) -> (Vec<Json>, bool) {
    let mut command = tickstone("verify", scene);
    command.args(["--cross-build", "--json"]);
    for build in builds {
        command.args(["--builds", build]);
    }
    let output = command.output().expect("tickstone starts");
    let table: Json = serde_json::from_slice(&output.stdout).unwrap_or_default();
    (table["rows"].as_array().cloned().unwrap_or_default(), output.status.success())
}

fn row_name(row: &Json) -> String {
    let words: Vec<_> = [&row["build"], &row["run"]].into_iter().filter_map(Json::as_str).collect();
    words.join(", ")
}

/// Prints the table, and returns how many of its cells should have the golden hash and do not.
fn print_table(columns: &[Vec<Json>]) -> usize {
    println!("| After {TICKS} ticks | {} |", SCENES.join(" | "));
    println!("|---{}|", "|---".repeat(SCENES.len()));
    println!("| golden | {} |", SCENES.map(scenes::golden).join(" | "));

    let mut mismatches = 0;
    for name in columns[0].iter().map(row_name) {
        let mut cells = Vec::new();
        for (scene, rows) in SCENES.iter().zip(columns) {
            let row = rows.iter().find(|row| row_name(row) == name).unwrap_or(&Json::Null);
            let cell = row["hash"].as_str().or(row["result"].as_str()).unwrap_or("failed");
            if cell == scenes::golden(scene) || cell == "not run" {
                cells.push(cell.to_owned());
            } else {
                cells.push(format!("**{cell}**"));
                mismatches += 1;
            }
        }
        println!("| {name} | {} |", cells.join(" | "));
    }
    mismatches
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if words == ["update"] {
        update_golden_hashes();
        return ExitCode::SUCCESS;
    }

    let mut columns = Vec::new();
    let mut has_passed = true;
    for scene in SCENES {
        let (rows, is_success) = cross_build(scene, &words);
        if rows.is_empty() {
            return ExitCode::FAILURE;
        }
        has_passed &= is_success;
        columns.push(rows);
    }

    let mismatches = print_table(&columns);
    if mismatches > 0 {
        println!("\n{mismatches} hashes, in bold, differ from the golden ones.");
    }
    if has_passed && mismatches == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
