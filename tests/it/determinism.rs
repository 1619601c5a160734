//! The scenes of `benches/scenes` end with their golden hashes, having done what they are there to do.

#[path = "../../benches/scenes/mod.rs"]
mod scenes;

use tickstone::physics::SimPhysics;
use tickstone::prelude::*;
use tickstone::script::Scripts;

fn play(scene: &str) -> Session {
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

fn count(sim: &Sim, id: &str, field: &str) -> i64 {
    sim.resource::<Scripts>().fields(sim.find(id), id).unwrap().get(field).unwrap().to().unwrap()
}

#[test]
fn the_pile_has_its_golden_hash() {
    assert!(play("pile").sim().collisions().count() > 200);
}

#[test]
fn the_agents_have_their_golden_hash() {
    // Lives are spread evenly over ten seconds, so in two, 1000 * (e^0.2 - 1) = 221 end.
    assert!((1170..1270).contains(&count(play("agents").sim(), "hive", "born")));
}

#[test]
fn the_digging_has_its_golden_hash() {
    assert!(count(play("digging").sim(), "quarry", "dug") > 30);
}

#[test]
fn the_arena_has_its_golden_hash() {
    play("arena");
}
