//! `inspect` and `view`.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Map, Value, json};

use crate::animation::with_slab;
use crate::support::{Project, Ran, entity, test_data};

const TRIANGLE: &str = "v 0 0 0\nv 2 0 0\nv 0 3 -1\nf 1 2 3\n";

pub fn png(width: u32, height: u32, color: [u8; 3]) -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(width, height, color.into()).write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

#[track_caller]
fn figures(ran: Ran) -> Value {
    serde_json::from_str(&ran.succeeds().stdout).unwrap()
}

/// Serves files on loopback, and counts the requests.
fn serve(files: &'static [(&str, &str)]) -> (String, Arc<AtomicUsize>) {
    let (listener, requests) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
    let (address, counted) = (format!("http://{}", listener.local_addr().unwrap()), requests.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
            counted.fetch_add(1, Ordering::SeqCst);
            let found =
                files.iter().find(|(path, _)| head.first().is_some_and(|line| line.split(' ').nth(1) == Some(path)));
            let (status, body) = found.map_or((404, ""), |(_, body)| (200, body));
            let _ = write!(
                stream,
                "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            );
        }
    });
    (address, requests)
}

#[test]
fn inspect_prints_one_object_whatever_the_file_is_called() {
    let project = with_slab(Project::new()).with("a.OBJ", TRIANGLE).with("nameless", png(5, 3, [0; 3]));
    let model = figures(project.run("inspect a.OBJ"));
    assert_eq!((&model["kind"], &model["triangles"]), (&json!("obj"), &json!(1)));
    assert_eq!(model["bounds"], json!({"min": [0.0, 0.0, -1.0], "max": [2.0, 3.0, 0.0]}));
    assert_eq!(figures(project.run("inspect slab.gltf"))["clips"], json!(["Slide", "Rise"]));
    let image = figures(project.run("inspect nameless"));
    assert_eq!([&image["format"], &image["width"], &image["height"]], [&json!("PNG"), &json!(5), &json!(3)]);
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
        Ran::of(command.current_dir(project.root()))
    };
    inspect("a.png").succeeds();
    for file in ["many.gltf", "vast.hdr"] {
        inspect(file).fails().says(&["not enough memory", file]);
    }
}

#[test]
fn a_url_is_downloaded_once_for_all_runs_and_a_sign_in_page_is_not_kept() {
    let (server, requests) = serve(&[("/get?id=1", TRIANGLE), ("/private", "<!DOCTYPE html><p>Sign in")]);
    let project = Project::new();
    for (flag, expected) in [("", 1), ("", 1), ("--refresh", 2)] {
        assert_eq!(figures(project.run(&format!("inspect {server}/get?id=1 {flag}")))["triangles"], 1);
        assert_eq!(requests.load(Ordering::SeqCst), expected);
    }
    project.dump(&format!("view {server}/get?id=1"));
    assert_eq!(requests.swap(0, Ordering::SeqCst), 2);
    for command in ["inspect", "view"] {
        project.run(&format!("{command} {server}/private")).fails().says(&["web page"]);
    }
    assert_eq!(requests.load(Ordering::SeqCst), 2);
    Ran::of(project.command(&format!("inspect {server}/new.glb")).env("TICKSTONE_OFFLINE", "1"))
        .fails()
        .says(&["cache"]);
    assert_eq!(requests.load(Ordering::SeqCst), 2);
    project.run(&format!("inspect {server}/gone.glb")).fails().says(&["404", "/gone.glb"]);
}

