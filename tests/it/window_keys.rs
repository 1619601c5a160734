//! A real keyboard and mouse: layouts, labels, the two Shift keys, and a captured pointer.

use crate::display::Display;
use crate::support::{Project, RunningCommand, wait_until};

const LEVEL: &str = r#"{"version": 5, "entities": [{"id": "a", "name": "A", "components": [
  {"type": "SCRIPT", "script": "rules"}, {"type": "SCRIPT", "script": "hud", "local": true}]}]}"#;
const RULES: &str = r#"fn fields() { #{ last: "" } }
fn on_update(dt) {
    if tick() == 5 { print("playing"); }
    let stick = this.input.vector("Move");
    let now = `move ${stick.x} ${stick.y}`;
    for action in ["Sprint", "Jump", "Interact"] { if this.input.pressed(action) { now += ` ${action}`; } }
    if now != this.last { print(now); this.last = now; }
    let look = this.input.vector("Look");
    if look.x != 0.0 { print(`look ${look.x}`); }
}"#;
const AT_REST: &str = "move 0.0 0.0";
// X's numbers for some places on the keyboard.
const W: u8 = 25;
const A: u8 = 38;
const S: u8 = 39;
const D: u8 = 40;
const Q: u8 = 24;
const TWO: u8 = 11;
const SPACE: u8 = 65;
const LEFT_SHIFT: u8 = 50;
const RIGHT_SHIFT: u8 = 62;

struct Player {
    game: RunningCommand,
    display: Display,
    _project: Project,
}

impl Player {
    fn start(layout: &str, project: Project) -> Self {
        let display = Display::start();
        display.tool(&format!("setxkbmap {layout}")).succeeds();
        let (game, _) = display.open(&project, "run main.scene.json --size 320x200");
        game.wait_for("playing");
        Self { game, display, _project: project }
    }

    /// Waits until `expected` is the last line that the game has printed.
    #[track_caller]
    fn does(&self, xdotool: &str, expected: &str) {
        self.display.tool(&format!("xdotool {xdotool}")).succeeds();
        let has_said_it = wait_until(|| self.game.stdout().lines().last() == Some(expected));
        assert!(has_said_it, "no `{expected}` after `{xdotool}`:\n{}", self.game.stdout());
    }

    #[track_caller]
    fn taps(&self, key: u8, expected: &str) {
        self.does(&format!("keydown {key}"), expected);
        self.does(&format!("keyup {key}"), AT_REST);
    }
}

fn project(hud: &str) -> Project {
    Project::new().with("main.scene.json", LEVEL).with("rules.rhai", RULES).with("hud.rhai", hud)
}

#[test]
#[ignore = "needs Xvfb"]
fn the_same_places_move_on_every_layout_and_have_its_labels() {
    let hud = r#"fn on_start() { print(`labels ${action_label("Move")} ${key_label("2")} ${key_label("[")}`); }"#;
    let layouts = [("us", "W/A/S/D 2 ["), ("fr", "Z/Q/S/D 2 ^"), ("us dvorak", ",/A/O/E 2 /"), ("ru", "Ц/Ф/Ы/В 2 Х")];
    for (layout, labels) in layouts {
        let player = Player::start(layout, project(hud));
        assert_eq!(player.game.wait_for("labels "), labels);
        for (key, expected) in [(W, "move 0.0 1.0"), (A, "move -1.0 0.0"), (S, "move 0.0 -1.0"), (D, "move 1.0 0.0")] {
            player.taps(key, expected);
        }
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_rebinding_takes_the_place_and_a_binding_to_a_french_letter_finds_its_key() {
    let hud = r#"fn on_start() { rebind("Interact", "é"); rebind_next("Jump"); }
        fn on_frame(dt) { if rebinding() == () && bindings("Jump")[0].control == "q" && !local_value("said", false) {
            set_local_value("said", true); print(`jump is ${action_label("Jump")}`); } }"#;
    let player = Player::start("fr", project(hud));
    player.does(&format!("key {Q}"), "jump is A");
    player.taps(Q, "move 0.0 0.0 Jump");
    player.taps(TWO, "move 0.0 0.0 Interact");
}

#[test]
#[ignore = "needs Xvfb"]
fn shortcuts_and_text_go_by_the_letter() {
    let level = LEVEL.replace("}]}]}", r#"}, {"type": "GUI", "file": "form.json", "local": true}]}]}"#);
    let hud = r#"fn fields() { #{ last: "" } }
        fn on_frame(dt) { let now = control("Name").text; if now != this.last { print(now); this.last = now; } }"#;
    let form = r#"{"controls": [{"type": "textField", "name": "Name", "width": "100%", "height": "100%"}]}"#;
    let player = Player::start("fr", project(hud).with("main.scene.json", level).with("form.json", form));
    player.does(&format!("getactivewindow mousemove --window %1 160 100 click 1 sleep 0.5 key {W} key {A}"), "zq");
    // Ctrl+A, whose letter is in the Q place.
    player.does(&format!("keydown 37 key {Q} keyup 37 key {S}"), "s");
}

#[test]
#[ignore = "needs Xvfb"]
fn sprint_lasts_until_both_shift_keys_are_up() {
    let player = Player::start("us", project(""));
    player.does(&format!("keydown {LEFT_SHIFT} keydown {RIGHT_SHIFT}"), "move 0.0 0.0 Sprint");
    player.does(&format!("keyup {LEFT_SHIFT} keydown {SPACE}"), "move 0.0 0.0 Sprint Jump");
    player.does(&format!("keyup {SPACE} keyup {RIGHT_SHIFT}"), AT_REST);
}

#[test]
#[ignore = "needs Xvfb"]
fn twelve_pixels_of_a_pointer_that_local_code_has_captured_are_a_look_of_one() {
    let hud = r#"fn on_start() { capture_cursor(true); }
        fn on_frame(dt) { if pointer() == vec2(0.5, 0.5) && !local_value("said", false) {
            set_local_value("said", true); print("captured"); } }"#;
    let player = Player::start("us", project(hud));
    player.game.wait_for("captured");
    player.does("mousemove_relative 12 0", "look 1.0");
    player.does("mousemove_relative -- -6 0", "look -0.5");
    player.taps(W, "move 0.0 1.0");
    assert_eq!(player.game.stdout().matches("look").count(), 2);
}
