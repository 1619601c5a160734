//! Changing scene: timing, persistent entities, replays and hot reloading.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use glam::vec3;
use tickstone_assets::{Assets, Step};
use tickstone_data::{Diagnostic, Value};
use tickstone_level::{Scene, SceneDriver, add_scene, change_scene, reload_command};
use tickstone_sim::Command;

use crate::support::{Game, LEVEL, assert_says, entity, gltf, manifest};

const PERSISTENT: &str = r#"{"type": "Persistent"}"#;

fn two_levels() -> Game {
    let first = [
        entity("ship", r#""transform": {"position": [5, 0, 0]},"#, r#"{"type": "MODEL", "file": "ship.gltf"}"#),
        entity("hero", r#""parent": "ship", "transform": {"position": [1, 0, 0]},"#, PERSISTENT),
        entity("hat", r#""parent": "hero","#, r#"{"type": "MODEL", "file": "hat.gltf"}"#),
    ];
    let model = gltf("0", r#"{"mesh": 0}"#);
    let second = manifest("", &[entity("cave", "", "")]);
    Game::loaded(&[
        (LEVEL, &manifest("", &first)),
        ("cave.scene.json", &second),
        ("ship.gltf", &model),
        ("hat.gltf", &model),
    ])
}

fn scene(game: &Game) -> &Scene {
    game.sim.resource()
}

fn go(game: &mut Game, name: &str) {
    change_scene(&mut game.sim, name, Value::Null).unwrap();
    // One tick leaves the old scene, and the next starts the new one.
    game.sim.step(&[]);
    game.sim.step(&[]);
}

#[test]
fn the_old_scene_goes_at_the_end_of_the_tick_and_the_new_one_starts_on_the_next() {
    let mut game = two_levels();
    change_scene(&mut game.sim, "cave", 7.into()).unwrap();
    assert_eq!(game.ids(), ["ship", "hero", "hat"]);
    game.sim.step(&[]);
    assert_eq!(game.ids(), ["hero", "hat"]);
    assert_eq!(scene(&game).destination(), Some("cave"));
    game.sim.step(&[]);
    assert_eq!(game.ids(), ["hero", "hat", "cave"]);
    assert_eq!((&*scene(&game).path, &scene(&game).args, scene(&game).generation), ("cave.scene.json", &7.into(), 2));
    assert_eq!(game.sim.world_position(game.find("hat")), vec3(6.0, 0.0, 0.0));
}

#[test]
fn a_persistent_entity_is_not_doubled_when_its_level_loads_again() {
    let mut game = two_levels();
    let hero = game.find("hero");
    go(&mut game, LEVEL);
    assert_eq!(game.ids(), ["hero", "hat", "ship"]);
    assert_eq!(game.find("hero"), hero);
}

#[test]
fn leaving_a_scene_frees_the_files_that_only_it_used() {
    let mut game = two_levels();
    go(&mut game, "cave");
    assert_eq!(game.sim.service::<Assets>().loaded(), ["cave.scene.json", "hat.gltf"]);
}

#[test]
fn a_scene_that_does_not_exist_is_refused_at_once() {
    let mut game = two_levels();
    let error = change_scene(&mut game.sim, "cove.scene.json", Value::Null).unwrap_err();
    assert_says(&error.to_string(), &["did you mean \"cave.scene.json\""]);
    game.sim.step(&[]);
    assert_eq!(game.ids().len(), 3);
}

#[test]
fn a_scene_whose_level_is_bad_starts_empty_and_says_why() {
    let mut game = two_levels();
    game.files.insert("bad.scene.json", "{");
    go(&mut game, "bad");
    assert_says(&game.problems(), &["error", "bad.scene.json:1:"]);
    assert_says(&scene(&game).errors[0], &["bad.scene.json: this is not valid JSON"]);
    assert!(!scene(&game).is_loading());
}

/// A game whose scene "grid" builds as many rows as its argument says, `speed` a frame, and has a task that fails.
fn with_grid(speed: i64) -> Game {
    let cave = manifest("", &[entity("cave", "", "")]);
    Game::with(&[("cave.scene.json", &cave)], |registry| {
        add_scene(registry, "empty", |_| {});
        add_scene(registry, "grid", move |scene| {
            let wanted = scene.args().as_i64().unwrap();
            let rows = Rc::new(Cell::new(0));
            let built = rows.clone();
            let build = move || {
                rows.set(wanted.min(rows.get() + speed));
                Ok(if rows.get() == wanted { Step::Done } else { Step::Progress(rows.get() as f32 / wanted as f32) })
            };
            scene.loader().add("Laying rows", build).once_a_frame().weight(10.0);
            scene.loader().add("Failing", || Err::<Step, _>(Diagnostic::error("out of tiles")));
            scene.level("cave.scene.json").on_start(move |sim| {
                for row in 0..built.get() {
                    sim.spawn(&format!("row {row}"), ());
                }
            });
        });
    })
}

/// Runs a frame and a tick, and gives the tick's commands.
fn frame(game: &mut Game, driver: &mut SceneDriver) -> Vec<Command> {
    driver.run_frame(&game.sim);
    let commands = driver.commands(&game.sim);
    game.sim.step(&commands);
    // Workers get a turn, however busy the machine is.
    std::thread::sleep(Duration::from_millis(1));
    commands
}

#[test]
fn a_slow_load_replays_to_the_same_hashes_with_a_fast_one() {
    let mut game = with_grid(1);
    let mut driver = SceneDriver::new(&game.sim);
    change_scene(&mut game.sim, "grid", 20.into()).unwrap();
    let mut journal = Vec::new();
    let mut progress = Vec::new();
    while scene(&game).generation == 0 {
        assert_eq!(game.ids(), [""; 0]);
        let commands = frame(&mut game, &mut driver);
        journal.push((commands, game.sim.hash()));
        progress.push(scene(&game).progress);
    }
    assert!(journal.len() > 20);
    assert!(progress.is_sorted());
    assert!(progress.iter().any(|part| (0.3..0.7).contains(part)));
    assert_eq!(game.ids().len(), 1 + 20);
    assert_eq!(scene(&game).errors, ["out of tiles".into()]);
    assert_eq!(game.problems(), "warning: out of tiles");

    let mut replay = with_grid(1000);
    change_scene(&mut replay.sim, "grid", 20.into()).unwrap();
    for (commands, hash) in journal {
        replay.sim.step(&commands);
        assert_eq!(replay.sim.hash(), hash);
    }
}

#[test]
fn a_change_asked_for_while_loading_waits_until_the_scene_has_started() {
    let mut game = with_grid(1);
    let mut driver = SceneDriver::new(&game.sim);
    change_scene(&mut game.sim, "grid", 5.into()).unwrap();
    for _ in 0..2 {
        frame(&mut game, &mut driver);
    }
    change_scene(&mut game.sim, "empty", Value::Null).unwrap();
    while scene(&game).generation == 0 {
        assert_eq!(scene(&game).destination(), Some("grid"));
        frame(&mut game, &mut driver);
    }
    assert_eq!((&*scene(&game).name, scene(&game).destination()), ("grid", Some("empty")));
    // With nothing queued it starts at once, and the last load's errors are not its own.
    frame(&mut game, &mut driver);
    assert_eq!((&*scene(&game).name, scene(&game).is_loading(), scene(&game).errors.len()), ("empty", false, 0));
}

#[test]
fn a_game_saved_or_rewound_in_the_middle_of_a_load_finishes_it() {
    let mut game = with_grid(1);
    let mut driver = SceneDriver::new(&game.sim);
    change_scene(&mut game.sim, "grid", 50.into()).unwrap();
    for _ in 0..3 {
        frame(&mut game, &mut driver);
    }
    let snapshot = game.sim.snapshot().unwrap();
    let saved = game.sim.save().unwrap();
    game.sim.step(&[]);
    let hash = game.sim.hash();
    assert_eq!(game.ids().len(), 51);

    game.sim.restore(&snapshot);
    game.sim.step(&[]);
    let mut resumed = with_grid(7);
    resumed.sim.load(&saved).unwrap();
    resumed.sim.step(&[]);
    assert_eq!(game.sim.hash(), hash);
    assert_eq!(resumed.sim.hash(), hash);
}

#[test]
fn a_saved_manifest_restarts_the_scene_unless_it_is_broken() {
    let mut game = Game::loaded(&[(LEVEL, &manifest("", &[entity("old", "", "")]))]);
    let save = |game: &Game, text: String| {
        game.files.insert(LEVEL, text);
        game.sim.service::<Assets>().invalidate(LEVEL);
        reload_command(&game.sim, LEVEL)
    };
    assert_eq!(reload_command(&game.sim, "other.scene.json"), Ok(None));
    assert!(save(&game, manifest("", &[entity("new", "", r#"{"type": "MODEL", "shape": "CONE"}"#)])).is_err());
    let command = save(&game, manifest("", &[entity("new", "", "")])).unwrap().unwrap();
    // The command holds the version that it was made for.
    save(&game, manifest("", &[entity("newer", "", "")])).unwrap();
    game.sim.step(&[command]);
    game.sim.step(&[]);
    assert_eq!(game.ids(), ["new"]);
}
