//! Players who join and leave a running game.

use tickstone::input::{PlayerJoined, PlayerLeft};
use tickstone::prelude::*;

use crate::support::{Project, assert_says, code_blocks};

const LEVEL: &str = r#"{"version": 5, "entities": [
    {"id": "a", "name": "a", "components": [{"type": "SCRIPT", "script": "rules"}]}]}"#;
const GREETER: &str = r#"fn on_player_joined(player) { print(`${this.entity.name} +${player}`); }
    fn on_player_left(player) { print(`${this.entity.name} -${player}`); }"#;
const NOTHING: [&str; 0] = [];

fn project(script: &str) -> Project {
    Project::new().with("main.scene.json", LEVEL).with("rules.rhai", script)
}

/// A session of the project with player 0 alone, and with its first output taken.
fn start(project: &Project) -> Session {
    let mut session = project.start_session();
    session.take_output();
    session
}

fn join(player: u8) -> Command {
    Command::player_joined(player, "")
}

fn leave(player: u8) -> Command {
    Command::player_left(player)
}

/// Runs one tick with these commands, and returns what it printed and reported.
fn tick(session: &mut Session, commands: impl IntoIterator<Item = Command>) -> Vec<String> {
    for command in commands {
        session.queue(command);
    }
    session.step().unwrap();
    let describe = |output| match output {
        Output::Print(line) => line,
        Output::Diagnostic(problem) => problem.to_string(),
        other => panic!("{other:?}"),
    };
    session.take_output().into_iter().map(describe).collect()
}

#[test]
fn each_hook_runs_once_in_a_pause_too_and_a_repeated_command_does_nothing() {
    for on_start in ["", "fn on_start() { set_paused(true); }"] {
        let project = project(&format!("{GREETER} {on_start}"));
        let session = &mut start(&project);
        assert_eq!(tick(session, [join(1), join(1), join(0)]), ["a +1"]);
        assert_eq!(tick(session, []), NOTHING);
        assert_eq!(tick(session, [leave(1), leave(1), leave(7)]), ["a -1"]);
        assert_eq!(tick(session, []), NOTHING);
        assert_eq!(tick(session, [join(1)]), ["a +1"]);
    }
}

#[test]
fn a_player_who_comes_and_goes_within_a_tick_is_told_of_in_that_order() {
    let project = project(GREETER);
    let session = &mut start(&project);
    assert_eq!(tick(session, [join(1), leave(1)]), ["a +1", "a -1"]);
    assert_eq!(tick(session, [leave(0), join(0)]), ["a -0", "a +0"]);
    assert_eq!(tick(session, [join(1), leave(1), join(1)]), ["a +1", "a -1", "a +1"]);
    assert_eq!(tick(session, [leave(1), join(1), leave(1)]), ["a -1", "a +1", "a -1"]);
}

#[test]
fn a_script_that_starts_in_that_tick_hears_once_of_those_present_and_not_of_one_who_left() {
    let rules = r#"fn add(name) { create_entity(name, vec3(0, 0, 0)).add_attachment("SCRIPT", #{ script: "greeter" }); }
        fn on_update(dt) { if tick() == 0 { add("early"); } }
        fn on_player_joined(player) { if player == 2 { add("late"); } }"#;
    let project = project(rules).with("greeter.rhai", GREETER);
    let session = &mut start(&project);
    assert_eq!(tick(session, [join(1)]), NOTHING);
    assert_eq!(tick(session, [leave(0), join(2)]), ["early +1", "early +2", "late +1", "late +2"]);
    assert_eq!(tick(session, []), NOTHING);
}

#[test]
fn a_reloaded_script_does_not_hear_of_the_players_again() {
    let project = project(GREETER);
    let session = &mut start(&project);
    project.write("rules.rhai", format!("{GREETER} fn on_reloaded(value) {{ print(\"new\"); }}"));
    let reload = tickstone_script::reload_command(session.sim(), "rules.rhai").unwrap().unwrap();
    assert_eq!(tick(session, [reload, join(1)]), ["a +1", "new"]);
    assert_eq!(tick(session, []), NOTHING);
}

#[test]
fn leaving_releases_that_players_actions_and_no_others() {
    let project = project("");
    let session = &mut start(&project);
    let hold =
        |player| [Command::player_input(player, "Jump", Vec2::X), Command::player_input(player, "Move", Vec2::Y)];
    tick(session, [vec![join(1)], hold(0).into(), hold(1).into()].concat());
    tick(session, [leave(1)]);
    let [stayer, leaver] = [0, 1].map(|player| session.sim().input.player(player));
    assert!(stayer.pressed("Jump") && !leaver.pressed("Jump") && leaver.just_released("Jump"));
    assert_eq!([stayer.vector("Move"), leaver.vector("Move")], [Vec2::Y, Vec2::ZERO]);
}

