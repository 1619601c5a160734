//! Full-screen GUIs and the caption.

use glam::{Vec2, Vec3, vec2};
use tickstone_data::Value;
use tickstone_sim::{Action, ActionMap, Binding, Message};

use super::{Game, click_events, png};
use crate::UiKey::{Activate, Cancel, Down, Next, Right, Up};
use crate::text::Font;
use crate::{Activation, ControlId, Guis, Rect, SimUi, UiEvent, View};

// Buttons of the W3C standard gamepad.
const PAD_ACTIVATE: UiEvent = UiEvent::PadButton(0);
const PAD_CANCEL: UiEvent = UiEvent::PadButton(1);
const PAD_DOWN: UiEvent = UiEvent::PadButton(13);

const HD: Vec2 = vec2(1280.0, 720.0);

pub(super) const MENU: &str = r#"{"controls": [
    {"type": "button", "name": "Pause", "anchor": "topRight", "margin": 10, "width": 100, "height": 40},
    {"type": "image", "name": "Logo", "image": "logo.png", "anchor": "bottomLeft", "width": "25%"},
    {"name": "Menu", "anchor": "center", "width": 300, "padding": 20, "gap": 10,
     "visible": false, "modal": true, "children": [
        {"type": "button", "name": "Resume", "height": 50},
        {"type": "button", "name": "Load", "height": 50, "enabled": false},
        {"type": "toggle", "name": "Music", "height": 30, "value": true, "target": "Mixer"},
        {"type": "slider", "name": "Volume", "height": 20, "max": 10, "step": 1, "value": 5, "message": "volume"},
    ]},
]}"#;

fn game_with(gui: &str, size: Vec2) -> Game {
    let mut game = Game::new(&[("ui/menu.gui.json", gui.as_bytes()), ("ui/logo.png", &png(4, 2))]);
    game.sim.spawn("Mixer", ());
    game.add("Hud", Vec3::ZERO, r#"{"type": "GUI", "file": "ui/menu.gui.json"}"#);
    game.ui.set_view(View { size, ..View::default() });
    game.assert_no_diagnostics();
    game
}

fn open_menu(size: Vec2) -> Game {
    let mut game = game_with(MENU, size);
    game.sim.edit_control("Menu", |menu| menu.visible = true).unwrap();
    game
}

#[test]
fn controls_are_anchored_stacked_and_scaled_for_the_display() {
    for scale in [1.0, 3.0] {
        let game = open_menu(HD * scale);
        let expect = |name, corner: Vec2, size: Vec2| {
            assert_eq!(game.ui.locate(&game.sim, name), Some(Rect::new(corner * scale, size * scale)), "{name}");
        };
        expect("Pause", vec2(1170.0, 10.0), vec2(100.0, 40.0));
        expect("Logo", vec2(0.0, 560.0), vec2(320.0, 160.0));
        expect("Menu", vec2(490.0, 250.0), vec2(300.0, 220.0));
        expect("Load", vec2(510.0, 330.0), vec2(260.0, 50.0));
    }
}

#[test]
fn a_wider_window_keeps_sizes_and_moves_corners() {
    let game = game_with(MENU, vec2(2000.0, 720.0));
    assert_eq!(game.ui.locate(&game.sim, "Pause"), Some(Rect::new(vec2(1890.0, 10.0), vec2(100.0, 40.0))));
}

#[test]
fn text_wraps_in_its_panel_and_pushes_the_next_control_down() {
    let gui = r#"{"controls": [{"width": 70, "fontSize": 20, "children": [
        {"type": "text", "text": "HH HH HH"}, {"name": "Next", "height": 1}]}]}"#;
    let game = game_with(gui, HD);
    let top = game.ui.locate(&game.sim, "Next").unwrap().min.y;
    assert!((top - 2.0 * 20.0 * Font::built_in().line_height()).abs() < 0.01, "{top}");
}

#[test]
fn a_click_is_a_press_and_a_release_on_one_button() {
    let mut game = game_with(MENU, HD);
    assert_eq!(game.click(vec2(1200.0, 20.0)), ["Pause"]);
    let dragged_off = [UiEvent::PointerDown, UiEvent::PointerMoved(vec2(5.0, 5.0)), UiEvent::PointerUp];
    assert!(game.play(dragged_off).is_empty());
    assert!(!game.ui.handle(&game.sim, UiEvent::PointerDown).consumed);
}

#[test]
fn clicks_made_in_one_window_replay_with_no_window() {
    let mut played = open_menu(HD * 3.0);
    let music = played.ui.locate(&played.sim, "Music").unwrap();
    let volume = played.ui.locate(&played.sim, "Volume").unwrap();
    played.play([click_events(music.center()), click_events(volume.min + 1.0)].concat());
    assert_eq!(played.sim.control("Music").unwrap().value, 0.0);
    assert_eq!(played.sim.control("Volume").unwrap().value, 0.0);

    let mut replayed = open_menu(HD);
    replayed.sim.step(&played.journal);
    assert_eq!(replayed.sim.hash(), played.sim.hash());
}

#[test]
fn a_toggle_tells_its_target_its_new_state() {
    let mut game = open_menu(HD);
    game.keys(&[Down, Activate]);
    let expected = Message::new(game.sim.find("Mixer").unwrap(), "Music");
    let expected = expected.with_source(game.sim.find("Hud")).with_payload(false);
    assert_eq!(game.sim.events::<Message>(), [expected]);
}

