//! Snapshots, saves and hashes of physics.

use glam::{IVec3, Quat, Vec3, vec3};
use hecs::Entity;
use serde_json::json;
use tickstone_assets::{MeshRef, Shape};
use tickstone_data::Value;
use tickstone_physics::{Character, Collider, ColliderShape, Constraint, ConstraintKind, RigidBody, SimPhysics};
use tickstone_sim::{Rng, Sim, Transform};
use tickstone_voxel::{Block, Voxels};

use crate::support::*;

/// Does one random thing that a game can do to physics. It depends only on the seed, the tick and the state.
fn pick(rng: &mut Rng, count: usize) -> usize {
    rng.below(count as u64) as usize
}

fn spawn_random_body(sim: &mut Sim, rng: &mut Rng, point: Vec3) {
    use ColliderShape::{Box, Capsule, Convex, Cylinder, Sphere};

    let entity = sim.spawn("thing", (Transform::at(point), MeshRef::shape(Shape::Box)));
    let mut collider = Collider::fitted([Box, Sphere, Capsule, Cylinder, Convex][pick(rng, 5)]);
    collider.is_trigger = pick(rng, 6) == 0;
    let mut body = match pick(rng, 8) {
        0 => RigidBody::animated(),
        1 => RigidBody::fixed(),
        _ => RigidBody::default(),
    };
    body.start_asleep = pick(rng, 4) == 0;
    body.bullet = pick(rng, 4) == 0;

    if pick(rng, 7) == 0 {
        sim.add_character(entity, Character::default()).unwrap();
    } else {
        sim.add_collider(entity, collider).unwrap();
        sim.add_rigid_body(entity, body).unwrap();
    }
}

/// Does one random thing that a game can do to physics. It depends only on the seed, the tick and the state.
fn make_random_change(sim: &mut Sim, seed: u64) {
    use ConstraintKind::{Ball, Fixed, Hinge, Slider, Spring};

    let rng = &mut Rng::new((seed << 32) | sim.time.tick);
    let mut entities: Vec<Entity> = sim.world.query::<Entity>().iter().collect();
    entities.retain(|&entity| entity != sim.entity("floor"));
    let point = vec3(pick(rng, 60) as f32, pick(rng, 30) as f32 + 10.0, pick(rng, 60) as f32) / 10.0;
    let choice = if entities.len() < 6 { 0 } else { pick(rng, 20) };
    if choice < 3 {
        spawn_random_body(sim, rng, point);
        return;
    }

    let it = entities[pick(rng, entities.len())];
    let other = entities[pick(rng, entities.len())];
    // Many of these are refused, for the wrong kind of body, which is part of the test.
    match choice {
        3 => sim.destroy(it),
        4 => sim.apply_impulse(it, (point - 3.0) * pick(rng, 12) as f32),
        5 => sim.apply_force(it, point * 50.0),
        6 => sim.set_world_pose(it, point, Quat::from_rotation_y(point.x)),
        7 => {
            let kind = [Fixed, Ball, Hinge, Slider, Spring][pick(rng, 5)];
            let _ = sim.add_constraint(it, Constraint::new(kind, other));
        }
        8 => {
            let _ = sim.detach(it, pick(rng, 3));
        }
        9 => {
            let _ = sim.add_collider(it, Collider::sphere(0.4).at(Vec3::X * 0.5));
        }
        10 => sim.world.get::<&mut Transform>(it).unwrap().scale = Vec3::splat(0.5 + pick(rng, 3) as f32 / 2.0),
        11 => {
            let parent = if pick(rng, 3) == 0 { Some(other) } else { None };
            let _ = sim.set_parent(it, parent);
        }
        12..16 => {
            sim.resource_mut::<Voxels>().set(point.as_ivec3() - IVec3::Y, Block::new(pick(rng, 2) as u16));
        }
        _ => {
            for entity in entities {
                sim.walk(entity, point - 3.0);
            }
        }
    }
}

#[test]
fn a_restored_or_loaded_game_has_the_same_future_whatever_is_done_to_its_bodies() {
    const SPAN: usize = 6;
    let seeds = std::env::var("TICKSTONE_SEEDS").map_or(2, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let start = || {
            let mut sim = level(json!([slab("floor", [0.0, -2.0, 0.0], [99.0, 1.0, 99.0])]));
            sim.fill([-2, -1, -2], [8, 0, 8], STONE);
            make_random_change(&mut sim, seed);
            sim
        };
        // The change comes after the step, so that changes which the solver has not processed yet are copied too.
        let advance = |sim: &mut Sim| {
            let mut hashes = Vec::new();
            for _ in 0..SPAN {
                sim.run(1);
                make_random_change(sim, seed);
                hashes.push(sim.hash());
            }
            hashes
        };
        let (mut plain, mut rewound, mut loaded) = (start(), start(), start());
        for _ in 0..40 {
            let expected = advance(&mut plain);
            let snapshot = rewound.snapshot().unwrap();
            for _ in 0..3 {
                make_random_change(&mut rewound, seed + 1000);
                rewound.run(1);
            }
            rewound.restore(&snapshot);
            assert_eq!(advance(&mut rewound), expected, "seed {seed}, rewound: {:#?}", plain.diff(&rewound).first());

            let saved = Value::from_bytes(&loaded.save().unwrap().to_bytes()).unwrap();
            loaded = empty();
            loaded.load(&saved).unwrap();
            assert_eq!(advance(&mut loaded), expected, "seed {seed}, loaded: {:#?}", plain.diff(&loaded).first());
        }
    }
}

#[test]
fn a_save_from_another_solver_version_goes_on_from_its_portable_state() {
    fn forge(value: &Value) -> Value {
        match value {
            _ if value.as_str().is_some_and(|text| text.starts_with("rapier3d")) => "rapier3d 0.1.0".into(),
            Value::Map(map) => Value::map(map.iter().map(|(key, value)| (key.clone(), forge(value)))),
            other => other.clone(),
        }
    }
    let hinge = json!({"type": "CONSTRAINT", "target": "floor", "pivot": [-2, 0, 0], "axis": [0, 0, 1]});
    let trough =
        json!({"id": "trough", "at": [9, 0, 0], "mesh": "trough.obj", "rows": [{"type": "COLLIDER", "shape": "MESH"}]});
    let bob = with_row(body("bob", "BOX", [2.0, 5.0, 0.0], json!({})), hinge);
    let mut sim = level(json!([
        floor(),
        bob,
        trough,
        body("ball", "SPHERE", [9.0, 3.0, 0.0], json!({})),
        hero([-5.0, 3.0, 0.0])
    ]));
    sim.run(20);
    let saved = sim.save().unwrap();
    let mut loaded = empty();
    assert_ne!(forge(&saved), saved);
    loaded.load(&forge(&saved)).unwrap();
    assert_eq!(loaded.hash(), sim.hash());
    sim.run(90);
    loaded.run(90);
    for id in ["bob", "ball", "hero"] {
        assert_close(loaded.at(id), sim.at(id), 0.02);
    }
}

#[test]
fn a_difference_in_velocity_changes_the_hash_and_is_named() {
    let entities = json!([body("it", "BOX", [0.0; 3], json!({}))]);
    let plain = level(entities.clone());
    let mut pushed = level(entities);
    pushed.set_velocity(pushed.entity("it"), Vec3::X);
    assert_ne!(pushed.hash(), plain.hash());
    assert_mentions(&plain.diff(&pushed)[0].to_string(), &["\"it\"", "velocity"]);
}
