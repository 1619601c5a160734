//! The files in `tests/fixtures` open, and mean what they meant, in every version of the engine.
//!
//! Each expected value is worked out from the level, its scripts and [`play_through`]. None is a hash.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use tickstone::prelude::*;
use tickstone::ui::{Activation, ControlId};
use tickstone::voxel::Voxels;
use tickstone::{Migration, Output};
use tickstone_script::{IntoVal, Scripts, edit_field_command, source_command};
use tickstone_sim::Control;

use crate::support::{Project, assert_says, recording_blocks, recording_of, seal, unseal};

/// The scene is reloaded at once, and starts again on this tick.
const SCENE_STARTS: u64 = 3;
const LAST_TICK: u64 = 120;
const GRAVITY: f32 = 5.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Purse {
    coins: u32,
    items: Vec<String>,
    mood: Mood,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Mood {
    Calm,
    Angry { at: Entity },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Ledger {
    /// By tick.
    gifts: BTreeMap<u64, u32>,
    seal: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Gift(u32);

fn bank_gifts(sim: &mut Sim) {
    for Gift(coins) in sim.events() {
        sim.resources.get_mut::<Ledger>().gifts.insert(sim.time.tick, coins);
    }
}

/// Too late in its tick to be banked, so that the save has an event waiting.
fn post_last_gift(sim: &mut Sim) {
    if sim.time.tick == LAST_TICK - 1 {
        sim.emit(Gift(100));
    }
}

fn game() -> Game {
    Game::new()
        .component::<Purse>("Purse")
        .resource::<Ledger>("Ledger")
        .event::<Gift>("Gift")
        .migrate(Migration::rename("Wallet", "Purse"))
        .command("give", |sim, coins| {
            sim.emit(Gift(coins.to()?));
            Ok(())
        })
        .system(bank_gifts)
        .system_in(Stage::Late, post_last_gift)
}

/// A folder for each format version, oldest first.
fn versions() -> Vec<PathBuf> {
    let folders = (1..).map(|version| PathBuf::from(format!("tests/fixtures/v{version}")));
    let found: Vec<_> = folders.take_while(|folder| folder.is_dir()).collect();
    assert!(!found.is_empty());
    found
}

/// A command of every kind that a journal holds.
fn commands(sim: &Sim, folder: &Path) -> Vec<Command> {
    let find = |id| sim.find(id).unwrap();
    let text = |file| std::fs::read_to_string(folder.join(file)).unwrap();
    let control = |name| ControlId::find(sim, None, name).unwrap();
    match sim.time.tick {
        0 => vec![Command::custom("scene.reload", text("main.scene.json").replace("\"range\": 12", "\"range\": 16"))],
        1..SCENE_STARTS => vec![Command::custom("scene.progress", Value::map([("progress", 0.5.into())]))],
        11..15 => {
            let fields = sim.resource::<Scripts>().fields(Some(find("director")), "director").unwrap();
            vec![Command::custom("assembly.waits", fields.get("parcel").unwrap().to::<Entity>())]
        }
        20 => vec![Command::input("Move", [1.0, 0.0])],
        25 => vec![Activation::Click(control("Play")).into(), Activation::Click(control("Hints")).into()],
        26 => vec![Activation::Slide(control("Volume"), 0.5).into(), Activation::Nudge(control("Volume"), -1).into()],
        27 => vec![Activation::Click3d(find("bell")).into()],
        30 => {
            let purse = Purse { coins: 12, ..sim.get(find("hero")).unwrap() };
            vec![
                Command::edit_component(find("hero"), "Purse", Value::of(&purse).unwrap()),
                Command::edit_resource(
                    "Ledger",
                    Value::of(&Ledger { seal: Some(u64::MAX), gifts: [].into() }).unwrap(),
                ),
                Command::edit_row(find("sign"), 0, Value::map([("text", "Open".into())])),
                edit_field_command(Some(find("director")), "director", "edited", &5_i64.into_val()),
                Command::custom("give", 3),
            ]
        }
        36 => vec![sim.input.answer_rebinding(&Control::key("j")).unwrap()],
        40 => vec![source_command(sim, "scripts/counter.rhai", &text("scripts/counter.rhai").replace("+= 1", "+= 10"))],
        80 => vec![Command::input("Move", [0.0, 0.0])],
        110 => vec![Command::input("Sprint", [1.0, 0.0])],
        _ => Vec::new(),
    }
}

fn play_to(session: &mut Session, folder: &Path, end: u64) -> Result<(), Diagnostic> {
    for _ in session.sim().time.tick..end {
        for command in commands(session.sim(), folder) {
            session.queue(command);
        }
        session.run(1)?;
    }
    Ok(())
}

/// Plays the level in `folder` with a load and a rewind on the way, and writes `game.replay` and `game.save` in `out`.
fn play_through(folder: &Path, out: &Path) -> Result<Session, Diagnostic> {
    let scratch = Project::new();
    let mut session = Session::start(&game(), &Launch::level(folder).with_seed(7))?;
    session.keep_history()?;
    session.record(out.join("game.replay"))?;
    play_to(&mut session, folder, 5)?;
    session.save(scratch.path("early.save"))?;
    session.load(scratch.path("early.save"))?;
    play_to(&mut session, folder, 50)?;
    session.queue(Command::custom("give", 999));
    play_to(&mut session, folder, 70)?;
    session.seek(45)?;
    play_to(&mut session, folder, LAST_TICK)?;
    session.finish_recording()?;
    session.save(out.join("game.save"))?;
    Ok(session)
}

fn load(file: &Path, level: &Path) -> Result<Session, Diagnostic> {
    Session::start(&game(), &Launch::level(level).with_save(file))
}

#[track_caller]
fn assert_at(sim: &Sim, id: &str, expected: [f32; 3], within: f32) {
    let position = sim.world_position(sim.find(id).unwrap());
    assert!(position.distance(expected.into()) <= within, "{id} is at {position}, not {expected:?}");
}

/// Where the bodies are, when the scene has run for `seconds`.
fn assert_bodies(sim: &Sim, seconds: f32) {
    let find = |id| sim.find(id).unwrap();
    let fallen = GRAVITY * seconds * seconds / 2.0;
    assert_at(sim, "ball", [10.0, 100.0 - fallen, -10.0], 0.15);
    assert!((sim.velocity(find("ball")).y + GRAVITY * seconds).abs() < 0.1);
    assert_at(sim, "ghost", [15.0, 12.0 - fallen, -10.0], 0.15);
    assert_at(sim, "crate", [-10.0, 3.5, -10.0], 0.05);
    assert_at(sim, "boulder", [91.0, 1.0, -10.0], 0.05);
    assert_at(sim, "fan", [10.0, 5.0, 10.0], 0.05);
    assert!((sim.angular_velocity(find("fan")).y - PI / 2.0).abs() < 0.05);
    assert!((sim.world_position(find("bob")).distance(vec3(0.0, 8.0, -15.0)) - 2.0).abs() < 0.05);
    assert!(sim.is_grounded(find("hero")));
}

/// The game is as [`play_through`] leaves it, and has the future that follows.
fn assert_played_through(mut session: Session) {
    let sim = session.sim();
    let seconds = (LAST_TICK - SCENE_STARTS) as f32 / 60.0;
    let find = |id| sim.find(id).unwrap();
    assert_eq!((sim.time.tick, sim.input.pressed("Sprint")), (LAST_TICK, true));
    assert_bodies(sim, seconds);
    // A second at 3 m/s, with the hat and the camera in tow.
    assert_at(sim, "hero", [3.0, 0.9, 0.0], 0.1);
    assert_at(sim, "hat", [3.0, 1.9, 0.0], 0.1);
    assert_at(sim, "camera", [3.0, 4.0, 9.0], 0.1);
    // The clip rises a metre a second.
    assert_at(sim, "Bone", [-5.0, seconds, -5.0], 0.05);
    let purse =
        Purse { coins: 12, items: vec!["key".into(), "map".into()], mood: Mood::Angry { at: find("director") } };
    assert_eq!((sim.get(find("hero")), &*sim.tag(find("hero"))), (Some(purse), "Player"));
    assert_says(sim.resource_value("Caption").unwrap(), &["Find the key"]);
    assert_eq!(sim.resource_value("SceneSettings").unwrap().get("fog").unwrap().get("end"), Some(&80.0.into()));

    let is_problem = |output: &Output| matches!(output, Output::Diagnostic(it) if !it.message().contains("revision"));
    assert_eq!(session.take_output().into_iter().find(is_problem), None);
    session.run_with_input(61, &InputList::default().with(LAST_TICK + 60, "Report", [1.0, 0.0])).unwrap();
    assert_bodies(session.sim(), seconds + 61.0 / 60.0);
    let ledger = Ledger { gifts: [(30, 3), (LAST_TICK, 100)].into(), seal: Some(u64::MAX) };
    assert_eq!(*session.sim().resource::<Ledger>(), ledger);
    let report = [
        "declared Hero 3.0 Angry 5",
        "plain 9007199254740993 2.0 true déjà vu é true",
        "types true char ring",
        "shapes true true true true",
        "nested 2.5 hero 0 false 4",
        // The timers are due at ticks 105 and 150.
        r#"heard ["Play", "rung", "entered", "again", "once", "again"]"#,
        // 1 in each tick from 20, and 10 in each from 40.
        "counted 1420",
        "barrels 3 true 4",
        "blocks 0 18 7 9 7",
        "menu 42 true 0.375 Open",
        "sound true 0.25",
        "look 16.0 0.75 false Resting",
        "jump j",
    ];
    assert_eq!(session.take_output(), report.map(|line| Output::Print(line.into())));
}

/// The ticks before the load, and then the rest.
fn assert_replays(recording: &Recording) {
    assert_eq!(recording.ticks(), LAST_TICK);
    // Only a checked replay loads the level. The other starts from the first keyframe.
    let lines = ["the scene starts at 0", "loaded 0.5", "the scene starts at 3"];
    assert_replayed(recording.replay(&game()).unwrap(), &lines);
    assert_replayed(recording.replay_unchecked(&game()).unwrap(), &lines[1..]);
}

fn assert_replayed(mut session: Session, lines: &[&str]) {
    let printed = session.take_output().into_iter().filter(|output| matches!(output, Output::Print(_)));
    assert_eq!(printed.collect::<Vec<_>>(), lines.iter().map(|&it| Output::Print(it.into())).collect::<Vec<_>>());
    assert_played_through(session);
}

#[test]
fn every_save_opens_whole_and_goes_on() {
    for folder in versions() {
        assert_played_through(Session::start(&game(), &Launch::default().with_save(folder.join("game.save"))).unwrap());
    }
}

#[test]
fn every_recording_plays_its_commands_and_passes_its_checks() {
    for folder in versions() {
        assert_replays(&Recording::open(folder.join("game.replay")).unwrap());
    }
}

#[test]
fn every_recording_keeps_its_commands_its_load_and_its_reloads_through_an_update() {
    for folder in versions() {
        let project = Project::new().with("game.replay", std::fs::read(folder.join("game.replay")).unwrap());
        let file = project.path("game.replay");
        let arguments = ["replay", file.to_str().unwrap(), "--update", "--level", folder.to_str().unwrap()];
        assert_eq!(game().run_with(arguments), ExitCode::SUCCESS);

        let updated = Recording::open(&file).unwrap();
        assert_replays(&updated);
        let output = updated.replay(&game()).unwrap().take_output();
        assert!(!output.iter().any(|it| matches!(it, Output::Diagnostic(_))), "{output:?}");
        let bytes = project.read("game.replay");
        let chapters = recording_blocks(&bytes).into_iter().filter(|block| unseal(block).get("Chapter").is_some());
        assert_eq!(chapters.count(), 2);
    }
}

/// What an engine with another solver and other hashes would have written.
fn foreign(value: &Value) -> Value {
    let entry = |(key, value): (&std::sync::Arc<str>, &Value)| {
        let altered = match (&**key, value) {
            ("revision" | "first_hash", _) => 0.into(),
            ("hashes", Value::List(hashes)) => Value::list(vec![0; hashes.len()]),
            ("solver", _) => {
                Value::map([("version", "another".into()), ("checksum", 0.into()), ("bytes", Value::Null)])
            }
            _ => foreign(value),
        };
        (key.clone(), altered)
    };
    match value {
        Value::Map(map) => Value::map(map.iter().map(entry)),
        other => other.clone(),
    }
}

#[test]
fn files_from_another_solver_and_simulation_revision_mean_the_same() {
    for folder in versions() {
        let [save, replay] = ["game.save", "game.replay"].map(|file| std::fs::read(folder.join(file)).unwrap());
        assert_ne!(foreign(&unseal(&save)), unseal(&save));
        let project = Project::new().with("game.save", seal(&save, &foreign(&unseal(&save))));
        assert_played_through(load(&project.path("game.save"), &folder).unwrap());

        let blocks = recording_blocks(&replay).into_iter().map(|block| seal(block, &foreign(&unseal(block))));
        let recording = Recording::parse(folder.join("game.replay"), &recording_of(blocks)).unwrap();
        assert_replays(&recording);
        let embezzling = game().system(|sim| sim.resource_mut::<Ledger>().gifts.retain(|_, coins| *coins != 3));
        let failure = recording.replay(&embezzling).unwrap_err();
        assert_says(failure, &["simulation revision 0", "tick 120", "Ledger.gifts", "--unchecked"]);
    }
}

#[test]
fn every_level_opens_whole_and_plays() {
    for folder in versions() {
        let mut session = Session::start(&game(), &Launch::level(folder)).unwrap();
        session.run(120).unwrap();
        let sim = session.sim();
        assert_bodies(sim, 2.0);
        assert_at(sim, "Bone", [-5.0, 2.0, -5.0], 0.05);
        assert_at(sim, "Cask", [-5.0, 0.5, 5.0], 0.0);
        assert_eq!(sim.get::<Purse>(sim.find("hero").unwrap()).unwrap().coins, 7);
        assert_eq!(sim.resource::<Voxels>().get(ivec3(102, 13, 4)).kind(), 183);
        assert!(session.take_output().iter().all(|output| matches!(output, Output::Print(_))));
    }
}

#[test]
fn every_world_has_its_blocks_its_spawn_point_and_its_moving_object() {
    /// The file; some cells, with their type and state; the spawn point; the region; the object's x and z.
    type World = (&'static str, [([i32; 3], u16, u8); 3], [i32; 3], u8, [f32; 2]);
    // Each object goes a block a second along x.
    let worlds: [World; 3] = [
        (
            "keep.vwr",
            [([-10, 0, -10], 10, 0), ([-8, 0, -10], 25, 0), ([2, 13, 4], 183, 3)],
            [-8, 1, -10],
            2,
            [-4.0, -5.0],
        ),
        ("simple.txt", [([1, 0, 0], 10, 0), ([0, 0, 1], 25, 0), ([1, 0, 1], 0, 0)], [0, 0, 0], 3, [1.0, 1.0]),
        ("original.txt", [([1, 86, 0], 10, 0), ([2, 86, 0], 25, 0), ([1, 94, 0], 0, 0)], [1, 87, 0], 7, [4.0, 0.0]),
    ];
    for folder in versions() {
        for (file, blocks, spawn, region, [x, z]) in worlds {
            let mut session = Session::start(&Game::new(), &Launch::level(folder.join(file))).unwrap();
            session.run(60).unwrap();
            let (sim, voxels) = (session.sim(), session.sim().resource::<Voxels>());
            for (cell, kind, state) in blocks {
                let block = voxels.get(cell.into());
                assert_eq!((block.kind(), block.state()), (kind, state), "{file} at {cell:?}");
            }
            assert_eq!((voxels.info.spawn(), voxels.info.region()), (Some(spawn.into()), region), "{file}");
            let object = sim.world_position(sim.find("object-1").unwrap());
            assert!(vec2(object.x - x, object.z - z).length() < 0.05, "{file}: {object}");
        }
    }
}

#[test]
fn a_file_of_a_newer_format_is_refused_with_its_version() {
    let folder = versions().pop().unwrap();
    let with_version_99 = |file: &str, place: usize| {
        let mut bytes = std::fs::read(folder.join(file)).unwrap();
        bytes[place] = 99;
        bytes
    };
    let project = Project::new()
        .with("new.save", with_version_99("game.save", 8))
        .with("new.replay", with_version_99("game.replay", 24))
        .with("new.vwr", with_version_99("keep.vwr", 4))
        .with("new.scene.json", r#"{"version": 99, "things": {}}"#);
    for command in ["run --load new.save", "replay new.replay", "run new.vwr", "run new.scene.json"] {
        let file = command.rsplit(' ').next().unwrap();
        project.run(&format!("{command} --headless")).fails().says(&[file, "version", "99", "help:"]);
    }
}

/// The path to every named value.
fn add_fields(value: &Value, path: &str, fields: &mut BTreeSet<String>) {
    for item in value.as_list().unwrap_or_default() {
        add_fields(item, path, fields);
    }
    let Some(map) = value.as_map() else { return };
    for (key, item) in map {
        let path = format!("{path}/{key}");
        add_fields(item, &path, fields);
        fields.insert(path);
    }
}

/// Otherwise the last release would drop a part of such a save, where it should refuse it.
#[test]
fn a_save_holds_nothing_that_its_format_version_did_not() {
    let folder = versions().pop().unwrap();
    let project = Project::new();
    load(&folder.join("game.save"), &folder).unwrap().save(project.path("game.save")).unwrap();
    let [old, new] = [folder.join("game.save"), project.path("game.save")].map(|file| {
        let (bytes, mut fields) = (std::fs::read(file).unwrap(), BTreeSet::new());
        add_fields(&unseal(&bytes), "", &mut fields);
        fields.insert(format!("version {}", bytes[8]));
        fields
    });
    // What the GUIs' files held serves only a later patch. The game loads whole without it.
    let added: Vec<_> = new.difference(&old).filter(|field| !field.starts_with("/state/guiFiles")).collect();
    assert!(added.is_empty(), "{added:?} need a new format version and its fixtures: see docs/compatibility.md");
}

/// With `TICKSTONE_WRITE_FIXTURES` set, this also writes the save and the recording of the newest folder.
#[test]
fn the_play_through_covers_every_component_and_can_be_written_anew() {
    let folder = versions().pop().unwrap();
    let project = Project::new();
    let session = play_through(&folder, project.root()).unwrap();
    let sim = session.sim();
    let in_use: BTreeSet<_> = sim.world.iter().flat_map(|it| sim.components_of(it.entity())).map(|it| it.0).collect();
    let is_unused = |key: &std::sync::Arc<str>| {
        let name = key.trim_start_matches("tickstone.");
        !in_use.contains(name) && sim.resource_value(name).is_err()
    };
    // A component that is newer than the newest fixtures needs them only when it is released.
    let is_writing = std::env::var_os("TICKSTONE_WRITE_FIXTURES").is_some();
    let mut released = BTreeSet::new();
    if !is_writing {
        add_fields(&unseal(&std::fs::read(folder.join("game.save")).unwrap()), "", &mut released);
    }
    let is_required =
        |key: &std::sync::Arc<str>| is_writing || released.iter().any(|it| it.ends_with(&format!("/{key}")));
    let unused: Vec<_> = sim.state_keys().into_iter().filter(is_unused).filter(is_required).collect();
    assert!(unused.is_empty(), "no entity in {folder:?} has {unused:?}");
    assert_played_through(session);

    if is_writing {
        for file in ["game.save", "game.replay"].map(|file| folder.join(file)) {
            assert!(!file.exists(), "{file:?} is never replaced; a new format version has a new folder");
        }
        play_through(&folder, &folder).unwrap();
    }
}