#[test]
fn a_slider_follows_a_drag_beyond_its_ends_and_the_arrow_keys() {
    let mut game = open_menu(HD);
    let middle = game.ui.locate(&game.sim, "Volume").unwrap().center();
    // The knob travels 240 pixels for 10 steps.
    let drag = [UiEvent::PointerMoved(middle), UiEvent::PointerDown, UiEvent::PointerMoved(middle - vec2(50.0, 99.0))];
    assert_eq!(game.play(drag), ["volume"]);
    assert_eq!(game.sim.control("Volume").unwrap().value, 3.0);

    game.play([UiEvent::PointerMoved(Vec2::ZERO), UiEvent::PointerUp]);
    assert_eq!(game.sim.control("Volume").unwrap().value, 0.0);

    game.keys(&[Up, Right, Right]);
    assert_eq!(game.sim.control("Volume").unwrap().value, 2.0);
}

#[test]
fn a_menu_takes_the_focus_and_shuts_out_the_rest() {
    let mut game = open_menu(HD);
    assert_eq!(game.keys(&[Activate, Down, Activate, Down, Down, Activate]), ["Resume", "Music", "Resume"]);
    assert!(game.click(vec2(1200.0, 20.0)).is_empty());
    assert!(!game.ui.handle(&game.sim, UiEvent::Key(Cancel)).consumed);
}

#[test]
fn outside_a_menu_the_keys_are_the_games_until_tab_or_the_pad_takes_the_focus() {
    let mut game = game_with(MENU, HD);
    for key in [Down, Activate] {
        assert!(!game.ui.handle(&game.sim, UiEvent::Key(key)).consumed, "{key:?}");
    }
    assert_eq!(game.keys(&[Next, Activate, Cancel, Activate]), ["Pause"]);
    assert_eq!(game.play([PAD_DOWN, PAD_ACTIVATE, PAD_CANCEL]), ["Pause"]);

    let mut map = ActionMap::player();
    map.actions.push(Action::button("Duck", [Binding::gamepad("button", 13)]));
    game.sim.input.add_map(map);
    assert!(game.play([PAD_DOWN, PAD_ACTIVATE]).is_empty(), "a button that the game binds is the game's");
}

#[test]
fn each_push_of_the_stick_moves_one_step_in_a_menu() {
    let mut game = open_menu(HD);
    // The stick never comes back far enough to count as released, so this is one push.
    let mut events = Vec::new();
    for value in [0.4, 0.7, 1.0, 0.5, 0.9] {
        events.push(UiEvent::PadAxis(1, value));
    }
    events.push(PAD_ACTIVATE);
    assert_eq!(game.play(events), ["Music"]);

    let release_then_down_then_left = [UiEvent::PadAxis(1, 0.0), UiEvent::PadAxis(1, 1.0), UiEvent::PadAxis(0, -1.0)];
    assert_eq!(game.play(release_then_down_then_left), ["volume"]);
    assert_eq!(game.sim.control("Volume").unwrap().value, 4.0);
}

#[test]
fn the_simulation_refuses_a_click_on_what_is_hidden_or_disabled() {
    for (mut game, name) in [(game_with(MENU, HD), "Resume"), (open_menu(HD), "Load")] {
        let click = Activation::Click(ControlId::find(&game.sim, None, name).unwrap());
        game.sim.step(&[click.into()]);
        assert!(game.sim.events::<Message>().is_empty(), "{name}");
    }
}

#[test]
fn an_edit_is_rolled_back_and_a_bad_one_changes_nothing() {
    let mut game = game_with(MENU, HD);
    let before = game.sim.snapshot().unwrap();
    let hash = game.sim.hash();

    let bad_edit = game.sim.edit_control("Volume", |slider| {
        slider.text = "x".into();
        slider.value = f32::NAN;
    });
    assert!(bad_edit.is_err());
    assert!(game.sim.edit_control("Volme", |_| {}).unwrap_err().to_string().contains("did you mean \"Volume\""));
    assert_eq!(game.sim.hash(), hash);

    game.sim.edit_control("Volume", |slider| slider.value = 9.0).unwrap();
    assert_ne!(game.sim.hash(), hash);
    game.sim.restore(&before);
    assert_eq!(game.sim.control("Volume").unwrap().value, 5.0);
}

#[test]
fn a_gui_survives_being_written_as_a_value() {
    let game = game_with(MENU, HD);
    let guis = game.sim.get::<Guis>(game.sim.find("Hud").unwrap()).unwrap();
    assert_eq!(Value::of(&guis).unwrap().to::<Guis>().unwrap(), guis);
}

#[test]
fn adding_and_removing_rows_leaves_the_others_as_they_are() {
    let mut game = open_menu(HD);
    let hud = game.sim.find("Hud").unwrap();
    game.apply(hud, r#"{"type": "gui", "name": "Second", "file": "ui/menu.gui.json"}"#);
    assert!(game.sim.control("Menu").unwrap().visible);
    game.sim.detach(hud, 0).unwrap();
    assert!(!game.sim.control("Menu").unwrap().visible);
    assert_eq!(ControlId::find_root(&game.sim, None, "Sec").unwrap().gui, 1);
}

#[test]
fn a_caption_lasts_for_its_seconds() {
    let mut game = Game::new(&[]);
    game.sim.show_text("ll", Some(0.5));
    for _ in 0..30 {
        game.play([]);
        assert_eq!(game.ui.foreground(&game.sim).len(), 1);
    }
    game.play([]);
    assert!(game.ui.foreground(&game.sim).is_empty());
}
