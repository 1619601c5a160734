//! Joints, with their limits, motors and springs.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3, vec3};
use serde_json::{Value as Json, json};
use tickstone_physics::{Collider, Constraint, ConstraintKind, SimPhysics};
use tickstone_sim::Sim;

use crate::support::*;

/// A 2 kg cube at the origin, constrained to a post that is out of its way.
fn hung(fields: Json) -> Sim {
    hung_as(body("it", "BOX", [0.0; 3], json!({"mass": 2})), fields)
}

fn hung_as(it: Json, mut fields: Json) -> Sim {
    fields["type"] = "CONSTRAINT".into();
    fields["target"] = "post".into();
    let post = with(slab("post", [0.0, 0.0, 30.0], [1.0; 3]), "turn", json!(Quat::from_rotation_y(0.7)));
    level(json!([with_row(it, fields), post]))
}

fn degrees_about(sim: &Sim, axis: Vec3) -> f32 {
    sim.transform(sim.entity("it")).rotation.to_scaled_axis().dot(axis).to_degrees()
}

#[test]
fn a_weld_holds_a_body_where_it_was_loaded() {
    let turn = Quat::from_rotation_x(0.4);
    let it = with(body("it", "BOX", [1.0, 2.0, 3.0], json!({})), "turn", json!(turn));
    let mut sim = hung_as(it, json!({"constraintType": "FIXED"}));
    sim.apply_angular_impulse(sim.entity("it"), Vec3::ONE);
    sim.run(60);
    assert_close(sim.at("it"), vec3(1.0, 2.0, 3.0), 0.005);
    assert!(sim.transform(sim.entity("it")).rotation.angle_between(turn) < 0.01);
}

#[test]
fn a_ball_joint_keeps_its_length_in_every_direction_and_a_hinge_its_plane_too() {
    for (kind, leaves_plane) in [("BALL", true), ("HINGE", false)] {
        let mut sim = hung(json!({"constraintType": kind, "pivot": [-2, 0, 0], "axis": [0, 0, 1]}));
        sim.set_velocity(sim.entity("it"), Vec3::Z * 2.0);
        let mut lowest = 0_f32;
        let mut widest = 0_f32;
        for _ in 0..120 {
            sim.run(1);
            assert_near(sim.at("it").distance(vec3(-2.0, 0.0, 0.0)), 2.0, 0.01);
            lowest = lowest.min(sim.at("it").y);
            widest = widest.max(sim.at("it").z.abs());
        }
        assert_eq!(widest > 0.01, leaves_plane);
        assert_near(lowest, -2.0, if leaves_plane { 0.3 } else { 0.01 });
    }
}

#[test]
fn a_hinge_stops_at_its_limits_only_if_they_are_used() {
    let swing = |pivot: f32, use_limits| {
        let limits = json!({"pivot": [pivot, 0, 0], "axis": [0, 0, 1], "useLimits": use_limits, "min": -30, "max": 10});
        let mut sim = hung(limits);
        sim.run(45);
        degrees_about(&sim, Vec3::Z)
    };
    assert_near(swing(-2.0, true), -30.0, 0.5);
    assert_near(swing(2.0, true), 10.0, 0.5);
    assert!(swing(-2.0, false) < -60.0);
}

#[test]
fn a_hinge_motor_turns_at_its_speed_with_no_more_than_its_force() {
    let mut sim = hung(json!({"motor": true}));
    sim.run(60);
    assert_near(degrees_about(&sim, Vec3::Y), 90.0, 1.0);

    // The moment of inertia is 1/3, so 0.1 N m gives 0.3 rad/s in a second.
    let mut sim = hung(json!({"motor": true, "motorSpeed": -720, "motorMaxForce": 0.1}));
    sim.run(60);
    assert_near(sim.angular_velocity(sim.entity("it")).y, -0.3, 0.01);
}

