//! A recording from another simulation revision is still a test of its game, and can be brought up to date.

use tickstone::prelude::*;

use crate::support::{
    HERO, Project, assert_says, entities, entity, example, recording_blocks, recording_of, run_command, seal, unseal,
};

/// What release 1 recorded, with the files that it played.
const RELEASE_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/revision-1");
const RECORD: &str = "run main.scene.json --input input.json --ticks 150 --record game.replay";

/// What another engine's hashes are.
#[derive(Clone, Copy, PartialEq)]
enum Hashes {
    Same,
    Other,
}

/// Makes `game.replay` look as if revision 1 had written it.
fn backdate(project: &Project, hashes: Hashes) {
    let mut blocks = Vec::new();
    for sealed in recording_blocks(&project.read("game.replay")) {
        let mut block = unseal(sealed);
        if let Value::Map(variant) = &mut block
            && let Some(Value::Map(fields)) = variant.values_mut().next()
        {
            for key in fields.keys().cloned().collect::<Vec<_>>() {
                let altered = match (&*key, fields.get(&key).unwrap()) {
                    ("revision", _) => 1.into(),
                    ("first_hash", _) if hashes == Hashes::Other => 0.into(),
                    ("hashes", Value::List(list)) if hashes == Hashes::Other => Value::list(vec![0; list.len()]),
                    _ => continue,
                };
                fields.insert(key, altered);
            }
        }
        blocks.push(seal(sealed, &block));
    }
    project.write("game.replay", recording_of(blocks));
}

/// Records `ticks` ticks of `game` as revision 1, in the project's level if it has one.
fn record(project: &Project, game: &Game, ticks: u64) -> Recording {
    let level = project.path("main.scene.json");
    let launch = if level.exists() { Launch::level(level) } else { Launch::default() };
    let mut session = Session::start(game, &launch).unwrap();
    session.record(project.path("game.replay")).unwrap();
    session.run(ticks).unwrap();
    session.finish_recording().unwrap();
    backdate(project, Hashes::Same);
    Recording::open(project.path("game.replay")).unwrap()
}

/// A project with a copy of one folder of the fixtures, at the path by which its recording knows it.
fn release_1_copy(folder: &str) -> Project {
    let project = Project::new();
    for file in std::fs::read_dir(format!("{RELEASE_1}/{folder}")).unwrap() {
        let file = file.unwrap();
        project.write(&format!("{folder}/{}", file.file_name().display()), std::fs::read(file.path()).unwrap());
    }
    project
}

#[test]
fn release_1s_marbles_pass_with_one_warning_and_then_update() {
    let project = release_1_copy("examples/marbles");
    let replay =
        project.run("replay examples/marbles/win.replay --headless --dump end.json").succeeds().says(&["tick 1650"]);
    assert_eq!(replay.stderr.matches("warning").count(), 1, "{}", replay.stderr);
    assert_eq!(entity(&project.json("end.json"), "maze")["scripts"]["maze"]["won"], true);

    project
        .run("replay examples/marbles/win.replay --update")
        .succeeds()
        .says(&["updated examples/marbles/win.replay"]);
    let replay = project
        .run("replay examples/marbles/win.replay --headless")
        .succeeds()
        .says(&["tick 1650; every hash matches"]);
    assert!(!replay.stderr.contains("warning"), "{}", replay.stderr);
}

#[test]
fn release_1s_marbles_fail_with_a_changed_script() {
    // The gems have all gone by the last keyframe, so only the ticks before it show how they spun.
    for (file, old, new, words) in [
        ("maze.rhai", "* -40", "* -41", ["by tick 1650", "entity \"Marble\""]),
        ("gem.rhai", "2 * dt", "3 * dt", ["diverged at tick", "gem.rhai has changed"]),
    ] {
        let project = release_1_copy("examples/marbles");
        let file = &format!("examples/marbles/{file}");
        project.write(file, project.read_text(file).replace(old, new));
        project.run("replay examples/marbles/win.replay --headless").fails().says(&words);
    }
}

#[test]
fn release_1s_waves_pass() {
    let project = release_1_copy("examples/waves");
    let arguments = ["replay", "examples/waves/win.replay", "--headless", "--dump", "end.json"];
    run_command(example("waves").args(arguments).current_dir(project.root())).succeeds().says(&["tick 1600"]);
    assert_eq!(entity(&project.json("end.json"), "ship")["components"]["Battle"]["won"], true);
}

const ISLE: &str = "assets/lantern-isle/isle.scene.json";

/// Copies a folder of the repository, with those inside it, to the same place in a project.
fn copy_from_repository(project: &Project, folder: &str) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = format!("{folder}/{}", entry.unwrap().file_name().display());
        match std::fs::read(&path) {
            Ok(bytes) => project.write(&path, bytes),
            Err(_) => copy_from_repository(project, &path),
        }
    }
}

