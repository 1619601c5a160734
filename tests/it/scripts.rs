//! Scripts in the whole engine: both modes, the reference, the guide, and live reload.

use std::path::{Path, PathBuf};

use tickstone::prelude::*;
use tickstone::script::Mode;
use tickstone_script::not_lowered;

use crate::support::{LEVEL, Project, code_blocks, run_command};

fn repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Adds every level under `path` that has a script.
fn find_scripted_levels(path: &Path, levels: &mut Vec<PathBuf>) {
    if path.is_dir() {
        for entry in path.read_dir().unwrap() {
            find_scripted_levels(&entry.unwrap().path(), levels);
        }
    } else if path.to_string_lossy().ends_with(".scene.json") {
        let level = std::fs::read_to_string(path).unwrap();
        if level.contains("\"SCRIPT\"") {
            levels.push(path.to_owned());
        }
    }
}

#[test]
fn the_reference_and_the_definitions_are_up_to_date() {
    let project = Project::new();
    project.run("script-api --write .").succeeds();
    for file in ["script-api.md", "tickstone.d.rhai"] {
        let committed = std::fs::read_to_string(repository_path("docs").join(file)).unwrap().replace("\r\n", "\n");
        assert!(
            project.read(file) == committed.as_bytes(),
            "docs/{file} is stale: cargo run -- script-api --write docs"
        );
    }
}

#[test]
fn every_shipped_level_plays_the_same_in_both_script_modes() {
    let input = r#"[{"tick": 2, "action": "Move", "value": [0.3, 1]}, {"tick": 20, "action": "Jump", "value": 1},
        {"tick": 21, "action": "Jump", "value": 0}, {"tick": 50, "action": "Move", "value": [-1, 0]}]"#;
    let project = Project::new().with("input.json", input);
    let mut levels = Vec::new();
    find_scripted_levels(&repository_path("assets"), &mut levels);
    find_scripted_levels(&repository_path("examples"), &mut levels);
    assert!(!levels.is_empty());

    let play = |level: &Path, mode: &str| {
        let arguments = format!("run --headless --ticks 90 --input input.json --dump dump.json --scripts {mode}");
        let result = run_command(project.command(&arguments).arg(level));
        (result, project.json("dump.json")["hash"].clone())
    };
    for level in levels {
        assert_eq!(play(&level, "fast"), play(&level, "plain"), "{}", level.display());
    }
}

/// Runs one instance of a script for 120 ticks, and returns the hash. No hook may fall back to the interpreter.
fn hash_after_running(source: &[u8], mode: Mode) -> u64 {
    let game = Game::new().embed([("a.rhai", source.to_vec())]).script_settings(|settings| settings.mode = mode);
    let mut session = game.start().unwrap();
    let sim = session.sim_mut();
    let entity = sim.spawn("a", (Transform::IDENTITY,));
    sim.attach_script(entity, "a", Value::Null).unwrap();
    for _ in 0..120 {
        sim.step(&[]);
    }
    assert_eq!(sim.take_diagnostics(), []);
    assert_eq!(not_lowered(sim), []);
    sim.hash()
}

#[test]
fn the_benchmarks_hooks_are_lowered_and_agree_with_rhai() {
    for name in ["patrol", "steering", "states", "loops"] {
        let source = std::fs::read(repository_path(&format!("benches/scripts/{name}.rhai"))).unwrap();
        assert_eq!(hash_after_running(&source, Mode::Fast), hash_after_running(&source, Mode::Plain), "{name}");
    }
}

#[test]
fn a_steady_tick_of_scripts_allocates_nothing() {
    for name in ["patrol", "steering", "states"] {
        let source = std::fs::read(repository_path(&format!("benches/scripts/{name}.rhai"))).unwrap();
        let mut session = Game::new().embed([("a.rhai", source)]).start().unwrap();
        for _ in 0..10 {
            let entity = session.sim_mut().spawn("a", (Transform::IDENTITY,));
            session.sim_mut().attach_script(entity, "a", Value::Null).unwrap();
        }
        session.run(300).unwrap();
        let before = crate::heap::allocations();
        session.run(300).unwrap();
        assert_eq!(crate::heap::allocations() - before, 0, "{name}");
    }
}

#[test]
fn bench_says_which_hooks_were_not_lowered_and_why() {
    let project = Project::playable().with("hero.rhai", "fn on_update(dt) {\n    try { 1 / 0 } catch {}\n}");
    project.run("bench main.scene.json --ticks 8").succeeds().says(&["hero.rhai:2: `on_update` uses `try`"]);
}

/// Each Rhai block of the guide is a whole file, and its first line is `// NAME.rhai`.
#[test]
fn the_guides_scripts_pass_the_check_and_run() {
    let guide = std::fs::read_to_string(repository_path("docs/scripting.md")).unwrap();
    let project = Project::new();
    let mut rows = Vec::new();
    for block in code_blocks(&guide, "rhai") {
        let file = block.lines().next().and_then(|line| line.strip_prefix("// ")).expect(block);
        project.write(file, block);
        rows.push(format!(r#"{{"type": "SCRIPT", "script": "{file}"}}"#));
    }
    project.write("main.scene.json", LEVEL.replace(r#"{"type": "SCRIPT", "script": "hero"}"#, &rows.join(", ")));
    project.run("check .").succeeds();
    assert_eq!(project.run("run main.scene.json --headless --ticks 200").succeeds().stderr, "");
}

#[cfg(feature = "window")]
#[test]
#[ignore = "needs Xvfb"]
fn a_saved_script_is_reloaded_with_its_state_and_the_recording_replays() {
    let counter = |step: &str| {
        format!(
            "import \"words\" as words; fn fields() {{ #{{ count: 0 }} }}
             fn on_update(dt) {{ this.count += {step}; if this.count == 10 {{ print(`counting`); }} }}
             fn on_reloaded(value) {{ print(`${{words::say()}} {step} ${{this.count >= 10}}`); }}"
        )
    };
    let project = Project::playable().with("hero.rhai", counter("1")).with("words.rhai", "fn say() { `step` }");
    let display = crate::display::Display::start();
    let (game, window) = display.open(&project, "run main.scene.json --size 160x100 --record a.replay --dump a.json");
    game.wait_for("counting");
    project.write("hero.rhai", counter("1000"));
    assert_eq!(game.wait_for("step 1000 "), "true");
    project.write("hero.rhai", counter(""));
    game.wait_for("the old code is still running");
    project.write("hero.rhai", counter("7"));
    game.wait_for("step 7 true");
    project.write("words.rhai", "fn say() { `stride` }");
    game.wait_for("stride 7 true");
    display.close(game, &window).succeeds();
    assert_eq!(project.dump("replay a.replay")["hash"], project.json("a.json")["hash"]);
}

#[cfg(feature = "window")]
#[test]
#[ignore = "needs Xvfb"]
fn a_script_that_is_written_after_its_level_named_it_starts() {
    let project = Project::playable();
    let display = crate::display::Display::start();
    std::fs::remove_file(project.path("hero.rhai")).unwrap();
    let (game, window) = display.open(&project, "run main.scene.json --size 160x100");
    game.wait_for("cannot find the script");
    project.write("hero.rhai", "fn on_start() { print(`here at last`); }");
    game.wait_for("here at last");
    display.close(game, &window).succeeds();
}
