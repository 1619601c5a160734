//! Damaged files give an error or a valid model, never a panic.

use serde_json::{Value, json};
use tickstone_assets::{Assets, Model};

use crate::support::{F32, Gltf, TRIANGLE, U8, binary_stl, png};

const ROUNDS: u64 = 500;

/// A seeded choice from `0..count`.
fn pick(seed: u64, draw: u64, count: usize) -> usize {
    tickstone_assets::content_hash(bytemuck::bytes_of(&[seed, draw])) as usize % count
}

fn damage(bytes: &[u8], seed: u64) -> Vec<u8> {
    const SNIPPETS: [&[u8]; 10] = [b"-", b"/", b"\\", b"\n", b" ", b"0", b"9999999999", b"1e38", b"\xC3\xA9", b"\xFF"];
    let mut bytes = bytes.to_vec();
    for edit in 0..=pick(seed, 0, 3) as u64 {
        let draw = 10 * edit;
        let at = pick(seed, draw + 1, bytes.len() + 1);
        let end = (at + pick(seed, draw + 2, 4)).min(bytes.len());
        match pick(seed, draw + 3, 8) {
            0 => bytes.truncate(at),
            1..=3 => bytes[at..end].fill(pick(seed, draw + 4, 256) as u8),
            _ => {
                let snippet = SNIPPETS[pick(seed, draw + 4, SNIPPETS.len())];
                bytes.splice(at..end, snippet.iter().copied());
            }
        }
    }
    bytes
}

/// Checks what `Model` promises, and returns whether the file loaded.
fn check(assets: &Assets, path: &str, seed: u64) -> bool {
    let model: std::sync::Arc<Model> = match assets.model(path) {
        Ok(model) => model,
        Err(error) => {
            assert!(!error.message().contains("panicked") && error.file().is_some(), "seed {seed}: {error}");
            return false;
        }
    };
    assert!(model.warnings.iter().all(|warning| !warning.message().contains("panicked")), "seed {seed}");
    for primitive in model.placed_meshes().flat_map(|(mesh, _)| &mesh.primitives) {
        assert!(primitive.indices.iter().all(|&index| (index as usize) < primitive.positions.len()), "seed {seed}");
        assert!(primitive.positions.iter().all(|position| position.is_finite()), "seed {seed}");
        assert_eq!(primitive.normals.iter().filter(|normal| normal.is_normalized()).count(), primitive.positions.len());
        assert!(model.material_of(primitive).color_texture.is_none_or(|texture| texture.image < model.images.len()));
    }
    for channel in model.clips.iter().flat_map(|clip| &clip.channels) {
        assert!(channel.rotation(0.5).is_normalized(), "seed {seed}");
    }
    true
}

/// Runs `try_load` with every seed, and checks that some of the files loaded and some did not.
fn assert_some_load(try_load: impl Fn(u64) -> bool) {
    let outcomes: Vec<bool> = (0..ROUNDS).map(try_load).collect();
    assert!(
        outcomes.contains(&true) && outcomes.contains(&false),
        "the damage is too light or too heavy to test anything"
    );
}

#[test]
fn damaged_obj_mtl_stl_and_glb_files_never_panic() {
    let obj = "mtllib a.mtl\nv 0 0 0\nv 2 0 0 1 1 1\nv 1 1 0\nv 1 3 0\nvt 0 1\nvn 0 0 1\ns 1\ng é\nusemtl m\nf 1/1/1 2//1 -2/1 4\n";
    let mtl = "newmtl m\nKd 1 0.5 0\nNs 10\nd 1\nmap_Kd -s 1 2 -clamp on a.png\nmap_Bump -bm 2 a.png\n";
    let stl = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n";
    let files = [
        ("a.obj", obj.into()),
        ("a.stl", stl.into()),
        ("b.stl", binary_stl("", &[TRIANGLE])),
        ("a.glb", Gltf::triangle().glb()),
    ];
    let picture = png(&[[1; 4]]);
    for (path, bytes) in files {
        assert_some_load(|seed| {
            let files =
                [(path, damage(&bytes, seed)), ("a.mtl", damage(mtl.as_bytes(), !seed)), ("a.png", picture.clone())];
            check(&Assets::memory(files), path, seed)
        });
    }
}

#[test]
fn a_gltf_with_any_number_changed_never_panics() {
    fn collect_numbers<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
        match value {
            Value::Array(items) => {
                for item in items {
                    collect_numbers(item, found);
                }
            }
            Value::Object(fields) => {
                for field in fields.values_mut() {
                    collect_numbers(field, found);
                }
            }
            Value::Number(_) => found.push(value),
            _ => {}
        }
    }
    let mut gltf = Gltf::triangle().textured("gone.png");
    let indices = gltf.accessor(&[0_u8, 1, 2], U8, "SCALAR", 3);
    let times = gltf.accessor(&[0.0_f32, 1.0, 2.0], F32, "SCALAR", 3);
    let quads = gltf.accessor(&[0_u8, 0, 0, 1].repeat(3), U8, "VEC4", 3);
    gltf.json["bufferViews"][0]["byteStride"] = json!(12);
    gltf.json["accessors"][0]["sparse"] =
        json!({"count": 2, "indices": {"bufferView": 1, "componentType": U8}, "values": {"bufferView": 0}});
    let attributes = json!({"POSITION": 0, "JOINTS_0": quads, "WEIGHTS_0": quads, "COLOR_0": quads});
    *gltf.primitive() =
        json!({"attributes": attributes, "indices": indices, "mode": 5, "material": 0, "targets": [{"POSITION": 0}]});
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0, "ROTATION": quads}}});
    gltf.json["nodes"] =
        json!([{"mesh": 0, "skin": 0, "children": [1], "extensions": instancing}, {"rotation": [0, 0, 0, 1]}]);
    gltf.json["skins"] = json!([{"joints": [0, 1]}]);
    let channel = json!({"sampler": 0, "target": {"node": 1, "path": "rotation"}});
    gltf.json["animations"] = json!([{"channels": [channel], "samplers": [{"input": times, "output": quads}]}]);
    assert_eq!(gltf.load().unwrap().triangle_count(), 3);

    let values = [0, 1, 2, 3, 4, 5120, 5125, 5126, 70_000, u64::from(u32::MAX), u64::MAX];
    assert_some_load(|seed| {
        let mut damaged = Gltf { json: gltf.json.clone(), buffer: gltf.buffer.clone() };
        let mut found = Vec::new();
        collect_numbers(&mut damaged.json, &mut found);
        let at = pick(seed, 0, found.len());
        *found[at] = values[pick(seed, 1, values.len())].into();
        check(&Assets::memory([("a.glb", damaged.glb())]), "a.glb", seed)
    });
}
