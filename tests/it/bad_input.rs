//! Each mistake gets the file, the place and a remedy, and status 1.

use tickstone::prelude::*;

use crate::support::{LEVEL, Project, assert_says};

#[track_caller]
fn refused(level: &str, words: &[&str]) {
    let project = Project::playable().with("main.scene.json", level);
    project.run("run main.scene.json --headless --ticks 1").fails().says(words).says(&["error:", "help:"]);
}

#[test]
fn a_missing_level_model_or_world_is_named() {
    Project::new().run("run gone.scene.json --headless").fails().says(&["gone.scene.json", "help:"]);
    refused(r#"{"version": 5, "glb": "gone.glb", "entities": []}"#, &["gone.glb", "main.scene.json:1:"]);
    let world = r#"{"version": 5, "entities": [{"id": "w", "name": "World", "components": [{"type": "VOXELS", "file": "gone.vwr"}]}]}"#;
    refused(world, &["gone.vwr", "main.scene.json:1:"]);
}

#[test]
fn a_web_page_is_not_taken_for_a_level() {
    refused("<!DOCTYPE html>\n<html><body>Sign in</body></html>", &["main.scene.json", "HTML"]);
}

#[test]
fn an_unsupported_version_and_an_entity_with_no_id_are_placed() {
    refused(&LEVEL.replace("\"version\": 5", "\"version\": 99"), &["main.scene.json:1:", "99"]);
    refused(&LEVEL.replace("\"id\": \"hero\", ", ""), &["main.scene.json:4:", "id"]);
}

#[test]
fn a_script_that_does_not_parse_is_quoted() {
    let project = Project::playable().with("hero.rhai", "fn on_update(dt) {\n    let x = ;\n}");
    project.run("run main.scene.json --headless --ticks 1").fails().says(&["hero.rhai:2:", "let x = ;", "help:"]);
}

#[test]
fn an_unknown_component_only_warns() {
    let project = Project::playable().with("main.scene.json", LEVEL.replace("RIGIDBODY", "RIGIDBDY"));
    project.run("run main.scene.json --headless --ticks 1").succeeds().says(&[
        "warning:",
        "RIGIDBDY",
        "RIGIDBODY",
        "Crate",
    ]);
}

#[test]
fn mistakes_in_an_input_list_are_placed() {
    let run = |list: &str| {
        Project::playable().with("input.json", list).run("run main.scene.json --headless --ticks 2 --input input.json")
    };
    run("[\n{\"tick\": 0, \"action\": \"Move\", \"value\": \"up\"}]").fails().says(&["input.json:2:", "[x, y]"]);
    run("[{\"tick\": -1, \"action\": \"Jump\", \"value\": 1}]").fails().says(&["input.json:1:", "tick"]);
    run("[{\"tick\": 0, \"action\": \"Jump\", \"value\": 1, \"player\": 8}]").fails().says(&["no player 8"]);
    run("[{\"tick\": 0, \"action\": \"Jmup\", \"value\": 1}]")
        .succeeds()
        .says(&["input.json:1:24", "did you mean \"Jump\""]);
}

#[test]
fn an_input_list_reads_alike_however_it_was_saved() {
    let project = Project::playable();
    let hash = || project.dump("run main.scene.json --ticks 40 --input input.json")["hash"].clone();
    let (clean, windows) = (hash(), format!("\u{feff}{}", crate::support::INPUT.replace('\n', "\r\n\t")));
    for saved in [windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        project.write("input.json", saved);
        assert_eq!(hash(), clean);
    }
}

#[test]
fn a_file_that_cannot_be_written_fails_the_run_and_spares_the_others() {
    let project = Project::playable();
    project
        .run("run main.scene.json --headless --ticks 3 --save hero.rhai/x.save --dump d.json")
        .fails()
        .says(&["x.save", "help:"]);
    assert_eq!(project.json("d.json")["tick"], 3);
}

#[test]
fn a_misspelt_field_of_an_input_list_warns_once_in_a_session_too() {
    let change = r#"{"tick": 0, "action": "Jump", "value": 1, "plaeyr": 1}"#;
    let (list, mut session) = (format!("[{change}, {change}]"), Game::new().start().unwrap());
    session.run_with_input(1, &InputList::parse("input.json", list.as_bytes()).unwrap()).unwrap();
    let [tickstone::Output::Diagnostic(warning)] = &session.take_output()[..] else { panic!("not one warning") };
    assert_says(warning, &["input.json:1:", "did you mean \"player\""]);
}

#[test]
fn an_input_list_of_over_16_mebibytes_is_refused() {
    let project = Project::playable().with("input.json", format!("[{}]", " ".repeat(16 << 20)));
    project.run("run main.scene.json --headless --input input.json").fails().says(&["input.json", "16 MiB", "help:"]);
}

#[test]
fn a_game_of_nine_players_does_not_start() {
    assert_says(
        Session::start(&Game::new(), &Launch::default().with_players(9)).unwrap_err(),
        &["9 players", "1 to 8"],
    );
}
