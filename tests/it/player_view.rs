//! Rays, picking, the player's own camera, markers and sounds, with no renderer.
//!
//! Most levels here have a camera 10 metres above the origin that looks straight down, with a right angle of view. So a
//! picture of 1280 by 720 shows the ground from z = -10 at its top to 10, and 16/9 as far to each side.

use std::cell::RefCell;
use std::rc::Rc;

use tickstone::level::{Camera, Projection};
use tickstone::prelude::*;
use tickstone::ui::{Control, ControlKind, Gui};

use crate::support::{Project, code_blocks};

const ASPECT: f32 = 16.0 / 9.0;
pub const EYE: &str = r#"{"id": "eye", "name": "eye", "camera": {"fov": 1.5707964}, "components": [],
    "transform": {"position": [0, 10, 0], "rotation": [-0.70710677, 0, 0, 0.70710677]}}"#;
const GROUND: &str = r#"{"id": "ground", "name": "ground", "transform": {"position": [0, -0.5, 0], "scale": [100, 1, 100]},
    "components": [{"type": "MODEL", "shape": "BOX"}, {"type": "COLLIDER"}]}"#;
pub const LOCAL_SCRIPT: &str =
    r#"{"id": "hud", "name": "hud", "components": [{"type": "SCRIPT", "script": "hud", "local": true}]}"#;

