//! `tickstone check` finds mistakes in levels and scripts without playing them.

use std::path::Path;

use crate::support::{HERO, LEVEL, Project, example, run_command};

const KEEP: &str = r#"{"version": 5,
  "scene": {"collisionLayers": {"layers": ["Default", "Enemies"], "matrix": [[true, true], [true, true]]}},
  "entities": [{"id": "king", "name": "King", "components": [{"type": "SCRIPT", "script": "king"}]}]}"#;

const KING: &str = r#"fn on_start() {
    print("ran");
    create("props/knight.scene.json", vec3(0, 0, 0));
    raycast(vec3(0, 0, 0), vec3(1, 0, 0), 5, #{ layers: ["Enemies"] });
    change_scene("keep");
}"#;

/// This assembly is valid only inside [`KEEP`], which has the collision layer and the entity that it names.
const KNIGHT: &str = r#"{"version": 5, "entities": [{"id": "knight", "name": "Knight", "components": [
  {"type": "MODEL", "shape": "BOX"}, {"type": "COLLIDER"}, {"type": "COLLISION_LAYER", "layer": "Enemies"},
  {"type": "SCRIPT", "script": "knight", "vars": {"lord": "king"}}]}]}"#;

fn keep() -> Project {
    Project::new()
        .with("levels/keep.scene.json", KEEP)
        .with("levels/props/knight.scene.json", KNIGHT)
        .with("scripts/king.rhai", KING)
        .with(
            "scripts/knight.rhai",
            "fn fields() { #{ lord: entity_field() } } fn on_start() { this.lord.send(`hail`); }",
        )
        .with("scripts/engine.d.rhai", "module static;")
        .with("dump.json", r#"{"tick": 0, "entities": []}"#)
        .with(".history/old.rhai", "fn broken(")
}

fn has_a_level(folder: &Path) -> bool {
    let Ok(mut entries) = folder.read_dir() else { return false };
    entries.any(|entry| entry.unwrap().file_name().to_string_lossy().ends_with(".scene.json"))
}

#[test]
fn every_shipped_level_and_script_passes() {
    /// These have components of their own, so only their own programs can check them.
    const RUST_GAMES: [&str; 3] = ["click_rust", "walker", "waves"];
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let project = Project::new();

    let mut command = project.command("check assets scripts benches/scripts");
    for entry in root.join("examples").read_dir().unwrap() {
        let folder = entry.unwrap().path();
        let is_rust_game = RUST_GAMES.iter().any(|name| folder.ends_with(name));
        if has_a_level(&folder) && !is_rust_game {
            command.arg(folder);
        }
    }
    run_command(command.current_dir(root)).succeeds().says(&["no problems"]);

    for name in RUST_GAMES {
        run_command(example(name).arg("check").arg(root.join("examples").join(name))).succeeds();
    }
}

#[test]
fn a_correct_game_passes_as_a_whole_or_file_by_file_and_no_script_runs() {
    let project = keep();
    let result = project.run("check .").succeeds().says(&["2 levels and 2 scripts"]);
    assert!(!result.stdout.contains("ran"));
    project.run("check levels/keep.scene.json").succeeds();
    project.run("check scripts/king.rhai").succeeds();
}

#[test]
fn each_mistake_is_reported_once_with_its_place_and_a_suggestion() {
    for (file, text, right, wrong, place) in [
        ("scripts/king.rhai", KING, "Enemies", "Enemys", "king.rhai:4:58"),
        ("scripts/king.rhai", KING, "knight.scene.json", "knihgt.scene.json", "king.rhai:3:12"),
        ("scripts/king.rhai", KING, "on_start", "on_strat", "king.rhai:1:4"),
        ("levels/props/knight.scene.json", KNIGHT, "king", "kign", "knight.scene.json:3:"),
        ("levels/props/knight.scene.json", KNIGHT, "lord", "lrod", "knight.scene.json:3:"),
    ] {
        let project = keep().with(file, text.replace(right, wrong));
        let suggestion = format!("did you mean \"{right}\"?");
        for path in [".", "levels/keep.scene.json"] {
            let result = project.run(&format!("check {path}")).fails().says(&[place, &suggestion]);
            assert_eq!(result.stderr.matches(place).count(), 1, "{}", result.stderr);
        }
    }
}

#[test]
fn what_only_warns_in_a_run_fails_a_check() {
    let project = Project::playable().with("main.scene.json", LEVEL.replace("RIGIDBODY", "RIGIDBODDY"));
    project.run("run main.scene.json --headless --ticks 1").succeeds();
    project.run("check main.scene.json").fails().says(&["did you mean \"RIGIDBODY\"?", "1 problem in"]);
}

#[test]
fn a_script_is_checked_even_if_its_level_is_broken_or_absent() {
    let project = Project::new().with("hero.rhai", HERO.replace("\"Jump\"", "\"Jmup\""));
    project.run("check hero.rhai").fails().says(&["hero.rhai:6:32", "did you mean \"Jump\"?"]);
    project.with("main.scene.json", "{").run("check .").fails().says(&["main.scene.json:1:", "Jmup", "2 problems"]);
}

#[test]
fn a_path_with_nothing_to_check_is_an_error() {
    Project::new().run("check absent .").fails().says(&["absent", "nothing to check"]);
    assert_eq!(Project::new().run("check").status, Some(2));
}
