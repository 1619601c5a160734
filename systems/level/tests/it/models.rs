//! Levels with a model: matching nodes, custom properties and MODEL rows.

use glam::{Vec3, vec3};
use tickstone_appearance::{DEFAULT_LAYER_MASK, Drawing, Light, Surface, active_camera, is_visible, lamp_of};
use tickstone_assets::{Assets, Bounds, MeshRef, OwnedMeshes};
use tickstone_data::Value;
use tickstone_level::{add_bounds, add_importer, load_level, scene_bounds};

use crate::support::{Game, LEVEL, assert_says, entity, gltf, json, manifest};

fn with_glb(roots: &str, nodes: &str, entities: &[String]) -> Game {
    Game::loaded(&[(LEVEL, &manifest(r#""glb": "level.gltf","#, entities)), ("level.gltf", &gltf(roots, nodes))])
}

#[test]
fn a_node_is_found_by_id_then_by_name_or_the_entity_is_skipped() {
    let nodes = r#"{"name": "A", "translation": [1, 0, 0]}, {"name": "Renamed", "translation": [2, 0, 0], "extras": {"bjs_id": "a"}},
        {"name": "B", "translation": [3, 0, 0]}"#;
    let placed = entity("d", r#""transform": {"position": [4, 0, 0]},"#, "");
    let game = with_glb("0, 1, 2", nodes, &[entity("a", "", ""), entity("b", "", ""), entity("c", "", ""), placed]);
    assert_eq!(game.ids(), ["a", "b", "d"]);
    assert_eq!(["a", "b", "d"].map(|id| game.sim.world_position(game.find(id)).x), [2.0, 3.0, 4.0]);
    assert_says(&game.problems(), &["warning", "\"C\"", "main.scene.json:4:8"]);
}

#[test]
fn an_entity_owns_the_meshes_below_it_down_to_the_next_id() {
    let nodes = r#"{"name": "CAR", "children": [1]}, {"name": "Body", "mesh": 0, "children": [2]},
        {"name": "Wheel", "mesh": 0, "children": [3], "extras": {"bjs_id": "no row"}}, {"name": "Hub", "mesh": 0}"#;
    let game = with_glb("0", nodes, &[entity("car", "", r#"{"type": "LAYER_MASK", "layerMask": 2}"#)]);
    assert_eq!(*game.get::<OwnedMeshes>("car").0, [game.find("Body")]);
    assert_eq!(*game.get::<OwnedMeshes>("Wheel").0, [game.find("Wheel"), game.find("Hub")]);
    assert_eq!(
        ["Body", "Hub"].map(|name| Drawing::of(&game.sim.world, game.find(name)).layer_mask),
        [2, DEFAULT_LAYER_MASK]
    );
}

#[test]
fn flags_are_off_as_the_number_zero_or_as_false() {
    let nodes = r#"{"name": "Zero", "children": [1], "extras": {"bjs_visible": 0}}, {"name": "Below"},
        {"name": "False", "extras": {"bjs_visible": false}}, {"name": "Shown", "extras": {"bjs_cast_shadows": 0}}, {"name": "ROW"}"#;
    let game = with_glb("0, 2, 3, 4", nodes, &[entity("row", r#""visible": false,"#, "")]);
    let shown = ["Zero", "Below", "False", "Shown", "row"].map(|name| is_visible(&game.sim.world, game.find(name)));
    assert_eq!(shown, [false, false, false, true, false]);
    assert!(!game.get::<Drawing>("Shown").cast_shadows);
}

#[test]
fn a_light_block_overwrites_the_light_of_a_grandchild() {
    let lamp = r#""extensions": {"KHR_lights_punctual": {"light": 0}}"#;
    let nodes = format!(
        r#"{{"name": "LAMP", "children": [1]}}, {{"children": [2]}}, {{"name": "Bulb", {lamp}}}, {{"name": "Plain", {lamp}}}"#
    );
    let game = with_glb("0, 3", &nodes, &[entity("lamp", r#""light": {"type": "POINT", "energy": 40},"#, "")]);
    assert_eq!(lamp_of(&game.sim, game.find("lamp")), Some(game.find("Bulb")));
    assert_eq!((game.get::<Light>("Bulb").energy, game.get::<Light>("Bulb").range), (40.0, 7.0));
    // 54.35 candela a watt.
    assert!((game.get::<Light>("Plain").energy - 10.0).abs() < 1e-3);
}

#[test]
fn a_node_that_the_manifest_gives_a_parent_stays_where_it_is() {
    let nodes =
        r#"{"name": "A", "translation": [5, 0, 0], "scale": [2, 2, 2]}, {"name": "B", "translation": [7, 0, 0]}"#;
    let game = with_glb("0, 1", nodes, &[entity("b", r#""parent": "a","#, ""), entity("a", "", "")]);
    assert_eq!(game.sim.world_position(game.find("b")).x, 7.0);
    assert_eq!(game.sim.transform(game.find("b")).position.x, 1.0);
}

#[test]
fn a_model_with_components_in_its_properties_needs_no_manifest() {
    let nodes = r#"{"name": "Text", "extras": {"components": "[{\"type\": \"TAG\", \"tag\": \"A\"},]"}},
        {"name": "Data", "extras": {"components": [{"type": "TAG", "tag": "A"}]}},
        {"name": "Data", "extras": {"components": {"type": "TAG", "tag": "A"}, "light": "{\"energy\": 5}"}}, {"name": "Plain"}"#;
    let broken = r#"{"name": "Crate", "extras": {"components": "[{type: 1}]"}}"#;
    let mut game = Game::new(&[("a.gltf", &gltf("0, 1, 2, 3", nodes)), ("b.gltf", &gltf("0", broken))]);
    load_level(&mut game.sim, "a.gltf").unwrap();
    assert_eq!(game.ids(), ["Text", "Data", "Data#2", "Plain"]);
    assert_eq!(game.sim.find_tagged("A").len(), 3);
    assert_eq!(game.get::<Light>("Data#2").energy, 5.0);
    let error = load_level(&mut game.sim, "b.gltf").unwrap_err().to_string();
    assert_says(&error, &["b.gltf", "\"components\" of object \"Crate\"", "not valid JSON"]);
}

#[test]
fn a_model_row_adds_plain_nodes_and_takes_them_away_again() {
    let nodes = r#"{"name": "Hero", "mesh": 0, "translation": [0, 1, 0], "extras": {"components": [{"type": "TAG"}]}}, {"camera": 0}"#;
    let row = r#"{"type": "MODEL", "file": "art\\hero.gltf", "color": [1, 0, 0]}"#;
    let entities = [entity("Hero", r#""transform": {"position": [10, 0, 0]},"#, row)];
    let mut game = Game::loaded(&[(LEVEL, &manifest("", &entities)), ("art/hero.gltf", &gltf("0, 1", nodes))]);
    let hero = game.find("Hero");
    let mesh = game.get::<OwnedMeshes>("Hero").0[0];
    assert_eq!(game.ids(), ["Hero"]);
    assert_eq!(game.sim.get::<Surface>(mesh).unwrap().color, Some(Vec3::X.extend(1.0)));
    assert!(game.sim.attachments(mesh).rows().is_empty());
    assert_eq!(game.sim.parent(active_camera(&game.sim, 0).unwrap()), None);
    assert_eq!(scene_bounds(&game.sim), Some(Bounds { min: vec3(10.0, 1.0, 0.0), max: vec3(11.0, 2.0, 0.0) }));

    game.sim.detach_first(hero, "MODEL").unwrap();
    game.sim.attach(hero, "MODEL", Value::Null).unwrap();
    game.sim.step(&[]);
    assert!(game.sim.children(hero).is_empty());
    assert!(game.sim.get::<OwnedMeshes>(hero).is_none());
    assert!(game.sim.get::<MeshRef>(hero).is_some());
}

#[test]
fn an_importer_makes_a_level_of_another_kind_of_file() {
    let mut game = Game::with(&[("maps/a.names", "x y")], |registry| {
        let import = |assets: &Assets, path: &str| {
            let entities: Vec<_> = assets.text(path)?.split(' ').map(|id| entity(id, "", "")).collect();
            Ok(json(&manifest("", &entities)))
        };
        add_importer(registry, |_, path| path.ends_with(".names"), import);
        add_bounds(registry, |_| Some(Bounds { min: Vec3::ZERO, max: Vec3::ONE }));
    });
    load_level(&mut game.sim, "maps/a.names").unwrap();
    assert_eq!(game.ids(), ["x", "y"]);
    assert_eq!(scene_bounds(&game.sim).unwrap().max, Vec3::ONE);
}
