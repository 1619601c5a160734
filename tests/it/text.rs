//! Text fields, spans and fallback fonts, as a script and a player use them.

use serde_json::{Value as Json, json};
use tickstone::prelude::*;

use crate::support::{Project, code_blocks, entity};

const FORM: &str =
    r#"{"controls": [{"type": "textField", "name": "Name", "anchor": "topLeft", "width": 1280, "height": 360}]}"#;

const LISTENER: &str = r#"fn on_start() { this.heard = []; this.walked = false; }
fn on_update(dt) {
    if tick() == 5 { print("playing"); }
    if this.input.vector("Move") != vec2(0, 0) { this.walked = true; }
}
fn on_message(message, source, value) {
    this.heard.push([message, value, control("Name").text, control("Name").value]);
    print(`heard ${value}.`);
    control("Name").set("value", "");
}"#;

fn project(gui: &str, script: &str) -> Project {
    let level = r#"{"version": 5, "entities": [{"id": "hud", "name": "Hud", "components": [
        {"type": "GUI", "file": "hud.json"}, {"type": "SCRIPT", "script": "hud"}]}]}"#;
    Project::new().with("main.scene.json", level).with("hud.json", gui).with("hud.rhai", script)
}

/// An `--input` list with one step in each tick: text after a `:`, or else keys such as `shift+home`.
fn input(steps: &[&str]) -> String {
    let mut list = Vec::new();
    for (tick, step) in (2..).zip(steps) {
        if let Some(text) = step.strip_prefix(':') {
            list.push(json!({"tick": tick, "text": text}));
            continue;
        }
        for key in step.split('+') {
            list.push(json!({"tick": tick, "key": key, "value": 1}));
        }
        for key in step.split('+') {
            list.push(json!({"tick": tick, "key": key, "value": 0}));
        }
    }
    json!(list).to_string()
}

fn script_of(dump: &Json) -> &Json {
    &entity(dump, "hud")["scripts"]["hud"]
}

#[test]
fn an_input_list_types_edits_and_pastes_and_that_replays_and_rolls_back() {
    let steps = ["tab", ":Åsaa", "backspace", "shift+home", "ctrl+c", "enter", ":Hi ", "ctrl+v", "enter"];
    let project = project(FORM, LISTENER).with("in.json", input(&steps));
    let played = project.dump("run main.scene.json --ticks 20 --input in.json --record typed.replay");
    let heard = json!([["Name", "Åsa", "Åsa", "Åsa"], ["Name", "Hi Åsa", "Hi Åsa", "Hi Åsa"]]);
    assert_eq!(script_of(&played)["heard"], heard);
    assert_eq!(project.dump("replay typed.replay")["hash"], played["hash"]);
    project.run("verify main.scene.json --ticks 20 --input in.json").succeeds();
}

#[test]
fn keys_reach_no_action_while_a_field_has_the_focus() {
    let walks_after = |steps: &[&str]| {
        let mut list: Vec<Json> = serde_json::from_str(&input(steps)).unwrap();
        list.push(json!({"tick": 8, "key": "w", "value": 1}));
        let project = project(FORM, LISTENER).with("in.json", json!(list).to_string());
        script_of(&project.dump("run main.scene.json --ticks 12 --input in.json"))["walked"] == true
    };
    assert!(!walks_after(&["tab"]));
    assert!(walks_after(&["tab", "escape"]));
}

#[test]
fn a_field_of_a_local_gui_is_typed_into_and_the_game_never_knows() {
    let level = r#"{"version": 5, "entities": [
        {"id": "hud", "name": "Hud", "components": [{"type": "GUI", "file": "hud.json", "local": true}]}]}"#;
    let hash_after = |steps: &[&str], expected: Option<&str>| {
        let sent = std::rc::Rc::new(std::cell::RefCell::new(None));
        let log = sent.clone();
        let game = Game::new().embed([("main.scene.json", level.as_bytes()), ("hud.json", FORM.as_bytes())]);
        let game = game.level("main.scene.json").local_system(move |_, local| {
            assert_eq!(local.typed_text(), "", "the field has taken it");
            for used in local.controls_used() {
                *log.borrow_mut() = used.text;
            }
        });
        let mut session = game.start().unwrap();
        session.run_with_input(10, &InputList::parse("in.json", input(steps).as_bytes()).unwrap()).unwrap();
        assert_eq!(sent.borrow().as_deref(), expected);
        session.sim().hash()
    };
    assert_eq!(hash_after(&["tab", ":secrex", "backspace", ":t", "enter"], Some("secret")), hash_after(&[], None));
}

#[test]
fn a_script_names_fallback_fonts_from_its_level() {
    let script = r#"fn on_start() {
        control("Name").set("fallback_fonts", ["a.ttf"]);
        control("Name").set("font_size", 30);
        this.fonts = control("Name").fallback_fonts;
    }"#;
    let project = project(FORM, r#"fn on_start() { change_scene("town/town.scene.json"); }"#);
    let town = project.read_text("main.scene.json").replace("hud.json", "../hud.json");
    let town = town.replace(r#""script": "hud""#, r#""script": "fonts""#);
    let project = project.with("town/town.scene.json", town).with("town/fonts.rhai", script);
    let played = project.dump("run main.scene.json --ticks 60");
    assert_eq!(entity(&played, "hud")["scripts"]["fonts"]["fonts"], json!(["town/a.ttf"]));
}

#[test]
fn the_chat_of_the_manual_works() {
    let manual = include_str!("../../docs/text.md");
    let json = code_blocks(manual, "json");
    let script = code_blocks(manual, "rhai").concat()
        + r#"fn on_update(dt) {
            this.log = control("Log").children.map(|line| line.spans.map(|span| [span.text, span.bold]));
            this.left = control("Say").text;
        }"#;
    let project = project(json[1], &script).with("in.json", json[2]);
    let played = project.dump("run main.scene.json --ticks 14 --input in.json");
    assert_eq!(*script_of(&played), json!({"log": [[["You", true], [": Åsa", false]]], "left": ""}));
}

#[test]
#[cfg(feature = "window")]
#[ignore = "needs Xvfb"]
fn real_keys_and_the_system_clipboard_work_in_a_window() {
    let display = crate::display::Display::start();
    let project = project(FORM, LISTENER).with("copied.txt", "日本語\n");
    let (game, window) =
        display.open(&project, "run main.scene.json --size 320x180 --record typed.replay --dump played.json");
    game.wait_for("playing");

    display.tool(&format!("xdotool mousemove --window {window} 100 40 click 1 sleep 0.5 type wasd")).succeeds();
    display.tool("xdotool key space shift+h i x BackSpace ctrl+shift+Left ctrl+c Return").succeeds();
    game.wait_for("heard wasd Hi.");
    assert_eq!(display.tool("xclip -selection clipboard -out").stdout, "Hi");

    let _owner =
        display.start_tool(&format!("xclip -quiet -selection clipboard {}", project.path("copied.txt").display()));
    assert!(crate::support::wait_until(|| display.tool("xclip -selection clipboard -out").stdout != "Hi"));
    display.tool("xdotool key ctrl+v Return").succeeds();
    game.wait_for("heard 日本語.");
    display.close(game, &window).succeeds();

    let played = project.json("played.json");
    assert_eq!(script_of(&played)["walked"], false);
    assert_eq!(project.dump("replay typed.replay")["hash"], played["hash"]);
}
