//! Saving and loading a game.

use serde::{Deserialize, Serialize};
use tickstone_data::{Envelope, Value};
use tickstone_sim::{Registry, Rng, Sim};

use crate::{Health, Log, plain_game};

const SAVE: Envelope = Envelope { magic: *b"TESTSAVE", version: 1, noun: "save" };

fn populated() -> Sim {
    let mut sim = plain_game();
    let entities: Vec<_> = (0..10).map(|points| sim.spawn("unit", (Health { points },))).collect();
    sim.set_parent(entities[1], Some(entities[0])).unwrap();
    for index in [2, 5, 7] {
        sim.world.despawn(entities[index]).unwrap();
    }
    sim
}

#[test]
fn a_loaded_game_hands_out_the_same_ids_and_dead_handles_stay_dead() {
    let (mut original, mut loaded) = (populated(), plain_game());
    let dead = original.world.spawn(());
    original.world.despawn(dead).unwrap();
    loaded.load(&SAVE.open(&SAVE.seal(&original.save().unwrap()).unwrap()).unwrap()).unwrap();
    for _ in 0..5 {
        assert_eq!(original.world.spawn(()), loaded.world.spawn(()));
    }
    assert!(!loaded.world.contains(dead));
}

#[test]
fn a_save_loads_after_a_component_gains_a_defaulted_field() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Armoured {
        #[serde(default)]
        armour: u8,
        points: i32,
    }
    let mut registry = Registry::new();
    registry.begin_game().component::<Armoured>("Health").resource::<Log>("Log").resource::<u32>("Added");
    let mut later = Sim::new(registry, 0);
    later.load(&populated().save().unwrap()).unwrap();
    let total: i32 =
        later.world.query_mut::<&Armoured>().into_iter().map(|unit| unit.points + i32::from(unit.armour)).sum();
    assert_eq!(total, 45 - 2 - 5 - 7);
}

#[test]
fn every_truncation_and_every_altered_byte_is_refused() {
    let bytes = SAVE.seal(&populated().save().unwrap()).unwrap();
    for index in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[index] ^= 0x10;
        assert!(SAVE.open(&bytes[..index]).is_err() && SAVE.open(&altered).is_err(), "byte {index}");
    }
}

#[test]
fn a_mutated_state_is_refused_without_a_change_or_loads_and_runs() {
    let (original, mut rng) = (populated().save().unwrap().to_bytes(), Rng::new(2));
    let (mut sim, mut refusals) = (plain_game(), 0);
    for _ in 0..600 {
        let mut bytes = original.clone();
        let index = bytes.len() - 1 - rng.below(bytes.len() as u64 / 2) as usize;
        bytes[index] ^= 1 << rng.below(8);
        let Ok(saved) = Value::from_bytes(&bytes) else { continue };
        let before = sim.hash();
        if sim.load(&saved).is_err() {
            refusals += 1;
            assert_eq!(sim.hash(), before);
        }
        if let Some(unit) = sim.find("unit") {
            sim.destroy(unit);
        }
        sim.step(&[]);
    }
    assert!(refusals > 20);
}
