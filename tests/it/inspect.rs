//! `tickstone inspect` prints a file's figures, and `tickstone view` shows the file.

use std::path::Path;

use glam::Vec3;
use serde_json::{Map, Value, json};

use crate::support::{CommandResult, Project, WebServer, entity, png, run_command, test_data};

const TRIANGLE: &str = "v 0 0 0\nv 2 0 0\nv 0 3 -1\nf 1 2 3\n";

/// The JSON that a successful `inspect` printed.
#[track_caller]
fn figures(result: CommandResult) -> Value {
    serde_json::from_str(&result.succeeds().stdout).unwrap()
}

#[test]
fn inspect_prints_one_object_whatever_the_file_is_called() {
    let project = Project::new().with_slab().with("a.OBJ", TRIANGLE).with("nameless", png(5, 3, [0; 3]));
    let model = figures(project.run("inspect a.OBJ"));
    assert_eq!(model["kind"], "obj");
    assert_eq!(model["triangles"], 1);
    assert_eq!(model["bounds"], json!({"min": [0.0, 0.0, -1.0], "max": [2.0, 3.0, 0.0]}));
    assert_eq!(figures(project.run("inspect slab.gltf"))["clips"], json!(["Slide", "Rise"]));
    let image = figures(project.run("inspect nameless"));
    assert_eq!(image["format"], "PNG");
    assert_eq!(image["width"], 5);
    assert_eq!(image["height"], 3);
}

#[test]
fn inspect_and_view_say_why_they_refuse_a_file() {
    let draco = r#"{"asset": {"version": "2.0"}, "extensionsRequired": ["KHR_draco_mesh_compression"]}"#;
    let project =
        Project::playable().with("packed.gltf", draco).with("notes.md", "hello").with("a.png", png(1, 1, [0; 3]));
    for command in ["inspect", "view"] {
        project.run(&format!("{command} packed.gltf")).fails().says(&["KHR_draco_mesh_compression", "Compression off"]);
        project.run(&format!("{command} packd.gltf")).fails().says(&["did you mean \"packed.gltf\""]);
        project.run(&format!("{command} notes.md")).fails().says(&["notes.md", "the formats are"]);
    }
    project.run("inspect main.scene.json").fails().says(&["`check`"]);
    project.run("view a.png").fails().says(&["`inspect`"]);
}

