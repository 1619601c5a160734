//! What a level, the command line or Rust has named may lie anywhere, and a script may repeat the name.

use serde_json::json;
use tickstone::assets::{Assets, MeshRef};
use tickstone::prelude::*;

use super::{REFUSAL, Sandbox, TRIANGLE, level, said_in};
use crate::support::{WebServer, assert_says};

fn model_call(path: &str) -> String {
    format!(r#"e.add_attachment("MODEL", #{{ file: {path:?} }}); print("added")"#)
}

#[test]
fn a_script_may_repeat_a_levels_path_but_not_name_its_sibling() {
    let sandbox = Sandbox::new();
    sandbox.project.write("out/tile.obj", TRIANGLE);
    sandbox.write_level(json!([{"type": "MODEL", "file": "../out/tile.obj"}]));
    let outcomes = sandbox.attempt(&[model_call("../out/tile.obj"), model_call("../out/canary.obj")]);
    assert_eq!(outcomes[0], "added\n");
    assert_says(&outcomes[1], &[REFUSAL]);
}

#[test]
fn a_url_in_a_scripts_vars_is_fetched_as_written_and_in_no_other_form() {
    let sandbox = Sandbox::new();
    let url = format!("{}/canary.scene.json", sandbox.server.url);
    let row = json!({"type": "SCRIPT", "script": "s", "vars": {"part": url}});
    sandbox.project.write("game/main.scene.json", level("a", json!([row])));
    let script = r#"
        fn fields() { #{ part: file_field("") } }
        fn on_update(dt) {
            if tick() != 3 { return; }
            print(create(this.part, vec3(0, 0, 0)).name);
            try { create(this.part + "?score=1", vec3(0, 0, 0)); } catch (error) { print(error); }
        }"#;
    sandbox.project.write("game/s.rhai", script);

    // The second run starts from a save, in a process that has downloaded nothing.
    sandbox.project.run("run game --headless --ticks 2 --save early.save").succeeds();
    assert_eq!(sandbox.server.request_count(), 0);
    sandbox.project.run("run --load early.save --headless --ticks 2").succeeds().says(&["CANARY-TEXT", REFUSAL]);
    assert_eq!(sandbox.server.request_count(), 1);
}

#[test]
fn an_assembly_keeps_its_own_outside_files_under_a_scripts_overrides() {
    let sandbox = Sandbox::new();
    sandbox.project.write("out/tile.obj", TRIANGLE);
    let rows = json!([{"type": "MODEL", "file": "../../out/tile.obj"}]);
    sandbox.project.write("game/props/tile.scene.json", level("tile", rows));
    let options = r#"#{ overrides: #{ p: #{ components: [#{ type: "MODEL", color: [1, 0, 0] }] } } }"#;
    let call = format!(r#"print(create("props/tile", vec3(0, 0, 0), {options}).name)"#);
    assert_eq!(sandbox.attempt(&[call]), ["tile\n"]);
}

#[test]
fn rust_may_write_any_path_and_a_script_may_keep_it() {
    let sandbox = Sandbox::new();
    sandbox.project.write("out/tile.obj", TRIANGLE);
    let calls = [
        r#"let statue = find("Statue"); statue["MeshRef"].mesh = 0; print("kept")"#.to_owned(),
        model_call("../out/tile.obj"),
        model_call("../out/canary.obj"),
    ];
    sandbox.write_script(&calls);
    let mut session = sandbox.start(&Game::new());
    let before = session.sim().snapshot().unwrap();
    session.sim_mut().spawn("Statue", (Transform::IDENTITY, MeshRef::file("../out/tile.obj", 0)));
    assert_eq!(said_in(&mut session, 4), "kept\nadded\n");
    assert_says(said_in(&mut session, 2), &[REFUSAL]);

    // The name goes with the state that held it, although the file is still in the cache.
    session.restore(&before);
    assert!(session.sim().service::<Assets>().loaded().contains(&"../out/tile.obj".to_owned()));
    said_in(&mut session, 2);
    assert_says(said_in(&mut session, 2), &[REFUSAL]);
}

#[test]
fn a_level_may_name_a_file_that_names_one_outside() {
    let sandbox = Sandbox::new();
    sandbox.project.write("game/tile.obj", format!("mtllib ../out/tile.mtl\nusemtl a\n{TRIANGLE}"));
    sandbox.project.write("out/tile.mtl", "newmtl a\n");
    sandbox.assert_refused(&[model_call("tile.obj")]);
    sandbox.write_level(json!([{"type": "MODEL", "file": "tile.obj"}]));
    assert_eq!(sandbox.attempt(&[model_call("tile.obj")]), ["added\n"]);
}

#[test]
#[cfg(unix)]
fn a_level_may_keep_its_scripts_and_models_behind_links() {
    let sandbox = Sandbox::new();
    sandbox.project.write("common/tile.obj", TRIANGLE);
    sandbox.project.write("common/greeter.rhai", "import \"words\" as words; fn on_start() { print(words::hello()); }");
    sandbox.project.write("common/words.rhai", "fn hello() { \"hello\" }");
    sandbox.link("game/scripts", "../common");
    sandbox
        .write_level(json!([{"type": "MODEL", "file": "scripts/tile.obj"}, {"type": "SCRIPT", "script": "greeter"}]));
    sandbox.write_script(&[]);
    assert_eq!(said_in(&mut sandbox.start(&Game::new()), 1), "hello\n");
}

#[test]
fn a_level_outside_the_root_gives_its_scripts_its_own_folder_and_no_more() {
    let sandbox = Sandbox::new();
    sandbox.project.write("pack/bonus.scene.json", level("b", json!([{"type": "SCRIPT", "script": "bonus"}])));
    sandbox.project.write("pack/gem.scene.json", level("gem", json!([])));
    let script = r#"fn on_start() {
        print(create("gem.scene.json", vec3(0, 0, 0)).name);
        print(create("../out/canary.scene.json", vec3(0, 0, 0)).name);
    }"#;
    sandbox.project.write("pack/bonus.rhai", script);
    sandbox.write_script(&[]);
    let mut session = sandbox.start(&Game::new());
    session.sim_mut().change_scene("../pack/bonus.scene.json", Value::Null);
    assert_says(said_in(&mut session, 3), &["gem\n", REFUSAL]);
}

#[test]
fn a_level_at_a_url_on_the_command_line_loads_what_it_names() {
    let sandbox = Sandbox::new();
    let main = level("a", json!([{"type": "MODEL", "file": "../models/tile.obj"}]));
    let server = WebServer::start(vec![("/levels/main.scene.json", main), ("/models/tile.obj", TRIANGLE.into())]);
    let result = sandbox.project.run(&format!("run {}/levels/main.scene.json --headless --ticks 1", server.url));
    assert!(!result.succeeds().stderr.contains("warning"));
    assert_eq!(server.request_count(), 2);
}
