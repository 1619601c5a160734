//! Text fields, by keyboard, pointer, input method and gamepad.

use glam::{Vec2, Vec3, vec2};
use tickstone_data::Value;
use tickstone_sim::{Command, Message};

use super::{Game, assert_near, click_events};
use crate::text::Font;
use crate::theme::ACCENT;
use crate::{Activation, ControlId, ControlUsed, Modifiers, QuadShape, Rect, SimUi, TextEvent, UiEvent, UiKey};

/// The pixels of a letter that no font has, at this size.
const BOX: f32 = 12.0;

/// A game whose field "Name" has the focus, and has no padding. A button follows it.
fn game(fields: &str) -> Game {
    let mut game = Game::with_controls(&format!(
        r#"{{"anchor": "topLeft", "children": [{{"type": "textField", "name": "Name", "width": 240, "padding": 0, {fields}}},
            {{"type": "button", "name": "Go"}}]}}"#
    ));
    game.keys(&[UiKey::Next]);
    game
}

fn holding(text: &str) -> Game {
    game(&format!(r#""text": "{text}""#))
}

impl Game {
    /// The commands for each step: a key, such as `shift+home`, or else text to type after a `:`.
    fn commands_of(&self, steps: &[&str]) -> Vec<Command> {
        let mut commands = Vec::new();
        for step in steps {
            let event = match step.strip_prefix(':') {
                Some(text) => TextEvent::Typed(text),
                None => {
                    let [shift, control, alt, meta] =
                        ["shift+", "ctrl+", "alt+", "meta+"].map(|key| step.contains(key));
                    self.ui.set_modifiers(Modifiers { shift, control, alt, meta });
                    TextEvent::Key { name: step.rsplit('+').next().unwrap(), is_repeat: false }
                }
            };
            commands.extend(self.ui.handle_text(&self.sim, event).command);
            self.ui.set_modifiers(Modifiers::default());
        }
        commands
    }

    /// Does the steps in one tick, and returns the game's text.
    fn edit(&mut self, steps: &[&str]) -> String {
        let commands = self.commands_of(steps);
        self.sim.step(&commands);
        self.journal.extend(commands);
        self.text()
    }

    fn text(&self) -> String {
        self.sim.control("Name").unwrap().text
    }

    fn caret_x(&self) -> f32 {
        self.ui.caret(&self.sim).unwrap().center().x
    }

    /// The rectangles that show the selection.
    fn selection(&self) -> Vec<Rect> {
        let is_accent = |fill: [f32; 4]| fill[..3] == ACCENT.0[..3] && fill[3] > 0.0;
        self.draw().iter().filter(|quad| is_accent(quad.fill.0)).map(|quad| quad.rect).collect()
    }

    fn glyph_count(&self) -> usize {
        self.draw().iter().filter(|quad| matches!(quad.shape, QuadShape::Glyph { .. })).count()
    }
}

/// The pixel after this much of a text.
fn after(text: &str) -> Vec2 {
    vec2(20.0 * Font::built_in().layout_line(text).block.size().x, 10.0)
}

#[test]
fn typed_text_reaches_the_game_and_enter_sends_it() {
    let mut game = holding("");
    assert_eq!(game.edit(&[":Ås", ":a", " ", ": "]), "Åsa ");
    assert!(game.sim.events::<Message>().is_empty());

    game.edit(&[":L", "enter"]);
    assert_eq!(game.payload(), Value::from("Åsa L"));
    assert_eq!(game.sim.events::<ControlUsed>()[0].text.as_deref(), Some("Åsa L"));

    let mut replayed = holding("");
    replayed.sim.step(&game.journal);
    assert_eq!(replayed.text(), "Åsa L");
}

#[test]
fn a_held_enter_sends_nothing_and_a_shortcut_types_nothing() {
    let game = holding("");
    assert_eq!(game.ui.handle_text(&game.sim, TextEvent::Key { name: "enter", is_repeat: true }).command, None);
    game.ui.set_modifiers(Modifiers { control: true, ..Modifiers::default() });
    assert_eq!(game.ui.handle_text(&game.sim, TextEvent::Typed("a")).command, None);
    game.ui.set_modifiers(Modifiers { control: true, alt: true, ..Modifiers::default() });
    assert!(game.ui.handle_text(&game.sim, TextEvent::Typed("@")).command.is_some(), "that is AltGr");
}

#[test]
fn keys_move_select_and_delete() {
    let cases: [(&[&str], &str); 14] = [
        (&[], "one two, three|"),
        (&["arrowleft", "arrowleft", "arrowright"], "one two, thre|e"),
        (&["home", "arrowleft", "delete"], "|ne two, three"),
        (&["home", "backspace", "end", "delete", "backspace"], "one two, thre|"),
        (&["ctrl+arrowleft", "alt+arrowleft"], "one |two, three"),
        (&["home", "ctrl+arrowright", "ctrl+arrowright"], "one two|, three"),
        (&["ctrl+backspace"], "one two, |"),
        (&["home", "ctrl+delete"], "| two, three"),
        (&["ctrl+arrowleft", "shift+home"], "|three"),
        (&["meta+arrowleft", "arrowright", "shift+end", "backspace"], "o|"),
        (&["shift+ctrl+arrowleft", "shift+arrowright"], "one two, t|"),
        (&["shift+ctrl+arrowleft", "arrowright"], "one two, three|"),
        (&["ctrl+a", "arrowleft"], "|one two, three"),
        (&["meta+a"], "|"),
    ];
    for (keys, expected) in cases {
        assert_eq!(holding("one two, three").edit(&[keys, &[":|"]].concat()), expected, "{keys:?}");
    }
}

#[test]
fn a_grapheme_is_passed_and_deleted_whole() {
    for grapheme in ["e\u{301}", "👩\u{200d}👩\u{200d}👧", "🇸🇪", "क्षि"] {
        let text = format!("a{grapheme}");
        assert_eq!(holding(&text).edit(&["backspace"]), "a");
        assert_eq!(holding(&text).edit(&["arrowleft", ":|"]), format!("a|{grapheme}"));
        assert_eq!(holding(&text).edit(&["home", "arrowright", "delete"]), "a");
    }
}

#[test]
fn right_to_left_text_starts_at_the_right_and_arrows_go_their_own_way() {
    let mut game = holding("אבג");
    assert_near(game.caret_x(), 240.0 - 3.0 * BOX);
    assert_eq!(game.edit(&["arrowright", "backspace"]), "אג");
    game.edit(&["home"]);
    assert_near(game.caret_x(), 240.0);
    assert_eq!(holding("אב גד").edit(&["home", "ctrl+arrowleft", "delete"]), "אבגד");

    let mut game = holding("אבג");
    game.click(vec2(240.0 - BOX - 2.0, 10.0));
    assert_eq!(game.edit(&["backspace"]), "בג");
}

#[test]
fn in_mixed_text_an_arrow_moves_the_caret_one_letter_across_the_screen() {
    let mut game = holding("あいאבגう");
    game.edit(&["home"]);
    for letters in 1..=6 {
        game.edit(&["arrowright"]);
        assert_near(game.caret_x(), letters as f32 * BOX);
    }
    // The first three letters in reading order are the two at the left, and the rightmost of the Hebrew.
    game.edit(&["home", "shift+arrowright", "shift+arrowright", "shift+arrowright", "shift+arrowright"]);
    let stretches: Vec<_> = game.selection().iter().map(|rect| [rect.min.x.round(), rect.max.x.round()]).collect();
    assert_eq!(stretches, [[0.0, 2.0 * BOX], [4.0 * BOX, 5.0 * BOX]]);
    assert_eq!(game.edit(&["delete"]), "בגう");
}

#[test]
fn the_pointer_places_the_caret_and_selects() {
    let click = |text| click_events(after(text)).to_vec();
    let drag_to = |text| vec![UiEvent::PointerDown, UiEvent::PointerMoved(after(text)), UiEvent::PointerUp];
    let cases = [
        (click("one t"), "one t|wo three"),
        ([click("one t"), click("one t")].concat(), "one | three"),
        ([click("one t"), click("one t"), click("one t")].concat(), "|"),
        ([click("o"), click("one t")].concat(), "one t|wo three"),
        ([vec![UiEvent::PointerMoved(after("one tw"))], drag_to("o")].concat(), "o|o three"),
        ([click("one t"), drag_to("on")].concat(), "| three"),
    ];
    for (events, expected) in cases {
        let mut game = holding("one two three");
        assert_eq!(game.play(events), Vec::<String>::new(), "a click sends nothing");
        assert_eq!(game.edit(&[":|"]), expected);
    }

    let mut game = holding("one two three");
    game.click(after("o"));
    game.wait(30);
    game.click(after("o"));
    assert_eq!(game.selection(), [], "two slow clicks are no double click");
    game.ui.set_modifiers(Modifiers { shift: true, ..Modifiers::default() });
    game.click(after("one two"));
    assert_eq!(game.edit(&["delete"]), "o three");
}

#[test]
fn text_is_cut_copied_and_pasted() {
    assert_eq!(holding("ab").edit(&["ctrl+v"]), "ab");
    assert_eq!(holding("ab").edit(&["shift+arrowleft", "ctrl+x", "home", "ctrl+v", "ctrl+v"]), "bba");
    assert_eq!(holding("ab").edit(&["ctrl+a", "ctrl+c", "end", "ctrl+c", "shift+insert"]), "abab");
}

#[test]
fn new_lines_become_spaces_and_controls_are_dropped() {
    assert_eq!(holding("").edit(&[":a\r\nb\tc\u{7}\u{202e}d\n"]), "a b cd");
}

#[test]
fn the_length_is_limited_between_graphemes() {
    let limited = || game(r#""text": "ab", "maxLength": 4"#);
    assert_eq!(limited().edit(&[":cdef", ":g"]), "abcd");
    assert_eq!(limited().edit(&[":ce\u{301}"]), "abc");
    assert_eq!(limited().edit(&["ctrl+a", ":åäöüé"]), "åäöü");
    assert_eq!(holding("").edit(&[&format!(":{}", "x".repeat(1 << 20))]).len(), 1024);
    assert_eq!(game(r#""text": "abcdef", "maxLength": 2"#).edit(&[":x", "backspace"]), "abcde");
}

#[test]
fn the_game_holds_a_peer_to_the_same_rules() {
    let mut game = game(r#""text": "ab", "maxLength": 4"#);
    let [field, button] = ["Name", "Go"].map(|name| ControlId::find(&game.sim, None, name).unwrap());
    let backwards = std::ops::Range { start: 9, end: 1 };
    game.sim.step(&[
        Activation::Edit(field, backwards, "\n\u{202e}cdefg".into()).into(),
        Activation::Edit(button.clone(), 0..u32::MAX, "x".into()).into(),
        Activation::Submit(button).into(),
    ]);
    assert_eq!([game.text(), game.sim.control("Go").unwrap().text], ["abcd", ""]);
    assert!(game.sim.events::<Message>().is_empty());
}

#[test]
fn a_password_shows_dots_and_stays_out_of_the_clipboard_and_the_input_method() {
    let mut game = game(r#""password": true"#);
    assert_eq!(game.edit(&[":e\u{301} W", "arrowleft", ":i"]), "e\u{301} iW");
    for _ in 0..2 {
        let glyphs: Vec<_> = game.draw().into_iter().filter(|quad| quad.uv != Rect::UNIT).collect();
        assert!(glyphs.len() == 4 && glyphs.iter().all(|glyph| glyph.uv == glyphs[0].uv));
        assert_eq!(game.ui.caret(&game.sim), None);
        game.keys(&[UiKey::Next]);
    }
    assert_eq!(game.edit(&["ctrl+a", "ctrl+x", "ctrl+c", "end", "ctrl+v"]), "e\u{301} iW");
    assert_eq!(game.edit(&["ctrl+backspace"]), "", "its spaces are secret too");
}

#[test]
fn the_placeholder_shows_faintly_while_the_field_is_empty() {
    let mut game = game(r#""placeholder": "Name""#);
    assert_eq!(game.glyph_count(), 4);
    assert!(game.draw().iter().all(|quad| quad.uv == Rect::UNIT || quad.fill.alpha() < 0.5));
    game.edit(&[":x"]);
    assert_eq!(game.glyph_count(), 1);
}

#[test]
fn an_input_method_composes_in_place_and_only_its_result_reaches_the_game() {
    let mut game = holding("あう");
    game.edit(&["arrowleft"]);
    let composing = game.ui.handle_text(&game.sim, TextEvent::Composing { text: "かんじ", selection: 6..6 });
    assert!(composing.consumed && composing.command.is_none());
    assert_near(game.caret_x(), 3.0 * BOX);
    let is_underline =
        |rect: Rect| rect.size().y < 2.0 && (rect.min.x - BOX).abs() + (rect.max.x - 4.0 * BOX).abs() < 0.1;
    assert!(game.draw().iter().any(|quad| is_underline(quad.rect)));
    assert_eq!(game.commands_of(&["backspace", "enter"]), []);

    let committed = game.ui.handle_text(&game.sim, TextEvent::Committed("漢字"));
    game.sim.step(&[committed.command.unwrap()]);
    assert_eq!(game.text(), "あ漢字う");
    assert_near(game.caret_x(), 3.0 * BOX);
}

#[test]
fn a_long_text_scrolls_to_keep_the_caret_in_view_and_is_clipped() {
    let text = format!("あい{}", "う".repeat(38));
    let mut game = holding(&text);
    assert_near(game.caret_x(), 240.0);
    assert!(game.draw().iter().filter(|quad| quad.rect.min.x < -5.0).all(|quad| quad.clip.min.x > -2.0));
    game.edit(&["arrowleft"]);
    assert_near(game.caret_x(), 240.0 - BOX);
    game.edit(&["home"]);
    assert_near(game.caret_x(), 0.0);

    // At rest it shows its start, and a click goes by that.
    game.edit(&["escape"]);
    game.click(vec2(BOX, 10.0));
    assert!(game.edit(&["backspace"]).starts_with('い'));
}

#[test]
fn the_caret_blinks() {
    let mut game = holding("");
    let shown = game.draw().len();
    game.wait(45);
    assert_eq!(game.draw().len(), shown - 1);
    game.edit(&["home"]);
    assert_eq!(game.draw().len(), shown);
}

#[test]
fn edits_show_at_once_and_survive_a_delay_in_the_journal() {
    let mut game = holding("");
    let mut delayed = std::collections::VecDeque::from(vec![Vec::new(); 5]);
    for (index, step) in [":a", ":b", ":c", "arrowleft", ":d", ":e", ":f", ":g"].into_iter().enumerate() {
        delayed.push_back(game.commands_of(&[step]));
        game.sim.step(&delayed.pop_front().unwrap());
        assert_eq!(game.glyph_count(), if index < 3 { index + 1 } else { index });
    }
    game.sim.step(&delayed.into_iter().flatten().collect::<Vec<_>>());
    assert_eq!(game.edit(&[":h"]), "abdefghc");
}

#[test]
fn the_game_can_clear_the_field_in_the_tick_that_filled_it() {
    let mut game = holding("");
    game.edit(&[":hi", "enter"]);
    game.sim.edit_control("Name", |field| field.text.clear()).unwrap();
    assert_eq!(game.glyph_count(), 0);
    assert_eq!(game.edit(&[":yo"]), "yo");
}

#[test]
fn edits_that_the_game_never_takes_are_given_up() {
    let mut game = holding("a");
    assert_eq!(game.commands_of(&[":lost"]).len(), 1);
    assert_eq!(game.glyph_count(), 5);
    game.wait(125);
    assert_eq!(game.glyph_count(), 1);
}

#[test]
fn a_field_takes_every_key_until_the_focus_leaves() {
    let takes_keys =
        |game: &Game| game.ui.handle_text(&game.sim, TextEvent::Key { name: "w", is_repeat: false }).consumed;
    for leave in ["escape", "tab", "arrowdown"] {
        let mut game = holding("");
        assert!(takes_keys(&game));
        game.edit(&[leave]);
        assert!(!takes_keys(&game), "{leave}");
    }
    let mut game = holding("");
    game.click(vec2(900.0, 600.0));
    assert!(!takes_keys(&game));

    let mut game = holding("");
    game.sim.edit_control("Name", |field| field.enabled = false).unwrap();
    assert!(!takes_keys(&game));
}

#[test]
fn a_gamepad_reaches_a_field_and_submits_it() {
    let mut game = holding("Åsa");
    assert_eq!(game.play([UiEvent::PadButton(13), UiEvent::PadButton(0)]), ["Go"]);
    assert_eq!(game.play([UiEvent::PadButton(12), UiEvent::PadButton(0)]), ["Name"]);
    assert_eq!(game.payload(), Value::from("Åsa"));
}

#[test]
fn a_field_that_means_nothing_for_its_control_is_refused_by_name() {
    let cases = [
        (r#"{"type": "text", "placeholder": "x"}"#, "textField"),
        (r#"{"type": "button", "password": true}"#, "password"),
        (r#"{"type": "textField", "maxLength": 5000}"#, "maxLength"),
        (r#"{"type": "textField", "spans": [{"text": "x"}]}"#, "spans"),
        (r#"{"type": "text", "spans": [{"txet": "x"}]}"#, "txet"),
    ];
    for (control, expected) in cases {
        let mut game = Game::new(&[("hud.json", format!(r#"{{"controls": [{control}]}}"#).as_bytes())]);
        game.add("Hud", Vec3::ZERO, r#"{"type": "GUI", "file": "hud.json"}"#);
        let report = game.diagnostics().join("\n");
        assert!(report.contains(expected) && report.contains("hud.json"), "{report}");
    }
}
