//! Text, GUIs and particles, as a level and its scripts use them.

use serde_json::json;

use crate::support::{Project, code_blocks, entity, run_command};

const MENU: &str = r#"{"controls": [
  {"type": "button", "name": "Play", "text": "Play", "anchor": "topLeft", "width": 320, "height": 180},
  {"type": "slider", "name": "Volume", "anchor": "bottom", "width": "100%", "height": 100, "max": 10, "step": 1},
  {"type": "toggle", "name": "Hints", "anchor": "topRight", "text": "Hints"}]}"#;

const ECHO: &str = r#"fn on_start() { this.heard = []; }
fn on_update(dt) { if tick() == 5 { print("playing"); } }
fn on_message(message, source, value) { this.heard.push([message, value]); print(`heard ${message} ${value}.`); }"#;

/// A GUI, a label and an emitter on one entity with `script`, and a 3D button in the middle of the picture.
fn project(script: &str) -> Project {
    let level = r#"{"version": 5, "entities": [
      {"id": "eye", "name": "Eye", "transform": {"position": [0, 0, 6]}, "camera": {"type": "PERSP", "active": true}, "components": []},
      {"id": "hud", "name": "Sign", "transform": {"position": [0, 1.5, 0]}, "components": [
        {"type": "GUI", "file": "menu.json"}, {"type": "MSDF_TEXT", "text": "Open"},
        {"type": "PARTICLE", "file": "sparks.json"}, {"type": "SCRIPT", "script": "hud"}]},
      {"id": "panel", "name": "Panel", "components": [{"type": "GUI3D_STACK"}]},
      {"id": "bell", "name": "Bell", "parent": "panel", "components": [
        {"type": "GUI3D_BUTTON", "text": "Ring", "events": [{"target": "hud", "message": "ring"}]}]}]}"#;
    let project = Project::new().with("main.scene.json", level).with("hud.rhai", script);
    project.with("menu.json", MENU).with("sparks.json", r#"{"rate": 50}"#)
}

#[test]
#[cfg(feature = "window")]
#[ignore = "needs Xvfb"]
fn real_clicks_and_keys_reach_a_script_and_replay_with_no_window_or_in_another() {
    let display = crate::display::Display::start();
    let project = project(ECHO);
    let (game, window) =
        display.open(&project, "run main.scene.json --size 320x180 --record menu.replay --dump played.json");
    game.wait_for("playing");
    for (actions, answer) in [
        ("key Tab key Return", "heard Play ."),
        ("mousemove --window W 160 90 click 1", "heard ring ."),
        ("mousemove --window W 96 170 click 1", "heard Volume 3.0."),
        (
            "mousemove --window W 100 40 click 1 mousemove --window W 70 40 click 1 key Tab key Tab key Tab key space",
            "heard Hints true.",
        ),
    ] {
        display.tool(&format!("xdotool {}", actions.replace('W', &window))).succeeds();
        game.wait_for(answer);
    }
    display.close(game, &window).succeeds();

    let played = project.json("played.json");
    let heard = json!([["Play", null], ["ring", null], ["Volume", 3.0], ["Play", null], ["Hints", true]]);
    assert_eq!(entity(&played, "hud")["scripts"]["hud"]["heard"], heard, "the click beside the button misses");
    assert_eq!(project.dump("replay menu.replay"), played);
    let (replay, _) = display.open(&project, "replay menu.replay --size 150x250");
    replay.finish().succeeds().says(&["every hash matches"]);
}

