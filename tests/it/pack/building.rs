//! Having Cargo build a player, with stand-ins for all the tools.

use std::os::unix::fs::PermissionsExt;

use super::players;
use crate::support::{CommandResult, Project, assert_says, run_command};

/// Adds a tool that lists its call in `.calls`, and then runs `body` in the project's folder.
fn add_tool(project: &Project, file: &str, body: &str) {
    let root = project.root().display();
    project
        .write(file, format!("#!/bin/sh\nPATH=/usr/bin:/bin; cd '{root}'; echo \"${{0##*/}} $*\" >>.calls\n{body}\n"));
    std::fs::set_permissions(project.path(file), PermissionsExt::from_mode(0o755)).unwrap();
}

/// Its Cargo builds `player`, and installs the tool in `.crate`.
fn add_rust(project: &Project, targets: &[&str], player: &[u8]) {
    project.write(".built", player);
    for target in targets {
        project.write(&format!(".sysroot/lib/rustlib/{target}/lib/std"), "");
    }
    add_tool(project, ".tools/rustc", "if [ $2 = sysroot ]; then echo $PWD/.sysroot; else echo host; fi");
    let cargo = r#"if [ $1 = install ]; then mkdir -p $8/bin; cp .crate $8/bin/wasm-bindgen; fi
        echo "{\"executable\": \"$PWD/.built\"}""#;
    add_tool(project, ".tools/cargo", cargo);
}

fn add_bindgen(project: &Project, file: &str, version: &str) {
    let body = format!(
        "if [ $1 = --version ]; then echo wasm-bindgen {version}; exit; fi
        while [ $1 != --out-dir ]; do shift; done; cp $4 $2/player_bg.wasm; echo glue >$2/player.js
        mkdir -p $2/snippets/other; echo snippet >$2/snippets/other/inline0.js"
    );
    add_tool(project, file, &body);
}

fn pack(project: &Project, flags: &str) -> CommandResult {
    project.write(".calls", "");
    let mut command = project.command(&format!("pack {flags}"));
    for (variable, _) in std::env::vars().filter(|(name, _)| name.starts_with("CARGO") || name == "RUSTC") {
        command.env_remove(variable);
    }
    run_command(command.env("PATH", project.path(".tools")).env("CARGO_TARGET_DIR", "kept"))
}

#[test]
fn each_missing_tool_is_named_and_a_name_with_exe_never_gets_this_systems_program() {
    let project = Project::playable();
    pack(&project, "--out game.exe").fails().says(&["Cargo is not installed", "rustup.rs", "--player"]);
    add_rust(&project, &[], &players::windows());
    pack(&project, "--out game.exe")
        .fails()
        .says(&["rustup target add x86_64-pc-windows-gnu", "install gcc-mingw-w64"]);
    pack(&project, "--target web").fails().says(&["rustup target add wasm32-unknown-unknown"]);
    if !cfg!(target_os = "macos") {
        pack(&project, "--target macos").fails().says(&["Apple's linker", "xcode-select --install"]);
    }
    assert!(!project.path("game.exe").exists());

    add_rust(&project, &["x86_64-pc-windows-gnu"], &players::windows());
    add_tool(&project, ".tools/x86_64-w64-mingw32-gcc", "");
    pack(&project, "--out game.exe").succeeds().says(&["for Windows"]);
    assert!(project.read("game.exe").starts_with(b"MZ"));
    let flags = ["cargo build", "--bin tickstone", "--target-dir kept", "--target x86_64-pc-windows-gnu --release"];
    assert_says(project.read_text(".calls"), &flags);
    pack(&project, "--out game.exe --debug").succeeds();
    assert!(!project.read_text(".calls").contains("--release"));
}

#[test]
fn the_web_player_gets_the_wasm_bindgen_of_its_own_version_which_is_installed_once() {
    let project = Project::playable();
    add_rust(&project, &["wasm32-unknown-unknown"], &players::wasm());
    add_bindgen(&project, ".tools/wasm-bindgen", "0.2.90");
    add_bindgen(&project, ".crate", "0.2.9");
    pack(&project, "--target web --out site").succeeds().says(&["installing wasm-bindgen 0.2.9"]);
    assert_says(
        project.read_text(".calls"),
        &[
            "cargo rustc",
            "--target wasm32-unknown-unknown --release -- -C link-arg=-zstack-size=16777216",
            "cargo install wasm-bindgen-cli --version 0.2.9 --bin wasm-bindgen --root",
            "wasm-bindgen --target web --no-typescript --out-name player",
        ],
    );
    assert_eq!(project.read("site/player_bg.wasm"), players::wasm());
    assert_eq!(project.read("site/snippets/other/inline0.js"), b"snippet\n");

    pack(&project, "--player .built --out site").succeeds();
    assert!(!project.read_text(".calls").contains("cargo"));
}

#[test]
fn a_rust_project_packs_itself_with_the_same_flags_once_the_tools_are_there() {
    let project = Project::new().with("game/Cargo.toml", "");
    add_rust(&project, &[], b"");
    pack(&project, "game --target web").fails().says(&["rustup target add"]);
    assert!(!project.read_text(".calls").contains("cargo"));

    add_rust(&project, &["wasm32-unknown-unknown"], b"");
    pack(&project, "game --target web --out site --name=-x --debug").succeeds();
    let out = project.root().canonicalize().unwrap().join("site");
    let call = format!("cargo run -- pack --out {} --target=web --name=-x --debug\n", out.display());
    assert_says(project.read_text(".calls"), &[&call]);
    pack(&project, "game").succeeds();
    assert_eq!(project.read_text(".calls"), "cargo run --release -- pack\n");
    pack(&project, "game --features pro").succeeds();
    assert_eq!(project.read_text(".calls"), "cargo run --features=pro --release -- pack --features=pro\n");
}

#[test]
fn a_game_that_cargo_runs_to_pack_itself_never_starts_cargo_again() {
    let project = Project::new().with("Cargo.toml", "");
    add_rust(&project, &[], b"");
    // Cargo runs the game in a member of a workspace, whose folder is not the one that is packed.
    let game = env!("CARGO_BIN_EXE_tickstone");
    let cargo = format!("[ $(wc -l <.calls) = 1 ] && PATH=$PWD/.tools CARGO_MANIFEST_DIR=member '{game}' pack");
    add_tool(&project, ".tools/cargo", &cargo);
    pack(&project, "").succeeds();
}
