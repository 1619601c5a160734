//! The commands `new`, `pack` and `schema`, and the tutorial that uses them.

use std::path::Path;
use std::process::Command;

use serde_json::{Value as Json, json};
use tickstone::prelude::*;

use crate::support::{CommandResult, Project, code_blocks, entity, press_keys, run_command};

#[path = "../../src/cli/templates/rust/src/lib.rs"]
mod rust_template;

/// The flags that play a new project's winning input.
const WIN: &str = "--headless --input tests/win.input.json --ticks 240";

fn new_project() -> Project {
    let project = Project::new();
    project.run("new .").succeeds();
    project
}

/// Runs a packed game in an empty folder.
fn run_packed(program: &Path, input: &[u8], arguments: &str) -> CommandResult {
    let elsewhere = Project::new().with("tests/win.input.json", input);
    run_command(Command::new(program).args(arguments.split_whitespace()).current_dir(elsewhere.root()).env_clear())
}

#[test]
fn a_new_project_is_clean_can_be_won_and_passes_its_replay_test() {
    let project = new_project();
    project.run("check .").succeeds().says(&["1 level and 5 scripts"]);
    let result = project.run(&format!("run . {WIN}")).succeeds();
    assert_eq!(result.stdout, "You win!\n");
    assert_eq!(result.stderr, "");
    project.run("replay tests/win.replay --headless").succeeds().says(&["You win!"]);

    let slower = project.read_text("scripts/player.rhai").replace("5.0", "4.0");
    project.write("scripts/player.rhai", slower);
    project.run("replay tests/win.replay --headless").fails().says(&["player.rhai has changed"]);
}

/// Sets the volume, the full screen and the key for jumping in a new project's menu, and launches the game again.
fn assert_menu_keeps_its_options(game: Game, level: &Path) {
    let user = Project::new();
    let game = game.user_folder(user.root());
    let launch = || {
        let mut session = Session::start(&game, &Launch::level(level)).unwrap();
        session.keep_settings();
        session.run(30).unwrap();
        session
    };
    let mut session = launch();
    press_keys(&mut session, "escape tab arrowleft arrowleft tab enter tab enter j");
    assert!(session.sim().time.paused);
    assert_eq!(session.take_output(), []);
    drop(session);

    let mut session = launch();
    press_keys(&mut session, "escape");
    let mut local = session.local();
    assert_eq!(local.ui().control("Volume").unwrap().value, 0.8);
    assert_eq!(local.ui().control("Full screen").unwrap().value, 1.0);
    assert_eq!(local.ui().control("Jump key").unwrap().text, "Jump: J");

    let height = |session: &Session| session.sim().world_position(session.sim().find("player").unwrap()).y;
    let standing = height(&session);
    press_keys(&mut session, "enter j");
    assert!(height(&session) > standing + 0.1, "it resumes, and the new key jumps");
}

#[test]
fn the_menu_of_either_new_project_pauses_and_keeps_its_options() {
    assert_menu_keeps_its_options(Game::new(), &new_project().path("main.scene.json"));

    let project = Project::new();
    project.run("new . --rust").succeeds();
    assert_menu_keeps_its_options(rust_template::game(), &project.path("assets/main.scene.json"));
}

#[test]
fn new_refuses_a_folder_that_is_not_empty() {
    let project = Project::new().with("game/.keep", "mine").with("file", "mine");
    project.run("new game").fails().says(&["not empty"]);
    project.run("new file --rust").fails().says(&["not a folder"]);
    assert_eq!(project.path("game").read_dir().unwrap().count(), 1);
    assert_eq!(project.read("file"), b"mine");
}

#[test]
fn a_new_rust_project_names_this_engine_and_its_game_can_be_won() {
    let project = Project::new();
    project.run("new 3D_Café --rust").succeeds();
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version", "1"];
    let metadata =
        run_command(Command::new(env!("CARGO")).args(arguments).current_dir(project.path("3D_Café"))).succeeds();
    let package = &serde_json::from_str::<Json>(&metadata.stdout).unwrap()["packages"][0];
    assert_eq!(package["name"], "my-3d-caf");
    assert_eq!(package["dependencies"][1]["path"], env!("CARGO_MANIFEST_DIR"));

    let launch = Launch::level(project.path("3D_Café/assets/main.scene.json"));
    let mut session = Session::start(&rust_template::game(), &launch).unwrap();
    session.run_with_input(240, &InputList::open(project.path("3D_Café/tests/win.input.json")).unwrap()).unwrap();
    assert_eq!(session.sim().resource::<rust_template::Score>().coins, 3);
    assert_eq!(session.take_output(), []);
}

