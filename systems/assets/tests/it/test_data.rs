//! Public files, against figures that other readers gave.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Map, Value};
use tickstone_assets::{Assets, LoadOptions};

const EXACT_FIELDS: [&str; 16] = [
    "triangles",
    "nodes",
    "meshes",
    "materials",
    "animations",
    "skins",
    "cameras",
    "scenes",
    "lights",
    "extensionsRequired",
    "extensionsUsed",
    "frames",
    "rate",
    "channels",
    "width",
    "height",
];

fn corpus(folder: &str) -> (Assets, Vec<(String, Value)>) {
    let root = PathBuf::from(std::env::var_os("TICKSTONE_TEST_DATA").expect("TICKSTONE_TEST_DATA")).join("corpus");
    let assets = Assets::folder(root);
    let expected: Map<String, Value> = serde_json::from_slice(&assets.read("expected.json").unwrap()).unwrap();
    let files: Vec<_> = expected.into_iter().filter(|(path, _)| path.starts_with(folder)).collect();
    assert!(!files.is_empty());
    (assets, files)
}

/// The numbers of a box's two corners.
fn coordinates(bounds: &Value) -> Vec<f64> {
    let mut numbers = Vec::new();
    for corner in ["min", "max"] {
        if let Some(corner) = bounds[corner].as_array() {
            numbers.extend(corner.iter().filter_map(Value::as_f64));
        }
    }
    numbers
}

/// Whether each number is within a ten-thousandth of the largest wanted one.
fn are_close(actual: &[f64], wanted: &[f64]) -> bool {
    let largest = wanted.iter().map(|number| number.abs()).fold(0.0, f64::max);
    actual.len() == wanted.len() && actual.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= 1e-4 * largest)
}

fn check(folder: &str) {
    let (assets, files) = corpus(folder);
    let mut faults = Vec::new();
    for (path, expected) in files {
        let figures = match assets.any(&path, &LoadOptions::default()) {
            Ok(asset) if expected["loadable"] != false => asset.unwrap().figures(),
            Err(error)
                if expected["extensionsRequired"][0].as_str().is_some_and(|name| error.message().contains(name)) =>
            {
                assert_eq!(expected["loadable"], false, "{error}");
                continue;
            }
            other => {
                faults.push(format!("{path}: {:?}", other.map(|_| "loaded")));
                continue;
            }
        };
        for field in EXACT_FIELDS {
            if !expected[field].is_null() && expected[field] != figures[field] {
                faults.push(format!("{path}: {field} is {}, not {}", figures[field], expected[field]));
            }
        }
        for field in ["bounds", "bounds_posed"] {
            if field == "bounds_posed" && expected[field].is_null() {
                continue;
            }
            let actual = coordinates(&figures[field]);
            let wanted = coordinates(&expected[field]);
            if !are_close(&actual, &wanted) {
                faults.push(format!("{path}: {field} are {actual:?}, not {wanted:?}"));
            }
        }
        if folder == "gltf" && figures["triangles"] != 0 {
            faults.extend(assets.model(&path).unwrap().warnings.iter().map(ToString::to_string));
        }
        assets.unload_unused();
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn public_gltf_files_give_their_figures_with_no_warning() {
    check("gltf");
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn public_obj_and_stl_files_give_their_figures() {
    check("obj");
    check("stl");
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn public_sounds_give_their_figures() {
    check("audio");
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn public_images_give_their_sizes_and_pixels() {
    check("image");
    let (assets, files) = corpus("image");
    for (path, expected) in &files {
        let Some(digest) = expected["rgba8_sha256"].as_str() else { continue };
        let image = assets.image(path).unwrap();
        let mut sum = Command::new("sha256sum").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        sum.stdin.take().unwrap().write_all(image.rgba8().unwrap()).unwrap();
        assert!(sum.wait_with_output().unwrap().stdout.starts_with(digest.as_bytes()), "{path}");
    }
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn an_obj_made_on_windows_finds_its_textures() {
    let spider = corpus("obj").0.model("obj/assimp/spider.obj").unwrap();
    assert_eq!(spider.warnings, []);
    assert!(spider.materials.iter().all(|material| material.color_texture.is_some()));
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn streamed_vorbis_equals_decoded_vorbis_and_a_cut_file_is_refused() {
    let assets = corpus("audio").0;
    let path = "audio/kenney-platformer/walking.ogg";
    let whole = assets.sound(path).unwrap();
    let mut streamed = vec![0.0; whole.samples.len() + 10];
    let count = assets.music(path).unwrap().stream().unwrap().read(&mut streamed).unwrap();
    assert!(streamed[..count] == whole.samples);

    let bytes = assets.read(path).unwrap();
    let error = tickstone_assets::Sound::from_bytes(bytes[..bytes.len() * 3 / 4].to_vec()).unwrap_err();
    crate::support::assert_says(&error, &["cut short"]);
    let joined = tickstone_assets::Sound::from_bytes(bytes.repeat(2)).unwrap();
    assert_eq!(joined.frames(), 2 * whole.frames());
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn made_tangents_agree_with_an_exporters_own() {
    let model = corpus("gltf").0.model("gltf/khronos/AlphaBlendModeTest/glTF-Binary/AlphaBlendModeTest.glb").unwrap();
    let mut compared = 0;
    for exported in model.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        if exported.tangents.is_empty() {
            continue;
        }
        let mut made = exported.clone();
        made.make_tangents(0);
        for (made, exported) in made.tangents.iter().zip(&exported.tangents) {
            assert!(made.abs_diff_eq(*exported, 0.1), "{made} is not {exported}");
            compared += 1;
        }
    }
    assert!(compared > 0);
}
