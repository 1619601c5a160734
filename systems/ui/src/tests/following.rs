//! Controls that follow an entity.

use glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec3};
use hecs::Entity;
use tickstone_appearance::set_visible;
use tickstone_data::Value;
use tickstone_sim::Transform;

use super::Game;
use crate::{Anchor, Control, ControlKind, Follow, Gui, Guis, Length, Rect, SimUi, UiEvent, View};

/// From the origin along -Z. At a distance of 10, a metre is 64 pixels across and 36 up.
pub(super) fn view() -> View {
    let view_projection = Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::new(0.0, 0.0, -1.0, -1.0), Vec4::NEG_Z * 0.2);
    View { view_projection, ..View::default() }
}

fn bar(name: &str, follow: impl Into<Follow>) -> Control {
    let bar = Control::new(ControlKind::Progress, name).with_size(Length::Units(40.0), Length::Units(10.0));
    bar.with_follow(follow, Vec3::Y)
}

fn game_with_bar() -> (Game, Entity) {
    let mut game = Game::with_controls(r#"{"name": "Bars", "padding": 50}"#);
    game.ui.set_view(view());
    let orc = game.sim.spawn("Orc", (Transform::at(vec3(2.0, 0.0, -10.0)),));
    game.sim.add_control("Bars", bar("Bar", orc)).unwrap();
    (game, orc)
}

#[track_caller]
fn assert_at(game: &Game, corner: Vec2) {
    let actual = game.rect("Bar").min;
    assert!(actual.abs_diff_eq(corner, 0.01), "{actual} is not {corner}");
}

#[test]
fn a_bar_stands_on_its_point_or_hangs_from_it_by_its_anchor() {
    let (mut game, orc) = game_with_bar();
    let point = vec2(640.0 + 128.0, 360.0 - 36.0);
    assert_at(&game, point - vec2(20.0, 10.0));

    game.sim.edit_control("Bar", |bar| (bar.anchor, bar.offset) = (Some(Anchor::TopLeft), Vec2::ONE)).unwrap();
    game.sim.set(orc, Transform::at(vec3(3.0, 0.0, -10.0)));
    assert_at(&game, point + vec2(65.0, 1.0));
}

#[test]
fn it_is_where_the_entity_is_drawn_between_ticks() {
    let (mut game, _) = game_with_bar();
    game.ui.set_drawn_positions(&game.sim, &|_| vec3(1.5, 0.0, -10.0));
    assert_at(&game, vec2(640.0 + 96.0 - 20.0, 314.0));
    game.play([]);
    assert_at(&game, vec2(640.0 + 128.0 - 20.0, 314.0));
}

#[test]
fn in_a_split_screen_it_keeps_to_the_cameras_part() {
    let (game, _) = game_with_bar();
    game.ui.set_view(View { area: Rect::new(vec2(0.5, 0.0), vec2(0.5, 1.0)), ..view() });
    assert_at(&game, vec2(960.0 + 64.0 - 20.0, 314.0));
    assert_eq!(game.draw()[0].clip.min.x, 640.0);
}

#[test]
fn it_is_hidden_while_its_entity_is_behind_the_camera_or_hidden_or_gone() {
    let changes: [fn(&mut Game, Entity); 3] = [
        |game, orc| game.sim.set(orc, Transform::at(vec3(2.0, 0.0, 10.0))),
        |game, orc| set_visible(&mut game.sim.world, orc, false),
        |game, orc| game.sim.destroy(orc),
    ];
    for change in changes {
        let (mut game, orc) = game_with_bar();
        assert!(!game.draw().is_empty());
        change(&mut game, orc);
        assert_eq!(game.draw(), []);
    }
}

#[test]
fn a_button_that_follows_is_clicked_but_a_bar_is_a_part_of_the_scene() {
    let (mut game, _) = game_with_bar();
    game.play([UiEvent::PointerMoved(game.rect("Bar").center())]);
    assert!(!game.ui.is_pointer_over_control(&game.sim));
    game.sim
        .edit_control("Bar", |bar| (bar.kind, bar.follow) = (ControlKind::Button, Some(Follow::Named("Orc".into()))))
        .unwrap();
    assert_eq!(game.click(game.rect("Bar").center()), ["Bar"]);
}

#[test]
fn each_way_of_naming_the_entity_survives_a_save() {
    let (_, orc) = game_with_bar();
    for follow in [Follow::Owner, Follow::Named("Orc".into()), Follow::Entity(orc)] {
        let control = bar("Bar", follow);
        let saved = Value::from_bytes(&Value::of(&control).unwrap().to_bytes()).unwrap();
        assert_eq!(saved.to::<Control>().unwrap(), control);
    }
}

#[test]
fn five_hundred_moving_bars_are_one_draw_call_and_are_not_laid_out_again() {
    for has_own_gui in [false, true] {
        let (mut game, _) = game_with_bar();
        let mut units = Vec::new();
        for index in 0..500 {
            let unit = game.sim.spawn("Unit", (Transform::at(Vec3::NEG_Z * 10.0),));
            if has_own_gui {
                game.sim.set(unit, Guis::from(Gui::new("unit", [bar("Health", Follow::Owner)])));
            } else {
                game.sim.add_control("Bars", bar(&index.to_string(), unit)).unwrap();
            }
            units.push(unit);
        }
        game.draw();
        let laid_out = game.ui.controls_laid_out();
        for unit in units {
            game.sim.set(unit, Transform::at(vec3(5.0, 0.0, -10.0)));
        }

        let [canvas] = &game.ui.foreground(&game.sim)[..] else { panic!("they share a canvas") };
        assert_eq!(canvas.batches().len(), 1);
        assert_eq!(canvas.quads().iter().filter(|quad| quad.rect.center().x.round() == 960.0).count(), 500);
        assert_eq!(game.ui.controls_laid_out(), laid_out);
    }
}
