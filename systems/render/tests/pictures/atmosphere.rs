//! The atmosphere's sky, and the light that it gives.

use std::f32::consts::PI;

use glam::{Vec3, vec3};
use hecs::Entity;
use tickstone_appearance::{Atmosphere, Camera, Environment, Light};
use tickstone_assets::Shape;
use tickstone_sim::Transform;

use crate::studio::{Picture, Studio, WHITE, assert_near, at, sized};

/// Looking down -Z at a grey ball under the sky, with the sun ahead.
fn outdoors(degrees: f32) -> (Studio, Entity) {
    let mut studio = Studio::facing();
    studio.edit(studio.camera, |camera: &mut Camera| camera.fov = 1.6);
    studio.scene().atmosphere = Some(Atmosphere::default().with_ground_albedo(WHITE * 0.2));
    studio.matte(Shape::Sphere, sized(vec3(3.0, -2.0, 0.0), Vec3::splat(3.0)), WHITE * 0.5);
    let sun = studio.light(Vec3::Y, Light::sun(1.0));
    raise(&mut studio, sun, degrees);
    (studio, sun)
}

fn raise(studio: &mut Studio, sun: Entity, degrees: f32) {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    studio.edit(sun, |transform: &mut Transform| *transform = at(vec3(0.0, sine, -cosine)).looking_at(Vec3::ZERO));
}

#[test]
#[ignore = "needs OpenGL"]
fn the_sky_is_blue_at_noon_red_near_a_setting_sun_and_dark_at_night() {
    let (mut studio, sun) = outdoors(80.0);
    let noon = studio.picture();
    let (high, low) = (noon.pixel(20, 5), noon.pixel(20, 58));
    assert!(high.z > 1.5 * high.y && high.y > 1.3 * high.x && low.x > 2.0 * high.x, "{high} {low}");
    raise(&mut studio, sun, 2.0);
    let dusk = studio.picture().pixel(70, 57);
    assert!(dusk.x > 2.0 * dusk.z, "{dusk}");
    raise(&mut studio, sun, -20.0);
    let night = studio.picture().pixel(20, 5);
    assert!(night.z > 0.0 && night.z < high.z / 20.0, "{night}");
}

#[test]
#[ignore = "needs OpenGL"]
fn the_sun_has_strength_pi_unless_told_otherwise_and_the_sky_lights_what_it_cannot_reach() {
    let (mut studio, _) = outdoors(90.0);
    let top = |picture: &Picture| picture.at(3.0, -0.56, 0.42);
    let lit = studio.picture();
    let side = lit.at(3.0, -2.0, 1.5);
    assert!(side.z > 0.05 && side.z > side.x, "{side}");

    // An environment takes over the lighting, and the atmosphere still takes the place of its skybox.
    studio.scene().environment = Some(Environment::default().with_intensity(0.0));
    let direct = studio.picture();
    assert_near(top(&direct), WHITE * 0.48, 0.05);
    assert_eq!(direct.pixel(20, 5), lit.pixel(20, 5));
    studio.scene().atmosphere.as_mut().unwrap().pbr_sun_intensity = false;
    assert_near(top(&studio.picture()), top(&direct) / PI, 0.01);
}

#[test]
#[ignore = "needs OpenGL"]
fn air_with_nothing_in_it_is_black_and_an_unknown_sun_warns() {
    let (mut studio, _) = outdoors(60.0);
    let atmosphere = studio.scene().atmosphere.as_mut().unwrap();
    atmosphere.physical.rayleigh_scattering_scale = 0.0;
    atmosphere.physical.mie_scattering_scale = 0.0;
    atmosphere.sun_light_id = Some("Sol".into());
    let (picture, warnings) = studio.picture_at(1.0);
    assert_eq!(picture.pixel(20, 20), Vec3::ZERO);
    assert!(warnings[0].message().contains("\"Sol\""));
}
