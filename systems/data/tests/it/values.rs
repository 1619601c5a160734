//! Converting between values and Rust types.

use std::collections::BTreeMap;

use glam::{Quat, Vec3, vec3};
use hecs::{Entity, World};
use serde::{Deserialize, Serialize};
use tickstone_data::{Reader, Value};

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
    let original = Value::of(&everything()).unwrap().to_bytes();
    let (mut tried, mut refused) = (0, 0);
    for index in 0..original.len() {
        for byte in (0..=u8::MAX).step_by(7) {
            let mut bytes = original.clone();
            bytes[index] = byte;
            tried += 1;
            if Value::from_bytes(&bytes).and_then(|value| value.to::<Everything>()).is_err() {
                refused += 1;
            }
        }
    }
    assert!(tried > 5000 && refused > tried / 5, "{refused} of {tried}");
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
fn a_vector_reads_as_a_struct_of_as_many_numbers() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Point {
        #[serde(alias = "u")]
        x: f32,
        y: f32,
    }
    assert_eq!(Value::from(glam::vec2(1.0, 2.0)).to(), Ok(Point { x: 1.0, y: 2.0 }));
    assert!(Value::from(Vec3::ONE).to::<Point>().unwrap_err().to_string().contains("expected 2 items, found 3"));
    assert!(Value::list([1, 2]).to::<Point>().unwrap_err().to_string().contains("expected an object, found a list"));
}

#[test]
fn an_added_field_with_no_name_is_refused_rather_than_dropping_its_parent() {
    #[derive(Serialize)]
    struct Pair(u8, #[serde(serialize_with = "tickstone_data::added")] u8);
    #[derive(Serialize)]
    struct Holder {
        pair: Pair,
    }
    assert_eq!(Value::of(&Holder { pair: Pair(1, 0) }).unwrap_err().path().to_string(), "pair[1]");
}
