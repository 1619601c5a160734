//! A panic in a packed game. The game needs Rust of its own, so this very test program is its player.

use std::path::Path;
use std::process::{Command as Process, ExitCode};
use std::{env, thread};

use tickstone::prelude::*;

use crate::support::{CommandResult, Project, assert_says, run_command};

const ARGUMENTS: &str = "TICKSTONE_TEST_ARGUMENTS";
const PLAY: &str = "--headless --input jump.json";

/// It crashes in the tick of the first jump, so a replay needs that tick's input.
fn game() -> Game {
    let game = Game::new().name("Fragile").level("main.scene.json").user_folder("user");
    game.system(|sim| assert!(!sim.input.just_pressed("Jump"), "planted in tick {}", sim.time.tick))
}

fn run(program: &Path, project: &Project, arguments: &str) -> CommandResult {
    let mut command = Process::new(program);
    command.args(["--exact", "--nocapture", thread::current().name().unwrap()]).env(ARGUMENTS, arguments);
    run_command(project.make_home_of(&mut command).current_dir(project.root()).env("RUST_BACKTRACE", "0"))
}

#[test]
fn a_crash_leaves_a_log_and_a_recording_that_crashes_in_the_same_way() {
    if let Ok(arguments) = env::var(ARGUMENTS) {
        std::process::exit(i32::from(game().run_with(arguments.split(' ')) != ExitCode::SUCCESS));
    }
    let project = Project::playable().with("hero.rhai", "fn on_start() { print(\"last words\"); }");
    let (out, program) = match env::consts::OS {
        "windows" => ("game.exe", "game.exe"),
        "macos" => ("game.app", "game.app/Contents/MacOS/game"),
        _ => ("game", "game"),
    };
    run(&env::current_exe().unwrap(), &project, &format!("pack --game-version 4.5 --out {out}")).succeeds();
    let program = project.path(program);

    let jump = r#"[{"tick": 77, "action": "Jump", "value": 1}]"#;
    let player = Project::new().with("jump.json", jump);
    run(&program, &player, "--headless --ticks 100").succeeds();
    assert!(!player.path("user/crash.reports").exists());

    for old in 1..=6 {
        player.write(&format!("user/crash.reports/crash-100000000000{old}.log"), "");
    }
    let crash = run(&program, &player, PLAY).says(&["Sorry, Fragile has crashed", "planted in tick 77"]);
    assert_eq!(crash.status, Some(101));
    let named = |extension| crash.stderr.lines().find(|line| line.ends_with(extension)).unwrap();
    assert_says(player.read_text(named(".log")), &["Fragile 4.5", "planted in tick 77", "crashes.rs", "last words"]);
    // The four newest of the old reports stay.
    assert_eq!(player.path("user/crash.reports").read_dir().unwrap().count(), 6);
    assert!(player.path("user/crash.reports/crash-1000000000003.log").exists());

    let replay = run(&program, &player, &format!("replay {} --headless", named(".replay")));
    assert_eq!(replay.says(&["ends with a crash in tick 77", "planted in tick 77"]).status, Some(101));
    // In the developer's folder, by a program without the fault.
    project.write(".crash", player.read(named(".replay")));
    let mended = project.run("replay .crash --level . --headless").succeeds();
    mended.says(&["replayed to tick 78", "did not happen again"]);

    let unwritable = Project::new().with("jump.json", jump).with("user/crash.reports", "a file");
    run(&program, &unwritable, PLAY).says(&["planted in tick 77", "No log could be kept"]);

    // The `tickstone` command lacks this game's system, and must not play the level without it.
    std::fs::copy(env!("CARGO_BIN_EXE_tickstone"), project.path("player")).unwrap();
    run(&env::current_exe().unwrap(), &project, &format!("pack --out {out} --player player")).succeeds();
    run_command(Process::new(program).arg("--headless")).fails().says(&["lacks its Rust"]);
}
