//! The strength of lights, and the lighting modes.

use std::f32::consts::PI;

use glam::{UVec2, Vec3, vec3};
use tickstone_appearance::{Camera, Hidden, Light, LightKind, Projection};
use tickstone_assets::Shape;
use tickstone_render::{Lighting, LightingMode};
use tickstone_sim::Rng;

use crate::studio::{GREEN, RED, Studio, WHITE, assert_near, sized};

fn point_light(color: Vec3, watts: f32, range: f32) -> Light {
    Light::point(color, watts).with_range(range)
}

/// Checks that clustering changes nothing, in a picture that has light in it and is not overexposed.
#[track_caller]
fn assert_clustered_like_all(studio: &mut Studio) {
    studio.renderer.settings.lighting = Lighting::Auto;
    let clustered = studio.picture();
    assert_eq!(studio.renderer.statistics().lighting, LightingMode::Clustered);
    studio.renderer.settings.lighting = Lighting::All;
    assert!(clustered.difference(&studio.picture()) <= 2);
    let readable = clustered.places(|color| (0.01..0.98).contains(&color.max_element())).len();
    assert!(readable as u32 > studio.size.element_product() / 4, "{readable} readable pixels");
}

#[test]
#[ignore = "needs OpenGL"]
fn a_sun_lights_by_the_cosine_of_its_angle() {
    let mut studio = Studio::over_floor();
    studio.light(vec3(3f32.sqrt(), 1.0, 0.0), Light::sun(PI));
    assert_near(studio.picture().middle(), WHITE * 0.5, 0.025);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_point_light_has_blenders_strength_and_the_inverse_square() {
    let mut studio = Studio::over_floor();
    studio.light(Vec3::Y * 2.0, point_light(WHITE, 80.0, 100.0));
    let picture = studio.picture();
    let below = 80.0 / (4.0 * PI) / 4.0 / PI;
    assert_near(picture.middle(), WHITE * below, 0.025);
    assert_near(picture.at(2.0, 0.0, 0.0), WHITE * below / 2.0 / 2f32.sqrt(), 0.015);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_spot_lights_only_its_cone() {
    let mut studio = Studio::over_floor();
    studio.light(Vec3::Y * 3.0, point_light(WHITE, 200.0, 20.0).with_kind(LightKind::Spot).with_spot_size(PI / 2.0));
    let picture = studio.picture();
    assert!(picture.at(2.2, 0.0, 0.0).x > 0.1);
    assert_eq!(picture.at(3.2, 0.0, 0.0), Vec3::ZERO);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_shorter_lamp_reach_ends_the_light_sooner_and_keeps_its_middle() {
    let mut studio = Studio::over_floor();
    studio.light(Vec3::Y, point_light(WHITE, 30.0, 6.0));
    let full = studio.picture();
    studio.renderer.settings.lamp_reach = 0.5;
    let short = studio.picture();
    assert!(full.at(3.2, 0.0, 0.0).x > 0.005 && short.at(3.2, 0.0, 0.0) == Vec3::ZERO);
    assert_near(short.middle(), full.middle(), 0.03);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_ninth_light_switches_to_clusters_and_leaves_the_other_eight_alone() {
    let mut studio = Studio::over_floor();
    for index in 0..8 {
        studio.light(vec3(index as f32 - 4.0, 1.0, 0.5), point_light(WHITE, 10.0, 4.0));
    }
    let forward = studio.picture();
    assert_eq!(studio.renderer.statistics().lighting, LightingMode::Forward);
    let ninth = studio.light(Vec3::ONE, point_light(RED, 500.0, 9.0));
    studio.add(ninth, Hidden {});
    assert!(forward.difference(&studio.picture()) <= 1);
    assert_eq!(studio.renderer.statistics().lighting, LightingMode::Clustered);
}

#[test]
#[ignore = "needs OpenGL"]
fn wide_spots_and_lights_around_the_camera_cluster_right_in_both_projections_at_an_odd_size() {
    let mut studio = Studio::new(vec3(0.0, 1.5, 6.0));
    studio.size = UVec2::new(157, 83);
    studio.matte(Shape::Plane, sized(Vec3::ZERO, Vec3::splat(60.0)), WHITE);
    studio.matte(Shape::Box, sized(vec3(0.0, 0.0, -9.0), vec3(30.0, 20.0, 1.0)), WHITE);
    let mut rng = Rng::new(1);
    for index in 0..120 {
        let position = vec3(rng.range(-9.0..9.0), rng.range(0.3..3.0), rng.range(-8.0..10.0));
        let light = point_light(vec3(rng.float(), rng.float(), rng.float()), 25.0, rng.range(1.0..7.0));
        let kind = if index % 2 == 0 { LightKind::Spot } else { LightKind::Point };
        studio.light(position, light.with_kind(kind).with_spot_size(rng.range(0.2..PI)).with_cluster(index % 40 != 1));
    }
    studio.light(vec3(0.0, 1.5, 6.0), point_light(WHITE, 20.0, 8.0));
    assert_clustered_like_all(&mut studio);
    studio.edit(studio.camera, |camera: &mut Camera| camera.projection = Projection::Orthographic);
    assert_clustered_like_all(&mut studio);
}

#[test]
#[ignore = "needs OpenGL"]
fn exactly_256_lights_in_one_cell_all_shine() {
    let mut studio = Studio::over_floor();
    studio.size = UVec2::new(64, 48);
    for _ in 0..256 {
        studio.light(Vec3::Y * 2.0, point_light(WHITE, 80.0 / 256.0, 100.0));
    }
    assert_clustered_like_all(&mut studio);
    assert_near(studio.picture().middle(), WHITE * 80.0 / (16.0 * PI * PI), 0.03);
}

#[test]
#[ignore = "needs OpenGL"]
fn four_thousand_lights_cluster_right() {
    let mut studio = Studio::over_floor();
    studio.size = UVec2::new(48, 32);
    for index in 0..4096 {
        let position = vec3((index % 64) as f32 / 6.0 - 5.3, 0.3, (index / 64) as f32 / 6.0 - 6.0);
        studio.light(position, point_light(Vec3::AXES[index % 3], 0.3, 0.6));
    }
    assert_clustered_like_all(&mut studio);
}

#[test]
#[ignore = "needs OpenGL"]
fn lights_with_no_range_end_where_documented_and_one_very_bright_leaves_the_picture_readable() {
    let mut studio = Studio::over_floor();
    studio.size = UVec2::new(80, 60);
    // 2 W falls to a fiftieth of a unit sun at sqrt(2 / (4 pi) * 50) = 2.8 m.
    studio.light(Vec3::Y * 0.2, Light::point(WHITE, 2.0));
    let alone = studio.picture();
    assert!(alone.at(0.6, 0.0, 0.0).x > 0.0 && alone.at(3.0, 0.0, 0.0) == Vec3::ZERO);

    for index in 0..198 {
        studio.light(
            vec3((index % 14) as f32 * 2.0 - 14.0, 0.5, (index / 14) as f32 * 2.0 - 14.0),
            Light::point(RED, 2.0),
        );
    }
    studio.light(vec3(40.0, 3.0, 0.0), Light::point(WHITE, 50_000.0));
    assert_clustered_like_all(&mut studio);
}

#[test]
#[ignore = "needs OpenGL"]
fn without_clustering_each_item_gets_its_strongest_lights_up_to_the_budget() {
    let mut studio = Studio::new(vec3(0.0, 9.0, 9.0));
    studio.scene().light_budget = 1;
    studio.scene().cluster_punctual_lights = false;
    for (x, color) in [(-2.0, RED), (2.0, GREEN)] {
        studio.matte(Shape::Plane, sized(Vec3::X * x, Vec3::splat(2.0)), WHITE);
        studio.light(vec3(x, 2.0, 0.0), point_light(color, 80.0, 100.0));
    }
    let picture = studio.picture();
    assert_eq!(studio.renderer.statistics().lighting, LightingMode::ForwardExpanded);
    assert_near(picture.at(-2.0, 0.0, 0.0), RED * 0.5, 0.025);
    assert_near(picture.at(2.0, 0.0, 0.0), GREEN * 0.5, 0.025);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_light_that_is_not_finite_warns_once_and_spoils_nothing() {
    let mut studio = Studio::over_floor();
    studio.light(Vec3::Y, Light::sun(PI));
    studio.light(Vec3::Y, Light::point(WHITE, f32::NAN));
    assert_eq!(studio.picture_at(1.0).1.len(), 1);
    assert_near(studio.picture().middle(), WHITE, 0.05);
}
