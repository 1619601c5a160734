use std::collections::BTreeMap;

use glam::{Quat, Vec3, vec3};
use hecs::{Entity, World};
use serde::{Deserialize, Serialize};
use tickstone_data::{Reader, Value};
use tickstone_sim::{Rng, StateHasher};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Mood {
    Calm,
    Hunting(Entity),
    Fleeing { from: Vec3, ticks: u32 },
    Torn(u8, u8),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Everything {
    moods: Vec<Mood>,
    turn: Quat,
    owner: Option<Entity>,
    large: (u64, i64, u128),
    by_entity: BTreeMap<Entity, f64>,
    by_name: BTreeMap<String, char>,
    maybe: [Option<Option<()>>; 3],
    any: Value,
}

fn everything() -> Everything {
    let entity = World::new().spawn(());
    Everything {
        moods: vec![Mood::Calm, Mood::Hunting(entity), Mood::Fleeing { from: Vec3::X, ticks: 3 }, Mood::Torn(1, 2)],
        turn: Quat::from_xyzw(0.0, 0.6, 0.0, 0.8),
        owner: Some(entity),
        large: (u64::MAX, i64::MIN, u128::MAX),
        by_entity: [(entity, 0.1)].into(),
        by_name: [("é".to_owned(), 'ü')].into(),
        maybe: [None, Some(None), Some(Some(()))],
        any: Value::list([vec3(1.0, 2.0, 3.0).into(), entity.into(), Value::Int(1), Value::Float(1.0), Value::Null]),
    }
}

#[test]
fn every_shape_of_serde_data_survives_the_binary_form() {
    let bytes = Value::of(&everything()).unwrap().to_bytes();
    assert_eq!(Value::from_bytes(&bytes).unwrap().to::<Everything>().unwrap(), everything());
}

#[test]
fn an_entity_is_told_from_a_number_of_the_same_bits() {
    let entity = World::new().spawn(());
    let value = Value::of(&(vec![entity], entity.to_bits().get())).unwrap();
    assert_eq!(value, Value::list([Value::list([entity]), entity.to_bits().get().into()]));
}

#[test]
fn mutated_bytes_are_refused_or_read_but_never_panic() {
    let (original, mut rng) = (Value::of(&everything()).unwrap().to_bytes(), Rng::new(1));
    let refused = (0..5000).filter(|_| {
        let mut bytes = original.clone();
        bytes[rng.below(original.len() as u64) as usize] = rng.bits() as u8;
        Value::from_bytes(&bytes).and_then(|value| value.to::<Everything>()).is_err()
    });
    assert!(refused.count() > 1000);
    assert!(Value::from_bytes(&[13, 1].repeat(100_000)).is_err(), "endless nesting");
}

#[derive(Debug, PartialEq, Deserialize)]
struct Row {
    max_speed: u8,
    solid: bool,
    mood: Mood,
}

#[test]
fn names_in_any_case_and_whole_floats_are_read() {
    let value = Value::map([("maxSpeed", 3.0.into()), ("SOLID", 0.into()), ("mood", "CALM".into())]);
    assert_eq!(value.to(), Ok(Row { max_speed: 3, solid: false, mood: Mood::Calm }));
}

#[test]
fn a_fraction_is_not_rounded_into_an_integer() {
    let value = Value::list([Value::map([("max_speed", 3.5.into())])]);
    assert_eq!(value.to::<Vec<Row>>().unwrap_err().path().to_string(), "[0].max_speed");
}

#[test]
fn a_misspelt_field_warns_with_its_path_and_a_suggestion() {
    let row = [("max_speed", 3.into()), ("solid", true.into()), ("mood", "calm".into()), ("sollid", Value::Null)];
    let reader = Reader::new();
    reader.read::<Vec<Row>>(&Value::list([Value::map(row)])).unwrap();
    let warning = reader.into_warnings()[0].to_string();
    assert!(
        warning.starts_with("[0].sollid: unknown field") && warning.contains("did you mean \"solid\""),
        "{warning}"
    );
}

#[test]
fn a_vector_with_a_number_too_many_is_refused() {
    assert!(Value::list([1, 2, 3, 4]).to::<Vec3>().is_err());
}

#[test]
fn hashes_ignore_the_sign_of_nan_and_the_order_of_a_map_but_not_of_a_list() {
    assert_eq!(StateHasher::digest(&f32::NAN), StateHasher::digest(&-f32::NAN));
    assert_ne!(StateHasher::digest(&0.0_f32), StateHasher::digest(&-0.0_f32));
    let map = |entries: [(&str, i32); 2]| StateHasher::digest(&Value::map(entries.map(|(key, n)| (key, n.into()))));
    assert_eq!(map([("a", 1), ("b", 2)]), map([("b", 2), ("a", 1)]));
    assert_ne!(map([("a", 1), ("b", 2)]), map([("a", 2), ("b", 1)]));
    assert_ne!(StateHasher::digest(&vec![vec![1], vec![]]), StateHasher::digest(&vec![vec![], vec![1]]));
}