#[cfg(target_os = "linux")]
#[test]
fn under_a_memory_cap_a_file_that_would_not_fit_is_refused() {
    let many = format!(r#"{{"asset": {{"version": "2.0"}}, "materials": [{}{{}}]}}"#, "{},".repeat(2_000_000));
    let project = Project::new().with("many.gltf", many).with("a.png", png(1, 1, [0; 3]));
    project.write("vast.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 4096 +X 8192\n");
    let inspect = |file| {
        let mut command = std::process::Command::new("sh");
        command.args(["-c", "ulimit -v 1400000; exec \"$0\" inspect $1", env!("CARGO_BIN_EXE_tickstone"), file]);
        run_command(command.current_dir(project.root()))
    };
    inspect("a.png").succeeds();
    for file in ["many.gltf", "vast.hdr"] {
        inspect(file).fails().says(&["not enough memory", file]);
    }
}

#[test]
fn a_download_is_cached_across_runs_but_a_sign_in_page_is_not() {
    let sign_in_page = "<!DOCTYPE html><p>Sign in";
    let server = WebServer::start(vec![("/get?id=1", TRIANGLE.into()), ("/private", sign_in_page.into())]);
    let url = &server.url;
    let project = Project::new();

    for (flag, requests) in [("", 1), ("", 1), ("--refresh", 2)] {
        assert_eq!(figures(project.run(&format!("inspect {url}/get?id=1 {flag}")))["triangles"], 1);
        assert_eq!(server.request_count(), requests);
    }
    project.dump(&format!("view {url}/get?id=1"));
    assert_eq!(server.request_count(), 2);

    for command in ["inspect", "view"] {
        project.run(&format!("{command} {url}/private")).fails().says(&["web page"]);
    }
    assert_eq!(server.request_count(), 4);

    let mut offline = project.command(&format!("inspect {url}/new.glb"));
    run_command(offline.env("TICKSTONE_OFFLINE", "1")).fails().says(&["cache"]);
    assert_eq!(server.request_count(), 4);

    project.run(&format!("inspect {url}/gone.glb")).fails().says(&["404", "/gone.glb"]);
}

#[test]
fn a_sparse_accessor_with_no_buffer_view_shapes_both_the_mesh_and_its_collider() {
    // Of a triangle's three corners, the first stays at zero; the others rise to y = 2.
    // The buffer holds their two indices, two bytes of padding, and their positions.
    let mut buffer: Vec<u8> = vec![1, 2, 0, 0];
    buffer.extend_from_slice(bytemuck::cast_slice(&[0.0_f32, 2.0, 4.0, 4.0, 2.0, 0.0]));
    let sparse = json!({"count": 2, "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 0, "byteOffset": 4}});
    let model = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Ramp", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "buffers": [{"uri": "ramp.bin", "byteLength": 28}], "bufferViews": [{"buffer": 0, "byteLength": 28}],
        "accessors": [{"componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse}],
    });
    let level = r#"{"version": 5, "glb": "ramp.gltf", "entities": [{"id": "ramp", "name": "Ramp",
        "components": [{"type": "COLLIDER", "shape": "MESH"}, {"type": "SCRIPT", "script": "probe"}]}]}"#;
    let probe = "fn on_start() { this.height = raycast(vec3(1, 9, 1), vec3(0, -1, 0), 20).point.y; }";
    let project = Project::new().with("ramp.gltf", model.to_string()).with("ramp.bin", buffer);
    let project = project.with("main.scene.json", level).with("probe.rhai", probe);
    assert_eq!(
        figures(project.run("inspect ramp.gltf"))["bounds"],
        json!({"min": [0.0, 0.0, 0.0], "max": [4.0, 2.0, 4.0]})
    );
    let dump = project.dump("run main.scene.json --ticks 0");
    assert!((entity(&dump, "ramp")["scripts"]["probe"]["height"].as_f64().unwrap() - 1.0).abs() < 1e-4);
}

#[cfg(feature = "window")]
mod pictures {
    use image::RgbImage;
    use serde_json::json;

    use crate::support::{Project, png};

    /// A screenshot of `view`, 96 pixels square.
    fn view(project: &Project, arguments: &str) -> RgbImage {
        project.run(&format!("view {arguments} --screenshot view.png --size 96x96")).succeeds();
        image::open(project.path("view.png")).unwrap().to_rgb8()
    }

    /// In pixels.
    #[derive(Debug)]
    struct Extent {
        left: u32,
        right: u32,
        top: u32,
        bottom: u32,
    }

    /// The box around everything that differs from the background, which is taken from the corner pixel.
    fn model_extent(picture: &RgbImage) -> Extent {
        let background = picture[(0, 0)];
        let mut extent = Extent { left: picture.width(), right: 0, top: picture.height(), bottom: 0 };
        for (x, y, pixel) in picture.enumerate_pixels() {
            if (0..3).any(|channel| pixel[channel].abs_diff(background[channel]) > 12) {
                extent.left = extent.left.min(x);
                extent.right = extent.right.max(x);
                extent.top = extent.top.min(y);
                extent.bottom = extent.bottom.max(y);
            }
        }
        extent
    }

