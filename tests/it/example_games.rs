//! The two small games in `examples/`, each played to its end.

use std::process::Command;

use serde_json::Value as Json;

use crate::support::{Project, entity, example, position, run_command};

/// Replays the recording in an example's folder, and returns the final dump.
///
/// With `TICKSTONE_BLESS` set, it first makes the recording again, from `ticks` ticks of the input list beside it.
fn replay_win(program: impl Fn() -> Command, folder: &str, level: &str, ticks: u32) -> Json {
    let root = env!("CARGO_MANIFEST_DIR");
    if std::env::var_os("TICKSTONE_BLESS").is_some() {
        let files = format!("--input {folder}/win.input.json --record {folder}/win.replay");
        let arguments = format!("run {folder}/{level} --headless --ticks {ticks} {files}");
        run_command(program().args(arguments.split(' ')).current_dir(root)).succeeds();
    }

    let project = Project::new();
    let recording = format!("{root}/{folder}/win.replay");
    let mut replay = program();
    replay.args(["replay", &recording, "--headless", "--dump", "end.json"]).current_dir(project.root());
    run_command(&mut replay).succeeds().says(&[&format!("replayed to tick {ticks}; every hash matches")]);
    project.json("end.json")
}

#[test]
fn the_recorded_marble_gathers_every_gem_and_reaches_the_goal() {
    let project = Project::new();
    let dump = replay_win(|| project.command(""), "examples/marbles", "main.scene.json", 1650);
    let maze = &entity(&dump, "maze")["scripts"]["maze"];
    assert_eq!(maze["won"], true);
    assert_eq!(maze["falls"], 0);
    // The goal is the second square of the eighth row.
    assert!(position(&dump, "marble").distance([1.0, 0.85, 7.0].into()) < 0.3);
}

#[test]
fn the_recorded_ship_beats_three_waves() {
    let dump = replay_win(|| example("waves"), "examples/waves", "arena.scene.json", 1600);
    let battle = &entity(&dump, "ship")["components"]["Battle"];
    assert_eq!(battle["won"], true);
    assert_eq!(battle["score"], 6 + 12 + 18);
}

#[test]
fn a_ship_that_does_nothing_is_overrun() {
    let project = Project::new();
    let arguments = ["--headless", "--ticks", "400", "--dump", "end.json"];
    run_command(example("waves").args(arguments).current_dir(project.root())).succeeds();
    let dump = project.json("end.json");
    let end = &entity(&dump, "ship")["components"];
    assert_eq!(end["Battle"]["won"], false);
    assert_eq!(end["Ship"]["lives"], 0);
}