/// The lines of a `clippy.toml` that are rules, each with the name of the list that it is in.
fn clippy_rules(file: &str) -> Vec<(&str, &str)> {
    let mut rules = Vec::new();
    let mut list = "";
    for line in file.lines() {
        let line = line.trim().trim_end_matches(',');
        if let Some(name) = line.strip_suffix(" = [") {
            list = name;
        } else if line == "]" {
            list = "";
        } else if !line.is_empty() && !line.starts_with('#') {
            rules.push((list, line));
        }
    }
    rules
}

#[test]
fn the_engine_obeys_every_clippy_rule_that_it_gives_a_new_rust_project() {
    let template_rules = clippy_rules(include_str!("../../src/cli/templates/rust/clippy.toml"));
    let engine_rules = clippy_rules(include_str!("../../clippy.toml"));
    assert!(!template_rules.is_empty());
    for (list, rule) in template_rules {
        assert!(engine_rules.contains(&(list, rule)), "add {rule} to {list} in the root clippy.toml");
    }
}

#[test]
fn pack_refuses_a_broken_game_and_replaces_only_its_own_output() {
    let project = Project::playable().with("notes", "mine");
    project.run("pack --out notes").fails().says(&["not a packed game"]);
    assert_eq!(project.read("notes"), b"mine");
    project.write("hero.rhai", "fn on_update(dt) {");
    project.run("pack").fails().says(&["hero.rhai:1", "not packed"]);
    assert!(!project.path("dist").exists());
}

/// The tutorial's code blocks of one language, in order.
fn tutorial_blocks(language: &str) -> Vec<&'static str> {
    code_blocks(include_str!("../../docs/first-game.md"), language)
}

#[test]
fn the_tutorial_makes_the_game_that_it_describes() {
    let project = new_project();
    let [guard, coin, spawner] = tutorial_blocks("json")[..] else { panic!("the tutorial has three pieces of JSON") };
    project.write("coin.scene.json", coin);
    for script in tutorial_blocks("rhai") {
        // Each script starts with a comment that names its file.
        let file = script.lines().next().unwrap().trim_start_matches("// ");
        project.write(file, script);
    }
    let level = project.read_text("main.scene.json");
    project.write("main.scene.json", level.replace("\"entities\": [\n", &format!("\"entities\": [\n{guard}{spawner}")));

    project.run("check .").succeeds();

    // The winning input collects only the three original coins, and the tutorial has added two.
    let dump = project.dump(&format!("run . {}", WIN.replace("--headless", "--record tests/win.replay")));
    assert_eq!(entity(&dump, "score")["scripts"]["score"], json!({"coins": 3, "wanted": 5}));
    project.run("replay tests/win.replay --headless").succeeds();
    project.run("verify . --input tests/win.input.json --ticks 30").succeeds();

    // Standing on the guard's path starts the scene again.
    let walk_into_the_guard =
        r#"[{"tick": 0, "action": "Move", "value": [0, 1]}, {"tick": 72, "action": "Move", "value": [0, 0]}]"#;
    project.write("tests/win.input.json", walk_into_the_guard);
    std::fs::remove_file(project.path("dump.json")).unwrap();
    project.write("private.key", "not for players");
    project.run("pack --out game").succeeds().says(&["packed 10 files"]);
    run_packed(&project.path("game"), walk_into_the_guard.as_bytes(), WIN).succeeds().says(&["Caught!"]);
}

#[test]
fn the_committed_schema_is_the_one_that_the_registry_gives() {
    let printed = Project::new().run("schema").succeeds().stdout;
    let committed = std::fs::read_to_string("docs/level.schema.json").unwrap().replace("\r\n", "\n");
    assert!(printed == committed, "it is out of date; run `cargo run -- schema > docs/level.schema.json`");
}

#[test]
fn the_schema_has_the_fields_and_choices_of_every_row_type() {
    let session = rust_template::game().level("src/cli/templates/rust/assets/main.scene.json").start().unwrap();
    let schema: Json = serde_json::from_str(&tickstone::level::level_schema(session.sim()).to_string()).unwrap();
    let component = &schema["definitions"]["component"];
    let kinds = component["properties"]["type"]["anyOf"][0]["enum"].as_array().unwrap();
    // `allOf` has one `if`/`then` for each row type, in the same order as `kinds`.
    let fields = |kind: &str| {
        let index = kinds.iter().position(|listed| listed == kind).unwrap();
        &component["allOf"][index]["then"]["properties"]
    };
    assert_eq!(fields("Walker")["speed"], json!({"type": "number"}));
    assert_eq!(
        fields("COLLIDER")["shape"]["anyOf"][0]["enum"],
        json!(["BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONVEX", "MESH"])
    );
    assert_eq!(fields("COLLIDER")["size"], json!({"type": "array", "minItems": 3, "maxItems": 3}));
    assert!(fields("COLLIDER")["eventMessages"]["items"]["properties"]["filterTag"].is_object());
    for kind in kinds {
        assert!(!fields(kind.as_str().unwrap()).is_null(), "{kind} has no fields");
    }
}
