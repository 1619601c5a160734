//! A glTF file is refused with its name, or gives a model that keeps every promise of its type.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use tickstone::assets::Assets;
use tickstone::prelude::*;
use tickstone_data::Document;
use tickstone_fuzz::{isolate, mutate_json, mutate_value, project_file, seed};

const SEEDS: [&str; 2] = ["tests/fuzz/seeds/accessors.gltf", "assets/lantern-isle/guard.glb"];

fuzz_target!(init: { isolate(); seed("gltf", SEEDS.map(project_file)) }, |bytes: &[u8]| {
    let model = match Assets::memory([("fuzzed.glb", bytes.to_vec())]).model("fuzzed.glb") {
        Ok(model) => model,
        Err(error) => {
            assert!(error.file().is_some(), "{error}");
            return;
        }
    };
    for primitive in model.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        let vertices = primitive.positions.len();
        assert!(primitive.indices.iter().all(|&index| (index as usize) < vertices));
        assert!(primitive.positions.iter().all(|position| position.is_finite()));
        assert_eq!(primitive.normals.iter().filter(|normal| normal.is_normalized()).count(), vertices);
        assert!(model.material_of(primitive).color_texture.is_none_or(|texture| texture.image < model.images.len()));
    }
    for clip in &model.clips {
        assert!(clip.channels.iter().all(|channel| channel.rotation(0.5).is_normalized()));
    }
    // These only have to return without a panic.
    let _ = (model.triangle_count(), model.bounds(), model.posed_bounds());
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let Some((json, binary)) = split_glb(&data[..size]) else { return mutate_json(data, size, max_size, seed) };
    // Both are copied out, because the mutator overwrites `data`.
    let tree = Document::parse("", json).ok().map(|json| json.value().clone());
    let binary = binary.to_vec();
    mutate_value(data, size, max_size, seed, |_| tree, |json| join_glb(json, &binary))
});

/// A GLB file starts with five 4-byte words: "glTF", the version, the file's length, the JSON's length and "JSON".
const GLB_HEADER_SIZE: usize = 20;

/// The JSON, and the chunks after it.
fn split_glb(file: &[u8]) -> Option<(&[u8], &[u8])> {
    if file.len() < GLB_HEADER_SIZE || !file.starts_with(b"glTF") {
        return None;
    }
    let json_length = u32::from_le_bytes([file[12], file[13], file[14], file[15]]);
    file[GLB_HEADER_SIZE..].split_at_checked(json_length as usize)
}

fn join_glb(json: &Value, rest: &[u8]) -> Vec<u8> {
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let file_length = GLB_HEADER_SIZE + text.len() + rest.len();

    let mut file = b"glTF".to_vec();
    file.extend(2_u32.to_le_bytes());
    file.extend((file_length as u32).to_le_bytes());
    file.extend((text.len() as u32).to_le_bytes());
    file.extend_from_slice(b"JSON");
    file.extend_from_slice(&text);
    file.extend_from_slice(rest);
    file
}
