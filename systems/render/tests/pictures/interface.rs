//! Text, GUIs, 3D buttons, particles and the loading screen.

use glam::{Quat, UVec2, Vec2, Vec3, vec2, vec3};
use hecs::Entity;
use tickstone_appearance::{Color, Surface};
use tickstone_assets::Shape;
use tickstone_render::{COLOR, DEPTH, Stage};
use tickstone_sim::Transform;
use tickstone_ui::{LoadView, SimUi, Ui, UiEvent};

use crate::models::png;
use crate::studio::{BLUE, GREEN, Picture, RED, Studio, WHITE, assert_near, at, sized};

fn attach(studio: &mut Studio, entity: Entity, kind: &str, fields: &str) -> Entity {
    studio.sim.attach(entity, kind, serde_json::from_str(fields).unwrap()).unwrap();
    entity
}

fn spawn(studio: &mut Studio, transform: Transform, kind: &str, fields: &str) -> Entity {
    let entity = studio.sim.spawn("Thing", (transform,));
    attach(studio, entity, kind, fields)
}

fn label(fields: &str) -> Studio {
    let mut studio = Studio::facing();
    studio.size = UVec2::new(320, 240);
    spawn(&mut studio, Transform::IDENTITY, "MSDF_TEXT", fields);
    studio
}

fn with_gui(file: &str, fields: &str) -> Studio {
    let mut studio = Studio::facing();
    studio.write("gui.json", file.into());
    studio.write("flag.png", flag());
    spawn(&mut studio, Transform::IDENTITY, "GUI", fields);
    studio
}

/// Red above green.
fn flag() -> Vec<u8> {
    png(8, 8, |_, y| if y < 4 { [255, 0, 0, 255] } else { [0, 255, 0, 255] })
}

/// The corners of the box around the pixels that are mostly this colour.
fn extent(picture: &Picture, color: Vec3) -> (Vec2, Vec2) {
    let places = picture.places(|found| found.abs_diff_eq(color, 0.5));
    assert!(!places.is_empty(), "nothing is {color}");
    (places.iter().copied().fold(Vec2::MAX, Vec2::min), places.iter().copied().fold(Vec2::MIN, Vec2::max))
}

