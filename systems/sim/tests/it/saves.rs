use serde::{Deserialize, Serialize};
use tickstone_data::{Envelope, Value, write_atomically};
use tickstone_sim::{Registry, Rng, Sim};

use crate::{Health, Log, game};

const SAVE: Envelope = Envelope { magic: *b"TESTSAVE", version: 1, noun: "save" };

fn populated() -> Sim {
    let mut sim = game(|_| {});
    let entities: Vec<_> = (0..10).map(|points| sim.spawn("unit", (Health { points },))).collect();
    sim.set_parent(entities[1], Some(entities[0])).unwrap();
    [2, 5, 7].into_iter().for_each(|index| sim.world.despawn(entities[index]).unwrap());
    sim
}

#[test]
fn a_loaded_game_hands_out_the_same_ids_and_dead_handles_stay_dead() {
    let (mut original, mut loaded) = (populated(), game(|_| {}));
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
    let (mut sim, mut refusals) = (game(|_| {}), 0);
    for _ in 0..600 {
        let mut bytes = original.clone();
        let index = bytes.len() - 1 - rng.below(bytes.len() as u64 / 2) as usize;
        bytes[index] ^= 1 << rng.below(8);
        let (Ok(saved), before) = (Value::from_bytes(&bytes), sim.hash()) else { continue };
        if sim.load(&saved).is_err() {
            refusals += 1;
            assert_eq!(sim.hash(), before);
        }
        sim.find("unit").into_iter().for_each(|unit| sim.destroy(unit));
        sim.step(&[]);
    }
    assert!(refusals > 20);
}

#[test]
fn writing_replaces_a_file_and_leaves_nothing_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slot.save");
    write_atomically(&path, b"old").unwrap();
    write_atomically(&path, b"new").unwrap();
    assert!(write_atomically(&path.join("inside a file"), b"lost").is_err());
    assert_eq!(std::fs::read(&path).unwrap(), b"new");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn what_could_not_be_read_again_is_not_written() {
    let envelope = Envelope { magic: *b"TESTFILE", version: 1, noun: "save" };
    let deep = (0..300).fold(Value::Null, |inner, _| Value::list([inner]));
    // One shared map, which takes little memory until it is read back.
    let many = Value::list(vec![Value::map([("key", Value::Null)]); 4_000_000]);
    for (value, reason) in [(deep, "nested more than 256 deep"), (many, "over 1 GiB of memory")] {
        let error = envelope.seal(&value).unwrap_err();
        assert!(error.message().contains(reason), "{error}");
    }
}

#[test]
fn a_count_that_asks_for_too_much_memory_is_refused_before_any_is_taken() {
    // A list of 2^26 nulls, of which each takes one byte here and 32 in memory.
    let mut bytes = vec![0; 5 + (1 << 26)];
    bytes[..5].copy_from_slice(&[13, 0x80, 0x80, 0x80, 0x20]);
    assert!(Value::from_bytes(&bytes).unwrap_err().to_string().contains("over 1 GiB of memory"));
}
