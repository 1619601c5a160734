//! Ambient light, fog, the environment, reflection probes and tone mapping.

use std::f32::consts::PI;

use glam::{Vec3, vec3};
use hecs::Entity;
use tickstone_appearance::{Environment, Fog, FogMode, PostProcessing, ReflectionProbe, Surface, ToneMapping};
use tickstone_assets::Shape;
use tickstone_sim::Transform;

use crate::models::png;
use crate::studio::{BLUE, GREEN, RED, Studio, WHITE, assert_near, at, sized};

fn under_panorama(pixel: impl Fn(u32, u32) -> [u8; 4]) -> Studio {
    let mut studio = Studio::facing();
    studio.write("sky.png", png(64, 32, pixel));
    studio.scene().environment = Some(Environment::default().with_file("sky.png".into()));
    studio
}

/// A mirror ball with a probe, and a red wall behind the camera.
fn probed_ball() -> (Studio, Entity, Entity) {
    let mut studio = Studio::facing();
    let ball = studio.mirror_ball(sized(Vec3::ZERO, Vec3::splat(2.0)));
    studio.add(ball, ReflectionProbe { cube_size: 32, meshes: vec![ball], ..ReflectionProbe::default() });
    let wall = studio.unlit_box(sized(Vec3::Z * 8.0, vec3(8.0, 8.0, 1.0)), RED);
    (studio, ball, wall)
}

#[test]
#[ignore = "needs OpenGL"]
fn the_clear_colour_is_linear_and_ambient_light_multiplies_the_surface() {
    let mut studio = Studio::facing();
    studio.scene().post_processing = None;
    studio.scene().clear_color = glam::vec4(0.02, 0.2, 0.5, 1.0);
    studio.scene().ambient_color = vec3(0.5, 1.0, 0.0);
    studio.matte(Shape::Box, at(Vec3::ZERO), WHITE * 0.5);
    let picture = studio.picture();
    assert_eq!(picture.image.get_pixel(0, 0).0, [39, 124, 188, 255]);
    assert_near(picture.middle(), vec3(0.25, 0.5, 0.0), 0.02);
}

