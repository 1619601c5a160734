//! Drop-down lists.

use glam::{Vec2, vec2};
use tickstone_data::Value;
use tickstone_sim::Message;

use super::{Game, assert_near};
use crate::UiKey::{Activate, Cancel, Down, End, Next};
use crate::gui::OpenDropdown;
use crate::{Activation, ControlId, SimUi, UiEvent};

const MENU: &str = r#"{"anchor": "topLeft", "width": 200, "children": [
    {"type": "dropdown", "name": "Quality", "options": ["Low", "Medium", "High"], "value": 1},
    {"type": "button", "name": "Below", "height": 200}]}"#;

fn option(game: &Game, index: usize) -> Option<Vec2> {
    game.locate(&OpenDropdown::option_name(index)).map(|rect| rect.center())
}

fn opened() -> Game {
    let mut game = Game::with_controls(MENU);
    assert!(game.click(game.rect("Quality").center()).is_empty());
    game
}

#[test]
fn only_the_choice_is_journalled_and_it_replays_with_no_window() {
    let mut game = opened();
    assert!(game.journal.is_empty());
    assert_eq!(game.click(option(&game, 2).unwrap()), ["Quality"], "the button under the option is not clicked");
    assert_eq!(game.payload(), Value::Int(2));
    assert_eq!(game.sim.control("Quality").unwrap().chosen(), Some("High"));
    assert_eq!(option(&game, 2), None);

    let mut replayed = Game::with_controls(MENU);
    replayed.sim.step(&[]);
    replayed.sim.step(&game.journal);
    assert_eq!(replayed.sim.hash(), game.sim.hash());
}

#[test]
fn a_click_beside_the_options_only_closes_them() {
    let mut game = opened();
    let below = game.rect("Below").max - 5.0;
    assert!(game.click(below).is_empty());
    assert_eq!(game.click(below), ["Below"]);
}

#[test]
fn keys_start_at_the_chosen_option_and_return_to_the_list() {
    let mut game = Game::with_controls(MENU);
    assert_eq!(game.keys(&[Next, Activate, Down, Activate]), ["Quality"]);
    assert_eq!(game.payload(), Value::Int(2));
    assert!(game.keys(&[Activate, Activate]).is_empty(), "to choose the same again is no change");
    assert_eq!(game.keys(&[Activate, Down, Cancel, Down, Activate]), ["Below"]);
    assert_eq!(game.sim.control("Quality").unwrap().value, 2.0);
}

#[test]
fn many_options_scroll_and_open_upwards_at_the_bottom_of_the_screen() {
    let mut game = Game::with_controls(r#"{"type": "dropdown", "name": "Year", "anchor": "bottom", "value": 500}"#);
    game.sim.edit_control("Year", |list| list.options = (0..1000).map(|year| year.to_string()).collect()).unwrap();
    game.play([UiEvent::PadButton(13), UiEvent::PadButton(0)]);
    assert!(option(&game, 500).unwrap().y < game.rect("Year").min.y);
    // Eight that end at the chosen one, and an edge of the next either way, in the room for the focus ring.
    assert!((0..1000).filter(|&index| option(&game, index).is_some()).eq(492..=501));
    game.keys(&[End, Activate]);
    assert_eq!(game.payload(), Value::Int(999));
}

#[test]
fn options_are_all_as_high_as_the_highest() {
    let mut game = Game::with_controls(&MENU.replace("Medium", "Two\\nlines"));
    game.keys(&[Next, Activate]);
    let [low, two_lines] = [0, 1].map(|index| game.rect(&OpenDropdown::option_name(index)));
    assert_near(low.size().y, two_lines.size().y);
    assert!(low.size().y > 2.0 * 20.0);
}

#[test]
fn the_options_close_when_their_list_is_disabled() {
    let mut game = opened();
    game.sim.edit_control("Quality", |list| list.enabled = false).unwrap();
    assert_eq!(option(&game, 0), None);
    assert_eq!(game.click(vec2(100.0, 100.0)), ["Below"]);
}

#[test]
fn a_list_is_as_wide_as_its_widest_option_whichever_is_chosen() {
    let width = |value| {
        let list = format!(
            r#"{{"type": "dropdown", "name": "A", "anchor": "top", "options": ["i", "WWWW"], "value": {value}}}"#
        );
        Game::with_controls(&list).rect("A").size().x
    };
    assert_near(width(0), width(1));
    assert!(width(-1) > 4.0 * 15.0);
}

#[test]
fn the_simulation_refuses_an_option_that_there_is_not() {
    let mut game = Game::with_controls(MENU);
    let choice = Activation::Choose(ControlId::find(&game.sim, None, "Quality").unwrap(), 3);
    game.sim.step(&[choice.into()]);
    assert!(game.sim.events::<Message>().is_empty());
}
