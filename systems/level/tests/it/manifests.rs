//! Reading manifests: their entities, settings and mistakes.

use glam::{Quat, Vec3, vec3, vec4};
use tickstone_appearance::{Camera, Drawing, Light, Lod, ReflectionProbe, SceneSettings, Surface, active_camera};
use tickstone_assets::{MeshRef, Shape};
use tickstone_data::Value;
use tickstone_level::{Assembly, SimLevel, check_level, load_level};

use crate::support::{Game, LEVEL, assert_says, entity, json, load_error, manifest};

fn level(entities: &[String]) -> Game {
    Game::loaded(&[(LEVEL, &manifest("", entities))])
}

fn refused(entities: &[String]) -> String {
    load_error(&[(LEVEL, &manifest("", entities))])
}

#[test]
fn a_child_may_come_before_its_parent_and_is_local_to_it() {
    let game = level(&[
        entity(
            "child",
            r#""parent": "top", "transform": {"position": [1, 0, 0]},"#,
            r#"{"type": "tag", "tag": "Small"}"#,
        ),
        entity("top", r#""transform": {"position": [0, 5, 0], "rotation": [0, 1, 0, 1], "scale": [2, 2, 2]},"#, ""),
    ]);
    // A quarter turn about Y takes +X to -Z.
    assert!(game.sim.world_position(game.find("child")).abs_diff_eq(vec3(0.0, 5.0, -2.0), 1e-5));
    assert_eq!(game.sim.find_tagged("Small"), [game.find("CHILD")]);
    assert_eq!(game.ids(), ["child", "top"]);
    assert_eq!(game.problems(), "");
}

#[test]
fn a_malformed_manifest_is_refused_at_its_place() {
    let cases: [(&str, &[&str]); 10] = [
        ("<!doctype html>", &["HTML", "main.scene.json:1:1"]),
        ("[]", &["no \"version\""]),
        (r#"{"version": 6, "entities": []}"#, &["version 6", ":1:13", "4 and 5"]),
        (r#"{"version": 5}"#, &["\"entities\" is missing"]),
        (r#"{"version": 5, "entites": []}"#, &["did you mean \"entities\""]),
        (r#"{"version": 5, "glb": "", "entities": []}"#, &["empty", ":1:23"]),
        (r#"{"version": 5, "glb": "gone.glb", "entities": []}"#, &["gone.glb", "named at main.scene.json:1:23"]),
        (r#"{"version": 5, "entities": [{"name": "A", "components": []}]}"#, &["\"id\" is missing", ":1:29"]),
        (r#"{"version": 5, "entities": [{"id": "a", "name": "A", "components": [{}]}]}"#, &["\"type\"", ":1:69"]),
        (r#"{"version": 5, "scene": {"fog": {"mode": "THICK"}}, "entities": []}"#, &["THICK", ":1:42", "EXP2"]),
    ];
    for (text, words) in cases {
        assert_says(&load_error(&[(LEVEL, text)]), words);
    }
    assert_says(&load_error(&[]), &["cannot find \"main.scene.json\""]);
}

#[test]
fn a_repeated_id_and_a_cycle_of_parents_stop_the_load() {
    assert_says(&refused(&[entity("a", "", ""), entity("a", "", "")]), &["\"a\" is repeated", ":3:8"]);
    let link = |id, parent| entity(id, &format!(r#""parent": "{parent}","#), "");
    assert_says(&refused(&[link("x", "a"), link("a", "b"), link("b", "a")]), &[r#"parents: "a" -> "b" -> "a""#]);
    assert_says(&refused(&[link("a", "a")]), &["cycle"]);
}

#[test]
fn a_chain_of_parents_has_a_limit() {
    let chain = |length| {
        let link = |index: usize| entity(&format!("e{index}"), &format!(r#""parent": "e{}","#, index + 1), "");
        (1..length).map(link).chain([entity(&format!("e{length}"), "", "")]).collect::<Vec<_>>()
    };
    assert_eq!(level(&chain(512)).ids().len(), 512);
    assert_says(&refused(&chain(513)), &["more than 512 deep"]);
}

#[test]
fn an_entity_is_turned_by_degrees_or_towards_a_point_and_coloured_in_hex() {
    let game = level(&[
        entity("a", r#""transform": {"degrees": [-30, 90, 0]},"#, r##"{"type": "MODEL", "color": "#ff000033"}"##),
        entity("b", r#""transform": {"position": [0, 3, 4], "lookAt": [0, 0, 0]},"#, ""),
    ]);
    for (id, forward) in [("a", [-(0.75_f32.sqrt()), -0.5, 0.0]), ("b", [0.0, -0.6, -0.8])] {
        assert!(game.sim.world_transform(game.find(id)).forward().distance(forward.into()) < 1e-6, "{id}");
    }
    assert_eq!(game.get::<Surface>("a").color, Some([1.0, 0.0, 0.0, 0.2].into()));
}

#[test]
fn an_empty_id_makes_the_name_the_key() {
    let unnamed = r#"{"id": "", "name": "Gate", "components": []}"#.to_owned();
    let game = level(&[unnamed, entity("latch", r#""parent": "Gate","#, "")]);
    assert_eq!(game.ids(), ["Gate", "latch"]);
    assert_eq!(game.sim.parent(game.find("latch")), Some(game.find("Gate")));
}

#[test]
fn what_is_unknown_or_misspelt_warns_and_the_rest_loads() {
    let entities = [
        entity("a", r#""parent": "b2", "visble": false,"#, r#"{"type": "WARP"}, {"type": "MODEL", "colr": 1}"#),
        entity("b", "", ""),
    ];
    let top =
        r#""$schema": "x", "detailMaps": [{}], "scene": {"ambientColour": [1, 1, 1], "largeWorldRendering": true},"#;
    let game = Game::loaded(&[(LEVEL, &manifest(top, &entities))]);
    let problems = game.problems();
    let words = [
        "\"WARP\"",
        "mean \"color\"",
        "mean \"visible\"",
        "mean \"B\"",
        "mean \"ambientColor\"",
        "detail maps",
        "largeWorld",
    ];
    assert_says(&problems, &words);
    assert_eq!(problems.matches("warning: ").count(), words.len());
    assert_eq!(game.get::<MeshRef>("a"), MeshRef::shape(Shape::Box));
}

#[test]
fn impossible_numbers_are_refused_by_field() {
    let cases = [
        (r#""transform": {"rotation": [0, 0, 0, 0]},"#, "", "transform.rotation"),
        (r#""transform": {"rotation": [0, 90, 0]},"#, "", "write `degrees`"),
        (r#""transform": {"degrees": [0, 90, 0], "lookAt": [0, 0, 1]},"#, "", "only one of"),
        ("", r#"{"type": "MODEL", "color": "red"}"#, "#rrggbb"),
        (r#""transform": {"position": [1e39, 0, 0]},"#, "", "too large"),
        (r#""light": {"energy": -1},"#, "", "light.energy"),
        (r#""light": {"type": "SPOT", "spotSize": 45},"#, "", "radians"),
        ("", r#"{"type": "MODEL", "roughness": 2}"#, "MODEL.roughness"),
        ("", r#"{"type": "MODEL", "file": "gone.glb"}"#, "gone.glb"),
        ("", r#"{"type": "RENDERING_GROUP", "renderingGroupId": 4}"#, "0 to 3"),
    ];
    for (fields, row, word) in cases {
        assert_says(&refused(&[entity("a", fields, row)]), &[word, "main.scene.json:2:"]);
    }
}

#[test]
fn a_refused_row_leaves_nothing_of_the_level() {
    let entities = [entity("good", "", ""), entity("bad", "", r#"{"type": "MODEL", "shape": "CONE"}"#)];
    let mut game = Game::new(&[(LEVEL, &manifest("", &entities))]);
    assert!(load_level(&mut game.sim, LEVEL).is_err());
    assert_eq!(game.ids(), [""; 0]);
}

#[test]
fn a_level_gets_a_sun_and_a_camera_only_if_it_has_none() {
    let count = |game: &Game| {
        (game.sim.world.query::<&Light>().iter().count(), game.sim.world.query::<&Camera>().iter().count())
    };
    let far_box =
        entity("box", r#""transform": {"position": [100, 0, 0], "scale": [4, 4, 4]},"#, r#"{"type": "MODEL"}"#);
    let game = level(std::slice::from_ref(&far_box));
    assert_eq!(count(&game), (1, 1));
    let eye = game.sim.world_transform(active_camera(&game.sim, 0).unwrap());
    assert!(eye.forward().abs_diff_eq((vec3(100.0, 0.0, 0.0) - eye.position).normalize(), 1e-4));

    let game = level(&[far_box, entity("own", r#""light": {"type": "POINT"}, "camera": {},"#, "")]);
    assert_eq!(count(&game), (1, 1));
    assert_eq!(active_camera(&game.sim, 0), Some(game.find("own")));
    assert_eq!(game.sim.resource::<SceneSettings>().ambient_color, Vec3::ZERO);
}

#[test]
fn the_scene_block_sets_the_appearance_and_the_input_maps() {
    let top = r#""debug": false, "scene": {"clearColor": [1, 0, 0], "fog": null, "environment": {"file": "sky.hdr"},
        "defaultInputMap": "Car", "inputActions": {"maps": [{"name": "Foot"}, {"name": "Car", "actions": [{"name": "Honk"}]}]}},
        "materials": [{"name": "Lava", "file": "lava.json"}, {"name": "Ice", "file": "ice.json"}],"#;
    let babylon = r#"{"customType": "BABYLON.NodeMaterial"}"#;
    let mut game =
        Game::new(&[("maps/a.scene.json", &manifest(top, &[])), ("maps/sky.hdr", ""), ("maps/lava.json", babylon)]);
    load_level(&mut game.sim, "maps/a").unwrap();
    let settings = game.sim.resource::<SceneSettings>();
    assert_eq!((settings.clear_color, settings.debug), (vec4(1.0, 0.0, 0.0, 1.0), false));
    assert_eq!(settings.environment.as_ref().unwrap().file.as_deref(), Some("maps/sky.hdr"));
    assert_eq!(game.sim.input.default_map(), "Car");
    assert!(game.sim.input.has_action("Honk") && !game.sim.input.has_action("Jump"));
    assert_says(&game.problems(), &["\"lava.json\" is a Babylon.js node material", "cannot find \"ice.json\""]);
}

#[test]
fn layers_pass_down_until_a_descendant_has_its_own() {
    let group = |id, children| {
        format!(r#"{{"type": "RENDERING_GROUP", "renderingGroupId": {id}, "applyChildEntities": {children}}}"#)
    };
    let under = |parent| format!(r#""parent": "{parent}","#);
    let game = level(&[
        entity("grandchild", &under("child"), ""),
        entity("top", "", &format!("{}, {}", group(1, true), group(3, true))),
        entity("child", &under("top"), ""),
        entity("own", &under("top"), &group(2, false)),
        entity("below-own", &under("own"), ""),
        entity("eye", r#""camera": {},"#, r#"{"type": "LAYER_MASK", "layerMask": -2147483648}"#),
    ]);
    let groups =
        ["top", "child", "grandchild", "own", "below-own"].map(|id| Drawing::of(&game.sim.world, game.find(id)).group);
    assert_eq!(groups, [1, 1, 1, 2, 0]);
    assert_eq!(game.get::<Camera>("eye").layer_mask, 0x8000_0000);
}

#[test]
fn lod_and_probe_rows_find_the_meshes_of_later_entities() {
    let model = r#"{"type": "MODEL"}"#;
    let lod = r#"{"type": "LOD", "levels": [{"distance": 50}, {"distance": 10, "target": "low"}]}"#;
    let probe = r#"{"type": "REFLECTION_PROBE", "renderExcludes": ["low"], "cubeSize": 256}"#;
    let mut game = level(&[
        entity("high", "", &format!("{model}, {lod}, {probe}")),
        entity("low", "", model),
        entity("other", "", model),
    ]);
    let high = game.find("high");
    let low = game.find("low");
    let other = game.find("other");
    let shown = [5.0, 20.0, 60.0].map(|far| game.get::<Lod>("high").level_at(far).map(|level| level.meshes.clone()));
    assert_eq!(shown, [None, Some(vec![low]), Some(vec![])]);
    assert!(!game.get::<Drawing>("low").drawn);
    assert_eq!([high, low, other].map(|mesh| game.get::<ReflectionProbe>("high").captures(mesh)), [false, false, true]);
    assert!(game.sim.attach(other, "LOD", Value::Null).is_err());
}

#[test]
fn a_manifest_loads_from_memory_and_replaces_the_running_one() {
    let mut game = level(&[entity("old", "", "")]);
    game.sim.load_manifest("made up", json(&manifest("", &[entity("new", "", "")]))).unwrap();
    assert_eq!(game.ids(), ["new"]);
    assert_eq!(game.sim.transform(game.find("new")).rotation, Quat::IDENTITY);
    assert!(load_level(&mut game.sim, "gone.scene.json").is_err());
    assert_eq!(game.ids(), ["new"]);
}

#[test]
fn checking_reports_everything_and_changes_nothing() {
    let rows = r#"{"type": "WARP"}, {"type": "MODEL", "shape": 1}, {"type": "TAG", "tag": []}"#;
    let game = Game::new(&[(LEVEL, &manifest("", &[entity("a", "", rows)]))]);
    let before = game.sim.hash();
    let errors: Vec<bool> = check_level(&game.sim, LEVEL).iter().map(|problem| problem.is_error()).collect();
    assert_eq!(errors, [true, false, true]);
    assert_eq!(game.sim.hash(), before);
}

#[test]
fn a_misspelt_setting_of_another_subsystem_gets_a_suggestion() {
    let game = Game::loaded(&[(LEVEL, &manifest(r#""scene": {"gravty": [0, 0, 0], "inputAction": {}},"#, &[]))]);
    assert_says(&game.problems(), &["mean \"gravity\"", "mean \"inputActions\"", "main.scene.json:1:36"]);
}

#[test]
fn debug_drawing_can_be_forbidden_in_the_scene_block_too() {
    let game = Game::loaded(&[(LEVEL, &manifest(r#""scene": {"debug": false},"#, &[]))]);
    assert!(!game.sim.resource::<SceneSettings>().debug);
}

#[test]
fn a_number_from_a_program_that_is_not_finite_is_refused() {
    let mut game = Game::new(&[("part.json", &manifest("", &[entity("a", "", "")]))]);
    for (block, field, value) in [
        ("transform", "position", Value::from(Vec3::NAN)),
        ("transform", "scale", Vec3::INFINITY.into()),
        ("light", "energy", f32::INFINITY.into()),
    ] {
        let overrides = Value::map([("a", Value::map([(block, Value::map([(field, value)]))]))]);
        let error = game.sim.instantiate(&Assembly::new("part.json").with_overrides(overrides)).unwrap_err();
        assert!(["NaN", "inf"].iter().any(|word| error.message().contains(word)), "{error}");
    }
}
