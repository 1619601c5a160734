//! Ray casts, shape casts and overlaps.

use glam::{Quat, Vec3, vec3};
use serde_json::json;
use tickstone_physics::{SimPhysics, Volume};
use tickstone_sim::Sim;

use crate::support::*;

/// Along +X: a character around the origin, a trigger at 3, a ball at 6 and a block at 10.
fn row_of_things() -> Sim {
    let zone = with(slab("zone", [3.0, 0.0, 0.0], [1.0; 3]), "rows", json!([{"type": "COLLIDER", "isTrigger": true}]));
    let mut sim = level(
        json!([hero([0.0, -0.9, 0.0]), zone, body("ball", "SPHERE", [6.0, 0.0, 0.0], json!({})), {"id": "land"}]),
    );
    sim.fill([10, 0, 0], [10, 0, 0], STONE);
    sim.resource_mut::<tickstone_voxel::Voxels>().entity = sim.find("land");
    sim
}

#[test]
fn a_ray_passes_triggers_and_the_shape_that_it_starts_in() {
    let sim = row_of_things();
    let hit = sim.raycast(Vec3::ZERO, Vec3::X * 3.0, 100.0).unwrap();
    assert_eq!(
        (hit.entity, hit.point, hit.normal, hit.distance),
        (sim.entity("ball"), Vec3::X * 5.5, Vec3::NEG_X, 5.5)
    );
    assert_eq!(sim.raycast(Vec3::ZERO, Vec3::X, 5.4), None);
    assert_eq!(sim.raycast(Vec3::ZERO, Vec3::ZERO, 100.0), None);
    assert_eq!(sim.shapes().with_triggers().raycast(Vec3::ZERO, Vec3::X, 100.0).unwrap().distance, 2.5);

    let hit = sim.shapes().ignoring(&[sim.entity("ball")]).raycast(Vec3::ZERO, Vec3::X, f32::INFINITY).unwrap();
    assert_eq!((hit.entity, hit.normal, hit.distance), (sim.entity("land"), Vec3::NEG_X, 9.5));
}

#[test]
fn a_ray_hits_at_the_same_distance_before_the_first_step_and_straight_after_a_restore_or_a_load() {
    let mut sim = row_of_things();
    let distance = |sim: &Sim| sim.raycast(Vec3::ZERO, Vec3::X, 8.0).map(|hit| hit.distance);
    assert_eq!(distance(&sim), Some(5.5));
    let (snapshot, saved) = (sim.snapshot().unwrap(), sim.save().unwrap());
    sim.run(60);
    assert_eq!(distance(&sim), None);
    sim.restore(&snapshot);
    assert_eq!(distance(&sim), Some(5.5));
    let mut loaded = empty();
    loaded.load(&saved).unwrap();
    assert_eq!(distance(&loaded), Some(5.5));
}

#[test]
fn a_ray_finds_a_moving_body_where_the_step_left_it_and_not_a_destroyed_one() {
    let mut sim = weightless(json!([body("ball", "SPHERE", [0.0; 3], json!({}))]));
    sim.set_velocity(sim.entity("ball"), Vec3::Z * 120.0);
    sim.run(3);
    assert_close(sim.probe(Vec3::Z * 6.0, Vec3::X).unwrap(), vec3(-0.5, 0.0, 6.0), 1e-3);
    sim.destroy(sim.entity("ball"));
    assert_eq!(sim.probe(Vec3::Z * 6.0, Vec3::X), None);
}

#[test]
fn a_cast_volume_stops_where_it_touches_a_shape_or_a_block() {
    let sim = row_of_things();
    let ball = [sim.entity("ball")];
    for (volume, half_width) in [
        (Volume::Sphere(0.3), 0.3),
        (Volume::Box(Vec3::splat(0.4), Quat::IDENTITY), 0.2),
        (Volume::Capsule(0.25, 2.0), 0.25),
    ] {
        for (query, id, face) in [(sim.shapes(), "ball", 5.5), (sim.shapes().ignoring(&ball), "land", 9.5)] {
            let hit = query.cast(volume, Vec3::ZERO, Vec3::X, 100.0).unwrap();
            assert_eq!(hit.entity, sim.entity(id));
            assert_near(hit.distance, face - half_width, 2e-3);
            assert_near(hit.point.x, face, 2e-3);
            assert_close(hit.normal, Vec3::NEG_X, 0.02);
        }
    }
}

#[test]
fn an_overlap_lists_each_entity_once() {
    let sim = row_of_things();
    let long = Volume::Box(vec3(8.0, 1.0, 1.0), Quat::IDENTITY);
    assert_eq!(sim.shapes().overlapping(long, Vec3::X * 7.0), ["ball", "land"].map(|id| sim.entity(id)));
    assert_eq!(
        sim.shapes().with_triggers().overlapping(Volume::Sphere(2.7), Vec3::ZERO),
        ["hero", "zone"].map(|id| sim.entity(id))
    );
    assert_eq!(sim.shapes().overlapping(Volume::Sphere(0.6), vec3(10.0, 1.0, 1.0)), []);
}