fn install_todays_isle(project: &Project) {
    copy_from_repository(project, "assets/lantern-isle");
    copy_from_repository(project, "scripts");
}

/// Lantern Isle as it was released. The fixture has only the files that have changed since.
fn release_1_isle() -> Project {
    let project = release_1_copy("lantern-isle");
    install_todays_isle(&project);
    for file in [ISLE, "assets/lantern-isle/hud.gui.json"] {
        let (_, name) = file.rsplit_once('/').unwrap();
        project.write(file, project.read(&format!("lantern-isle/{name}")));
    }
    for name in ["camera", "digger", "guard", "hero", "hint", "menu", "quest"] {
        project.write(&format!("scripts/{name}.rhai"), project.read(&format!("lantern-isle/{name}.rhai")));
    }
    project
}

#[test]
fn release_1s_lantern_isle_passes() {
    let project = release_1_isle();
    let replay = format!("replay lantern-isle/win.replay --level {ISLE} --headless --dump end.json");
    let result = project.run(&replay).succeeds();
    assert!(!result.stderr.contains("has changed"), "{}", result.stderr);
    assert_eq!(entity(&project.json("end.json"), "quest")["scripts"]["quest"]["won"], true);
}

#[test]
fn a_save_of_release_1s_lantern_isle_gets_todays_menu() {
    let project = release_1_isle().with("escape.json", r#"[{"tick": 260, "key": "escape", "value": 1}]"#);
    // Its first hint is showing, and the timer that hides it would call a function that has gone.
    project.run(&format!("run {ISLE} --headless --ticks 5 --save old.save")).succeeds();
    install_todays_isle(&project);

    let play = "run --load old.save --headless --ticks 260 --input escape.json --dump end.json";
    assert_eq!(project.run(play).succeeds().stderr, "");
    assert_eq!(project.json("end.json")["local"]["quest"]["menu"]["was_paused"], true);

    // Its one fox is player 0's, who is not on a dedicated server.
    let served = project.run("serve --load old.save --address 127.0.0.1:0 --ticks 10 --dump end.json").succeeds();
    assert!(!served.stderr.contains("warning"), "{}", served.stderr);
    assert!(entities(&project.json("end.json")).iter().all(|entity| entity["tag"] != "Player"));
}

/// Stands for a solver that rounds otherwise: it pushes the falling crate by `error` m/s in each of its first ticks.
fn with_solver_error(error: f32) -> Game {
    Game::new().system(move |sim| {
        let falling = sim.find("crate").unwrap();
        if sim.time.tick < 10 {
            sim.set_velocity(falling, sim.velocity(falling) + Vec3::X * error);
        }
    })
}

#[test]
fn a_solver_that_differs_by_a_tenth_of_a_millimetre_passes_and_one_that_differs_by_ten_fails() {
    let project = Project::playable();
    let recording = record(&project, &with_solver_error(0.0), 30);
    let exact = recording.replay(&with_solver_error(0.0)).unwrap();

    // Ten pushes add 10 times the error to the speed, for a little under half a second.
    let close = recording.replay(&with_solver_error(0.000_02)).unwrap();
    assert_ne!(close.sim().hash(), exact.sim().hash());
    let failure = recording.replay(&with_solver_error(0.002)).unwrap_err();
    assert_says(failure, &["tick 30", "entity \"Crate\"", "Transform.position", "simulation revision 1"]);
}

/// A game whose float grows by `step` a tick. At one tick a second, it has a keyframe every 30 ticks.
fn drifting(step: f32) -> Game {
    Game::new().tick_rate(1).resource::<f32>("Drift").system(move |sim| *sim.resource_mut::<f32>() += step)
}

#[test]
fn a_small_difference_does_not_add_up_from_one_keyframe_to_the_next() {
    let project = Project::new();
    let recording = record(&project, &drifting(0.0), 100);
    assert_says(recording.replay(&drifting(0.000_04)).unwrap_err(), &["tick 30", "Drift: 0.0 != 0.001"]);

    // 0.6 mm in each 30 ticks, and so 0.2 in the last 10.
    let game = drifting(0.000_02);
    let ends_as_replayed = |recording: &Recording| {
        assert!((recording.replay(&game).unwrap().sim().resource::<f32>() - 0.000_2).abs() < 1e-6);
    };
    ends_as_replayed(&recording);
    let file = project.path("game.replay");
    assert_eq!(game.clone().run_with(["replay", file.to_str().unwrap(), "--update"]), ExitCode::SUCCESS);
    let updated = Recording::open(&file).unwrap();
    ends_as_replayed(&updated);
    assert_eq!(updated.ticks(), 100);
    assert_says(updated.replay(&drifting(0.0)).unwrap_err(), &["diverged at tick 0"]);
}

#[test]
fn entities_are_matched_by_name_whatever_their_handles() {
    let game = |order: [&'static str; 2], target: &'static str| {
        Game::new().component::<Entity>("Target").on_start(move |sim| {
            for name in order {
                sim.spawn(name, ());
            }
            let (cat, target) = (sim.find("cat").unwrap(), sim.find(target).unwrap());
            sim.world.insert_one(cat, target).unwrap();
        })
    };
    let recording = record(&Project::new(), &game(["cat", "mouse"], "mouse"), 5);
    recording.replay(&game(["mouse", "cat"], "mouse")).unwrap();
    let failure = recording.replay(&game(["mouse", "cat"], "cat")).unwrap_err();
    assert_says(failure, &["tick 0", r#"entity "cat", Target: "mouse" != "cat""#]);
    assert_says(recording.replay(&game(["cat", "dog"], "dog")).unwrap_err(), &[r#""mouse", exists: true != false"#]);
}

#[test]
fn a_block_in_another_place_is_named() {
    let script = "fn on_update(dt) { set_block(vec3(9, 0, 0), 10); }";
    let project = Project::playable().with("hero.rhai", script);
    project.dump(RECORD);
    backdate(&project, Hashes::Other);
    project.write("hero.rhai", script.replace('9', "8"));
    project.run("replay game.replay --headless").fails().says(&["block at 9 0 0"]);
}

#[test]
fn a_changed_script_fails_unless_it_does_the_same_whatever_the_hashes() {
    for hashes in [Hashes::Same, Hashes::Other] {
        let project = Project::playable();
        project.dump(RECORD);
        backdate(&project, hashes);
        project.write("hero.rhai", format!("// The hero.\n{HERO}"));
        project.run("replay game.replay --headless").succeeds().says(&["hero.rhai has changed"]);
        project.write("hero.rhai", HERO.replace("jumps += 1", "jumps += 3"));
        project.run("replay game.replay --headless").fails().says(&["tick 150", "Hero", "hero.jumps: 2 != 6"]);
    }
}

#[test]
fn a_change_that_is_over_by_the_next_keyframe_fails_at_its_tick() {
    let script = "fn on_update(dt) { this.is_open = tick() >= 40 && tick() < 80; }";
    let project = Project::playable().with("hero.rhai", script);
    project.dump(RECORD);
    backdate(&project, Hashes::Same);
    project.write("hero.rhai", script.replace("80", "90"));
    project.run("replay game.replay --headless").fails().says(&["at tick 80", "again from tick 90"]);
}

#[test]
fn ticks_with_other_hashes_and_no_keyframe_after_them_confirm_nothing() {
    let project = Project::playable();
    project.dump(RECORD);
    // As a crash would leave it: with no last keyframe and no end.
    let whole = project.read("game.replay");
    let blocks = recording_blocks(&whole);
    project.write("game.replay", recording_of(blocks[..blocks.len() - 2].iter().map(|block| block.to_vec())));

    backdate(&project, Hashes::Same);
    project.run("replay game.replay --headless").succeeds().says(&["cut short", "every hash matches"]);
    project.write("hero.rhai", HERO.replace("jumps += 1", "jumps += 3"));
    project.run("replay game.replay --headless").fails().says(&["from tick 30", "no later keyframe"]);
    project.write("hero.rhai", HERO);
    backdate(&project, Hashes::Other);
    project.run("replay game.replay --headless").fails().says(&["no later keyframe"]);
}

#[test]
fn an_update_refuses_a_game_that_does_otherwise_unless_it_is_unchecked() {
    for is_backdated in [false, true] {
        let project = Project::playable();
        project.dump(RECORD);
        if is_backdated {
            backdate(&project, Hashes::Other);
        }
        let before = project.read("game.replay");
        project.write("hero.rhai", HERO.replace("jumps += 1", "jumps += 3"));
        project.run("replay game.replay --update").fails().says(&["hero.jumps: 2 != 6", "left as it was"]);
        assert_eq!(project.read("game.replay"), before);

        // The result is what recording the changed game would have given.
        project.run("replay game.replay --update --unchecked").succeeds();
        project.dump(&RECORD.replace("game.replay", "fresh.replay"));
        project.run("diff game.replay fresh.replay").succeeds();
        let replay = project.run("replay game.replay --headless").succeeds().says(&["jump 6 at 100"]);
        assert!(!replay.stderr.contains("warning"), "{}", replay.stderr);
    }
}
