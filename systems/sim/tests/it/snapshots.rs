//! Snapshots, restores and the hash of a world.

use hecs::Entity;
use proptest::prelude::*;
use tickstone_sim::{Sim, Stage, Transform};

use crate::{Health, Marker, game};

/// Deals random numbers in query order, so that any change of order changes the future.
fn deal(sim: &mut Sim) {
    for health in sim.world.query_mut::<&mut Health>() {
        health.points = sim.rng.below(1000) as i32;
    }
}

fn dealer() -> Sim {
    game(|registry| registry.system(Stage::Update, "deal", deal))
}

fn act(sim: &mut Sim, (action, choice): (u8, usize)) {
    let entities: Vec<Entity> = sim.world.query::<Entity>().iter().collect();
    let pick = |choice: usize| entities.get(choice % entities.len().max(1)).copied().unwrap_or(Entity::DANGLING);
    let entity = pick(choice);
    match action {
        0 => _ = sim.world.spawn((Health { points: 0 },)),
        1 => _ = sim.spawn("named", (Transform::IDENTITY, Health { points: 0 })),
        2 => _ = sim.world.despawn(entity),
        3 => sim.destroy(entity),
        4 => _ = sim.world.insert_one(entity, Marker),
        5 => _ = sim.world.remove_one::<Marker>(entity),
        6 => _ = sim.set_parent(entity, Some(pick(choice / 7))),
        7 => sim.set_tag(entity, "tagged"),
        _ => sim.destroy(sim.find("named").unwrap_or(Entity::DANGLING)),
    }
    sim.step(&[]);
}

fn play(sim: &mut Sim, actions: &[(u8, usize)]) -> Vec<u64> {
    let mut hashes = Vec::new();
    for &action in actions {
        act(sim, action);
        hashes.push(sim.hash());
    }
    hashes
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_restored_or_loaded_game_has_the_same_future(
        [past, mistaken, future] in prop::array::uniform3(prop::collection::vec((0..9u8, 0..1000usize), 0..30)),
    ) {
        let (mut straight, mut rolled_back, mut loaded) = (dealer(), dealer(), dealer());
        play(&mut straight, &past);
        let mut snapshot = rolled_back.snapshot().unwrap();
        play(&mut rolled_back, &past);
        rolled_back.snapshot_into(&mut snapshot).unwrap();
        play(&mut rolled_back, &mistaken);
        rolled_back.restore(&snapshot);
        loaded.load(&straight.save().unwrap()).unwrap();
        prop_assert_eq!(straight.diff(&rolled_back), []);

        let expected = play(&mut straight, &future);
        prop_assert_eq!(&play(&mut rolled_back, &future), &expected);
        prop_assert_eq!(&play(&mut loaded, &future), &expected);
    }

    /// With every archetype made, ids to spare and a crowd that stays, a restore patches the world and builds no new one.
    #[test]
    fn a_world_that_is_patched_in_place_has_the_same_future(
        [past, mistaken, future] in prop::array::uniform3(prop::collection::vec((0..7u8, 0..40usize), 0..20)),
    ) {
        let [mut straight, mut rolled_back] = [(); 2].map(|()| {
            let mut sim = dealer();
            for turn in 0..600 {
                act(&mut sim, ((turn * turn / 3 % 7) as u8, turn * 13));
            }
            let crowd: Vec<_> = sim.world.spawn_batch((0..2000).map(|_| (Transform::IDENTITY, Marker))).collect();
            for &spare in &crowd[1900..] {
                sim.world.despawn(spare).unwrap();
            }
            play(&mut sim, &past);
            sim
        });
        let snapshot = rolled_back.snapshot().unwrap();
        play(&mut rolled_back, &mistaken);
        rolled_back.restore(&snapshot);
        prop_assert_eq!(straight.diff(&rolled_back), []);
        prop_assert_eq!(play(&mut rolled_back, &future), play(&mut straight, &future));
    }
}

#[test]
fn an_unregistered_component_is_blamed_on_the_system_that_added_it() {
    let mut sim = game(|registry| {
        registry.system(Stage::Update, "arm", |sim| {
            sim.spawn("Turret", (5_u32,));
        })
    });
    sim.step(&[]);
    let error = sim.snapshot().err().unwrap().to_string();
    assert!(
        error.contains("\"Turret\"") && error.contains("system `arm`") && error.contains(".component::<"),
        "{error}"
    );
}

#[test]
fn the_hash_of_plain_data_sees_each_number_but_not_the_sign_of_nan() {
    let hash = |x: f32| {
        let mut sim = dealer();
        sim.world.extend((0..1000).map(|row| (Transform::at(glam::Vec3::X * if row == 700 { x } else { 1.0 }),)));
        sim.hash()
    };
    assert_ne!(hash(2.0), hash(2.0000002));
    assert_eq!(hash(f32::NAN), hash(-f32::NAN));
}

#[test]
fn a_large_column_hashes_alike_on_any_number_of_threads_and_by_its_order() {
    let hash = |threads, swapped: [usize; 2]| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            // Whole blocks of the hash trade places.
            let mut blocks: Vec<f32> = (0..200).map(|block| block as f32).collect();
            blocks.swap(swapped[0], swapped[1]);
            let mut sim = dealer();
            sim.world.extend(blocks.iter().flat_map(|&x| [(Transform::at(glam::Vec3::X * x),); 256]));
            sim.hash()
        })
    };
    assert_eq!(hash(1, [0, 0]), hash(3, [0, 0]));
    assert_ne!(hash(3, [0, 0]), hash(3, [5, 150]));
}

#[test]
fn a_diff_names_the_entity_the_field_and_both_values() {
    let [left, right] = [3, 4].map(|points| {
        let mut sim = dealer();
        sim.spawn("Hero", (Health { points },));
        sim
    });
    let differences: Vec<_> = left.diff(&right).iter().map(ToString::to_string).collect();
    assert_eq!(differences, ["entity \"Hero\", Health.points: 3 != 4"]);
}
