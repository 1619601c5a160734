//! Drag and drop.

use glam::{Vec2, vec2};
use tickstone_sim::Message;

use super::{Game, drag_events};
use crate::UiKey::{Activate, Cancel, Grab, Next, Right};
use crate::{Activation, Control, ControlId, ControlKind, ControlUsed, Length, SimUi, UiEvent};

/// Five cells of 100 by 100, in a row from the top left corner.
const BAG: &str = r#"{"anchor": "topLeft", "columns": 5, "width": 500, "children": [
    {"name": "Sword", "drag": "weapon", "height": 100, "background": [1, 0, 0]},
    {"name": "Head", "accepts": ["hat"]},
    {"name": "Hand", "accepts": ["shield", "weapon"], "message": "equip"},
    {"type": "button", "name": "Axe", "drag": "weapon"},
    {"name": "Bin", "accepts": ["weapon"], "enabled": false}]}"#;

fn cell(index: u8) -> Vec2 {
    vec2(50.0 + 100.0 * f32::from(index), 50.0)
}

#[test]
fn a_drop_is_journalled_by_names_and_tells_the_target_what_came() {
    let mut game = Game::with_controls(BAG);
    assert_eq!(game.play(drag_events(cell(0), cell(2))), ["equip"]);
    assert_eq!(game.payload(), "Sword".into());

    let id = |name| ControlId::find(&game.sim, None, name).unwrap();
    assert_eq!(game.journal, [Activation::Drop(id("Sword"), id("Hand")).into()]);
    let [used] = &game.sim.events::<ControlUsed>()[..] else { panic!("one event") };
    assert_eq!((&*used.name, &used.dropped), ("Hand", &Some(id("Sword"))));
}

#[test]
fn nothing_is_dropped_where_it_is_not_accepted() {
    let mut game = Game::with_controls(BAG);
    for place in [cell(1), cell(3), cell(4), vec2(900.0, 600.0)] {
        game.play(drag_events(cell(0), place));
    }
    assert_eq!(game.journal, []);

    for (dragged, onto) in [("Sword", "Head"), ("Sword", "Bin"), ("Head", "Hand")] {
        let [dragged, onto] = [dragged, onto].map(|name| ControlId::find(&game.sim, None, name).unwrap());
        game.sim.step(&[Activation::Drop(dragged, onto).into()]);
        assert!(game.sim.events::<Message>().is_empty());
    }
}

#[test]
fn a_button_that_can_be_dragged_is_still_clicked() {
    let mut game = Game::with_controls(BAG);
    assert_eq!(game.click(cell(3)), ["Axe"]);
    assert_eq!(game.play(drag_events(cell(3), cell(2))), ["equip"]);
    assert!(game.play(drag_events(cell(3), cell(3) + 20.0)).is_empty());
}

#[test]
fn a_copy_follows_the_pointer_until_escape_or_until_the_control_goes() {
    let endings: [fn(&mut Game); 2] =
        [|game| _ = game.keys(&[Cancel]), |game| game.sim.remove_control("Sword").unwrap()];
    for end in endings {
        let mut game = Game::with_controls(BAG);
        game.play(drag_events(vec2(10.0, 20.0), cell(2))[..3].to_vec());
        assert_eq!(game.draw().last().unwrap().rect.min.round(), cell(2) - vec2(10.0, 20.0));
        end(&mut game);
        game.play([UiEvent::PointerUp]);
        assert_eq!(game.journal, []);
    }
}

#[test]
fn keys_and_the_pad_carry_a_control_between_the_places_that_accept_it() {
    let mut game = Game::with_controls(BAG);
    assert_eq!(game.keys(&[Next, Activate, Right, Activate]), ["equip"]);
    assert_eq!(game.keys(&[Right, Activate]), ["Axe"]);
    assert_eq!(game.keys(&[Grab, Next, Cancel, Activate]), ["Axe"], "giving up returns the focus");
    assert_eq!(game.play([2, 14, 0].map(UiEvent::PadButton)), ["equip"]);
    assert_eq!(game.payload(), "Axe".into());
}

#[test]
fn carrying_a_row_to_the_edge_of_its_list_scrolls_it() {
    let mut game = Game::with_controls(
        r#"{"name": "List", "overflow": "scroll", "anchor": "topLeft", "width": 200, "height": 200}"#,
    );
    for index in 0..100 {
        let row = Control::new(ControlKind::Panel, index.to_string()).with_size(Length::Auto, Length::Units(40.0));
        game.sim.add_control("List", Control { drag: "row".into(), accepts: vec!["row".into()], ..row }).unwrap();
    }
    game.play(drag_events(vec2(100.0, 20.0), vec2(100.0, 185.0))[..3].to_vec());
    // Halfway into the edge, it scrolls at 15 ems a second: 185 + 600 lies in row 19.
    game.wait(120);
    assert_eq!(game.play([UiEvent::PointerUp]), ["19"]);
    assert_eq!(game.payload(), "0".into());
}
