//! Rigid bodies: gravity, forces, friction, sleep and transforms.

use glam::{Quat, Vec3, vec3};
use serde_json::json;
use tickstone_physics::{BodyAction, SimPhysics, act};

use crate::support::*;

#[test]
fn a_body_falls_as_the_textbook_says_and_a_static_one_does_not() {
    let mut sim = level(json!([
        body("stone", "BOX", [0.0; 3], json!({})),
        body("feather", "BOX", [3.0, 0.0, 0.0], json!({"gravityScale": 0.5})),
        body("post", "BOX", [6.0, 0.0, 0.0], json!({"bodyType": "static", "mass": 0})),
        body("lift", "BOX", [9.0, 0.0, 0.0], json!({"bodyType": "ANIMATED"})),
    ]));
    sim.run(60);
    assert_near(sim.at("stone").y, -G / 2.0, 0.03);
    assert_near(sim.at("feather").y, -G / 4.0, 0.03);
    assert_eq!([sim.at("post").y, sim.at("lift").y], [0.0; 2]);
}

#[test]
fn a_scene_can_set_its_own_gravity() {
    let mut sim = load(json!({"gravity": [2, 0, 0]}), json!([body("it", "BOX", [0.0; 3], json!({}))]));
    sim.run(60);
    assert_close(sim.at("it"), Vec3::X, 0.01);
}

#[test]
fn a_rigid_body_alone_gets_a_fitted_box_and_only_the_first_counts() {
    let rows = json!([{"type": "RIGIDBODY"}, {"type": "RIGIDBODY", "bodyType": "STATIC"}]);
    let mut sim = load(
        json!({}),
        json!([floor(), {"id": "it", "at": [0, 3, 0], "scale": [3, 3, 3], "mesh": "SPHERE", "rows": rows}]),
    );
    assert_mentions(&sim.problems(), &["warning", "first RIGIDBODY"]);
    sim.run(120);
    assert_near(sim.probe(vec3(1.4, 0.0, 1.4), Vec3::NEG_Y).unwrap().y, 3.0, 0.02);
}

#[test]
fn forces_and_impulses_act_by_mass_and_inertia() {
    let mut sim = weightless(json!([body("it", "BOX", [0.0; 3], json!({"mass": 6}))]));
    let it = sim.entity("it");
    sim.apply_impulse(it, vec3(12.0, 0.0, 0.0));
    assert_close(sim.velocity(it), vec3(2.0, 0.0, 0.0), 1e-5);
    sim.apply_force(it, vec3(0.0, 360.0, 0.0));
    sim.run(5);
    assert_close(sim.velocity(it), vec3(2.0, 1.0, 0.0), 1e-4);

    // A unit cube of 6 kg has a moment of inertia of 1.
    sim.apply_torque(it, vec3(0.0, 0.0, 60.0));
    sim.run(5);
    assert_close(sim.angular_velocity(it), Vec3::Z, 1e-3);
    sim.apply_angular_impulse(it, Vec3::Z);
    sim.apply_impulse_at(it, Vec3::Y, sim.at("it") + Vec3::X);
    assert_close(sim.angular_velocity(it), Vec3::Z * 3.0, 1e-3);
}

#[test]
fn friction_stops_a_slide_in_the_distance_that_it_should() {
    for (friction, effective) in [(0.2, 0.2), (0.5, 0.5), (0.9, 0.5)] {
        let mut sim = level(json!([floor(), body("it", "BOX", [0.0, 0.5, 0.0], json!({"friction": friction}))]));
        sim.set_velocity(sim.entity("it"), Vec3::X * 5.0);
        sim.run(200);
        let expected = 25.0 / (2.0 * effective * G);
        assert_near(sim.at("it").x, expected, expected * 0.04);
    }
}

