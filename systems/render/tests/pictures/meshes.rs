//! Batching, culling, ordering, deforming and uploading meshes.

use glam::{Vec3, Vec4, vec3};
use serde_json::json;
use tickstone_appearance::{Camera, Drawing, Hidden, Light, Lod, LodLevel, MorphWeights, Skeleton, Surface};
use tickstone_assets::{MeshRef, Shape};
use tickstone_render::Upload;
use tickstone_sim::Transform;

use crate::models::{Card, paper, png};
use crate::studio::{BLUE, GREEN, RED, Studio, WHITE, assert_near, at, sized};

fn glowing() -> serde_json::Value {
    paper(json!({"emissiveFactor": [0, 1, 0]}))
}

#[test]
#[ignore = "needs OpenGL"]
fn copies_of_a_mesh_are_one_draw_call_whatever_their_colours_and_unseen_ones_are_culled() {
    let mut studio = Studio::facing();
    for index in 0..100 {
        let z = if index < 60 { 0.0 } else { 20.0 };
        studio.unlit_box(sized(vec3(index as f32 / 20.0 - 1.5, 0.0, z), Vec3::splat(0.04)), RED * index as f32 / 60.0);
    }
    let culled = studio.picture();
    let statistics = studio.renderer.statistics().clone();
    // The second call is the tone map's.
    assert_eq!((statistics.draw_calls, statistics.visible, statistics.culled), (2, 60, 40));
    studio.renderer.settings.culling = false;
    assert_eq!(studio.picture().difference(&culled), 0);
    assert_eq!(studio.renderer.statistics().culled, 0);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_mirrored_mesh_is_solid_and_lit_from_the_same_side() {
    let mut studio = Studio::facing();
    studio.light(vec3(1.0, 0.5, 1.0), Light::sun(3.0).with_cast_shadows(false));
    let ball = studio.matte(Shape::Sphere, sized(Vec3::ZERO, Vec3::splat(3.0)), WHITE);
    let plain = studio.picture();
    studio.edit(ball, |transform: &mut Transform| transform.scale.x *= -1.0);
    let mirrored = studio.picture();
    assert!(plain.at(0.8, 0.0, 1.2).x > plain.at(-0.8, 0.0, 1.2).x + 0.3);
    for x in [-0.8, 0.0, 0.8] {
        assert_near(mirrored.at(x, 0.0, 1.2), plain.at(x, 0.0, 1.2), 0.02);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn translucent_things_blend_far_ones_first() {
    let mut studio = Studio::facing();
    for (z, color) in [(2.0, RED), (-2.0, BLUE), (0.0, GREEN)] {
        let surface = Surface::default().with_color(color.extend(0.5)).with_unlit(true);
        studio.shape(Shape::Box, at(Vec3::Z * z), surface);
    }
    assert_near(studio.picture().middle(), vec3(0.5, 0.25, 0.125), 0.01);
}

#[test]
#[ignore = "needs OpenGL"]
fn hiding_a_parent_hides_its_children() {
    let mut studio = Studio::facing();
    let parent = studio.sim.spawn("Parent", (Transform::default(),));
    let child = studio.unlit_box(at(Vec3::ZERO), RED);
    studio.sim.set_parent(child, Some(parent)).unwrap();
    assert_eq!(studio.picture().middle(), RED);
    studio.add(parent, Hidden {});
    assert_eq!(studio.picture().middle(), Vec3::ZERO);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_higher_rendering_group_shows_through_a_wall() {
    let mut studio = Studio::facing();
    studio.unlit_box(at(Vec3::Z), RED);
    let behind = studio.unlit_box(at(-Vec3::Z), GREEN);
    assert_eq!(studio.picture().middle(), RED);
    studio.add(behind, Drawing::default().with_group(2));
    assert_eq!(studio.picture().middle(), GREEN);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_mesh_is_drawn_only_by_cameras_that_share_a_layer() {
    let mut studio = Studio::facing();
    let cube = studio.unlit_box(at(Vec3::ZERO), RED);
    studio.add(cube, Drawing::default().with_layer_mask(0x8000_0000));
    assert_eq!(studio.picture().middle(), Vec3::ZERO);
    studio.edit(studio.camera, |camera: &mut Camera| camera.layer_mask |= 0x8000_0000);
    assert_eq!(studio.picture().middle(), RED);
}

#[test]
#[ignore = "needs OpenGL"]
fn levels_of_detail_take_over_by_distance() {
    let mut studio = Studio::facing();
    let near = studio.unlit_box(at(Vec3::ZERO), RED);
    let far = studio.unlit_box(at(Vec3::X * 100.0), GREEN);
    studio.add(far, Drawing::default().with_drawn(false));
    let levels = vec![LodLevel { distance: 10.0, meshes: vec![far] }, LodLevel { distance: 20.0, meshes: vec![] }];
    studio.add(near, Lod { levels });
    for (distance, color) in [(9.9, RED), (10.1, GREEN), (20.1, Vec3::ZERO)] {
        studio.edit(studio.camera, |transform: &mut Transform| transform.position.z = distance);
        assert_eq!(studio.picture().middle(), color);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_frame_between_ticks_shows_things_between_their_places() {
    let mut studio = Studio::facing();
    let cube = studio.unlit_box(sized(Vec3::X * -2.0, Vec3::splat(0.3)), RED);
    studio.renderer.record_tick(&studio.sim);
    studio.edit(cube, |transform: &mut Transform| transform.position.x = 2.0);
    studio.sim.step(&[]);
    studio.renderer.record_tick(&studio.sim);
    for (blend, x) in [(0.0, -2.0), (0.75, 1.0), (1.0, 2.0)] {
        assert_eq!(studio.picture_at(blend).0.at(x, 0.0, 0.0), RED);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_morph_weight_moves_the_mesh_and_its_bounds() {
    let mut studio = Studio::facing();
    let card = Card::with(glowing()).spawn(&mut studio);
    studio.edit(card, |transform: &mut Transform| transform.position.x = -20.0);
    studio.add(card, MorphWeights::default().with_weights(vec![10.5]));
    let picture = studio.picture();
    assert_eq!([-0.1, 0.1, 1.9, 2.1].map(|x| picture.at(x, 0.0, 0.0).y), [0.0, 1.0, 1.0, 0.0]);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_skin_follows_its_joints_and_not_its_own_entity() {
    let mut studio = Studio::facing();
    let card = Card { skinned: true, ..Card::with(glowing()) }.spawn(&mut studio);
    studio.edit(card, |transform: &mut Transform| transform.position.y = 50.0);
    let bottom = studio.sim.spawn("Joint", (at(Vec3::ZERO),));
    let top = studio.sim.spawn("Joint", (at(Vec3::X * 1.5),));
    studio.add(card, Skeleton { skin: 0, joints: [bottom, top].into() });
    let picture = studio.picture();
    for (x, y, expected) in [(-0.7, -0.9, 1.0), (-0.7, 0.9, 0.0), (2.2, -0.9, 0.0), (2.2, 0.9, 1.0)] {
        assert_eq!(picture.at(x, y, 0.0).y, expected, "at {x}, {y}");
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_missing_model_warns_once_and_the_rest_is_drawn() {
    let mut studio = Studio::facing();
    studio.sim.spawn("Lost", (at(Vec3::ZERO), MeshRef::file("lost.glb", 0)));
    studio.unlit_box(at(Vec3::ZERO), RED);
    studio.unlit_box(at(Vec3::NAN), GREEN);
    let (_, warnings) = studio.picture_at(1.0);
    assert!(warnings.len() == 1 && warnings[0].to_string().contains("lost.glb"));
    assert_eq!(studio.picture().middle(), RED);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_sliced_upload_gives_the_same_picture_and_unloading_frees_it() {
    let textured = || {
        let mut studio = Studio::facing();
        studio.scene().ambient_color = WHITE;
        studio.scene().clear_color = Vec4::ONE;
        studio.write("map.png", png(1024, 1024, |x, y| [(x / 4) as u8, (y / 4) as u8, (x % 2 * 255) as u8, 255]));
        let card = Card::with(paper(json!({"baseColorTexture": {"index": 0}}))).spawn(&mut studio);
        (studio, card)
    };
    let whole = textured().0.picture();

    let (mut studio, card) = textured();
    let mut upload = Upload::new(studio.renderer.gpu().clone());
    upload.add_model(&studio.assets.model("card.gltf").unwrap());
    let mut steps = 0;
    let mut progress = 0.0;
    while !upload.is_done() {
        if upload.step().unwrap() {
            steps += 1;
        }
        assert!(upload.progress() >= progress);
        progress = upload.progress();
    }
    assert!(steps > 10, "{steps} steps");
    assert!(studio.picture().difference(&whole) <= 3);

    let loaded = studio.renderer.statistics().gpu_objects;
    studio.sim.world.despawn(card).unwrap();
    studio.assets.unload_unused();
    studio.picture();
    assert_eq!(loaded - studio.renderer.statistics().gpu_objects, 2, "one mesh and one image");
}
