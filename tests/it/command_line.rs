//! The commands and their output, as tools rely on them.

use serde_json::json;

use crate::support::{Project, entity, position, run_command};

#[test]
fn an_input_list_walks_the_hero_and_the_dump_says_where_everything_is() {
    let project = Project::playable();
    let result =
        project.run("run main.scene.json --headless --ticks 240 --input input.json --dump end.json").succeeds();
    assert_eq!(result.stdout, "jump 1 at 30\njump 2 at 100\n");
    assert_eq!(result.stderr, "");

    let dump = project.json("end.json");
    let hero = entity(&dump, "hero");
    assert_eq!(dump["tick"], 240);
    assert_eq!(hero["name"], "Hero");
    assert_eq!(hero["tag"], "Player");
    assert_eq!(hero["rotation"], json!([0.0, 0.0, 0.0, 1.0]));
    assert_eq!(hero["scripts"]["hero"]["speed"], json!(3.0));
    assert_eq!(hero["scripts"]["hero"]["jumps"], 2);
    for row in ["TAG", "MODEL", "CHARACTER", "SCRIPT"] {
        assert!(hero["attachments"].as_array().unwrap().contains(&json!(row)), "{hero}");
    }
    // One second at 3 m/s; a unit cube rests with its centre half a metre up.
    assert!(position(&dump, "hero").distance([3.0, 0.9, 0.0].into()) < 0.06, "{hero}");
    assert!((position(&dump, "crate").y - 0.5).abs() < 0.01);
}

#[test]
fn zero_ticks_load_and_start_the_level() {
    let project =
        Project::playable().with("hero.rhai", "fn on_start() { this.floor = find(\"Floor\"); this.none = (); }");
    let dump = project.dump("run main.scene.json --ticks 0");
    assert_eq!(dump["tick"], 0);
    assert_eq!(position(&dump, "crate").y, 3.0);
    assert_eq!(entity(&dump, "hero")["scripts"]["hero"], json!({"floor": "floor", "none": null}));
}

#[test]
fn the_seed_alone_decides_the_random_numbers() {
    let project = Project::playable();
    let luck = |seed| {
        let dump = project.dump(&format!("run main.scene.json --ticks 40 --input input.json --seed {seed}"));
        entity(&dump, "hero")["scripts"]["hero"]["luck"].clone()
    };
    assert_eq!(luck(1), luck(1));
    assert_ne!(luck(1), luck(2));
}

#[test]
fn the_hash_does_not_depend_on_the_working_folder_or_on_how_scripts_run() {
    let project = Project::playable().with("elsewhere/.keep", "");
    let here = project.dump("run main.scene.json --ticks 40 --input input.json");
    let mut command = project
        .command("run ../main.scene.json --headless --ticks 40 --input ../input.json --dump d.json --scripts plain");
    run_command(command.current_dir(project.path("elsewhere"))).succeeds();
    assert_eq!(project.json("elsewhere/d.json")["hash"], here["hash"]);
}

// Windows and macOS always have one.
#[cfg(target_os = "linux")]
#[test]
fn with_no_display_a_level_says_so_and_runs_headless() {
    Project::playable().run("run main.scene.json --input input.json").succeeds().says(&["no display", "jump 2"]);
}

#[test]
fn a_script_error_fails_the_run_and_the_final_state_is_still_written() {
    let project = Project::playable()
        .with("hero.rhai", "fn on_update(dt) {\n    if tick() == 3 { this.entity.jump(\"high\"); }\n}");
    project.run("run main.scene.json --headless --ticks 9 --dump d.json --save s.save").fails().says(&[
        "hero.rhai:2",
        "Hero",
        "tick 3",
    ]);
    assert_eq!(project.json("d.json")["tick"], 9);
    assert_eq!(project.dump("run --load s.save --ticks 0")["tick"], 9);
}

#[test]
fn bad_usage_has_status_two() {
    let project = Project::playable();
    for arguments in
        ["fly", "run --ticks -1", "run --size 0x9", "run --lighting some", "replay", "diff a", "host --players 33"]
    {
        assert_eq!(project.run(arguments).status, Some(2), "{arguments}");
    }
    project.run("--help").succeeds().says(&["run", "replay", "verify", "diff", "bench", "host", "join"]);
}

#[test]
fn bench_gives_the_cost_of_each_system_and_script_and_of_rollback() {
    let project = Project::playable();
    let result = project.run("bench main.scene.json --ticks 16 --json").succeeds();
    let report: serde_json::Value = serde_json::from_str(&result.stdout).unwrap();
    let named = |list: &str, name: &str| {
        report[list].as_array().unwrap().iter().find(|cost| cost["name"] == name).unwrap().clone()
    };
    assert!(named("systems", "physics")["us"].as_f64().unwrap() > 0.0);
    assert_eq!(named("scripts", "hero.on_update")["calls"], 1.0);
    for cost in ["tick_us", "snapshot_us", "hash_us", "rollback_us"] {
        assert!(report[cost].as_f64().unwrap() > 0.0, "{cost}");
    }
    assert_eq!(report["hash"], project.dump("run main.scene.json --ticks 16")["hash"]);
    project.run("bench main.scene.json --ticks 16").succeeds().says(&[
        "physics",
        "hero.on_update",
        "rollback of 8 ticks",
    ]);
}

#[cfg(feature = "window")]
#[test]
#[ignore = "needs OpenGL"]
fn a_screenshot_has_the_size_asked_for_and_changes_no_hash() {
    let project = Project::playable();
    let drawn = project.dump("run main.scene.json --ticks 5 --screenshot shot.png --size 97x61");
    let picture = image::load_from_memory(&project.read("shot.png")).unwrap().to_rgb8();
    assert_eq!(picture.dimensions(), (97, 61));
    assert_ne!(picture.get_pixel(48, 0), picture.get_pixel(48, 32), "the sky is not the floor");
    assert!(drawn["render"]["draw_calls"].as_u64().unwrap() > 0);
    let plain = project.dump("run main.scene.json --ticks 5");
    assert_eq!(plain["hash"], drawn["hash"]);
    assert_eq!(plain.get("render"), None);
}

#[test]
fn run_with_takes_the_arguments_from_code() {
    let project = Project::new();
    let dump = project.path("end.json");
    tickstone::Game::new().run_with(["--headless", "--ticks", "3", "--dump", dump.to_str().unwrap()]);
    assert_eq!(project.json("end.json")["tick"], 3);
}
