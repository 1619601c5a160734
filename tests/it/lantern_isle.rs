//! The bundled game, played as a whole.

mod bot;
#[path = "../../src/lantern_isle/mod.rs"]
mod isle;
mod monkey;

use tickstone::Output;
use tickstone::level::Light;
use tickstone::prelude::*;
use tickstone::ui::{Activation, ControlId};

use crate::heap;
use crate::support::{Project, Ran, entity};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const RECORDING: &str = "assets/lantern-isle/win.replay";

fn hero(session: &Session) -> Vec3 {
    session.sim().world_position(session.sim().find("hero").unwrap())
}

fn tap(session: &mut Session, action: &str) {
    for value in [1.0, 0.0] {
        session.queue(Command::input(action, [value, 0.0]));
        session.run(1).unwrap();
    }
}

/// With `TICKSTONE_BLESS` set, this also replaces the bundled recording.
#[test]
fn a_winning_recording_replays_to_the_same_hashes_in_a_new_process() {
    let (project, mut session) = (Project::new(), isle::game().start().unwrap());
    session.record(project.path("win.replay")).unwrap();
    bot::win(&mut session);
    session.finish_recording().unwrap();
    assert_eq!(session.take_output(), [], "the game warns");

    let dump = project.dump("replay win.replay");
    assert_eq!(dump["hash"], format!("{:016x}", session.sim().hash()));
    assert_eq!(entity(&dump, "quest")["scripts"]["quest"]["won"], true);
    if std::env::var_os("TICKSTONE_BLESS").is_some() {
        std::fs::copy(project.path("win.replay"), format!("{ROOT}/{RECORDING}")).unwrap();
    }
}

#[test]
#[ignore = "needs OpenGL"]
#[cfg(feature = "window")]
fn with_no_display_the_program_checks_its_bundled_recording_and_saves_a_picture() {
    let project = Project::new();
    project.run("").succeeds().says(&["no display", "every hash matches", "tickstone.png"]);
    let picture = image::open(project.path("tickstone.png")).unwrap().into_rgb8();
    let lit = picture.pixels().filter(|pixel| pixel[0] > 200 && pixel[0] > pixel[2]).count();
    assert!((1000..picture.len() / 6).contains(&lit), "{lit} pixels are warm and bright");
}

#[test]
fn the_game_passes_check_and_verify() {
    let project = Project::new().with("walk.json", r#"[{"tick": 0, "action": "Move", "value": [0, 1]}]"#);
    Ran::of(project.command("check assets/lantern-isle scripts").current_dir(ROOT)).succeeds();
    project.run("verify --ticks 12 --rollback 2 --input walk.json").succeeds();
}

#[test]
fn at_least_200_lanterns_are_lit() {
    let session = isle::game().start().unwrap();
    let mut lamps = session.sim().world.query::<(&tickstone::Identity, &Light)>();
    assert!(lamps.iter().filter(|(identity, _)| &**identity.name() == "Lantern").count() >= 200);
}

#[test]
fn a_sound_to_the_left_is_louder_on_the_left_of_the_wav() {
    let project =
        Project::new().with("sea.wav", std::fs::read(format!("{ROOT}/assets/lantern-isle/sounds/sea.wav")).unwrap());
    for (x, near) in [(-5, 0), (5, 1)] {
        let level = serde_json::json!({"version": 5, "entities": [
            {"id": "ears", "name": "Ears", "camera": {"type": "PERSP"}, "components": []},
            {"id": "surf", "name": "Surf", "transform": {"position": [x, 0, -2]},
             "components": [{"type": "AUDIO", "file": "sea.wav", "autoPlay": true}]}]});
        project.write("main.scene.json", level.to_string());
        project.run("run main.scene.json --headless --ticks 30 --wav out.wav").succeeds();

        let mut energy = [0.0; 2];
        let wav = hound::WavReader::open(project.path("out.wav")).unwrap();
        assert_eq!((wav.spec().channels, wav.duration()), (2, wav.spec().sample_rate / 2));
        for (index, sample) in wav.into_samples::<i16>().map(|sample| f64::from(sample.unwrap())).enumerate() {
            energy[index % 2] += sample * sample;
        }
        assert!(energy[near] > 4.0 * energy[1 - near] && energy[1 - near] > 0.0, "{energy:?} from x = {x}");
    }
}

#[test]
fn thirty_seconds_can_be_rewound_within_256_mib() {
    let before = heap::on_this_thread();
    let mut session = isle::game().start().unwrap();
    session.keep_history().unwrap();
    session.run(10).unwrap();
    let hash = session.sim().hash();
    // Runs in a circle, digging.
    [("Move", [0.0, 1.0]), ("Look", [0.6, 0.0])]
        .into_iter()
        .for_each(|(name, value)| session.queue(Command::input(name, value)));
    for _ in 0..30 {
        session.run(58).unwrap();
        tap(&mut session, "Dig");
    }
    let mut most = 0;
    // As the key does at first, and then in strides.
    for tick in (1780..1810).rev().chain((0..6).rev().map(|stride| 10 + 300 * stride)) {
        session.seek(tick).unwrap();
        most = most.max(heap::on_this_thread() - before);
    }
    assert_eq!((session.sim().time.tick, session.sim().hash()), (10, hash));
    println!("the game and its history took {} MiB", most >> 20);
    assert!(most < 256 << 20);
}

#[test]
fn the_pause_menu_stops_the_game_and_saves_and_loads_it() {
    let (project, mut session) = (Project::new(), isle::game().start().unwrap());
    // The request is taken from the `Sim`, or the session would use the real user's folder of saves.
    let click = |session: &mut Session, button: &str| {
        let sim = session.sim_mut();
        sim.step(&[Activation::Click(ControlId::find(sim, None, button).unwrap()).into()]);
        sim.take_output()
    };
    session.queue(Command::input("Move", [0.0, 1.0]));
    session.run(20).unwrap();
    assert_eq!(click(&mut session, "Save"), [], "the menu is shut");

    tap(&mut session, "Pause");
    let paused_at = hero(&session);
    session.run(20).unwrap();
    assert_eq!((hero(&session), session.sim().control("Menu").unwrap().visible), (paused_at, true));
    assert_eq!(click(&mut session, "Save"), [Output::Save("lantern-isle".into())]);
    session.save(project.path("slot")).unwrap();

    session.run(20).unwrap();
    assert!(hero(&session).z < paused_at.z - 1.0);
    tap(&mut session, "Pause");
    assert_eq!(click(&mut session, "Load"), [Output::Load("lantern-isle".into())]);
    session.load(project.path("slot")).unwrap();
    assert_eq!((hero(&session), session.sim().time.paused), (paused_at, false));
}

/// `cargo bench --bench soak` goes on for 200,000 ticks, and watches memory.
#[test]
fn random_play_survives_rollbacks_saves_and_scene_changes() {
    let mut monkey = monkey::Monkey::new(isle::game().start().unwrap());
    monkey.play(700).unwrap();
    assert!(monkey.deeds.rollbacks > 0 && monkey.deeds.loads > 0 && monkey.deeds.scenes > 0, "{:?}", monkey.deeds);
}