pub fn level(entities: &[&str]) -> String {
    format!(r#"{{"version": 5, "scene": {{"clearColor": [0, 0, 0, 1]}}, "entities": [{}]}}"#, entities.join(","))
}

fn game_of(entities: &[&str]) -> Game {
    Game::new().embed([("main.scene.json", level(entities).into_bytes())]).level("main.scene.json")
}

/// A box of one metre, with these further rows.
pub fn cube(id: &str, position: Vec3, rows: &str) -> String {
    let model = r#"{"type": "MODEL", "shape": "BOX"}"#;
    format!(
        r#"{{"id": "{id}", "name": "{id}", "transform": {{"position": {position}}}, "components": [{model}{rows}]}}"#
    )
}

/// What `look` gives in the second frame, with the pointer here.
fn seen<T: 'static>(game: Game, pointer: Vec2, look: impl Fn(&Sim, &mut Local) -> T + 'static) -> T {
    let result = Rc::new(RefCell::new(None));
    let slot = result.clone();
    let game = game.local_system(move |sim, local| *slot.borrow_mut() = Some(look(sim, local)));
    let input = InputList::parse("input.json", format!(r#"[{{"tick": 0, "pointer": {pointer}}}]"#).as_bytes());
    game.start().unwrap().run_with_input(2, &input.unwrap()).unwrap();
    result.take().unwrap()
}

/// The id of the entity under the pointer, and the point.
fn picked(game: Game, pointer: Vec2) -> Option<(String, Vec3)> {
    seen(game, pointer, |sim, local| {
        let hit = local.pick(sim)?;
        assert!(hit.normal.abs_diff_eq(Vec3::Y, 1e-4), "{hit:?}");
        assert!((hit.distance - hit.point.distance(Vec3::Y * 10.0)).abs() < 1e-3, "{hit:?}");
        Some((id_of(sim, hit.entity), (hit.point * 1000.0).round() / 1000.0))
    })
}

fn id_of(sim: &Sim, entity: Entity) -> String {
    sim.get::<tickstone::Identity>(entity).unwrap().id().to_string()
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.abs_diff_eq(expected, 1e-3), "{found} is not {expected}");
}

#[test]
fn the_ray_through_a_known_point_is_what_the_lens_says_and_to_screen_inverts_it() {
    let (ray, ground, back, behind) = seen(game_of(&[EYE]), vec2(0.75, 0.25), |sim, local| {
        let ray = local.pointer_ray(sim).unwrap();
        (ray, local.pick_ground(sim, 0.0), local.to_screen(sim, ray.at(3.0)), local.to_screen(sim, Vec3::Y * 11.0))
    });
    assert_near(ray.origin, Vec3::Y * 10.0);
    assert_near(ray.direction, vec3(0.5 * ASPECT, -1.0, -0.5).normalize());
    assert_near(ground.unwrap(), vec3(5.0 * ASPECT, 0.0, -5.0));
    assert!(back.unwrap().abs_diff_eq(vec2(0.75, 0.25), 1e-5));
    assert_eq!(behind, None);
}

#[test]
fn an_orthographic_lens_gives_parallel_rays() {
    let (ray, corner) = seen(game_of(&[EYE]), vec2(1.0, 0.0), |sim, local| {
        local.set_lens(Camera::default().with_projection(Projection::Orthographic).with_ortho_scale(32.0));
        (local.pointer_ray(sim).unwrap(), local.to_screen(sim, vec3(-16.0, -40.0, 9.0)).unwrap())
    });
    assert_near(ray.origin, vec3(16.0, 10.0, -9.0));
    assert_near(ray.direction, Vec3::NEG_Y);
    assert!(corner.abs_diff_eq(vec2(0.0, 1.0), 1e-4), "{corner}");
}

#[test]
fn the_players_own_camera_aims_at_once_and_gives_way_to_the_games_again() {
    let (own, released) = seen(game_of(&[EYE]), Vec2::splat(0.5), |sim, local| {
        local.set_camera(Transform::at(vec3(3.0, 4.0, 0.0)).looking_at(vec3(7.0, 0.0, 2.0)));
        let own = local.pick_ground(sim, 0.0).unwrap();
        local.release_camera();
        (own, local.pick_ground(sim, 0.0).unwrap())
    });
    assert_near(own, vec3(7.0, 0.0, 2.0));
    assert_near(released, Vec3::ZERO);
}

#[cfg(feature = "window")]
fn split(game: Game) -> Game {
    use tickstone::render::{MAIN_VIEW, View, ViewCamera};

    let above = Transform::at(vec3(30.0, 10.0, 0.0)).looking_at(Vec3::X * 30.0).matrix().into();
    let right = ViewCamera::Fixed(Camera::default().with_fov(PI / 2.0), above);
    game.view(MAIN_VIEW, View::on_screen(ViewCamera::Local, [0.0, 0.0, 0.5, 1.0]))
        .view("right", View::on_screen(right, [0.5, 0.0, 0.5, 0.5]))
}

#[test]
#[cfg(feature = "window")]
fn on_a_split_screen_the_pointer_aims_through_the_view_under_it() {
    let aim = |pointer: Vec2| {
        seen(split(game_of(&[EYE])), pointer, move |sim, local| {
            let point = local.pick_ground(sim, 0.0)?;
            assert!(local.to_screen(sim, point).unwrap().abs_diff_eq(pointer, 1e-5));
            assert!(local.to_screen_in(sim, "main", Vec3::ZERO).unwrap().abs_diff_eq(vec2(0.25, 0.5), 1e-5));
            Some(point)
        })
    };
    assert_near(aim(vec2(0.375, 0.75)).unwrap(), vec3(5.0 * ASPECT / 2.0, 0.0, 5.0));
    assert_near(aim(vec2(0.875, 0.125)).unwrap(), vec3(30.0 + 5.0 * ASPECT, 0.0, -5.0));
    assert_eq!(aim(vec2(0.75, 0.75)), None, "no view covers that quarter");
}

#[test]
#[cfg(feature = "window")]
fn a_button_in_the_world_is_clicked_through_any_view() {
    let button = cube("button", Vec3::X * 30.0, r#", {"type": "GUI3D_MESH"}"#);
    let is_over =
        |pointer| seen(split(game_of(&[EYE, &button])), pointer, |sim, local| local.is_pointer_over_control(sim));
    assert!(is_over(vec2(0.75, 0.25)));
    assert!(!is_over(vec2(0.25, 0.5)));
}

#[test]
fn pick_finds_colliders_and_meshes_and_passes_over_what_is_hidden() {
    let middle = Vec2::splat(0.5);
    let with_cube = |rows: &str| picked(game_of(&[EYE, GROUND, &cube("cube", Vec3::Y * 2.0, rows)]), middle);
    let top = Some(("cube".to_owned(), Vec3::Y * 2.5));
    let ground = Some(("ground".to_owned(), Vec3::ZERO));

    assert_eq!(with_cube(""), top);
    assert_eq!(with_cube(r#", {"type": "COLLIDER"}"#), top);
    assert_eq!(with_cube(r#", {"type": "COLLIDER"}, {"type": "RIGIDBODY", "bodyType": "ANIMATED"}"#), top);
    assert_eq!(with_cube(r#", {"type": "COLLIDER", "isTrigger": true}"#), top);
    assert_eq!(with_cube(r#", {"type": "Hidden"}"#), ground);
    assert_eq!(with_cube(r#", {"type": "COLLIDER"}, {"type": "Hidden"}"#), ground);
    assert_eq!(with_cube(r#", {"type": "Drawing", "layerMask": 0}"#), ground);
    assert_eq!(picked(game_of(&[EYE, GROUND, &cube("under", Vec3::Y * -3.0, "")]), middle), ground);
    assert_eq!(picked(game_of(&[EYE]), middle), None);
}

#[test]
fn nothing_is_picked_through_a_control_but_there_is_still_a_ray() {
    let found = |pointer| {
        seen(game_of(&[EYE, GROUND]), pointer, |sim, local| {
            let mut button = Control::new(ControlKind::Button, "Bag");
            button.anchor = Some(tickstone::ui::Anchor::Center);
            button.text = "Bag".into();
            local.show_gui(Gui::new("hud", [button]));
            [local.pick(sim).is_some(), local.pick_ground(sim, 0.0).is_some(), local.pointer_ray(sim).is_some()]
        })
    };
    assert_eq!(found(Vec2::splat(0.5)), [false, false, true]);
    assert_eq!(found(Vec2::splat(0.1)), [true, true, true]);
}

#[test]
fn a_rectangle_takes_the_visible_entities_inside_it_whichever_way_it_is_dragged() {
    let cubes = [
        cube("inside", vec3(4.0, 0.0, -4.0), ""),
        cube("solid", vec3(8.0, 0.0, -1.0), r#", {"type": "COLLIDER", "makeInvisible": true}"#),
        cube("hidden", vec3(4.0, 0.0, -2.0), r#", {"type": "Hidden"}"#),
        cube("beside", vec3(9.0, 0.0, -4.0), ""),
        cube("behind", vec3(-4.0, 20.0, 4.0), ""),
    ];
    let entities: Vec<_> = cubes.iter().map(String::as_str).chain([EYE]).collect();
    // It reaches to x = 8.9 and z = -5.
    for (start, end) in [(vec2(0.5, 0.25), vec2(0.75, 0.5)), (vec2(0.75, 0.25), vec2(0.5, 0.5))] {
        let ids = seen(game_of(&entities), Vec2::ZERO, move |sim, local| {
            local.pick_rect(sim, start, end).into_iter().map(|entity| id_of(sim, entity)).collect::<Vec<_>>()
        });
        assert_eq!(ids, ["inside", "solid"]);
    }
}

fn scripted(hud: &str, more_entities: &[&str]) -> Project {
    let entities = [&[EYE, LOCAL_SCRIPT], more_entities].concat();
    Project::new().with("main.scene.json", level(&entities)).with("hud.rhai", hud)
}

#[test]
fn a_script_aims_through_a_picture_of_the_size_asked_for() {
    let hud = "fn on_frame(dt) {
        let ray = pointer_ray();
        let hit = pick();
        let back = to_screen(hit.point);
        print(`${hit.entity.id} ${round(hit.point.x)} ${round(hit.point.z)} ${round(ray.origin.y)} ${round(back.x * 100.0)}`);
        print(to_screen(vec3(0, 20, 0)) == ());
    }";
    let project = scripted(hud, &[GROUND]).with("input.json", r#"[{"tick": 0, "pointer": [0.75, 0.25]}]"#);
    let run = "run main.scene.json --headless --ticks 1 --input input.json --size";
    project.run(&format!("{run} 800x200")).succeeds().says(&["ground 20.0 -5.0 10.0 75.0", "true"]);
    project.run(&format!("{run} 200x1000")).succeeds().says(&["ground 1.0 -5.0 10.0 75.0"]);
}

#[test]
fn a_player_sees_through_the_camera_under_their_own_entity() {
    let player = |index: u8| {
        format!(
            r#"{{"id": "p{index}", "name": "p{index}", "components": [{{"type": "Player", "index": {index}}}]}},
            {{"id": "c{index}", "name": "c{index}", "parent": "p{index}", "camera": {{}}, "components": []}}"#
        )
    };
    let cameras = |entities: &[&str]| {
        let session = game_of(entities).start().unwrap();
        [0, 1, 2].map(|player| id_of(session.sim(), session.sim().active_camera(player).unwrap()))
    };
    assert_eq!(cameras(&[&player(0), &player(1)]), ["c0", "c1", "c0"]);
    assert_eq!(cameras(&[EYE, &player(1), &player(0)]), ["c0", "c1", "eye"]);
    assert_eq!(cameras(&[&player(1), EYE]), ["eye", "c1", "eye"]);
    assert_eq!(cameras(&[EYE, &player(0)]), ["eye"; 3], "with one player, the first camera still wins");
}

#[test]
fn a_marker_goes_with_its_time_its_entity_or_its_scene_and_changes_no_hash() {
    let game = game_of(&[EYE, &cube("unit", Vec3::X, "")]);
    let mut session = game.clone().start().unwrap();
    let unit = session.sim().find("unit").unwrap();
    let mut local = session.local();
    let brief = local.add_marker(Shape::Sphere, Vec3::ZERO).remove_after(0.04).id();
    let follower = local.add_text_marker("Hi", Vec3::ZERO).follow(unit, Vec3::Y).id();
    let lasting = local.add_marker(Shape::Box, Vec3::ZERO).id();
    let after_two_ticks = |session: &mut Session| {
        session.run(2).unwrap();
        [brief, follower, lasting].map(|marker| session.local().marker(marker).exists())
    };

    assert_eq!(after_two_ticks(&mut session), [true; 3]);
    assert_eq!(after_two_ticks(&mut session), [false, true, true]);
    let mut plain = game.start().unwrap();
    plain.run(4).unwrap();
    assert_eq!(session.sim().hash(), plain.sim().hash());

    session.sim_mut().destroy(unit);
    assert_eq!(after_two_ticks(&mut session), [false, false, true]);
    session.sim_mut().restart_scene();
    session.run(2).unwrap();
    assert_eq!(after_two_ticks(&mut session), [false; 3]);
    assert_eq!(session.local().marker(lasting).set_position(Vec3::X).position(), Vec3::ZERO);
}

#[test]
fn a_marker_takes_only_the_looks_of_a_manifest() {
    let tower = cube(
        "tower",
        Vec3::ZERO,
        r#", {"type": "COLLIDER"}, {"type": "SCRIPT", "script": "tower"}, {"type": "Turret"}"#,
    );
    let hud = r#"fn on_start() { print(add_model_marker("tower.scene.json", vec3(1, 2, 3)).position.y); }"#;
    let project = scripted(hud, &[]).with("tower.scene.json", level(&[&tower]));
    project.write("tower.rhai", r#"fn on_start() { print("the tower's script ran"); }"#);
    let mut session = project.start_session();
    session.run(3).unwrap();
    assert_eq!(session.take_output(), [Output::Print("2.0".into())]);
}

#[test]
fn a_mistake_with_a_marker_or_a_camera_names_its_cause() {
    let cases = [
        (r#"add_marker("sphear", vec3(0, 0, 0))"#, "did you mean \"sphere\""),
        (r#"add_model_marker("gone.glb", vec3(0, 0, 0))"#, "gone.glb"),
        (r#"play_particles("gone.json", vec3(0, 0, 0))"#, "gone.json"),
        ("set_camera_fov(60.0)", "give radians"),
    ];
    for (call, cause) in cases {
        let project = scripted(&format!("fn on_frame(dt) {{ {call}; }}"), &[]);
        project.run("run main.scene.json --headless --ticks 2").fails().says(&[cause, "hud.rhai:1"]);
    }
}

/// The loudest sample in the left and in the right channel, when `hud` plays a steady tone.
fn peaks(hud: &str, rules: &str) -> [f32; 2] {
    let game_script = r#"{"id": "rules", "name": "rules", "components": [{"type": "SCRIPT", "script": "rules"}]}"#;
    let project = scripted(&format!("fn on_start() {{ {hud} }}"), &[game_script]);
    project.write("rules.rhai", format!("fn on_start() {{ {rules} }}"));
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 48_000,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut tone = hound::WavWriter::create(project.path("tone.wav"), spec).unwrap();
    for index in 0..48_000 {
        tone.write_sample(0.4 * tickstone::libm::sinf(index as f32 * TAU / 96.0)).unwrap();
    }
    tone.finalize().unwrap();

    project.run("run main.scene.json --headless --ticks 30 --wav out.wav").succeeds();
    let samples: Vec<i16> = hound::WavReader::open(project.path("out.wav")).unwrap().samples().flatten().collect();
    assert_eq!(samples.len(), 2 * 24_000, "half a second, whatever the player's side plays");
    // Changes of volume have settled by the second half.
    let peak = |channel: usize| samples[24_000 + channel..].iter().step_by(2).copied().max().unwrap();
    [0, 1].map(|channel| f32::from(peak(channel)) / 32_768.0)
}

#[test]
fn local_sounds_are_mixed_with_the_games_under_both_sides_volumes() {
    let play = r#"play_sound("tone.wav");"#;
    let halve = r#"set_volume("effects", 0.5);"#;
    let cases = [(play, "", 0.4), (play, halve, 0.2), (halve, play, 0.2), ("", "", 0.0)];
    for (hud, rules, expected) in cases {
        let [left, right] = peaks(hud, rules);
        assert!((left - expected).abs() < 0.01 && left == right, "{left} and {right} for `{hud}` and `{rules}`");
    }
}

#[test]
fn the_players_own_camera_is_the_listener() {
    let play = r#"play_sound("tone.wav", vec3(0, 0, 0));"#;
    let stand_to_its_left = "set_camera(vec3(-2, 0, 0), vec3(-2, 0, -1));";
    let stand_to_its_right = "set_camera(vec3(2, 0, 0), vec3(2, 0, -1));";
    let [left, right] = peaks(stand_to_its_left, play);
    assert!(right > 1.5 * left, "{left} and {right}");
    let [left, right] = peaks(&format!("{stand_to_its_right} {play}"), "");
    assert!(left > 1.5 * right, "{left} and {right}");
}

#[test]
fn the_manuals_scripts_run() {
    let input = r#"[{"tick": 1, "pointer": [0.5, 0.5]}, {"tick": 2, "key": "e", "value": 1}, {"tick": 4, "key": "e", "value": 0}]"#;
    let scripts = code_blocks(include_str!("../../docs/player-view.md"), "rhai");
    assert_eq!(scripts.len(), 3);
    for script in scripts {
        let project = scripted(script, &[GROUND, &cube("hero", Vec3::Y, "")]).with("input.json", input);
        project.run("run main.scene.json --headless --ticks 6 --input input.json").succeeds();
    }
}
