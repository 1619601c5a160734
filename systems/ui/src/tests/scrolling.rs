//! Panels that clip and scroll.

use glam::{Vec2, vec2};

use super::{Game, assert_near, drag_events};
use crate::UiKey::{Activate, Down, End, Home, Next, PageDown, PageUp, Right, Up};
use crate::{Control, ControlKind, Justify, Length, QuadShape, Rect, SimUi, UiEvent};

/// 300 by 200 at (100, 100), so it shows five rows of 40. Its bar is in the last 12 of its width.
const LIST: &str = r#"{"name": "List", "overflow": "scroll", "anchor": "topLeft", "offset": [100, 100],
    "width": 300, "height": 200}"#;
const IN_LIST: Vec2 = vec2(200.0, 210.0);
const BAR_X: f32 = 394.0;

fn row(index: usize, height: f32) -> Control {
    let button = Control::new(ControlKind::Button, format!("Row {index}")).with_text(index.to_string());
    button.with_size(Length::Auto, Length::Units(height))
}

fn filled(controls: &str, rows: impl IntoIterator<Item = Control>) -> Game {
    let mut game = Game::with_controls(controls);
    for row in rows {
        game.sim.add_control("List", row).unwrap();
    }
    game
}

fn list_of(count: usize) -> Game {
    filled(LIST, (0..count).map(|index| row(index, 40.0)))
}

/// The same in a modal panel, with a button under it.
fn menu_of(rows: impl IntoIterator<Item = Control>) -> Game {
    let done =
        r#"{"type": "button", "name": "Done", "anchor": "topLeft", "offset": [100, 310], "width": 300, "height": 40}"#;
    filled(&format!(r#"{{"anchor": "fill", "modal": true, "children": [{LIST}, {done}]}}"#), rows)
}

fn wheel(game: &mut Game, notches: f32) {
    game.play([UiEvent::PointerMoved(IN_LIST), UiEvent::Wheel(vec2(0.0, notches))]);
}

#[test]
fn the_wheel_scrolls_three_ems_a_notch_as_far_as_the_ends_and_changes_no_hash() {
    let mut game = list_of(10);
    let hash = game.sim.hash();
    assert!(!game.consumes(UiEvent::Wheel(Vec2::NEG_Y)), "the pointer is not over the list");
    game.consumes(UiEvent::PointerMoved(IN_LIST));
    assert!(game.consumes(UiEvent::Wheel(Vec2::NEG_Y)));
    assert_eq!(game.rect("Row 2"), Rect::new(vec2(100.0, 100.0 + 80.0 - 60.0), vec2(288.0, 40.0)));
    assert_eq!(game.locate("Row 0"), None);
    assert_eq!(game.sim.hash(), hash);

    wheel(&mut game, -1e30);
    wheel(&mut game, f32::NAN);
    assert_near(game.rect("Row 9").max.y, 300.0);
    wheel(&mut game, 40.0);
    assert_near(game.rect("Row 0").min.y, 100.0);
}

#[test]
fn a_list_that_fits_leaves_the_wheel_to_the_game() {
    let game = list_of(5);
    game.consumes(UiEvent::PointerMoved(IN_LIST));
    assert!(!game.consumes(UiEvent::Wheel(Vec2::NEG_Y)));
}

#[test]
fn what_is_clipped_is_neither_drawn_nor_clicked() {
    let mut game = Game::with_controls(
        r#"{"overflow": "clip", "anchor": "topLeft", "width": 100, "height": 50, "children": [
            {"type": "button", "name": "Half", "height": 80}, {"type": "button", "name": "Gone", "height": 80}]}"#,
    );
    let [quad] = game.draw()[..] else { panic!("only one button shows") };
    assert_eq!((quad.rect.max.y, quad.clip), (80.0, Rect::new(Vec2::ZERO, vec2(100.0, 50.0))));
    assert_eq!(game.click(vec2(50.0, 49.0)), ["Half"]);
    assert!(game.click(vec2(50.0, 51.0)).is_empty());
    assert_eq!(game.keys(&[Next, Next, Activate]), ["Half"]);
}

