//! Bodies and characters among voxel blocks.

use glam::{IVec3, Quat, Vec3, ivec3, vec3};
use serde_json::json;
use tickstone_physics::{Collider, RigidBody, SimPhysics, Volume};
use tickstone_sim::{Rng, Sim, Transform};
use tickstone_voxel::{Block, Voxels, cell_at};

use crate::events::events_of;
use crate::support::*;

#[test]
fn a_character_slides_along_a_wall_across_chunk_borders_without_a_stall() {
    for direction in [1.0, -1.0] {
        let mut sim = level(json!([hero([-40.0 * direction, 0.5, 1.0])]));
        sim.fill([-60, 0, -3], [60, 0, 3], STONE);
        sim.fill([-60, 1, 2], [60, 4, 2], Block::new(2));
        sim.run(1);
        for _ in 0..1700 {
            let before = sim.at("hero");
            sim.walk_hero(vec3(direction, 0.0, 1.0).normalize() * 4.0, 1);
            assert_near((sim.at("hero").x - before.x) * direction / DT, 8_f32.sqrt(), 0.03);
            assert!(sim.is_grounded(sim.entity("hero")));
        }
        assert_close(sim.at("hero").with_x(0.0), vec3(0.0, 1.4, 1.1), 0.01);
    }
}

#[test]
fn a_character_fits_a_corridor_one_block_wide_and_jumps_onto_a_block() {
    let mut sim = level(json!([hero([0.0, 0.5, 0.0])]));
    sim.fill([-2, 0, -2], [20, 3, 2], STONE);
    sim.fill([-1, 1, 0], [8, 2, 0], Block::AIR);
    sim.fill([7, 2, 0], [20, 3, 0], Block::AIR);
    sim.walk_hero(vec3(4.0, 0.0, 0.3), 150);
    assert_close(sim.at("hero"), vec3(8.1, 1.4, 0.1), 0.01);
    sim.jump(sim.entity("hero"), 5.0);
    sim.walk_hero(Vec3::X * 4.0, 60);
    assert!(sim.at("hero").x > 9.5);
    assert_near(sim.at("hero").y, 2.4, 0.01);
}

/// Fires a ball at a point of a 12 m cube of blocks, which straddles chunk borders, and gives its last velocity.
fn fire(radius: f32, target: Vec3, direction: Vec3, speed: f32, range: f32) -> Vec3 {
    let mut sim = weightless(json!([]));
    sim.fill([-6; 3], [5; 3], STONE);
    let ball = sim.spawn("ball", (Transform::at(target - direction * range),));
    sim.add_collider(ball, Collider::sphere(radius)).unwrap();
    sim.add_rigid_body(ball, RigidBody::dynamic(1.0).with_friction(0.0).with_restitution(0.5)).unwrap();
    sim.set_velocity(ball, direction * speed);
    for _ in 0..(range / speed / DT) as u32 + 8 {
        sim.run(1);
        let cell = cell_at(sim.at("ball"));
        assert!(sim.resource::<Voxels>().get(cell).is_air(), "{} at {speed} m/s towards {target}", sim.at("ball"));
    }
    sim.velocity(ball)
}

#[test]
fn balls_never_enter_blocks_and_a_seam_bounces_like_a_face() {
    let tops =
        [vec3(1.0, 5.5, 1.0), vec3(1.5, 5.5, 1.0), vec3(-0.5, 5.5, 1.0), vec3(-0.5, 5.5, -0.5), vec3(3.48, 5.5, -0.53)];
    let aims = [Vec3::NEG_Y, vec3(0.6, -0.8, 0.0), vec3(-0.6, -0.53, 0.6).normalize()];
    for (shot, speed) in (0..).zip([5.0, 11.0, 23.0, 37.0, 50.0]) {
        for radius in [0.1, 0.5] {
            for (top, aim) in tops.into_iter().flat_map(|top| aims.map(|aim| (top, aim))) {
                // Each speed tries another face.
                let turn = |point: Vec3| Vec3::from_array([0, 1, 2].map(|axis| point[(axis + shot) % 3]));
                let bounced = fire(radius, turn(top + Vec3::Y * radius), turn(aim), speed, 1.7);
                let expected = turn(aim * vec3(1.0, -0.5, 1.0)) * speed;
                assert!(
                    bounced.distance(expected) < 0.03 * speed,
                    "{bounced}, not {expected}: radius {radius} at {top}"
                );
            }
        }
    }
}

#[test]
fn balls_come_straight_back_from_edges_and_corners() {
    for speed in [5.0, 20.0, 50.0] {
        for (target, outwards) in [
            (Vec3::splat(5.5), Vec3::ONE),
            (vec3(5.5, -0.5, 5.5), vec3(1.0, 0.0, 1.0)),
            (vec3(1.0, -6.5, 5.5), vec3(0.0, -1.0, 1.0)),
        ] {
            for radius in [0.1, 0.5] {
                assert_close(
                    fire(radius, target, -outwards.normalize(), speed, 1.9),
                    outwards.normalize() * speed / 2.0,
                    0.05 * speed,
                );
            }
        }
    }
}

