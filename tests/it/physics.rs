//! Physics as levels and scripts use it.

use serde_json::{Value as Json, json};
use tickstone::prelude::*;

use crate::support::{Project, entities, entity, position, test_data};

/// A level's entity with a box model, and the list of further `components`.
fn box_entity(id: &str, at: [f32; 3], scale: [f32; 3], components: Json) -> Json {
    let mut rows = vec![json!({"type": "MODEL", "shape": "BOX"})];
    rows.extend_from_slice(components.as_array().unwrap());
    json!({"id": id, "name": id, "transform": {"position": at, "scale": scale}, "components": rows})
}

fn floor() -> Json {
    box_entity("floor", [0.0, -0.5, 0.0], [40.0, 1.0, 40.0], json!([{"type": "COLLIDER"}]))
}

fn project(entities: Json, script: &str) -> Project {
    let level = json!({"version": 5, "entities": entities});
    Project::new().with("main.scene.json", level.to_string()).with("it.rhai", script)
}

/// Runs the level, and returns the lines that its scripts print.
fn printed(entities: Json, script: &str, ticks: u32) -> Vec<String> {
    let result = project(entities, script).run(&format!("run main.scene.json --headless --ticks {ticks}")).succeeds();
    assert_eq!(result.stderr, "");
    result.stdout.lines().map(str::to_owned).collect()
}

/// The component that attaches the project's script.
fn script() -> Json {
    json!({"type": "SCRIPT", "script": "it"})
}

#[test]
fn trigger_hooks_fire_on_both_entities_and_then_the_message() {
    let messages = json!([{"target": "zone", "message": "in"}]);
    let zone = box_entity(
        "zone",
        [3.0, 0.5, 0.0],
        [1.0; 3],
        json!([{"type": "COLLIDER", "isTrigger": true, "eventMessages": messages}, script()]),
    );
    let hero = box_entity("hero", [0.0, 0.9, 0.0], [1.0; 3], json!([{"type": "CHARACTER"}, script()]));
    let code = r#"
        fn on_update(dt) { if this.entity.id == "hero" { this.entity.walk(vec3(4, 0, 0)); } }
        fn on_trigger_enter(other) { print(`${this.entity.id} meets ${other.id}: ${this.entity.touches(other)}`); }
        fn on_trigger_exit(other) { print(`${this.entity.id} leaves ${other.id}: ${other.position.x > 3.0}`); }
        fn on_message(message, source) { print(`${message} from ${source.id}`); }"#;
    assert_eq!(
        printed(json!([floor(), zone, hero]), code, 90),
        [
            "zone meets hero: true",
            "hero meets zone: true",
            "in from hero",
            "zone leaves hero: true",
            "hero leaves zone: false"
        ]
    );
}

#[test]
fn a_collision_gives_one_enter_a_stay_on_each_later_tick_and_one_exit() {
    let it = box_entity("crate", [0.0, 0.5, 0.0], [1.0; 3], json!([{"type": "RIGIDBODY", "mass": 6}, script()]));
    let code = r#"
        fn on_update(dt) { if tick() == 3 { this.entity.apply_impulse(vec3(0, 30, 0)); } }
        fn on_collision_enter(other, contact) { print(`enter ${tick()} ${other.id} ${to_int(round(contact.normal.y))}`); }
        fn on_collision_stay(other, contact) { print(`stay ${tick()} ${to_int(round(contact.impulse))}`); }
        fn on_collision_exit(other) { print(`exit ${tick()} ${other.id}`); }"#;
    // Six kilograms press with 0.98 newton seconds a tick.
    let expected = ["enter 0 floor 1", "stay 1 1", "stay 2 1", "stay 3 0", "exit 4 floor"];
    assert_eq!(printed(json!([floor(), it]), code, 20), expected);
}

#[test]
fn both_collision_hooks_run_even_if_each_entity_destroys_the_other() {
    let body = |id| box_entity(id, [0.0; 3], [1.0; 3], json!([{"type": "RIGIDBODY"}, script()]));
    let code = "fn on_collision_enter(other, contact) { print(this.entity.id); other.destroy(); }";
    assert_eq!(printed(json!([body("a"), body("b")]), code, 3), ["a", "b"]);
}