#[test]
fn a_bounce_keeps_the_share_of_speed_that_restitution_says() {
    for restitution in [0.5, 0.8, 1.0] {
        let mut sim =
            weightless(json!([floor(), body("it", "SPHERE", [0.0, 2.0, 0.0], json!({"restitution": restitution}))]));
        sim.set_velocity(sim.entity("it"), Vec3::NEG_Y * 7.0);
        sim.run(30);
        assert_near(sim.velocity(sim.entity("it")).y, 7.0 * restitution, 0.1);
    }
}

#[test]
fn damping_decays_speed_and_spin_exponentially() {
    let mut sim =
        weightless(json!([body("it", "SPHERE", [0.0; 3], json!({"linearDamping": 1, "angularDamping": 0.5}))]));
    let it = sim.entity("it");
    sim.set_velocity(it, Vec3::X * 10.0);
    sim.set_angular_velocity(it, Vec3::Y * 10.0);
    sim.run(60);
    assert_near(sim.velocity(it).x, 10.0 * libm::expf(-1.0), 0.05);
    assert_near(sim.angular_velocity(it).y, 10.0 * libm::expf(-0.5), 0.05);
}

#[test]
fn a_body_that_starts_asleep_waits_until_it_is_hit() {
    let mut sim = level(json!([
        floor(),
        body("low", "BOX", [5.0, 0.5, 0.0], json!({"startAsleep": true})),
        body("high", "BOX", [5.0, 1.5, 0.0], json!({"startAsleep": true})),
        body("left", "BOX", [9.0, 3.0, 0.0], json!({"startAsleep": true})),
        body("right", "BOX", [10.0, 3.0, 0.0], json!({"startAsleep": true})),
        body("hovering", "BOX", [0.0, 3.0, 0.0], json!({"startAsleep": true})),
        body("stone", "BOX", [0.0, 9.0, 0.0], json!({})),
    ]));
    sim.run(50);
    assert_eq!([sim.at("hovering").y, sim.at("high").y, sim.at("left").y], [3.0, 1.5, 3.0]);
    assert!(sim.is_asleep(sim.entity("low")));
    sim.run(150);
    assert_near(sim.at("hovering").y, 0.5, 0.02);
}

#[test]
fn a_body_spins_about_the_centre_of_mass_that_its_row_chooses() {
    let part = |x, size| json!({"type": "COLLIDER", "autoFit": false, "center": [x, 0, 0], "size": [size, size, size]});
    // Volumes of 8 and 1 balance at 1/3; the bounds run from -1 to 3.5.
    for (fields, x) in [
        (json!({"type": "RIGIDBODY"}), 1.0 / 3.0),
        (json!({"type": "RIGIDBODY", "centerOfMassAutoFit": true, "centerOfMass": [7, 0, 0]}), 1.25),
        (json!({"type": "RIGIDBODY", "centerOfMassAutoFit": false, "centerOfMass": [7, 0, 0]}), 7.0),
    ] {
        let mut sim = weightless(json!([{"id": "it", "rows": [part(0, 2), part(3, 1), fields]}]));
        let it = sim.entity("it");
        sim.set_angular_velocity(it, Vec3::Y * 3.0);
        sim.run(40);
        assert_close(sim.transform(it).transform_point(Vec3::X * x), Vec3::X * x, 1e-3);
        assert!(sim.at("it").length() > x);
    }
}

#[test]
fn a_locked_rotation_ignores_a_glancing_blow() {
    let mut sim = weightless(json!([body("it", "BOX", [0.0; 3], json!({"lockRotation": true}))]));
    sim.apply_impulse_at(sim.entity("it"), Vec3::X, Vec3::Y);
    sim.run(30);
    assert_eq!(sim.transform(sim.entity("it")).rotation, Quat::IDENTITY);
    assert_near(sim.at("it").x, 0.5, 1e-3);
}