#[test]
fn nothing_thrown_at_a_wall_one_block_thick_gets_into_it_or_through_it() {
    let mut rng = Rng::new(7);
    for shot in 0..240 {
        let mut sim = level(json!([]));
        sim.fill([0, -40, -40], [0, 40, 40], STONE);
        let size = rng.range(0.05..0.6);
        let speed = rng.range(5.0..50.0);
        let mut spread = |reach: f32| vec3(0.0, rng.range(-reach..reach), rng.range(-reach..reach));
        let start = spread(2.0) - Vec3::X * 2.0;
        let aim = (spread(1.5) + Vec3::X).normalize();
        let spin = spread(9.0);
        let it = sim.spawn("it", (Transform::at(start),));
        let shapes = [Collider::sphere(size), Collider::cuboid(Vec3::splat(size)), Collider::capsule(size, 4.0 * size)];
        sim.add_collider(it, shapes[shot % 3].clone()).unwrap();
        sim.add_rigid_body(it, RigidBody::default()).unwrap();
        sim.set_velocity(it, aim * speed);
        sim.set_angular_velocity(it, spin);
        for _ in 0..30 {
            sim.run(1);
            assert!(sim.at("it").x < -0.5, "shot {shot}, {size} m at {speed} m/s, reached {}", sim.at("it"));
        }
    }
}

#[test]
fn a_turned_box_a_cylinder_and_a_capsule_slide_across_seams_at_an_angle() {
    let shapes = [Collider::cuboid(Vec3::ONE), Collider::cylinder(0.5, 1.0), Collider::capsule(0.5, 1.0 + 1e-3)];
    for (collider, speed) in shapes.into_iter().flat_map(|shape| [(shape.clone(), 3.0), (shape, 15.0)]) {
        let mut sim = level(json!([]));
        sim.fill([-9, 0, -9], [30, 0, 30], STONE);
        let it = sim
            .spawn("it", (Transform { rotation: Quat::from_rotation_y(0.5), ..Transform::at(vec3(-6.0, 1.0, -5.0)) },));
        let body = RigidBody::default().with_friction(0.0);
        sim.add_collider(it, collider.clone()).unwrap();
        sim.add_rigid_body(it, body).unwrap();
        let velocity = vec3(0.8, 0.0, 0.6) * speed;
        sim.set_velocity(it, velocity);
        for _ in 0..(20.0 / speed / DT) as u32 {
            sim.run(1);
            let drift = sim.velocity(it).with_y(0.0).distance(velocity);
            let height = sim.at("it").y;
            assert!(
                drift < 0.01 * speed && (height - 1.0).abs() < 0.01,
                "{:?} at {speed}: {drift}, {}",
                collider.shape,
                sim.at("it")
            );
        }
    }
}

#[test]
fn a_character_that_wanders_over_rough_ground_is_never_in_a_block() {
    let mut rng = Rng::new(3);
    let mut sim = level(json!([hero([0.0, 4.0, 0.0])]));
    sim.fill([-6, -1, -6], [6, 9, 6], STONE);
    for x in -5..=5 {
        for z in -5..=5 {
            let ground = rng.below(3) as i32;
            sim.fill([x, ground, z], [x, 5 + rng.below(3) as i32, z], Block::AIR);
        }
    }
    let hero = sim.entity("hero");
    let mut travelled = 0.0;
    for _ in 0..80 {
        let velocity = vec3(rng.range(-9.0..9.0), 0.0, rng.range(-9.0..9.0));
        if sim.is_grounded(hero) {
            sim.jump(hero, rng.range(0.0..9.0));
        }
        for _ in 0..30 {
            sim.walk_hero(velocity, 1);
            travelled += sim.velocity(hero).length() * DT;
            let inside = sim.shapes().ignoring(&[hero]).overlapping(Volume::Capsule(0.39, 1.78), sim.at("hero"));
            assert_eq!(inside, [], "at {}", sim.at("hero"));
        }
    }
    assert!(travelled > 100.0, "{travelled}");
}

#[test]
fn a_frictionless_box_slides_over_mixed_blocks_across_chunk_borders() {
    for (speed, size, z) in [(2.0, 1.0, 0.0), (8.0, 1.0, -0.5), (8.0, 0.4, 0.3), (30.0, 1.0, 0.2), (30.0, 0.4, -0.5)] {
        let rest = 0.5 + size / 2.0;
        let it = with(
            body("it", "BOX", [-33.0, rest, z], json!({"friction": 0, "restitution": 0})),
            "scale",
            json!([size, size, size]),
        );
        let mut sim = level(json!([it]));
        for x in -40..40 {
            sim.fill([x, -(x & 1), -2], [x, 0, 2], Block::new(1 + x.rem_euclid(5) as u16));
        }
        sim.set_velocity(sim.entity("it"), Vec3::X * speed);
        let ticks = (66.0 / speed / DT) as u32;
        for _ in 0..ticks {
            sim.run(1);
            assert_near(sim.velocity(sim.entity("it")).x, speed, speed * 0.01);
            assert_near(sim.at("it").y, rest, 0.01);
        }
        assert_close(sim.at("it"), vec3(-33.0 + speed * ticks as f32 * DT, rest, z), 0.1);
    }
}

