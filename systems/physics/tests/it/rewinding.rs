use glam::{IVec3, Quat, Vec3, vec3};
use hecs::Entity;
use serde_json::json;
use tickstone_assets::{MeshRef, Shape};
use tickstone_physics::{Character, Collider, ColliderShape, Constraint, ConstraintKind, RigidBody, SimPhysics};
use tickstone_data::Value;
use tickstone_sim::{Rng, Sim, Transform};
use tickstone_voxel::{Block, Voxels};

use crate::support::*;

/// Does one random thing that a game can do to physics. It depends only on the seed, the tick and the state.
fn meddle(sim: &mut Sim, seed: u64) {
    let mut rng = Rng::new(seed << 32 | sim.time.tick);
    let mut pick = |count: usize| rng.below(count as u64) as usize;
    let mut entities: Vec<Entity> = sim.world.query::<Entity>().iter().collect();
    entities.retain(|&entity| entity != sim.entity("floor"));
    let point = vec3(pick(60) as f32, pick(30) as f32 + 10.0, pick(60) as f32) / 10.0;
    let choice = if entities.len() < 6 { 0 } else { pick(20) };
    if choice < 3 {
        use ColliderShape::*;
        let entity = sim.spawn("thing", (Transform::at(point), MeshRef::shape(Shape::Box)));
        let mut collider = Collider::fitted([Box, Sphere, Capsule, Cylinder, Convex][pick(5)]);
        collider.is_trigger = pick(6) == 0;
        let mut body = [RigidBody::animated(), RigidBody::fixed()].get(pick(8)).cloned().unwrap_or_default();
        (body.start_asleep, body.bullet) = (pick(4) == 0, pick(4) == 0);
        if pick(7) == 0 {
            return sim.add_character(entity, Character::default()).unwrap();
        }
        return sim.add_collider(entity, collider).and(sim.add_rigid_body(entity, body)).unwrap();
    }
    let (it, other) = (entities[pick(entities.len())], entities[pick(entities.len())]);
    // Many of these are refused, for the wrong kind of body, which is part of the test.
    match choice {
        3 => sim.destroy(it),
        4 => sim.apply_impulse(it, (point - 3.0) * pick(12) as f32),
        5 => sim.apply_force(it, point * 50.0),
        6 => sim.set_world_pose(it, point, Quat::from_rotation_y(point.x)),
        7 => {
            use ConstraintKind::*;
            _ = sim.add_constraint(it, Constraint::new([Fixed, Ball, Hinge, Slider, Spring][pick(5)], other));
        }
        8 => _ = sim.detach(it, pick(3)),
        9 => _ = sim.add_collider(it, Collider::sphere(0.4).at(Vec3::X * 0.5)),
        10 => sim.world.get::<&mut Transform>(it).unwrap().scale = Vec3::splat(0.5 + pick(3) as f32 / 2.0),
        11 => _ = sim.set_parent(it, Some(other).filter(|_| pick(3) == 0)),
        12..16 => _ = sim.resource_mut::<Voxels>().set(point.as_ivec3() - IVec3::Y, Block::new(pick(2) as u16)),
        _ => entities.iter().for_each(|&entity| sim.walk(entity, point - 3.0)),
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
            meddle(&mut sim, seed);
            sim
        };
        // Meddling comes after the step, so that changes which the solver has yet to take in are copied too.
        let advance = |sim: &mut Sim| {
            let hashes = (0..SPAN).map(|_| (sim.run(1), meddle(sim, seed), sim.hash()).2);
            hashes.collect::<Vec<_>>()
        };
        let (mut plain, mut rewound, mut loaded) = (start(), start(), start());
        for _ in 0..40 {
            let expected = advance(&mut plain);
            let snapshot = rewound.snapshot().unwrap();
            (0..3).for_each(|_| (meddle(&mut rewound, seed + 1000), rewound.run(1)).1);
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
    let (saved, mut loaded) = (sim.save().unwrap(), empty());
    assert_ne!(forge(&saved), saved);
    loaded.load(&forge(&saved)).unwrap();
    assert_eq!(loaded.hash(), sim.hash());
    sim.run(90);
    loaded.run(90);
    for id in ["bob", "ball", "hero"] {
        close(loaded.at(id), sim.at(id), 0.02);
    }
}

#[test]
fn a_difference_in_velocity_changes_the_hash_and_is_named() {
    let [mut pushed, plain] = [(); 2].map(|()| level(json!([body("it", "BOX", [0.0; 3], json!({}))])));
    pushed.set_velocity(pushed.entity("it"), Vec3::X);
    assert_ne!(pushed.hash(), plain.hash());
    mentions(&plain.diff(&pushed)[0].to_string(), &["\"it\"", "velocity"]);
}
