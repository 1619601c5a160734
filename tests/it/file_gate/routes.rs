//! Each call, and each spelling of a path, by which a script might leave its game.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tickstone::assets::Assets;
use tickstone::prelude::*;

use super::{REFUSAL, Sandbox, TRIANGLE, level, said_in};
use crate::support::assert_says;

/// Every call that takes a path, with `PATH` for it.
const CALLS: &[&str] = &[
    "create(PATH, vec3(0, 0, 0))",
    "create_later(PATH, vec3(0, 0, 0))",
    "change_scene(PATH)",
    "preload(PATH)",
    "play_sound(PATH)",
    "play_music(PATH)",
    "load_world(PATH)",
    r#"let play = control("Play"); play.image = PATH"#,
    r#"control("Play").set("Image", PATH)"#,
    r#"control("Play").set(#{ FONT: PATH })"#,
    r#"control("Play").set("FALLBACK_FONTS", [PATH])"#,
    r#"control("Play").add(#{ type: "text", fallbackFonts: [PATH] })"#,
    r#"e.set_text("hello"); e["Labels"][0].fallbackFonts = [PATH]"#,
    r#"e.add_attachment("MSDF_TEXT", #{ fallbackFonts: [PATH] })"#,
    r#"control("Play").set("Children", [#{ type: "image", image: PATH }])"#,
    r#"control("Play").add(#{ type: "panel", children: [#{ type: "text", Font: PATH }] })"#,
    r#"e.add_attachment("ASSEMBLY", #{ file: PATH })"#,
    r#"e.add_attachment("model", #{ FILE: PATH })"#,
    r#"e.add_attachment("AUDIO", #{ file: PATH, stream: true })"#,
    r#"e.add_attachment("GUI", #{ file: PATH, local: true })"#,
    r#"e.add_attachment("VOXELS", #{ file: PATH })"#,
    r#"e.add_attachment("VOXELS", #{ sky: PATH })"#,
    r#"e.add_attachment("VOXELS", #{ atlas: #{ file: PATH } })"#,
    r#"e.add_attachment("VOXELS", #{ objects: #{ "5": PATH } })"#,
    r#"e.add_attachment("GUI3D_BUTTON"); e["Button3d"].image = PATH"#,
    r#"e.set_text("hello"); e["Labels"][0].font = PATH"#,
    r#"create("part.scene.json", vec3(0, 0, 0), #{ overrides: #{ p: #{ components: [#{ type: "MODEL", file: PATH }] } } })"#,
    r#"let inner = #{ p: #{ components: [#{ type: "MSDF_TEXT", fontJson: PATH }] } };
       let row = #{ type: "ASSEMBLY", file: "inner.scene.json", overrides: inner };
       create_later("part.scene.json", vec3(0, 0, 0), #{ overrides: #{ p: #{ components: [row] } } })"#,
];

/// Every call that takes the name of a script.
const SCRIPT_CALLS: &[&str] = &[
    "e.attach(PATH)",
    "attach_to_game(PATH)",
    r#"e.add_attachment("SCRIPT", #{ script: PATH })"#,
    r#"e.add_attachment("SCRIPT", #{ script: PATH, local: true })"#,
];

fn with_path(calls: &[&str], path: &str) -> Vec<String> {
    calls.iter().map(|call| call.replace("PATH", &format!("{path:?}"))).collect()
}

#[test]
fn no_call_takes_any_spelling_of_a_place_outside() {
    let sandbox = Sandbox::new();
    let absolute = sandbox.project.path("out/canary.obj").display().to_string();
    let paths = [
        "../out/canary.obj",
        "../out/canary",
        r"..\out\canary.obj",
        "a/../../out/canary.obj",
        "%2e%2E/out/canary.obj",
        "..%2Fout%5Ccanary.obj",
        "../game/part.scene.json",
        &absolute,
        &absolute.replace('/', "%2F"),
        &format!("file://{absolute}"),
        r"C:\canary.obj",
        "./C:/canary.obj",
        "C:canary.obj",
        "models/COM1.obj",
        &format!("{}/canary.obj", sandbox.server.url),
        &format!("{}/canary.obj?from-script", sandbox.server.url.to_uppercase()),
    ];
    for path in paths {
        sandbox.assert_refused(&with_path(&[CALLS, SCRIPT_CALLS].concat(), path));
    }
}

#[test]
fn a_refusal_is_an_error_with_the_line_the_path_and_the_remedy() {
    let sandbox = Sandbox::new();
    let read = r#"this.entity.add_attachment("ASSEMBLY", #{ file: "../out/canary.scene.json" });"#;
    sandbox.project.write("game/s.rhai", format!("fn on_start() {{\n{read}\nprint(this.entity.children[0].name);\n}}"));
    let result = sandbox.project.run("run game --headless --ticks 1").fails();
    assert_eq!(result.stdout, "");
    result.says(&["s.rhai:2:", "\"../out/canary.scene.json\"", REFUSAL, "move the file into the game"]);

    let url = format!("{}/canary.png?from-script", sandbox.server.url);
    let options =
        format!(r#"#{{ overrides: #{{ p: #{{ components: [#{{ type: "GUI3D_BUTTON", image: "{url}" }}] }} }} }}"#);
    let fetch = format!(r#"create_later("part.scene.json", vec3(0, 0, 0), {options});"#);
    sandbox.project.write("game/s.rhai", format!("fn on_start() {{\n\n{fetch}\n}}"));
    let result = sandbox.project.run("run game --headless --ticks 20").fails();
    result.says(&["s.rhai:3:", &url, REFUSAL, "name the URL in a level"]);
    assert_eq!(sandbox.server.request_count(), 0);
}

#[test]
#[cfg(unix)]
fn no_call_follows_a_link_out_of_the_game() {
    let sandbox = Sandbox::new();
    sandbox.link("game/canary.obj", "../out/canary.obj");
    sandbox.link("game/Door", "../out");
    sandbox.link("game/hall", "Door");
    for path in ["canary.obj", "CANARY.OBJ", "c%61nary.obj"] {
        sandbox.assert_refused(&with_path(CALLS, path));
    }
    for path in ["Door/canary.obj", "door/canary.obj", "hall/canary"] {
        sandbox.assert_refused(&with_path(&[CALLS, SCRIPT_CALLS].concat(), path));
    }
}

#[test]
#[cfg(unix)]
fn a_name_is_not_completed_to_a_link_out_of_the_game() {
    let sandbox = Sandbox::new();
    sandbox.link("game/canary1.scene.json", "../out/canary.scene.json");
    sandbox.link("game/canary2.txt", "../out/canary.txt");
    sandbox.link("game/canary3.rhai", "../out/canary.rhai");
    sandbox.project.write("game/skies/readme.txt", "");
    sandbox.link("game/skies/decor000.png", "../../out/canary.png");

    sandbox.assert_refused(&with_path(&CALLS[..3], "canary1"));
    sandbox.assert_refused(&with_path(&["change_scene(PATH)", "load_world(PATH)"], "canary2"));
    sandbox.assert_refused(&with_path(SCRIPT_CALLS, "canary3"));
    sandbox.assert_refused(&with_path(&[r#"e.add_attachment("VOXELS", #{ sky: PATH })"#], "skies"));

    sandbox.project.write("game/s.rhai", "import \"canary3\" as outside;");
    sandbox.project.run("run game --headless --ticks 1").fails().says(&["s.rhai:1:", REFUSAL]);
}

#[test]
#[cfg(unix)]
fn a_link_that_stays_in_the_game_is_followed() {
    let sandbox = Sandbox::new();
    sandbox.link("game/relative.scene.json", "part.scene.json");
    sandbox.link("game/absolute", &sandbox.project.path("game").display().to_string());
    for path in ["relative.scene.json", "absolute/part.scene.json"] {
        assert_eq!(sandbox.attempt(&with_path(&["print(create(PATH, vec3(0, 0, 0)).name)"], path)), ["p\n"]);
    }
}

#[test]
#[cfg(unix)]
fn a_script_cannot_tell_whether_a_file_outside_exists() {
    let sandbox = Sandbox::new();
    sandbox.link("game/door", "../out");
    sandbox.link("game/canary.obj", "../out/canary.obj");
    sandbox.link("game/canary.txt", "../out/canary.txt");
    let mut calls = with_path(&["load_world(PATH)", "change_scene(PATH)"], "canary");
    for path in ["../out/canary", "door/canary", "door/canary.obj", "canary.obj"] {
        calls.extend(with_path(&[CALLS, SCRIPT_CALLS].concat(), path));
    }

    let with_files = sandbox.attempt(&calls);
    std::fs::remove_dir_all(sandbox.project.path("out")).unwrap();
    assert_eq!(sandbox.attempt(&calls), with_files);
}

/// Files of each kind that name a canary, and the calls that name those files.
fn write_files_that_name(sandbox: &Sandbox, canary: &str) -> Vec<String> {
    let project = &sandbox.project;
    project.write("game/bad.obj", format!("mtllib bad.mtl\nusemtl a\n{TRIANGLE}"));
    project.write("game/bad.mtl", format!("newmtl a\nmap_Kd {canary}\n"));
    let gltf = json!({"asset": {"version": "2.0"}, "buffers": [{"uri": canary, "byteLength": 1}]});
    project.write("game/bad.gltf", gltf.to_string());
    project.write("game/bad.gui.json", json!({"controls": [{"type": "image", "image": canary}]}).to_string());
    project.write("game/bad.particles.json", json!({"texture": canary}).to_string());
    project.write("game/bad.glsl", format!("texture grain = \"{canary}\";\n"));
    let calls = [
        r#"e.add_attachment("MODEL", #{ file: "bad.obj" })"#,
        r#"e["MeshRef"] = #{ source: #{ file: "bad.obj" } }"#,
        r#"create("bad.gltf", vec3(0, 0, 0))"#,
        r#"create_later("bad.gltf", vec3(0, 0, 0))"#,
        r#"change_scene("bad.gltf")"#,
        r#"e.add_attachment("GUI", #{ file: "bad.gui.json" })"#,
        r#"e.add_attachment("PARTICLE", #{ file: "bad.particles.json" })"#,
        r#"set_resource("SceneSettings", #{ materials: [#{ name: "a", file: "bad.glsl" }] })"#,
        r#"let row = #{ type: "MODEL", file: "bad.obj" };
           create_later("part.scene.json", vec3(0, 0, 0), #{ overrides: #{ p: #{ components: [row] } } })"#,
    ];
    calls.map(str::to_owned).into()
}

#[test]
fn a_file_that_only_a_script_names_cannot_name_one_outside() {
    let sandbox = Sandbox::new();
    for canary in ["../out/canary.png".to_owned(), format!("{}/canary.png", sandbox.server.url)] {
        sandbox.assert_refused(&write_files_that_name(&sandbox, &canary));
        // A preload has nobody to tell, so it only has to leave the canary alone.
        sandbox.attempt(&[r#"preload("bad.obj")"#.to_owned()]);
    }
}

#[test]
fn what_the_cache_holds_changes_no_refusal() {
    let sandbox = Sandbox::new();
    let mut calls = write_files_that_name(&sandbox, "../out/canary.png");
    calls.extend(with_path(CALLS, "../out/canary.obj"));
    sandbox.write_script(&calls);

    let mut cold = sandbox.start(&Game::new());
    let mut warm = sandbox.start(&Game::new());
    for model in ["bad.obj", "../out/canary.obj"] {
        warm.sim().service::<Assets>().model(model).unwrap();
    }
    let ticks = 2 * calls.len() as u64;
    assert_eq!(said_in(&mut warm, ticks), said_in(&mut cold, ticks));
    assert_eq!(warm.sim().hash(), cold.sim().hash());
}

#[test]
fn overrides_are_still_a_scripts_after_a_save() {
    let sandbox = Sandbox::new();
    sandbox.project.write("game/sign.scene.json", level("sign", json!([{"type": "GUI3D_BUTTON"}])));
    let call = r#"let row = #{ type: "GUI3D_BUTTON", image: "../out/canary.png" };
        create_later("sign.scene.json", vec3(0, 0, 0), #{ overrides: #{ p: #{ components: [row] } } })"#;
    sandbox.write_script(&[call.to_owned()]);
    let mut session = sandbox.start(&Game::new());
    assert_eq!(said_in(&mut session, 1), "");

    let save = sandbox.project.path("pending.save");
    session.save(&save).unwrap();
    let mut resumed = Session::start(&Game::new(), &Launch::default().with_save(&save)).unwrap();
    assert_says(said_in(&mut resumed, 1), &[REFUSAL]);
}

#[test]
fn a_game_can_mark_a_field_of_its_own() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Portrait {
        #[serde(deserialize_with = "tickstone::assets::file_path")]
        image: String,
    }
    let sandbox = Sandbox::new();
    let write = r#"e["Portrait"] = #{ image: PATH }; print("written")"#;
    sandbox.write_script(&[with_path(&[write], "face.png"), with_path(&[write], "../out/canary.png")].concat());
    let mut session = sandbox.start(&Game::new().component::<Portrait>("Portrait"));
    assert_eq!(said_in(&mut session, 2), "written\n");
    assert_says(said_in(&mut session, 2), &[REFUSAL]);
}

#[test]
fn text_that_looks_like_a_path_stays_text() {
    let sandbox = Sandbox::new();
    let call = r#"e.add_attachment("MSDF_TEXT", #{ text: PATH }); e["Labels"][0].text += "/"; print(e.text)"#;
    assert_eq!(sandbox.attempt(&with_path(&[call], "../..")), ["../../\n"]);

    // It has not become a name that may be repeated.
    let launder = r#"e.set_text(PATH); e["Labels"][0].font = PATH"#;
    sandbox.assert_refused(&with_path(&[launder], "../out/canary.png"));
}

#[test]
fn a_local_script_passes_the_same_gate() {
    let sandbox = Sandbox::new();
    let rows = json!([
        {"type": "SCRIPT", "script": "hud", "local": true},
        {"type": "GUI", "file": "menu.gui.json", "local": true},
    ]);
    sandbox.project.write("game/main.scene.json", level("a", rows));
    sandbox.project.write("game/hud.rhai", r#"fn on_start() { control("Play").set("Image", "../out/canary.png"); }"#);
    sandbox.project.run("run game --headless --ticks 3").fails().says(&["hud.rhai:1:", REFUSAL]);
}
