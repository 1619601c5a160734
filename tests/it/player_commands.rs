//! Player commands, driven actions, and who clicked.

use std::collections::BTreeMap;

use tickstone::prelude::*;
use tickstone::ui::{Activation, ControlId};

use crate::support::{Project, assert_says, code_blocks, position};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Order {
    to: Vec3,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Orders(Vec<(u64, u8, Order)>);

const LEVEL: &str = r#"{"version": 5, "entities": [
    {"id": "hero", "name": "hero", "components": [{"type": "SCRIPT", "script": "rules"}, {"type": "GUI", "file": "shop.gui.json"}]}]}"#;
const SHOP: &str = r#"{"controls": [{"type": "button", "name": "Buy", "text": "Buy", "anchor": "center"}]}"#;
const ECHO: &str = r#"fn on_command(name, payload, player) { print(`${tick()} ${name} ${player} ${payload}`); }"#;

fn ordering() -> Game {
    Game::new().player_command::<Order>("Order").resource::<Orders>("Orders").system(|sim| {
        for (player, order) in sim.commands::<Order>() {
            let tick = sim.time.tick;
            sim.resource_mut::<Orders>().0.push((tick, player, order));
        }
    })
}

/// The game, with a level whose one entity has this script.
fn with_rules(game: Game, script: &str) -> Game {
    let files = [("main.scene.json", LEVEL), ("shop.gui.json", SHOP), ("rules.rhai", script)];
    game.embed(files.map(|(name, text)| (name, text.as_bytes().to_vec()))).level("main.scene.json")
}

fn list(json: &str) -> InputList {
    InputList::parse("input.json", json.as_bytes()).unwrap()
}

/// What has been printed and reported.
fn output(session: &mut Session) -> Vec<String> {
    let mut lines = Vec::new();
    for output in session.take_output() {
        match output {
            Output::Print(line) => lines.push(line),
            Output::Diagnostic(problem) => lines.push(problem.to_string()),
            other => panic!("{other:?}"),
        }
    }
    lines
}

fn orders(session: &Session) -> &[(u64, u8, Order)] {
    &session.sim().resource::<Orders>().0
}

#[test]
fn a_command_enters_the_next_tick_and_is_recorded_replayed_and_rewound() {
    let game = ordering().local_system(|sim, local| {
        if sim.time.tick % 10 == 3 {
            local.send(Order { to: Vec3::X * sim.time.tick as f32 });
        }
    });
    let project = Project::new();
    let mut session = game.start().unwrap();
    session.keep_history().unwrap();
    session.record(project.path("game.replay")).unwrap();
    session.run(20).unwrap();
    session.finish_recording().unwrap();
    let expected = [3, 13].map(|tick| (tick, 0, Order { to: Vec3::X * tick as f32 }));
    assert_eq!(orders(&session), expected);

    session.seek(13).unwrap();
    assert_eq!(orders(&session), &expected[..1]);
    session.seek(20).unwrap();
    assert_eq!(orders(&session), expected);
    for replaying in [game, ordering()] {
        let replayed = Recording::open(project.path("game.replay")).unwrap().replay(&replaying).unwrap();
        assert_eq!(orders(&replayed), expected);
    }
}

#[test]
fn contents_are_exact_also_after_a_recording_and_a_save() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    enum Everything {
        All { floats: Vec<f32>, wide: f64, ints: (i64, u64), at: Vec3, who: Entity, map: BTreeMap<u8, Option<String>> },
    }
    let game = Game::new().player_command::<Everything>("All").on_start(|sim| _ = sim.spawn("orc", ()));
    let project = Project::new();
    let mut session = game.start().unwrap();
    let sent = Everything::All {
        floats: vec![-0.0, 1e-45, 0.1, f32::MAX, f32::NEG_INFINITY, f32::NAN],
        wide: 0.1 + 0.2,
        ints: (i64::MIN, u64::MAX),
        at: vec3(1e-7, -0.0, 16_777_216.0),
        who: session.sim().find("orc").unwrap(),
        map: [(1, None), (2, Some("Åsa\0\n[b]".to_owned()))].into(),
    };
    session.record(project.path("game.replay")).unwrap();
    session.local().send(sent.clone());
    session.step().unwrap();
    session.finish_recording().unwrap();
    session.save(project.path("game.save")).unwrap();

    let replayed = Recording::open(project.path("game.replay")).unwrap().replay(&game).unwrap();
    let loaded = Session::start(&game, &Launch::default().with_save(project.path("game.save"))).unwrap();
    for session in [session, replayed, loaded] {
        // `Debug` shows the digits that tell any two floats apart.
        assert_eq!(format!("{:?}", session.sim().commands::<Everything>()), format!("{:?}", [(0, &sent)]));
    }
}

