//! The bundled game, played as a whole.

mod bot;
#[path = "../../src/bin/tickstone/lantern_isle/mod.rs"]
mod isle;
mod monkey;
mod together;

use tickstone::Identity;
use tickstone::prelude::*;
use tickstone::ui::Control;

use crate::heap;
use crate::support::{Project, entity, press_keys, run_command};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const RECORDING: &str = "assets/lantern-isle/win.replay";

fn hero_position(session: &Session) -> Vec3 {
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
    let project = Project::new();
    let mut session = isle::game().start().unwrap();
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
#[cfg(all(feature = "window", target_os = "linux"))]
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
    run_command(project.command("check assets/lantern-isle scripts").current_dir(ROOT)).succeeds();
    project.run("verify --ticks 12 --rollback 2 --input walk.json").succeeds();
}

#[test]
fn at_least_200_lanterns_are_lit() {
    let session = isle::game().start().unwrap();
    let mut lights = session.sim().world.query::<(&Identity, &Light)>();
    let lanterns = lights.iter().filter(|(identity, _)| &**identity.name() == "Lantern");
    assert!(lanterns.count() >= 200);
}

#[test]
fn a_sound_to_the_left_is_louder_on_the_left_of_the_wav() {
    const LEFT: usize = 0;
    const RIGHT: usize = 1;
    let sea = std::fs::read(format!("{ROOT}/assets/lantern-isle/sounds/sea.wav")).unwrap();
    let project = Project::new().with("sea.wav", sea);
    for (x, near, far) in [(-5, LEFT, RIGHT), (5, RIGHT, LEFT)] {
        let level = serde_json::json!({"version": 5, "entities": [
            {"id": "ears", "name": "Ears", "camera": {"type": "PERSP"}, "components": []},
            {"id": "surf", "name": "Surf", "transform": {"position": [x, 0, -2]},
             "components": [{"type": "AUDIO", "file": "sea.wav", "autoPlay": true}]}]});
        project.write("main.scene.json", level.to_string());
        project.run("run main.scene.json --headless --ticks 30 --wav out.wav").succeeds();

        let mut energy = [0.0; 2];
        let wav = hound::WavReader::open(project.path("out.wav")).unwrap();
        assert_eq!(wav.spec().channels, 2);
        assert_eq!(wav.duration(), wav.spec().sample_rate / 2);
        for (index, sample) in wav.into_samples::<i16>().enumerate() {
            let sample = f64::from(sample.unwrap());
            energy[index % 2] += sample * sample;
        }
        assert!(energy[near] > 4.0 * energy[far] && energy[far] > 0.0, "{energy:?} from x = {x}");
    }
}

#[test]
fn thirty_seconds_can_be_rewound_within_256_mib() {
    let before = heap::on_this_thread();
    let mut session = isle::game().start().unwrap();
    session.keep_history().unwrap();
    session.run(10).unwrap();
    let hash = session.sim().hash();

    // Run in a circle for 30 seconds, digging.
    session.queue(Command::input("Move", [0.0, 1.0]));
    session.queue(Command::input("Look", [0.6, 0.0]));
    for _ in 0..30 {
        session.run(58).unwrap();
        tap(&mut session, "Dig");
    }

    // Go back tick by tick, as the rewind key does, and then five seconds at a time.
    let mut ticks: Vec<u64> = (1780..1810).rev().collect();
    ticks.extend([1510, 1210, 910, 610, 310, 10]);
    let mut peak_bytes = 0;
    for tick in ticks {
        session.seek(tick).unwrap();
        peak_bytes = peak_bytes.max(heap::on_this_thread() - before);
    }
    assert_eq!(session.sim().time.tick, 10);
    assert_eq!(session.sim().hash(), hash);
    println!("the game and its history took {} MiB", peak_bytes >> 20);
    assert!(peak_bytes < 256 << 20);
}

/// The game as it is played, with the player's folder in `project`.
fn launch(project: &Project) -> Session {
    let mut session = isle::game().user_folder(project.root()).start().unwrap();
    session.keep_settings();
    session.run(3).unwrap();
    session
}

fn shown(session: &mut Session, control: &str) -> Control {
    session.local().ui().control(control).unwrap().clone()
}

#[test]
fn the_pause_menu_stops_the_game_and_saves_and_loads_it() {
    let project = Project::new();
    let mut session = launch(&project);
    session.queue(Command::input("Move", [0.0, 1.0]));
    session.run(20).unwrap();
    press_keys(&mut session, "escape");
    let paused_at = hero_position(&session);
    session.run(20).unwrap();
    assert_eq!(hero_position(&session), paused_at);

    // The buttons are Resume, Save, Load and Quit, and the first has the focus.
    press_keys(&mut session, "tab tab enter");
    assert!(shown(&mut session, "Status").text.starts_with("Could not load"));
    press_keys(&mut session, "arrowup enter");
    assert_eq!(shown(&mut session, "Status").text, "Saved");
    press_keys(&mut session, "arrowup enter");
    assert!(!shown(&mut session, "Menu").visible);
    session.run(20).unwrap();
    assert!(hero_position(&session).z < paused_at.z - 1.0);

    let mut session = launch(&project);
    press_keys(&mut session, "escape tab tab enter");
    assert!(hero_position(&session).distance(paused_at) < 0.5);
    assert!(!session.sim().time.paused && !shown(&mut session, "Menu").visible);
    assert_eq!(session.take_output(), []);
}

#[test]
fn the_menus_options_are_there_at_the_next_launch_until_the_defaults_are_chosen() {
    let project = Project::new();
    let mut session = launch(&project);
    let to_volume = "escape tab tab tab tab";
    press_keys(&mut session, &format!("{to_volume} arrowleft arrowleft tab arrowright tab tab enter"));
    // Escape leaves a list, or a wait for a key, and not the menu.
    press_keys(&mut session, "tab enter escape enter arrowdown enter tab enter escape enter f");
    assert_eq!(session.take_output(), []);
    drop(session);

    let mut session = launch(&project);
    press_keys(&mut session, to_volume);
    let values =
        |session: &mut Session| ["Volume", "Music", "Full screen", "Quality"].map(|name| shown(session, name).value);
    assert_eq!(values(&mut session), [0.8, 1.2, 1.0, 1.0]);
    assert_eq!(shown(&mut session, "Jump").text, "F");

    press_keys(&mut session, &format!("{}enter", "tab ".repeat(9)));
    assert_eq!(values(&mut session), [1.0, 1.0, 0.0, 0.0]);
    assert_eq!(shown(&mut session, "Jump").text, "Space");
    drop(session);
    assert_eq!(project.json("settings.json"), serde_json::json!({}));
}

#[test]
fn advice_names_the_players_own_keys() {
    let project = Project::new().with("settings.json", r#"{"bindings.Pause": "m"}"#);
    let advice = shown(&mut launch(&project), "Advice");
    assert!(advice.visible);
    assert_eq!(advice.text, "W/A/S/D walks, the mouse looks about, and M opens the menu.");
}

/// `cargo bench --bench soak` goes on for 200,000 ticks, and watches memory.
#[test]
fn random_play_survives_rollbacks_saves_and_scene_changes() {
    let mut monkey = monkey::Monkey::new(isle::game().start().unwrap());
    monkey.play(700).unwrap();
    let counts = &monkey.counts;
    assert!(counts.rollbacks > 0 && counts.loads > 0 && counts.scene_changes > 0, "{counts:?}");
}
