//! Numbers that are out of range are refused, and change nothing.

use glam::{Quat, Vec3, vec3};
use serde_json::json;
use tickstone_data::Value;
use tickstone_physics::{
    BodyAction, Character, Collider, CollisionLayers, Constraint, ConstraintKind, MAX_SPEED, RigidBody, SimPhysics,
    Volume, act,
};
use tickstone_sim::Transform;

use crate::support::*;

#[test]
fn a_bad_number_in_a_row_is_an_error_that_names_the_place_and_the_range() {
    for (kind, field, fields) in [
        ("COLLIDER", "size", json!({"autoFit": false, "size": [1, 0, 1]})),
        ("COLLIDER", "size", json!({"autoFit": false, "size": [1, -2, 1]})),
        ("COLLIDER", "radius", json!({"autoFit": false, "shape": "SPHERE", "radius": -1})),
        ("COLLIDER", "height", json!({"autoFit": false, "shape": "CYLINDER", "height": 0})),
        ("COLLIDER", "center", json!({"autoFit": false, "center": [1e30, 0, 0]})),
        ("COLLIDER", "rotation", json!({"autoFit": false, "rotation": [0, 0, 0, 0]})),
        ("RIGIDBODY", "mass", json!({"mass": 0})),
        ("RIGIDBODY", "mass", json!({"mass": -5})),
        ("RIGIDBODY", "mass", json!({"mass": 1e300})),
        ("RIGIDBODY", "friction", json!({"friction": -1})),
        ("RIGIDBODY", "linearDamping", json!({"linearDamping": -60})),
        ("CHARACTER", "radius", json!({"radius": 0})),
        ("CHARACTER", "height", json!({"height": -1.8})),
        ("CONSTRAINT", "axis", json!({"target": "floor", "axis": [0, 0, 0]})),
        ("CONSTRAINT", "max", json!({"target": "floor", "useLimits": true, "min": 5, "max": -5})),
        ("CONSTRAINT", "stiffness", json!({"target": "floor", "constraintType": "SPRING", "stiffness": -1})),
    ] {
        let mut sim =
            load(json!({}), json!([floor(), {"id": "it", "mesh": "BOX", "rows": [with(fields, "type", kind.into())]}]));
        assert_mentions(&sim.problems(), &["error", "test.scene.json:", &format!("{kind}.{field}")]);
        sim.run(2);
        assert!(!sim.has_body(sim.entity("it")) && sim.attachments(sim.entity("it")).rows().is_empty());
    }
}

#[test]
fn a_misspelt_field_or_shape_gets_a_suggestion() {
    let sim = load(
        json!({}),
        json!([{"id": "it", "mesh": "BOX", "rows": [{"type": "RIGIDBODY", "frcition": 1}, {"type": "COLLIDER", "shape": "SPHER"}]}]),
    );
    assert_mentions(&sim.problems(), &["mean \"friction\"", "mean \"SPHERE\""]);
}

#[test]
fn a_flat_transform_gives_no_body() {
    let sim = load(json!({}), json!([slab("it", [0.0; 3], [1.0, 0.0, 1.0])]));
    assert_mentions(&sim.problems(), &["error", "`scale`", "\"it\""]);
    assert!(!sim.has_body(sim.entity("it")));
}

#[test]
fn a_refused_row_leaves_the_body_as_it_was() {
    let mut sim = level(json!([floor(), slab("it", [0.0, 3.0, 0.0], [1.0; 3])]));
    let it = sim.entity("it");
    let floor = sim.entity("floor");
    let before = sim.hash();
    for bad in [f32::NAN, f32::INFINITY, 0.0, -1.0] {
        assert!(sim.add_collider(it, Collider::sphere(bad)).is_err());
        assert!(sim.add_rigid_body(it, RigidBody::dynamic(bad)).is_err());
        assert!(sim.add_character(it, Character::new(bad, 2.0)).is_err());
    }
    assert!(sim.add_constraint(it, Constraint::new(ConstraintKind::Ball, floor).about(Vec3::NAN, Vec3::Y)).is_err());
    assert!(sim.set_gravity(Vec3::INFINITY).is_err());
    assert_eq!((sim.hash(), sim.problems()), (before, String::new()));
}

