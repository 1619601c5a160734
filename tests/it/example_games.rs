//! The two small games in `examples/`, each played to its end.

use crate::support::{Project, Ran, entity, example, position};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");

#[test]
fn the_marble_gathers_every_gem_and_reaches_the_goal_and_its_recording_replays() {
    let project = Project::new();
    let mut run = project.command("run --headless --ticks 1650 --record win.replay");
    Ran::of(run.arg(format!("{EXAMPLES}/marbles")).arg("--input").arg(format!("{EXAMPLES}/marbles/win.input.json")))
        .succeeds();
    let dump = project.dump("replay win.replay");
    let maze = &entity(&dump, "maze")["scripts"]["maze"];
    assert_eq!((&maze["won"], &maze["falls"]), (&true.into(), &0.into()));
    // The goal is the second square of the eighth row.
    assert!(position(&dump, "marble").distance([1.0, 0.85, 7.0].into()) < 0.3);
}

fn battle(input: &str, ticks: u32) -> serde_json::Value {
    let project = Project::new().with("input.json", input);
    let arguments = format!("--headless --ticks {ticks} --input input.json --dump end.json");
    Ran::of(example("waves").args(arguments.split(' ')).current_dir(project.root())).succeeds();
    entity(&project.json("end.json"), "ship")["components"].clone()
}

#[test]
fn firing_at_each_gate_in_turn_beats_three_waves_and_doing_nothing_loses() {
    let end = battle(include_str!("../../examples/waves/win.input.json"), 1600);
    assert_eq!((&end["Battle"]["won"], &end["Battle"]["score"]), (&true.into(), &(6 + 12 + 18).into()));
    let end = battle("[]", 400);
    assert_eq!((&end["Battle"]["won"], &end["Ship"]["lives"]), (&false.into(), &0.into()));
}
