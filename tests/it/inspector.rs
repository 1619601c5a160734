//! The inspector in a real window. Its panels have tests of their own, which need none.

use crate::display::Display;
use crate::support::{HERO, Project, Running, eventually};

/// Says the number of each tick as it runs.
fn project() -> Project {
    Project::playable().with("hero.rhai", HERO.replacen("let stick", "print(`tick ${tick()}.`); let stick", 1))
}

/// Drags the timeline of a 400 by 240 window to its start, and plays on until tick 40 has been run again.
fn drag_back_and_play_on(display: &Display, game: &Running, window: &str) {
    let drag = "mousemove --window W 380 228 mousedown 1 mousemove --window W 200 228 mousemove --window W 2 228";
    display.tool(&format!("xdotool {} mouseup 1 key F5", drag.replace('W', window))).succeeds();
    eventually(|| (game.stdout().matches("tick 40.").count() > 1).then_some(())).expect("the past runs again");
}

#[test]
#[ignore = "needs Xvfb"]
fn dragging_the_timeline_back_and_playing_on_gives_the_same_hashes_in_a_game_and_in_its_recording() {
    let (display, project) = (Display::start(), project());
    let (game, window) =
        display.open(&project, "run main.scene.json --size 400x240 --record a.replay --dump played.json");
    game.wait_for("tick 5.");
    // Only the journal remembers this jump, and the random number that it drew.
    display.tool("xdotool key space key F1").succeeds();
    let jump = format!("jump 1 at {}\n", game.wait_for("jump 1 at "));
    game.wait_for("tick 90.");
    drag_back_and_play_on(&display, &game, &window);
    eventually(|| (game.stdout().matches(&jump).count() == 2).then_some(())).expect("the jump comes again");
    let is_past_the_old_end = |said: String| said.lines().last().is_some_and(|line| said.matches(line).count() == 1);
    eventually(|| is_past_the_old_end(game.stdout()).then_some(())).expect("new ticks follow");
    display.close(game, &window).succeeds();

    let played = project.json("played.json");
    let tick: u64 = jump.split_whitespace().last().unwrap().parse().unwrap();
    let tap = [(tick, 1), (tick + 1, 0)]
        .map(|(tick, value)| format!(r#"{{"tick": {tick}, "action": "Jump", "value": {value}}}"#));
    project.write("tap.json", format!("[{}]", tap.join(",")));
    let straight = project.dump(&format!("run main.scene.json --input tap.json --ticks {}", played["tick"]));
    assert_eq!(played["entities"], straight["entities"]);
    assert_eq!(project.dump("replay a.replay")["hash"], played["hash"]);

    let whole = project.dump("run main.scene.json --input input.json --ticks 1500 --record b.replay");
    let (replay, window) = display.open(&project, "replay b.replay --size 400x240 --dump watched.json");
    display.tool("xdotool key F1").succeeds();
    replay.wait_for("tick 90.");
    drag_back_and_play_on(&display, &replay, &window);
    // Near the end, which has not been played yet.
    display.tool(&format!("xdotool mousemove --window {window} 378 228 click 1 key F5")).succeeds();
    replay.wait_for("tick 1499.");
    display.tool("xdotool key F1").succeeds();
    assert!(!replay.finish().succeeds().says(&["every hash matches"]).stdout.contains("tick 1400."));
    assert_eq!(project.json("watched.json")["hash"], whole["hash"]);
}
