//! Shadow maps and their filters.

use std::f32::consts::PI;

use glam::{UVec2, Vec3, vec3};
use hecs::Entity;
use tickstone_appearance::{Drawing, Light, LightKind, ShadowFilter};
use tickstone_assets::Shape;
use tickstone_render::Preset;
use tickstone_sim::Transform;

use crate::studio::{BLUE, GREEN, RED, Studio, WHITE, assert_near, sized};

/// What a sun of strength pi, 45 degrees up, makes of a white floor.
const SUNLIT: f32 = 0.69;

/// A slab two metres across at (2, 2, 0), whose shadow lies around the origin.
fn slab_under_a_sun() -> (Studio, Entity, Entity) {
    let mut studio = Studio::over_floor();
    let slab = studio.matte(Shape::Box, sized(vec3(2.0, 2.0, 0.0), vec3(2.0, 0.05, 2.0)), RED);
    let sun = studio.light(vec3(1.0, 1.0, 0.0), Light::sun(PI));
    (studio, slab, sun)
}

#[test]
#[ignore = "needs OpenGL"]
fn a_shadow_lies_where_geometry_puts_it_and_the_rest_has_no_acne_under_every_filter() {
    let (mut studio, _, sun) = slab_under_a_sun();
    for filter in
        [ShadowFilter::None, ShadowFilter::Pcf, ShadowFilter::Poisson, ShadowFilter::BlurEsm, ShadowFilter::Pcss]
    {
        studio.edit(sun, |light: &mut Light| light.shadow.filter = filter);
        let picture = studio.picture();
        assert_near(picture.at(-0.6, 0.0, 0.6), Vec3::ZERO, 0.01);
        for step in 0..40 {
            assert_near(picture.at(-1.4 - step as f32 * 0.1, 0.0, step as f32 * -0.2), WHITE * SUNLIT, 0.03);
        }
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_wider_sun_softens_pcss_shadows() {
    let (mut studio, _, sun) = slab_under_a_sun();
    let mut penumbra = |sun_angle| {
        studio.edit(sun, |light: &mut Light| {
            light.shadow.filter = ShadowFilter::Pcss;
            light.sun_angle = sun_angle;
        });
        studio.picture().places(|color| (0.1..0.55).contains(&color.y)).len()
    };
    let (sharp, soft) = (penumbra(0.001), penumbra(0.3));
    assert!(soft > sharp * 2, "{sharp} and {soft} pixels");
}

#[test]
#[ignore = "needs OpenGL"]
fn darkness_leaves_that_share_of_the_light() {
    let (mut studio, _, sun) = slab_under_a_sun();
    studio.edit(sun, |light: &mut Light| light.shadow.darkness = 0.5);
    assert_near(studio.picture().middle(), WHITE * SUNLIT / 2.0, 0.02);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_caster_that_the_camera_cannot_see_still_casts() {
    let (mut studio, slab, _) = slab_under_a_sun();
    studio.edit(slab, |transform: &mut Transform| transform.position = vec3(60.0, 60.0, 0.0));
    assert_near(studio.picture().middle(), Vec3::ZERO, 0.01);
    assert_eq!(studio.renderer.statistics().culled, 1);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_receive_only_mesh_and_an_outsized_one_cast_nothing() {
    let (mut studio, slab, _) = slab_under_a_sun();
    studio.add(slab, Drawing::default().with_cast_shadows(false));
    assert_near(studio.picture().middle(), WHITE * SUNLIT, 0.03);
    let roof = studio.matte(Shape::Box, sized(Vec3::Y * 30.0, vec3(400.0, 1.0, 400.0)), RED);
    assert_near(studio.picture().middle(), Vec3::ZERO, 0.01);
    studio.edit(roof, |transform: &mut Transform| transform.scale.x = 600.0);
    assert_near(studio.picture().middle(), WHITE * SUNLIT, 0.03);
}

#[test]
#[ignore = "needs OpenGL"]
fn frozen_shadows_stay_when_their_caster_moves() {
    let (mut studio, slab, _) = slab_under_a_sun();
    studio.scene().freeze_shadows = true;
    studio.picture();
    studio.edit(slab, |transform: &mut Transform| transform.position.z = -6.0);
    assert_near(studio.picture().middle(), Vec3::ZERO, 0.01);
    assert_eq!(studio.renderer.statistics().shadow_maps, 0);
    studio.scene().freeze_shadows = false;
    assert_near(studio.picture().middle(), WHITE * SUNLIT, 0.03);
}

#[test]
#[ignore = "needs OpenGL"]
fn cascades_shadow_near_and_far_alike() {
    let mut studio = Studio::new(vec3(0.0, 3.0, 8.0));
    studio.size = UVec2::new(320, 240);
    studio.matte(Shape::Plane, sized(Vec3::ZERO, Vec3::splat(480.0)), WHITE);
    studio.light(vec3(1.0, 1.0, 0.0), Light::sun(PI));
    let places = [(-0.5, 3.0, 0.2), (2.0, -10.0, 1.5), (-9.0, -50.0, 12.0)];
    for (x, z, size) in places {
        studio.matte(Shape::Box, sized(vec3(x + 6.0, 6.0, z), vec3(size, 0.01, size)), RED);
    }
    let picture = studio.picture();
    assert_eq!(studio.renderer.statistics().shadow_maps, 4);
    for (x, z, size) in places {
        assert_near(picture.at(x, 0.0, z), Vec3::ZERO, 0.05);
        assert!(picture.at(x - size, 0.0, z).y > 0.6);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_point_light_casts_on_every_side_and_a_spot_within_its_cone() {
    let mut studio = Studio::over_floor();
    let light =
        Light::point(WHITE, 300.0).with_cast_shadows(true).with_range(20.0).with_spot_size(2.1).with_spot_blend(0.0);
    let entity = studio.light(Vec3::Y * 3.0, light.with_shadow(light.shadow.with_map_size(256)));
    let sides = [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)];
    for (x, z) in sides {
        studio.matte(Shape::Sphere, sized(vec3(x * 1.2, 2.1, z * 1.2), Vec3::splat(0.4)), RED);
    }
    studio.matte(Shape::Sphere, sized(vec3(0.3, 2.1, 0.3), Vec3::splat(0.3)), RED);
    for (kind, maps) in [(LightKind::Point, 6), (LightKind::Spot, 1)] {
        studio.edit(entity, |light: &mut Light| light.kind = kind);
        let picture = studio.picture();
        assert_eq!(studio.renderer.statistics().shadow_maps, maps);
        assert!(picture.at(1.0, 0.0, 1.0).y < 0.01 && picture.at(-1.0, 0.0, 1.0).y > 0.3);
        for (x, z) in sides {
            assert!(picture.at(x * 4.0 + 0.3 * z, 0.0, z * 4.0).y < 0.01, "{kind:?} towards {x}, {z}");
            assert!(picture.at((x - z) * 2.8, 0.0, (z + x) * 2.8).y > 0.1, "{kind:?} beside {x}, {z}");
        }
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn two_suns_cast_their_own_shadows() {
    let (mut studio, _, sun) = slab_under_a_sun();
    studio.edit(sun, |light: &mut Light| light.color = GREEN);
    studio.light(vec3(-1.0, 1.0, 0.0), Light::sun(PI).with_color(BLUE));
    let picture = studio.picture();
    assert_near(picture.middle(), BLUE * SUNLIT, 0.03);
    assert_near(picture.at(4.0, 0.0, 0.0), GREEN * SUNLIT, 0.03);
}

#[test]
#[ignore = "needs OpenGL"]
fn the_low_preset_keeps_the_shadow_with_one_map_and_fewer_pixels() {
    let (mut studio, ..) = slab_under_a_sun();
    studio.renderer.settings = Preset::Low.into();
    studio.renderer.settings.max_scene_pixels = 80 * 60;
    let picture = studio.picture();
    assert_eq!(studio.renderer.statistics().shadow_maps, 1);
    assert_near(picture.middle(), Vec3::ZERO, 0.01);
    assert_near(picture.at(-3.0, 0.0, 0.0), WHITE * SUNLIT, 0.03);
}
