//! glTF materials, and material files.

use std::f32::consts::PI;

use glam::{Quat, Vec3, vec3};
use serde_json::json;
use tickstone_appearance::{Fog, FogMode, Light, MaterialOverride};
use tickstone_assets::Shape;
use tickstone_data::Value;
use tickstone_sim::Transform;

use crate::models::{Card, paper, png};
use crate::studio::{BLUE, GREEN, RED, Studio, WHITE, assert_near, sized};

/// A card in white light from all around, so that it shows its own colour.
fn card_in_ambient(map: Vec<u8>, material: serde_json::Value) -> Studio {
    let mut studio = Studio::facing();
    studio.scene().ambient_color = WHITE;
    studio.write("map.png", map);
    Card::with(paper(material)).spawn(&mut studio);
    studio
}

fn override_paper(studio: &mut Studio, source: &str, mut patch: serde_json::Value) {
    studio.write("looks/paper.glsl", source.as_bytes().to_vec());
    patch["name"] = "Paper".into();
    patch["file"] = "looks/paper.glsl".into();
    studio.scene().materials = vec![Value::of(&patch).unwrap().to::<MaterialOverride>().unwrap()];
}

#[test]
#[ignore = "needs OpenGL"]
fn a_colour_texture_is_srgb_and_the_right_way_up() {
    let map = png(16, 16, |x, y| if x < 8 && y < 8 { [188, 0, 0, 255] } else { [0, 0, 255, 255] });
    let picture = card_in_ambient(map, json!({"baseColorTexture": {"index": 0}})).picture();
    assert_near(picture.at(-0.5, 0.5, 0.0), RED * 0.5, 0.03);
    assert_near(picture.at(-0.5, -0.5, 0.0), BLUE, 0.03);
    assert_near(picture.at(0.5, 0.5, 0.0), BLUE, 0.03);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_fine_checkerboard_fades_to_half_the_light_through_its_mipmaps() {
    let map = png(256, 256, |x, y| if (x + y) % 2 == 0 { [0, 0, 0, 255] } else { [255; 4] });
    let picture = card_in_ambient(map, json!({"baseColorTexture": {"index": 0}})).picture();
    for step in 0..10 {
        assert_near(picture.at(step as f32 * 0.07, 0.0, 0.0), WHITE * 0.5, 0.03);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn occlusion_is_linear_and_dims_ambient_light_but_not_emission() {
    let map = png(1, 1, |_, _| [128, 188, 0, 255]);
    let material =
        json!({"occlusionTexture": {"index": 0}, "emissiveTexture": {"index": 0}, "emissiveFactor": [0, 0.5, 0]});
    assert_near(card_in_ambient(map, material).picture().middle(), vec3(0.5, 0.75, 0.5), 0.02);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_normal_map_turns_the_surface_towards_a_light_in_a_mirror_too() {
    let mut studio = Studio::facing();
    // The top half leans up by 45 degrees, and the bottom half to the right.
    studio.write("map.png", png(1, 16, |_, y| if y < 8 { [128, 218, 218, 255] } else { [218, 128, 218, 255] }));
    let card = Card::with(paper(json!({"normalTexture": {"index": 0}}))).spawn(&mut studio);
    for (from, color) in [(vec3(0.0, 1.0, 1.0), RED), (vec3(1.0, 0.0, 1.0), GREEN)] {
        studio.light(from, Light::sun(PI).with_color(color).with_cast_shadows(false));
    }
    let picture = studio.picture();
    assert_near(picture.at(0.0, 0.5, 0.0), vec3(1.0, 0.5, 0.0), 0.05);
    assert_near(picture.at(0.0, -0.5, 0.0), vec3(0.5, 1.0, 0.0), 0.05);
    studio.edit(card, |transform: &mut Transform| transform.scale.x = -1.0);
    let mirrored = studio.picture();
    assert_near(mirrored.at(0.0, 0.5, 0.0), vec3(1.0, 0.5, 0.0), 0.05);
    assert_near(mirrored.at(0.0, -0.5, 0.0), vec3(0.5, 0.0, 0.0), 0.05);
}

#[test]
#[ignore = "needs OpenGL"]
fn only_a_double_sided_card_shows_its_back_and_that_is_lit() {
    for (double_sided, scale, expected) in [(false, 1.0, 0.0), (true, 1.0, 0.97), (true, -1.0, 0.97)] {
        let mut studio = Studio::facing();
        studio.light(Vec3::Z, Light::sun(PI).with_cast_shadows(false));
        let card = Card::with(paper(json!({"doubleSided": double_sided}))).spawn(&mut studio);
        studio.edit(card, |transform: &mut Transform| {
            transform.rotation = Quat::from_rotation_y(PI);
            transform.scale.x = scale;
        });
        assert_near(studio.picture().middle(), WHITE * expected, 0.03);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn an_alpha_mask_cuts_holes_in_the_mesh_and_in_its_shadow() {
    let mut studio = Studio::facing();
    studio.write("map.png", png(16, 1, |x, _| [255, 0, 0, if x < 8 { 100 } else { 150 }]));
    Card::with(paper(json!({"baseColorTexture": {"index": 0}, "alphaMode": "MASK"}))).spawn(&mut studio);
    studio.matte(Shape::Box, sized(Vec3::Z * -2.5, vec3(20.0, 20.0, 1.0)), GREEN);
    studio.light(vec3(0.0, 1.2, 1.0), Light::sun(PI));
    let picture = studio.picture();
    assert!(picture.at(-0.5, 0.0, 0.0).y > 0.5 && picture.at(0.5, 0.0, 0.0).x > 0.5);
    assert!(picture.at(-0.5, -2.4, -2.0).y > 0.5 && picture.at(0.5, -2.4, -2.0).y < 0.01);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_material_file_takes_the_manifests_inputs_textures_and_gradients() {
    let mut studio = card_in_ambient(png(1, 1, |_, _| [0, 188, 0, 255]), json!({}));
    let source = "input float red = 0.25;\ntexture pattern;\ngradient ramp;\n\
        void surface(inout Surface s) { s.color = vec3(red, texture(pattern, v_uv.xy).g, ramp(0.25).b); }";
    override_paper(&mut studio, source, json!({}));
    assert_near(studio.picture().middle(), vec3(0.25, 1.0, 0.25), 0.03);
    let steps = json!([{"step": 0, "color": {"b": 1}}, {"step": 1, "color": {"b": 0}}]);
    let patch = json!({
        "inputs": [{"blockId": 77, "blockName": "red", "type": "FLOAT", "value": 1}],
        "textures": [{"blockId": "pattern", "file": "map.png"}],
        "gradients": [{"blockId": 3, "colorSteps": steps}],
    });
    override_paper(&mut studio, source, patch);
    assert_near(studio.picture().middle(), vec3(1.0, 0.5, 0.75), 0.03);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_material_file_is_lit_shadowed_and_fogged_like_any_other() {
    let mut studio = card_in_ambient(png(1, 1, |_, _| [255; 4]), json!({"baseColorFactor": [0.8, 0.2, 0.1, 1]}));
    studio.scene().ambient_color = WHITE * 0.1;
    studio.scene().fog = Some(Fog::default().with_mode(FogMode::Exp).with_density(0.05));
    studio.light(Vec3::ONE, Light::sun(2.0));
    studio.matte(Shape::Sphere, sized(Vec3::ONE, Vec3::splat(0.6)), WHITE);
    let plain = studio.picture();
    override_paper(&mut studio, "void surface(inout Surface s) { s.color = vec3(0.8, 0.2, 0.1); }", json!({}));
    assert!(studio.picture().difference(&plain) <= 1);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_broken_material_file_warns_once_with_its_line_and_works_when_mended() {
    let mut studio = card_in_ambient(png(1, 1, |_, _| [255; 4]), json!({}));
    let source = "input vec3 tint = vec3(0, 1, 0);\n\nvoid surface(inout Surface s) {\n    s.color = tnt;\n}\n";
    override_paper(&mut studio, source, json!({}));
    let (picture, warnings) = studio.picture_at(1.0);
    assert_near(picture.middle(), WHITE, 0.02);
    assert_eq!(warnings.len(), 1);
    assert_eq!((warnings[0].file(), warnings[0].position()), (Some("looks/paper.glsl"), Some((4, 1))));
    assert!(warnings[0].message().contains("tnt"), "{}", warnings[0]);

    let compiled = studio.renderer.statistics().shaders_compiled;
    studio.write("map.png", png(1, 1, |_, _| [0; 4]));
    studio.picture();
    assert_eq!(studio.renderer.statistics().shaders_compiled, compiled, "another file's change compiles nothing");

    studio.write("looks/paper.glsl", source.replace("tnt", "tint").into_bytes());
    assert_near(studio.picture().middle(), GREEN, 0.03);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_babylon_material_is_named_as_foreign() {
    let mut studio = card_in_ambient(png(1, 1, |_, _| [255; 4]), json!({}));
    override_paper(&mut studio, r#"{"customType": "BABYLON.NodeMaterial"}"#, json!({}));
    assert!(studio.picture_at(1.0).1[0].to_string().contains("Babylon"));
}
