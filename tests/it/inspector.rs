//! The inspector in a real window. Its panels have tests of their own, which need no window.

use crate::display::Display;
use crate::support::{HERO, Project, RunningCommand, wait_until};

/// A game that prints the number of each tick as it runs.
fn project() -> Project {
    Project::playable().with("hero.rhai", HERO.replacen("let stick", "print(`tick ${tick()}.`); let stick", 1))
}

/// Drags the timeline of a 400 by 240 window to its start, and plays on until tick 40 has been run again.
fn drag_back_and_play_on(display: &Display, game: &RunningCommand, window: &str) {
    let drag = "mousemove --window W 380 228 mousedown 1 mousemove --window W 200 228 mousemove --window W 2 228";
    display.tool(&format!("xdotool {} mouseup 1 key F5", drag.replace('W', window))).succeeds();
    assert!(wait_until(|| game.stdout().matches("tick 40.").count() > 1), "the past ticks did not run again");
}

/// Whether the last line has been printed only once, which means that the game has passed the point where it rewound.
fn last_line_is_new(printed: &str) -> bool {
    let Some(last_line) = printed.lines().last() else { return false };
    printed.matches(last_line).count() == 1
}

#[test]
#[ignore = "needs Xvfb"]
fn dragging_the_timeline_back_and_playing_on_gives_the_same_hashes_in_a_game_and_in_its_recording() {
    let display = Display::start();
    let project = project();
    let (game, window) =
        display.open(&project, "run main.scene.json --size 400x240 --record a.replay --dump played.json");
    game.wait_for("tick 5.");
    // After the rewind, this jump and the random number that it draws can only come from the session's stored input.
    display.tool("xdotool key space key F1").succeeds();
    let jump = format!("jump 1 at {}\n", game.wait_for("jump 1 at "));
    game.wait_for("tick 90.");
    drag_back_and_play_on(&display, &game, &window);
    assert!(wait_until(|| game.stdout().matches(&jump).count() == 2), "the jump did not happen again");
    assert!(wait_until(|| last_line_is_new(&game.stdout())), "no new ticks followed");
    display.close(game, &window).succeeds();

    // A headless run with the same jump and no rewind must end in the same state.
    let played = project.json("played.json");
    let tick: u64 = jump.split_whitespace().last().unwrap().parse().unwrap();
    let tap = serde_json::json!([
        {"tick": tick, "action": "Jump", "value": 1},
        {"tick": tick + 1, "action": "Jump", "value": 0},
    ]);
    project.write("tap.json", tap.to_string());
    let straight = project.dump(&format!("run main.scene.json --input tap.json --ticks {}", played["tick"]));
    assert_eq!(played["entities"], straight["entities"]);
    assert_eq!(project.dump("replay a.replay")["hash"], played["hash"]);

    // Now do the same while watching a recording.
    let whole = project.dump("run main.scene.json --input input.json --ticks 1500 --record b.replay");
    let (replay, window) = display.open(&project, "replay b.replay --size 400x240 --dump watched.json");
    display.tool("xdotool key F1").succeeds();
    replay.wait_for("tick 90.");
    drag_back_and_play_on(&display, &replay, &window);
    // Click near the end of the timeline, which skips ticks that have not been played yet.
    display.tool(&format!("xdotool mousemove --window {window} 378 228 click 1 key F5")).succeeds();
    replay.wait_for("tick 1499.");
    display.tool("xdotool key F1").succeeds();
    let result = replay.finish().succeeds().says(&["every hash matches"]);
    assert!(!result.stdout.contains("tick 1400."));
    assert_eq!(project.json("watched.json")["hash"], whole["hash"]);
}
