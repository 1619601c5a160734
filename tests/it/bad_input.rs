//! Bad input ends a command with status 1, and a message that gives the file, the place and a fix.

use tickstone::prelude::*;

use crate::support::{INPUT, LEVEL, Project, assert_says};

#[track_caller]
fn assert_level_is_refused(level: &str, words: &[&str]) {
    let project = Project::playable().with("main.scene.json", level);
    project.run("run main.scene.json --headless --ticks 1").fails().says(words).says(&["error:", "help:"]);
}

#[test]
fn a_missing_level_model_or_world_is_named() {
    Project::new().run("run gone.scene.json --headless").fails().says(&["gone.scene.json", "help:"]);
    assert_level_is_refused(
        r#"{"version": 5, "glb": "gone.glb", "entities": []}"#,
        &["gone.glb", "main.scene.json:1:"],
    );
    let world = r#"{"version": 5, "entities": [{"id": "w", "name": "World", "components": [{"type": "VOXELS", "file": "gone.vwr"}]}]}"#;
    assert_level_is_refused(world, &["gone.vwr", "main.scene.json:1:"]);
}

#[test]
fn an_html_page_is_refused_as_a_level() {
    assert_level_is_refused("<!DOCTYPE html>\n<html><body>Sign in</body></html>", &["main.scene.json", "HTML"]);
}

#[test]
fn an_unsupported_version_and_a_missing_id_are_reported_with_their_line() {
    assert_level_is_refused(&LEVEL.replace("\"version\": 5", "\"version\": 99"), &["main.scene.json:1:", "99"]);
    assert_level_is_refused(&LEVEL.replace("\"id\": \"hero\", ", ""), &["main.scene.json:4:", "id"]);
}

#[test]
fn a_syntax_error_quotes_its_line_of_the_script() {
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
fn mistakes_in_an_input_list_are_reported_with_their_line() {
    let run = |list: &str| {
        Project::playable().with("input.json", list).run("run main.scene.json --headless --ticks 2 --input input.json")
    };
    run("[\n{\"tick\": 0, \"action\": \"Move\", \"value\": \"up\"}]").fails().says(&["input.json:2:", "[x, y]"]);
    run("[{\"tick\": -1, \"action\": \"Jump\", \"value\": 1}]").fails().says(&["input.json:1:", "tick"]);
    run("[{\"tick\": 0, \"action\": \"Jump\", \"value\": 1, \"player\": 32}]").fails().says(&["no player 32"]);
    run("[{\"tick\": 0, \"action\": \"Jmup\", \"value\": 1}]")
        .succeeds()
        .says(&["input.json:1:24", "did you mean \"Jump\""]);
}

#[test]
fn an_input_list_may_have_a_bom_windows_line_ends_or_utf_16() {
    let project = Project::playable();
    let arguments = "run main.scene.json --ticks 40 --input input.json";
    let expected = project.dump(arguments);

    let windows_text = format!("\u{feff}{}", INPUT.replace('\n', "\r\n\t"));
    let utf_16: Vec<u8> = windows_text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows_text.into_bytes(), utf_16] {
        project.write("input.json", bytes);
        assert_eq!(project.dump(arguments)["hash"], expected["hash"]);
    }
}

#[test]
fn an_output_that_cannot_be_written_fails_the_run_but_the_others_are_written() {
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
    let list = InputList::parse("input.json", format!("[{change}, {change}]").as_bytes()).unwrap();
    let mut session = Game::new().start().unwrap();
    session.run_with_input(1, &list).unwrap();
    let [Output::Diagnostic(warning)] = &session.take_output()[..] else { panic!("not one warning") };
    assert_says(warning, &["input.json:1:", "did you mean \"player\""]);
}

#[test]
fn an_input_list_of_over_16_mebibytes_is_refused() {
    let project = Project::playable().with("input.json", format!("[{}]", " ".repeat(16 << 20)));
    project.run("run main.scene.json --headless --input input.json").fails().says(&["input.json", "16 MiB", "help:"]);
}

#[test]
fn a_game_of_33_players_does_not_start() {
    Session::start(&Game::new(), &Launch::default().with_players(32)).unwrap();
    let error = Session::start(&Game::new(), &Launch::default().with_players(33)).unwrap_err();
    assert_says(error, &["33 players", "1 to 32"]);
}
