//! Pictures drawn by the `tickstone` command, on OpenGL 3.3.

use std::process::Command;

use glam::Vec3;
use image::RgbImage;
use serde_json::{Value as Json, json};

use crate::support::{Project, assert_says, example, run_command, test_data};

const GALLERY: &str = include_str!("../../examples/gallery/gallery.scene.json");

/// Runs a command that must warn of nothing, and returns its screenshot and its dump.
#[track_caller]
fn screenshot(project: &Project, command: &mut Command) -> (RgbImage, Json) {
    command.args(["--headless", "--screenshot"]).arg(project.path("shot.png"));
    command.arg("--dump").arg(project.path("dump.json"));
    let result = run_command(command.env("MESA_GL_VERSION_OVERRIDE", "3.3").env("MESA_DEBUG", "1")).succeeds();
    assert!(!result.stderr.contains("warning") && !result.stderr.contains("error"), "{}", result.stderr);
    (image::load_from_memory(&project.read("shot.png")).unwrap().to_rgb8(), project.json("dump.json"))
}

#[track_caller]
fn run(project: &Project, arguments: &str) -> (RgbImage, Json) {
    screenshot(project, &mut project.command(&format!("run main.scene.json {arguments}")))
}

fn largest_difference(one: &RgbImage, other: &RgbImage) -> u8 {
    one.iter().zip(other.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

fn count(picture: &RgbImage, wanted: impl Fn([u8; 3]) -> bool) -> usize {
    picture.pixels().filter(|pixel| wanted(pixel.0)).count()
}

/// A project whose level has the top-level fields of `manifest`, and these entities, which are given ids and names.
fn level(mut manifest: Json, mut entities: Vec<Json>) -> Project {
    for (index, entity) in entities.iter_mut().enumerate() {
        entity["id"] = json!(format!("e{index}"));
        entity["name"] = json!(format!("E{index}"));
        if entity.get("components").is_none() {
            entity["components"] = json!([]);
        }
    }
    manifest["version"] = json!(5);
    manifest["entities"] = json!(entities);
    Project::new().with("main.scene.json", manifest.to_string())
}

fn cube(more: Json) -> Json {
    json!({"components": [{"type": "MODEL", "shape": "BOX", "color": [0.5, 0.5, 0.5]}, more]})
}

#[test]
#[ignore = "needs OpenGL"]
fn clustered_and_all_lights_agree_through_bloom_and_fxaa() {
    let floor = json!({"transform": {"scale": [30, 1, 30]}, "components": [{"type": "MODEL", "shape": "PLANE"}]});
    let camera = json!({"transform": {"position": [0, 2, 6], "rotation": [-0.2, 0, 0, 0.98]}, "camera": {}});
    let mut objects = vec![floor, camera, cube(json!({"type": "TAG"}))];
    // A grid of point and spot lights in three colours, of which a few are kept out of the clusters.
    for index in 0..200 {
        let position = [(index % 15 - 7) as f32 * 1.3, 0.3 + (index % 4) as f32 * 0.3, (index / 15 - 6) as f32 * 1.3];
        let kind = if index % 2 == 0 { "POINT" } else { "SPOT" };
        let color = Vec3::AXES[index as usize % 3];
        let light = json!({"type": kind, "color": color, "energy": 12, "spotSize": 2.9, "cluster": index % 50 != 7});
        objects.push(json!({"transform": {"position": position}, "light": light}));
    }
    let scene = json!({"scene": {"postProcessing": {"bloom": {"enabled": true}}}});
    let project = level(scene, objects);

    let (clustered, dump) = run(&project, "--ticks 0 --size 161x93");
    let (all, reference) = run(&project, "--ticks 0 --size 161x93 --lighting all");
    assert_eq!(dump["render"]["lighting"], "clustered");
    assert_eq!(reference["render"]["lighting"], "all");
    assert!(largest_difference(&clustered, &all) <= 2);
    // Two black or burnt-out pictures would agree too, so a third of the pixels must be neither.
    assert!(count(&all, |pixel| (30..250).contains(pixel.iter().max().unwrap())) > 161 * 93 / 3);
}

#[test]
#[ignore = "needs OpenGL"]
fn with_no_settings_a_metal_sphere_has_no_black_side_and_reflects_the_sky() {
    let metal = json!({"type": "MODEL", "shape": "SPHERE", "color": [1, 1, 1], "metallic": 1, "roughness": 0.1});
    let project = level(json!({}), vec![json!({"components": [metal]})]);
    let (picture, _) = run(&project, "--ticks 0 --size 96x96");
    assert_eq!(count(&picture, |pixel| pixel.iter().all(|&channel| channel < 40)), 0);
    let top = picture[(48, 30)].0;
    let bottom = picture[(48, 66)].0;
    assert!(top[2] > bottom[2] + 40, "the sky is {top:?} and the ground {bottom:?}");
}

#[test]
#[ignore = "needs OpenGL"]
fn a_scripts_debug_lines_are_drawn_and_change_no_hash() {
    let project = level(json!({}), vec![cube(json!({"type": "SCRIPT", "script": "draw"}))]);
    let script = |drawing: &str| project.write("draw.rhai", format!("fn on_update(dt) {{ {drawing} }}"));
    script("");
    let (_, plain) = run(&project, "--ticks 3 --size 96x96");
    script(
        "debug_box(vec3(0, 0, 0), vec3(1, 1, 1));
         if tick() == 0 { debug_sphere(vec3(0, 0, 0), 0.8, color(1, 0, 0), 1); }
         if tick() == 1 { debug_line(vec3(0, 0, 0), vec3(0, 2, 0), color(0, 0, 1)); }",
    );
    let (picture, drawn) = run(&project, "--ticks 3 --size 96x96");
    let is_shown = |color: [u8; 3]| count(&picture, |pixel| pixel == color) > 10;
    assert!(is_shown([255, 255, 0]), "the box is drawn in every tick, in the default yellow");
    assert!(is_shown([255, 0, 0]), "the sphere lasts for a second");
    assert!(!is_shown([0, 0, 255]), "the line lasts for only its own tick");
    assert_eq!(drawn["hash"], plain["hash"]);
}

#[test]
#[ignore = "needs OpenGL"]
fn wireframes_outline_colliders_where_the_levels_debug_flag_allows() {
    for (manifest, is_allowed) in [(json!({}), true), (json!({"debug": false}), false)] {
        let project = level(manifest, vec![cube(json!({"type": "COLLIDER", "isTrigger": true}))]);
        let (picture, dump) = run(&project, "--ticks 1 --size 96x96 --wireframes");
        let amber_pixels = count(&picture, |[red, _, blue]| red == 255 && blue < 80);
        assert_eq!(amber_pixels > 100, is_allowed);
        assert_eq!(dump["render"].get("shadows").is_some(), is_allowed);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn check_finds_a_material_that_does_not_compile_and_a_broken_colour_table() {
    let grading = json!({"postProcessing": {"colorGrading": {"enabled": true, "file": "dusk.cube"}}});
    let project = level(json!({"scene": grading, "materials": [{"name": "Lava", "file": "lava.glsl"}]}), vec![])
        .with("lava.glsl", "void surface(inout Surface s) {\n    s.color = tnt;\n}")
        .with("dusk.cube", "LUT_3D_SIZE 2\n0 0\n");
    let game = tickstone::Game::new().level(project.path("main.scene.json").to_str().unwrap());
    let warnings = tickstone::level::check_level(game.start().unwrap().sim(), "main.scene.json");
    assert_says(format!("{warnings:?}"), &["lava.glsl:2", "tnt", "dusk.cube:2"]);
    project
        .run("run main.scene.json --headless --ticks 0 --size 8x8 --screenshot a.png")
        .succeeds()
        .says(&["lava.glsl:2"]);
}

#[test]
#[ignore = "needs OpenGL"]
fn the_stereo_flag_draws_the_gallery_twice_side_by_side() {
    let project = Project::new().with("main.scene.json", GALLERY.replace("256", "32").replace("2048", "256"));
    let (picture, _) = run(&project, "--ticks 0 --size 128x48 --stereo");
    let left = image::imageops::crop_imm(&picture, 0, 0, 64, 48).to_image();
    let right = image::imageops::crop_imm(&picture, 64, 0, 64, 48).to_image();
    let differing = left.pixels().zip(right.pixels()).filter(|(a, b)| a[0].abs_diff(b[0]) > 8).count();
    assert!((10..64 * 48 / 5).contains(&differing), "{differing} pixels differ");
}

#[test]
#[ignore = "needs OpenGL"]
fn the_custom_pass_example_is_short_and_inks_edges() {
    assert!(include_str!("../../examples/custom_pass.rs").lines().count() < 80);
    let arguments = ["run", "--ticks", "0", "--size", "160x90", "--quality", "low"];
    let (picture, _) = screenshot(&Project::new(), example("custom_pass").args(arguments));
    let inked = count(&picture, |[red, green, blue]| red > 90 && green < 10 && blue < 10);
    assert!((300..3000).contains(&inked), "{inked} pixels are inked");
}

#[test]
#[ignore = "needs OpenGL"]
fn effects_that_are_all_on_at_once_leave_each_others_uniforms_alone() {
    let project = Project::new();
    let level = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scenes/effects");
    let (picture, _) = screenshot(&project, project.command("run --ticks 3 --size 160x90").arg(level));
    // The ball's outline is the only strong green above the lights on the floor.
    let top = image::imageops::crop_imm(&picture, 0, 0, 160, 50).to_image();
    assert!(count(&top, |[red, green, _]| green > 200 && red < 160) > 10);
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn the_yard_in_the_test_data_resembles_blenders_render() {
    let project = Project::new();
    let yard = test_data().join("yard");
    let (ours, dump) =
        screenshot(&project, project.command("run --ticks 0 --size 800x450").arg(yard.join("yard.scene.json")));
    let blenders = image::open(yard.join("blender-render.png")).unwrap().to_rgb8();
    assert_eq!(dump["render"]["lighting"], "clustered");
    // Blocks of 10 x 10 pixels average Blender's noise away.
    let ours = image::imageops::thumbnail(&ours, 80, 45);
    let blenders = image::imageops::thumbnail(&blenders, 80, 45);
    let errors: Vec<_> = ours.iter().zip(blenders.iter()).map(|(a, b)| usize::from(a.abs_diff(*b))).collect();
    let mean = errors.iter().sum::<usize>() as f32 / errors.len() as f32;
    // Blender's is a little brighter throughout: light bounces there, and its lights have no range.
    assert!(mean < 18.0, "the mean difference is {mean}/255");
}
