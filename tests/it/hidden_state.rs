//! Scripts behave the same in any process, from any folder, and however their level was reached.

use tickstone::prelude::*;

use crate::support::{Project, run_command};

/// A level with one entity, which has this script.
fn level_with(script: &str) -> String {
    let row = format!(r#"{{"type": "SCRIPT", "script": "{script}"}}"#);
    format!(r#"{{"version": 5, "entities": [{{"id": "a", "name": "A", "components": [{row}]}}]}}"#)
}

fn game_with(script: &str) -> Project {
    Project::new().with("game/main.scene.json", level_with("s")).with("game/s.rhai", script)
}

#[test]
fn a_closure_has_the_same_name_in_another_process() {
    let project = game_with("fn on_start() { let f = |x| x; this.name = `${f}`; }");
    project.run("run game --headless --ticks 2 --record game/run.replay").succeeds();
    project.run("replay game/run.replay --headless").succeeds();
}

#[test]
fn a_caught_error_is_the_same_from_any_folder_and_beside_any_files() {
    let project = game_with(
        r#"fn on_start() {
            for name in ["missing", "broken", "folder"] {
                try { create(`${name}.scene.json`, vec3(0, 0, 0)); } catch (error) { this[name] = error; }
            }
            try { change_scene("missing"); } catch (error) { this.scene = error; }
            try { this.entity.attach("missing"); } catch (error) { this.script = error; }
            try { this.entity.attach("broken"); } catch (error) { this.syntax = error; }
            for name in ["missing", "broken", "folder", "scene", "script", "syntax"] { print(this[name]); }
        }"#,
    )
    .with("game/broken.scene.json", "{")
    .with("game/broken.rhai", "fn (")
    .with("game/folder.scene.json/file", "");
    let first = project.run("run game --headless --ticks 1 --dump first.json").succeeds();
    assert!(first.stdout.contains("cannot find \"missing.scene.json\"\n"), "{}", first.stdout);
    assert!(!first.stdout.contains("os error"), "{}", first.stdout);

    project.write("game/missinq.scene.json", "");
    project.write("game/missinq.rhai", "");
    let mut inside = project.command("run --headless --ticks 1 --dump ../second.json");
    run_command(inside.arg(project.path("game")).current_dir(project.path("game"))).succeeds();
    assert_eq!(project.json("first.json")["hash"], project.json("second.json")["hash"]);
}

#[test]
fn an_uncaught_error_still_gives_the_path_and_the_remedy() {
    let project = game_with(r#"fn on_start() { create("crat.scene.json", vec3(0, 0, 0)); }"#);
    project.write("game/crate.scene.json", "");
    let result = project.run("run game --headless --ticks 1");
    result.says(&["s.rhai:1:", "game/crat.scene.json", "did you mean \"crate.scene.json\"?"]);
}

/// Prints when each thing happens that its `on_start` sets off, in ticks from that.
const LEVEL_SCRIPT: &str = r#"
    fn on_start() {
        game.began = tick();
        this.hero = create_entity("Hero", vec3(0, 0, 0));
        this.hero.attach("hero");
        this.hero.send("hello");
        this.doomed = create_entity("Doomed", vec3(0, 0, 0));
        this.doomed.destroy();
        after(0, "soon");
        after(0.02, "later");
    }
    fn soon() { print(`${tick() - game.began} soon`); }
    fn later() { print(`${tick() - game.began} later`); }
    fn on_update(dt) { print(`${tick() - game.began} hp ${this.hero["hero"].hp} ${this.doomed.alive}`); }"#;

const HERO_SCRIPT: &str = r#"
    fn fields() { #{ hp: 100 } }
    fn on_start() { print(`${tick() - game.began} hero starts`); this.entity.attach("sword"); }
    fn on_update(dt) { this.hp -= 1; }
    fn on_message(message, source) { print(`${tick() - game.began} ${message}`); }"#;

const SWORD_SCRIPT: &str = "fn on_start() { print(`${tick() - game.began} sword starts`); }";

/// What is printed up to the end of the next three ticks.
fn printed(session: &mut Session) -> Vec<String> {
    session.run(3).unwrap();
    let mut lines = Vec::new();
    for output in session.take_output() {
        match output {
            Output::Print(line) => lines.push(line),
            Output::Diagnostic(problem) => panic!("{problem}"),
            _ => {}
        }
    }
    lines
}

#[test]
fn a_level_starts_in_the_same_way_however_it_was_reached() {
    let project = Project::new()
        .with("main.scene.json", level_with("menu"))
        .with("menu.rhai", r#"fn on_update(dt) { if tick() == 1 { change_scene("level"); } }"#)
        .with("level.scene.json", level_with("level"))
        .with("level.rhai", LEVEL_SCRIPT)
        .with("hero.rhai", HERO_SCRIPT)
        .with("sword.rhai", SWORD_SCRIPT);

    let mut direct = Session::start(&Game::new(), &Launch::level(project.path("level.scene.json"))).unwrap();
    let expected = printed(&mut direct);
    let place = |line: &str| expected.iter().position(|printed| printed == line).expect(line);
    assert!(place("0 hero starts") < place("0 hp 100 false") && place("1 sword starts") < place("1 hp 99 false"));

    direct.sim_mut().restart_scene();
    direct.run(1).unwrap();
    direct.take_output();
    assert_eq!(printed(&mut direct), expected, "restarted");

    let mut changed = project.start_session();
    changed.run(2).unwrap();
    assert_eq!(printed(&mut changed), expected, "by change_scene");

    let mut loaded = project.start_session();
    loaded.run(1).unwrap();
    loaded.sim_mut().load_level("level.scene.json").unwrap();
    loaded.save(project.path("loaded.save")).unwrap();
    assert_eq!(printed(&mut loaded), expected, "by load_level");

    loaded.load(project.path("loaded.save")).unwrap();
    assert_eq!(printed(&mut loaded), expected, "resumed before its first tick");
}
