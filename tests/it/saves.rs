//! Saves continue a game exactly, outlive changes to it, and are refused when damaged.

use tickstone::prelude::*;
use tickstone::{Migration, Rng};

use crate::support::{LEVEL, Project, assert_says, run_command};

#[test]
fn a_game_saved_in_mid_jump_continues_identically_in_a_new_process() {
    let project = Project::playable();
    let straight = project.dump("run main.scene.json --input input.json --ticks 150");
    project.dump("run main.scene.json --input input.json --ticks 40 --save half.save");
    assert_eq!(project.dump("run main.scene.json --input input.json --ticks 110 --load half.save"), straight);
    assert_eq!(project.dump("run --input input.json --ticks 110 --load half.save"), straight, "a save knows its level");
}

#[test]
fn saving_creates_the_folder_and_the_save_loads_from_another_working_folder() {
    let project = Project::playable();
    project.dump("run main.scene.json --ticks 5 --save new/folder/game.save");
    let mut load = Project::new().command("run --headless --ticks 5 --load");
    run_command(load.arg(project.path("new/folder/game.save")).current_dir(project.path("new"))).succeeds();
}

#[test]
fn a_damaged_save_is_refused_and_changes_nothing() {
    let project = Project::playable();
    let mut session = project.start_session();
    session.save(project.path("good.save")).unwrap();
    session.run(10).unwrap();
    let good = project.read("good.save");
    let before = session.sim().hash();

    let mut random = Rng::new(1);
    for attempt in 0..200 {
        let mut bytes = good.clone();
        let place = random.below(good.len() as u64) as usize;
        if attempt % 2 == 0 {
            bytes.truncate(place);
        } else {
            bytes[place] ^= 1 << random.below(8);
        }
        project.write("bad.save", bytes);
        assert_says(session.load(project.path("bad.save")).unwrap_err(), &["bad.save", "help:"]);
        assert_eq!(session.sim().hash(), before);
    }
    project.run("run --headless --load bad.save").fails().says(&["bad.save"]);
}

