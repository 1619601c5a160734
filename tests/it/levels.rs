//! Levels, assemblies and scenes, with scripts and physics.

mod downloads;

use serde_json::json;
use tickstone::level::{Camera, SceneSettings};
use tickstone::prelude::*;

use crate::support::{Project, WebServer, assert_says, entities, entity, position, test_data};

/// A level with one entity, which has this script and is named after it.
fn level_with(script: &str) -> String {
    let entity = json!({"id": script, "name": script, "components": [{"type": "SCRIPT", "script": script}]});
    json!({"version": 5, "entities": [entity]}).to_string()
}

/// A ball that falls, with a script that knows the marker beside it.
const BALL: &str = r#"{"version": 5, "entities": [
  {"id": "ball", "name": "Ball", "components": [{"type": "MODEL", "shape": "SPHERE"}, {"type": "COLLIDER", "shape": "SPHERE"},
    {"type": "RIGIDBODY", "restitution": 0}, {"type": "SCRIPT", "script": "ball", "vars": {"marker": "marker"}}]},
  {"id": "marker", "name": "Marker", "parent": "ball", "light": {"type": "POINT"}, "components": []}]}"#;
const BALL_SCRIPT: &str = "fn fields() { #{ marker: entity_field(), points: 1 } }
    fn on_start() { print(`ball ${this.points} ${this.marker.parent == this.entity}`); }
    fn on_destroy() { print(\"gone\"); create_entity(\"debris\", vec3(0, 0, 0)); }";

fn with_ball() -> Project {
    Project::new().with("parts/ball.scene.json", BALL).with("parts/ball.rhai", BALL_SCRIPT)
}

#[test]
fn a_script_creates_assemblies_with_their_own_bodies_and_references() {
    let script = r#"fn on_start() {
        this.plain = create("parts/ball.scene.json", vec3(3, 0, 0));
        let overrides = #{ ball: #{ components: [#{ type: "SCRIPT", vars: #{ points: 5 } }] } };
        create("parts/ball.scene.json", vec3(6, 0, 0), #{ overrides: overrides });
        this.later = create_later("parts/ball.scene.json", vec3(9, 0, 0));
        print(`awaited ${this.later.awaited}`);
    }"#;
    let project = with_ball().with("main.scene.json", level_with("maker")).with("maker.rhai", script);
    let result = project.run("run main.scene.json --headless --ticks 60 --dump dump.json").succeeds();
    assert_eq!(result.stdout, "awaited true\nball 1 true\nball 5 true\nball 1 true\n");
    let dump = project.json("dump.json");
    let balls = entities(&dump).iter().filter(|entity| entity["name"] == "Ball");
    let places: Vec<Vec3> = balls.map(|ball| serde_json::from_value(ball["position"].clone()).unwrap()).collect();
    assert_eq!(places.iter().map(|place| place.x).collect::<Vec<_>>(), [3.0, 6.0, 9.0]);
    // A body falls g / 2 = 4.9 metres in its first second.
    assert!(places.iter().all(|place| (place.y + 4.9).abs() < 0.2), "{places:?}");
    project.run("verify main.scene.json --ticks 10 --rollback 3").succeeds();
}

#[test]
fn an_assembly_inherits_the_collision_layer_of_its_holder() {
    let holder = |id: &str, x: i32, layer: &str| {
        json!({"id": id, "name": id, "transform": {"position": [x, 2, 0]}, "components": [
            {"type": "ASSEMBLY", "file": "parts/ball.scene.json", "overrides": {"ball": {"name": format!("{id} ball")}}},
            {"type": "COLLISION_LAYER", "layer": layer, "applyChildEntities": true}]})
    };
    let floor = json!({"id": "floor", "name": "Floor", "transform": {"position": [0, -0.5, 0], "scale": [20, 1, 20]},
        "components": [{"type": "MODEL"}, {"type": "COLLIDER"}, {"type": "COLLISION_LAYER"}]});
    let layers = json!({"layers": ["Default", "Ghost"], "matrix": [[true, false], [false, true]]});
    let level = json!({"version": 5, "scene": {"collisionLayers": layers},
        "entities": [holder("solid", 0, "Default"), holder("ghost", 3, "Ghost"), floor]});
    let project = with_ball().with("main.scene.json", level.to_string());
    let mut session = project.start_session();
    session.run(90).unwrap();
    let height = |name| session.sim().world_position(session.sim().find(name).unwrap()).y;
    assert!((height("solid ball") - 0.5).abs() < 0.05);
    assert!(height("ghost ball") < -3.0);
}

#[test]
fn a_script_changes_the_scene_and_a_persistent_entity_survives_it() {
    let first = r#"fn on_update(dt) {
        if tick() == 2 { this.entity.persistent = true; change_scene("cave/cave.scene.json", #{ gold: 3 }); }
        if tick() == 3 { print(`${is_loading()} ${load_progress()} ${load_errors()} ${scene_name()}`); }
    }"#;
    let cave = "fn on_start() { print(`cave ${scene_args().gold} at ${tick()}`); }";
    let mut level: serde_json::Value = serde_json::from_str(&level_with("first")).unwrap();
    let ball = json!({"id": "b", "name": "B", "components": [{"type": "ASSEMBLY", "file": "parts/ball.scene.json"}]});
    level["entities"].as_array_mut().unwrap().push(ball);
    let project = with_ball().with("main.scene.json", level.to_string()).with("first.rhai", first);
    let project = project.with("cave/cave.scene.json", level_with("cave")).with("cave/cave.rhai", cave);

    let result = project.run("run main.scene.json --headless --ticks 6 --record r.rec --dump dump.json").succeeds();
    assert_eq!(result.stdout, "ball 1 true\ngone\ncave 3 at 3\nfalse 1.0 [] cave/cave.scene.json\n");
    let dump = project.json("dump.json");
    let ids: Vec<_> = entities(&dump).iter().map(|entity| &entity["id"]).collect();
    assert_eq!(ids, ["first", "cave"]);
    assert_eq!(project.dump("replay r.rec")["hash"], dump["hash"]);
    project.run("verify main.scene.json --ticks 10 --rollback 4").succeeds();
}

#[derive(Debug)]
struct StateSize {
    entities: u32,
    archetypes: usize,
    save_bytes: usize,
}

/// Loads the ball's level `loads` times, and measures the state that is left.
fn size_after_loads(project: &Project, session: &mut Session, loads: usize) -> StateSize {
    for _ in 0..loads {
        session.sim_mut().load_level("ball.scene.json").unwrap();
        session.run(2).unwrap();
    }
    let gone = Output::Print("gone".into());
    assert_eq!(session.take_output().iter().filter(|output| **output == gone).count(), loads);

    session.save(project.path("size.save")).unwrap();
    let world = &session.sim().world;
    StateSize {
        entities: world.len(),
        archetypes: world.archetypes().len(),
        save_bytes: project.read("size.save").len(),
    }
}

#[test]
fn two_hundred_loads_leave_as_much_state_as_ten() {
    let project = with_ball();
    let mut session = Session::start(&Game::new(), &Launch::level(project.path("parts/ball.scene.json"))).unwrap();
    let early = size_after_loads(&project, &mut session, 10);
    let late = size_after_loads(&project, &mut session, 200);
    assert_eq!(early.entities, late.entities);
    assert_eq!(early.archetypes, late.archetypes);
    // Counters take a byte or two more as they grow.
    assert!(late.save_bytes < early.save_bytes + 200, "{early:?} grew to {late:?}");
}

#[test]
fn a_script_sets_an_entitys_light_colour_and_visibility() {
    let script = r#"fn on_start() {
        let ball = create("parts/ball.scene.json", vec3(0, 0, 0));
        ball.light_energy *= 2;
        ball.light_color = color(1, 0, 0);
        ball.color = color(0, 0, 1);
        ball.visible = false;
        this.entity.light_energy = 1;
    }"#;
    let project = with_ball().with("main.scene.json", level_with("painter")).with("painter.rhai", script);
    let mut session = project.start_session();
    assert_says(session.run(1).unwrap_err(), &["painter.rhai:7", "has no light"]);
    let sim = session.sim();
    let ball = sim.find("ball").unwrap();
    let marker = sim.find("marker").unwrap();
    assert_eq!(sim.get::<Light>(marker), Some(Light::point(Vec3::X, 200.0)));
    assert_eq!(sim.get::<Surface>(ball).unwrap().color, Some(Vec3::Z.extend(1.0)));
    assert!(!sim.is_visible(marker));
}

#[test]
fn a_script_that_does_not_parse_fails_the_run_but_not_the_load() {
    let project = Project::playable().with("hero.rhai", "fn on_update(dt) { let = }");
    project.run("run main.scene.json --headless --ticks 120 --dump dump.json").fails().says(&["hero.rhai:1:"]);
    assert!((position(&project.json("dump.json"), "crate").y - 0.5).abs() < 0.05);
}

#[test]
fn a_level_at_a_url_downloads_the_files_that_it_names() {
    let part = json!({"version": 5, "entities": [{"id": "tile", "name": "Tile", "transform": {"position": [1, 2, 3]},
        "components": [{"type": "MODEL", "file": "../tile.obj"}, {"type": "COLLIDER", "shape": "MESH"}]}]});
    let level = json!({"version": 5, "entities": [{"id": "a", "name": "A", "components": [{"type": "ASSEMBLY", "file": "parts/p.json"}]}]});
    let tile = "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n".to_owned();
    let server = WebServer::start(vec![
        ("/g/l.scene.json", level.to_string()),
        ("/g/parts/p.json", part.to_string()),
        ("/g/tile.obj", tile),
    ]);
    let url = &server.url;
    let project = Project::new();
    let dump = project.dump(&format!("run {url}/g/l.scene.json --ticks 1"));
    assert_eq!(position(&dump, "tile"), vec3(1.0, 2.0, 3.0));
    assert_eq!(entity(&dump, "tile")["attachments"], json!(["MODEL", "COLLIDER"]));
    project.run(&format!("run {url}/gone.scene.json --headless --ticks 1")).fails().says(&["404", "/gone.scene.json"]);
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn the_yard_in_the_test_data_ends_as_its_readme_says() {
    let yard = test_data().join("yard/yard.scene.json");
    let mut session = Session::start(&Game::new(), &Launch::level(&yard)).unwrap();
    let place = |session: &Session, name| session.sim().world_transform(session.sim().find(name).unwrap());
    for tick in 1..=300 {
        session.run(1).unwrap();
        assert!((place(&session, "Bob").position.distance(vec3(7.0, 5.0, -3.0)) - 2.0).abs() < 0.05);
        if tick == 60 {
            // A quarter turn about Y, either way, takes X to Z.
            assert!((place(&session, "Vane").rotation * Vec3::X).z.abs() > 0.99);
        }
    }
    let heights = [("Crate 0", 0.5), ("Crate 1", 1.5), ("Crate 2", 2.5), ("Solid", 2.6), ("Ghost", 0.5), ("Ball", 0.5)];
    for (name, height) in heights {
        assert!((place(&session, name).position.y - height).abs() < 0.05, "{name}: {:?}", place(&session, name));
    }
    assert_eq!(session.take_output(), []);

    let project = Project::new();
    let dump = project.dump(&format!("run {} --ticks 300", yard.display()));
    let board = &entity(&dump, "cbcb0be0579424601403b7f62ba3b0df")["scripts"]["scoreboard"];
    assert_eq!(board["score"], 3);
    assert_eq!(board["scorer"], "Ball");
    assert!((board["lowest"].as_f64().unwrap() - 3.0).abs() < 0.05);
    project.run(&format!("verify {} --ticks 300", yard.display())).succeeds();
}

#[test]
fn a_component_of_the_game_may_share_its_name_with_a_scene_setting() {
    let level = json!({"version": 5, "scene": {"fog": {"density": 0.25}}, "entities": []}).to_string();
    let game = Game::new().component::<u8>("Fog").embed([("main.scene.json", level.into_bytes())]);
    let session = game.level("main.scene.json").start().unwrap();
    assert_eq!(session.sim().resource::<SceneSettings>().fog.unwrap().density, 0.25);
}

#[test]
fn a_child_camera_keeps_its_own_lens_and_its_parent_cannot_follow_it() {
    let level = json!({"version": 5, "entities": [
        {"id": "inner", "name": "", "parent": "outer", "camera": {"fov": 0.5}, "components": []},
        {"id": "outer", "name": "", "camera": {"fov": 1.0}, "components": [{"type": "CAMERA"}]}]});
    let game = Game::new().embed([("main.scene.json", level.to_string().into_bytes())]);
    let mut session = game.level("main.scene.json").start().unwrap();
    let sim = session.sim_mut();
    let inner = sim.find("inner").unwrap();
    let outer = sim.find("outer").unwrap();
    assert_eq!(sim.get::<Camera>(inner).unwrap().fov, 0.5);
    assert_eq!(sim.get::<Camera>(outer).unwrap().fov, 1.0);
    assert_says(sim.set_camera_target(outer, Some(inner)).unwrap_err(), &["what it carries"]);
}
