//! Post-processing.

use glam::{Quat, UVec2, Vec3, vec3};
use tickstone_appearance::{ColorGrading, Surface};
use tickstone_assets::Shape;
use tickstone_render::{MAIN_VIEW, Preset, View, ViewCamera};
use tickstone_sim::Transform;

use crate::models::png;
use crate::studio::{BLUE, GREEN, Picture, RED, Studio, WHITE, assert_near, sized};

/// A sheet a metre across, 28 pixels in the picture.
fn square(studio: &mut Studio, position: Vec3, color: Vec3) {
    studio.unlit_box(sized(position, vec3(1.0, 1.0, 0.001)), color);
}

fn filled_with(color: Vec3) -> Studio {
    let mut studio = Studio::facing();
    studio.scene().clear_color = color.extend(1.0);
    studio
}

fn total(picture: &Picture) -> Vec3 {
    picture.image.enumerate_pixels().map(|(x, y, _)| picture.pixel(x, y)).sum()
}

fn passes(studio: &Studio) -> Vec<&str> {
    studio.renderer.statistics().passes.iter().map(|(name, _)| &**name).collect()
}

#[test]
#[ignore = "needs OpenGL"]
fn an_effect_that_is_off_has_no_pass() {
    let mut studio = Studio::facing();
    studio.picture();
    assert_eq!(passes(&studio), ["lights", "opaque", "transparent", "tone-map"]);
}

#[test]
#[ignore = "needs OpenGL"]
fn bloom_spreads_only_what_is_over_the_threshold_and_a_wider_kernel_spreads_it_farther() {
    let mut studio = Studio::facing();
    square(&mut studio, vec3(-1.5, 0.0, 0.0), BLUE * 2.0);
    square(&mut studio, vec3(1.5, 0.0, 0.0), RED * 0.8);
    studio.effects().bloom.enabled = true;
    let wide = studio.picture();
    assert!(wide.at(-0.9, 0.0, 0.0).z > 0.05 && wide.at(-0.9, 0.0, 0.0).z > 2.0 * wide.at(-0.3, 0.0, 0.0).z);
    assert_eq!(wide.at(0.9, 0.0, 0.0).x, 0.0);
    studio.effects().bloom.kernel = 16.0;
    assert!(studio.picture().at(-0.3, 0.0, 0.0).z < wide.at(-0.3, 0.0, 0.0).z / 2.0);
}

#[test]
#[ignore = "needs OpenGL"]
fn bloom_adds_its_intensity_times_the_bright_light() {
    let mut studio = Studio::facing();
    square(&mut studio, Vec3::ZERO, GREEN * 0.5);
    let plain = total(&studio.picture()).y;
    let bloom = &mut studio.effects().bloom;
    bloom.enabled = true;
    bloom.threshold = 0.1;
    bloom.intensity = 0.6;
    bloom.kernel = 32.0;
    let gain = total(&studio.picture()).y / plain;
    assert!((gain - 1.6).abs() < 0.06, "{gain}");
}

#[test]
#[ignore = "needs OpenGL"]
fn glow_surrounds_emission_alone_and_not_through_a_wall() {
    let mut studio = Studio::facing();
    for x in [-2.0, 2.0] {
        let surface = Surface::default().with_emissive(GREEN * 0.6);
        studio.shape(Shape::Box, sized(Vec3::X * x, vec3(0.8, 0.8, 0.001)), surface);
    }
    square(&mut studio, Vec3::ZERO, RED * 5.0);
    square(&mut studio, vec3(2.0, 0.0, 0.01), Vec3::ZERO);
    studio.effects().glow.enabled = true;
    let picture = studio.picture();
    assert!(picture.at(-2.0, 0.5, 0.0).y > 0.05);
    assert_eq!((picture.at(0.0, 0.6, 0.0).x, picture.at(2.0, 0.55, 0.0).y), (0.0, 0.0));
}

#[test]
#[ignore = "needs OpenGL"]
fn fxaa_brings_a_slanted_edge_nearer_to_its_true_coverage() {
    let mut studio = Studio::facing();
    let turned = Transform { rotation: Quat::from_rotation_z(0.15), ..sized(Vec3::ZERO, vec3(3.0, 2.5, 0.001)) };
    studio.unlit_box(turned, WHITE);
    let jagged = studio.picture();
    studio.effects().fxaa = true;
    let smoothed = studio.picture();

    // The true coverage of a pixel is the mean of 4 x 4 pixels of a larger picture.
    studio.effects().fxaa = false;
    studio.size *= 4;
    let fine = studio.picture().image;
    let error = |picture: &Picture| -> f32 {
        let coverage =
            |x, y| (0..16).map(|at| f32::from(fine[(x * 4 + at % 4, y * 4 + at / 4)][0])).sum::<f32>() / 16.0;
        picture.image.enumerate_pixels().map(|(x, y, pixel)| (f32::from(pixel[0]) - coverage(x, y)).powi(2)).sum()
    };
    assert!(error(&smoothed) < error(&jagged) / 2.0, "{} against {}", error(&smoothed), error(&jagged));
}