    #[test]
    #[ignore = "needs OpenGL"]
    fn a_model_of_any_size_is_framed_and_lit_with_its_texture_from_another_folder() {
        for (size, offset) in [(0.001, 0.0), (5000.0, 20_000.0)] {
            let mut obj = String::from("mtllib é t.mtl\nusemtl m\n");
            for (x, y) in [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)] {
                obj += &format!("v {} {} 0\n", x * size + offset, y * size);
            }
            obj += "vt 0 0\nf 1/1 2/1 3/1 4/1\n";
            let project = Project::new().with("art/a.obj", obj).with("art/é t.mtl", "newmtl m\nmap_Kd é%20t.png\n");
            project.write("art/é t.png", png(2, 2, [0, 200, 0]));

            let picture = view(&project, "art/a.obj");
            let Extent { left, right, top, bottom } = model_extent(&picture);
            assert!(left > 0 && top > 0 && right < 95 && bottom < 95, "a model of size {size} is cut off");
            assert!(right - left > 48 && bottom - top > 48, "a model of size {size} is drawn too small");
            let [red, green, _] = picture[(48, 48)].0;
            assert!(green > 100 && green / 2 > red, "{red} {green}");
        }
    }

    #[test]
    #[ignore = "needs OpenGL"]
    fn a_model_that_faces_away_is_viewed_from_its_other_side() {
        let project = Project::new().with_slab();
        let mut model = project.json("slab.gltf");
        model["nodes"][0]["rotation"] = json!([1, 0, 0, 0]);
        project.write("slab.gltf", model.to_string());
        let Extent { left, right, .. } = model_extent(&view(&project, "slab.gltf"));
        assert!(left + 30 < right, "{left} to {right}");
    }

    #[test]
    #[ignore = "needs OpenGL"]
    fn view_plays_the_first_clip_or_the_one_that_is_named() {
        let project = Project::new().with_slab();
        let still = model_extent(&view(&project, "slab.gltf"));
        let slid = model_extent(&view(&project, "slab.gltf --ticks 4"));
        let risen = model_extent(&view(&project, "slab.gltf --ticks 10 --clip Rise"));
        assert!(slid.left > still.left + 5, "{still:?} {slid:?}");
        assert!(risen.top + 5 < still.top && risen.left.abs_diff(still.left) < 4, "{still:?} {risen:?}");
    }
}

fn inspect(project: &Project, file: &Path) -> CommandResult {
    run_command(project.command("inspect").arg(file))
}

/// The lowest and highest corners, if the figures have bounds.
fn bounds_of(figures: &Value) -> Option<(Vec3, Vec3)> {
    let min = serde_json::from_value(figures["bounds"]["min"].clone()).ok()?;
    let max = serde_json::from_value(figures["bounds"]["max"].clone()).ok()?;
    Some((min, max))
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn inspect_gives_the_expected_figures_for_every_asset_in_the_test_data() {
    const FIELDS: [&str; 10] =
        ["kind", "format", "triangles", "models", "voxels", "frames", "rate", "channels", "width", "height"];
    let project = Project::new();
    let corpus = test_data().join("corpus");
    let table = std::fs::read(corpus.join("expected.json")).unwrap();
    let expected_by_file: Map<String, Value> = serde_json::from_slice(&table).unwrap();

    for (file, expected) in expected_by_file {
        let result = inspect(&project, &corpus.join(&file));
        if expected["loadable"] == false {
            // Such a file needs an extension that we lack, or is of another version.
            let reason = expected["extensionsRequired"][0].as_str().unwrap_or("version");
            result.fails().says(&[reason]);
            continue;
        }

        let found = figures(result);
        for field in FIELDS {
            if !expected[field].is_null() {
                assert_eq!(found[field], expected[field], "{field} of {file}");
            }
        }

        let Some((min, max)) = bounds_of(&expected) else {
            assert_eq!(bounds_of(&found), None, "{file}");
            continue;
        };
        let (found_min, found_max) = bounds_of(&found).expect(&file);
        let tolerance = 1e-4 * min.abs().max(max.abs()).max_element();
        assert!(found_min.abs_diff_eq(min, tolerance) && found_max.abs_diff_eq(max, tolerance), "{file}");
    }
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn inspect_gives_the_expected_counts_for_every_world_in_the_test_data() {
    let project = Project::new();
    let worlds = test_data().join("worlds");
    let counts = std::fs::read_to_string(worlds.join("counts.csv")).unwrap();
    for line in counts.lines().skip(1) {
        let columns: Vec<&str> = line.split(',').collect();
        let found = figures(inspect(&project, &worlds.join(columns[0])));
        for (field, column) in [("region", 2), ("blocks", 7), ("objects", 11)] {
            let figure = found[field].to_string();
            assert_eq!(figure, columns[column], "{field} of {}", columns[0]);
        }
    }
}