#[test]
fn a_fast_ball_is_stopped_by_a_thin_wall_and_a_bullet_by_a_thin_body() {
    let wall = slab("wall", [10.0, 0.0, 0.0], [0.05, 9.0, 9.0]);
    let board = with_row(wall.clone(), json!({"type": "RIGIDBODY", "mass": 1e6}));
    for (obstacle, bullet) in [(wall, false), (board, true)] {
        let ball = with(body("it", "SPHERE", [0.0; 3], json!({"bullet": bullet})), "scale", json!([0.1, 0.1, 0.1]));
        let mut sim = weightless(json!([obstacle, ball]));
        sim.set_velocity(sim.entity("it"), Vec3::X * 170.0);
        sim.run(20);
        assert!(sim.at("it").x < 10.0, "{}", sim.at("it"));
    }
}

#[test]
fn an_animated_body_carries_a_sleeping_crate_and_stops_when_its_node_does() {
    let lift = with_row(slab("lift", [0.0; 3], [4.0, 1.0, 4.0]), json!({"type": "RIGIDBODY", "bodyType": "ANIMATED"}));
    let mut sim = level(json!([lift, body("crate", "BOX", [0.0, 1.0, 0.0], json!({}))]));
    sim.run(200);
    let velocity = vec3(0.5, 0.5, 0.0);
    for tick in 1..=120 {
        sim.put("lift", velocity * DT * tick as f32);
        sim.run(1);
    }
    assert_close(sim.velocity(sim.entity("lift")), velocity, 1e-3);
    assert_close(sim.at("crate"), vec3(1.0, 2.0, 0.0), 0.05);
    sim.run(60);
    assert_eq!(sim.velocity(sim.entity("lift")), Vec3::ZERO);
    assert_close(sim.at("crate"), vec3(1.0, 2.0, 0.0), 0.05);
}

#[test]
fn writing_a_transform_teleports_a_dynamic_body_which_keeps_its_speed() {
    let mut sim = weightless(json!([body("it", "BOX", [0.0; 3], json!({}))]));
    sim.set_velocity(sim.entity("it"), Vec3::X * 6.0);
    sim.run(5);
    sim.put("it", Vec3::Y * 50.0);
    sim.run(10);
    assert_close(sim.at("it"), vec3(1.0, 50.0, 0.0), 1e-3);
}

#[test]
fn a_dynamic_child_of_a_turned_and_scaled_parent_falls_straight_down() {
    let parent = json!({"id": "parent", "at": [3, 4, 0], "scale": [2, 2, 2], "turn": Quat::from_rotation_x(std::f32::consts::FRAC_PI_2)});
    let child = with(body("it", "BOX", [1.0, 0.0, 0.0], json!({})), "parent", "parent".into());
    let mut sim = level(json!([floor(), parent, child]));
    sim.run(240);
    assert_close(sim.at("it"), vec3(5.0, 1.0, 0.0), 0.1);
    assert!(sim.is_asleep(sim.entity("it")));
}

#[test]
fn a_collider_on_a_child_follows_its_moving_parent_without_shoving_it() {
    let hat = with(slab("hat", [0.0, 0.6, 0.0], [1.0; 3]), "parent", "it".into());
    let mut sim = level(json!([floor(), body("it", "BOX", [0.0, 3.0, 0.0], json!({})), hat]));
    sim.run(150);
    assert_close(sim.at("it"), vec3(0.0, 0.5, 0.0), 0.1);
    assert_near(sim.probe(Vec3::ZERO, Vec3::NEG_Y).unwrap().y, 1.6, 0.02);
}

#[test]
fn acting_on_the_wrong_kind_of_body_says_what_to_do() {
    let mut sim = level(json!([floor(), {"id": "ghost"}]));
    let mut refusal = |id, action| {
        let entity = sim.entity(id);
        act(&mut sim, entity, action).unwrap_err().to_string()
    };
    assert_mentions(&refusal("floor", BodyAction::SetVelocity(Vec3::X)), &["\"floor\"", "not dynamic", "DYNAMIC"]);
    assert_mentions(&refusal("ghost", BodyAction::Wake), &["no body", "RIGIDBODY"]);
    assert_mentions(&refusal("floor", BodyAction::Jump(1.0)), &["CHARACTER"]);
}
