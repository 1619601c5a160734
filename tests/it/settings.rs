//! Settings: their file, their types and limits, and the volumes and bindings that apply by themselves.

use std::collections::BTreeMap;

use serde_json::json;
use tickstone::prelude::*;

use crate::support::{Project, RunningCommand, assert_says, code_blocks};

const LEVEL: &str = r#"{"version": 5, "entities": [{"id": "a", "name": "A", "components": [
    {"type": "SCRIPT", "script": "rules"}, {"type": "SCRIPT", "script": "menu", "local": true}]}]}"#;

/// Where `tickstone` keeps the settings of the project in `game`.
const FILE: &str = ".local/share/tickstone/game/settings.json";

fn project(menu: &str, rules: &str) -> Project {
    Project::new().with("game/main.scene.json", LEVEL).with("game/menu.rhai", menu).with("game/rules.rhai", rules)
}

/// A session that keeps its settings in `user/` of the project.
fn start(project: &Project) -> Session {
    let game = Game::new().user_folder(project.path("user"));
    let mut session = Session::start(&game, &Launch::level(project.path("game"))).unwrap();
    session.keep_settings();
    session
}

/// What a new session prints and warns of.
fn play(project: &Project, ticks: u64, input: &str) -> Vec<String> {
    let mut session = start(project);
    session.run_with_input(ticks, &InputList::parse("input.json", input.as_bytes()).unwrap()).unwrap();
    lines(&mut session)
}

fn lines(session: &mut Session) -> Vec<String> {
    let describe = |output| match output {
        Output::Print(line) => line,
        other => format!("{other:?}"),
    };
    session.take_output().into_iter().map(describe).collect()
}

fn press(tick: u64, key: &str) -> String {
    format!(r#"{{"tick": {tick}, "key": "{key}", "value": 1}}, {{"tick": {}, "key": "{key}", "value": 0}}"#, tick + 1)
}

#[test]
fn playing_keeps_settings_and_no_other_command_touches_them() {
    let menu = r#"fn on_start() { set_setting("runs", setting("runs", 0) + 1); print(setting("runs", 0)); }"#;
    let project = project(menu, "");
    assert_eq!(project.run("run game --headless --ticks 1").succeeds().stdout, "1\n");
    assert_eq!(project.run("run game --headless --ticks 2 --record r.replay").succeeds().stdout, "2\n");

    assert_eq!(project.run("replay r.replay --headless").succeeds().stdout.lines().next(), Some("1"));
    for command in ["verify game --ticks 2", "bench game --ticks 2", "check game"] {
        project.run(command).succeeds();
    }
    assert_eq!(project.json(FILE), json!({"runs": 2}));
}

#[test]
fn a_session_has_no_file_until_it_is_told_to_keep_one() {
    let project = Project::new().with("user/settings.json", r#"{"name": "Åsa"}"#);
    let mut session = Game::new().user_folder(project.path("user")).start().unwrap();
    assert!(!session.local().has_setting("name"));
    session.local().set_setting("name", "Bo");
    session.run(2).unwrap();
    drop(session);
    assert_eq!(project.json("user/settings.json"), json!({"name": "Åsa"}));
}

#[test]
fn script_values_come_back_with_their_types() {
    let values = r##"fn values() { [1, 1.0, 0.2, -9007199254740993, true, "\"é\n😀", 'c', vec2(0.1, 2), vec3(1, 2, 3),
        color("#ff8000"), blob(2, 7), [1, [2.0, ()]], #{ "$vec2": [1.0, 2.0] }, #{ "$$vec2": 1, a: #{} }, "0.5"] }"##;
    let menu = format!(
        r#"{values} fn on_start() {{
            for (value, index) in values() {{
                let kept = setting(`v${{index}}`, ());
                if type_of(kept) != type_of(value) || to_debug(kept) != to_debug(value) {{ print(index); }}
                set_setting(`v${{index}}`, value);
            }}
        }}"#
    );
    let project = project(&menu, "");
    assert_eq!(play(&project, 1, "[]").len(), 15);
    assert_eq!(play(&project, 1, "[]"), [""; 0]);
    assert_says(project.read_text("user/settings.json"), &["\"v1\": 1.0,", "\"v2\": 0.2,"]);
}

