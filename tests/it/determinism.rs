//! The scenes of `benches/scenes` end with their golden hashes, and really do the work that they are meant to cover.

#[path = "../../benches/scenes/mod.rs"]
mod scenes;

use tickstone::prelude::*;
use tickstone::script::Scripts;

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
