//! The player's side: local rows, local systems, and the devices of an input list.

use std::cell::RefCell;
use std::rc::Rc;

use tickstone::prelude::*;
use tickstone::ui::{Control, ControlKind, Gui};

const MENU: &str = r#"{"controls": [{"type": "button", "name": "Bag", "text": "Bag", "anchor": "center"}]}"#;

fn list(json: &str) -> InputList {
    InputList::parse("input.json", json.as_bytes()).unwrap()
}

/// A game whose level has these entities, and `menu.gui.json` beside it.
fn game_with(entities: &str, menu: &str) -> Game {
    let level = format!(r#"{{"version": 5, "entities": [{entities}]}}"#);
    let files = [("main.scene.json", level.into_bytes()), ("menu.gui.json", menu.as_bytes().to_vec())];
    Game::new().embed(files).level("main.scene.json")
}

fn holder(id: &str, more_rows: &str) -> String {
    let gui = r#"{"type": "GUI", "file": "menu.gui.json", "local": true}"#;
    format!(r#"{{"id": "{id}", "name": "{id}", "components": [{gui}{more_rows}]}}"#)
}

/// Runs the game with a local system, and returns what that gave in each frame.
fn watch<T: 'static>(game: Game, ticks: u64, input: &str, look: fn(&Sim, &mut Local) -> T) -> Vec<T> {
    let seen = Rc::new(RefCell::new(Vec::new()));
    let log = seen.clone();
    let game = game.local_system(move |sim, local| log.borrow_mut().push(look(sim, local)));
    game.start().unwrap().run_with_input(ticks, &list(input)).unwrap();
    seen.take()
}

#[test]
fn with_no_window_a_frame_comes_before_each_tick() {
    let frames = watch(Game::new(), 3, "[]", |sim, local| (sim.time.tick, local.dt()));
    assert_eq!(frames, [(0, 1.0 / 60.0), (1, 1.0 / 60.0), (2, 1.0 / 60.0)]);
}

#[test]
fn a_local_start_runs_once_in_its_place_among_the_local_systems() {
    let game = Game::new().on_local_start(|_, local| local.print("start"));
    let mut session = game.local_system(|_, local| local.print("frame")).start().unwrap();
    session.run(2).unwrap();
    assert_eq!(session.take_output(), ["start", "frame", "frame"].map(|line| Output::Print(line.into())));
}

#[test]
fn local_code_sees_the_pointer_keys_and_text_of_an_input_list() {
    let input = r#"[{"tick": 1, "pointer": [0.25, 0.75]}, {"tick": 1, "key": "space", "value": 1},
        {"tick": 2, "text": "Åsa"}, {"tick": 3, "key": "Space", "value": 0}, {"tick": 4, "action": "Jump", "value": 1}]"#;
    let frames = watch(Game::new(), 5, input, |sim, local| {
        (local.pointer(), local.just_pressed("Jump"), local.typed_text(), sim.input.pressed("Jump"))
    });
    let place = Some(vec2(0.25, 0.75));
    let expected = [
        (None, false, "", false),
        (place, true, "", false),
        (place, false, "Åsa", true),
        (place, false, "", true),
        (place, true, "", false),
    ];
    assert_eq!(frames, expected.map(|(place, just, text, held)| (place, just, text.to_owned(), held)));
}

#[test]
fn a_key_leaves_alone_the_actions_that_the_list_holds() {
    let input = list(r#"[{"tick": 0, "action": "Move", "value": [0, 1]}, {"tick": 1, "key": "e", "value": 1}]"#);
    let mut session = Game::new().start().unwrap();
    session.run_with_input(3, &input).unwrap();
    assert_eq!(session.sim().input.vector("Move"), Vec2::Y);
    assert!(session.sim().input.pressed("Interact"));
}

#[test]
fn each_event_of_the_game_reaches_local_code_once() {
    let game = Game::new().event::<u64>("Ticked").system(|sim| sim.emit(sim.time.tick));
    let frames = watch(game, 4, "[]", |_, local| local.events::<u64>());
    assert_eq!(frames, [vec![], vec![0], vec![1], vec![2]]);
}

#[test]
fn a_local_gui_is_clicked_on_this_machine_and_changes_no_hash() {
    let click = r#"[{"tick": 2, "pointer": [0.5, 0.5]}, {"tick": 3, "key": "mouse left", "value": 1},
        {"tick": 4, "key": "mouse left", "value": 0}]"#;
    let game = game_with(&holder("hud", ""), MENU);
    let frames = watch(game.clone(), 6, click, |sim, local| {
        assert!(sim.control("Bag").is_none(), "the game has no such control");
        local.controls_used().iter().map(|used| (used.name.to_string(), sim.label(used.entity))).collect::<Vec<_>>()
    });
    assert_eq!(frames.concat(), [("Bag".to_owned(), "\"hud\"".to_owned())]);
    assert_eq!(frames[4].len(), 1);

    let hash_of = |game: Game, input: &str| {
        let mut session = game.start().unwrap();
        session.run_with_input(6, &list(input)).unwrap();
        session.sim().hash()
    };
    assert_eq!(hash_of(game, click), hash_of(game_with(&holder("hud", ""), r#"{"controls": []}"#), "[]"));
}

#[test]
fn local_rows_under_another_player_do_not_exist_here() {
    for (index, expected) in [(0, true), (1, false)] {
        let game = game_with(&holder("hero", &format!(r#", {{"type": "Player", "index": {index}}}"#)), MENU);
        assert_eq!(watch(game, 1, "[]", |_, local| local.ui().control("Bag").is_some()), [expected]);
    }
}

#[test]
fn a_local_gui_follows_its_row_and_its_entity() {
    let game = game_with(&holder("hud", ""), MENU).system(|sim| {
        let Some(hud) = sim.find("hud") else { return };
        let row = Value::map([("file", "menu.gui.json".into()), ("local", true.into())]);
        match sim.time.tick {
            0 => assert!(sim.detach_first(hud, "GUI").unwrap()),
            1 => sim.attach(hud, "GUI", row).unwrap(),
            _ => sim.destroy(hud),
        }
    });
    assert_eq!(watch(game, 4, "[]", |_, local| local.ui().control("Bag").is_some()), [true, false, true, false]);
}

#[test]
fn a_gui_that_rust_shows_stays_until_it_is_removed() {
    let frames = watch(Game::new(), 4, "[]", |sim, local| {
        match sim.time.tick {
            0 => local.show_gui(Gui::new("bag", [Control::new(ControlKind::Button, "Drop")])),
            2 => local.remove_gui("bag"),
            _ => {}
        }
        local.ui().control("Drop").is_some()
    });
    assert_eq!(frames, [true, true, false, false]);
}

#[test]
fn a_mistaken_entry_of_an_input_list_names_its_cause() {
    let cases = [
        (r#"{"tick": 0, "pointer": [640, 360]}"#, "not in pixels"),
        (r#"{"tick": 0, "key": "mouse lfet", "value": 1}"#, "did you mean \"left\""),
        (r#"{"tick": 0, "key": "KeyW", "value": 1}"#, "did you mean \"w\""),
        (r#"{"tick": 0, "key": "w"}"#, "no `value`"),
        (r#"{"tick": 0, "key": "w", "text": "w", "value": 1}"#, "exactly one of"),
    ];
    for (entry, cause) in cases {
        let error = InputList::parse("input.json", format!("[{entry}]").as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("input.json:1:"), "{error}");
    }
}