#[test]
fn a_drag_pulls_the_rows_along_and_is_no_click_but_a_tremble_is_one() {
    let mut game = list_of(100);
    assert!(game.play(drag_events(IN_LIST, IN_LIST - vec2(0.0, 90.0))).is_empty());
    assert_near(game.rect("Row 3").min.y, 130.0);
    assert_eq!(game.play(drag_events(vec2(200.0, 150.0), vec2(202.0, 147.0))), ["Row 3"]);
    assert_near(game.rect("Row 3").min.y, 130.0);
}

#[test]
fn the_bar_reaches_the_middle_and_both_ends_of_10_000_rows() {
    let mut game = list_of(10_000);
    // The thumb is 24 long, and travels 176.
    game.play(drag_events(vec2(BAR_X, 110.0), vec2(BAR_X + 50.0, 198.0)));
    let halfway = (10_000.0 * 40.0 - 200.0) / 2.0;
    assert!((game.rect("Row 5000").min.y - (100.0 + 5000.0 * 40.0 - halfway)).abs() < 1.0);

    game.play(drag_events(vec2(BAR_X, 200.0), vec2(BAR_X, 700.0)));
    assert_near(game.rect("Row 9999").max.y, 300.0);
    assert!(game.click(vec2(BAR_X, 101.0)).is_empty());
    assert_near(game.rect("Row 0").min.y, 100.0);
}

#[test]
fn rows_of_many_heights_follow_each_other_exactly_all_the_way_down() {
    let height = |index: usize| 20.0 + (index * 37 % 90) as f32;
    let mut game = filled(LIST, (0..300).map(|index| row(index, height(index))));
    game.sim.edit_control("List", |list| list.gap = 3.0).unwrap();
    let tops: Vec<f32> = (0..=300).map(|row| (0..row).map(|index| height(index) + 3.0).sum()).collect();
    let range = tops[300] - 3.0 - 200.0;

    for step in 1..=(range / 300.0) as u32 + 1 {
        wheel(&mut game, -5.0);
        let offset = (step as f32 * 300.0).min(range);
        let first = tops.iter().position(|&top| top >= offset).unwrap();
        assert_near(game.rect(&format!("Row {first}")).min.y, 100.0 + tops[first] - offset);
    }
}

/// The controls that are laid out, and the quads that are drawn, in each of the things that a list is put through.
fn work_for_rows(count: usize) -> Vec<(usize, usize)> {
    let mut game = list_of(count);
    let steps: [fn(&mut Game); 6] = [
        |_| {},
        |game| game.wait(3),
        |game| wheel(game, -2.0),
        |game| game.sim.edit_control("Row 4", |row| row.text = "x".into()).unwrap(),
        |game| game.sim.add_control("List", row(99_999, 40.0)).unwrap(),
        |game| game.sim.scroll_into_view("Row 77").unwrap(),
    ];
    let mut work = Vec::new();
    for step in steps {
        let before = game.ui.controls_laid_out();
        step(&mut game);
        let glyphs = game.draw().iter().filter(|quad| matches!(quad.shape, QuadShape::Glyph { .. })).count();
        work.push((game.ui.controls_laid_out() - before, glyphs));
    }
    work
}

#[test]
fn showing_scrolling_and_editing_10_000_rows_is_as_much_work_as_100() {
    let work = work_for_rows(10_000);
    assert_eq!(work, work_for_rows(100));
    // The root, the list, five rows and two to spare; nothing; three new rows; the root, the list and one row.
    assert_eq!(work.iter().map(|&(laid_out, _)| laid_out).take(4).collect::<Vec<_>>(), [9, 0, 3, 3]);
}