#[test]
#[ignore = "needs OpenGL"]
fn each_fog_mode_follows_its_formula() {
    let mut studio = Studio::facing();
    let cube = studio.unlit_box(at(Vec3::ZERO), RED);
    type Clearness = fn(f32) -> f32;
    let modes: [(_, Clearness); 3] = [
        (FogMode::Linear, |metres| (30.0 - metres) / 28.0),
        (FogMode::Exp, |metres| (-0.05 * metres).exp()),
        (FogMode::Exp2, |metres| (-(0.05 * metres).powi(2)).exp()),
    ];
    for (mode, clearness) in modes {
        studio.scene().fog =
            Some(Fog::default().with_mode(mode).with_color(BLUE).with_density(0.05).with_start(2.0).with_end(30.0));
        for metres in [5.0, 20.0] {
            studio.edit(cube, |transform: &mut Transform| transform.position.z = 4.5 - metres);
            assert_near(studio.picture().middle(), BLUE.lerp(RED, clearness(metres)), 0.01);
        }
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn an_even_environment_makes_white_things_as_bright_as_itself() {
    let mut studio = under_panorama(|_, _| [188, 188, 188, 255]);
    studio.scene().environment.as_mut().unwrap().intensity = 0.5;
    studio.matte(Shape::Sphere, at(-Vec3::X), WHITE);
    studio.mirror_ball(at(Vec3::X));
    let picture = studio.picture();
    for x in [-1.0, 0.0, 1.0] {
        assert_near(picture.at(x, 0.0, 0.0), WHITE * 0.25, 0.015);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_bright_upper_half_lights_tops_fully_and_sides_by_half() {
    let mut studio = under_panorama(|_, y| if y < 16 { [255; 4] } else { [0, 0, 0, 255] });
    studio.matte(Shape::Sphere, sized(Vec3::ZERO, Vec3::splat(2.0)), WHITE);
    let picture = studio.picture();
    for height in [-0.8f32, 0.0, 0.8] {
        assert_near(picture.at(0.0, height, (1.0 - height * height).sqrt()), WHITE * (1.0 + height) / 2.0, 0.04);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn the_skybox_shows_the_panoramas_middle_and_a_mirror_shows_what_is_behind() {
    let quarters = [[0, 0, 255, 255], [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
    let mut studio = under_panorama(|x, _| quarters[x as usize / 16]);
    studio.mirror_ball(at(Vec3::ZERO));
    let picture = studio.picture();
    assert_eq!((picture.at(-2.0, 0.0, 0.0), picture.at(2.0, 0.0, 0.0)), (RED, GREEN));
    assert_near(picture.middle(), BLUE, 0.05);

    studio.scene().environment.as_mut().unwrap().rotation_y = PI * 0.75;
    let turned = studio.picture();
    assert_eq!(turned.at(2.0, 0.0, 0.0), BLUE);
    assert_near(turned.middle(), RED, 0.05);
}

#[test]
#[ignore = "needs OpenGL"]
fn the_skybox_can_be_fogged_or_left_out() {
    let mut studio = under_panorama(|_, _| [255, 0, 0, 255]);
    studio.scene().fog = Some(Fog::default().with_color(BLUE));
    assert_near(studio.picture().middle(), BLUE, 0.01);
    studio.scene().environment.as_mut().unwrap().skybox_ignore_fog = true;
    assert_eq!(studio.picture().middle(), RED);
    studio.scene().environment.as_mut().unwrap().create_skybox = false;
    assert_eq!(studio.picture().middle(), Vec3::ZERO);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_missing_environment_warns_and_the_built_in_sky_stands_in() {
    let mut studio = Studio::facing();
    studio.scene().environment = Some(Environment::default().with_file("lost.hdr".into()));
    let (picture, warnings) = studio.picture_at(1.0);
    assert!(warnings[0].to_string().contains("lost.hdr"));
    let (sky, ground) = (picture.pixel(80, 0), picture.pixel(80, 119));
    assert!(sky.z > sky.x && sky.z > ground.z * 2.0);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_probe_puts_each_neighbour_on_its_own_side_of_a_mirror_ball() {
    let (mut studio, ..) = probed_ball();
    studio.unlit_box(sized(vec3(8.0, 0.0, 0.0), vec3(1.0, 8.0, 8.0)), GREEN);
    studio.unlit_box(sized(vec3(0.0, 8.0, 0.0), vec3(8.0, 1.0, 8.0)), BLUE);
    let picture = studio.picture();
    assert_near(picture.middle(), RED, 0.05);
    assert_near(picture.at(0.65, 0.0, 0.76), GREEN, 0.08);
    assert_near(picture.at(0.0, 0.65, 0.76), BLUE, 0.08);
    assert_near(picture.at(-0.65, 0.0, 0.76), Vec3::ZERO, 0.05);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_probe_captures_once_or_every_so_many_frames() {
    let (mut studio, ball, wall) = probed_ball();
    studio.picture();
    studio.edit(wall, |surface: &mut Surface| surface.color = Some(GREEN.extend(1.0)));
    assert_near(studio.picture().middle(), RED, 0.05);
    studio.edit(ball, |probe: &mut ReflectionProbe| probe.refresh_rate = 3);
    assert_near(studio.picture().middle(), RED, 0.05);
    assert_near(studio.picture().middle(), GREEN, 0.05);
}

#[test]
#[ignore = "needs OpenGL"]
fn the_highest_priority_probe_wins_and_only_within_its_volume() {
    let (mut studio, ..) = probed_ball();
    let blind = ReflectionProbe { cube_size: 16, render_all: false, priority: 1, ..ReflectionProbe::default() };
    let rival = studio.sim.spawn("Probe", (at(Vec3::X * 1.9), blind));
    assert_near(studio.picture().middle(), Vec3::ZERO, 0.02);
    studio.edit(rival, |probe: &mut ReflectionProbe| probe.priority = 0);
    assert_near(studio.picture().middle(), RED, 0.05);
    studio.edit(rival, |probe: &mut ReflectionProbe| {
        probe.priority = 1;
        probe.influence_offset.x = 0.2;
    });
    assert_near(studio.picture().middle(), RED, 0.05);
}

#[test]
#[ignore = "needs OpenGL"]
fn tone_curves_keep_bright_light_apart_where_none_would_clip() {
    let mut studio = Studio::facing();
    for (x, light) in [(-1.5, 0.18), (0.0, 1.2), (1.5, 4.0)] {
        studio.unlit_box(at(Vec3::X * x), WHITE * light);
    }
    let curve =
        |tone_mapping_type| Some(PostProcessing::default().with_tone_mapping_type(tone_mapping_type).with_fxaa(false));
    for post in [None, curve(ToneMapping::Standard), curve(ToneMapping::Aces), curve(ToneMapping::KhrPbrNeutral)] {
        studio.scene().post_processing = post;
        let picture = studio.picture();
        let [grey, bright, brighter] = [-1.5, 0.0, 1.5].map(|x| picture.at(x, 0.0, 0.5).x);
        assert!((grey - 0.18).abs() < 0.05 && bright > 0.7 && brighter > bright + 0.02, "{grey} {bright} {brighter}");
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn exposure_multiplies_light_and_contrast_pushes_it_from_the_middle() {
    let mut studio = Studio::facing();
    studio.unlit_box(at(Vec3::ZERO), vec3(0.05, 0.3, 0.0));
    studio.scene().post_processing.as_mut().unwrap().exposure = 2.0;
    assert_near(studio.picture().middle(), vec3(0.1, 0.6, 0.0), 0.005);
    studio.scene().post_processing.as_mut().unwrap().contrast = 1.8;
    let punchy = studio.picture().middle();
    assert!(punchy.x < 0.09 && punchy.y > 0.65, "{punchy}");
}

#[test]
#[ignore = "needs OpenGL"]
fn multisampling_gives_edges_shades_between() {
    let mut studio = Studio::facing();
    studio.unlit_box(Transform { rotation: glam::Quat::from_rotation_z(0.3), ..at(Vec3::ZERO) }, WHITE);
    let shades = |studio: &mut Studio| studio.picture().places(|color| (0.1..0.9).contains(&color.x)).len();
    assert_eq!(shades(&mut studio), 0);
    studio.scene().post_processing.as_mut().unwrap().msaa_samples = 3;
    assert!(shades(&mut studio) > 40);
}
