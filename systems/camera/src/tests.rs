//! Camera blocks, each kind of rig, and the default camera.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3, vec2, vec3};
use hecs::Entity;
use tickstone_appearance::{Camera, Projection, activate_camera, active_camera};
use tickstone_assets::Bounds;
use tickstone_data::{Document, ValuePath};
use tickstone_sim::{Command, Control, InputMapper, Registry, Row, Sim, Stage, Transform};

use crate::{add_default_camera, apply_camera_block, move_cameras, set_camera_controlled};

fn game() -> Sim {
    let mut registry = Registry::new();
    crate::register(&mut registry);
    registry.system(Stage::Late, "cameras", move_cameras);
    Sim::new(registry, 0)
}

fn row(json: &str) -> Row {
    Row::in_document(&Arc::new(Document::parse("test.scene.json", json.as_bytes()).unwrap()), ValuePath::default())
}

/// A game with a hero at (1, 0, 0), and a camera with a CAMERA row of these fields.
fn rigged(view: Transform, fields: &str) -> (Sim, Entity, Entity) {
    let mut sim = game();
    let hero = sim.spawn("hero", (Transform::at(Vec3::X),));
    let camera = sim.spawn("camera", (view, Camera::default()));
    sim.apply_rows([(camera, vec![row(&format!(r#"{{"type": "CAMERA", {fields}}}"#))])]);
    (sim, camera, hero)
}

/// Sets these actions on the first tick. They keep their values for the rest.
fn run(sim: &mut Sim, ticks: u32, input: &[(&str, Vec2)]) {
    let commands: Vec<Command> = input.iter().map(|&(action, value)| Command::input(action, value)).collect();
    sim.step(&commands);
    for _ in 1..ticks {
        sim.step(&[]);
    }
    assert_eq!(sim.take_diagnostics(), []);
}

/// Moves an entity, and runs a tick so that the cameras react.
fn place(sim: &mut Sim, entity: Entity, position: Vec3, yaw: f32) {
    sim.set_world_pose(entity, position, Quat::from_rotation_y(yaw));
    run(sim, 1, &[]);
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.distance(expected) < 2e-3, "{found} is not {expected}");
}

#[track_caller]
fn assert_view(sim: &Sim, camera: Entity, eye: Vec3, seen: Vec3) {
    assert_near(sim.world_position(camera), eye);
    assert_near(sim.world_transform(camera).forward(), (seen - eye).normalize());
}

#[test]
fn the_first_camera_is_active_unless_one_is_marked() {
    let mut sim = game();
    // They are spawned out of order, to show that the order of the blocks decides.
    let second = sim.spawn("b", (Transform::IDENTITY,));
    let first = sim.spawn("a", (Transform::IDENTITY,));
    let marked = sim.spawn("c", (Transform::IDENTITY,));
    let also_marked = sim.spawn("d", (Transform::IDENTITY,));

    apply_camera_block(&mut sim, first, row("{}"));
    apply_camera_block(&mut sim, second, row("{}"));
    assert_eq!(active_camera(&sim, 0), Some(first));

    apply_camera_block(&mut sim, marked, row(r#"{"active": true}"#));
    apply_camera_block(&mut sim, also_marked, row(r#"{"active": true}"#));
    assert_eq!(active_camera(&sim, 0), Some(marked));
    activate_camera(&mut sim, second).unwrap();
    assert_eq!(active_camera(&sim, 0), Some(second));
}

#[test]
fn a_block_overwrites_only_the_fields_that_it_has_of_a_lens_below() {
    let mut sim = game();
    let camera = sim.spawn("camera", (Transform::IDENTITY,));
    let lens = sim.spawn("", (Transform::IDENTITY, Camera::default().with_clip_end(77.0)));
    sim.set_parent(lens, Some(camera)).unwrap();
    apply_camera_block(&mut sim, camera, row(r#"{"type": "ortho", "orthoScale": 6, "fov": 0}"#));
    let found: Camera = sim.get(lens).unwrap();
    assert_eq!((found.projection, found.ortho_scale, found.clip_end), (Projection::Orthographic, 6.0, 77.0));
    assert_eq!(sim.take_diagnostics(), []);
}

#[test]
fn impossible_numbers_are_reported_with_their_fields() {
    for (block, field) in
        [(r#"{"fov": 60}"#, "fov"), (r#"{"clipStart": 0}"#, "clipStart"), (r#"{"clipEnd": 0.01}"#, "clipEnd")]
    {
        let mut sim = game();
        let camera = sim.spawn("camera", (Transform::IDENTITY,));
        apply_camera_block(&mut sim, camera, row(block));
        assert!(sim.take_diagnostics()[0].message().contains(field));
        assert!(active_camera(&sim, 0).is_none());
    }
    let (sim, ..) = rigged(Transform::IDENTITY, r#""lowerRadius": 5, "upperRadius": 2"#);
    assert!(sim.take_diagnostics()[0].message().contains("upperRadius"));
}

#[test]
fn a_camera_row_leaves_no_attachment_and_cannot_be_added_later() {
    let (mut sim, camera, _) = rigged(Transform::IDENTITY, r#""cameraType": "FREE""#);
    assert_eq!(sim.attachments(camera).rows(), []);
    assert!(sim.attach(camera, "CAMERA", Default::default()).is_err());
}

#[test]
fn a_free_camera_flies_where_it_looks_and_coasts_by_its_inertia() {
    let view = Transform::IDENTITY.looking_at(Vec3::X);
    let (mut sim, camera, _) = rigged(view, r#""cameraType": "FREE", "speed": 0.6, "inertia": 0.5"#);
    run(&mut sim, 60, &[("CameraMove", Vec2::Y)]);
    // Sixty steps of 0.1 m, less the 0.1 m × (1/2 + 1/4 + ...) that gathering speed costs.
    assert_near(sim.world_position(camera), Vec3::X * 5.9);
    run(&mut sim, 60, &[("CameraMove", Vec2::ZERO)]);
    assert_near(sim.world_position(camera), Vec3::X * 6.0);
}

#[test]
fn the_pointer_turns_a_camera_only_while_dragging_or_captured() {
    let (mut sim, camera, _) = rigged(Transform::IDENTITY, r#""cameraType": "UNIVERSAL""#);
    let quarter_turn = ("CameraPointer", Vec2::X * FRAC_PI_2 / 0.05);
    run(&mut sim, 1, &[quarter_turn]);
    assert_view(&sim, camera, Vec3::ZERO, Vec3::NEG_Z);
    run(&mut sim, 1, &[("CameraDrag", Vec2::X)]);
    assert_view(&sim, camera, Vec3::ZERO, Vec3::X);
    sim.input.cursor_captured = true;
    run(&mut sim, 1, &[("CameraDrag", Vec2::ZERO)]);
    assert_view(&sim, camera, Vec3::ZERO, Vec3::Z);
    run(&mut sim, 3, &[("CameraPointer", Vec2::Y * 100.0)]);
    assert!((0.999..1.0).contains(&sim.transform(camera).forward().y), "it stops short of the pole");
}

#[test]
fn each_scheme_binds_its_own_keys() {
    for (keys, moving) in [
        (r#"{}"#, [true, false, false]),
        (r#"{"scheme": "WASD"}"#, [false, true, false]),
        (r#"{"scheme": "BOTH"}"#, [true, true, false]),
        (r#"{"scheme": "CUSTOM", "up": "I"}"#, [false, false, true]),
    ] {
        let moves = |key: &str| {
            let (mut sim, camera, _) = rigged(Transform::IDENTITY, &format!(r#""cameraType": "FREE", "keys": {keys}"#));
            let mut mapper = InputMapper::default();
            mapper.set(&sim.input, Control::key(key), 1.0);
            sim.step(&sim.input.commands_for(0, &mapper.sample(&sim.input)));
            sim.world_position(camera).z < 0.0
        };
        assert_eq!(["ArrowUp", "w", "i"].map(moves), moving, "{keys}");
    }
}

#[test]
fn only_an_active_attached_camera_is_steered() {
    let (mut sim, camera, _) = rigged(Transform::IDENTITY, r#""cameraType": "FREE", "inertia": 0"#);
    set_camera_controlled(&mut sim, camera, false).unwrap();
    run(&mut sim, 5, &[("CameraMove", Vec2::Y)]);
    set_camera_controlled(&mut sim, camera, true).unwrap();
    let other = sim.spawn("other", (Transform::IDENTITY, Camera::default().with_priority(9)));
    run(&mut sim, 5, &[]);
    assert_eq!(sim.world_position(camera), Vec3::ZERO);
    sim.world.despawn(other).unwrap();
    run(&mut sim, 6, &[]);
    assert_near(sim.world_position(camera), Vec3::NEG_Z);
}

#[test]
fn lock_roll_levels_the_horizon() {
    let rolled = Transform { rotation: Quat::from_rotation_z(0.5), ..Transform::IDENTITY };
    let (sim, camera, _) = rigged(rolled, r#""cameraType": "FREE", "lockRoll": true"#);
    assert_near(sim.transform(camera).rotation * Vec3::Y, Vec3::Y);
}

#[test]
fn an_arc_camera_keeps_its_eye_and_circles_its_target() {
    let (mut sim, camera, hero) = rigged(Transform::at(vec3(1.0, 3.0, 4.0)), r#""target": "hero", "lowerRadius": 2.5"#);
    assert_view(&sim, camera, vec3(1.0, 3.0, 4.0), Vec3::X);
    place(&mut sim, hero, Vec3::splat(9.0), 0.0);
    run(&mut sim, 1, &[("CameraDrag", Vec2::X), ("CameraPointer", Vec2::X * FRAC_PI_2 / 0.05)]);
    assert_view(&sim, camera, vec3(-3.0, 3.0, 0.0), Vec3::X);
    run(&mut sim, 30, &[("CameraDrag", Vec2::ZERO), ("CameraZoom", Vec2::X)]);
    assert_view(&sim, camera, vec3(-1.0, 1.5, 0.0), Vec3::X);
}

#[test]
fn an_arc_camera_without_a_target_pivots_at_its_radius() {
    let (mut sim, camera, _) = rigged(Transform::IDENTITY, r#""radius": 4"#);
    run(&mut sim, 1, &[("CameraDrag", Vec2::X), ("CameraPointer", Vec2::X * PI / 0.05)]);
    assert_view(&sim, camera, Vec3::Z * -8.0, Vec3::ZERO);
}

#[test]
fn tracking_and_offset_cameras_keep_their_world_offset() {
    for fields in [r#""target": "hero", "trackTarget": true"#, r#""target": "hero", "cameraType": "FOLLOW""#] {
        let (mut sim, camera, hero) = rigged(Transform::at(vec3(1.0, 3.0, 4.0)), fields);
        place(&mut sim, hero, vec3(10.0, 1.0, 0.0), 1.0);
        assert_view(&sim, camera, vec3(10.0, 4.0, 4.0), vec3(10.0, 1.0, 0.0));
        sim.destroy(hero);
        run(&mut sim, 2, &[]);
        assert_near(sim.world_position(camera), vec3(10.0, 4.0, 4.0));
    }
}

#[test]
fn an_orbit_follower_turns_with_its_target() {
    let follow = r#""target": "hero", "cameraType": "FOLLOW", "followMode": "ORBIT""#;
    let (mut sim, camera, hero) = rigged(Transform::at(vec3(1.0, 3.0, 4.0)), follow);
    place(&mut sim, hero, Vec3::ZERO, FRAC_PI_2);
    assert_view(&sim, camera, vec3(4.0, 3.0, 0.0), Vec3::ZERO);

    let written =
        format!(r#"{follow}, "useBlenderTransform": false, "distance": 6, "height": 2, "rotationOffset": 90"#);
    let (mut sim, camera, hero) = rigged(Transform::at(vec3(1.0, 3.0, 4.0)), &written);
    assert_view(&sim, camera, vec3(7.0, 2.0, 0.0), Vec3::X);
    place(&mut sim, hero, Vec3::ZERO, FRAC_PI_2);
    assert_view(&sim, camera, vec3(0.0, 2.0, -6.0), Vec3::ZERO);
}

#[test]
fn a_rig_under_a_parent_aims_the_lens_that_an_exporter_put_below_it() {
    let mut sim = game();
    let hero = sim.spawn("hero", (Transform::IDENTITY,));
    let turned = |rotation| Transform { rotation, ..Transform::at(Vec3::Z * 5.0) };
    let mount = sim.spawn("mount", (turned(Quat::from_rotation_y(PI)),));
    let camera = sim.spawn("camera", (turned(Quat::from_rotation_y(PI)),));
    let lens = sim.world.spawn((turned(Quat::from_rotation_x(-FRAC_PI_2)), Camera::default()));
    sim.set_parent(camera, Some(mount)).unwrap();
    sim.set_parent(lens, Some(camera)).unwrap();
    sim.apply_rows([(camera, vec![row(r#"{"type": "CAMERA", "cameraType": "FOLLOW", "target": "hero"}"#)])]);
    place(&mut sim, hero, Vec3::X, 0.0);
    assert_view(&sim, lens, vec3(1.0, 0.0, 5.0), Vec3::X);
}

#[test]
fn a_globe_camera_travels_at_its_height_and_stops_above_the_ground() {
    let globe = r#""cameraType": "GEOSPATIAL", "planetRadius": 10, "checkCollisions": true"#;
    let (mut sim, camera, _) = rigged(Transform::at(Vec3::Z * 15.0), globe);
    run(&mut sim, 60, &[("CameraMove", Vec2::X)]);
    // Half a radian a second, at a height of half the radius.
    assert_view(&sim, camera, Quat::from_rotation_y(0.5) * Vec3::Z * 15.0, Vec3::ZERO);
    run(&mut sim, 200, &[("CameraMove", Vec2::ZERO), ("CameraZoom", vec2(3.0, 0.0))]);
    assert!((sim.world_position(camera).length() - 10.2).abs() < 1e-3);
}

#[test]
fn the_default_camera_shows_every_corner_at_any_size() {
    for size in [1e-3, 1.0, 1e4] {
        let mut sim = game();
        let bounds = Bounds { min: vec3(3.0, -1.0, 2.0) * size, max: vec3(9.0, 1.0, 3.0) * size };
        let camera = add_default_camera(&mut sim, Some(bounds));
        let view = glam::Mat4::from(sim.world_matrix(camera).inverse());
        let to_clip = sim.get::<Camera>(camera).unwrap().projection_matrix(1.0) * view;
        let corners =
            (0..8).map(|i| Vec3::select(glam::BVec3::new(i & 1 > 0, i & 2 > 0, i & 4 > 0), bounds.min, bounds.max));
        let seen = Bounds::around(corners.map(|corner| to_clip.project_point3(corner))).unwrap();
        let reach = seen.min.abs().max(seen.max.abs());
        assert!(reach.z < 1.0 && (0.9..1.0).contains(&reach.truncate().max_element()), "{reach}");
    }
}
