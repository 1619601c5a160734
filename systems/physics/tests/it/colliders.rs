//! The sizes and shapes of colliders, and changing them during play.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3, vec3};
use serde_json::{Value as Json, json};
use tickstone_assets::OwnedMeshes;
use tickstone_physics::{Collider, RigidBody, SimPhysics, wireframe};
use tickstone_sim::{Sim, Transform};

use crate::support::*;

/// The far side of a shape along each axis, seen through `middle`.
fn reach(sim: &Sim, middle: Vec3) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| sim.probe(middle, -Vec3::AXES[axis]).unwrap()[axis]))
}

fn shaped(scale: [f32; 3], mut fields: Json) -> Sim {
    fields["type"] = "COLLIDER".into();
    level(json!([{"id": "it", "scale": scale, "mesh": "BOX", "rows": [fields]}]))
}

#[test]
fn manual_shapes_have_the_sizes_written_and_scale_by_the_rules() {
    for (shape, plain, scaled) in [
        ("BOX", [1.0, 2.0, 3.0], [2.0, 10.0, 9.0]),
        ("SPHERE", [0.7; 3], [3.5; 3]),
        ("CAPSULE", [0.7, 1.5, 0.7], [2.1, 7.5, 2.1]),
        ("CYLINDER", [0.7, 1.5, 0.7], [2.1, 7.5, 2.1]),
    ] {
        let fields = json!({"shape": shape, "autoFit": false, "size": [2, 4, 6], "radius": 0.7, "height": 3});
        assert_close(reach(&shaped([1.0; 3], fields.clone()), Vec3::ZERO), plain.into(), 2e-3);
        assert_close(reach(&shaped([2.0, 5.0, 3.0], fields.clone()), Vec3::ZERO), scaled.into(), 2e-3);
        let unscaled = with(fields, "applyObjectScale", false.into());
        assert_close(reach(&shaped([2.0, 5.0, 3.0], unscaled), Vec3::ZERO), plain.into(), 2e-3);
    }
}

#[test]
fn a_capsule_has_round_ends_and_a_short_one_is_a_ball() {
    let top = |shape, height| {
        let sim = shaped([1.0; 3], json!({"shape": shape, "autoFit": false, "radius": 1, "height": height}));
        sim.probe(vec3(0.6, 0.0, 0.0), Vec3::NEG_Y).unwrap().y
    };
    assert_near(top("CYLINDER", 4.0), 2.0, 2e-3);
    assert_near(top("CAPSULE", 4.0), 1.8, 2e-3);
    assert_near(top("CAPSULE", 0.5), 0.8, 2e-3);
}

#[test]
fn fitted_shapes_follow_the_mesh_and_ignore_the_numbers() {
    for (shape, expected) in
        [("BOX", [2.0; 3]), ("SPHERE", [2.0, 3.0, 2.0]), ("CAPSULE", [2.0, 3.0, 2.0]), ("CYLINDER", [2.0; 3])]
    {
        let row = json!({"type": "COLLIDER", "shape": shape, "size": [9, 9, 9], "radius": 0, "center": [5, 5, 5]});
        let sim = level(json!([{"id": "it", "mesh": "trough.obj", "rows": [row]}]));
        assert_close(reach(&sim, Vec3::Y), expected.into(), 2e-3);
    }
}

#[test]
fn a_centre_is_scaled_and_a_rotation_turns_the_shape() {
    let turn = Quat::from_rotation_z(FRAC_PI_2);
    let sim = shaped([2.0; 3], json!({"autoFit": false, "size": [4, 1, 1], "center": [1, 2, 3], "rotation": turn}));
    assert_close(reach(&sim, vec3(2.0, 4.0, 6.0)), vec3(3.0, 8.0, 7.0), 1e-3);
}

#[test]
fn a_parents_scale_counts_even_when_it_changes_later() {
    let mut sim = level(json!([
        {"id": "parent", "scale": [2, 3, 4]},
        {"id": "child", "parent": "parent", "at": [1, 0, 0], "mesh": "BOX", "rows": [{"type": "COLLIDER"}]},
    ]));
    assert_close(reach(&sim, vec3(2.0, 0.0, 0.0)), vec3(3.0, 1.5, 2.0), 1e-3);
    sim.world.get::<&mut Transform>(sim.entity("parent")).unwrap().scale = Vec3::splat(10.0);
    sim.run(1);
    assert_close(reach(&sim, vec3(10.0, 0.0, 0.0)), vec3(15.0, 5.0, 5.0), 1e-3);
}

#[test]
fn a_fit_covers_the_meshes_of_owned_descendants() {
    let mut sim = level(json!([
        {"id": "it", "mesh": "BOX"},
        {"id": "arm", "parent": "it", "at": [3, 0, 0], "mesh": "BOX"},
        {"id": "guest", "parent": "it", "at": [0, 9, 0], "mesh": "BOX"},
    ]));
    let (it, arm) = (sim.entity("it"), sim.entity("arm"));
    sim.world.insert_one(it, OwnedMeshes([it, arm].into())).unwrap();
    sim.add_collider(it, Collider::default()).unwrap();
    assert_close(reach(&sim, Vec3::ZERO), vec3(3.5, 0.5, 0.5), 1e-3);
}

#[test]
fn a_mesh_keeps_its_hollow_and_a_hull_fills_it_mirrored_or_not() {
    for scale in [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0]] {
        for (shape, rest) in [("MESH", 1.0), ("CONVEX", 2.5)] {
            let rows = json!([{"type": "COLLIDER", "shape": shape}]);
            let trough = json!({"id": "it", "scale": scale, "mesh": "trough.obj", "rows": rows});
            let mut sim = level(json!([trough, body("ball", "SPHERE", [0.0, 4.0, 0.0], json!({}))]));
            sim.run(150);
            assert_near(sim.at("ball").y, rest, 0.02);
        }
    }
}