#[test]
fn a_bad_transform_is_reported_once_and_its_neighbours_go_on() {
    let breaks: [fn(&mut Transform); 5] = [
        |it| it.position.x = f32::NAN,
        |it| it.position.y = 1e30,
        |it| it.rotation = Quat::from_xyzw(0.0, 0.0, 0.0, 0.0),
        |it| it.scale.z = f32::INFINITY,
        |it| it.scale = Vec3::ZERO,
    ];
    for damage in breaks {
        let mut sim = level(json!([
            floor(),
            body("low", "BOX", [0.0, 0.5, 0.0], json!({})),
            body("high", "BOX", [0.0, 1.5, 0.0], json!({}))
        ]));
        sim.run(5);
        for id in ["low", "floor"] {
            damage(&mut sim.world.get::<&mut Transform>(sim.entity(id)).unwrap());
            sim.run(20);
            assert_eq!(sim.problems().matches("error").count(), 1);
        }
        assert_close(sim.at("high"), vec3(0.0, 1.5, 0.0), 0.02);
    }
}

#[test]
fn bad_pushes_and_queries_are_refused_and_huge_ones_are_capped() {
    let mut sim =
        level(json!([floor(), body("it", "BOX", [0.0, 0.5, 0.0], json!({"mass": 1e-6})), hero([5.0, 0.0, 0.0])]));
    sim.fill([-9, 0, -9], [9, 3, -8], STONE);
    let it = sim.entity("it");
    let hero = sim.entity("hero");
    let actions = |amount: Vec3| {
        [
            (it, BodyAction::SetVelocity(amount)),
            (it, BodyAction::Force(amount, None)),
            (it, BodyAction::Impulse(amount, Some(Vec3::ONE))),
            (it, BodyAction::SetAngularVelocity(amount)),
            (it, BodyAction::Torque(amount)),
            (it, BodyAction::AngularImpulse(amount)),
            (hero, BodyAction::SetVelocity(amount)),
            (hero, BodyAction::Force(amount, None)),
            (hero, BodyAction::Impulse(amount, Some(Vec3::ONE))),
            (hero, BodyAction::Walk(amount)),
            (hero, BodyAction::Jump(amount.x)),
        ]
    };
    for (entity, action) in [actions(Vec3::NAN), actions(Vec3::NEG_INFINITY)].concat() {
        assert!(act(&mut sim, entity, action).is_err(), "{action:?}");
    }
    for (entity, action) in [actions(Vec3::splat(1e12)), actions(Vec3::splat(-1e12))].concat() {
        act(&mut sim, entity, action).unwrap();
        sim.run(2);
        assert!(sim.transform(entity).is_finite() && sim.velocity(entity).length() < 2.0 * MAX_SPEED, "{action:?}");
    }
    sim.problems();

    assert_eq!(sim.raycast(Vec3::NAN, Vec3::X, 1.0), None);
    assert_eq!(sim.shapes().overlapping(Volume::Sphere(-1.0), Vec3::ZERO), []);
    assert_mentions(&sim.problems(), &["`origin`", "`radius`"]);
}

#[test]
fn a_negative_size_that_a_fitted_shape_ignores_warns() {
    let fitted = |size| json!([{"id": "it", "mesh": "BOX", "rows": [{"type": "COLLIDER", "size": size}]}]);
    level(fitted([1, 0, 1]));
    let sim = load(json!({}), fitted([1, -2, 1]));
    assert_mentions(&sim.problems(), &["warning", "COLLIDER.size", "does not use it"]);
    assert!(sim.has_body(sim.entity("it")));
}

#[test]
fn too_many_layers_from_a_system_warn() {
    let mut sim = empty();
    sim.set_collision_layers(CollisionLayers::new((0..33).map(|layer| layer.to_string())));
    assert_mentions(&sim.problems(), &["33 collision layers", "at most 32"]);
}

#[test]
fn a_save_with_an_impossible_spring_is_refused() {
    fn forge(value: &Value) -> Value {
        match value {
            Value::Float(stiffness) if *stiffness == 123.0 => f32::NAN.into(),
            Value::List(items) => Value::list(items.iter().map(forge)),
            Value::Map(map) => Value::map(map.iter().map(|(key, value)| (key.clone(), forge(value)))),
            other => other.clone(),
        }
    }
    let spring = json!({"type": "CONSTRAINT", "target": "floor", "constraintType": "SPRING", "stiffness": 123});
    let sim = level(json!([floor(), with_row(body("it", "BOX", [0.0, 3.0, 0.0], json!({})), spring)]));
    assert_mentions(
        &empty().load(&forge(&sim.save().unwrap())).unwrap_err().to_string(),
        &["`stiffness` cannot be NaN"],
    );
}