#[test]
fn a_save_loads_after_a_component_gains_a_defaulted_field() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Before {
        points: u32,
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct After {
        #[serde(default)]
        armour: u8,
        points: u32,
    }
    let project = Project::new();
    let old = Game::new().component::<Before>("Health").on_start(|sim| {
        sim.spawn("hero", (Before { points: 7 },));
    });
    old.start().unwrap().save(project.path("old.save")).unwrap();

    let mut session = Game::new().component::<After>("Health").start().unwrap();
    session.load(project.path("old.save")).unwrap();
    assert_eq!(session.sim().get(session.sim().find("hero").unwrap()), Some(After { armour: 0, points: 7 }));
    assert_says(Game::new().start().unwrap().load(project.path("old.save")).unwrap_err(), &["old.save", "Health"]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_leaves_the_old_save_whole() {
    let project = Project::playable();
    project.dump("run main.scene.json --ticks 5 --save game.save");
    let old = project.read("game.save");
    // The shell limits files to one block. With XFSZ ignored, a longer write fails instead of killing the program.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" run main.scene.json --headless --ticks 9 --save game.save";
    let mut command = std::process::Command::new("sh");
    run_command(command.args(["-c", script, env!("CARGO_BIN_EXE_tickstone")]).current_dir(project.root()))
        .fails()
        .says(&["game.save"]);
    assert_eq!(project.read("game.save"), old);
}

#[test]
fn diff_names_the_entity_and_the_field_on_which_two_saves_differ() {
    let project = Project::playable();
    project.dump("run main.scene.json --ticks 31 --input input.json --save a.save");
    project.dump("run main.scene.json --ticks 31 --input input.json --save b.save --seed 1");
    project.run("diff a.save a.save").succeeds().says(&["no differences"]);
    project.run("diff a.save b.save").fails().says(&["at tick 31", "Hero", "hero.luck"]);
    project.run("diff a.save hero.rhai").fails().says(&["hero.rhai", "not a Tickstone save"]);
}

fn spawn_entities(session: &mut Session, count: usize) -> Vec<Entity> {
    let mut spawned = Vec::new();
    for _ in 0..count {
        spawned.push(session.sim_mut().world.spawn((Transform::default(),)));
    }
    spawned
}

#[test]
fn after_a_load_new_entities_get_the_same_handles_and_dead_ones_stay_dead() {
    let project = Project::new();
    let mut first = Game::new().start().unwrap();
    let mut second = Game::new().start().unwrap();

    let ten = spawn_entities(&mut first, 10);
    let dead = [ten[7], ten[2], ten[4]];
    for entity in dead {
        first.sim_mut().destroy(entity);
    }
    first.run(1).unwrap();
    first.save(project.path("s.save")).unwrap();
    second.load(project.path("s.save")).unwrap();
    assert_eq!(spawn_entities(&mut first, 5), spawn_entities(&mut second, 5));
    assert!(dead.iter().all(|&entity| !second.sim().is_alive(entity)));
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Health {
    points: f32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Cursed {}

/// An old version of a game. It has two knights with hearts, of whom one is cursed, a count of lives, and a "Hit"
/// event that no system has seen yet.
fn first_version() -> Session {
    let game = Game::new().component::<u8>("Hearts").component::<Cursed>("Cursed").on_start(|sim| {
        for (name, hearts) in [("sound", 3), ("cursed", 1)] {
            let knight = sim.spawn(name, ());
            sim.attach(knight, "Hearts", Value::map([("value", hearts.into())])).unwrap();
        }
        sim.attach(sim.find("cursed").unwrap(), "Cursed", Value::Map(Default::default())).unwrap();
        *sim.resource_mut::<u16>() = 9;
        sim.emit(2_u8);
    });
    game.resource::<u16>("Lives").resource::<bool>("Cheats").event::<u8>("Hit").start().unwrap()
}

fn print_wounds(sim: &mut Sim) {
    for wound in sim.events::<Health>() {
        sim.print(wound.points.to_string());
    }
}

/// The same game, after every kind of change that needs a migration.
fn second_version() -> Game {
    let from_hearts = |hearts: u8| Health { points: f32::from(hearts) * 20.0 };
    Game::new()
        .component::<Health>("Health")
        .resource::<String>("Lives")
        .event::<Health>("Wound")
        .system(print_wounds)
        .migrate(Migration::rename("Hearts", "Health"))
        .migrate(Migration::convert("Health", from_hearts))
        .migrate(Migration::remove("Cursed"))
        .migrate(Migration::remove("Cheats"))
        .migrate(Migration::convert("Lives", |lives: u16| format!("{lives} left")))
        .migrate(Migration::rename("Hit", "Wound"))
        .migrate(Migration::convert("Wound", from_hearts))
}

#[test]
fn migrations_bring_an_old_save_and_its_recording_up_to_date_once() {
    let project = Project::new();
    let mut old = first_version();
    old.save(project.path("old.save")).unwrap();
    old.record(project.path("old.replay")).unwrap();
    old.finish_recording().unwrap();

    let load = |file| Session::start(&second_version(), &Launch::default().with_save(project.path(file))).unwrap();
    load("old.save").save(project.path("new.save")).unwrap();
    let replayed = Recording::open(project.path("old.replay")).unwrap().replay_unchecked(&second_version()).unwrap();
    for mut session in [load("old.save"), load("new.save"), replayed] {
        session.run(1).unwrap();
        assert_eq!(session.take_output(), [Output::Print("40".into())]);
        let sim = session.sim_mut();
        let uncursed = sim.find("sound").unwrap();
        let cursed = sim.find("cursed").unwrap();
        assert_eq!(sim.get(uncursed), Some(Health { points: 60.0 }));
        assert_eq!(sim.get(cursed), Some(Health { points: 20.0 }));
        assert_eq!(sim.resource::<String>(), "9 left");

        let attachments = sim.attachments(cursed);
        let kinds: Vec<&str> = attachments.rows().iter().map(|row| &*row.kind).collect();
        assert_eq!(kinds, ["Health"]);
    }
}

#[test]
fn a_save_from_a_newer_version_of_the_game_and_a_migration_that_does_not_fit_are_refused() {
    let project = Project::new();
    let mut old = first_version();
    second_version().start().unwrap().save(project.path("new.save")).unwrap();
    assert_says(old.load(project.path("new.save")).unwrap_err(), &["new.save", "newer version of the game"]);

    old.save(project.path("old.save")).unwrap();
    for wrong in [Migration::convert("Hearts", |text: String| text), Migration::rename("Hearts", "Cursed")] {
        let refusal = Game::new().migrate(wrong).start().unwrap().load(project.path("old.save")).unwrap_err();
        assert_says(refusal, &["old.save", "Migration::", "Hearts", "help:"]);
    }
}

#[test]
fn two_projects_played_by_one_program_have_save_slots_of_their_own() {
    let project = Project::new();
    for name in ["maze", "race"] {
        project.write(&format!("{name}/main.scene.json"), LEVEL);
        project.write(&format!("{name}/hero.rhai"), r#"fn on_update(dt) { save_game("auto"); }"#);
        project.run(&format!("run {name} --headless --ticks 1")).succeeds();
        assert!(project.path(&format!(".local/share/tickstone/{name}/auto.save")).exists());
    }
}

#[test]
fn a_save_made_in_pieces_while_the_game_goes_on_is_that_of_its_first_moment() {
    let project = Project::playable();
    let mut session = project.start_session();
    session.run(10).unwrap();
    let expected = session.sim().save().unwrap();
    let mut gradual = tickstone_sim::GradualSave::begin(session.sim()).unwrap();
    let saved = loop {
        session.step().unwrap();
        if let Some(saved) = gradual.step().unwrap() {
            break saved;
        }
    };
    assert!(session.sim().time.tick > 30 && saved == expected);
}
