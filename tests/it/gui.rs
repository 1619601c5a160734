//! Long lists, drop-down lists, drags and tweens, as a script and a player use them.

use serde_json::json;

use crate::support::{Project, code_blocks, entity};

fn project(controls: &str, script: &str) -> Project {
    let level = r#"{"version": 5, "entities": [{"id": "hud", "name": "Hud", "components": [
        {"type": "GUI", "file": "hud.json"}, {"type": "SCRIPT", "script": "hud"}]}]}"#;
    let file = format!(r#"{{"controls": [{controls}]}}"#);
    Project::new().with("main.scene.json", level).with("hud.json", file).with("hud.rhai", script)
}

/// An `--input` list that does each thing two ticks after the last: `x y` moves the pointer to that pixel of 1280 by
/// 720, `down` and `up` work its button, and any other word taps that key.
fn input(steps: &[&str]) -> String {
    let mut list = Vec::new();
    for (tick, &step) in (2..).step_by(2).zip(steps) {
        if let Some((x, y)) = step.split_once(' ') {
            let [x, y] = [x, y].map(|number| number.parse::<f32>().unwrap());
            list.push(json!({"tick": tick, "pointer": [x / 1280.0, y / 720.0]}));
        } else if matches!(step, "down" | "up") {
            list.push(json!({"tick": tick, "key": "mouse left", "value": u8::from(step == "down")}));
        } else {
            list.push(json!({"tick": tick, "key": step, "value": 1}));
            list.push(json!({"tick": tick + 1, "key": step, "value": 0}));
        }
    }
    json!(list).to_string()
}

const SHOP: &str = r#"{"anchor": "topLeft", "direction": "row", "align": "start", "children": [
    {"name": "List", "overflow": "scroll", "width": 200, "height": 200},
    {"name": "Basket", "accepts": ["ware"], "width": 200, "height": 200},
    {"type": "dropdown", "name": "Size", "options": ["Small", "Large"], "width": 200, "height": 40}]}"#;

const SHOPKEEPER: &str = r#"fn on_start() {
    this.heard = [];
    for i in 0..500 {
        control("List").add(#{ type: "button", name: `Ware ${i}`, drag: "ware", height: 40 });
    }
    control("Ware 304").scroll_into_view();
}
fn on_message(message, source, value) {
    this.heard.push([message, value, control("Size").chosen]);
    if message == "Basket" { control("Size").focus(); }
}"#;

#[test]
fn a_click_in_a_scrolled_list_a_drop_and_a_choice_replay_with_no_pointer() {
    let steps = ["100 20", "down", "up", "100 60", "down", "300 100", "up", "300 100", "enter", "arrowdown", "enter"];
    let project = project(SHOP, SHOPKEEPER).with("in.json", input(&steps));
    let played = project.dump("run main.scene.json --ticks 30 --size 640x360 --input in.json --record shop.replay");
    let heard = json!([["Ware 300", null, "Small"], ["Basket", "Ware 301", "Small"], ["Size", 1, "Large"]]);
    assert_eq!(entity(&played, "hud")["scripts"]["hud"]["heard"], heard);
    assert_eq!(project.dump("replay shop.replay")["hash"], played["hash"]);
}

#[test]
fn a_list_a_tween_and_a_follower_go_through_a_save_and_rollbacks() {
    let script = r#"fn on_start() {
        this.bar = control("Bar");
        this.bar.follow = this.entity;
        this.bar.tween(#{ value: 1, background: color(1, 0, 0) }, 0.5, "linear");
    }
    fn on_update(dt) {
        control("Log").add(#{ type: "button", text: "Again" });
        if tick() == 8 { control("Again").remove(); }
        this.seen = [this.bar.value, this.bar.tweening, this.bar.follow == this.entity];
    }"#;
    let project = project(r#"{"type": "progress", "name": "Bar"}, {"name": "Log", "overflow": "scroll"}"#, script);
    let whole = project.dump("run main.scene.json --ticks 16");
    assert_eq!(entity(&whole, "hud")["scripts"]["hud"]["seen"], json!([0.5, true, true]));

    project.run("run main.scene.json --headless --ticks 6 --save game.save").succeeds();
    assert_eq!(project.dump("run --load game.save --ticks 10")["hash"], whole["hash"]);
    project.run("verify main.scene.json --ticks 16").succeeds();
}

#[test]
fn a_script_fills_10_000_rows_and_changes_them_all_in_a_tick_within_its_budget() {
    let script = r#"fn on_start() {
        let list = control("List");
        for i in 0..10000 { list.add(#{ type: "text", name: "c" + i }); }
    }
    fn on_update(dt) {
        for i in 0..10000 { control("c" + i).set_text(i); }
        print(`the last is ${control("c9999").text}`);
    }"#;
    project(SHOP, script).run("run main.scene.json --headless --ticks 1").succeeds().says(&["the last is 9999"]);
}

#[test]
fn a_bad_call_is_reported_with_its_line_and_a_fix() {
    for (mistake, words) in [
        (r#"control("List").tween(#{ opacity: 0 }, 1, "inout2")"#, r#"did you mean "inOut""#),
        (r#"control("List").tween(#{ opacty: 0 }, 1)"#, r#"did you mean "opacity""#),
        (r#"control("List").tween(#{ text: "a" }, 1)"#, "assign the others"),
        (r#"control("List").tween(#{ opacity: 0 }, -1)"#, "cannot be -1"),
        (r#"control("List").set("follow", 3)"#, "an entity, its id or name"),
        (r#"control("Size").set("overflow", "scroll")"#, "in a panel that scrolls"),
        (r#"control("Basket").focus()"#, "cannot have the focus"),
    ] {
        let project = project(SHOP, &format!("fn on_start() {{\n    {mistake};\n}}"));
        project.run("run main.scene.json --headless --ticks 1").fails().says(&["hud.rhai:2", words]);
    }
}

#[test]
fn the_manuals_files_and_scripts_work_together() {
    let manual = include_str!("../../docs/gui.md");
    let mut controls = Vec::new();
    for file in code_blocks(manual, "json") {
        let file: serde_json::Value = serde_json::from_str(file).unwrap();
        controls.extend(file["controls"].as_array().unwrap().iter().map(ToString::to_string));
    }
    let sends = r#"fn on_update(dt) { this.entity.send("Close"); print(`shown: ${control("Menu").visible}`); }"#;
    let project = project(&controls.join(","), &(code_blocks(manual, "rhai").concat() + sends));
    let result = project.run("run main.scene.json --headless --ticks 22").succeeds().says(&["shown: false"]);
    assert!(!result.stderr.contains("warning"), "{}", result.stderr);
}
