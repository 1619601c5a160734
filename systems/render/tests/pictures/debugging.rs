//! Debug lines, the summary of shadows, the heat map and the times of passes.

use glam::{Vec3, vec3};
use tickstone_appearance::{Drawing, Light};
use tickstone_assets::Shape;
use tickstone_render::ParallelEyes;

use crate::studio::{BLUE, GREEN, RED, Studio, WHITE, at, sized};

#[test]
#[ignore = "needs OpenGL"]
fn a_debug_line_keeps_its_colour_is_faint_where_hidden_and_changes_no_hash() {
    let mut studio = Studio::facing();
    studio.scene().post_processing = None;
    studio.unlit_box(at(Vec3::Z), Vec3::ZERO);
    let hash = studio.sim.hash();
    studio.sim.pen(GREEN).line(vec3(-2.0, -0.01, 0.0), vec3(2.0, -0.01, 0.0));
    studio.sim.pen(RED).cuboid(vec3(-1.5, 1.0, 0.0), Vec3::ONE).sphere(vec3(1.5, 1.0, 0.0), 0.5);
    assert_eq!(studio.sim.hash(), hash);
    let picture = studio.picture();
    assert_eq!(picture.at(1.5, -0.01, 0.0), GREEN);
    assert!((0.02..0.2).contains(&picture.middle().y));
    assert!(picture.places(|color| color == RED).len() > 300);

    studio.renderer.views.enter_stereo(ParallelEyes::default());
    let stereo = studio.picture();
    assert!(stereo.pixel(120, 60).y < 0.2 && stereo.pixel(150, 60) == GREEN);
}

#[test]
#[ignore = "needs OpenGL"]
fn lines_last_a_tick_or_as_long_as_asked_and_go_with_a_tick_that_is_undone() {
    let mut studio = Studio::facing();
    let shown = |studio: &mut Studio| studio.picture().middle();
    let start = studio.sim.snapshot().unwrap();
    let (from, to) = (vec3(-2.0, -0.01, 0.0), vec3(2.0, -0.01, 0.0));
    studio.sim.pen(RED).lasting(0.05).line(from, to);
    studio.sim.pen(BLUE).line(from, to);
    for expected in [BLUE, RED, RED, Vec3::ZERO] {
        studio.sim.step(&[]);
        assert_eq!(shown(&mut studio), expected);
    }
    studio.sim.restore(&start);
    assert_eq!(shown(&mut studio), Vec3::ZERO);
}

#[test]
#[ignore = "needs OpenGL"]
fn the_shadow_summary_names_the_outlier_unless_the_level_forbids_debugging() {
    let mut studio = Studio::over_floor();
    studio.light(Vec3::ONE, Light::sun(3.0));
    studio.matte(Shape::Box, sized(Vec3::Y * -2.0, vec3(900.0, 1.0, 900.0)), WHITE);
    let rug = studio.matte(Shape::Box, at(Vec3::ZERO), RED);
    studio.add(rug, Drawing::default().with_cast_shadows(false));
    studio.picture();
    assert_eq!(
        studio.renderer.shadow_summary().unwrap().to_string(),
        "shadowing lights: 1, casters: 1, receive only: 2\n\
         longest caster: \"Shape\", 40.0 m\ntoo large to cast: \"Shape\", 900.0 m"
    );
    studio.scene().debug = false;
    studio.picture();
    assert!(studio.renderer.shadow_summary().is_none());
}

#[test]
#[ignore = "needs OpenGL"]
fn the_heat_map_is_dark_with_no_lights_blue_with_one_and_red_with_many() {
    let mut studio = Studio::over_floor();
    let light = Light::point(WHITE, 0.01).with_range(1.5);
    studio.light(vec3(-4.0, 0.5, 0.0), light);
    for _ in 0..70 {
        studio.light(vec3(4.0, 0.5, 0.0), light);
    }
    studio.renderer.settings.cluster_heat_map = true;
    let picture = studio.picture();
    assert_eq!(picture.middle(), Vec3::ZERO);
    assert!(picture.at(-4.0, 0.0, 0.0).z > 0.5 && picture.at(4.0, 0.0, 0.0).x > 0.9);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_steering_hook_changes_the_renderer_as_the_game_goes() {
    let mut studio = Studio::facing();
    studio.unlit_box(at(Vec3::ZERO), RED);
    studio.renderer.steer(|renderer, sim| match sim.time.tick {
        1 => renderer.views.enter_stereo(ParallelEyes::default()),
        _ => renderer.views.exit_stereo(),
    });
    for expected in [RED, Vec3::ZERO, RED] {
        assert_eq!(studio.picture().middle(), expected);
        studio.sim.step(&[]);
    }
}