#[test]
fn a_coin_that_two_characters_reach_in_one_tick_is_taken_once() {
    let coin = box_entity("coin", [0.0; 3], [9.0; 3], json!([{"type": "COLLIDER", "isTrigger": true}, script()]));
    let taker = |id, x| box_entity(id, [x, 0.0, 0.0], [1.0; 3], json!([{"type": "CHARACTER"}]));
    let code = "fn on_trigger_enter(other) { print(other.id); this.entity.destroy(); }";
    assert_eq!(printed(json!([coin, taker("a", -2.0), taker("b", 2.0)]), code, 3), ["a"]);
}

#[test]
fn queries_work_in_on_start_and_take_filters() {
    let zone = box_entity("zone", [0.0, 2.0, 0.0], [1.0; 3], json!([{"type": "COLLIDER", "isTrigger": true}]));
    let eye = box_entity("eye", [0.0, 5.0, 0.0], [1.0; 3], json!([{"type": "COLLIDER"}, script()]));
    let code = r#"
        fn show(hit) { print(if hit == () { "nothing" } else { `${hit.entity.id} ${round(hit.distance * 10) / 10}` }); }
        fn on_start() {
            let here = this.entity.position;
            let down = vec3(0, -1, 0);
            show(raycast(here, down, 100));
            show(raycast(here, down, 4));
            show(raycast(here, down, 100, #{ triggers: true }));
            show(raycast(here - down * 9, down, 100, #{ ignore: this.entity, layers: ["Default"] }));
            show(cast_sphere(here, 0.3, down, 100));
            show(cast_box(here, vec3(1, 2, 1), down, 100, #{ skip_layers: "Default" }));
            print(overlap_sphere(here, 6).map(|it| it.id));
            print(overlap_box(here, vec3(1, 7, 1), #{ triggers: true, ignore: [this.entity, ()] }).map(|it| it.id));
        }"#;
    let expected = [
        "floor 5.0",
        "nothing",
        "zone 2.5",
        "floor 14.0",
        "floor 4.7",
        "nothing",
        r#"["floor", "eye"]"#,
        r#"["zone"]"#,
    ];
    assert_eq!(printed(json!([floor(), zone, eye]), code, 0), expected);
}

#[test]
fn a_script_adds_and_removes_a_body_and_a_constraint_and_moves_the_body() {
    let code = r#"fn on_update(dt) {
        let it = this.entity;
        switch tick() {
            0 => {
                set_gravity(vec3(0, 0, 0));
                it.add_attachment("RIGIDBODY", #{ mass: 2 });
                it.velocity.x = 1;
                it.apply_force(vec3(0, 120, 0));
            }
            60 => it.add_attachment("CONSTRAINT", #{ constraintType: "FIXED", target: find("floor") }),
            90 => { it.remove_attachment("CONSTRAINT"); it.apply_impulse(vec3(0, 0, 12)); }
            100 => { it.remove_attachment("RIGIDBODY"); }
        }
    }"#;
    let it = box_entity("it", [0.0, 3.0, 0.0], [1.0; 3], json!([script()]));
    let dump = project(json!([floor(), it]), code).dump("run main.scene.json --ticks 150");
    assert!(position(&dump, "it").distance(vec3(1.0, 4.0, 1.0)) < 0.03, "{}", position(&dump, "it"));
    assert_eq!(entity(&dump, "it")["attachments"], json!(["MODEL", "SCRIPT"]));
}

#[test]
fn a_scripts_bad_number_is_an_error_at_its_line() {
    for (call, words) in [
        ("it.velocity = vec3(0.0 / 0.0, 0, 0)", "must be finite"),
        ("it.apply_impulse(vec3(1e30, 0, 0))", "`impulse` cannot be"),
        ("it.add_attachment(\"COLLIDER\", #{ autoFit: false, size: vec3(1, -1, 1) })", "`size` cannot be"),
        ("it.jump(3)", "not a character"),
        ("overlap_sphere(it.position, 0)", "`radius` cannot be 0"),
        ("raycast(it.position, it.up, 9, #{ layer: \"Default\" })", "mean \"layers\""),
        ("raycast(it.position, it.up, 9, #{ layers: \"Walls\" })", "unknown collision layer"),
    ] {
        let it = box_entity("it", [0.0; 3], [1.0; 3], json!([{"type": "RIGIDBODY"}, script()]));
        let project = project(json!([it]), &format!("fn on_start() {{\n let it = this.entity;\n {call};\n}}"));
        project.run("run main.scene.json --headless --ticks 5 --dump dump.json").fails().says(&["it.rhai:3:", words]);
        assert!(position(&project.json("dump.json"), "it").length() < 0.05);
    }
}

/// The ids in a level from Blender are unreadable, so these tests find its entities by name.
fn named<'a>(dump: &'a Json, name: &str) -> &'a Json {
    entities(dump).iter().find(|entity| entity["name"] == name).unwrap()
}

fn position_of_named(dump: &Json, name: &str) -> Vec3 {
    serde_json::from_value(named(dump, name)["position"].clone()).unwrap()
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn the_yard_in_the_test_data_ends_as_it_was_designed_to_and_passes_verify() {
    let project = Project::new();
    let yard = test_data().join("yard/yard.scene.json");
    let dump_after = |ticks: u32| project.dump(&format!("run {} --ticks {ticks}", yard.display()));

    let dump = dump_after(300);
    let heights = [("Crate 0", 0.5), ("Crate 1", 1.5), ("Crate 2", 2.5), ("Solid", 2.6), ("Ghost", 0.5), ("Ball", 0.5)];
    for (name, height) in heights {
        assert!((position_of_named(&dump, name).y - height).abs() < 0.05, "{}", named(&dump, name));
    }
    let board = &named(&dump, "Scoreboard")["scripts"]["scoreboard"];
    assert_eq!(board["score"], 3);
    assert_eq!(board["scorer"], "Ball");
    assert!((board["lowest"].as_f64().unwrap() - 3.0).abs() < 0.05);

    for (ticks, degrees) in [(30, 45.0), (60, 90.0), (300, 90.0)] {
        let dump = dump_after(ticks);
        // The pendulum's bob hangs 2 metres from its pivot.
        assert!((position_of_named(&dump, "Bob").distance(vec3(7.0, 5.0, -3.0)) - 2.0).abs() < 0.01);
        let vane: Quat = serde_json::from_value(named(&dump, "Vane")["rotation"].clone()).unwrap();
        assert!((vane.angle_between(Quat::IDENTITY).to_degrees() - degrees).abs() < 5.0, "{vane}");
    }
    project.run(&format!("verify {} --ticks 300", yard.display())).succeeds().says(&[dump["hash"].as_str().unwrap()]);
}

#[test]
fn steps_with_a_walker_a_lift_and_blocks_allocate_nothing_of_their_own() {
    let land = json!([{"type": "VOXELS", "fills": [{"from": [-9, 0, 10], "to": [9, 0, 19], "block": 1}]}]);
    let entities = json!([
        floor(),
        {"id": "land", "name": "land", "components": land},
        box_entity("hero", [0.0, 1.4, 14.0], [1.0; 3], json!([{"type": "CHARACTER"}])),
        box_entity("lift", [5.0, 1.0, 0.0], [3.0, 0.2, 3.0], json!([{"type": "RIGIDBODY", "bodyType": "ANIMATED"}])),
        box_entity("load", [5.0, 1.6, 0.0], [1.0; 3], json!([{"type": "RIGIDBODY"}])),
    ]);
    let project = project(entities, "");
    let mut session = project.start_session();
    session.run(30).unwrap();
    let sim = session.sim_mut();
    let hero = sim.find("hero").unwrap();
    let lift = sim.find("lift").unwrap();
    let load = sim.find("load").unwrap();
    let mut allocations_in = |steps: u32| {
        let before = crate::heap::allocations();
        for step in 0..steps {
            let speed = if step % 20 < 10 { 2.0 } else { -2.0 };
            sim.walk(hero, Vec3::X * speed);
            sim.world.query_one_mut::<&mut Transform>(lift).unwrap().position.y += 0.01;
            tickstone_physics::step(sim);
        }
        crate::heap::allocations() - before
    };
    allocations_in(20);
    // Rapier allocates its list of changed bodies once a step, and its thread pool's queue once in every 63 jobs.
    let count = allocations_in(120);
    assert!(count <= 120 + 2, "{count} allocations");
    assert!(sim.is_grounded(hero));
    assert!(sim.world_position(load).y > 2.9);
}
