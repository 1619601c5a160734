//! Tweens of a control's fields.

use glam::vec2;
use tickstone_appearance::Color;

use super::{Game, assert_near};
use crate::{Control, ControlId, Easing, Length, SimUi};

fn game() -> Game {
    Game::with_controls(r#"{"color": [1, 0, 0], "children": [{"name": "Box", "width": 100}]}"#)
}

fn the_box(game: &Game) -> Control {
    game.sim.control("Box").unwrap()
}

fn slide(game: &mut Game, easing: Easing) {
    game.sim.tween_control("Box", 1.0, easing, |control| control.offset = vec2(100.0, 0.0)).unwrap();
}

#[test]
fn each_curve_passes_its_point_and_ends_exactly_on_time() {
    let curves = [
        (Easing::Linear, 75.0),
        (Easing::In, 56.25),
        (Easing::Out, 93.75),
        (Easing::InOut, 84.375),
        (Easing::Back, 106.41),
    ];
    for (easing, at_three_quarters) in curves {
        let mut game = game();
        let id = ControlId::find(&game.sim, None, "Box").unwrap();
        slide(&mut game, easing);
        game.wait(45);
        assert_near(the_box(&game).offset.x, at_three_quarters);
        game.wait(14);
        assert!(id.is_tweening(&game.sim));
        game.wait(1);
        assert_eq!((the_box(&game).offset.x, id.is_tweening(&game.sim)), (100.0, false));
    }
}

#[test]
fn a_fade_runs_while_the_game_is_paused_and_hides_the_control_at_its_end() {
    let mut game = game();
    game.sim.time.paused = true;
    game.sim
        .tween_control("Box", 0.5, Easing::Back, |control| (control.opacity, control.visible) = (0.0, false))
        .unwrap();
    game.wait(29);
    assert_eq!((the_box(&game).opacity, the_box(&game).visible), (0.0, true));
    game.wait(1);
    assert!(!the_box(&game).visible);
}

#[test]
fn an_unset_field_starts_from_what_is_shown() {
    let mut game = game();
    let change =
        |control: &mut Control| (control.color, control.font_size) = (Some(Color::rgb(0.0, 0.0, 1.0)), Some(40.0));
    game.sim.tween_control("Box", 1.0, Easing::Linear, change).unwrap();
    game.wait(30);
    assert_eq!((the_box(&game).color, the_box(&game).font_size), (Some(Color::rgb(0.5, 0.0, 0.5)), Some(30.0)));
}

#[test]
fn asking_again_for_the_same_end_goes_on_and_another_end_turns_round() {
    let mut game = game();
    for _ in 0..30 {
        slide(&mut game, Easing::Linear);
        game.wait(1);
    }
    assert_near(the_box(&game).offset.x, 50.0);
    game.sim.tween_control("Box", 1.0, Easing::Linear, |control| control.offset.x = 0.0).unwrap();
    game.wait(30);
    assert_near(the_box(&game).offset.x, 25.0);

    assert!(game.sim.is_control_tweening("Box"));
    game.sim.stop_control_tweens("Box").unwrap();
    game.wait(5);
    assert_near(the_box(&game).offset.x, 25.0);
}

#[test]
fn assigning_a_field_ends_its_tween_and_no_other() {
    let mut game = game();
    slide(&mut game, Easing::Linear);
    game.sim.tween_control("Box", 1.0, Easing::Linear, |control| control.width = Length::Units(160.0)).unwrap();
    game.wait(10);
    game.sim.edit_control("Box", |control| control.offset.x = -5.0).unwrap();
    game.wait(20);
    assert_eq!((the_box(&game).offset.x, the_box(&game).width), (-5.0, Length::Units(130.0)));
}

#[test]
fn a_tween_is_rolled_back_with_the_game() {
    let mut game = game();
    slide(&mut game, Easing::Out);
    game.wait(10);
    let snapshot = game.sim.snapshot().unwrap();
    game.wait(20);
    let hash = game.sim.hash();
    game.sim.restore(&snapshot);
    game.wait(20);
    assert_eq!(game.sim.hash(), hash);
}

#[test]
fn a_tween_that_cannot_be_done_is_refused_whole() {
    let mut game = game();
    let hash = game.sim.hash();
    let mut refusal = |seconds, change: fn(&mut Control)| {
        game.sim.tween_control("Box", seconds, Easing::Linear, change).unwrap_err().to_string()
    };
    assert!(refusal(1.0, |control| (control.gap, control.text) = (5.0, "x".into())).contains("assign the others"));
    assert!(refusal(1.0, |control| control.width = Length::Percent(50.0)).contains("from number to number"));
    assert!(refusal(1.0, |control| control.height = Length::Units(50.0)).contains("start from"));
    assert!(refusal(1.0, |control| control.opacity = 2.0).contains("opacity"));
    assert!(refusal(f32::NAN, |control| control.gap = 5.0).contains("seconds"));
    assert_eq!(game.sim.hash(), hash);
}
