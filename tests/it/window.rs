//! Playing in a real window.

use crate::display::Display;
use crate::support::{HERO, Project, entity, position};

/// The usual project, but the hero also prints when it has moved.
fn project() -> Project {
    let reports = r#"if tick() == 5 { print("playing"); }
    if this.entity.position.z < -1 { print("went forwards"); }
    if this.entity.position.x > 1 { print("went right"); }
    let stick"#;
    Project::playable().with("hero.rhai", HERO.replacen("let stick", reports, 1))
}

#[test]
#[ignore = "needs Xvfb"]
fn keys_move_the_player_through_a_resize_and_the_recording_replays_with_no_window() {
    let display = Display::start();
    let project = project();
    let (game, window) =
        display.open(&project, "run main.scene.json --size 320x200 --record play.replay --dump played.json");
    game.wait_for("playing");
    display.tool("xdotool keydown w").succeeds();
    game.wait_for("went forwards");
    display.tool(&format!("xdotool keyup w windowsize --sync {window} 501 333 key space keydown d")).succeeds();
    game.wait_for("went right");
    display.tool("xdotool keyup d").succeeds();
    display.tool(&format!("xdotool getwindowgeometry {window}")).says(&["501x333"]);
    display.close(game, &window).succeeds();

    let played = project.json("played.json");
    assert!(position(&played, "hero").z < -1.0);
    assert!(position(&played, "hero").x > 1.0);
    assert_eq!(entity(&played, "hero")["scripts"]["hero"]["jumps"], 1, "a tap shorter than a frame counts once");
    assert_eq!(project.dump("replay play.replay")["hash"], played["hash"]);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_window_with_no_sound_device_gives_the_hash_of_a_headless_run() {
    let display = Display::start();
    let project = project();
    let (game, _) =
        display.open(&project, "run main.scene.json --size 160x100 --input input.json --ticks 120 --dump shown.json");
    game.finish().succeeds();
    let headless = project.dump("run main.scene.json --input input.json --ticks 120");
    assert_eq!(project.json("shown.json")["hash"], headless["hash"]);
}
