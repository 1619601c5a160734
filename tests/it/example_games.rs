//! The two small games in `examples/`, each played to its end.

use std::process::Command;

use serde_json::Value as Json;

use crate::support::{Project, Ran, entity, example, position};

/// Replays the recording in an example's folder, and gives the final dump. With `TICKSTONE_BLESS` set, the recording
/// is first made again, from `ticks` ticks of the input list beside it.
fn replay_win(program: impl Fn() -> Command, folder: &str, level: &str, ticks: u32) -> Json {
    let run = |arguments: String| Ran::of(program().args(arguments.split(' ')).current_dir(env!("CARGO_MANIFEST_DIR")));
    if std::env::var_os("TICKSTONE_BLESS").is_some() {
        let files = format!("--input {folder}/win.input.json --record {folder}/win.replay");
        run(format!("run {folder}/{level} --headless --ticks {ticks} {files}")).succeeds();
    }
    let (project, recording) = (Project::new(), format!("{}/{folder}/win.replay", env!("CARGO_MANIFEST_DIR")));
    Ran::of(program().args(["replay", &recording, "--headless", "--dump", "end.json"]).current_dir(project.root()))
        .succeeds()
        .says(&[&format!("replayed to tick {ticks}; every hash matches")]);
    project.json("end.json")
}

#[test]
fn the_recorded_marble_gathers_every_gem_and_reaches_the_goal() {
    let project = Project::new();
    let dump = replay_win(|| project.command(""), "examples/marbles", "main.scene.json", 1650);
    let maze = &entity(&dump, "maze")["scripts"]["maze"];
    assert_eq!((&maze["won"], &maze["falls"]), (&true.into(), &0.into()));
    // The goal is the second square of the eighth row.
    assert!(position(&dump, "marble").distance([1.0, 0.85, 7.0].into()) < 0.3);
}

#[test]
fn the_recorded_ship_beats_three_waves() {
    let dump = replay_win(|| example("waves"), "examples/waves", "arena.scene.json", 1600);
    let battle = &entity(&dump, "ship")["components"]["Battle"];
    assert_eq!((&battle["won"], &battle["score"]), (&true.into(), &(6 + 12 + 18).into()));
}

#[test]
fn a_ship_that_does_nothing_is_overrun() {
    let (project, arguments) = (Project::new(), "--headless --ticks 400 --dump end.json".split(' '));
    Ran::of(example("waves").args(arguments).current_dir(project.root())).succeeds();
    let dump = project.json("end.json");
    let end = &entity(&dump, "ship")["components"];
    assert_eq!((&end["Battle"]["won"], &end["Ship"]["lives"]), (&false.into(), &0.into()));
}