#[test]
fn the_focus_scrolls_into_view_and_leaves_the_list_at_its_end() {
    let mut game = menu_of((0..50).map(|index| row(index, 40.0)));
    assert_eq!(game.keys(&[[Down; 20].as_slice(), &[Activate]].concat()), ["Row 20"]);
    assert_near(game.rect("Row 20").max.y, 300.0);
    assert_eq!(game.keys(&[[Up; 6].as_slice(), &[Activate]].concat()), ["Row 14"]);
    assert_near(game.rect("Row 14").min.y, 100.0);
    assert_eq!(
        game.keys(&[[Next; 35].as_slice(), &[Activate, Down, Activate, Up, Activate]].concat()),
        ["Row 49", "Done", "Row 49"]
    );
}

#[test]
fn page_keys_and_shoulder_buttons_take_the_focus_along() {
    let mut game = menu_of((0..10_000).map(|index| row(index, 40.0)));
    assert_eq!(game.keys(&[Down, PageDown, PageDown, Activate]), ["Row 11"]);
    assert_eq!(game.keys(&[End, Activate, PageUp, Activate, Home, Activate]), ["Row 9999", "Row 9994", "Row 0"]);
    assert_eq!(game.play([UiEvent::PadButton(5), UiEvent::PadButton(0)]), ["Row 5"]);
    assert!(!list_of(100).consumes(UiEvent::Key(PageDown)), "outside a menu the key is the game's");
}

#[test]
fn end_focuses_the_last_row_whatever_the_rows_height() {
    for step in 0..20 {
        let mut game = menu_of((0..100).map(|index| row(index, 30.0 + 0.49 * step as f32)));
        assert_eq!(game.keys(&[End, Activate, Home, Activate]), ["Row 99", "Row 0"], "step {step}");
    }
}

#[test]
fn the_right_stick_scrolls_a_menu_while_it_is_held() {
    let mut game = menu_of((0..100).map(|index| row(index, 40.0)));
    game.consumes(UiEvent::PadAxis(3, 1.0));
    game.wait(30);
    game.consumes(UiEvent::PadAxis(3, 0.0));
    game.wait(30);
    // 50 ems a second.
    assert_near(game.rect("Row 13").min.y, 100.0 + 13.0 * 40.0 - 500.0);
    let focused = game.keys(&[Activate]).remove(0);
    assert_near(game.rect("Row 13").min.y, 120.0);
    assert!(game.locate(&focused).is_some());
}

#[test]
fn a_focused_row_that_the_wheel_has_taken_away_comes_back_with_a_key() {
    let mut game = menu_of((0..1000).map(|index| row(index, 40.0)));
    game.keys(&[Down]);
    wheel(&mut game, -50.0);
    assert_eq!(game.locate("Row 1"), None);
    assert_eq!(game.keys(&[Down, Activate]), ["Row 2"]);
}

#[test]
fn arrows_scroll_through_text_that_has_nothing_to_focus() {
    let text = Control::new(ControlKind::Text, "Terms").with_size(Length::Auto, Length::Units(280.0));
    let mut game = menu_of([text]);
    game.keys(&[Down]);
    assert_near(game.rect("Terms").min.y, 60.0);
    assert_eq!(game.keys(&[Down, Activate, Down, Activate]), ["Done"]);
    assert_near(game.rect("Terms").max.y, 300.0);
}

#[test]
fn a_game_scrolls_to_a_row_once_and_a_rollback_does_not_repeat_it() {
    let mut game = list_of(10_000);
    let before = game.sim.snapshot().unwrap();
    game.sim.scroll_into_view("Row 7000").unwrap();
    assert_near(game.rect("Row 7000").max.y, 300.0);

    wheel(&mut game, 10.0);
    game.sim.restore(&before);
    game.sim.scroll_into_view("Row 7000").unwrap();
    assert_eq!(game.locate("Row 7000"), None);

    game.play([]);
    game.sim.scroll_into_view("Row 20").unwrap();
    assert_near(game.rect("Row 20").min.y, 100.0);
}

