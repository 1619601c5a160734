//! How clipped controls, nine-patch images and controls that follow an entity are drawn.

use glam::{Vec2, vec2};
use image::{Rgba, RgbaImage};
use tickstone::Session;
use tickstone::render::{Headless, MAIN_VIEW, Preset, Renderer, View, ViewCamera};

use crate::support::Project;

const BLACK: [u8; 4] = [0, 0, 0, 255];
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

/// A blue cube, which jumps two metres to the right on each tick, behind a GUI with a design unit for each pixel.
struct Studio {
    session: Session,
    renderer: Renderer,
    _gl: Headless,
    _project: Project,
}

impl Studio {
    /// `paint` gives the pixels of "image.png", which is 10 by 10.
    fn new(controls: &str, paint: fn(u32, u32) -> [u8; 4]) -> Self {
        let level = r#"{"version": 5, "scene": {"clearColor": [0, 0, 0, 1]}, "entities": [
          {"id": "eye", "name": "Eye", "transform": {"position": [0, 0, 20]}, "camera": {"active": true}, "components": []},
          {"id": "cube", "name": "Cube", "transform": {"scale": [2, 2, 0.1]}, "components": [
            {"type": "MODEL", "shape": "BOX", "color": [0, 0, 1]}, {"type": "SCRIPT", "script": "cube"},
            {"type": "GUI", "file": "gui.json"}]}]}"#;
        let project = Project::new()
            .with("main.scene.json", level)
            .with("cube.rhai", "fn on_update(dt) { this.entity.position += vec3(2, 0, 0); }")
            .with("gui.json", format!(r#"{{"designSize": [160, 120], "controls": [{controls}]}}"#));
        RgbaImage::from_fn(10, 10, |x, y| Rgba(paint(x, y))).save(project.path("image.png")).unwrap();

        let gl = Headless::new().unwrap();
        let renderer = Renderer::new(&gl, Preset::Full).unwrap();
        Self { session: project.start_session(), renderer, _gl: gl, _project: project }
    }

    fn picture(&mut self, blend: f32) -> RgbaImage {
        self.renderer.draw_image(self.session.sim(), blend, 160, 120).unwrap()
    }
}

/// The middle of the pixels in which this channel is the brightest by far.
fn middle_of(picture: &RgbaImage, channel: usize) -> Vec2 {
    let mut places = Vec::new();
    for (x, y, pixel) in picture.enumerate_pixels() {
        if (0..3).all(|other| other == channel || pixel[other].saturating_add(40) < pixel[channel]) {
            places.push(vec2(x as f32, y as f32));
        }
    }
    places.iter().sum::<Vec2>() / places.len() as f32
}

#[test]
#[ignore = "needs OpenGL"]
fn a_clipped_image_is_cut_off_and_not_squeezed() {
    let controls = r#"{"anchor": "topLeft", "offset": [10, 20], "width": 40, "height": 60, "overflow": "clip",
        "children": [{"image": "image.png", "width": 80, "height": 80}]}"#;
    let picture = Studio::new(controls, |_, y| if y < 5 { RED } else { GREEN }).picture(1.0);
    let pixels = [(49, 54), (49, 66), (49, 79), (50, 79), (49, 80)].map(|(x, y)| picture.get_pixel(x, y).0);
    assert_eq!(pixels, [RED, GREEN, GREEN, BLACK, BLACK]);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_nine_patch_keeps_its_rim_thin_and_shows_no_seam_between_pixels() {
    let controls = r#"{"anchor": "center", "width": 100.6, "height": 80.6, "image": "image.png", "slice": 4}"#;
    let rim = |x, y| if (4..6).contains(&x) && (4..6).contains(&y) { GREEN } else { RED };
    let picture = Studio::new(controls, rim).picture(1.0);
    for x in 31..129 {
        assert_eq!(picture.get_pixel(x, 21).0, RED, "{x}");
        let pixel = picture.get_pixel(x, 60).0;
        if x == 33 || x == 126 {
            // Its middle is 0.2 from the rim's end, so filtering gives 70% red and 30% green: 218 and 149 in sRGB.
            assert!(pixel[0].abs_diff(218) <= 2 && pixel[1].abs_diff(149) <= 2, "{x}: {pixel:?}");
        } else {
            assert_eq!(pixel, if (34..126).contains(&x) { GREEN } else { RED }, "{x}");
        }
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_control_follows_its_entity_between_ticks_and_into_a_part_of_a_split_screen() {
    let controls = r#"{"follow": true, "anchor": "center", "width": 3, "height": 3, "background": [0, 1, 0]}"#;
    let mut studio = Studio::new(controls, |_, _| BLACK);
    for _ in 0..2 {
        studio.session.run(1).unwrap();
        studio.renderer.record_tick(studio.session.sim());
    }

    for area in [[0.0, 0.0, 1.0, 1.0], [0.25, 0.0, 0.75, 0.7]] {
        studio.renderer.views.set(MAIN_VIEW, View::on_screen(ViewCamera::Local, area));
        let mut last_x = 0.0;
        for blend in [0.0, 0.5, 1.0] {
            let picture = studio.picture(blend);
            let [bar, cube] = [1, 2].map(|channel| middle_of(&picture, channel));
            assert!(bar.distance(cube) < 1.5 && bar.x > last_x + 3.0, "{bar} and {cube}, at {blend} in {area:?}");
            last_x = bar.x;
        }
    }
}
