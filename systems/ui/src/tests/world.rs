//! Labels, 3D buttons, panels and GUIs on meshes.

use glam::{Mat4, Quat, Vec2, Vec3, vec2, vec3};
use tickstone_assets::{MeshRef, Shape};
use tickstone_sim::{Message, Transform};

use super::Game;
use crate::gui3d::Panel3d;
use crate::{UiEvent, UiKey, View};

/// Looks down -Z from z = 10, with 100 pixels to the metre and the origin in the middle.
fn game(files: &[(&str, &[u8])]) -> Game {
    let mut game = Game::new(files);
    let view_projection = Mat4::from_scale(vec3(0.2, 0.2, -0.1));
    game.ui.set_view(View { size: Vec2::splat(1000.0), view_projection, ..View::default() });
    game.sim.spawn("Door", ());
    game
}

/// The pixel that shows this point of the XY plane.
fn pixel(x: f32, y: f32) -> Vec2 {
    vec2(x, -y) * 100.0 + 500.0
}

/// A row that sends `message` to the door. Its second event has no target, and must be skipped.
fn button(kind: &str, message: &str) -> String {
    format!(r#"{{"type": "{kind}", "events": [{{"target": "Door", "message": "{message}"}}, {{"target": null}}]}}"#)
}

#[test]
fn the_nearest_3d_button_on_the_ray_sends_its_messages() {
    let mut game = game(&[]);
    game.add("Far", vec3(2.0, 1.0, -1.0), &button("GUI3D_BUTTON", "far"));
    let near = game.add("Near", vec3(2.5, 1.0, 1.0), &button("GUI3D_HOLO", "near"));
    assert_eq!(game.click(pixel(1.6, 1.0)), ["far"]);
    assert!(game.click(pixel(1.4, 1.0)).is_empty());
    assert_eq!(game.click(pixel(2.2, 1.4)), ["near"]);

    let [message] = &game.sim.events::<Message>()[..] else { panic!("one message") };
    assert_eq!(message.target, game.sim.find("Door"));
    assert_eq!(message.source, Some(near));
    game.assert_no_diagnostics();
}

#[test]
fn a_touch_button_acts_on_the_press() {
    let mut game = game(&[]);
    game.add("Touch", Vec3::ZERO, &button("GUI3D_TOUCH_HOLO", "touch"));
    assert_eq!(game.play([UiEvent::PointerMoved(pixel(0.0, 0.0)), UiEvent::PointerDown]), ["touch"]);
    assert!(game.play([UiEvent::PointerUp]).is_empty());
}

#[test]
fn a_mesh_button_is_hit_on_its_triangles_unless_a_wall_is_in_the_way() {
    let mut game = game(&[]);
    let ball = game.sim.spawn("Ball", (Transform::IDENTITY, MeshRef::shape(Shape::Sphere)));
    game.apply(ball, &button("GUI3D_MESH", "ball"));
    assert_eq!(game.click(pixel(0.4, 0.0)), ["ball"]);
    assert!(game.click(pixel(0.4, 0.4)).is_empty());

    let wall = game.sim.spawn("Wall", (Transform::at(Vec3::Z * 3.0), MeshRef::shape(Shape::Box)));
    assert!(game.click(pixel(0.4, 0.0)).is_empty());
    tickstone_appearance::set_visible(&mut game.sim.world, wall, false);
    assert_eq!(game.click(pixel(0.4, 0.0)), ["ball"]);
}

#[test]
fn a_gui_on_a_mesh_is_clicked_through_its_texture_coordinates() {
    let gui = br#"{"controls": [
        {"type": "button", "name": "Corner", "anchor": "topLeft", "width": "50%", "height": "25%"}]}"#;
    let mut game = game(&[("screen.json", gui)]);
    let upright = Transform {
        rotation: Quat::from_rotation_x(90f32.to_radians()),
        scale: Vec3::splat(4.0),
        ..Transform::IDENTITY
    };
    let screen = game.sim.spawn("Screen", (upright, MeshRef::shape(Shape::Plane)));
    game.apply(screen, r#"{"type": "GUI", "file": "screen.json", "mode": "MESH", "width": 512, "height": 256}"#);
    assert_eq!(game.click(pixel(-0.1, 1.1)), ["Corner"]);
    assert!(game.click(pixel(0.1, 1.1)).is_empty());
    assert!(game.click(pixel(-0.1, 0.9)).is_empty());
    assert_eq!(game.ui.world(&game.sim).screens[0].canvas.bounds().size(), vec2(512.0, 256.0));
}

#[test]
fn nested_panels_make_room_for_each_other_and_close_gaps() {
    let mut game = game(&[]);
    let outer = game.add("Outer", Vec3::ZERO, r#"{"type": "GUI3D_STACK", "margin": 0}"#);
    let inner = game.add("Inner", Vec3::ZERO, r#"{"type": "GUI3D_PLANE", "margin": 0}"#);
    let a = game.add("a", Vec3::ONE, &button("GUI3D_BUTTON", "a"));
    let b = game.add("b", Vec3::ONE, &button("GUI3D_BUTTON", "b"));
    let c = game.add("c", Vec3::ONE, &button("GUI3D_BUTTON", "c"));
    for (child, parent) in [(inner, outer), (a, inner), (b, inner), (c, outer)] {
        game.sim.set_parent(child, Some(parent)).unwrap();
    }
    game.play([]);
    assert_eq!(game.sim.world_position(a), Vec3::NEG_X);
    assert_eq!(game.sim.world_position(b), Vec3::ZERO);
    assert_eq!(game.sim.world_position(c), Vec3::X);
    assert_eq!(game.keys(&[UiKey::Next, UiKey::Right, UiKey::Activate]), ["b"]);

    game.sim.destroy(a);
    game.play([]);
    assert_eq!(game.sim.world_position(b).x, -0.5);
    assert_eq!(game.sim.world_position(c).x, 0.5);
}

#[test]
fn a_panel_that_is_given_no_radius_in_play_warns_once() {
    let mut game = game(&[]);
    let panel = game.add("Dome", Vec3::ZERO, r#"{"type": "GUI3D_SPHERE"}"#);
    game.sim.world.get::<&mut Panel3d>(panel).unwrap().radius = 0.0;
    for _ in 0..3 {
        game.play([]);
    }

    let warnings = game.diagnostics();
    assert_eq!(warnings.len(), 1, "{warnings:?}");
    assert!(warnings[0].contains("\"radius\" cannot be 0") && warnings[0].contains("Dome"), "{warnings:?}");
}

#[test]
fn a_screen_projected_label_is_the_same_size_at_any_distance() {
    let mut game = game(&[]);
    game.add("Sign", Vec3::ZERO, r#"{"type": "MSDF_TEXT", "text": "l", "size": 2, "billboardScreenProjected": true}"#);
    let projection = tickstone_appearance::Camera::default().projection_matrix(1.0);
    for distance in [2.0, 50.0] {
        let pose = Mat4::from_rotation_translation(Quat::from_rotation_y(1.0), Vec3::NEG_Z * distance);
        let to_clip = projection * game.ui.world(&game.sim).sheets[0].matrix(pose, Mat4::IDENTITY, projection);
        let em = to_clip.project_point3(Vec3::ZERO).y - to_clip.project_point3(Vec3::Y).y;
        // Clip space is 2 high, and an em of size 2 is two twentieths of that.
        assert!((em - 2.0 * 2.0 / 20.0).abs() < 1e-4, "{em}");
    }
}