#[test]
fn rust_values_come_back_exactly() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Difficulty {
        Easy,
        Custom { damage: f32, exact: [f64; 3], seed: u64, turn: Quat, names: BTreeMap<u8, String> },
    }
    let custom = Difficulty::Custom {
        damage: 0.1,
        exact: [0.1, 1_073_741_824.0, 1_234_567.125],
        seed: u64::MAX,
        turn: Quat::from_xyzw(0.0, 0.6, 0.0, 0.8),
        names: [(1, "one".to_owned())].into(),
    };
    let project = project("", "");
    let mut first = start(&project);
    first.local().set_setting("difficulty", &custom);
    first.local().set_setting("limit", None::<u8>);
    drop(first);

    let mut second = start(&project);
    assert_eq!(second.local().setting("difficulty", Difficulty::Easy), custom);
    assert_eq!(second.local().setting("limit", Some(3_u8)), None);
    assert_eq!(second.local().setting("difficulty", 7), 7);
    second.run(1).unwrap();
    assert_says(&lines(&mut second)[0], &["warning", "\"difficulty\" is not used", "settings.json"]);
}

#[test]
fn what_a_person_writes_serves_if_it_can_and_otherwise_warns_once() {
    let menu = r#"fn on_frame(dt) {
        let all = [setting("zoom", 2.5), setting("lives", 0), setting("half", 1), setting("size", vec2(0, 0)).y];
        if tick() == 0 { print(all); print(setting("name", "nobody")); } else { setting("name", "nobody"); }
    }"#;
    let file = "\u{feff}{\r\n// mine\r\n\"zoom\": 1, \"lives\": 3.0, \"half\": 0.5, \"size\": [4, 3], \"name\": 5,}";
    let output = play(&project(menu, "").with("user/settings.json", file), 3, "[]");
    assert_eq!(output.len(), 3, "{output:?}");
    assert_eq!([&output[0], &output[2]], ["[1.0, 3, 0.5, 3.0]", "nobody"]);
    assert_says(&output[1], &["warning", "\"name\"", "int, not string"]);
}