#[test]
fn a_command_that_does_not_fit_its_type_is_dropped_with_a_warning() {
    let to = || ("to", Value::from(Vec3::ONE));
    for (payload, cause) in [
        (Value::Null, "expected"),
        (Value::map([("to", "home".into())]), "to: "),
        (Value::map([("at", Vec3::ONE.into())]), "\"to\""),
        (Value::map([to(), ("speed", 2.into())]), "unknown field \"speed\""),
    ] {
        let mut session = with_rules(ordering(), ECHO).start().unwrap();
        session.queue(Command::player_command(1, "Order", payload));
        session.run(1).unwrap();
        assert_eq!(orders(&session), []);
        let [warning] = &output(&mut session)[..] else { panic!("scripts must not get it either") };
        assert_says(warning, &["warning: the command \"Order\" does not fit", cause, "player 1"]);
    }
}

#[test]
fn a_command_that_nothing_takes_warns() {
    let mut session = ordering().start().unwrap();
    session.run_with_input(1, &list(r#"[{"tick": 0, "command": "order"}]"#)).unwrap();
    assert_says(output(&mut session).concat(), &["nothing in the game takes", "did you mean \"Order\"?"]);
}

#[test]
fn a_mistaken_hook_warns_in_a_script_that_has_no_other_but_not_in_a_module() {
    for (script, remedy) in [
        ("fn on_command(name, payload) {}", "did you mean \"on_command(name, payload, player)\"?"),
        ("fn on_player_joind(player) {}", "did you mean \"on_player_joined\"?"),
    ] {
        let project = two_sided("", script);
        project.run("run . --headless --ticks 1").succeeds().says(&["warning", "rules.rhai:1:", remedy]);
        project.run("check .").fails().says(&[remedy, "1 problem"]);
        two_sided("", r#"import "tools" as tools;"#).with("tools.rhai", script).run("check .").succeeds();
    }
}

fn nested(depth: usize) -> Value {
    (0..depth).fold(Value::Null, |inner, _| Value::List(vec![inner]))
}

#[test]
fn size_and_nesting_are_limited_at_the_sender_with_its_line_and_again_in_the_game() {
    // Six bytes of framing, one of the name, and three before the text.
    let text = |total: usize| Value::from("x".repeat(total - 10));
    let long_name = "n".repeat(65);
    for (name, payload, refusal) in [
        ("a", text(8192), None),
        ("a", text(8193), Some("has 8193 bytes, and the limit is 8192")),
        ("a", nested(16), None),
        ("a", nested(17), Some("nested more than 16 deep")),
        (&long_name[1..], Value::Null, None),
        (&long_name, Value::Null, Some("name has 65 bytes")),
        ("", Value::Null, Some("name has 0 bytes")),
    ] {
        let script = r#"fn on_command(name, payload, player) { print("got it"); }"#;
        let mut session = with_rules(Game::new(), script).start().unwrap();
        session.local().send_command(name, payload.clone());
        let place = format!("player_commands.rs:{}:", line!() - 1);
        session.queue(Command::player_command(1, name, payload));
        let result = session.run(1);
        match refusal {
            None => assert_eq!((result, output(&mut session)), (Ok(()), vec!["got it".to_owned(); 2])),
            Some(refusal) => {
                assert_says(result.unwrap_err(), &[refusal, &place]);
                let [warning] = &output(&mut session)[..] else { panic!() };
                assert_says(warning, &["warning", refusal, "dropped"]);
            }
        }
    }
}

#[test]
fn the_rate_is_limited_at_the_sender_and_for_each_player_in_the_game() {
    let order = || Order { to: Vec3::ZERO };
    let mut session = ordering().start().unwrap();
    for _ in 0..256 {
        session.local().try_send(order()).unwrap();
    }
    assert_says(session.local().try_send(order()).unwrap_err(), &["at most 256 commands in one tick"]);
    for _ in 0..300 {
        session.send(1, order()).unwrap();
    }
    session.send(31, order()).unwrap();
    session.send(32, order()).unwrap();
    session.step().unwrap();
    let count = |player| orders(&session).iter().filter(|(_, sender, _)| *sender == player).count();
    assert_eq!([0, 1, 31, 32].map(count), [256, 256, 1, 0]);
    let warnings = output(&mut session);
    assert_eq!(warnings.len(), 2);
    assert_says(warnings.concat(), &["at most 256 commands", "player 1", "player 32"]);

    // Of 1,000 bytes in each tick, all but 192 add to a backlog that may reach 16,384: 19 × 808 + 1,000 is within it.
    // The next is 776 bytes too many, which five ticks carry away and four do not.
    let mut session = Game::new().player_command::<String>("s").start().unwrap();
    let mut accepted = Vec::new();
    for _ in 0..26 {
        accepted.push(session.local().try_send("x".repeat(990)).is_ok());
        session.step().unwrap();
    }
    assert_eq!(accepted, [&[true; 20][..], &[false; 5], &[true]].concat());
}

#[test]
fn a_path_in_a_command_must_pass_the_gate() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Wear {
        #[serde(deserialize_with = "tickstone::assets::file_path")]
        model: String,
    }
    let script = r#"fn on_command(name, payload, player) { if name == "read" { print(read_data(payload)); } }"#;
    let project = Project::new().with("game/main.scene.json", LEVEL).with("game/shop.gui.json", SHOP);
    let project = project.with("game/rules.rhai", script).with("secret.json", "\"hidden\"");
    let game = Game::new().player_command::<Wear>("Wear");
    let mut session = Session::start(&game, &Launch::level(project.path("game"))).unwrap();

    for model in ["hat.glb", "../secret.json", "http://127.0.0.1:9/hat.glb"] {
        session.send(0, Wear { model: model.to_owned() }).unwrap();
    }
    session.queue(Command::player_command(0, "read", "../secret.json"));
    session.step().unwrap();
    let [(_, worn)] = &session.sim().commands::<Wear>()[..] else { panic!() };
    assert_eq!(worn.model, "hat.glb");
    let problems = output(&mut session);
    assert!(problems.len() == 3 && problems.iter().all(|it| it.contains("outside the game's folder")), "{problems:?}");
}

#[test]
fn a_payload_cannot_forge_a_function_or_a_handle() {
    let script = r#"fn win() { print("won"); }
        fn on_command(name, payload, player) { for value in payload.values() { print(type_of(value)); } }"#;
    let input = r#"[{"tick": 0, "command": "a", "value": {"len": {"$fn": "win"}, "x": {"$handle": ["Game", null]}}}]"#;
    let mut session = with_rules(Game::new(), script).start().unwrap();
    session.run_with_input(1, &list(input)).unwrap();
    assert_eq!(output(&mut session), ["map", "map"]);
}

#[test]
fn scripts_get_commands_from_rust_and_from_a_list_in_order_and_in_a_pause() {
    let script = format!("fn on_start() {{ set_paused(true); }} {ECHO}");
    let game = with_rules(ordering(), &script).local_system(|sim, local| {
        if sim.time.tick == 2 {
            local.send(Order { to: Vec3::Y });
            local.send_command("half", 0.5);
        }
    });
    let input = r#"[{"tick": 1, "command": "go", "value": [1, 1.0], "player": 1}, {"tick": 1, "command": "stop"},
        {"tick": 3, "command": "Order", "value": {"to": [1, 0, 2]}}]"#;
    let mut session = game.start().unwrap();
    session.run_with_input(4, &list(input)).unwrap();
    let expected = [
        "1 go 1 [1, 1.0]",
        "1 stop 0 ",
        r#"2 Order 0 #{"to": vec3(0.0, 1.0, 0.0)}"#,
        "2 half 0 0.5",
        r#"3 Order 0 #{"to": vec3(1.0, 0.0, 2.0)}"#,
    ];
    assert_eq!(output(&mut session), expected);
}

#[test]
fn a_list_names_an_entity_by_its_id() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Attack(Entity);
    let mut session = with_rules(Game::new().player_command::<Attack>("Attack"), "").start().unwrap();
    session.run_with_input(1, &list(r#"[{"tick": 0, "command": "Attack", "value": "hero"}]"#)).unwrap();
    assert_eq!(Some(session.sim().commands::<Attack>()[0].1.0), session.sim().find("hero"));
}

#[test]
fn a_listed_command_past_a_limit_is_refused_with_its_place() {
    let json = format!("[\n{{\"tick\": 0, \"command\": \"say\", \"value\": \"{}\"}}]", "x".repeat(9000));
    let error = InputList::parse("input.json", json.as_bytes()).unwrap_err();
    assert_says(error, &["input.json:2:", "the limit is 8192"]);
}

#[test]
fn a_driven_action_holds_until_it_is_changed_and_the_larger_of_it_and_a_device_wins() {
    let game = Game::new()
        .local_system(|sim, local| match sim.time.tick {
            1 => local.set_action("Move", vec2(0.25, 0.0)),
            2 => {
                local.set_action("jump", true);
                local.set_action("jump", false);
            }
            5 => local.set_action("Move", 0.0),
            _ => {}
        })
        .system(|sim| sim.print(format!("{} {}", sim.input.vector("Move"), sim.input.just_pressed("Jump"))));
    let mut session = game.start().unwrap();
    let keys = r#"[{"tick": 3, "key": "w", "value": 1}, {"tick": 4, "key": "w", "value": 0}]"#;
    session.run_with_input(6, &list(keys)).unwrap();
    let expected =
        ["[0, 0] false", "[0.25, 0] false", "[0.25, 0] true", "[0, 1] false", "[0.25, 0] false", "[0, 0] false"];
    assert_eq!(output(&mut session), expected);
}

#[test]
fn mistakes_with_a_driven_action_are_reported_once() {
    let game = Game::new().local_system(|sim, local| {
        local.set_action("Look", vec2(0.0, -127.0 - sim.time.tick as f32));
        local.set_action("Jmup", true);
    });
    let mut session = game.start().unwrap();
    session.run(2).unwrap();
    let [unknown] = &output(&mut session)[..] else { panic!("128 is still carried") };
    assert_says(unknown, &["unknown input action \"Jmup\"", "did you mean \"Jump\"?"]);
    session.run(5).unwrap();
    let [clamped] = &output(&mut session)[..] else { panic!() };
    assert_says(clamped, &["warning", "\"Look\"", "±128"]);
    assert_eq!(session.sim().input.vector("Look").y, -133.0);

    session.local().set_action("Move", f32::NAN);
    assert_says(session.run(1).unwrap_err(), &["NaN", "player_commands.rs"]);
}

#[test]
fn a_script_learns_who_clicked_and_the_released_forms_still_get_the_click() {
    for (parameters, shown, expected) in
        [("m, s", "m", ["Buy", "Buy"]), ("m, s, p", "m", ["Buy", "Buy"]), ("m, s, p, player", "player", ["3", "0"])]
    {
        let script = format!("fn on_message({parameters}) {{ print({shown}); }}");
        let mut session = with_rules(Game::new(), &script).start().unwrap();
        let click = Activation::Click(ControlId::find(session.sim(), None, "Buy").unwrap());
        session.queue(click.clone().by_player(3));
        session.queue(click.into());
        session.run(1).unwrap();
        assert_eq!(output(&mut session), expected);
    }
}

#[test]
fn verify_runs_the_players_side_once_and_gives_every_run_what_it_sent() {
    let frames = std::rc::Rc::new(std::cell::Cell::new(0));
    let counter = frames.clone();
    // No two runs of this would send the same.
    let game = ordering().local_system(move |_, local| {
        counter.set(counter.get() + 1);
        local.send(Order { to: Vec3::X * counter.get() as f32 });
    });
    Verification::new(20).in_one_process().run(&game, &Launch::default()).unwrap();
    assert_eq!(frames.get(), 20);
}

#[test]
fn run_verify_and_bench_end_in_one_state_given_a_list_with_a_click_a_key_and_a_command() {
    let script = r#"fn on_start() { game.seen = []; }
        fn on_update(dt) { if this.input.just_pressed("Interact") { game.seen.push("key"); } }
        fn on_message(message, source) { game.seen.push(message); }
        fn on_command(name, payload, player) { game.seen.push(name); print(game.seen); }"#;
    let input = r#"[{"tick": 1, "pointer": [0.5, 0.5]}, {"tick": 2, "key": "mouse left", "value": 1},
        {"tick": 3, "key": "mouse left", "value": 0}, {"tick": 5, "key": "e", "value": 1},
        {"tick": 7, "command": "order", "value": {"to": [1, 0, 2]}, "player": 1}]"#;
    let project = Project::new().with("main.scene.json", LEVEL).with("shop.gui.json", SHOP);
    let project = project.with("rules.rhai", script).with("input.json", input);

    let run = project.run("run . --headless --ticks 10 --input input.json --dump dump.json").succeeds();
    assert_eq!(run.stdout, "[\"Buy\", \"key\", \"order\"]\n");
    let hash = project.json("dump.json")["hash"].as_str().unwrap().to_owned();
    for command in ["verify", "bench --json"] {
        project.run(&format!("{command} . --ticks 10 --input input.json")).succeeds().says(&[&hash]);
    }
}

/// A project whose entity has `local` as a local script, and `rules` as one of the game's.
fn two_sided(local: &str, rules: &str) -> Project {
    let level = LEVEL.replace(
        r#"{"type": "GUI", "file": "shop.gui.json"}"#,
        r#"{"type": "SCRIPT", "script": "aim", "local": true}"#,
    );
    Project::new().with("main.scene.json", level).with("aim.rhai", local).with("rules.rhai", rules)
}

#[test]
fn a_scripts_payload_keeps_its_values_and_types_also_in_a_replay_without_the_local_script() {
    let values = r#"[1, 1.0, 0.1, -0.0, 1e-40, 9007199254740993, "Å\n", 'x', (), true, vec2(1, 2), vec3(0.1, 0, 1e30),
        color(0.1, 0.2, 0.3), find("hero"), blob(2, 7), [[]], #{ "$char": "y" }, #{ a: #{ b: [vec3(1, 2, 3)] } }]"#;
    let local =
        format!(r#"fn on_start() {{ for value in {values} {{ send_command("item", value); }} send_command("end"); }}"#);
    let rules = format!(
        r#"fn fields() {{ #{{ count: 0 }} }}
        fn on_command(name, payload, player) {{
            if name == "end" {{ print(`${{this.count}} ${{type_of(payload)}} ${{player}}`); return; }}
            let sent = {values}[this.count];
            assert(type_of(payload) == type_of(sent) && to_debug([payload]) == to_debug([sent]), `${{payload}}`);
            this.count += 1;
        }}"#
    );
    for mode in ["fast", "plain"] {
        let project = two_sided(&local, &rules);
        let run = project.run(&format!("run . --headless --ticks 3 --scripts {mode} --record game.replay"));
        assert_eq!(run.succeeds().stdout, "18 () 0\n");
        assert_eq!(project.run("replay game.replay --headless").succeeds().stdout.matches("18 () 0").count(), 1);
        std::fs::remove_file(project.path("aim.rhai")).unwrap();
        project.run("replay game.replay --headless").succeeds().says(&["18 () 0"]);
    }
}

#[test]
fn a_script_sends_to_rust() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Paint {
        who: Entity,
        color: Vec4,
        amount: f32,
    }
    let local = r#"fn on_start() { send_command("Paint", #{ who: this.entity, color: color(1, 0, 0), amount: 2 }); }"#;
    let project = two_sided(local, "");
    let game = Game::new().player_command::<Paint>("Paint");
    let mut session = Session::start(&game, &Launch::level(project.root())).unwrap();
    session.run(1).unwrap();
    let expected = Paint { who: session.sim().find("hero").unwrap(), color: vec4(1.0, 0.0, 0.0, 1.0), amount: 2.0 };
    assert_eq!(session.sim().commands::<Paint>(), [(0, expected)]);
}

#[test]
fn what_a_script_may_not_send_is_an_error_at_its_line() {
    for (statement, cause) in [
        (r#"send_command("a", blob(9000))"#, "the limit is 8192"),
        (r#"let deep = []; for i in 0..16 { deep = [deep]; } send_command("a", deep)"#, "more than 16 deep"),
        (r#"loop { send_command("a"); }"#, "at most 256 commands"),
        (r#"send_command("a", [Fn("on_start")])"#, "a function or a handle"),
        (r#"send_command("Order", #{ too: vec3(0, 0, 0) })"#, "does not fit its type"),
        (r#"set_action("Move", sqrt(-1.0))"#, "finite"),
    ] {
        let project = two_sided(&format!("fn on_start() {{\n{statement} }}"), "");
        let mut session = Session::start(&ordering(), &Launch::level(project.root())).unwrap();
        assert_says(session.run(1).unwrap_err(), &[cause, "aim.rhai:2:"]);
    }
}

#[test]
fn a_local_script_drives_actions_from_a_data_file_and_verify_and_bench_agree_with_run() {
    let local = r#"fn on_frame(dt) {
        if tick() == 1 { set_action("Move", vec2(0, read_data("bot.json").pace)); set_action("Jump", true); }
        if tick() == 3 { set_action("Move", 1); send_command("done", random()); }
    }"#;
    let rules = r#"fn on_update(dt) { print(`${this.input.vector("Move")} ${this.input.just_pressed("Jump")}`); }
        fn on_command(name, payload, player) { game.luck = payload; }"#;
    let project = two_sided(local, rules).with("bot.json", r#"{"pace": 0.5}"#);
    let run = project.run("run . --headless --ticks 4 --dump dump.json").succeeds();
    assert_eq!(run.stdout, "vec2(0.0, 0.0) false\nvec2(0.0, 0.5) true\nvec2(0.0, 0.5) false\nvec2(1.0, 0.0) false\n");
    let hash = project.json("dump.json")["hash"].as_str().unwrap().to_owned();
    for command in ["verify", "bench --json"] {
        project.run(&format!("{command} . --ticks 4")).succeeds().says(&[&hash]);
    }
}

#[test]
fn the_manuals_scripts_move_the_hero() {
    let scripts = code_blocks(include_str!("../../docs/player-commands.md"), "rhai");
    let project = two_sided(scripts[0], scripts[1]).with("input.json", r#"[{"tick": 1, "key": "e", "value": 1}]"#);
    project.run("check .").succeeds();
    assert_eq!(position(&project.dump("run . --ticks 2 --input input.json"), "hero"), vec3(1.0, 0.0, 2.0));
}

#[test]
fn ever_new_misfit_commands_cannot_fill_a_log() {
    let mut session = Game::new().player_command::<u8>("count").start().unwrap();
    for number in 0..12_000 {
        session.queue(Command::player_command(0, &format!("nobody takes {number}"), 0));
        if number % 200 == 199 {
            session.step().unwrap();
        }
    }
    let output = session.take_output();
    assert_eq!(output.len(), 10_001);
    assert!(format!("{:?}", output.last()).contains("no more are shown"));
}
