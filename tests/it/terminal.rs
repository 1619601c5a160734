//! What reaches the terminal is escaped, and what cannot reach it is a failure.

use std::process::Stdio;

use crate::support::{CommandResult, LEVEL, Project, run_command};

/// A name, as JSON writes it and as the terminal should show it.
const HOSTILE: &str = r"x\u001b[2J\u009b\nerror: forged";

#[track_caller]
fn assert_harmless(result: &CommandResult) {
    for line in result.stdout.split('\n').chain(result.stderr.split('\n')) {
        assert!(!line.contains(char::is_control) && !line.starts_with("error: forged"), "{line:?}");
    }
}

#[test]
fn a_name_in_a_level_is_escaped_in_every_command() {
    let level = LEVEL.replace("\"Crate\"", &format!("\"{HOSTILE}\""));
    let project =
        Project::playable().with("main.scene.json", &level).with("bad.scene.json", level.replace("RIGIDBODY", "NOPE"));
    project.dump("run main.scene.json --ticks 1 --save first.save");
    let dump = project.dump("run main.scene.json --ticks 2 --save second.save");
    assert_eq!(crate::support::entity(&dump, "crate")["name"], "x\u{1b}[2J\u{9b}\nerror: forged");

    for command in [
        "check bad.scene.json",
        "run bad.scene.json --headless",
        "verify bad.scene.json --ticks 1",
        "diff first.save second.save",
    ] {
        assert_harmless(&project.run(command).says(&[HOSTILE]));
    }
}

#[test]
fn a_scripts_print_keeps_its_lines_and_tabs_and_no_other_control() {
    let project = Project::playable().with("hero.rhai", r#"fn on_start() { print("a\tb\n\x1b[2Jc\r"); }"#);
    let printed = project.run("run main.scene.json --headless --ticks 1").succeeds().stdout;
    assert_eq!(printed, "a\tb\n\\u001b[2Jc\\r\n");
}

#[test]
fn a_files_name_and_a_bad_argument_are_escaped() {
    for command in ["inspect", "replay", "schema"] {
        let result = run_command(Project::new().command(command).arg("\u{9b}2J\r.png"));
        assert_harmless(&result.says(&[r"\u009b2J\r.png"]));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_fails_every_command_with_one_message() {
    let project = Project::playable().with("dot.png", crate::support::png(1, 1, [0; 3]));
    let play = "run main.scene.json --headless --input input.json --ticks 120 --save game.save --record game.replay";
    for command in [
        play,
        "replay game.replay --headless",
        "diff game.save game.save",
        "verify main.scene.json --ticks 1",
        "bench main.scene.json --ticks 1",
        "check main.scene.json",
        "inspect dot.png",
        "script-api",
        "schema",
        "--help",
        "--version",
    ] {
        let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
        let result = run_command(project.command(command).stdout(full)).fails();
        assert_eq!(result.stderr.matches("cannot write to standard output").count(), 1, "{command}: {result:?}");
    }
}

#[test]
fn a_closed_pipe_ends_an_endless_run_quietly() {
    let project = Project::playable().with("hero.rhai", "fn on_update(dt) { print(tick()); }");
    let mut command = project.command("run main.scene.json --headless --ticks 100000000");
    let mut game = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(game.stdout.take());
    let has_ended = crate::support::wait_until(|| game.try_wait().unwrap().is_some());
    let _ = game.kill();
    let output = game.wait_with_output().unwrap();
    assert!(has_ended);
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(1), ""));
}
