//! Local scripts: what they may do, what `check` says of them, and that the game does not depend on them.

use serde_json::json;
use tickstone::prelude::*;
use tickstone::script::{Mode, Val};

use crate::support::{Project, RunningCommand, assert_says, code_blocks};

const LEVEL: &str = r#"{"version": 5, "entities": [
  {"id": "ground", "name": "Ground", "transform": {"position": [0, -0.5, 0], "scale": [20, 1, 20]},
   "components": [{"type": "MODEL", "shape": "BOX"}, {"type": "COLLIDER"}]},
  {"id": "hero", "name": "Hero", "transform": {"position": [1, 2, 3]}, "components": [
    {"type": "SCRIPT", "script": "rules"}, {"type": "GUI", "file": "shared.gui.json"}]},
  {"id": "hud", "name": "Hud", "transform": {"position": [7, 0, 0]}, "components": [
    {"type": "SCRIPT", "script": "hud", "local": true},
    {"type": "GUI", "file": "bag.gui.json", "local": true}]}]}"#;
const BAG: &str = r#"{"controls": [{"type": "button", "name": "Bag", "text": "Bag", "anchor": "center"}]}"#;
const SHARED: &str = r#"{"controls": [{"type": "text", "name": "Score", "text": "ten"}]}"#;
const RULES: &str = "fn fields() { #{ lives: 3 } }  fn on_start() { game.score = 10; game.bag = [1, 2]; }";

/// With `hud` as the local script, and `rules` as the game's.
fn project(hud: &str, rules: &str) -> Project {
    let project = Project::new().with("main.scene.json", LEVEL).with("hud.rhai", hud).with("rules.rhai", rules);
    project.with("bag.gui.json", BAG).with("shared.gui.json", SHARED)
}

fn start(project: &Project, game: &Game, mode: Mode) -> Session {
    Session::start(game, &Launch::level(project.path("main.scene.json")).with_scripts(mode)).unwrap()
}

fn printed(session: &mut Session) -> Vec<String> {
    let describe = |output| match output {
        Output::Print(line) => line,
        other => format!("{other:?}"),
    };
    session.take_output().into_iter().map(describe).collect()
}

/// What it prints in so many ticks, which must be the same in both modes.
#[track_caller]
fn prints(project: &Project, ticks: u64, input: &str) -> Vec<String> {
    let [fast, plain] = [Mode::Fast, Mode::Plain].map(|mode| {
        let mut session = start(project, &Game::new(), mode);
        session.run_with_input(ticks, &InputList::parse("input.json", input.as_bytes()).unwrap()).unwrap();
        printed(&mut session)
    });
    assert_eq!(fast, plain);
    fast
}

#[test]
fn a_local_script_reads_the_game_and_its_entities_are_the_games() {
    let hud = r#"fn on_frame(dt) {
        if tick() != 1 { return; }
        let hero = find("hero");
        print(`${this.entity == find("hud")} ${this.entity.position.x} ${hero.world_position.z} ${hero.name.len()}`);
        print(`${game.score} ${game.bag.len()} ${game.score.to_string()} ${hero["rules"].lives} ${time() == dt}`);
        print(raycast(vec3(5, 4, 5), vec3(0, -1, 0), 10).entity.id);
        print(`${control("Score").text} ${control("Score").text.len()} ${this.entity.control("Bag").text}`);
    }"#;
    assert_eq!(prints(&project(hud, RULES), 2, "[]"), ["true 7.0 3.0 4", "10 2 10 3 true", "ground", "ten 3 Bag"]);
}