#[test]
fn requests_wait_for_a_hidden_panel_and_its_position_outlasts_hiding() {
    let mut game = list_of(100);
    let show = |game: &mut Game, visible| {
        game.sim.edit_control("List", |list| list.visible = visible).unwrap();
        game.wait(2);
    };
    show(&mut game, false);
    game.sim.focus_control("Row 60").unwrap();
    game.wait(2);
    show(&mut game, true);
    assert_eq!(game.keys(&[Activate]), ["Row 60"]);
    show(&mut game, false);
    show(&mut game, true);
    assert_near(game.rect("Row 60").max.y, 300.0);
}

#[test]
fn rows_that_come_and_go_above_the_view_do_not_move_it() {
    let mut game = list_of(100);
    wheel(&mut game, -10.0);
    game.sim.remove_control("Row 0").unwrap();
    game.sim.edit_control("Row 3", |row| row.visible = false).unwrap();
    assert_near(game.rect("Row 15").min.y, 100.0);
}

#[test]
fn a_log_stays_at_its_end_until_the_player_scrolls_back() {
    let mut game = list_of(2);
    game.sim.edit_control("List", |list| list.justify = Justify::End).unwrap();
    for index in 2..60 {
        assert_near(game.rect(&format!("Row {}", index - 1)).max.y, 300.0);
        game.sim.add_control("List", row(index, 40.0)).unwrap();
    }
    wheel(&mut game, 2.0);
    game.sim.add_control("List", row(60, 40.0)).unwrap();
    assert_near(game.rect("Row 56").max.y, 300.0);
}

#[test]
fn a_row_scrolls_sideways_and_hands_the_wheel_on_at_its_end() {
    let strip = r#"{"name": "Strip", "overflow": "scroll", "direction": "row", "height": 150, "children": [
        {"type": "button", "name": "A", "width": 200}, {"type": "button", "name": "B", "width": 148}]}"#;
    let mut game = Game::with_controls(&LIST.replace('}', &format!(r#", "children": [{strip}, {{"height": 400}}]}}"#)));
    wheel(&mut game, -1.0);
    assert_eq!(game.rect("B").min, vec2(240.0, 100.0));
    wheel(&mut game, -1.0);
    assert_eq!(game.rect("B").min, vec2(240.0, 40.0));
}

#[test]
fn a_grid_scrolls_by_rows_and_arrows_cross_it() {
    let mut game = menu_of((0..10_000).map(|index| row(index, 40.0)));
    game.sim.edit_control("List", |list| list.columns = 3).unwrap();
    assert_eq!(game.keys(&[[Down; 7].as_slice(), &[Right, Activate]].concat()), ["Row 22"]);
    assert_eq!(game.rect("Row 22"), Rect::new(vec2(196.0, 260.0), vec2(96.0, 40.0)));
    assert_eq!(game.keys(&[End]), [""; 0]);
    assert_eq!(game.rect("Row 9999"), Rect::new(vec2(100.0, 260.0), vec2(96.0, 40.0)));
}

#[test]
fn a_list_with_no_height_takes_the_room_that_is_left_or_else_its_contents_up_to_12_ems() {
    let rows = |count| (0..count).map(|index| row(index, 40.0));
    let column = r#"{"anchor": "topLeft", "height": 150, "width": 100, "children": [
        {"height": 30}, {"name": "List", "overflow": "scroll", "grow": 1}]}"#;
    assert_eq!(filled(column, rows(100)).rect("List"), Rect::new(vec2(0.0, 30.0), vec2(100.0, 120.0)));

    let free = r#"{"name": "List", "overflow": "scroll", "anchor": "topLeft"}"#;
    assert_near(filled(free, rows(3)).rect("List").size().y, 120.0);
    assert_near(filled(free, rows(100)).rect("List").size().y, 240.0);
}

#[test]
fn an_anchored_child_stays_where_it_is() {
    let mut game = list_of(100);
    game.sim.add_control("List", row(777, 30.0).with_anchor(crate::Anchor::BottomLeft, Vec2::ZERO)).unwrap();
    wheel(&mut game, -10.0);
    assert_near(game.rect("Row 777").min.y, 270.0);
}
