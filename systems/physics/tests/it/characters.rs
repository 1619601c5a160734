//! The character controller: steps, slopes, lifts and pushing.

use glam::{Quat, Vec3, vec3};
use serde_json::{Value as Json, json};
use tickstone_physics::{CollisionEnter, SimPhysics};
use tickstone_sim::{Sim, Transform};

use crate::support::*;

fn feet(sim: &Sim) -> f32 {
    sim.at("hero").y - 0.9
}

fn grounded(sim: &Sim) -> bool {
    sim.is_grounded(sim.entity("hero"))
}

fn lift() -> Json {
    with_row(slab("lift", [0.0, -0.25, 0.0], [4.0, 0.5, 4.0]), json!({"type": "RIGIDBODY", "bodyType": "ANIMATED"}))
}

/// A plane through (2, 0, 0) that rises towards +X.
fn ramp(degrees: f32, shape: &str) -> Json {
    let turn = Quat::from_rotation_z(degrees.to_radians());
    let at = Vec3::X * 2.0 - turn * Vec3::Y * 0.5;
    json!({"id": "ramp", "at": at, "turn": turn, "scale": [40, 1, 40], "mesh": "BOX", "rows": [{"type": "COLLIDER", "shape": shape}]})
}

#[test]
fn a_character_falls_lands_and_then_stays_exactly_still() {
    let mut sim = level(json!([floor(), hero([0.0, 6.0, 0.0])]));
    sim.run(60);
    assert_near(feet(&sim), 6.0 - G / 2.0, 1e-3);
    assert!(!grounded(&sim));
    sim.run(30);
    let rest = sim.at("hero");
    assert_near(feet(&sim), 0.0, 0.005);
    sim.run(60);
    assert_eq!((sim.at("hero"), sim.ground(sim.entity("hero"))), (rest, Some(sim.entity("floor"))));
}

#[test]
fn a_character_placed_in_the_floor_stands_on_it() {
    for depth in [0.1, 0.4, 0.9] {
        let mut sim = level(json!([floor(), hero([0.0, -depth, 0.0])]));
        sim.run(10);
        assert_close(sim.at("hero"), Vec3::Y * 0.9, 0.005);
    }
}

#[test]
fn a_walk_holds_for_one_tick() {
    let mut sim = level(json!([floor(), hero([0.0; 3])]));
    sim.walk_hero(vec3(3.0, 99.0, -4.0), 30);
    assert_close(sim.velocity(sim.entity("hero")), vec3(3.0, 0.0, -4.0), 1e-3);
    sim.run(30);
    assert_close(sim.at("hero"), vec3(1.5, 0.9, -2.0), 0.005);
}

#[test]
fn a_jump_is_as_high_as_the_textbook_says_unless_a_ceiling_stops_it() {
    for (ceiling, apex) in [(50.0, 25.0 / (2.0 * G)), (2.3, 0.5)] {
        let mut sim = level(json!([floor(), hero([0.0; 3]), slab("roof", [0.0, ceiling + 0.5, 0.0], [9.0, 1.0, 9.0])]));
        sim.run(2);
        sim.jump(sim.entity("hero"), 5.0);
        sim.run(1);
        assert!(!grounded(&sim));
        let mut highest = 0.0_f32;
        for _ in 0..70 {
            sim.run(1);
            highest = highest.max(feet(&sim));
        }
        assert_near(highest, apex, 0.01);
        assert!(grounded(&sim));
    }
}

#[test]
fn steps_up_to_the_step_height_are_climbed_at_any_speed_and_higher_ones_are_not() {
    for speed in [0.5, 4.0, 12.0] {
        for (step_height, rise, climbs) in
            [(0.35, 0.1, true), (0.35, 0.34, true), (0.35, 0.38, false), (1.05, 1.0, true), (0.0, 0.3, false)]
        {
            let hero = with(hero([0.0; 3]), "rows", json!([{"type": "CHARACTER", "stepHeight": step_height}]));
            let mut sim = level(json!([floor(), hero, slab("step", [6.0, 0.0, 0.0], [10.0, 2.0 * rise, 10.0])]));
            sim.run(1);
            sim.walk_hero(Vec3::X * speed, (2.0 / speed / DT) as u32);
            let expected = if climbs { rise } else { 0.0 };
            assert!((feet(&sim) - expected).abs() < 0.01, "{} after a step of {rise} at {speed} m/s", sim.at("hero"));
            assert!(!climbs || sim.at("hero").x > 1.7, "{} after a step of {rise} at {speed} m/s", sim.at("hero"));
        }
    }
}

#[test]
fn a_character_stays_grounded_up_and_down_a_staircase() {
    let stair = |index: i32| {
        slab(&index.to_string(), [6.0 + 0.3 * index as f32, 0.0, 0.0], [10.0, 0.4 * (index + 1) as f32, 4.0])
    };
    let mut sim = level((0..10).map(stair).chain([floor(), hero([0.0; 3])]).collect());
    sim.run(1);
    for (direction, height) in [(1.0, 2.0), (-1.0, 0.0)] {
        for _ in 0..100 {
            sim.walk_hero(Vec3::X * 3.0 * direction, 1);
            assert!(grounded(&sim), "at {}", sim.at("hero"));
        }
        assert_near(feet(&sim), height, 0.01);
    }
}

