//! What the engine adds after a release changes no hash or save of a game that does not use it.

use serde::{Deserialize, Serialize};
use tickstone_data::Value;
use tickstone_sim::{Registry, Sim, Stage};

use crate::{Log, log};

#[derive(Clone, Default, Serialize, Deserialize)]
struct OldEffects {
    exposure: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct NewEffects {
    #[serde(serialize_with = "tickstone_data::added")]
    haze: Option<f32>,
    exposure: f32,
    #[serde(serialize_with = "tickstone_data::added")]
    flare: Option<f32>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Weather(u32);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Tide(u32);

fn listen(sim: &mut Sim, name: &str) {
    for number in sim.events::<u8>() {
        log(sim, format!("{name} saw {number}"));
    }
}

fn emit_once(sim: &mut Sim) {
    if sim.time.tick == 0 {
        sim.emit(9_u8);
    }
}

/// Adds what both engines have, and runs one tick, which leaves an event waiting.
fn start(mut registry: Registry) -> Sim {
    let released = ["Serials", "Doomed", "Message events", "Action events", "Effects"];
    registry.omit_unused_resources_except(&released).begin_game().resource::<Log>("Log").event::<u8>("Number");
    registry.system(Stage::Update, "listener", |sim| listen(sim, "listener"));
    registry.system(Stage::Update, "emitter", emit_once);
    let mut sim = Sim::new(registry, 0);
    sim.step(&[]);
    sim
}

fn old_engine() -> Sim {
    let mut registry = Registry::new();
    registry.resource::<OldEffects>("Effects");
    start(registry)
}

/// With new fields, resources, an event, a component and systems.
fn new_engine() -> Sim {
    let mut registry = Registry::new();
    registry.resource::<NewEffects>("Effects").resource::<Weather>("Weather").resource::<Tide>("Tide");
    registry.event::<u16>("Thunder").component::<Weather>("Cloud");
    registry.added_system(Stage::Start, "weather", |_| {}).added_system(Stage::Start, "tide", |_| {});
    start(registry)
}

#[test]
fn unused_additions_change_no_hash_and_no_byte_of_a_save() {
    let (old, new) = (old_engine(), new_engine());
    assert_eq!(new.hash(), old.hash());
    assert_eq!(new.save().unwrap().to_bytes(), old.save().unwrap().to_bytes());
}

#[test]
fn each_addition_that_is_used_has_a_hash_of_its_own_and_survives_a_save() {
    let uses: [fn(&mut Sim); 5] = [
        |sim| sim.resource_mut::<NewEffects>().haze = Some(1.0),
        |sim| sim.resource_mut::<NewEffects>().flare = Some(1.0),
        |sim| sim.resource_mut::<Weather>().0 = 1,
        |sim| sim.resource_mut::<Tide>().0 = 1,
        |sim| sim.emit(1_u16),
    ];
    let mut hashes = vec![new_engine().hash()];
    for use_addition in uses {
        let mut sim = new_engine();
        use_addition(&mut sim);
        assert!(!hashes.contains(&sim.hash()));
        hashes.push(sim.hash());

        let mut loaded = new_engine();
        loaded.load(&sim.save().unwrap()).unwrap();
        assert_eq!(loaded.hash(), sim.hash());
    }
}

#[test]
fn two_neighbouring_added_fields_with_one_value_hash_differently() {
    #[derive(Serialize)]
    struct Pair {
        #[serde(serialize_with = "tickstone_data::added")]
        first: bool,
        #[serde(serialize_with = "tickstone_data::added")]
        second: bool,
    }
    let hash = |first, second| tickstone_sim::StateHasher::digest(&Pair { first, second });
    assert_ne!(hash(true, false), hash(false, true));
}

#[test]
fn loading_a_save_without_an_addition_resets_it() {
    let mut sim = new_engine();
    sim.resource_mut::<Weather>().0 = 5;
    sim.resource_mut::<NewEffects>().haze = Some(1.0);
    sim.load(&old_engine().save().unwrap()).unwrap();
    assert_eq!(sim.resource::<Weather>().0, 0);
    assert_eq!(*sim.resource::<NewEffects>(), NewEffects::default());
}

#[test]
fn scripts_and_the_inspector_see_an_added_field_at_its_default() {
    assert_eq!(new_engine().resource_value("Effects").unwrap().get("haze"), Some(&Value::Null));
}

#[test]
fn an_event_in_an_old_save_is_seen_once_though_systems_were_added_before_its_emitter() {
    let mut sim = new_engine();
    sim.load(&old_engine().save().unwrap()).unwrap();
    sim.step(&[]);
    sim.step(&[]);
    assert_eq!(sim.resource::<Log>().0, ["listener saw 9"]);
}

#[test]
fn an_event_of_an_added_system_is_seen_once_by_each_system_across_a_save() {
    let engine = || {
        let mut registry = Registry::new();
        registry.resource::<Log>("Log").event::<u8>("Number");
        registry.system(Stage::Update, "before", |sim| listen(sim, "before"));
        registry.added_system(Stage::Update, "added before", |sim| listen(sim, "added before"));
        registry.added_system(Stage::Update, "emitter", emit_once);
        registry.added_system(Stage::Update, "added after", |sim| listen(sim, "added after"));
        Sim::new(registry, 0)
    };
    let (mut first, mut loaded) = (engine(), engine());
    first.step(&[]);
    loaded.load(&first.save().unwrap()).unwrap();
    loaded.step(&[]);
    loaded.step(&[]);
    assert_eq!(loaded.resource::<Log>().0, ["added after saw 9", "before saw 9", "added before saw 9"]);
}
