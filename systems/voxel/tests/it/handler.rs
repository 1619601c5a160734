//! The `VOXELS` row.

use glam::{IVec3, ivec3, vec3, vec4};
use hecs::Entity;
use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, Document};
use tickstone_sim::{Output, Registry, Row, Sim, Stage, Transform};
use tickstone_voxel::{Block, Face, Opacity, Voxels, Vwr, WorldObject, patrol};

use crate::eggbert::original;

fn game() -> Sim {
    let mut vwr = Vwr::new(1);
    vwr.blocks.set(ivec3(5, 0, 5), Block::new(7));
    let vwr = vwr.write().unwrap();
    let files = [
        ("maps/world001.vwr", vwr.clone()),
        ("maps/world001.txt", original().into()),
        ("maps/world002.txt", original().into()),
        ("maps/world003.vwr", vwr[..100].into()),
        ("maps/world003.txt", original().into()),
        ("maps/unpulled.vwr", "version https://git-lfs.github.com/spec/v1\n".into()),
    ];
    let mut registry = Registry::new();
    tickstone_voxel::register(&mut registry);
    registry.service(Assets::memory(files)).system(Stage::Update, "patrol", patrol);
    Sim::new(registry, 1)
}

fn attach(sim: &mut Sim, entity: Entity, fields: &str) -> Result<(), Diagnostic> {
    let data = Document::parse("level.scene.json", fields.as_bytes()).unwrap().value().clone();
    sim.attach_row(entity, Row::new("VOXELS", data).in_folder("maps"))
}

fn load(fields: &str) -> Result<(Sim, Entity), Diagnostic> {
    let mut sim = game();
    let entity = sim.spawn("World", (Transform::IDENTITY,));
    attach(&mut sim, entity, fields)?;
    Ok((sim, entity))
}

fn objects(sim: &Sim) -> usize {
    sim.world.query::<&WorldObject>().iter().count()
}

