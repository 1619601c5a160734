//! What a screenshot shows of the player's side, through the camera of [`player_view`](crate::player_view).
//!
//! The pictures are 200 pixels square, so a metre of the ground is 10 pixels, and the origin is at (100, 100).

use glam::{Vec2, Vec3, vec2};
use image::RgbaImage;

use crate::player_view::{EYE, LOCAL_SCRIPT, cube, level};
use crate::support::Project;

const RED: usize = 0;
const GREEN: usize = 1;

/// A grey cube, "unit", starts with its top on the ground, and moves a metre to the right on each tick.
fn project(hud: &str) -> Project {
    let unit = cube("unit", Vec3::Y * -0.5, r#", {"type": "SCRIPT", "script": "unit"}"#);
    Project::new()
        .with("main.scene.json", level(&[EYE, LOCAL_SCRIPT, &unit]))
        .with("unit.rhai", "fn on_update(dt) { this.entity.position += vec3(1, 0, 0); }")
        .with("hud.rhai", hud)
}

fn screenshot(project: &Project, ticks: u32) -> RgbaImage {
    project
        .run(&format!("run main.scene.json --headless --ticks {ticks} --size 200x200 --screenshot out.png"))
        .succeeds();
    image::open(project.path("out.png")).unwrap().into_rgba8()
}

/// The middle and the size of the box around the pixels in which this channel is the brightest by far.
fn patch(picture: &RgbaImage, channel: usize) -> Option<(Vec2, Vec2)> {
    let mut corners: Option<(Vec2, Vec2)> = None;
    for (x, y, pixel) in picture.enumerate_pixels() {
        if (0..3).all(|other| other == channel || pixel[other].saturating_add(60) < pixel[channel]) {
            let place = vec2(x as f32, y as f32);
            let (min, max) = corners.unwrap_or((place, place));
            corners = Some((min.min(place), max.max(place + 1.0)));
        }
    }
    corners.map(|(min, max)| ((min + max) / 2.0, max - min))
}

#[track_caller]
fn assert_patch(picture: &RgbaImage, channel: usize, middle: Vec2, size: Vec2) {
    let found = patch(picture, channel).expect("nothing has that colour");
    assert!(found.0.abs_diff_eq(middle, 1.0) && found.1.abs_diff_eq(size, 2.0), "{found:?}");
}

#[test]
#[ignore = "needs OpenGL"]
fn a_marker_is_drawn_before_the_first_tick_and_a_follower_where_its_entity_ends_up() {
    let hud = r#"fn on_start() {
        let fixed = add_marker("plane", vec3(-5, 0, 3));
        fixed.scale = vec3(4, 1, 2);
        fixed.color = color(1, 0, 0);
        let follower = add_marker("plane", vec3(0, 0, 0));
        follower.color = color(0, 1, 0);
        follower.follow(find("unit"), vec3(0, 0.5, -4));
    }"#;
    for ticks in [0, 3] {
        let picture = screenshot(&project(hud), ticks);
        assert_patch(&picture, RED, vec2(50.0, 130.0), vec2(40.0, 20.0));
        assert_patch(&picture, GREEN, vec2(100.0 + 10.0 * ticks as f32, 60.0), Vec2::splat(10.0));
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn the_picture_is_through_the_players_own_camera() {
    let hud = r#"fn on_start() {
        let marker = add_marker("plane", vec3(20, 0, 0));
        marker.color = color(1, 0, 0);
        set_camera(vec3(21, 7, 0), vec3(21, 0, 0));
        set_camera_ortho(4.0);
    }"#;
    assert_patch(&screenshot(&project(hud), 1), RED, vec2(50.0, 100.0), Vec2::splat(50.0));
}

#[test]
#[ignore = "needs OpenGL"]
fn a_highlight_outlines_the_games_entity_for_a_frame_and_no_marker_with_its_handle() {
    let hud = r#"fn on_start() { for i in 0..8 { add_marker("plane", vec3(-6, 0, i)); } }
        fn on_frame(dt) { if tick() == 0 { find("unit").highlight(color(0, 1, 0)); } }"#;
    let picture = screenshot(&project(hud), 0);
    assert_patch(&picture, GREEN, Vec2::splat(100.0), Vec2::splat(14.0));
    let middle = picture.get_pixel(100, 100);
    assert!(middle[RED].saturating_add(60) > middle[GREEN], "the entity itself still shows: {middle:?}");
    assert_eq!(patch(&screenshot(&project(hud), 2), GREEN), None);
}

#[test]
#[ignore = "needs OpenGL"]
fn local_text_particles_and_lines_are_drawn_where_they_were_put() {
    let cases = [
        r#"let text = add_text_marker("O", vec3(-5, 0, 5)); text.color = color(1, 0, 0); text.scale = vec3(6, 6, 6);"#,
        r#"play_burst("dot.json", vec3(-5, 0, 5), 20);"#,
        r#"play_particles("dot.json", vec3(-5, 0, 5));"#,
        "debug_sphere(vec3(-5, 0, 5), 0.5, color(1, 0, 0), 1.0);",
    ];
    let dot = r#"{"rate": 600, "speed": 0, "size": 2, "lifetime": 5, "colorOverLife": [[1, 0, 0]]}"#;
    for case in cases {
        let project = project(&format!("fn on_start() {{ {case} }}")).with("dot.json", dot);
        let (middle, _) = patch(&screenshot(&project, 3), RED).expect(case);
        assert!(middle.abs_diff_eq(vec2(50.0, 150.0), 3.0), "{middle} for {case}");
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_side_that_shows_nothing_changes_no_pixel() {
    let hud = r#"fn on_start() { add_marker("box", vec3(0, 0, 0)).remove(); }"#;
    let plain = project("");
    plain.write("main.scene.json", plain.read_text("main.scene.json").replace(&format!("{LOCAL_SCRIPT},"), ""));
    assert!(screenshot(&project(hud), 1) == screenshot(&plain, 1));
}
