//! A glTF file is refused with its name, or gives a model that keeps every promise of its type.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use tickstone::assets::Assets;
use tickstone::prelude::*;
use tickstone_fuzz::{isolate, mutate_json, mutate_value, project_file, seed};
use tickstone_data::Document;

const SEEDS: [&str; 2] = ["tests/fuzz/seeds/accessors.gltf", "assets/lantern-isle/guard.glb"];

fuzz_target!(init: { isolate(); seed("gltf", SEEDS.map(project_file)) }, |bytes: &[u8]| {
    let model = match Assets::memory([("fuzzed.glb", bytes.to_vec())]).model("fuzzed.glb") {
        Ok(model) => model,
        Err(error) => return assert!(error.file().is_some(), "{error}"),
    };
    for primitive in model.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        let vertices = primitive.positions.len();
        assert!(primitive.indices.iter().all(|&index| (index as usize) < vertices));
        assert!(primitive.positions.iter().all(|position| position.is_finite()));
        assert_eq!(primitive.normals.iter().filter(|normal| normal.is_normalized()).count(), vertices);
        assert!(model.material_of(primitive).color_texture.is_none_or(|texture| texture.image < model.images.len()));
    }
    assert!(model.clips.iter().flat_map(|clip| &clip.channels).all(|channel| channel.rotation(0.5).is_normalized()));
    let _ = (model.triangle_count(), model.bounds(), model.posed_bounds());
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let Some((json, binary)) = split_glb(&data[..size]) else { return mutate_json(data, size, max_size, seed) };
    let (tree, binary) = (Document::parse("", json).ok().map(|json| json.value().clone()), binary.to_vec());
    mutate_value(data, size, max_size, seed, |_| tree, |json| join_glb(json, &binary))
});

/// The JSON, and the chunks after it.
fn split_glb(file: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = u32::from_le_bytes(*file.strip_prefix(b"glTF")?.get(8..)?.first_chunk()?);
    file.get(20..)?.split_at_checked(length as usize)
}

fn join_glb(json: &Value, rest: &[u8]) -> Vec<u8> {
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let sizes = [2, 20 + text.len() + rest.len(), text.len()].map(|size| (size as u32).to_le_bytes());
    [b"glTF", sizes.as_flattened(), b"JSON", &text, rest].concat()
}
