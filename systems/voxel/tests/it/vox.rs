//! Reading MagicaVoxel files.

use glam::{Vec3, vec4};
use proptest::prelude::*;
use tickstone_data::Diagnostic;
use tickstone_voxel::{Block, Opacity, Placement, Vwr, WorldFile, WorldFormat};

use crate::support::*;

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn dictionary(pairs: &[(&str, &str)]) -> Vec<u8> {
    let text = |text: &str| [words(&[text.len() as u32]), text.into()].concat();
    let entries = pairs.iter().flat_map(|(key, value)| [text(key), text(value)].concat());
    words(&[pairs.len() as u32]).into_iter().chain(entries).collect()
}

fn chunk(id: &str, parts: &[Vec<u8>]) -> Vec<u8> {
    [id.into(), words(&[parts.concat().len() as u32, 0]), parts.concat()].concat()
}

fn transform(id: u32, child: u32, attributes: &[(&str, &str)], frame: &[(&str, &str)]) -> Vec<u8> {
    chunk("nTRN", &[words(&[id]), dictionary(attributes), words(&[child, u32::MAX, 0, 1]), dictionary(frame)])
}

/// A model of 4 × 2 × 2 with colour 1 at (3, 0, 0) and colour 2 at (0, 1, 1), and then `rest`.
fn file(rest: &[Vec<u8>]) -> Vec<u8> {
    let mut colors = vec![255, 0, 128, 255];
    colors.resize(1024, 255);
    let model = [chunk("SIZE", &[words(&[4, 2, 2])]), chunk("XYZI", &[words(&[2]), vec![3, 0, 0, 1, 0, 1, 1, 2]])];
    let body = [model.concat(), rest.concat(), chunk("RGBA", &[colors])].concat();
    [b"VOX ".into(), words(&[150]), b"MAIN".into(), words(&[0, body.len() as u32]), body].concat()
}

/// The model three times: turned a quarter about Z inside a moved group, plain, and hidden. Ids are out of order.
fn scene() -> Vec<Vec<u8>> {
    vec![
        chunk("nSHP", &[words(&[9, 0, 1, 0, 0])]),
        transform(0, 1, &[], &[("_t", "100 0 0")]),
        chunk("nGRP", &[words(&[1, 0, 3, 2, 3, 4])]),
        transform(2, 9, &[], &[("_r", "17"), ("_t", "0 0 10")]),
        transform(3, 9, &[], &[]),
        transform(4, 9, &[("_hidden", "1")], &[("_t", "0 50 0")]),
        chunk("MATL", &[words(&[1]), dictionary(&[("_type", "_emit"), ("_emit", "0.5")])]),
        chunk("MATL", &[words(&[2]), dictionary(&[("_type", "_glass"), ("_trans", "0.5")])]),
    ]
}

fn decode(bytes: &[u8]) -> Result<WorldFile, Diagnostic> {
    WorldFile::decode(bytes, WorldFormat::Vox, Placement::default())
}

#[test]
fn a_lone_model_stands_on_the_ground_with_y_up_and_linear_colours() {
    let world = decode(&file(&[])).unwrap();
    assert_eq!(cells_of(&world.blocks), Cells::from([([1, 0, 0], Block::new(1)), ([-2, 1, -1], Block::new(2))]));
    assert!(world.palette.get(Block::new(1)).color.abs_diff_eq(vec4(1.0, 0.0, 0.2159, 1.0), 1e-4));
}

#[test]
fn the_scene_graph_turns_moves_repeats_and_hides_models() {
    let world = decode(&file(&scene())).unwrap();
    // Centres (1.5, -0.5, -0.5) and (-1.5, 0.5, 0.5) turn to (0.5, 1.5, -0.5) and (-0.5, -1.5, 0.5).
    let expected = [([101, -1, 0], 1), ([98, 0, -1], 2), ([100, 9, -2], 1), ([99, 10, 1], 2)];
    assert_eq!(cells_of(&world.blocks), Cells::from(expected.map(|(cell, kind)| (cell, Block::new(kind)))));
    assert_eq!((world.models, world.stored_blocks), (1, 2));
}

#[test]
fn materials_glow_and_let_light_through_even_after_conversion() {
    let world = decode(&file(&scene())).unwrap();
    let converted = WorldFile::from(Vwr::read(&world.to_vwr().unwrap().write().unwrap()).unwrap());
    for palette in [world.palette, converted.palette] {
        let [glowing, glass] = [1, 2].map(|kind| palette.get(Block::new(kind)));
        assert_eq!((glowing.emissive, glowing.opacity), (glowing.color.truncate() * 0.5, Opacity::Opaque));
        assert_eq!((glass.emissive, glass.opacity), (Vec3::ZERO, Opacity::Translucent));
    }
}

#[test]
fn a_broken_scene_is_an_error_not_an_empty_world() {
    let broken = [
        (transform(0, 0, &[], &[]), "contains itself"),
        (transform(0, 5, &[], &[]), "node 5, which is missing"),
        (transform(0, 0, &[], &[("_r", "15")]), "impossible rotation"),
        (chunk("nSHP", &[words(&[0, 0, 1, 7, 0])]), "model 7, which is missing"),
        (chunk("nGRP", &[words(&[0, 0, 1000])]), "only 0 of its 1 scene nodes"),
        (chunk("XYZI", &[words(&[u32::MAX])]), "XYZI chunk is malformed"),
    ];
    for (node, complaint) in broken {
        let error = decode(&file(&[node])).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
    let whole = file(&scene());
    assert!((0..whole.len()).all(|length| decode(&whole[..length]).is_err()));
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_mutated_file_is_refused_or_keeps_its_one_model(bytes in mutations(file(&scene()))) {
        if let Ok(world) = decode(&bytes) {
            prop_assert_eq!((world.models, world.stored_blocks), (1, 2));
        }
    }
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn test_data_the_corpus_gives_the_counts_of_other_readers() {
    let expected: serde_json::Value = serde_json::from_slice(&test_data("corpus/expected.json")).unwrap();
    let files: Vec<_> = expected.as_object().unwrap().iter().filter(|(_, facts)| facts["kind"] == "vox").collect();
    assert!(!files.is_empty());
    for (file, facts) in files {
        let world = decode(&test_data(&format!("corpus/{file}"))).unwrap_or_else(|error| panic!("{file}: {error}"));
        assert_eq!(
            [world.models as u64, world.stored_blocks],
            ["models", "voxels"].map(|key| facts[key].clone()),
            "{file}"
        );
        if facts["shape_nodes"].as_u64() <= Some(1) {
            assert_eq!(world.blocks.block_count(), world.stored_blocks, "{file}");
        }
    }
}
