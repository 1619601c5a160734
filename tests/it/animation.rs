//! Cameras, clips and rebinding, from levels and scripts.

use glam::{Quat, Vec3, vec3};
use tickstone::{Game, Launch, Session};

use crate::support::{Project, entity, position, test_data};

/// A level with the slab, a marker at x = 20, a camera that follows the slab, and a fixed camera.
///
/// The slab has `script`, and the further `components`, each of which starts with a comma.
fn level(script: &str, components: &str) -> Project {
    let level = format!(
        r#"{{"version": 5, "glb": "slab.gltf", "entities": [
          {{"id": "slab", "name": "Slab", "components": [{{"type": "SCRIPT", "script": "slab"}} {components}]}},
          {{"id": "marker", "name": "Marker", "transform": {{"position": [20, 0, 0]}}, "components": []}},
          {{"id": "chase", "name": "Chase", "transform": {{"position": [0, 3, 4]}}, "camera": {{}},
            "components": [{{"type": "CAMERA", "cameraType": "FOLLOW", "target": "slab"}}]}},
          {{"id": "fixed", "name": "Fixed", "transform": {{}}, "camera": {{"fov": 0.5}}, "components": []}}]}}"#
    );
    Project::new().with_slab().with("main.scene.json", level).with("slab.rhai", script)
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.distance(expected) < 1e-3, "{found} is not {expected}");
}

#[test]
fn a_script_chains_clips_and_a_camera_follows_in_the_same_tick() {
    let script = r#"
        fn on_start() {
            print(this.entity.animations);
            this.entity.play_animation("slide", #{ once: true, speed: 2 });
        }
        fn on_animation_finished(clip) {
            print(`${clip} ended at ${tick()}: ${this.entity.animation_playing}`);
            this.entity.play_animation("Rise", 1);
        }"#;
    let project = level(script, "");
    project
        .run("run main.scene.json --headless --ticks 45 --dump dump.json")
        .succeeds()
        .says(&[r#"["Slide", "Rise"]"#, "Slide ended at 29: false"]);
    // A quarter of the way from the end of the slide to the rise, which is itself a quarter done.
    let slab = vec3(6.0 * 0.75, 0.5 * 0.25, 0.0);
    assert_near(position(&project.json("dump.json"), "slab"), slab);
    assert_near(position(&project.json("dump.json"), "chase"), slab + vec3(0.0, 3.0, 4.0));
    project.run("verify main.scene.json --ticks 70 --rollback 3").succeeds();
}

#[test]
fn a_script_seeks_reverses_and_stops_a_clip() {
    let script = r#"fn on_update(dt) {
        let slab = this.entity;
        if tick() == 0 { slab.play_animation(); slab.animation_time = slab.animation_duration / 2; slab.animation_speed = -1; }
        if tick() == 10 { print(`playing ${slab.animation}`); slab.stop_animation(); }
    }"#;
    let project = level(script, "");
    project.run("run main.scene.json --headless --ticks 20 --dump dump.json").succeeds().says(&["playing Slide"]);
    assert_near(position(&project.json("dump.json"), "slab"), Vec3::X * 2.0);
}

#[test]
fn a_script_drives_an_animator() {
    let animator = r#", {"type": "ANIMATOR", "parameters": [{"name": "up", "type": "bool"}], "states": [{"id": "Slide"}, {"id": "Rise"}],
        "transitions": [{"from": "Slide", "to": "Rise", "conditions": [{"kind": "param", "param": "up", "boolValue": true}]}]}"#;
    let script = r#"fn on_update(dt) { this.entity.set_animator("up", tick() >= 10); this.state = this.entity.animator_state; }"#;
    let dump = level(script, animator).dump("run main.scene.json --ticks 40");
    assert_eq!(entity(&dump, "slab")["scripts"]["slab"]["state"], "Rise");
    assert_near(position(&dump, "slab"), Vec3::Y);
}

#[test]
fn a_script_switches_and_retargets_cameras() {
    let script = r#"fn on_start() {
        print(`first ${active_camera().id}`);
        find("fixed").activate_camera();
        print(`then ${active_camera().id} ${active_camera().fov}`);
        let chase = find("chase");
        chase.camera_target = find("marker");
    }"#;
    let project = level(script, "");
    project
        .run("run main.scene.json --headless --ticks 2 --dump dump.json")
        .succeeds()
        .says(&["first chase", "then fixed 0.5"]);
    assert_near(position(&project.json("dump.json"), "chase"), vec3(20.0, 3.0, 4.0));
}