#[test]
fn a_gentle_slope_is_walked_up_stood_on_and_walked_down() {
    for (degrees, shape) in [(20.0, "BOX"), (45.0, "BOX"), (30.0, "MESH"), (30.0, "CONVEX")] {
        let mut sim = level(json!([floor(), ramp(degrees, shape), hero([0.0; 3])]));
        sim.walk_hero(Vec3::X * 4.0, 120);
        let top = sim.at("hero");
        assert_near(top.x, 8.0, 0.05);
        assert_near(feet(&sim), 6.0 * libm::tanf(degrees.to_radians()), 0.2);
        sim.run(60);
        assert_close(sim.at("hero"), top, 1e-3);
        for _ in 0..120 {
            sim.walk_hero(Vec3::X * -4.0, 1);
            assert!(grounded(&sim));
        }
        assert_close(sim.at("hero"), Vec3::Y * 0.9, 0.05);
    }
}

#[test]
fn a_steep_slope_cannot_be_climbed_or_stood_on() {
    let mut sim = level(json!([floor(), ramp(60.0, "BOX"), hero([0.0; 3])]));
    sim.walk_hero(Vec3::X * 4.0, 120);
    assert!(feet(&sim) < 0.05 && grounded(&sim), "{}", sim.at("hero"));
    sim.put("hero", vec3(5.0, 7.0, 0.0));
    sim.run(150);
    assert_near(feet(&sim), 0.0, 0.01);
}

#[test]
fn a_character_stands_for_a_minute_on_a_lift_which_then_stops_and_walks_off_at_full_speed() {
    let mut sim = level(json!([lift(), hero([0.0; 3])]));
    let path = |tick: u32| vec3(libm::sinf(tick as f32 * DT), 3.0 * libm::sinf(1.3 * tick as f32 * DT), 0.0);
    sim.run(1);
    for tick in 1..=3720 {
        sim.put("lift", path(tick.min(3600)) - Vec3::Y * 0.25);
        sim.run(1);
        assert_close(sim.at("hero") - Vec3::Y * 0.9, path(tick.min(3600)), 0.05);
        assert!(grounded(&sim));
    }
    for _ in 0..40 {
        sim.walk_hero(Vec3::Z * 4.0, 1);
        assert_near(sim.velocity(sim.entity("hero")).z, 4.0, 0.04);
    }
}

#[test]
fn a_platform_with_no_rigid_body_and_a_turntable_carry_a_character_too() {
    let mut sim = level(json!([slab("lift", [0.0, -0.25, 0.0], [9.0, 0.5, 9.0]), hero([2.0, 0.0, 0.0])]));
    sim.run(1);
    for tick in 1..=60 {
        let mut transform = sim.world.get::<&mut Transform>(sim.entity("lift")).unwrap();
        transform.rotation = Quat::from_rotation_y(tick as f32 * 1.5_f32.to_radians());
        transform.position.y -= 0.05;
        drop(transform);
        sim.run(1);
    }
    assert_close(sim.at("hero"), vec3(0.0, -2.1, -2.0), 0.01);
}

#[test]
fn a_moving_wall_shoves_a_character() {
    let wall =
        with_row(slab("wall", [-2.0, 1.0, 0.0], [1.0, 2.0, 9.0]), json!({"type": "RIGIDBODY", "bodyType": "ANIMATED"}));
    let mut sim = level(json!([floor(), wall, hero([0.0; 3])]));
    for tick in 1..=100 {
        sim.put("wall", vec3(-2.0 + 0.05 * tick as f32, 1.0, 0.0));
        sim.run(1);
    }
    assert_close(sim.at("hero"), vec3(3.9, 0.9, 0.0), 0.02);
}

#[test]
fn a_character_pushes_a_crate_but_not_a_boulder() {
    for (mass, expected) in [(1.0, 6.0), (20.0, 6.0), (5000.0, 1.1)] {
        let mut sim =
            level(json!([floor(), body("crate", "BOX", [2.0, 0.5, 0.0], json!({"mass": mass})), hero([0.0; 3])]));
        sim.walk_hero(Vec3::X * 3.0, 120);
        assert_close(sim.at("hero"), vec3(expected, 0.9, 0.0), 0.3);
        assert_close(sim.at("crate") - sim.at("hero"), vec3(0.9, -0.4, 0.0), 0.1);
    }
}

#[test]
fn a_character_stands_on_a_crate_without_disturbing_it() {
    let mut sim = level(json!([floor(), body("crate", "BOX", [0.0, 0.5, 0.0], json!({})), hero([0.2, 2.0, 0.0])]));
    sim.run(240);
    assert_close(sim.at("hero"), vec3(0.2, 1.9, 0.0), 0.02);
    assert_close(sim.at("crate"), vec3(0.0, 0.5, 0.0), 0.02);
}

#[test]
fn characters_stop_each_other_and_bounce_balls_and_both_are_told() {
    let guard = with(hero([3.0, 0.0, 0.0]), "id", "guard".into());
    let mut sim = level(json!([floor(), guard, hero([0.0; 3]), body("ball", "SPHERE", [3.0, 0.5, 3.0], json!({}))]));
    sim.set_velocity(sim.entity("ball"), Vec3::Z * -4.0);
    let mut met = Vec::new();
    for _ in 0..90 {
        sim.walk_hero(Vec3::X * 4.0, 1);
        for event in sim.events::<CollisionEnter>() {
            if event.entity == sim.entity("guard") {
                met.push(event.other);
            }
        }
    }
    assert_near(sim.at("hero").x, 2.2, 0.01);
    assert!(sim.at("ball").z > 0.8);
    for id in ["hero", "ball", "floor"] {
        assert_eq!(met.iter().filter(|&&other| other == sim.entity(id)).count(), 1, "{id}");
    }
}

#[test]
fn an_impulse_throws_a_character_by_its_mass() {
    let mut sim = level(json!([floor(), hero([0.0; 3])]));
    sim.run(1);
    sim.apply_impulse(sim.entity("hero"), vec3(3.0, G / 2.0, 0.0) * 80.0);
    sim.run(120);
    assert_close(sim.at("hero"), vec3(3.0, 0.9, 0.0), 0.06);
}
