//! `players`, `on_player_joined` and `assert`, and what becomes of a released game that has such names of its own.

use tickstone::prelude::*;
use tickstone::script::Val;

use crate::support::Project;

const LEVEL: &str = r#"{"version": 5, "entities": [
    {"id": "a", "name": "a", "components": [{"type": "SCRIPT", "script": "rules"}]},
    {"id": "b", "name": "b", "components": [{"type": "SCRIPT", "script": "rules"}]}]}"#;

fn project(script: &str) -> Project {
    Project::new().with("main.scene.json", LEVEL).with("rules.rhai", script)
}

fn printed(mut session: Session) -> Vec<String> {
    session.run(3).unwrap();
    let line = |output| if let Output::Print(line) = output { line } else { panic!("{output:?}") };
    session.take_output().into_iter().map(line).collect()
}

fn start(game: &Game, project: &Project) -> Session {
    Session::start(game, &Launch::level(project.root()).with_players(2)).unwrap()
}

#[test]
fn each_script_hears_of_each_player_once_after_all_have_started() {
    let project = project(
        "fn on_start() { print(players()); } fn on_player_joined(player) { print(`${this.entity.id}${player}`); }",
    );
    let session = start(&Game::new(), &project);
    session.save(project.path("game.save")).unwrap();
    assert_eq!(printed(session), ["[0, 1]", "[0, 1]", "a0", "a1", "b0", "b1"]);

    let loaded = Session::start(&Game::new(), &Launch::default().with_save(project.path("game.save"))).unwrap();
    assert_eq!(printed(loaded), [""; 0]);
}

#[test]
fn a_false_assertion_is_an_error_at_its_line() {
    let project =
        project("fn on_start() {\n assert(true, \"fine\");\n assert(1 > 2, `one is ${1}`);\n print(\"on\"); }");
    for mode in ["fast", "plain"] {
        let result = project.run(&format!("run . --headless --ticks 1 --scripts {mode}"));
        assert_eq!(result.fails().says(&["assertion failed: one is 1", "rules.rhai:3:"]).stdout, "");
    }
}

#[test]
fn a_scripts_own_functions_keep_their_meaning_and_pass_check() {
    let script = r#"import "lobby" as lobby;
        fn players() { "mine" }
        fn assert(condition, message) { message }
        fn read_data(path) { path }
        fn command(line) {}
        fn on_player_joined(name) { print(name); }
        fn on_start() { this.on_player_joined(`${players()} ${assert(false, "too")} ${read_data("x")}`); lobby::on_command(1); }"#;
    let project = project(script).with("lobby.rhai", "fn on_command(line) {} fn on_player_joined(p) {} fn update() {}");
    for mode in ["fast", "plain"] {
        let printed = project.run(&format!("run . --headless --ticks 2 --scripts {mode}")).succeeds().stdout;
        assert_eq!(printed, "mine too x\n".repeat(2));
    }
    project.run("check .").succeeds();
}

#[test]
fn a_games_own_hooks_and_functions_keep_their_meaning() {
    let game = Game::new()
        .script_api(|api| {
            api.hook("on_player_joined(name)", "The game's own.");
            api.function("read_data(key)", "The game's own.", |key: String| key.to_uppercase());
        })
        .system(|sim| {
            if sim.time.tick == 1 {
                sim.call_hook(sim.find("a"), "on_player_joined", &[Val::Text("ada".into())]);
            }
        });
    let project = project("fn on_player_joined(name) { print(read_data(name)); }");
    assert_eq!(printed(start(&game, &project)), ["ADA"]);
}