#[test]
#[ignore = "needs OpenGL"]
fn ambient_occlusion_darkens_a_crease_and_leaves_open_ground_alone() {
    let mut studio = Studio::over_floor();
    studio.scene().ambient_color = WHITE * 0.8;
    studio.matte(Shape::Box, sized(Vec3::Y, vec3(6.0, 2.0, 2.0)), WHITE);
    let plain = studio.picture();
    studio.effects().ssao = true;
    studio.effects().msaa_samples = 4;
    let shaded = studio.picture();
    assert!(shaded.at(0.0, 0.0, 1.25).x < 0.8 * plain.at(0.0, 0.0, 1.25).x);
    for [x, y, z] in [[0.0, 0.0, 4.5], [0.0, 2.0, 0.0], [-7.0, 0.0, -8.0]] {
        assert_near(shaded.at(x, y, z), plain.at(x, y, z), 0.02);
    }
    studio.effects().ssao_settings.max_z = 5.0;
    assert!(studio.picture().difference(&plain) <= 3);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_vignette_darkens_by_the_distance_from_its_centre() {
    let mut studio = filled_with(WHITE * 0.5);
    studio.effects().vignette.enabled = true;
    let picture = studio.picture();
    assert_near(picture.middle(), WHITE * 0.5, 0.005);
    let tangent = 0.255 * 100.0 / 60.0;
    assert_near(picture.pixel(0, 0), WHITE * 0.5 * f32::atan(tangent).cos().powi(6), 0.01);
}

#[test]
#[ignore = "needs OpenGL"]
fn sharpening_overshoots_on_both_sides_of_an_edge_and_nowhere_else() {
    let mut studio = filled_with(WHITE * 0.2);
    square(&mut studio, Vec3::ZERO, WHITE * 0.4);
    let plain = studio.picture();
    studio.effects().sharpen.enabled = true;
    let sharp = studio.picture();
    let edge = (0..80).find(|&x| plain.pixel(x, 60).x > 0.3).unwrap();
    assert!(sharp.pixel(edge - 1, 60).x < 0.17 && sharp.pixel(edge, 60).x > 0.45);
    assert_eq!((sharp.middle(), sharp.pixel(0, 0)), (plain.middle(), plain.pixel(0, 0)));
}

#[test]
#[ignore = "needs OpenGL"]
fn grain_keeps_the_mean_and_moves_only_when_animated() {
    let mut studio = filled_with(WHITE * 0.2);
    studio.effects().grain.enabled = true;
    let still = studio.picture();
    assert!(still.places(|color| (color.x - 0.2).abs() > 0.03).len() > 160 * 120 / 2);
    assert_near(total(&still) / (160.0 * 120.0), WHITE * 0.2, 0.01);
    studio.sim.step(&[]);
    assert_eq!(studio.picture().difference(&still), 0);
    studio.effects().grain.animated = true;
    assert!(studio.picture().difference(&still) > 30);
}

#[test]
#[ignore = "needs OpenGL"]
fn chromatic_aberration_shifts_red_and_blue_apart() {
    let mut studio = Studio::facing();
    square(&mut studio, Vec3::X * 1.5, WHITE);
    let aberration = &mut studio.effects().chromatic_aberration;
    aberration.enabled = true;
    aberration.aberration_amount = 10.0;
    aberration.direction_x = 1.0;
    let picture = studio.picture();
    let left_edge = |channel: usize| picture.places(|color| color[channel] > 0.5)[0].x;
    assert_eq!(left_edge(0) - left_edge(1), 3.0);
    assert_eq!(left_edge(2) - left_edge(1), -3.0);
}

#[test]
#[ignore = "needs OpenGL"]
fn depth_of_field_blurs_what_is_nearer_or_farther_than_the_focus() {
    let mut studio = Studio::facing();
    for (x, metres, color) in [(-0.3, 1.0, RED), (0.0, 2.0, GREEN), (0.3, 30.0, BLUE)] {
        studio.unlit_box(sized(vec3(x * metres, 0.0, 5.0 - metres), vec3(0.15, 0.3, 0.0001) * metres), color);
    }
    studio.effects().depth_of_field.enabled = true;
    // Each box has a channel of its own, and its blurred edge is the pixels that are neither dark nor bright.
    let blurred =
        |picture: &Picture, channel: usize| picture.places(|color| (0.05..0.95).contains(&color[channel])).len();
    let picture = studio.picture();
    let (near, middle, far) = (blurred(&picture, 0), blurred(&picture, 1), blurred(&picture, 2));
    assert!(near > 500 && middle == 0 && far > 500, "{near} {middle} {far}");

    studio.effects().depth_of_field.focus_distance = 1000.0;
    let picture = studio.picture();
    let (near, middle) = (blurred(&picture, 0), blurred(&picture, 1));
    assert!(near == 0 && middle > 500, "{near} {middle}");
}

#[test]
#[ignore = "needs OpenGL"]
fn each_kind_of_colour_table_can_swap_red_and_blue_and_a_broken_one_warns() {
    let mut studio = filled_with(vec3(0.6, 0.2, 0.05));
    let corners = "0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n";
    let by_blue = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n".replace('1', "1023");
    studio.write("swap.CUBE", format!("\u{feff}LUT_3D_SIZE 2\r\n{corners}").into_bytes());
    studio.write("swap.3dl", format!("0 1023\n{by_blue}").into_bytes());
    studio.write("swap.png", png(16, 4, |x, y| [x as u8 / 4 * 85, y as u8 * 85, x as u8 % 4 * 85, 255]));
    for file in ["swap.CUBE", "swap.3dl", "swap.png"] {
        studio.effects().color_grading = ColorGrading::default().with_enabled(true).with_file(file.into());
        assert_near(studio.picture().middle(), vec3(0.05, 0.2, 0.6), 0.01);
    }
    studio.write("swap.png", png(5, 4, |_, _| [0; 4]));
    let (picture, warnings) = studio.picture_at(1.0);
    assert!(warnings[0].to_string().contains("5x4") && warnings[0].file().unwrap().ends_with("swap.png"));
    assert_near(picture.middle(), vec3(0.6, 0.2, 0.05), 0.01);
}

#[test]
#[ignore = "needs OpenGL"]
fn colour_curves_tint_their_own_range_and_can_take_all_colour_away() {
    let mut studio = filled_with(WHITE * 0.02);
    square(&mut studio, Vec3::ZERO, WHITE * 0.8);
    square(&mut studio, Vec3::X * 2.0, RED);
    let curves = &mut studio.effects().color_curves;
    curves.enabled = true;
    curves.shadows_hue = 240.0;
    curves.shadows_density = 100.0;
    let tinted = studio.picture();
    assert!(tinted.pixel(0, 0).z > 2.0 * tinted.pixel(0, 0).x);
    assert_near(tinted.middle(), WHITE * 0.8, 0.01);
    studio.effects().color_curves.global_saturation = -100.0;
    assert!(studio.picture().places(|color| color.max_element() > color.min_element()).is_empty());
}

#[test]
#[ignore = "needs OpenGL"]
fn every_effect_at_once_works_in_a_part_of_the_screen_at_a_tiny_size_and_under_the_low_preset() {
    let mut studio = filled_with(WHITE * 0.3);
    let post = studio.effects();
    post.fxaa = true;
    post.ssao = true;
    post.msaa_samples = 8;
    post.bloom.enabled = true;
    post.glow.enabled = true;
    post.sharpen.enabled = true;
    post.depth_of_field.enabled = true;
    post.chromatic_aberration.enabled = true;
    post.vignette.enabled = true;
    post.color_curves.enabled = true;

    studio.renderer.views.set(MAIN_VIEW, View::on_screen(ViewCamera::Player(0), [0.5, 0.5, 0.5, 0.5]));
    assert_near(studio.picture().pixel(120, 90), WHITE * 0.3, 0.01);

    studio.renderer.settings = Preset::Low.into();
    studio.renderer.settings.max_scene_pixels = 80 * 60;
    assert_near(studio.picture().pixel(120, 90), WHITE * 0.3, 0.01);
    assert!(passes(&studio).contains(&"bloom") && !passes(&studio).contains(&"ssao"));

    studio.renderer.settings = Preset::Full.into();
    studio.size = UVec2::splat(2);
    assert_near(studio.picture().pixel(1, 1), WHITE * 0.3, 0.01);
}