#[test]
fn a_slow_motor_never_falls_asleep() {
    let mut sim = hung(json!({"motor": true, "motorSpeed": 2}));
    sim.run(600);
    assert_near(degrees_about(&sim, Vec3::Y), 20.0, 0.5);
}

#[test]
fn a_slider_runs_along_its_owners_axis_to_its_limit() {
    let tilted = with(body("it", "BOX", [0.0; 3], json!({})), "turn", json!(Quat::from_rotation_z(FRAC_PI_2 / 2.0)));
    let mut sim =
        hung_as(tilted, json!({"constraintType": "SLIDER", "axis": [5, 0, 0], "useLimits": true, "min": -2, "max": 1}));
    sim.run(120);
    assert_close(sim.at("it"), vec3(-1.0, -1.0, 0.0).normalize() * 2.0, 0.01);
}

#[test]
fn a_slider_motor_lifts_only_what_its_force_can() {
    let height = |force| {
        let mut sim =
            hung(json!({"constraintType": "SLIDER", "motor": true, "motorSpeed": 0.5, "motorMaxForce": force}));
        sim.run(60);
        sim.at("it").y
    };
    assert_near(height(100.0), 0.5, 0.01);
    assert_near(height(10.0), (10.0 / 2.0 - G) / 2.0, 0.03);
}

#[test]
fn a_spring_sags_past_its_limit_by_weight_over_stiffness() {
    for (min, stiffness) in [(0.0, 100.0), (-1.0, 100.0), (-1.0, 400.0)] {
        let mut sim = hung(json!({"constraintType": "SPRING", "min": min, "stiffness": stiffness, "damping": 20}));
        sim.run(240);
        assert_near(sim.at("it").y, min - 2.0 * G / stiffness, 0.01);
    }
}

#[test]
fn an_undamped_spring_has_the_period_of_its_mass_and_stiffness() {
    // Half a period is pi * sqrt(2 / 19.74) = 1 s, by when it has sagged twice its resting distance.
    let mut sim = hung(json!({"constraintType": "SPRING", "stiffness": 19.74, "damping": 0}));
    sim.run(60);
    assert_near(sim.at("it").y, -4.0 * G / 19.74, 0.04);
    assert_near(sim.velocity(sim.entity("it")).y, 0.0, 0.15);
}

#[test]
fn the_owners_scale_multiplies_the_pivot_and_linear_limits_unless_it_is_told_not_to() {
    for (apply, factor) in [(true, 3.0), (false, 1.0)] {
        let big = || {
            with(
                body("it", "BOX", [0.0; 3], json!({"angularDamping": 3, "linearDamping": 3})),
                "scale",
                json!([3, 3, 3]),
            )
        };
        let mut sim = hung_as(
            big(),
            json!({"constraintType": "SLIDER", "useLimits": true, "min": -1, "applyObjectScale": apply}),
        );
        sim.run(120);
        assert_near(sim.at("it").y, -factor, 0.01);
        let mut sim = hung_as(big(), json!({"constraintType": "BALL", "pivot": [1, 0, 0], "applyObjectScale": apply}));
        sim.run(60);
        assert_near(sim.at("it").distance(Vec3::X * factor), factor, 0.01);
    }
}

#[test]
fn a_custom_constraint_treats_each_axis_of_its_frame_as_listed() {
    // With X along the world's X, the frame's Y is X x up = +Z, and its Z is down.
    let axes = json!([
        {"axis": "LINEAR_Y", "mode": "limited", "min": -0.25, "max": 0.5},
        {"axis": "LINEAR_Z", "mode": "spring", "stiffness": 200, "damping": 30},
        {"axis": "ANGULAR_X", "mode": "limited", "min": 0, "max": 20},
        {"axis": "ANGULAR_Y", "mode": "locked"},
        {"axis": "ANGULAR_Z", "mode": "locked"},
    ]);
    let mut sim = hung(json!({"constraintType": "CUSTOM", "axis": [1, 0, 0], "axes": axes}));
    let it = sim.entity("it");
    sim.set_velocity(it, vec3(1.0, 0.0, 1.0));
    sim.set_angular_velocity(it, Vec3::ONE);
    sim.run(120);
    assert_close(sim.at("it"), vec3(2.0, -2.0 * G / 200.0, 0.5), 0.02);
    assert_close(sim.transform(it).rotation.to_scaled_axis(), Vec3::X * 20_f32.to_radians(), 0.02);
}