#[test]
fn an_entity_field_of_a_local_row_names_an_entity_of_the_game() {
    let hud = "fn fields() { #{ target: entity_field() } }  fn on_start() { print(this.target.position.y); }";
    let level = LEVEL.replace(r#""script": "hud","#, r#""script": "hud", "vars": {"target": "hero"},"#);
    assert_eq!(prints(&project(hud, RULES).with("main.scene.json", level), 1, "[]"), ["2.0"]);
}

const WRITES: [&str; 16] = [
    "this.entity.position.x = 1.0;",
    "this.entity.position = vec3(1, 1, 1);",
    "let hero = find(\"hero\"); hero.visible = false;",
    "for other in find_tagged(\"Untagged\") + [] { other.destroy(); } this.entity.destroy();",
    "let hero = find(\"hero\"); hero[\"rules\"].lives = 9;",
    "let hero = find(\"hero\"); hero.set_text(\"hi\");",
    "game.score += 1;",
    "game[\"fresh\"] = 1;",
    "game.bag.push(3);",
    "game.remove(\"score\");",
    "create_entity(\"new\", vec3(0, 0, 0));",
    "find(\"hero\").send(\"hit\");",
    "this.entity.add_attachment(\"TAG\");",
    "set_paused(true);",
    "set_block(0, 0, 0, 1);",
    "restart_scene();",
];

#[test]
fn a_write_to_the_game_is_an_error_at_its_line_and_changes_nothing() {
    let mut untouched = project("", RULES).start_session();
    untouched.run(1).unwrap();
    for write in WRITES {
        let project = project(&format!("fn on_frame(dt) {{\n    {write}\n}}"), RULES);
        for mode in [Mode::Fast, Mode::Plain] {
            let mut session = start(&project, &Game::new(), mode);
            assert_says(session.run(1).unwrap_err(), &["a local script cannot", "hud.rhai:2:", "send_command"]);
            assert_eq!(session.sim().hash(), untouched.sim().hash(), "{write}");
        }
    }
}

#[test]
fn check_finds_every_write_to_the_game() {
    let project = project(&format!("fn on_frame(dt) {{\n{}\n}}", WRITES.join("\n")), RULES);
    for arguments in ["check .", "check main.scene.json", "check hud.rhai"] {
        let result = project.run(arguments).fails();
        for (index, write) in WRITES.iter().enumerate() {
            assert!(result.stderr.contains(&format!("hud.rhai:{}:", index + 2)), "{write}\n{}", result.stderr);
        }
    }
}

#[test]
fn check_follows_an_entity_through_fields_parameters_and_hits() {
    let hud = r#"import "tools" as tools;
        fn fields() { #{ target: () } }
        fn on_start() { this.hero = find("hero"); this.target = (); this.look_at(this.hero); }
        fn look_at(other) { this.target = other; }
        fn on_frame(dt) {
            this.hero.position.x = 1.0;
            this.target.visible = false;
            let hit = pick();
            hit.entity.position = hit.point;
            let nearest = ();
            for other in find_tagged("Enemy") { nearest = other; }
            nearest.visible = false;
            tools::hide(nearest);
        }"#;
    let project = project(hud, RULES).with("tools.rhai", "fn hide(e) {\n e.visible = false; }");
    let places = ["hud.rhai:6:", "hud.rhai:7:", "hud.rhai:9:", "hud.rhai:12:", "tools.rhai:2:", "5 problems"];
    project.run("check .").fails().says(&places);
}

#[test]
fn no_script_reads_the_fields_of_a_local_one() {
    let read = r#"fn on_start() { print(find("hud")["hud"]); }"#;
    for (hud, rules) in [(read, ""), ("", read)] {
        let words = ["\"hud\" is a local script", "set_local_value"];
        project(hud, rules).run("run . --headless --ticks 1").fails().says(&words);
    }
}

#[test]
fn a_script_of_the_game_cannot_ask_for_anything_local() {
    for call in ["pointer()", "local_player()", "set_local_value(\"a\", 1)", "this.entity.send_local(\"hi\")"] {
        let project = project("", &format!("fn on_update(dt) {{\n    {call};\n}}"));
        let words = ["belongs to the player's side", "rules.rhai:2:", "\"local\": true"];
        for mode in [Mode::Fast, Mode::Plain] {
            assert_says(start(&project, &Game::new(), mode).run(1).unwrap_err(), &words);
        }
        project.run("check .").fails().says(&words);
    }
}

#[test]
fn a_local_script_cannot_change_a_shared_control_even_by_a_handle_from_the_game() {
    let rules = r#"fn on_start() { game.score = control("Score"); }"#;
    for control in [r#"control("Score")"#, "game.score"] {
        let project = project(&format!("fn on_frame(dt) {{ let score = {control}; score.text = \"0\"; }}"), rules);
        assert_says(project.start_session().run(1).unwrap_err(), &["\"Score\": all players share it", "hud.rhai:1:"]);
    }
}

#[test]
fn check_passes_what_only_looks_like_a_write() {
    let hud = r#"import "both" as both;
        fn on_frame(dt) {
            let place = #{ position: 1, destroy: |x| x };
            place.position = 2;
            let at = this.entity.position;
            at.x = 4.0;
            let list = [1, 2];
            list.remove(0);
            let bag = this.entity.control("Bag");
            bag.text = both::aim();
            bag.set_text(random());
            this.thing = this.entity;
            this.thing = #{ position: 1, entity: #{ visible: true } };
            this.thing.position = 2;
            this.thing.entity.visible = false;
            hide(this.entity);
            hide(#{ visible: true });
        }
        fn hide(thing) { if type_of(thing) == "map" { thing.visible = false; } }"#;
    let module = "fn aim() { pointer() }  fn hurt(e) { e.destroy(); }";
    let rules = r#"import "both" as both;  fn on_destroy() { both::hurt(this.entity); }"#;
    let project = project(hud, rules).with("both.rhai", module);
    project.run("check .").succeeds();
    assert_eq!(prints(&project, 1, "[]"), [""; 0]);
}

#[test]
fn check_follows_imports_assemblies_other_players_and_hooks() {
    let bad = "fn on_start() {\n set_paused(true); }";
    let row = |script: &str| format!(r#"{{"type": "SCRIPT", "script": "{script}", "local": true}}"#);
    let level =
        |rows: &str| format!(r#"{{"version": 5, "entities": [{{"id": "a", "name": "a", "components": [{rows}]}}]}}"#);
    let rules = r#"fn on_start() { create("made.scene.json", vec3(0, 0, 0)); }"#;
    let project = project(r#"import "tools" as tools;  fn on_start() { tools::tidy(); }"#, rules)
        .with("tools.rhai", "fn tidy() { [1].map(|x| inner()); }\nfn inner() { set_paused(true); }")
        .with("made.scene.json", level(&row("made")))
        .with("made.rhai", bad)
        .with("guest.scene.json", level(&format!(r#"{{"type": "Player", "index": 1}}, {}"#, row("guest"))))
        .with("guest.rhai", bad)
        .with("loose.rhai", "fn on_frame(dt) {\n set_paused(true); }");
    project.run("check main.scene.json").fails().says(&["tools.rhai:2:", "\"hud\" leads here", "made.rhai:2:"]);
    project.run("check guest.scene.json").fails().says(&["guest.rhai:2:"]);
    project.run("check loose.rhai").fails().says(&["loose.rhai:2:", "1 problem"]);
}

#[test]
fn check_names_the_row_of_a_missing_or_broken_local_file() {
    let project = project("fn on_frame(dt) { let = ; }", RULES).with("bag.gui.json", "{");
    project.run("check main.scene.json").fails().says(&["hud.rhai:1:", "bag.gui.json:1:"]);
    for file in ["hud.rhai", "bag.gui.json"] {
        std::fs::remove_file(project.path(file)).unwrap();
    }
    project.run("check .").fails().says(&["\"hud\"", "main.scene.json:7:", "bag.gui.json", "main.scene.json:8:"]);
}

#[test]
fn a_hook_of_the_other_side_is_a_warning_with_its_remedy() {
    let project = project("fn on_update(dt) { print(1); }", "fn on_frame(dt) { print(2); }");
    let words = ["`on_update` is never called in a local script", "use `on_frame(dt)`", "`on_frame` is never called"];
    assert_eq!(project.run("run . --headless --ticks 2").succeeds().says(&words).stdout.matches(['1', '2']).count(), 0);
    project.run("check .").fails().says(&words);
}

#[test]
fn a_released_scripts_own_functions_keep_their_meaning() {
    let rules = r#"import "anim" as anim;
        fn pointer() { 7 }
        fn on_frame(dt) { print(pointer()); }
        fn on_update(dt) {
            on_frame(dt);
            anim::on_frame(this.entity);
            let screen = #{ screen_size: || 9 };
            print(screen.screen_size());
        }"#;
    let project = project("", rules).with("anim.rhai", "fn on_frame(e) { e.rotate(quat()); }");
    assert_eq!(prints(&project, 1, "[]"), ["7", "9"]);
    project.run("check .").succeeds();
}

#[test]
fn hooks_timers_messages_and_clicks_arrive_once_and_in_a_pause_too() {
    let hud = r#"fn on_start() { print("start"); after(0.05, "ring"); }
        fn ring() { print("ring"); this.entity.send_local("echo", 5); }
        fn on_frame(dt) { if this.input.just_pressed("Jump") { print(`jump ${tick()}`); } }
        fn on_message(message, source, payload) { print(`${message} ${source.id} ${payload}`); }
        fn on_destroy() { print(`end ${this.entity.alive}`); }"#;
    let rules = r#"fn on_update(dt) { find("hud").send("hello", 1); set_paused(true); }
        fn on_paused_update(dt) { if tick() == 12 { find("hud").destroy(); } }"#;
    let input = r#"[{"tick": 6, "key": "space", "value": 1}, {"tick": 8, "pointer": [0.5, 0.5]},
        {"tick": 9, "key": "mouse left", "value": 1}, {"tick": 10, "key": "mouse left", "value": 0}]"#;
    let expected = ["start", "hello hero 1", "ring", "echo hud 5", "jump 6", "Bag hud ", "end false"];
    assert_eq!(prints(&project(hud, rules), 16, input), expected);
}

#[test]
fn a_message_arrives_once_and_as_it_was_confirmed_however_often_its_tick_is_rolled_back() {
    let hud = "fn on_message(message, source, payload) { print(payload); }";
    let rules = r#"fn on_update(dt) {
        if tick() < 60 { find("hud").send("moved", `${tick()} ${input(1).vector("Move").x}`); }
    }"#;
    // The guest turns round in every tick, so whatever the host predicts is wrong half of the time.
    let direction = |tick: i32| if tick % 2 == 0 { 1.0 } else { -1.0 };
    let turns: Vec<_> =
        (0..60).map(|tick| json!({"tick": tick, "action": "Move", "value": [direction(tick), 0]})).collect();
    let project = project(hud, rules).with("turns.json", json!(turns).to_string());

    let host = RunningCommand::start(&mut project.command("host . --headless --address 127.0.0.1:0 --ticks 120"));
    let joining = format!("join {} . --headless --ticks 120 --input turns.json", host.wait_for("more at "));
    let guest = RunningCommand::start(&mut project.command(&joining));
    let expected: String = (0..60).map(|tick| format!("{tick} {:?}\n", direction(tick))).collect();
    assert_eq!(guest.finish().succeeds().stdout, expected);
    assert_eq!(host.finish().succeeds().stdout, expected);
}

#[test]
fn when_a_load_replaces_a_local_script_the_old_one_ends_before_the_new_one_starts() {
    let hud = r#"fn on_start() { print("start"); }  fn on_destroy() { print("end"); }"#;
    let project = project(hud, RULES);
    let mut session = start(&project, &Game::new(), Mode::Fast);
    session.run(2).unwrap();
    let save = session.save_to_bytes().unwrap();
    session.sim_mut().restart_scene();
    session.run(4).unwrap();
    assert_eq!(printed(&mut session), ["start", "end", "start"]);

    session.load_from_bytes(&save).unwrap();
    session.run(2).unwrap();
    assert_eq!(printed(&mut session), ["end", "start"]);
}

#[test]
fn the_game_adds_and_removes_local_rows_as_it_does_others() {
    let rules = r#"fn on_update(dt) {
        let ground = find("ground");
        if tick() == 1 { ground.add_attachment("SCRIPT", #{ script: "hint", local: true, vars: #{ n: 4 } }); }
        if tick() == 3 { ground.remove_attachment("SCRIPT"); }
    }"#;
    let hint =
        r#"fn fields() { #{ n: 0 } }  fn on_frame(dt) { print(this.n * tick()); }  fn on_destroy() { print("end"); }"#;
    assert_eq!(prints(&project("", rules).with("hint.rhai", hint), 6, "[]"), ["8", "12", "end"]);
}

#[test]
fn rust_and_local_scripts_share_values_resources_and_functions() {
    let hud = r#"fn on_frame(dt) {
        set_local_resource("Zoom", local_resource("Zoom") + local_value("step", 0));
        set_local_value("seen", whose());
    }"#;
    let project = project(hud, RULES);
    let whose = |game: &Sim, local: &mut Local| game.label(local.script_caller().unwrap());
    let game = Game::new().local_resource::<u32>("Zoom").script_api(move |api| {
        api.function("whose()", "", Local::native(whose));
    });
    let mut session = start(&project, &game, Mode::Fast);
    session.local().set_local_value("step", Val::Int(2));
    session.run(3).unwrap();
    assert_eq!(*session.local().resource::<u32>(), 6);
    assert_says(session.local().local_value("seen").unwrap(), &["Hud"]);
}

#[test]
fn a_runaway_local_script_is_stopped_and_the_game_goes_on() {
    let rules = "fn on_update(dt) { if tick() == 4 { print(\"still here\"); } }";
    for body in ["loop {}", "loop { overlap_sphere(vec3(0, 0, 0), 50); }"] {
        let project = project(&format!("fn on_frame(dt) {{ {body} }}"), rules);
        let game = Game::new().script_settings(|settings| {
            settings.limits.operations /= 100;
            settings.limits.work /= 100;
        });
        let mut session = start(&project, &game, Mode::Fast);
        assert_says(session.run(1).unwrap_err(), &["hud.rhai:1:", "local script \"hud\"", "is stopped"]);
        session.run(4).unwrap();
        assert_eq!(printed(&mut session), ["still here"]);
    }
    let project = project("fn on_frame(dt) { throw \"oops\"; }", rules);
    project.run("run . --headless --ticks 5").fails().says(&["oops", "still here"]);
}

#[test]
fn a_dump_has_the_fields_of_local_scripts() {
    let hud = "fn fields() { #{ frames: 0 } }  fn on_frame(dt) { this.frames += 1; this.friend = find(\"hero\"); }";
    let dump = project(hud, RULES).dump("run . --ticks 5");
    assert_eq!(dump["local"], json!({"hud": {"hud": {"frames": 5, "friend": "hero"}}}));
}

#[test]
fn a_dump_takes_no_marker_or_local_control_for_an_entity_of_the_game() {
    let hud = r#"fn on_start() { this.control = control("Bag"); this.marker = add_marker("box", vec3(0, 0, 0)); }"#;
    let dump = project(hud, RULES).dump("run . --ticks 1");
    let fields = dump["local"]["hud"]["hud"].to_string();
    assert_says(&fields, &["Control", "Bag", "Marker"]);
    assert!(["ground", "hero", "null"].iter().all(|id| !fields.contains(id)), "{fields}");
}

#[test]
fn a_recording_replays_whatever_has_become_of_the_local_scripts() {
    let project = project("fn on_frame(dt) { random(); control(\"Bag\").set_text(tick()); }", RULES);
    project.run("run . --headless --ticks 9 --record game.tkr").succeeds();
    for changed in ["fn on_frame(dt) { load_game(\"none\"); quit(); }", "fn on_frame(dt) { throw 1; }", "fn {"] {
        project.write("hud.rhai", changed);
        let result = project.run("replay game.tkr --headless").succeeds();
        result.says(&["hud.rhai has changed since", "tick 9; every hash matches"]);
    }
    for file in ["hud.rhai", "bag.gui.json"] {
        std::fs::remove_file(project.path(file)).unwrap();
    }
    project.run("replay game.tkr --headless").succeeds().says(&["hud.rhai has gone since", "every hash matches"]);
}

#[test]
#[cfg(feature = "window")]
#[ignore = "needs Xvfb"]
fn a_local_script_and_its_module_reload_in_play_in_a_replay_and_over_the_network() {
    let display = crate::display::Display::start();
    let hud = |greeting: &str| {
        format!(
            r#"import "words" as words;
            fn fields() {{ #{{ reloads: 0 }} }}
            fn on_start() {{ print("started"); }}
            fn on_reloaded(value) {{ this.reloads += 1; print(`{greeting} ${{words::NAME}} ${{this.reloads}}`); }}"#
        )
    };
    let project = project("", RULES);
    project.run("run . --headless --ticks 20000 --record long.replay").succeeds();

    for arguments in ["run . --record played.replay", "replay long.replay", "host . --address 127.0.0.1:0"] {
        project.write("words.rhai", r#"const NAME = "Ada";"#);
        project.write("hud.rhai", hud("hello"));
        let (game, window, _guest) = if arguments.starts_with("host") {
            let mut command = project.command(&format!("{arguments} --size 160x100"));
            let host = RunningCommand::start(command.env("DISPLAY", display.name()));
            let join = format!("join {} . --headless", host.wait_for("more at "));
            let guest = RunningCommand::start(&mut project.command(&join));
            let window = display.focus(&host);
            (host, window, Some(guest))
        } else {
            let (game, window) = display.open(&project, &format!("{arguments} --size 160x100"));
            (game, window, None)
        };
        game.wait_for("started");
        project.write("hud.rhai", hud("welcome"));
        game.wait_for("welcome Ada 1");
        project.write("words.rhai", r#"const NAME = "Bo";"#);
        game.wait_for("welcome Bo 2");
        display.close(game, &window);
    }
    // No reload is in the journal, or the game's hashes would tell.
    let ticks = project.dump("replay played.replay");
    assert_eq!(ticks["hash"], project.dump(&format!("run . --ticks {}", ticks["tick"]))["hash"]);
}

#[test]
#[cfg(feature = "window")]
#[ignore = "needs Xvfb"]
fn a_local_script_that_was_missing_or_broken_starts_once_it_is_mended() {
    let display = crate::display::Display::start();
    for is_missing in [true, false] {
        let project = project("fn {", "fn on_update(dt) { if tick() == 5 { print(\"playing\"); } }");
        if is_missing {
            std::fs::remove_file(project.path("hud.rhai")).unwrap();
        }
        let (game, window) = display.open(&project, "run . --size 160x100");
        game.wait_for("playing");
        project.write("hud.rhai", r#"fn on_start() { print("mended"); }"#);
        game.wait_for("mended");
        assert_eq!(display.close(game, &window).stdout.matches("playing").count(), 1);
    }
}

#[test]
fn a_packed_game_runs_its_local_scripts() {
    let project = project("fn on_start() { print(`bag: ${control(\"Bag\").text}`); }", RULES);
    project.run("pack . --out packed").succeeds();
    std::fs::remove_file(project.path("hud.rhai")).unwrap();
    let mut packed = std::process::Command::new(project.path("packed"));
    project.make_home_of(&mut packed).args(["run", "--headless", "--ticks", "1"]);
    crate::support::run_command(&mut packed).succeeds().says(&["bag: Bag"]);
}

#[test]
fn the_manuals_scripts_work() {
    let page = include_str!("../../docs/player-side.md");
    let [hud, rules] = code_blocks(page, "rhai")[..] else { panic!("the page has two scripts") };
    let project = project(hud, rules);
    project.run("check .").succeeds();
    project.write("input.json", r#"[{"tick": 2, "key": "e", "value": 1}]"#);
    let dump = project.dump("run . --ticks 5 --input input.json");
    assert_eq!(dump["local"]["hud"]["hud"]["open"], true);
}

#[test]
fn verify_leaves_the_players_saves_and_settings_alone() {
    let project = project(r#"fn on_start() { save_game("kept"); }"#, RULES);
    project.run("run main.scene.json --headless --ticks 2").succeeds();

    let meddling = r#"fn on_frame(dt) {
        if tick() == 5 { load_game("kept"); }
        if tick() == 7 { delete_save("kept"); save_game("new"); set_setting("seen", true); }
    }"#;
    project.write("hud.rhai", meddling);
    project.run("verify main.scene.json --ticks 10").succeeds();

    project.write("hud.rhai", r#"fn on_start() { print([has_save("kept"), has_save("new"), has_setting("seen")]); }"#);
    project.run("run main.scene.json --headless --ticks 2").succeeds().says(&["[true, false, false]"]);
}