#[test]
fn a_number_chooses_the_vwr_then_the_text_then_the_arena_and_says_which() {
    for (file, cell, kind, said) in [
        ("1", IVec3::ZERO, 7, "world001.vwr"),
        ("\"world002\"", ivec3(1, 86, 0), 10, "world002.txt"),
        ("4", ivec3(15, 2, -15), 183, "demo arena"),
    ] {
        let (sim, _) = load(&format!(r#"{{"file": {file}}}"#)).unwrap();
        assert_eq!(sim.resource::<Voxels>().get(cell), Block::new(kind));
        let says = |output: &Output| format!("{output:?}").contains(said);
        assert!(sim.take_output().iter().any(says), "{said}");
    }
}

#[test]
fn a_damaged_or_missing_file_is_an_error_and_not_a_fallback() {
    for (file, named) in [("3", "world003.vwr"), ("\"world009.vwr\"", "world009.vwr")] {
        let error = load(&format!(r#"{{"file": {file}}}"#)).err().unwrap();
        assert!(error.is_error() && error.file().unwrap().ends_with(named), "{error}");
    }
}

#[test]
fn a_git_lfs_pointer_in_place_of_a_world_is_named() {
    let error = load(r#"{"file": "unpulled.vwr"}"#).err().unwrap().to_string();
    assert!(error.contains("git lfs pull") && error.contains("unpulled.vwr"), "{error}");
}

#[test]
fn a_landscape_that_would_take_gigabytes_is_refused() {
    let error = load(r#"{"landscape": {"size": [11500, 32, 11500]}}"#).err().unwrap().to_string();
    assert!(error.contains("more than 4096 cells across"), "{error}");
}

#[test]
fn loading_a_world_clears_the_previous_one_with_its_objects() {
    let (mut sim, entity) = load(r#"{"file": 2}"#).unwrap();
    assert_eq!(objects(&sim), 2);
    attach(&mut sim, entity, r#"{"file": 1}"#).unwrap();
    sim.step(&[]);
    assert_eq!((sim.resource::<Voxels>().grid.block_count(), objects(&sim)), (1, 0));
    assert_eq!(sim.attachments(entity).rows().len(), 1);

    sim.destroy(entity);
    sim.step(&[]);
    assert_eq!(sim.resource::<Voxels>().grid.block_count(), 0);
}

#[test]
fn a_lift_keeps_the_original_games_time() {
    let (mut sim, _) = load(r#"{"file": 2, "objects": {"5": null}}"#).unwrap();
    let lift = sim.find("Lift").unwrap();
    assert_eq!((objects(&sim), sim.world_position(lift).x), (1, 6.0));
    // 15 of its ticks to get back, 10 at rest, and half of the 40 on the way out: three of ours for each.
    for _ in 0..3 * 45 {
        sim.step(&[]);
    }
    assert!((sim.world_position(lift).x - 5.0).abs() < 1e-4);
}

#[test]
fn the_entitys_position_moves_the_world_and_its_fills() {
    let mut sim = game();
    let entity = sim.spawn("World", (Transform::at(vec3(10.0, -2.0, 0.0)),));
    attach(&mut sim, entity, r#"{"file": 1, "fills": [{"from": [1, 0, 0], "to": [2, 0, 0], "block": 4}]}"#).unwrap();
    assert_eq!([9, 10, 11, 12, 13].map(|x| sim.resource::<Voxels>().get(ivec3(x, -2, 0)).kind()), [0, 7, 4, 4, 0]);
}

#[test]
fn a_landscape_covers_its_size_and_follows_its_seed() {
    let [first, again, other] = [1, 1, 2].map(|seed| {
        let (sim, _) = load(&format!(r#"{{"landscape": {{"size": [40, 20, 10], "seed": {seed}}}}}"#)).unwrap();
        sim.resource::<Voxels>().grid.clone()
    });
    let (min, max) = first.bounds().unwrap();
    assert_eq!((min, max.with_y(0)), (ivec3(-20, 0, -5), ivec3(19, 0, 4)));
    assert!(max.y < 20 && first == again && first != other);
}

#[test]
fn a_palette_describes_types_by_colour_tile_and_name() {
    let (sim, _) = load(
        r##"{"atlas": "tiles.png", "fills": [{"from": [0, 0, 0], "block": "Water"}], "palette": {
            "1": [0.2, 0.5, 0.1], "2": {"tiles": {"top": 0, "side": 1}}, "3": {"color": "#ff0000", "emissive": 2},
            "4": {"name": "water", "color": [0, 0, 1, 0.5], "solid": false}, "5": {"opacity": "cutout"}}}"##,
    )
    .unwrap();
    let voxels = sim.resource::<Voxels>();
    let [plain, grass, glowing, water, leaves] = [1, 2, 3, 4, 5].map(|kind| voxels.palette.get(Block::new(kind)));
    assert_eq!((plain.color, plain.tiles), (vec4(0.2, 0.5, 0.1, 1.0), [None; 6]));
    assert_eq!([Face::Top, Face::East, Face::Bottom].map(|face| grass.tiles[face as usize].unwrap()), [0, 1, 1]);
    assert_eq!(glowing.emissive, vec3(2.0, 0.0, 0.0));
    assert_eq!((water.opacity, voxels.palette.is_solid(voxels.get(IVec3::ZERO))), (Opacity::Translucent, false));
    assert_eq!((leaves.opacity, leaves.tiles), (Opacity::Cutout, [Some(5); 6]));

    let warnings = sim.take_diagnostics();
    assert!(matches!(&warnings[..], [missing] if !missing.is_error() && missing.file() == Some("maps/tiles.png")));
}

#[test]
fn a_bad_field_is_refused_by_name() {
    for (fields, complaint) in [
        (r#"{"file": ""}"#, "does not name a world"),
        (r#"{"thickness": 0}"#, "choose from 1 to 32"),
        (r#"{"landscape": {"size": [8, 0, 8]}}"#, "has no blocks"),
        (r#"{"landscape": {"size": [2000000000, 64, 2000000000]}}"#, "4096 cells across"),
        (r#"{"file": 1, "landscape": {"size": [8, 8, 8]}}"#, "both a file and a landscape"),
        (r#"{"region": 32}"#, "choose from 0 to 31"),
        (r#"{"palette": {"0": [1, 1, 1]}}"#, "not the number of a block type"),
        (r#"{"palette": {"1": {"roughness": -1}}}"#, "roughness must be from 0 to 1"),
        (r#"{"palette": [[255, 0, 0]]}"#, "from 0 to 1"),
        (r#"{"atlas": {"file": "a.png", "tileSize": 0}}"#, "cannot be 0"),
        (r#"{"palette": [{"name": "sand"}], "fills": [{"from": [0, 0, 0], "block": "snad"}]}"#, "\"sand\""),
        (r#"{"fills": [{"from": [0, 0, 0], "to": [99999, 99999, 99999], "block": 1}]}"#, "131072 chunks"),
        (r#"{"objects": {"coin": "coin.scene.json"}}"#, "how to build objects"),
    ] {
        let error = load(fields).err().unwrap_or_else(|| panic!("{fields} was accepted")).to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn edits_roll_back_and_survive_a_save_and_a_diff_names_the_cell() {
    let (mut sim, _) = load(r#"{"file": 2, "palette": [{"solid": false}]}"#).unwrap();
    let snapshot = sim.snapshot().unwrap();
    let before = sim.hash();
    sim.resource_mut::<Voxels>().set(ivec3(-70, 5, 1 << 20), Block::new(9));
    assert_ne!(sim.hash(), before);

    let mut loaded = game();
    loaded.load(&sim.save().unwrap()).unwrap();
    assert_eq!(loaded.hash(), sim.hash());

    sim.restore(&snapshot);
    assert_eq!(sim.hash(), before);
    let differences = sim.diff(&loaded);
    assert!(
        matches!(&differences[..], [only] if only.to_string().contains("block at -70 5 1048576")),
        "{differences:?}"
    );
}
