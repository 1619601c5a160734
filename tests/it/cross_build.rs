//! `verify --cross-build`, with stand-ins for Cargo, rustc and the emulators, as a real build takes minutes.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command as Process;
use std::{env, fs, thread};

use serde_json::Value as Json;
use tickstone::prelude::*;

use crate::support::{CommandResult, Project, assert_says, run_command};

const TICKSTONE: &str = env!("CARGO_BIN_EXE_tickstone");

fn write_script(project: &Project, file: &str, body: &str) {
    project.write(file, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(project.path(file), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Gives the project a toolchain with these targets, in which every build is `program` with `OTHER_BUILD` set.
/// The calls of its tools are listed in `calls.txt`.
fn add_toolchain(project: &Project, program: &Path, targets: &[&str]) {
    let root = project.root().display();
    for target in targets.iter().chain(&["host"]) {
        project.write(&format!("sysroot/lib/rustlib/{target}/lib/std"), "");
    }
    write_script(
        project,
        "tools/rustc",
        &format!("if [ $2 = sysroot ]; then echo '{root}/sysroot'; else echo host; fi"),
    );

    let built = format!("built/{}", program.file_name().unwrap().display());
    write_script(project, &built, &format!("OTHER_BUILD=1 exec '{}' \"$@\"", program.display()));
    let cargo = format!(
        r#"echo "cargo $*" >>'{root}/calls.txt'
        if [ $1 = build ]; then echo '{{"executable": "{root}/{built}"}}'; exit; fi
        while [ "$1" != -- ]; do shift; done; shift; exec '{root}/{built}' "$@""#
    );
    write_script(project, "tools/cargo", &cargo);
}

fn run_with_toolchain(project: &Project, command: &mut Process) -> CommandResult {
    for variable in ["CARGO", "RUSTC", "CARGO_HOME"] {
        command.env_remove(variable);
    }
    run_command(command.env("PATH", project.path("tools")).env("HOME", project.root()))
}

fn tickstone(project: &Project, arguments: &str) -> CommandResult {
    run_with_toolchain(project, &mut project.command(arguments))
}

/// Each row as `BUILD, RUN: RESULT`.
fn rows(table: &Json) -> Vec<String> {
    let text = |field: &Json| field.as_str().unwrap_or("-").to_owned();
    let rows = table["rows"].as_array().unwrap().iter();
    rows.map(|row| format!("{}, {}: {}", text(&row["build"]), text(&row["run"]), text(&row["result"]))).collect()
}

#[test]
#[cfg(debug_assertions)]
fn a_rhai_project_has_the_hash_of_a_plain_run_in_every_row() {
    let project = Project::playable();
    add_toolchain(&project, Path::new(TICKSTONE), &[]);
    let hash = project.dump("run main.scene.json --ticks 40 --input input.json --seed 3")["hash"].clone();

    let result = tickstone(&project, "verify --cross-build --json --ticks 40 --input input.json --seed 3").succeeds();
    let table: Json = serde_json::from_str(&result.stdout).unwrap();
    let expected = [
        "debug, 1 thread: same",
        "debug, 4 threads: same",
        "debug, resumed from a save: same",
        "release, 1 thread: same",
        "release, 4 threads: same",
        "release, resumed from a save: same",
        "release, plain scripts: same",
        "release, rolled back by 8 on every tick: same",
    ];
    assert_eq!(rows(&table), expected);
    assert_eq!([&table["hash"], &table["rows"][7]["hash"]], [&hash, &hash]);
    assert_says(project.read_text("calls.txt"), &["--bin tickstone --no-default-features", "--release"]);
}

#[test]
#[cfg(target_os = "linux")]
fn other_targets_run_under_an_emulator_or_a_runner_or_say_what_they_need() {
    let project = Project::playable().with(".cargo/config.toml", "[target.wasm32-wasip1]\nrunner = 'wasmtime'");
    let targets = ["riscv64gc-unknown-linux-gnu", "s390x-unknown-linux-gnu", "wasm32-wasip1", "x86_64-pc-windows-gnu"];
    add_toolchain(&project, Path::new(TICKSTONE), &targets);
    write_script(&project, "tools/qemu-riscv64", "echo \"qemu $*\" >>calls.txt; shift 2; exec \"$@\"");
    write_script(&project, "tools/riscv64-linux-gnu-gcc", "");
    write_script(&project, "tools/wine", "");

    let result = tickstone(&project, "verify --cross-build --ticks 2 --builds riscv,s390x,wasm,x86_64-pc").fails();
    let same_hash = result.stdout.lines().nth(2).unwrap().split('|').nth(2).unwrap();
    for (row, cell) in [
        ("riscv64gc-unknown-linux-gnu, resumed from a save", same_hash),
        ("wasm32-wasip1, 4 threads", same_hash),
        ("s390x-unknown-linux-gnu", "not run: qemu-s390x is not installed"),
        ("x86_64-pc-windows-gnu", "not run: x86_64-w64-mingw32-gcc is not installed"),
    ] {
        assert!(result.stdout.lines().any(|line| line.contains(row) && line.contains(cell)), "{}", result.stdout);
    }
    result.says(&["install qemu-user", "install gcc-mingw-w64"]);
    let calls = project.read_text("calls.txt");
    assert_says(&calls, &["qemu -L /usr/riscv64-linux-gnu", "cargo run", "--target wasm32-wasip1 -- verify"]);
    assert!(!calls.contains("--target s390x"), "a build that cannot be run is not made");

    tickstone(&project, "verify --cross-build --builds relase").fails().says(&["no build \"relase\"", "release"]);
}

#[test]
fn a_build_that_cannot_be_made_fails_the_command_only_if_it_was_named() {
    let project = Project::playable();
    add_toolchain(&project, Path::new(TICKSTONE), &[]);
    write_script(&project, "tools/cargo", "echo 'no linker' >&2; exit 101");
    let words = ["not run: it did not build", "no linker", "plain scripts"];
    tickstone(&project, "verify --cross-build --ticks 1").succeeds().says(&words);
    tickstone(&project, "verify --cross-build --ticks 1 --builds debug,release").fails().says(&words);
}

#[test]
fn a_rust_project_is_handed_to_its_own_program() {
    let project = Project::new().with("game/Cargo.toml", "").with("in.json", "[]");
    write_script(&project, "tools/cargo", "echo \"$PWD: $*\"");
    let arguments = "verify game --cross-build --json --builds release --ticks 5 --input in.json --scripts plain";
    let input = project.path("in.json").canonicalize().unwrap();
    tickstone(&project, arguments).succeeds().says(&[
        "/game: run -- verify --cross-build --ticks=5 --rollback=8 --seed=0 --scripts=plain",
        &format!("--input {} --builds release --json", input.display()),
    ]);
}

/// This test's program stands for a Rust game's, whose other build has other rules.
#[test]
#[cfg(debug_assertions)]
fn a_build_that_differs_is_named_with_its_tick_field_and_system() {
    const IS_GAME: &str = "TICKSTONE_TEST_IS_GAME";
    fn score(sim: &mut Sim) {
        let is_odd = sim.time.tick == 6 && env::var_os("OTHER_BUILD").is_some();
        *sim.resource_mut::<u32>() += if is_odd { 2 } else { 1 };
    }
    if env::var_os(IS_GAME).is_some() {
        let game = Game::new().resource::<u32>("Score").system(score);
        assert_eq!(game.run_with(["verify", "--cross-build", "--ticks=20"]), ExitCode::FAILURE);
        return;
    }

    let project = Project::new().with("Cargo.toml", "");
    let program = env::current_exe().unwrap();
    add_toolchain(&project, &program, &[]);
    let mut game = Process::new(&program);
    game.args(["--exact", thread::current().name().unwrap()]).env(IS_GAME, "1");
    let result = run_with_toolchain(&project, game.env("CARGO_MANIFEST_DIR", project.root())).succeeds();

    // The resumed run starts after the fault, and only a reference that has played on unharmed agrees with it.
    let differing = result.stdout.lines().filter(|line| line.contains("**differs at tick 6**: Score: 7 != 8"));
    assert!(differing.clone().all(|line| line.contains("| release") && !line.contains("resumed")), "{}", result.stdout);
    assert_eq!((differing.count(), result.stdout.matches("**differs").count()), (4, 4), "{}", result.stdout);
    result.says(&["error: the game diverged at tick 6 in release, 1 thread", "written by system `score`"]);
    let selection =
        format!("{} --bin {} --release", project.path("Cargo.toml").display(), program.file_name().unwrap().display());
    assert_says(project.read_text("calls.txt"), &[&selection]);
}
