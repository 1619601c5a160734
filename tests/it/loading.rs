//! Loading and reloading in a real window.

use crate::display::Display;
use crate::support::{Project, RunningCommand, example, png, wait_until};

/// A textured square from `left` to `left + 1`, in front of a camera that sees from -1 to 1.
fn square(left: i32) -> String {
    let right = left + 1;
    format!(
        "mtllib a.mtl\nusemtl m\nv {left} -1 0\nv {right} -1 0\nv {right} 1 0\nv {left} 1 0\nvt 0 0\nf 1/1 2/1 3/1 4/1\n"
    )
}

fn project(script: &str) -> Project {
    let level = r#"{"version": 5, "scene": {"clearColor": [0, 0, 0, 1]}, "entities": [
      {"id": "eye", "name": "Eye", "transform": {"position": [0, 0, 5]}, "camera": {"type": "ORTHO", "orthoScale": 2}, "components": []},
      {"id": "sign", "name": "Sign", "components": [{"type": "MODEL", "file": "a.obj", "unlit": true}, {"type": "SCRIPT", "script": "sign"}]}]}"#;
    let project = Project::new().with("main.scene.json", level).with("sign.rhai", script);
    project
        .with("a.obj", square(-1))
        .with("a.mtl", "newmtl m\nmap_Kd a.png\n")
        .with("a.png", png(256, 256, [255, 0, 0]))
}

/// The colours of the left and right halves of a 100 by 100 window: `r`, `g` or `b`, or `-` for black.
fn window_colors(display: &Display, project: &Project, window: &str) -> String {
    display.tool(&format!("xwd -silent -id {window} -out {}", project.path("seen.xwd").display())).succeeds();
    // An xwd file ends with its pixels, row by row. A pixel is blue, green, red and a spare byte.
    let file = project.read("seen.xwd");
    let middle_row = &file[file.len() - 50 * 100 * 4..];

    let mut colors = String::new();
    for x in [25, 75] {
        let letter = match middle_row[4 * x..] {
            [blue, ..] if blue > 150 => 'b',
            [_, green, ..] if green > 150 => 'g',
            [_, _, red, ..] if red > 150 => 'r',
            _ => '-',
        };
        colors.push(letter);
    }
    colors
}

/// Waits until [`window_colors`] gives `wanted`.
#[track_caller]
fn wait_to_see(display: &Display, project: &Project, window: &str, wanted: &str) {
    let is_seen = wait_until(|| window_colors(display, project, window) == wanted);
    assert!(is_seen, "the window shows {}, not {wanted}", window_colors(display, project, window));
}

#[test]
#[ignore = "needs Xvfb"]
fn an_image_or_model_is_reloaded_when_saved_and_a_broken_one_is_ignored() {
    let display = Display::start();
    let project = project("");
    let (game, window) = display.open(&project, "run main.scene.json --size 100x100");
    wait_to_see(&display, &project, &window, "r-");
    project.write("a.png", png(256, 256, [0, 255, 0]));
    wait_to_see(&display, &project, &window, "g-");
    project.write("a.obj", square(0));
    wait_to_see(&display, &project, &window, "-g");
    project.write("a.obj", "v 0 0 0\nf 1 2 3\n");
    game.wait_for("a.obj:2");
    project.write("a.png", png(256, 256, [0, 0, 255]));
    project.write("a.obj", square(-1));
    wait_to_see(&display, &project, &window, "b-");
    display.close(game, &window).succeeds();
}

#[test]
#[ignore = "needs Xvfb"]
fn a_scene_loaded_over_many_frames_shows_its_texture_and_replays_with_no_window() {
    let script =
        r#"fn on_start() { if scene_args() == () { preload("spare.png"); change_scene("next.scene.json", 1); } }"#;
    let display = Display::start();
    let project = project(script);
    let next = project.read_text("main.scene.json").replace("a.obj", "b/a.obj");
    let project = project.with("next.scene.json", next).with("spare.png", png(1, 1, [0; 3]));
    let project = project.with("b/a.obj", square(0)).with("b/a.mtl", "newmtl m\nmap_Kd a.png\n");
    project.write("b/a.png", png(1024, 600, [0, 0, 255]));
    let (game, window) =
        display.open(&project, "run main.scene.json --size 100x100 --record play.replay --dump played.json");
    wait_to_see(&display, &project, &window, "-b");
    display.close(game, &window).succeeds();
    assert_eq!(project.dump("replay play.replay")["hash"], project.json("played.json")["hash"]);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_key_is_rebound_by_pressing_it() {
    let script = r#"fn fields() { #{ told: false } }
    fn on_update(dt) {
        if tick() == 5 { rebind_next("Jump"); print("press a key"); }
        if tick() > 5 && rebinding() == () && !this.told { this.told = true; print("bound"); }
        if this.input.just_pressed("Jump") { print("jumped"); }
    }"#;
    let display = Display::start();
    let project = project(script);
    let (game, window) = display.open(&project, "run main.scene.json --size 100x100");
    game.wait_for("press a key");
    display.tool("xdotool key q").succeeds();
    game.wait_for("bound");
    display.tool("xdotool key space key q").succeeds();
    game.wait_for("jumped");
    assert_eq!(display.close(game, &window).succeeds().stdout, "press a key\nbound\njumped\n");
}

#[test]
#[ignore = "needs the examples to be built"]
fn the_example_starts_its_scene_despite_three_failures() {
    let project = Project::new();
    let mut command = example("loading");
    project.make_home_of(&mut command).args(["--headless", "--ticks", "3"]);
    let result = RunningCommand::start(&mut command).finish();
    result.succeeds().says(&["started; 3 tasks failed", "statue.glb", "Polishing the statue", "the oracle is out"]);
}
