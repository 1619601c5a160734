//! `examples/click` and `examples/click_rust`: click-to-move in both languages, for two players with private bags, and recorded.

use std::process::Command;

use serde_json::json;
use tickstone::prelude::*;

use crate::support::{Project, code_blocks, entity, example, position, run_command};

const AIM: &str = include_str!("../../examples/click/aim.rhai");
const HERO: &str = include_str!("../../examples/click/hero.rhai");
const RUST: &str = include_str!("../../examples/click_rust/main.rs");

const RUBY: Vec3 = vec3(-5.0, 0.0, 0.0);
const BLUES_START: Vec3 = vec3(2.0, 0.0, 3.0);

/// Tells a test when to click, and when to look.
const WATCHER: &str = r#"fn fields() { #{ last: #{}, walking: #{} } }
fn on_update(dt) {
    if tick() == 5 { print("playing"); }
    for id in ["red", "blue"] {
        let hero = find(id);
        if hero == () { continue; }
        let is_walking = id in this.last && this.last[id] != hero.position;
        if id in this.walking && this.walking[id] && !is_walking { print(`${id} has stopped`); }
        this.walking[id] = is_walking;
        this.last[id] = hero.position;
    }
}"#;

/// A copy of the Rhai example and of the Rust one's level, with [`WATCHER`] in both levels.
fn project() -> Project {
    let project = Project::new().with("watcher.rhai", WATCHER);
    project.write("rust.scene.json", include_str!("../../examples/click_rust/main.scene.json"));
    let watcher = r#""entities": [{"id": "watcher", "name": "Watcher", "components": [{"type": "SCRIPT", "script": "watcher"}]},"#;
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/click")).unwrap() {
        let file = file.unwrap();
        project.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    for level in ["main.scene.json", "rust.scene.json"] {
        project.write(level, project.read_text(level).replace(r#""entities": ["#, watcher));
    }
    project
}

/// The game in Rhai and the game in Rust, each with these further arguments.
fn both_games(project: &Project, arguments: &str) -> [Command; 2] {
    let mut rust = example("click_rust");
    rust.args(["run", "rust.scene.json"]).args(arguments.split(' ')).current_dir(project.root());
    project.make_home_of(&mut rust).env_remove("XDG_RUNTIME_DIR");
    [project.command(&format!("run . {arguments}")), rust]
}

/// Where a picture of this size shows a point. The camera looks at the origin from (0, 16, 16), with a fov of 0.7.
fn pointer_at(point: Vec3, size: Vec2) -> Vec2 {
    let offset = point - vec3(0.0, 16.0, 16.0);
    let depth = offset.dot(vec3(0.0, -1.0, -1.0).normalize());
    let up = offset.dot(vec3(0.0, 1.0, -1.0).normalize());
    let metres_per_height = 2.0 * depth * tickstone::libm::tanf(0.35);
    0.5 + vec2(offset.x * size.y / size.x, -up) / metres_per_height
}

/// An input list that clicks on the ruby in a picture of 800 by 600.
fn click_on_the_ruby() -> String {
    let pointer = pointer_at(RUBY, vec2(800.0, 600.0));
    let button = |tick, value| json!({"tick": tick, "key": "mouse left", "value": value});
    json!([{"tick": 1, "pointer": pointer}, button(2, 1), button(3, 0)]).to_string()
}

#[track_caller]
fn assert_within(metres: f32, found: Vec3, expected: Vec3) {
    assert!(found.distance(expected) < metres, "{found} is not {expected}");
}

/// Replays `play.replay` with no window: as it is, at another size, and with the local scripts deleted.
fn replay_in_three_ways(project: &Project) -> serde_json::Value {
    let replay = |flags: &str| {
        let result = project.run(&format!("replay play.replay --headless --dump end.json {flags}"));
        (result.succeeds().says(&["every hash matches"]), project.json("end.json"))
    };
    let (result, end) = replay("");
    assert!(!result.stderr.contains("warning"), "{}", result.stderr);
    assert_eq!(replay("--size 200x900").1["hash"], end["hash"]);

    for script in ["aim.rhai", "bag.rhai"] {
        std::fs::remove_file(project.path(script)).unwrap();
    }
    let (result, without_scripts) = replay("");
    result.says(&["warning", "aim.rhai has gone since", "bag.rhai has gone since"]);
    assert_eq!(without_scripts["hash"], end["hash"]);
    end
}

#[test]
fn click_to_move_takes_under_15_lines_in_either_language_and_the_manual_has_them() {
    let manual = include_str!("../../docs/click-to-move.md");
    let code_lines = |source: &str| -> Vec<String> {
        let is_code = |line: &&str| !line.is_empty() && !line.starts_with("//");
        source.lines().map(str::trim).filter(is_code).map(str::to_owned).collect()
    };
    // Rust's imports and `main` are left out, as are the rows that name the scripts.
    let rust = &RUST[RUST.find("#[derive").unwrap()..RUST.find("fn main").unwrap()];
    for (language, source) in [("rhai", &*format!("{AIM}{HERO}")), ("rust,no_run", rust)] {
        let lines = code_lines(source);
        assert!(lines.len() < 15, "{lines:#?}");
        let quoted = code_lines(&code_blocks(manual, language).concat());
        assert!(quoted.windows(lines.len()).any(|part| part == lines), "the manual's {language} differs");
    }
}

#[test]
fn a_click_on_the_bag_moves_nobody() {
    let input = r#"[{"tick": 1, "pointer": [0.1, 0.15]}, {"tick": 2, "key": "mouse left", "value": 1}]"#;
    let end = project().with("input.json", input).dump("run . --ticks 10 --input input.json");
    assert_eq!(position(&end, "red"), vec3(-2.0, 0.0, 3.0));
}

#[test]
fn a_listed_click_moves_the_hero_in_either_language() {
    let project = project().with("input.json", click_on_the_ruby());
    for mut game in both_games(&project, "--headless --size 800x600 --ticks 60 --input input.json --dump end.json") {
        run_command(&mut game).succeeds().says(&["red has stopped"]);
        assert_within(0.001, position(&project.json("end.json"), "red"), RUBY);
    }
}

#[test]
fn a_recorded_click_replays_at_any_size_and_with_no_local_scripts() {
    let project = project().with("input.json", click_on_the_ruby());
    let played = project.dump("run . --size 800x600 --ticks 60 --input input.json --record play.replay");
    assert_eq!(played["local"], json!({"red": {"aim": {}, "bag": {"shown": ["Ruby"]}}}));
    assert_eq!(position(&played, "blue"), BLUES_START);
    assert_eq!(entity(&played, "blue")["scripts"]["pockets"]["items"], json!([]));
    assert_eq!(replay_in_three_ways(&project)["hash"], played["hash"]);
}

#[cfg(feature = "window")]
mod in_a_window {
    use serde_json::json;
    use tickstone::prelude::*;

    use super::{RUBY, assert_within, both_games, pointer_at, project, replay_in_three_ways};
    use crate::display::Display;
    use crate::support::{RunningCommand, position};

    const SAPPHIRE: Vec3 = vec3(5.0, 0.0, 0.0);

    /// A click lands on a whole pixel, which in these windows covers less than this many metres of ground.
    const PIXEL: f32 = 0.12;

    fn click(display: &Display, window: &str, size: Vec2, point: Vec3) {
        let pixel = (pointer_at(point, size) * size).round();
        let raise = format!("windowactivate --sync {window}");
        display
            .tool(&format!("xdotool {raise} mousemove --window {window} {} {} click 1", pixel.x, pixel.y))
            .succeeds();
    }

    #[test]
    #[ignore = "needs Xvfb"]
    fn a_click_moves_the_hero_in_either_language() {
        let display = Display::start();
        let project = project();
        for mut command in both_games(&project, "--size 400x240 --dump end.json") {
            let (game, window) = display.open_with(&mut command);
            game.wait_for("playing");
            click(&display, &window, vec2(400.0, 240.0), RUBY);
            game.wait_for("red has stopped");
            display.close(game, &window).succeeds();
            assert_within(PIXEL, position(&project.json("end.json"), "red"), RUBY);
        }
    }

    #[test]
    #[ignore = "needs Xvfb"]
    fn two_players_move_their_own_heroes_see_their_own_bags_and_are_replayed() {
        let display = Display::start();
        let (hosts_folder, guests_folder) = (project(), project());
        let hosting =
            "host . --address 127.0.0.1:0 --timeout 120 --size 400x240 --record play.replay --dump played.json";
        let host = RunningCommand::start(hosts_folder.command(hosting).env("DISPLAY", display.name()));
        let joining = format!("join {} . --timeout 120 --size 320x280 --dump played.json", host.wait_for("more at "));
        let (guest, guests_window) = display.open(&guests_folder, &joining);
        let hosts_window = display.focus(&host);
        host.wait_for("playing");
        guest.wait_for("playing");

        click(&display, &hosts_window, vec2(400.0, 240.0), RUBY);
        guest.wait_for("red has stopped");
        click(&display, &guests_window, vec2(320.0, 280.0), SAPPHIRE);
        host.wait_for("blue has stopped");
        guest.wait_for("blue has stopped");
        display.close(guest, &guests_window).succeeds();
        display.close(host, &hosts_window).succeeds();

        let (hosts_end, guests_end) = (hosts_folder.json("played.json"), guests_folder.json("played.json"));
        assert_eq!(hosts_end["local"], json!({"red": {"aim": {}, "bag": {"shown": ["Ruby"]}}}));
        assert_eq!(guests_end["local"], json!({"blue": {"aim": {}, "bag": {"shown": ["Sapphire"]}}}));
        for end in [hosts_end, guests_end, replay_in_three_ways(&hosts_folder)] {
            assert_within(PIXEL, position(&end, "red"), RUBY);
            assert_within(PIXEL, position(&end, "blue"), SAPPHIRE);
        }
    }
}