#[test]
fn a_sparse_accessor_with_no_buffer_view_shapes_both_the_mesh_and_its_collider() {
    // Of a triangle's three corners, the first stays at zero; the others rise to y = 2.
    let buffer = [&[1, 2, 0, 0][..], bytemuck::cast_slice(&[0.0_f32, 2.0, 4.0, 4.0, 2.0, 0.0])].concat();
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
    use super::*;

    /// The left, right, top and bottom of all that differs from the corner pixel, in a picture 96 pixels square.
    fn viewed(project: &Project, arguments: &str) -> ([u32; 4], image::RgbImage) {
        project.run(&format!("view {arguments} --screenshot view.png --size 96x96")).succeeds();
        let picture = image::open(project.path("view.png")).unwrap().to_rgb8();
        let differs =
            |pixel: &image::Rgb<u8>| (0..3).any(|channel| pixel[channel].abs_diff(picture[(0, 0)][channel]) > 12);
        let drawn = picture.enumerate_pixels().filter(|(.., pixel)| differs(pixel));
        let grow =
            |[left, right, top, bottom]: [u32; 4], (x, y, _)| [left.min(x), right.max(x), top.min(y), bottom.max(y)];
        (drawn.fold([96, 0, 96, 0], grow), picture)
    }

    #[test]
    #[ignore = "needs OpenGL"]
    fn a_model_of_any_size_is_framed_and_lit_with_its_texture_from_another_folder() {
        for (size, offset) in [(0.001, 0.0), (5000.0, 20_000.0)] {
            let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)]
                .map(|(x, y)| format!("v {} {} 0\n", x * size + offset, y * size));
            let obj = format!("mtllib é t.mtl\nusemtl m\n{}vt 0 0\nf 1/1 2/1 3/1 4/1\n", corners.concat());
            let project = Project::new().with("art/a.obj", obj).with("art/é t.mtl", "newmtl m\nmap_Kd é%20t.png\n");
            project.write("art/é t.png", png(2, 2, [0, 200, 0]));
            let ([left, right, top, bottom], picture) = viewed(&project, "art/a.obj");
            assert!(
                left > 0 && top > 0 && right < 95 && bottom < 95 && right - left > 48 && bottom - top > 48,
                "{size}"
            );
            let [red, green, _] = picture[(48, 48)].0;
            assert!(green > 100 && green / 2 > red, "{red} {green}");
        }
    }

    #[test]
    #[ignore = "needs OpenGL"]
    fn a_model_that_faces_away_is_viewed_from_its_other_side() {
        let project = with_slab(Project::new());
        let mut model = project.json("slab.gltf");
        model["nodes"][0]["rotation"] = json!([1, 0, 0, 0]);
        let ([left, right, ..], _) = viewed(&project.with("slab.gltf", model.to_string()), "slab.gltf");
        assert!(left + 30 < right, "{left} to {right}");
    }

    #[test]
    #[ignore = "needs OpenGL"]
    fn view_plays_the_first_clip_or_the_one_that_is_named() {
        let project = with_slab(Project::new());
        let [still, slid, risen] =
            ["", "--ticks 4", "--ticks 10 --clip Rise"].map(|flags| viewed(&project, &format!("slab.gltf {flags}")).0);
        assert!(
            slid[0] > still[0] + 5 && risen[2] + 5 < still[2] && risen[0].abs_diff(still[0]) < 4,
            "{still:?} {slid:?} {risen:?}"
        );
    }
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn every_public_file_gives_its_figures_through_the_command() {
    const FIELDS: &str = "kind format triangles models voxels frames rate channels width height";
    let (project, corpus) = (Project::new(), test_data().join("corpus"));
    let inspect = |file: std::path::PathBuf| Ran::of(project.command("inspect").arg(file));
    let expected: Map<String, Value> =
        serde_json::from_slice(&std::fs::read(corpus.join("expected.json")).unwrap()).unwrap();
    for (file, expected) in expected {
        if expected["loadable"] == false {
            inspect(corpus.join(&file))
                .fails()
                .says(&[expected["extensionsRequired"][0].as_str().unwrap_or("version")]);
            continue;
        }
        let found = figures(inspect(corpus.join(&file)));
        for field in FIELDS.split(' ').filter(|&field| !expected[field].is_null()) {
            assert_eq!(found[field], expected[field], "{field} of {file}");
        }
        let corners = |figures: &Value| -> Option<[glam::Vec3; 2]> {
            serde_json::from_value(json!([figures["bounds"]["min"], figures["bounds"]["max"]])).ok()
        };
        assert_eq!(corners(&found).is_some(), corners(&expected).is_some(), "{file}");
        if let Some((found, [min, max])) = corners(&found).zip(corners(&expected)) {
            let tolerance = 1e-4 * min.abs().max(max.abs()).max_element();
            assert!(found[0].abs_diff_eq(min, tolerance) && found[1].abs_diff_eq(max, tolerance), "{file}");
        }
    }
    let counts = std::fs::read_to_string(test_data().join("worlds/counts.csv")).unwrap();
    for row in counts.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
        let found = figures(inspect(test_data().join("worlds").join(row[0])));
        assert_eq!(["blocks", "objects", "region"].map(|field| found[field].to_string()), [row[7], row[11], row[2]]);
    }
}
