//! Split screens, views on meshes, and stereo.

use std::ops::Range;

use glam::{UVec2, Vec3, vec3};
use serde_json::json;
use tickstone_appearance::{Camera, Light};
use tickstone_assets::Shape;
use tickstone_render::{MAIN_VIEW, ParallelEyes, View, ViewCamera, ViewTarget};

use crate::models::{Card, paper};
use crate::studio::{GREEN, Picture, RED, Studio, WHITE, assert_near, at, sized};

/// The mean column of the pixels of this colour, within some columns of the picture.
fn mean_x(picture: &Picture, color: Vec3, columns: Range<f32>) -> f32 {
    let mut places = picture.places(|found| found == color);
    places.retain(|place| columns.contains(&place.x));
    places.iter().map(|place| place.x).sum::<f32>() / places.len() as f32
}

#[test]
#[ignore = "needs OpenGL"]
fn a_split_screen_shows_two_cameras_and_leaves_the_game_alone() {
    let mut studio = Studio::facing();
    studio.unlit_box(at(Vec3::Z), RED);
    studio.unlit_box(at(-Vec3::Z), GREEN);
    let behind = Camera::default().with_priority(-1);
    studio.sim.spawn("Behind", (at(Vec3::Z * -5.0).looking_at(Vec3::ZERO), behind));
    studio.renderer.views.set(MAIN_VIEW, View::on_screen(ViewCamera::Player(0), [0.0, 0.0, 1.0, 0.5]));
    studio.renderer.views.set("second", View::on_screen(ViewCamera::Named("Behind".into()), [0.0, 0.5, 1.0, 0.5]));
    let before = studio.sim.hash();
    let picture = studio.picture();
    assert_eq!((picture.pixel(80, 30), picture.pixel(80, 90)), (RED, GREEN));
    assert_eq!(studio.sim.hash(), before);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_view_can_be_shown_on_a_mesh_the_right_way_round() {
    let mut studio = Studio::facing();
    Card::with(paper(json!({}))).spawn(&mut studio);
    studio.unlit_box(at(vec3(99.0, 1.0, -5.0)), vec3(0.5, 0.2, 0.0));
    let camera = ViewCamera::Fixed(Camera::default(), glam::Mat4::from_translation(Vec3::X * 100.0));
    studio.renderer.views.set("monitor", View::new(camera, ViewTarget::Mesh("Card".into(), UVec2::splat(64))));
    let picture = studio.picture();
    assert_near(picture.at(-0.5, 0.5, 0.0), vec3(0.5, 0.2, 0.0), 0.01);
    assert_eq!((picture.at(0.5, 0.5, 0.0), picture.at(-0.5, -0.5, 0.0)), (Vec3::ZERO, Vec3::ZERO));
    assert_eq!(studio.renderer.views.texture("monitor").unwrap().dimensions(), (64, 64));
}

#[test]
#[ignore = "needs OpenGL"]
fn in_stereo_parallax_falls_with_distance() {
    let mut studio = Studio::facing();
    studio.size = UVec2::new(320, 160);
    studio.unlit_box(sized(vec3(0.0, 0.3, 3.0), vec3(0.2, 0.2, 0.001)), RED);
    studio.unlit_box(sized(vec3(0.0, -1.0, -3.0), vec3(0.8, 0.8, 0.001)), GREEN);
    let single = studio.picture();
    studio.renderer.views.enter_stereo(ParallelEyes::new(0.4));
    let stereo = studio.picture();
    let focal_length = 80.0 / (Camera::default().fov / 2.0).tan();
    for (color, metres) in [(RED, 2.0), (GREEN, 8.0)] {
        let in_left_eye = mean_x(&stereo, color, 0.0..160.0);
        let in_right_eye = mean_x(&stereo, color, 160.0..320.0) - 160.0;
        let parallax = in_left_eye - in_right_eye;
        assert!((parallax - 0.4 * focal_length / metres).abs() < 1.0, "{parallax} pixels at {metres} m");
    }
    studio.renderer.views.exit_stereo();
    assert_eq!(studio.picture().difference(&single), 0);
}

#[test]
#[ignore = "needs OpenGL"]
fn stereo_culls_once_against_both_eyes_and_draws_shadow_maps_once() {
    let mut studio = Studio::facing();
    studio.light(Vec3::ONE, Light::sun(3.0));
    for x in [-4.0, 4.0, 40.0] {
        studio.matte(Shape::Box, at(Vec3::X * x), WHITE);
    }
    studio.renderer.settings.shadow_cascades = 1;
    studio.renderer.views.enter_stereo(ParallelEyes::new(8.0));
    let picture = studio.picture();
    let statistics = studio.renderer.statistics();
    assert_eq!((statistics.visible, statistics.culled, statistics.shadow_maps), (2, 1, 1));
    assert!(picture.pixel(40, 60).x > 0.3 && picture.pixel(120, 60).x > 0.3);
}

#[test]
#[ignore = "needs OpenGL"]
fn an_impossible_size_or_camera_is_reported() {
    let mut studio = Studio::facing();
    for (width, height) in [(0, 10), (10, 1_000_000)] {
        let error = studio.renderer.draw_image(&studio.sim, 1.0, width, height).unwrap_err();
        assert!(error.to_string().contains(&format!("{width}x{height}")), "{error}");
    }
    studio.edit(studio.camera, |camera: &mut Camera| camera.fov = 0.0);
    assert!(studio.picture_at(1.0).1[0].message().contains("camera"));
}