#[test]
fn a_ball_rolls_over_seams_with_one_collision() {
    let mut sim = level(json!([body("it", "SPHERE", [-10.0, 1.0, -0.5], json!({}))]));
    sim.fill([-20, 0, -4], [20, 0, 4], STONE);
    sim.set_velocity(sim.entity("it"), Vec3::X * 7.0);
    assert_eq!(events_of(&mut sim, "it", 200, |_| {}), ["hit"]);
    // A solid ball that starts to roll keeps 5/7 of its speed.
    assert_close(sim.velocity(sim.entity("it")), Vec3::X * 5.0, 0.1);
}

#[test]
fn digging_under_sleepers_drops_them_in_the_same_tick() {
    let small = with(body("it", "BOX", [31.0, 0.9, 0.0], json!({})), "scale", json!([0.8, 0.8, 0.8]));
    let mut sim = level(json!([small, hero([33.0, 0.5, 0.0])]));
    sim.fill([28, -2, -3], [36, 0, 3], STONE);
    sim.run(300);
    assert!(sim.is_asleep(sim.entity("it")));
    let before = [sim.at("it").y, sim.at("hero").y];
    for x in [31, 33] {
        sim.fill([x, 0, 0], [x, 0, 0], Block::AIR);
    }
    sim.run(1);
    assert!(sim.at("it").y < before[0] && sim.at("hero").y < before[1]);
    sim.run(90);
    assert_near(sim.at("it").y, -0.1, 0.02);
    assert_near(sim.at("hero").y, 0.4, 0.01);
}

#[test]
fn a_block_set_in_a_falling_bodys_way_stops_it_in_that_tick() {
    let mut sim = weightless(json!([body("it", "SPHERE", [0.0, 1.1, 0.0], json!({}))]));
    sim.set_velocity(sim.entity("it"), Vec3::NEG_Y * 30.0);
    sim.fill([0; 3], [0; 3], STONE);
    sim.run(1);
    assert_near(sim.at("it").y, 1.0, 0.03);
}

#[test]
fn whatever_is_buried_comes_to_the_surface() {
    let mut sim = level(json!([body("it", "BOX", [3.0, 1.0, 0.0], json!({})), hero([0.0, 0.5, 0.0])]));
    sim.fill([-8, 0, -8], [8, 0, 8], STONE);
    sim.run(200);
    sim.fill([-8, 1, -8], [8, 3, 8], STONE);
    sim.run(120);
    assert_close(sim.at("hero"), vec3(0.0, 4.4, 0.0), 0.02);
    assert_close(sim.at("it"), vec3(3.0, 4.0, 0.0), 0.05);
}

#[test]
fn blocks_that_are_not_solid_stop_nothing() {
    let ways: [fn(&mut Voxels); 2] = [
        |voxels| voxels.solid = false,
        |voxels| {
            let mut water = voxels.palette.get(STONE);
            water.solid = false;
            voxels.palette_mut().set(STONE, water);
        },
    ];
    for soften in ways {
        let mut sim: Sim = level(json!([body("it", "BOX", [2.0, 1.0, 0.0], json!({})), hero([0.0, 0.5, 0.0])]));
        sim.fill([-4, 0, -4], [4, 0, 4], STONE);
        sim.run(200);
        soften(sim.resource_mut());
        sim.run(60);
        assert!(sim.at("it").y < -3.0 && sim.at("hero").y < -3.0);
        assert_eq!(sim.probe(vec3(-3.0, 0.0, 0.0), Vec3::NEG_Y), None);
    }
}

#[test]
fn a_character_walks_and_a_crate_rests_far_from_the_origin() {
    let far = ivec3(-5000, 300, 9000);
    let mut sim = level(json!([
        hero((far.as_vec3() + Vec3::Y).into()),
        body("it", "BOX", (far + ivec3(0, 2, 3)).as_vec3().into(), json!({}))
    ]));
    sim.fill((far - IVec3::splat(20).with_y(0)).into(), (far + IVec3::splat(20).with_y(0)).into(), STONE);
    sim.walk_hero(Vec3::X * 4.0, 180);
    assert_close(sim.at("hero") - far.as_vec3(), vec3(12.0, 1.4, 0.0), 0.15);
    assert_close(sim.at("it") - far.as_vec3(), vec3(0.0, 1.0, 3.0), 0.03);
}