fn run(studio: &mut Studio, ticks: u32) {
    for _ in 0..ticks {
        tickstone_ui::update(&mut studio.sim);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_letter_is_upright_and_reads_from_the_front() {
    let picture = label(r#"{"text": "F", "size": 3}"#).picture();
    let places = picture.places(|color| color.x > 0.5);
    let (min, max) = extent(&picture, WHITE);
    let weight = places.iter().sum::<Vec2>() / places.len() as f32;
    assert!(weight.cmplt(min + (max - min) * 0.45).all(), "an F is heavy at its top left: {weight} in {min}..{max}");
}

#[test]
#[ignore = "needs OpenGL"]
fn an_edge_is_one_pixel_soft_however_large_the_letter() {
    for size in [2, 40] {
        let picture = label(&format!(r#"{{"text": "l", "size": {size}}}"#)).picture();
        let row: Vec<_> = (0..320).map(|x| picture.pixel(x, 120).x).collect();
        assert!(row.iter().any(|&light| light > 0.99) && row[0] == 0.0);
        assert!(row.iter().filter(|&&light| light > 0.01 && light < 0.99).count() <= 2, "at size {size}");
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn an_accent_adds_to_its_letter_and_each_alphabet_has_its_own_glyphs() {
    let picture_of = |text: &str| label(&format!(r#"{{"text": "{text}", "size": 2}}"#)).picture();
    let accented = picture_of("É");
    assert!(extent(&accented, WHITE).0.y < extent(&picture_of("E"), WHITE).0.y - 8.0);
    assert_eq!(accented.difference(&picture_of("E\u{301}")), 0);

    // The font has no Chinese.
    let missing = picture_of("字");
    for letter in ["Ω", "Ж"] {
        assert!(picture_of(letter).difference(&missing) > 200, "{letter}");
    }

    let (min, max) = extent(&missing, WHITE);
    let light = |place: Vec2| missing.pixel(place.x as u32, place.y as u32).x;
    assert_eq!([min + 2.0, max - 2.0, (min + max) / 2.0].map(light), [1.0, 1.0, 0.0], "a hollow box");
}

#[test]
#[ignore = "needs OpenGL"]
fn a_stroke_lies_on_both_sides_of_a_stem_with_no_seam() {
    let picture =
        label(r#"{"text": "l", "size": 8, "color": [0, 1, 0], "strokeColor": [1, 0, 0], "strokeOutset": 0.5}"#)
            .picture();
    let row: Vec<_> = (0..320).map(|x| picture.pixel(x, 120)).skip_while(|color| color.x < 0.99).collect();
    let covered: Vec<_> = row.iter().take_while(|color| color.element_sum() > 0.97).collect();
    assert!(covered.iter().any(|color| color.y > 0.99) && *covered[covered.len() - 2] == RED, "{covered:?}");
}

#[test]
#[ignore = "needs OpenGL"]
fn a_label_stays_sharp_and_in_its_place_when_the_world_has_few_pixels() {
    let mut studio = label(r#"{"text": "ll", "size": 3}"#);
    let full = studio.picture();
    studio.renderer.settings.max_scene_pixels = 80 * 60;
    // A game's own passes still find colour and depth of one size.
    studio.renderer.on_graph(|_, graph| {
        graph.add("late", Stage::Display).draws_on(COLOR).draws_on(DEPTH);
    });
    let coarse = studio.picture();
    // Its edges blend in sRGB and not in linear light, which can tip one pixel.
    let (min, max) = extent(&coarse, WHITE);
    let (full_min, full_max) = extent(&full, WHITE);
    assert!(min.abs_diff_eq(full_min, 1.0) && max.abs_diff_eq(full_max, 1.0), "{min}..{max}");
    assert!((0..320).map(|x| coarse.pixel(x, 120).x).filter(|&light| light > 0.01 && light < 0.99).count() <= 4);

    // A wall hides the left letter, and glass tints both.
    studio.unlit_box(sized(vec3(-1.5, 0.0, 1.0), vec3(3.0, 3.0, 0.1)), BLUE);
    assert!(extent(&studio.picture(), WHITE).0.x > 160.0);
    let glass = studio.unlit_box(sized(Vec3::Z * 2.0, vec3(3.0, 3.0, 0.1)), RED);
    studio.edit(glass, |surface: &mut Surface| surface.color = Some(RED.extend(0.8)));
    assert_eq!(studio.picture().places(|color| color.y > 0.5), []);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_wall_hides_a_label_unless_it_ignores_depth() {
    for (ignore_depth, shown) in [(false, false), (true, true)] {
        let mut studio = label(&format!(r#"{{"text": "Hi", "ignoreDepth": {ignore_depth}}}"#));
        studio.unlit_box(sized(Vec3::Z, vec3(3.0, 3.0, 0.1)), BLUE);
        assert_eq!(!studio.picture().places(|color| color.x > 0.5).is_empty(), shown);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_billboard_looks_the_same_from_the_side() {
    let mut studio = label(r#"{"text": "Hi", "billboard": true}"#);
    let front = studio.picture();
    studio.add(studio.camera, at(Vec3::X * 5.0).looking_at(Vec3::ZERO));
    assert!(!front.places(|color| color.x > 0.5).is_empty() && studio.picture().difference(&front) < 8);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_gui_keeps_its_design_at_720p_and_at_4k() {
    let file = r#"{"controls": [{"anchor": "bottomRight", "offset": [-40, -20], "width": 200, "height": 100, "background": [1, 0, 0]}]}"#;
    let mut studio = with_gui(file, r#"{"file": "gui.json"}"#);
    // The world plays no part, and would take seconds at this size.
    studio.renderer.settings.max_scene_pixels = 160 * 90;
    for scale in [1, 3] {
        studio.size = UVec2::new(1280, 720) * scale;
        let picture = studio.picture();
        let (left, top, right, bottom) = (1040 * scale, 600 * scale, 1240 * scale - 1, 700 * scale - 1);
        assert_eq!([picture.pixel(left, top), picture.pixel(right, bottom)], [RED; 2]);
        let outside = [(left - 1, top), (left, top - 1), (right + 1, bottom), (right, bottom + 1)];
        assert_eq!(outside.map(|(x, y)| picture.pixel(x, y)), [Vec3::ZERO; 4]);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn an_image_is_upright_and_a_hex_colour_comes_out_as_written() {
    let file = r##"{"background": "#336699", "controls": [{"type": "image", "image": "flag.png", "anchor": "center", "width": 400}]}"##;
    let picture = with_gui(file, r#"{"file": "gui.json"}"#).picture();
    assert_eq!([picture.pixel(80, 45), picture.pixel(80, 75)], [RED, GREEN]);
    assert_eq!(picture.image.get_pixel(0, 0).0, [0x33, 0x66, 0x99, 255]);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_background_gui_lies_behind_the_scene() {
    for (foreground, middle) in [(true, RED), (false, BLUE)] {
        let fields = format!(r#"{{"file": "gui.json", "foreground": {foreground}}}"#);
        let mut studio = with_gui(r#"{"background": [1, 0, 0], "controls": []}"#, &fields);
        studio.unlit_box(Transform::IDENTITY, BLUE);
        let picture = studio.picture();
        assert_eq!((picture.middle(), picture.pixel(0, 0)), (middle, RED));
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_gui_on_a_mesh_is_drawn_where_it_is_clicked_and_follows_its_controls() {
    let mut studio = Studio::facing();
    let file = r#"{"controls": [{"type": "button", "name": "B", "anchor": "topLeft", "width": "50%", "height": "50%", "background": [1, 0, 0]}]}"#;
    studio.write("gui.json", file.into());
    let upright =
        Transform { rotation: Quat::from_rotation_x(90f32.to_radians()), ..sized(Vec3::ZERO, Vec3::splat(3.0)) };
    let screen = studio.matte(Shape::Plane, upright, WHITE);
    attach(&mut studio, screen, "GUI", r#"{"file": "gui.json", "mode": "MESH", "width": 64, "height": 64}"#);
    studio.unlit_box(sized(Vec3::NEG_Z, vec3(9.0, 9.0, 0.1)), BLUE);
    let picture = studio.picture();
    assert_eq!([picture.at(-0.7, 0.7, 0.0), picture.at(0.7, 0.7, 0.0), picture.at(-0.7, -0.7, 0.0)], [RED, BLUE, BLUE]);

    let ui = studio.sim.service::<Ui>();
    let (min, max) = extent(&picture, RED);
    let mut commands = 0;
    for event in
        [UiEvent::PointerMoved((min + max) / 2.0), UiEvent::PointerDown, UiEvent::PointerUp, UiEvent::PointerLeft]
    {
        if ui.handle(&studio.sim, event).command.is_some() {
            commands += 1;
        }
    }
    assert_eq!(commands, 1);

    studio.sim.edit_control("B", |button| button.background = Some(Color::rgb(0.0, 1.0, 0.0))).unwrap();
    assert_eq!(studio.picture().at(-0.7, 0.7, 0.0), GREEN);
}

#[test]
#[ignore = "needs OpenGL"]
fn each_kind_of_3d_button_lights_up_under_the_pointer() {
    for kind in ["GUI3D_BUTTON", "GUI3D_HOLO", "GUI3D_TOUCH_HOLO", "GUI3D_MESH"] {
        let mut studio = Studio::facing();
        let entity = match kind {
            "GUI3D_MESH" => studio.unlit_box(Transform::IDENTITY, BLUE * 0.5),
            _ => studio.sim.spawn("Button", (Transform::IDENTITY,)),
        };
        attach(&mut studio, entity, kind, "{}");
        let idle = studio.picture();
        let _ = studio.sim.service::<Ui>().handle(&studio.sim, UiEvent::PointerMoved(vec2(80.0, 60.0)));
        assert!(idle.middle().z > 0.05 && idle.at(0.8, 0.0, 0.0) == Vec3::ZERO, "{kind}");
        assert!(studio.picture().middle().element_sum() > idle.middle().element_sum() + 0.05, "{kind}");
    }
}

/// Two particles that stay at the origin, in front of a blue wall.
fn two_particles(look: &str) -> Studio {
    let mut studio = Studio::facing();
    let effect = format!(r#"{{"bursts": [{{"count": 2}}], "speed": 0, "size": 3, "lifetime": 9, {look}}}"#);
    studio.write("effect.json", effect.into());
    studio.write("flag.png", flag());
    studio.unlit_box(sized(Vec3::NEG_Z, vec3(9.0, 9.0, 0.1)), BLUE);
    spawn(&mut studio, Transform::IDENTITY, "PARTICLE", r#"{"file": "effect.json"}"#);
    run(&mut studio, 2);
    studio
}

#[test]
#[ignore = "needs OpenGL"]
fn additive_particles_add_light_and_alpha_ones_cover_it() {
    let color = r#""colorOverLife": [[0.8, 0, 0, 0.5]]"#;
    assert_near(two_particles(color).picture().middle(), vec3(0.8, 0.0, 1.0), 0.02);
    assert_near(two_particles(&format!(r#"{color}, "blend": "alpha""#)).picture().middle(), vec3(0.6, 0.0, 0.25), 0.02);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_textured_particle_is_an_upright_square_of_its_size() {
    let picture = two_particles(r#""texture": "flag.png", "blend": "alpha", "colorOverLife": [[1, 1, 1]]"#).picture();
    assert_eq!([picture.at(1.4, 1.4, 0.0), picture.at(-1.4, -1.4, 0.0), picture.at(1.6, 0.0, 0.0)], [RED, GREEN, BLUE]);
}

#[test]
#[ignore = "needs OpenGL"]
fn size_and_colour_follow_their_curves() {
    let curves = r#""sizeOverLife": [0, 1, 0], "colorOverLife": [[1, 1, 1], [0, 1, 1]]"#;
    let mut studio = two_particles(&format!(r#""texture": "flag.png", "blend": "alpha", {curves}"#));
    // A quarter of nine seconds, by when they are half as wide as their three metres.
    run(&mut studio, 133);
    let picture = studio.picture();
    assert_near(picture.at(0.68, 0.68, 0.0), RED * 0.75, 0.01);
    assert_eq!(picture.at(0.82, 0.5, 0.0), BLUE);
}

#[test]
#[ignore = "needs OpenGL"]
fn an_emitter_is_one_draw_call_and_follows_an_empty_node() {
    let mut studio = Studio::facing();
    let empty = studio.picture();
    let calls = studio.renderer.statistics().draw_calls;
    studio.write("effect.json", r#"{"rate": 9000, "speed": 0.1, "space": "local"}"#.into());
    let node = spawn(&mut studio, Transform::IDENTITY, "PARTICLE", r#"{"file": "effect.json"}"#);
    run(&mut studio, 30);
    assert_eq!(studio.picture().middle(), WHITE);
    assert_eq!(studio.renderer.statistics().draw_calls, calls + 1);

    studio.add(node, at(Vec3::X));
    let moved = studio.picture();
    assert_eq!((moved.middle(), moved.at(1.0, 0.0, 0.0)), (Vec3::ZERO, WHITE));
    studio.sim.stop_particles(node, "").unwrap();
    run(&mut studio, 61);
    assert_eq!(studio.picture().difference(&empty), 0);
}

#[test]
#[ignore = "needs OpenGL"]
fn the_loading_screen_shows_its_progress_and_the_scene_fades_in() {
    let mut studio = Studio::facing();
    studio.size = UVec2::new(640, 360);
    studio.unlit_box(sized(Vec3::ZERO, vec3(20.0, 20.0, 0.1)), WHITE);
    let ui = studio.sim.service::<Ui>();
    let bar = Color(RED.extend(1.0).into());
    let track = Color(BLUE.extend(1.0).into());
    ui.set_loading_screen(tickstone_ui::ProgressScreen::default().with_background(Color::BLACK).with_bar(bar, track));

    let mut picture = |progress: Option<f32>, now| {
        ui.show_load(progress.map(|progress| LoadView::new("cave", progress, "cave.glb")), now);
        studio.picture()
    };
    assert_eq!(picture(Some(0.0), 0.0).pixel(0, 0), WHITE);
    let loading = picture(Some(0.25), 0.3);
    let (start, done) = extent(&loading, RED);
    let (_, end) = extent(&loading, BLUE);
    assert!(((done.x - start.x) / (end.x - start.x) - 0.25).abs() < 0.01 && loading.pixel(0, 0) == Vec3::ZERO);

    let mut brightness_at = |now| picture(None, now).image.get_pixel(0, 0).0[0];
    assert_eq!(brightness_at(1.0), 0);
    assert!(brightness_at(1.15).abs_diff(128) <= 1);
    assert_eq!(brightness_at(1.31), 255);
}