#[test]
fn an_angular_spring_gives_by_torque_over_stiffness() {
    let axes = json!([{"axis": "ANGULAR_X", "mode": "spring", "min": -10, "max": 10, "stiffness": 20, "damping": 3}]);
    let mut sim = hung(json!({"constraintType": "CUSTOM", "axes": axes}));
    for _ in 0..180 {
        sim.apply_torque(sim.entity("it"), Vec3::Y * 4.0);
        sim.run(1);
    }
    assert_near(degrees_about(&sim, Vec3::Y), 10.0 + 0.2_f32.to_degrees(), 0.5);
}

#[test]
fn joined_bodies_collide_only_if_the_constraint_says_so() {
    for collision in [false, true] {
        let row = json!({"type": "CONSTRAINT", "constraintType": "SLIDER", "target": "floor", "collision": collision});
        let mut sim = level(json!([floor(), with_row(body("it", "BOX", [0.0, 1.0, 0.0], json!({})), row)]));
        sim.run(60);
        assert_eq!(sim.at("it").y > 0.45, collision);
    }
}

#[test]
fn a_constraint_with_no_target_or_no_body_warns_and_is_skipped() {
    for (target, words) in
        [(json!(null), "no target"), (json!("pots"), "\"post\""), (json!("post"), "no body"), (json!("it"), "itself")]
    {
        let it = with_row(body("it", "BOX", [0.0; 3], json!({})), json!({"type": "CONSTRAINT", "target": target}));
        let sim = load(json!({}), json!([it, {"id": "post"}]));
        assert_eq!(sim.error_count(), 0);
        assert_mentions(&sim.problems(), &["warning", "CONSTRAINT.target", words]);
        assert_eq!(sim.attachments(sim.entity("it")).of_type("CONSTRAINT").count(), 0);
    }
}

#[test]
fn a_joint_outlasts_a_new_collider_and_goes_with_its_row_or_its_target() {
    let ways: [fn(&mut Sim); 2] = [
        |sim| assert!(sim.detach_first(sim.entity("it"), "CONSTRAINT").unwrap()),
        |sim| sim.destroy(sim.entity("post")),
    ];
    for release in ways {
        let mut sim = level(json!([body("it", "BOX", [0.0; 3], json!({})), slab("post", [5.0; 3], [1.0; 3])]));
        let it = sim.entity("it");
        sim.add_constraint(it, Constraint::new(ConstraintKind::Fixed, sim.entity("post"))).unwrap();
        sim.run(5);
        sim.add_collider(it, Collider::sphere(1.0)).unwrap();
        sim.run(200);
        assert_close(sim.at("it"), Vec3::ZERO, 0.005);
        release(&mut sim);
        sim.run(60);
        assert_near(sim.at("it").y, -G / 2.0, 0.2);
    }
}

#[test]
fn a_sleeping_body_follows_the_animated_body_that_it_is_welded_to() {
    let weld = json!({"type": "CONSTRAINT", "constraintType": "FIXED", "target": "crane"});
    let crane = body("crane", "BOX", [0.0, 5.0, 0.0], json!({"bodyType": "ANIMATED"}));
    let mut sim = level(json!([crane, with_row(body("it", "BOX", [0.0; 3], json!({})), weld)]));
    sim.run(200);
    for tick in 1..=60 {
        sim.put("crane", vec3(tick as f32 * DT, 5.0, 0.0));
        sim.run(1);
    }
    assert_close(sim.at("it"), Vec3::X, 0.03);
}