#[test]
fn a_bad_animation_camera_or_binding_call_is_reported_with_a_fix() {
    for (call, remedy) in [
        (r#"this.entity.play_animation("Rice")"#, "did you mean \"Rise\""),
        (r#"this.entity.play_animation("Rise", #{ fase: 1 })"#, "did you mean \"fade\""),
        (r#"let fixed = find("fixed"); fixed.fov = 60"#, "radians"),
        (r#"find("fixed").control_camera(false)"#, "CAMERA component"),
        (r#"rebind("Jump", "spaec")"#, "did you mean \"space\""),
    ] {
        let project = level(&format!("fn on_start() {{ {call}; }}"), "");
        project.run("run main.scene.json --headless --ticks 1").fails().says(&["slab.rhai:1", remedy]);
    }
}

#[test]
fn a_script_reads_and_replaces_bindings() {
    let script = r#"fn on_start() {
        rebind("Jump", ["j", bindings("Jump")[1], #{ device: "mouse", control: "left" }]);
        for binding in bindings("Jump") { print(`${binding.device}/${binding.control}`); }
        rebind_next("Move", "up");
        print(`waiting for ${rebinding()}`);
    }"#;
    let result = level(script, "").run("run main.scene.json --headless --ticks 1").succeeds();
    assert_eq!(result.stdout, "KEYBOARD/j\nGAMEPAD/button\nMOUSE/left\nwaiting for Move\n");
}

#[test]
fn an_input_list_flies_a_free_camera_from_its_first_tick_and_a_misspelt_key_warns() {
    let level = r#"{"version": 5, "entities": [{"id": "eye", "name": "Eye", "camera": {},
        "components": [{"type": "CAMERA", "cameraType": "FREE", "inertia": 0}]}],
        "scene": {"inputActions": {"maps": [{"name": "Player", "actions": [{"name": "Run", "bindings": [{"control": "shfit"}]}]}]}}}"#;
    let input = r#"[{"tick": 0, "action": "CameraMove", "value": [1, 0]}]"#;
    let project = Project::new().with("main.scene.json", level).with("input.json", input);
    let result = project.run("run main.scene.json --headless --input input.json --ticks 30 --dump dump.json");
    result.succeeds().says(&["warning", "bindings[0]", "did you mean \"shift\""]);
    assert_near(position(&project.json("dump.json"), "eye"), Vec3::X * 5.0);
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn the_vane_in_the_test_data_turns_a_quarter_in_a_second() {
    let launch = Launch::level(test_data().join("yard/yard.scene.json"));
    let mut session = Session::start(&Game::new(), &launch).unwrap();
    session.run(60).unwrap();
    let vane = session.sim().find("Vane").unwrap();
    let before = session.sim().world_transform(vane).rotation;
    session.run(60).unwrap();
    let after = session.sim().world_transform(vane).rotation;

    let turn = before.inverse() * after;
    let quarter_turn = Quat::from_rotation_y(90_f32.to_radians());
    assert!(turn.angle_between(quarter_turn) < 0.05 || turn.angle_between(quarter_turn.inverse()) < 0.05);
}

#[test]
fn a_cross_fade_and_a_following_camera_allocate_nothing() {
    let script = r#"fn on_start() { this.entity.play_animation("Slide"); this.entity.play_animation("Rise", 100); }"#;
    let project = level(script, "");
    let mut session = project.start_session();
    session.run(5).unwrap();
    let sim = session.sim_mut();
    let chase = sim.find("chase").unwrap();
    let start = sim.world_position(chase);

    let before = crate::heap::allocations();
    for _ in 0..20 {
        tickstone_level::start_scene(sim);
        tickstone_animation::animate(sim);
        tickstone_camera::move_cameras(sim);
        tickstone_level::leave_scene(sim);
    }
    assert_eq!(crate::heap::allocations(), before);
    assert_ne!(sim.world_position(chase), start);
}
