//! The scenes of `benches/scenes` end with their golden hashes, and really do the work that they are meant to cover.
//! No result depends on the platform's maths.

#[path = "../../benches/scenes/mod.rs"]
mod scenes;

use tickstone::level::Animator;
use tickstone::prelude::*;
use tickstone::script::Scripts;

use crate::support::Project;

fn play_to_golden_hash(scene: &str) -> Session {
    let mut session = Session::start(&Game::new(), &Launch::level(scenes::level(scene))).unwrap();
    session.run(scenes::TICKS).unwrap();
    assert_eq!(session.take_output(), []);
    assert_eq!(
        format!("{:016x}", session.sim().hash()),
        scenes::golden(scene),
        "if the simulation was meant to change, run `cargo test --bench determinism -- update`"
    );
    session
}

/// A field of the script that has the same name as its entity.
fn script_field(sim: &Sim, id: &str, field: &str) -> i64 {
    let fields = sim.resource::<Scripts>().fields(sim.find(id), id).unwrap();
    fields.get(field).unwrap().to().unwrap()
}

#[test]
fn the_pile_has_its_golden_hash() {
    assert!(play_to_golden_hash("pile").sim().collisions().count() > 200);
}

#[test]
fn the_agents_have_their_golden_hash() {
    // Lifetimes are spread evenly over ten seconds, so in two seconds 1000 * (e^0.2 - 1) = 221 agents are replaced.
    let session = play_to_golden_hash("agents");
    assert!((1170..1270).contains(&script_field(session.sim(), "hive", "born")));
}

#[test]
fn the_digging_has_its_golden_hash() {
    let session = play_to_golden_hash("digging");
    assert!(script_field(session.sim(), "quarry", "dug") > 30);
}

#[test]
fn the_arena_has_its_golden_hash() {
    play_to_golden_hash("arena");
}

#[test]
fn the_shapes_have_their_golden_hash() {
    // All thirteen start in the air, three metres up or more, and the dome is half that high.
    let session = play_to_golden_hash("shapes");
    let sim = session.sim();
    for id in ["hull-0", "hull-7", "compound-0", "compound-3", "parts"] {
        let height = sim.world_position(sim.find(id).unwrap()).y;
        assert!((-0.1..2.9).contains(&height), "{id} has not landed: it is at {height}");
    }
}

#[test]
fn the_limits_have_their_golden_hash() {
    // A box to the right of its pivot swings clockwise, down to its lower limit, and one to the left up to its upper.
    let session = play_to_golden_hash("limits");
    let sim = session.sim();
    for (id, limit) in [("hinge-0", -5.0), ("hinge-1", 48.0), ("hinge-2", -33.0), ("hinge-3", 71.0)] {
        let rotation = sim.get::<Transform>(sim.find(id).unwrap()).unwrap().rotation;
        let degrees = rotation.to_scaled_axis().z.to_degrees();
        assert!((degrees - limit).abs() < 1.0, "{id} is at {degrees} degrees");
    }
}

#[test]
fn the_parade_has_its_golden_hash() {
    let session = play_to_golden_hash("parade");
    let sim = session.sim();
    let position = |id| sim.world_position(sim.find(id).unwrap());
    assert_eq!(sim.get::<Animator>(sim.find("guard").unwrap()).unwrap().state(), "Alarm");
    assert!(position("hero").distance(vec3(3.0, 0.0, 0.0)) > 4.0);
    assert!((position("offset") - position("hero")).distance(vec3(-5.0, 5.0, 6.0)) < 1e-3);
}

/// `f32::max` would give -0 in a debug build, and 0 in a release build.
#[test]
fn a_negative_zero_that_is_raised_to_zero_loses_its_sign() {
    let level = r#"{"version": 5, "glb": "slab.gltf", "entities": [
        {"id": "slab", "name": "Slab", "components": [{"type": "SCRIPT", "script": "slab"}]}]}"#;
    let script = r#"
        fn on_start() {
            this.entity.play_animation();
            this.entity.animation_time = -0.0;
            let zeros = [this.entity.animation_time, vec3(1, 0, 0).clamp_length(-0.0).x];
            print(`signs: ${zeros.map(|zero| sign(atan2(zero, -1)))}`);
        }"#;
    let project = Project::new().with_slab().with("main.scene.json", level).with("slab.rhai", script);
    project.run("run main.scene.json --headless --ticks 1").succeeds().says(&["signs: [1, 1]"]);
}

/// The whole of glibc's maths is in `libm.so`, so this also covers functions that no scene reaches.
#[test]
#[cfg(all(target_os = "linux", target_env = "gnu", not(target_feature = "crt-static")))]
fn the_program_does_not_link_the_platforms_maths() {
    let mut readelf = std::process::Command::new("readelf");
    let output = readelf.args(["--dynamic", env!("CARGO_BIN_EXE_tickstone")]).output().expect("binutils is installed");
    let libraries = String::from_utf8_lossy(&output.stdout);
    assert!(libraries.contains("[libc.so"), "{libraries}");
    assert!(
        !libraries.contains("[libm.so"),
        "define the function in systems/sim/src/maths.rs; `nm --dynamic` on the program names it"
    );
}
