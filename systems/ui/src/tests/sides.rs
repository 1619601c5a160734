//! The player's own GUIs, shown together with the game's.

use glam::{Vec2, vec2, vec3};
use tickstone_appearance::set_visible;
use tickstone_assets::{MeshRef, Shape};
use tickstone_sim::{Message, Registry, Transform, Twin};

use super::{Game, click_events, drag_events};
use crate::UiKey::{Activate, Next};
use crate::{GuiMode, Guis, SimUi, UiEvent};

struct Sides {
    game: Game,
    own: Game,
}

impl Sides {
    /// The two GUIs are on entities with the same handle, and the local one is the other's twin.
    fn new(shared: &str, local: &str) -> Self {
        let game = Game::with_controls(shared);
        let mut own = Game::showing(Registry::new().into_local(), local);
        let hud = own.sim.find("Hud").unwrap();
        assert_eq!(game.sim.find("Hud"), Some(hud));
        own.sim.set(hud, Twin { of: hud });
        game.ui.show_local(&own.sim);
        Self { game, own }
    }

    /// The names of the messages that the game gets, and of those that the player's side gets.
    fn play(&mut self, events: impl IntoIterator<Item = UiEvent>) -> [Vec<String>; 2] {
        let responses: Vec<_> = events.into_iter().map(|event| self.game.ui.handle(&self.game.sim, event)).collect();
        self.game.sim.step(&responses.iter().filter_map(|response| response.command.clone()).collect::<Vec<_>>());
        self.own.sim.step(&responses.iter().filter_map(|response| response.local_command.clone()).collect::<Vec<_>>());
        self.game.ui.show_local(&self.own.sim);
        [&self.game, &self.own]
            .map(|side| side.sim.events::<Message>().iter().map(|message| message.name.to_string()).collect())
    }
}

fn button(message: &str, width: u32) -> String {
    format!(
        r#"{{"type": "button", "name": "Go", "message": "{message}", "anchor": "topLeft", "width": {width}, "height": 50}}"#
    )
}

#[test]
fn a_local_gui_lies_over_a_shared_one_and_its_clicks_stay_out_of_the_game() {
    let mut sides = Sides::new(&button("shared", 200), &button("local", 100));
    assert_eq!(sides.play(click_events(vec2(50.0, 25.0))), [vec![], vec!["local"]]);
    assert_eq!(sides.play(click_events(vec2(150.0, 25.0))), [vec!["shared"], vec![]]);
    assert_eq!(sides.play([Next, Activate, Next, Activate].map(UiEvent::Key)), [["shared"], ["local"]]);
    assert_eq!(sides.game.draw().iter().take(2).map(|quad| quad.rect.max.x).collect::<Vec<_>>(), [200.0, 100.0]);
}

#[test]
fn a_modal_panel_of_either_side_shuts_out_the_other() {
    let modal = r#"{"modal": true}"#;
    for mut sides in [Sides::new(modal, &button("local", 100)), Sides::new(&button("shared", 100), modal)] {
        assert!(sides.play(click_events(vec2(50.0, 25.0))).iter().all(Vec::is_empty));
    }
}

#[test]
fn a_local_panel_shields_what_it_covers_but_a_tint_does_not() {
    let local = r#"{"anchor": "fill", "background": [1, 0, 0, 0.1]},
        {"anchor": "topLeft", "width": 100, "height": 400, "background": [0, 0, 0]},
        {"type": "text", "anchor": "center", "text": "Paused"}"#;
    let mut sides = Sides::new(&button("shared", 200), local);
    assert!(sides.play(click_events(vec2(50.0, 25.0)))[0].is_empty());
    assert_eq!(sides.play(click_events(vec2(150.0, 25.0)))[0], ["shared"]);

    for (point, is_over) in [(vec2(50.0, 300.0), true), (vec2(150.0, 25.0), true), (vec2(640.0, 360.0), false)] {
        sides.play([UiEvent::PointerMoved(point)]);
        assert_eq!(sides.game.ui.is_pointer_over_control(&sides.game.sim), is_over, "{point}");
    }
}

#[test]
fn nothing_is_dropped_from_one_side_on_the_other() {
    let slot = |anchor| {
        format!(
            r#"{{"name": "{anchor}", "anchor": "{anchor}", "width": 99, "height": 99, "drag": "a", "accepts": ["a"]}}"#
        )
    };
    let mut sides = Sides::new(&slot("topLeft"), &[slot("topRight"), slot("top")].join(","));
    assert!(sides.play(drag_events(vec2(1250.0, 50.0), Vec2::splat(50.0))).iter().all(Vec::is_empty));
    assert_eq!(sides.play(drag_events(vec2(1250.0, 50.0), vec2(640.0, 50.0))), [vec![], vec!["top"]]);
}

#[test]
fn a_local_gui_follows_and_is_shown_on_and_hides_with_the_games_entity() {
    let mut sides = Sides::new("", r#"{"name": "Bar", "follow": true, "width": 40, "height": 10}"#);
    let orc = sides.game.sim.spawn("Orc", (Transform::at(vec3(2.0, 0.0, -10.0)), MeshRef::shape(Shape::Box)));
    let twin = sides.own.sim.find("Hud").unwrap();
    sides.own.sim.set(twin, Twin { of: orc });
    sides.game.ui.set_view(super::following::view());
    sides.play([]);
    assert!(sides.game.rect("Bar").max.abs_diff_eq(vec2(640.0 + 128.0 + 20.0, 360.0), 0.01));

    sides.own.sim.world.get::<&mut Guis>(twin).unwrap().0[0].mode = GuiMode::Mesh;
    sides.play([]);
    assert_eq!(sides.game.ui.world(&sides.game.sim).screens[0].entities, [orc]);
    set_visible(&mut sides.game.sim.world, orc, false);
    assert!(sides.game.ui.world(&sides.game.sim).screens.is_empty());
}

#[test]
fn the_captions_of_both_sides_are_shown() {
    let mut sides = Sides::new("", "");
    sides.game.sim.show_text("l", None);
    sides.own.sim.show_text("ll", None);
    sides.play([]);
    // Each letter has a stroke and a fill.
    assert_eq!(sides.game.draw().len(), 6);
}