#[test]
fn numbers_may_have_gaps_and_a_name_outlasts_its_player() {
    let project = project(r#"fn on_update(dt) { print(`${players()} ${player_count()} ${player_name(31)}`); }"#);
    let session = &mut start(&project);
    assert_eq!(tick(session, [Command::player_joined(31, "Åsa")]), ["[0, 31] 2 Åsa"]);
    assert_eq!(tick(session, [join(4), leave(0)]), ["[4, 31] 2 Åsa"]);
    assert_eq!(tick(session, [leave(4), leave(31)]), ["[] 0 Åsa"]);
    assert_eq!(tick(session, [join(31)]), ["[31] 1 "]);
    assert_says(tick(session, [join(32)]).concat(), &["warning", "from 0 to 31", "[31] 1 "]);
}

#[test]
fn a_system_sees_each_event_once() {
    let game = Game::new().system(|sim| {
        for joined in sim.events::<PlayerJoined>() {
            sim.print(format!("+{}", joined.player));
        }
        for left in sim.events::<PlayerLeft>() {
            sim.print(format!("-{}", left.player));
        }
    });
    let session = &mut game.start().unwrap();
    assert_eq!(tick(session, [join(3), leave(0)]), ["+3", "-0"]);
    assert_eq!(tick(session, []), NOTHING);
}

#[test]
fn who_is_present_is_saved_recorded_and_rewound() {
    let project = project(GREETER);
    let session = &mut start(&project);
    session.keep_history().unwrap();
    session.record(project.path("game.replay")).unwrap();
    tick(session, []);
    tick(session, [Command::player_joined(2, "Bo"), leave(0)]);
    session.save(project.path("game.save")).unwrap();
    tick(session, [join(1)]);
    session.finish_recording().unwrap();
    let hash = session.sim().hash();

    // The save was made in the tick of a change, which the loaded game must not tell of again.
    let loaded = &mut Session::start(&Game::new(), &Launch::default().with_save(project.path("game.save"))).unwrap();
    assert_eq!((loaded.sim().players(), loaded.sim().player_name(2)), (vec![2], "Bo"));
    assert_eq!(tick(loaded, [join(1)]), ["a +1"]);
    assert_eq!(loaded.sim().hash(), hash);

    let replayed = Recording::open(project.path("game.replay")).unwrap().replay(&Game::new()).unwrap();
    assert_eq!((replayed.sim().players(), replayed.sim().hash()), (vec![1, 2], hash));

    session.seek(1).unwrap();
    assert_eq!((session.sim().players(), session.sim().player_name(2)), (vec![0], ""));
    session.seek(3).unwrap();
    assert_eq!((session.sim().players(), session.sim().hash()), (vec![1, 2], hash));
}

#[test]
fn a_join_that_is_rolled_back_leaves_no_trace_and_an_idle_command_changes_no_hash() {
    let project = project("fn on_player_joined(player) { game.last = player; }");
    let [mut plain, mut corrected] = [(); 2].map(|()| start(&project));
    let sim = corrected.sim_mut();
    let before = sim.snapshot().unwrap();
    sim.step(&[Command::player_joined(5, "Bo")]);
    sim.restore(&before);
    sim.step(&[join(0), leave(3)]);
    plain.sim_mut().step(&[]);
    assert_eq!(corrected.sim().hash(), plain.sim().hash());
}

#[test]
fn a_save_is_migrated_before_a_hook_of_its_first_tick() {
    let project = project("fn fields() { #{ seats: 1 } }");
    start(&project).save(project.path("game.save")).unwrap();
    let patched = r#"const SAVE_VERSION = 1;
        fn fields() { #{ free: 0 } }
        fn on_migrate(version, old) { this.free = old.seats + 6; }
        fn on_player_joined(player) { print(this.free); }"#;
    project.write("rules.rhai", patched);
    let loaded = &mut Session::start(&Game::new(), &Launch::default().with_save(project.path("game.save"))).unwrap();
    assert_eq!(tick(loaded, [join(1)]).last().unwrap(), "7");
}

#[test]
fn a_hook_does_not_pay_for_a_runaway_script_of_the_tick_before() {
    let rules = format!(
        r#"{GREETER} fn on_start() {{ add_runaways(); }}
        fn add_runaways() {{
            for i in 0..20 {{ create_entity("b", vec3(0, 0, 0)).add_attachment("SCRIPT", #{{ script: "runaway" }}); }}
        }}"#
    );
    let project = project(&rules).with("runaway.rhai", "fn on_update(dt) { loop {} }");
    let game = Game::new().script_settings(|settings| settings.limits.operations /= 100);
    let session = &mut Session::start(&game, &Launch::level(project.root())).unwrap();
    assert_says(tick(session, []).concat(), &["runaway.rhai:1:"]);
    assert_eq!(tick(session, [join(1)])[0], "a +1");
}

#[test]
fn a_scripts_own_functions_with_these_names_keep_their_meaning() {
    let script = r#"fn player_name(player) { "mine" }
        fn on_player_left(door) { print(`${door} ${player_name(0)}`); }
        fn on_update(dt) { on_player_left("gate"); }"#;
    let project = project(script);
    assert_eq!(tick(&mut start(&project), [leave(0)]), ["gate mine"]);
    project.run("check .").succeeds();
}

#[test]
fn the_manuals_lobby_gives_each_player_a_hero() {
    let project = project(code_blocks(include_str!("../../docs/player-commands.md"), "rhai")[2]);
    project.run("check .").succeeds();
    let session = &mut start(&project);
    tick(session, [Command::player_joined(3, "Bo")]);
    let hero = session.sim().find("hero 3").unwrap();
    assert_eq!(session.sim().player_of(hero), 3);
    assert_eq!(tick(session, [leave(3)]), ["Bo has left"]);
    assert!(!session.sim().is_alive(hero) && session.sim().find("hero 0").is_some());
}
