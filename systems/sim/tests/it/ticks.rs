//! The order of a tick, events, commands and random numbers.

use tickstone_data::Value;
use tickstone_sim::{Command, Rng, Sim, Stage};

use crate::{Log, diagnostics, game, log, plain_game};

#[test]
fn systems_run_by_stage_and_then_in_the_order_added_and_a_pause_skips_the_rules() {
    let mut sim = game(|registry| {
        for (stage, name) in [(Stage::Late, "c"), (Stage::Update, "a"), (Stage::Update, "b")] {
            registry.system(stage, name, move |sim| log(sim, name));
        }
        registry
    });
    sim.step(&[]);
    sim.time.paused = true;
    sim.step(&[]);
    assert_eq!(sim.resource::<Log>().0, ["a", "b", "c", "c"]);
}

#[test]
fn every_system_sees_an_event_exactly_once() {
    fn listen(sim: &mut Sim, name: &str) {
        for number in sim.events::<u8>() {
            log(sim, format!("{name} saw {number} at {}", sim.time.tick));
        }
    }
    let mut sim = game(|registry| {
        registry.event::<u8>("Number").system(Stage::Update, "before", |sim| listen(sim, "before"));
        registry.system(Stage::Update, "emitter", |sim| {
            if sim.time.tick == 0 {
                sim.emit(9_u8);
            }
            listen(sim, "emitter");
        });
        registry.system(Stage::Update, "after", |sim| listen(sim, "after"))
    });
    for _ in 0..4 {
        sim.step(&[]);
    }
    assert_eq!(sim.resource::<Log>().0, ["after saw 9 at 0", "before saw 9 at 1", "emitter saw 9 at 1"]);
}

#[test]
fn an_edit_command_writes_a_resource_and_an_unknown_command_is_an_error() {
    let mut sim = plain_game();
    sim.step(&[Command::edit_resource("Log", Value::list(["edited"])), Command::custom("edit resourse", Value::Null)]);
    assert_eq!(sim.resource::<Log>().0, ["edited"]);
    assert!(diagnostics(&sim).contains("did you mean \"edit resource\""));
}

#[test]
fn two_types_under_one_name_are_reported() {
    assert!(diagnostics(&game(|registry| registry.component::<u8>("Health"))).contains("\"Health\" is taken"));
    assert_eq!(diagnostics(&game(|registry| registry.component::<u8>("Player"))), "", "the engine's names are free");
}

#[test]
fn random_numbers_are_even_and_inside_their_range() {
    let (mut rng, mut tenths) = (Rng::new(3), [0; 10]);
    for _ in 0..10_000 {
        tenths[(rng.float() * 10.0) as usize] += 1;
    }
    assert!(tenths.iter().all(|count| (880..1120).contains(count)), "{tenths:?}");
}