#[test]
fn a_dynamic_mesh_is_split_into_convex_parts_that_keep_its_hollow() {
    let rows = json!([{"type": "COLLIDER", "shape": "MESH"}, {"type": "RIGIDBODY", "mass": 50}]);
    let trough = json!({"id": "it", "at": [0, 0.5, 0], "mesh": "trough.obj", "rows": rows});
    let mut sim = level(json!([floor(), trough, body("ball", "SPHERE", [0.0, 4.0, 0.0], json!({}))]));
    sim.run(120);
    assert_near(sim.at("it").y, 0.0, 0.03);
    assert_near(sim.at("ball").y, 1.0, 0.25);
}

#[test]
fn a_flat_mesh_is_a_floor_in_every_shape_that_can_be_flat() {
    for shape in ["BOX", "CYLINDER", "CONVEX", "MESH"] {
        let plane =
            json!({"id": "it", "scale": [9, 1, 9], "mesh": "PLANE", "rows": [{"type": "COLLIDER", "shape": shape}]});
        let mut sim = level(json!([plane, body("crate", "BOX", [0.0, 8.0, 0.0], json!({}))]));
        sim.run(200);
        assert_near(sim.at("crate").y, 0.5, 0.02);
    }
}

#[test]
fn a_fit_with_no_mesh_warns_and_leaves_no_row() {
    let sim = load(json!({}), json!([{"id": "it", "rows": [{"type": "COLLIDER"}]}]));
    assert_mentions(&sim.problems(), &["warning", "no mesh", "test.scene.json:", "\"it\"", "autoFit"]);
    assert!(!sim.has_body(sim.entity("it")) && sim.attachments(sim.entity("it")).rows().is_empty());
}

#[test]
fn several_colliders_make_one_body_in_which_only_the_solids_bear_weight() {
    let leg = |x| json!({"type": "COLLIDER", "autoFit": false, "center": [x, -1, 0]});
    let aura = json!({"type": "COLLIDER", "shape": "SPHERE", "autoFit": false, "radius": 4, "isTrigger": true});
    let table = json!({"id": "it", "at": [0, 2, 0], "rows": [leg(-2), leg(2), aura, {"type": "RIGIDBODY"}]});
    let mut sim = level(json!([floor(), table]));
    sim.run(90);
    let (it, floor) = (sim.entity("it"), sim.entity("floor"));
    assert_close(sim.at("it"), vec3(0.0, 1.5, 0.0), 0.02);
    assert!(sim.overlaps(it, floor) && sim.contact(it, floor).is_some());
    assert_eq!(sim.raycast(vec3(0.0, 9.0, 0.0), Vec3::NEG_Y, 20.0).unwrap().entity, floor);
}

#[test]
fn rows_added_and_removed_in_play_change_the_body() {
    let mut sim = level(json!([floor(), slab("it", [0.0, 3.0, 0.0], [1.0; 3])]));
    let it = sim.entity("it");
    sim.run(10);
    sim.add_rigid_body(it, RigidBody::dynamic(2.0)).unwrap();
    sim.run(20);
    let speed = sim.velocity(it);
    assert_near(speed.y, -G * 20.0 * DT, 1e-3);

    sim.add_collider(it, Collider::sphere(1.0)).unwrap();
    assert_eq!(sim.velocity(it), speed);
    sim.run(120);
    assert_near(sim.at("it").y, 1.0, 0.02);

    sim.detach(it, 2).unwrap();
    sim.run(120);
    assert_near(sim.at("it").y, 0.5, 0.02);

    assert!(sim.detach_first(it, "RIGIDBODY").unwrap());
    sim.put("it", vec3(0.0, 5.0, 0.0));
    sim.run(30);
    assert_near(sim.probe(Vec3::ZERO, Vec3::NEG_Y).unwrap().y, 5.5, 1e-3);

    assert!(sim.detach_first(it, "COLLIDER").unwrap());
    assert!(!sim.has_body(it));
    assert_near(sim.probe(Vec3::ZERO, Vec3::NEG_Y).unwrap().y, 0.0, 1e-3);
}

#[test]
fn a_sleeping_body_falls_when_its_support_goes_or_moves() {
    let ways: [fn(&mut Sim); 4] = [
        |sim| sim.destroy(sim.entity("shelf")),
        |sim| sim.world.despawn(sim.entity("shelf")).unwrap(),
        |sim| assert!(sim.detach_first(sim.entity("shelf"), "COLLIDER").unwrap()),
        |sim| sim.put("shelf", vec3(9.0, 2.0, 0.0)),
    ];
    for take_away in ways {
        let shelf = slab("shelf", [0.0, 2.0, 0.0], [2.0, 1.0, 2.0]);
        let mut sim = level(json!([floor(), shelf, body("crate", "BOX", [0.0, 3.0, 0.0], json!({}))]));
        sim.run(180);
        assert!(sim.is_asleep(sim.entity("crate")));
        take_away(&mut sim);
        sim.run(120);
        assert_near(sim.at("crate").y, 0.5, 0.02);
    }
}

#[test]
fn the_wireframe_of_a_box_is_its_twelve_edges() {
    let mut lengths = Vec::new();
    wireframe(&level(json!([slab("it", [5.0; 3], [1.0, 2.0, 3.0])])), |from, to, _| lengths.push(from.distance(to)));
    lengths.sort_by(f32::total_cmp);
    assert_eq!(lengths, [[1.0; 4], [2.0; 4], [3.0; 4]].concat());
}