#[test]
fn a_damaged_file_means_defaults_and_a_warning_and_is_kept() {
    let deep = format!("{{\"a\": {}{}}}", "[".repeat(40), "]".repeat(40));
    let damaged: [&[u8]; 5] = [b"{\"a\": 1, \"b\"", b"", b"\xff\x00\xfe\x01\x02", b"[1]", deep.as_bytes()];
    let project = project(r#"fn on_frame(dt) { if tick() == 1 { set_setting("a", setting("a", 6) + 1); } }"#, "");
    for (index, bytes) in damaged.into_iter().enumerate() {
        project.write("user/settings.json", bytes);
        assert_says(play(&project, 1, "[]").concat(), &["warning", "settings.json", "defaults"]);
        assert_eq!(project.read("user/settings.json"), bytes, "reading alone changes nothing");

        play(&project, 2, "[]");
        assert_eq!(project.json("user/settings.json"), json!({"a": 7}));
        let number = if index == 0 { String::new() } else { format!("-{}", index + 1) };
        assert_eq!(project.read(&format!("user/settings.damaged{number}.json")), bytes);
    }
}

#[test]
fn a_folder_that_cannot_be_written_warns_and_the_settings_last_for_the_run() {
    let menu =
        r#"fn on_frame(dt) { set_setting("a", setting("a", 0) + 1); if tick() == 199 { print(setting("a", 0)); } }"#;
    let output = play(&project(menu, "").with("user", "a file is in the way"), 200, "[]");
    assert_eq!(output.iter().filter(|line| line.contains("cannot write the settings")).count(), 1, "{output:?}");
    assert_eq!(output.last().unwrap(), "200");
}

#[test]
fn a_dragged_slider_is_written_once_a_second_and_at_the_end() {
    let project = project(r#"fn on_frame(dt) { set_setting("drag", tick()); }"#, "");
    let mut session = start(&project);
    let mut written = Vec::new();
    for _ in 0..150 {
        session.run(1).unwrap();
        written.push(project.json("user/settings.json")["drag"].as_i64().unwrap());
    }
    written.dedup();
    assert_eq!((written.len(), written[0]), (3, 0), "{written:?}");
    drop(session);
    assert_eq!(project.json("user/settings.json"), json!({"drag": 149}));
}

#[test]
fn running_copies_keep_each_others_keys() {
    let project = project("", "").with("user/settings.json", r#"{"old": 1, "gone": 1}"#);
    std::thread::scope(|scope| {
        for copy in 0..4 {
            let project = &project;
            scope.spawn(move || {
                let mut session = start(project);
                for key in 0..5 {
                    session.local().set_setting(&format!("{copy}.{key}"), key);
                    session.run(61).unwrap();
                }
                if copy == 0 {
                    session.local().remove_setting("gone");
                }
            });
        }
    });
    let file = project.json("user/settings.json");
    assert_eq!((file.as_object().unwrap().len(), &file["old"]), (4 * 5 + 1, &json!(1)), "{file}");
}

#[test]
fn what_cannot_be_kept_is_an_error_at_its_line() {
    let cases = [
        (r#"set_setting("", 1)"#, "from 1 to 256 bytes"),
        (r#"set_setting("a", [this.entity])"#, "an entity"),
        (r#"set_setting("a", Fn("on_start"))"#, "a function"),
        (r#"set_setting("a", 0.0 / 0.0)"#, "NaN"),
        (r#"let text = ""; text.pad(70000, "x"); set_setting("a", text)"#, "64 KiB"),
        (r#"let text = ""; text.pad(60000, "x"); set_setting(`${tick()}`, text)"#, "1 MiB in all"),
        (r#"for key in 0..200 { set_setting(`${tick()}.${key}`, 1); }"#, "4096 settings"),
        (r#"rebind("Jump", "spce")"#, "did you mean \"space\""),
    ];
    for (call, cause) in cases {
        let project = project(&format!("\nfn on_frame(dt) {{ {call}; }}"), "");
        assert_says(start(&project).run(30).unwrap_err(), &[cause, "menu.rhai:2:"]);
    }
}

const JUMPER: &str = r#"fn on_update(dt) {
    if this.input.just_pressed("Jump") { print(`jump ${tick()}`); }
    if this.input.just_pressed("Interact") { restart_scene(); }
    if this.input.just_pressed("Crouch") { load_game("early"); }
    if tick() == 0 { save_game("early"); }
}"#;

#[test]
fn options_outlast_a_load_a_restart_a_rewind_and_the_launch_and_change_no_hash() {
    let menu = r#"fn on_frame(dt) { if tick() == 2 { rebind("Jump", "j"); set_volume("master", 0.2); } }"#;
    let with_options = project(menu, JUMPER);
    let mut session = start(&with_options);
    session.keep_history().unwrap();
    session.run(4).unwrap();
    let mut plain = start(&project("", JUMPER));
    plain.run(4).unwrap();
    assert_eq!(session.sim().hash(), plain.sim().hash());
    assert_eq!(with_options.json("user/settings.json"), json!({"bindings.Player/Jump": ["j"], "volume.master": 0.2}));

    session.seek(1).unwrap();
    assert_eq!(session.local().volume("master"), 0.2);
    assert_eq!(session.local().bindings("Jump").unwrap(), [Binding::key("j")]);
    assert_eq!(session.sim().group_volume("master"), 1.0);
    drop(session);

    // The next launch has no local code at all. Space no longer jumps; after the load, tick 3 comes again.
    with_options.write("game/menu.rhai", "");
    let keys = [press(1, "space"), press(3, "j"), press(5, "e"), press(12, "j"), press(14, "c")].join(",");
    assert_eq!(play(&with_options, 19, &format!("[{keys}]")), ["jump 3", "jump 12", "jump 3"]);
    assert_eq!(start(&with_options).local().volume("master"), 0.2);
}

#[test]
fn the_games_own_volume_and_bindings_are_still_state() {
    let rules = r#"fn on_update(dt) {
        if tick() == 0 { save_game("slot"); }
        if tick() == 1 { print(`${volume("master")} ${bindings("Jump")[0].control}`); }
        if tick() == 2 { set_volume("master", 0.2); rebind("Jump", "j"); load_game("slot"); }
    }"#;
    let project = project("", rules);
    assert_eq!(play(&project, 4, "[]"), ["1.0 space", "1.0 space"]);
    assert!(!project.path("user/settings.json").exists());
}

#[test]
fn a_level_that_starts_again_undoes_the_games_rebinding_but_not_the_players() {
    let actions = r#""scene": {"inputActions": {"maps": [{"name": "P", "actions": [
        {"name": "Attack", "bindings": [{"control": "space"}]}, {"name": "Block", "bindings": [{"control": "b"}]}]}]}},
        "entities""#;
    let rules = r#"fn on_update(dt) {
        if tick() == 2 { rebind("Attack", "f"); }
        if tick() == 5 { restart_scene(); }
    }"#;
    let project = project("", rules).with("game/main.scene.json", LEVEL.replace(r#""entities""#, actions));
    let mut session = start(&project);
    session.run(4).unwrap();
    session.local().rebind("Block", vec![Binding::key("g")]).unwrap();
    assert_eq!(session.local().bindings("Attack").unwrap(), [Binding::key("f")]);

    session.run(10).unwrap();
    assert_eq!(&*session.local().bindings("Attack").unwrap()[0].control, "space");
    assert_eq!(session.local().bindings("Block").unwrap(), [Binding::key("g")]);
}

#[test]
fn a_misspelt_option_of_the_window_warns_and_a_games_own_does_not() {
    let file = r#"{"window.fulscreen": true, "window.curtains": true}"#;
    let output = play(&project("", "").with("user/settings.json", file), 1, "[]");
    assert_eq!(output.len(), 1, "{output:?}");
    assert_says(&output[0], &["window.fulscreen", "window.fullscreen"]);
}

#[test]
fn rebind_next_takes_the_next_press_and_the_defaults_come_back() {
    let menu = r#"fn on_frame(dt) {
        switch tick() {
            0 => rebind_next("Jump"),
            1 => print(rebinding()),
            4 => { print(`${rebinding()}${bindings("Jump")[0].control}`); rebind_next("Move", "up"); }
            8 => rebind_next("Sprint"),
            14 => { print(setting("bindings.Player/Move", [])[0].parts.up.control); reset_bindings("jump"); }
            20 => { print(has_setting("bindings.Player/Sprint")); set_volume("music", 0.5); }
            21 => { reset_settings(""); print(`${volume("music")} ${bindings("Move")[0].parts.up.control}`); }
        }
    }"#;
    let project = project(menu, JUMPER);
    let keys = [(2, "k"), (6, "i"), (9, "escape"), (11, "k"), (16, "k"), (18, "space")].map(|(at, key)| press(at, key));
    let expected = ["Jump", "k", "jump 11", "i", "jump 18", "false", "1.0 w"];
    assert_eq!(play(&project, 22, &format!("[{}]", keys.join(","))), expected);
    assert_eq!(project.json("user/settings.json"), json!({}));
}

#[test]
fn an_option_that_cannot_be_used_warns_and_leaves_the_games() {
    let file = r#"{"volume.master": "loud", "volume.music": 50, "bindings.Jump": "spce", "bindings.Boat/Row": "r"}"#;
    let project = project("", JUMPER).with("user/settings.json", file);
    let output = play(&project, 3, &format!("[{}]", press(1, "space")));
    assert_eq!(output.len(), 4, "{output:?}");
    assert_says(output.concat(), &["volume.master", "volume.music", "bindings.Jump", "spce", "jump 1"]);
    assert_eq!(start(&project).local().volume("music"), 1.0);
}

#[test]
fn in_network_play_each_player_rebinds_for_themselves() {
    let menu = r#"fn on_start() { if local_player() == 1 { rebind_next("Jump"); } }"#;
    let rules = r#"fn on_update(dt) {
        for player in 0..2 { if input(player).just_pressed("Jump") { print(`${player} jumps`); } }
    }"#;
    let keys = format!("[{}, {}, {}]", press(3, "j"), press(10, "j"), press(200, "space"));
    let [host, guest] = [0, 1].map(|_| project(menu, rules).with("keys.json", &keys));
    let flags = "game --headless --ticks 220 --input keys.json";
    let hosting = RunningCommand::start(&mut host.command(&format!("host {flags} --address 127.0.0.1:0")));
    let joined = guest.run(&format!("join {} {flags}", hosting.wait_for("more at "))).succeeds();
    assert_eq!([hosting.finish().succeeds().stdout, joined.stdout], ["1 jumps\n0 jumps\n"; 2]);
    assert_eq!(guest.json(FILE)["bindings.Player/Jump"][0], "j");
    assert!(!host.path(FILE).exists());
}

#[test]
fn the_manuals_menu_and_file_work() {
    let page = include_str!("../../docs/settings.md");
    let level = LEVEL.replace("true}", r#"true}, {"type": "GUI", "file": "menu.gui.json", "local": true}"#);
    let controls = json!({"controls": [{"type": "slider", "name": "Music"}, {"type": "toggle", "name": "Subtitles"},
        {"type": "button", "name": "Continue"}, {"type": "button", "text": "Save", "anchor": "center"}]});
    let project = project(&code_blocks(page, "rhai").concat(), JUMPER)
        .with("game/main.scene.json", level)
        .with("game/menu.gui.json", controls.to_string())
        .with("user/settings.json", code_blocks(page, "json")[0]);
    project.run("check game").succeeds();

    let input = format!(r#"[{{"tick": 2, "pointer": [0.5, 0.5]}}, {}, {}]"#, press(3, "mouse left"), press(8, "j"));
    assert_eq!(play(&project, 10, &input), ["jump 8"]);
    let mut session = start(&project);
    session.run(2).unwrap();
    let mut local = session.local();
    assert_eq!(local.ui().control("Music").unwrap().value, 0.4);
    assert!(local.ui().control("Continue").unwrap().enabled);
    assert_eq!(local.setting("map centre", Vec2::ZERO), vec2(12.0, -4.5));
}