#[test]
#[cfg(feature = "window")]
#[ignore = "needs Xvfb"]
fn a_captured_cursor_clicks_what_is_in_the_middle_of_the_picture() {
    let script = ECHO.replace("this.heard = [];", "this.heard = []; capture_cursor(true);");
    let display = crate::display::Display::start();
    let project = project(&script).with("menu.json", r#"{"controls": []}"#);
    let (game, window) = display.open(&project, "run main.scene.json --size 320x180");
    let click = format!("xdotool mousemove --window {window} 10 10 click 1 sleep 0.2");
    let is_heard = || display.tool(&click).status == Some(0) && game.stdout().contains("heard ring");
    assert!(crate::support::wait_until(is_heard), "the button in the middle was never clicked");
}

#[test]
fn interface_components_are_attached_in_a_headless_run() {
    let dump = project(ECHO).dump("run main.scene.json --ticks 0");
    let rows = |id| &entity(&dump, id)["attachments"];
    assert_eq!(*rows("hud"), json!(["SCRIPT", "GUI", "PARTICLE", "MSDF_TEXT"]));
    assert_eq!(*rows("panel"), json!(["GUI3D_STACK"]));
    assert_eq!(*rows("bell"), json!(["GUI3D_BUTTON"]));
}

#[test]
fn a_bad_file_warns_by_name_and_the_level_and_its_script_go_on() {
    let script = r#"fn on_start() { this.entity.burst_particles(5); print(`menu: ${has_control("Play")}`); }"#;
    let project = project(script).with("menu.json", r#"{"root": {}}"#).with("sparks.json", "{\n\"rate\": -1}");
    let result = project.run("run main.scene.json --headless --ticks 2 --dump dump.json").succeeds();
    result.says(&["warning", "menu.json", "Babylon.js", "sparks.json:2:", "no emitter", "menu: false"]);
    assert_eq!(entity(&project.json("dump.json"), "hud")["attachments"], json!(["SCRIPT", "MSDF_TEXT"]));
}

#[test]
fn a_script_reads_changes_adds_and_removes_controls() {
    let script = r##"fn on_start() {
        this.play = control("Play");
        this.play.text = 42;
        this.play.font_size = 30;
        this.play.set(#{ background: color(1, 0, 0), width: "50%", anchor: "center" });
        control("Volume").set("value", 7);
        let hints = this.entity.control("Hints");
        hints.on = true;
        hints.hide();
        gui("menu").add(#{ type: "text", name: "Late", text: "new" });
        this.entity.text += " now";
        find("Bell").set_text("Rung");
        this.seen = [this.play.text, this.play.fontSize, this.play.background.r, this.play.width, control("Volume").value,
                     hints.on, hints.visible, control("Late").text, this.entity.text, find("Bell").text];
    }
    fn on_update(dt) {
        if tick() == 3 { this.play.remove(); this.seen += [this.play.exists, has_control("Play")]; }
    }"##;
    let project = project(script);
    // The control that it keeps in `this` goes through a save.
    project.run("run main.scene.json --headless --ticks 2 --save game.save").succeeds();
    let dump = project.dump("run --load game.save --ticks 3");
    let seen = json!(["42", 30.0, 1.0, "50%", 7.0, true, false, "new", "Open now", "Rung", false, false]);
    assert_eq!(entity(&dump, "hud")["scripts"]["hud"]["seen"], seen);
}

#[test]
fn a_bad_call_on_a_control_is_reported_with_its_line_and_a_fix() {
    for (mistake, words) in [
        (r#"control("Plya")"#, r#"did you mean "Play""#),
        (r#"control("Play").set("txet", "a")"#, r#"did you mean "text""#),
        (r#"control("Play").set("width", -5)"#, "cannot be -5"),
        (r#"control("Play").set("value", 0.0 / 0.0)"#, "NaN"),
        (r#"control("Play").set("anchor", "middle")"#, "center"),
        (r#"control("Play").set("image", "../secret.png")"#, "secret.png"),
        (r#"gui("menu").add(#{ type: "buton" })"#, r#"did you mean "button""#),
        (r#"show_text("a", -1)"#, "-1 seconds"),
        (r#"show_text("a", 0.0 / 0.0)"#, "NaN"),
    ] {
        let project = project(&format!("fn on_start() {{\n    {mistake};\n}}"));
        project.run("run main.scene.json --headless --ticks 1").fails().says(&["hud.rhai:2", words]);
    }
}

#[test]
#[cfg(feature = "window")]
#[ignore = "needs OpenGL"]
fn show_text_draws_until_it_expires_and_neither_drawing_nor_a_particle_file_changes_the_hash() {
    let project =
        project(r#"fn on_start() { show_text("Hello there", 0.5); }"#).with("menu.json", r#"{"controls": []}"#);
    // Returns the number of bright pixels near the bottom of the picture, and the hash.
    let run = |ticks: u32| {
        let dump = project.dump(&format!("run main.scene.json --ticks {ticks} --size 640x360 --screenshot a.png"));
        let picture = image::open(project.path("a.png")).unwrap().into_rgb8();
        let bright =
            picture.enumerate_pixels().filter(|(_, y, pixel)| *y > 290 && pixel.0.iter().all(|&light| light > 200));
        (bright.count(), dump["hash"].clone())
    };
    let (shown, hash) = run(20);
    let (expired, _) = run(40);
    assert!(shown > 30 && expired == 0, "{shown} and {expired} pixels");
    project.write("sparks.json", r#"{"rate": 9}"#);
    assert_eq!(project.dump("run main.scene.json --ticks 20")["hash"], hash);
}

#[test]
fn the_manuals_files_and_script_work_together() {
    let manual = include_str!("../../docs/ui.md");
    let menu = code_blocks(include_str!("../../docs/gui.md"), "json")[0];
    let sparks = code_blocks(manual, "json")[0];
    let script = code_blocks(manual, "rhai").concat();
    let sends = r#"fn on_update(dt) { for name in ["Play", "Volume", "Cheer"] { this.entity.send(name, 0.5); } }"#;
    let project = project(&(script + sends)).with("menu.json", menu).with("sparks.json", sparks);
    let result = project.run("run main.scene.json --headless --ticks 3").succeeds();
    assert!(!result.stderr.contains("warning"), "{}", result.stderr);
}

#[test]
fn a_steady_tick_of_panels_captions_and_sounds_allocates_nothing() {
    use tickstone::prelude::*;

    let project = project(ECHO).with("hum.wav", include_bytes!("../../assets/lantern-isle/sounds/step.wav"));
    let mut session = Game::new().level(project.path("main.scene.json").to_str().unwrap()).start().unwrap();
    let sim = session.sim_mut();
    let sign = sim.find("hud").unwrap();
    sim.attach(sign, "AUDIO", serde_json::from_str(r#"{"file": "hum.wav", "loop": true}"#).unwrap()).unwrap();
    let mut tick = || {
        let before = crate::heap::allocations();
        sim.show_text("Steady", None);
        sim.set_label(sign, "Open");
        sim.play_sound(sign, "hum");
        sim.set_sound_volume(sign, "hum", 0.5);
        tickstone_ui::update(sim);
        tickstone_audio::advance(sim);
        crate::heap::allocations() - before
    };
    assert!(tick() > 0, "the first tick starts the sound");
    assert_eq!(tick(), 0);
    assert_eq!(tick(), 0);
    assert!(sim.is_sound_playing(sign, "hum"));
}

#[test]
fn the_example_loads_with_no_warning_and_survives_rollback() {
    let level = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/interface/interface.scene.json");
    let result = run_command(Project::new().command("verify --ticks 5").current_dir(".").arg(level)).succeeds();
    assert!(!result.stderr.contains("warning"), "{}", result.stderr);
}
