//! From controls to actions, as a window drives them.

use glam::{Vec2, vec2};
use tickstone_data::Document;

use super::*;
use crate::{Registry, Sim};

/// A game and its devices.
struct Fixture {
    sim: Sim,
    mapper: InputMapper,
}

impl Fixture {
    fn new() -> Self {
        Self { sim: Sim::new(Registry::new(), 0), mapper: InputMapper::default() }
    }

    /// With one action, "It", written as in a manifest.
    fn with_action(fields: &str) -> Self {
        let json = format!(r#"{{"name": "Player", "actions": [{{"name": "It", {fields}}}]}}"#);
        let mut game = Self::new();
        game.sim.input.add_map(Document::parse("", json.as_bytes()).unwrap().value().to().unwrap());
        game
    }

    /// Sets some controls as a window would, and runs a tick.
    fn tick(&mut self, changes: impl IntoIterator<Item = (Control, f32)>) -> &Input {
        let mut commands = Vec::new();
        for (control, value) in changes {
            match self.sim.input.answer_rebinding(&control).filter(|_| value > 0.5) {
                Some(answer) => commands.push(answer),
                None => self.mapper.set(&self.sim.input, control, value),
            }
        }
        commands.extend(self.sim.input.commands_for(0, &self.mapper.sample(&self.sim.input)));
        self.sim.step(&commands);
        assert_eq!(self.sim.take_diagnostics(), []);
        &self.sim.input
    }

    fn phases(&mut self, axis: f32) -> Vec<ActionPhase> {
        self.tick([(Control::PadAxis(4), axis)]);
        self.sim.events::<ActionEvent>().iter().map(|event| event.phase).collect()
    }
}

fn down(key: &str) -> (Control, f32) {
    (Control::key(key), 1.0)
}

fn up(key: &str) -> (Control, f32) {
    (Control::key(key), 0.0)
}

#[test]
fn a_composite_is_the_difference_of_its_parts_and_no_longer_than_one() {
    let mut game = Fixture::new();
    assert!(game.tick([down("W"), down("d")]).vector("Move").abs_diff_eq(Vec2::ONE / 2.0_f32.sqrt(), 1e-6));
    assert_eq!(game.tick([down("a")]).vector("Player/Move"), Vec2::Y);
    let mut game = Fixture::with_action(
        r#""type": "VALUE", "controlType": "AXIS", "bindings": [{"composite": "1DAXIS", "parts": {
            "negative": {"device": "KEYBOARD", "control": "comma"},
            "positive": {"device": "GAMEPAD", "control": "axis", "index": 1, "axisHalf": "NEGATIVE", "scale": 0.5}}}]"#,
    );
    assert_eq!(game.tick([down(","), (Control::PadAxis(1), -0.5)]).vector("It"), vec2(-0.75, 0.0));
    assert_eq!(game.tick([(Control::PadAxis(1), 0.5)]).value("It"), -1.0);
}

#[test]
fn a_stick_has_up_positive_and_a_dead_zone_on_each_axis_that_is_not_rescaled() {
    let mut game = Fixture::new();
    assert_eq!(game.tick([(Control::PadAxis(0), 0.14), (Control::PadAxis(1), -0.2)]).vector("Move"), vec2(0.0, 0.2));
    assert_eq!(game.tick([down("arrowleft")]).vector("Move"), Vec2::NEG_X, "the larger binding wins outright");
}

#[test]
fn a_stick_bound_to_an_axis_gives_its_length_in_every_direction() {
    let stick = r#""bindings": [{"device": "GAMEPAD", "control": "stick", "index": 0}]"#;
    let mut game = Fixture::with_action(&format!(r#""type": "VALUE", "controlType": "AXIS", {stick}"#));
    assert_eq!(game.tick([(Control::PadAxis(0), -0.375)]).value("It"), 0.375);
    assert_eq!(game.tick([(Control::PadAxis(1), 0.5)]).value("It"), 0.625);
}

#[test]
fn each_type_of_action_fires_its_own_phases() {
    use ActionPhase::{Canceled, Performed, Started};
    let expected: [(&str, [&[ActionPhase]; 4]); 3] = [
        ("BUTTON", [&[], &[Started, Performed], &[], &[Canceled]]),
        ("VALUE", [&[Started, Performed], &[Performed], &[Performed], &[Canceled]]),
        ("PASSTHROUGH", [&[Performed]; 4]),
    ];
    for (kind, phases) in expected {
        let trigger = r#""bindings": [{"device": "GAMEPAD", "control": "axis", "index": 4}]"#;
        let mut game = Fixture::with_action(&format!(r#""type": "{kind}", {trigger}"#));
        assert_eq!([0.5, 0.6, 1.0, 0.0].map(|pull| game.phases(pull)), phases, "{kind}");
    }
}

#[test]
fn a_map_that_is_off_is_at_rest_and_yields_its_names_to_one_that_is_on() {
    let mut game = Fixture::new();
    game.sim
        .input
        .add_map(ActionMap { name: "Boat".into(), actions: vec![Action::button("Jump", [Binding::key("j")])] });
    assert!(game.tick([down(" ")]).pressed("Jump"));
    game.sim.input.set_map_enabled("player", false).unwrap();
    assert!(!game.tick([]).pressed("Jump") && !game.sim.input.pressed("Player/Jump"));
    assert!(game.tick([down("j")]).just_pressed("Jump"));
}

#[test]
fn pointer_movement_counts_for_one_tick() {
    let mut game = Fixture::new();
    game.mapper.move_mouse(vec2(6.0, 0.0));
    game.mapper.move_mouse(vec2(18.0, 12.0));
    assert_eq!(game.tick([]).vector("Look"), vec2(2.0, -1.0));
    assert_eq!(game.tick([]).vector("Look"), Vec2::ZERO);
}

#[test]
fn the_next_press_takes_the_place_of_a_control_for_the_same_kind_of_device() {
    let mut game = Fixture::new();
    game.sim.input.rebind_next("Jump", None).unwrap();
    let input = game.tick([down("q")]);
    assert!(!input.pressed("Jump") && input.rebinding().is_none());
    assert_eq!(input.bindings("Jump").unwrap(), [Binding::key("q"), Binding::gamepad("button", 0)]);
    assert!(!game.tick([up("q"), down("space")]).pressed("Jump"));
    assert!(game.tick([down("q")]).pressed("Jump"));

    game.sim.input.rebind_next("Move", Some("Up")).unwrap();
    assert_eq!(game.tick([down("z")]).bindings("Move").unwrap()[0], Binding::key_vector("z", "s", "a", "d"));
    game.sim.input.rebind_next("Move", Some("left")).unwrap();
    game.tick([(Control::PadButton(14), 1.0)]);
    assert_eq!(game.tick([(Control::PadButton(14), 1.0)]).vector("Move"), Vec2::NEG_X);

    game.sim.input.rebind_next("Jump", None).unwrap();
    let input = game.tick([down("Esc")]);
    assert!(input.rebinding().is_none() && input.bindings("Jump").unwrap()[0] == Binding::key("q"));
}

#[test]
fn a_misspelt_control_is_refused_with_a_suggestion() {
    let wrong = [("spce", "space"), ("KeyW", "w"), ("ShiftLeft", "shift"), ("ArowUp", "arrowup")];
    let wrong = wrong.map(|(key, meant)| (Binding::key_axis("a", key), meant));
    for (binding, meant) in wrong.into_iter().chain([(Binding::gamepad("buton", 0), "button")]) {
        let refusal = Input::default().rebind("Jump", vec![binding]).unwrap_err();
        assert!(refusal.remedy().unwrap().contains(&format!("did you mean \"{meant}\"")), "{refusal}");
    }
    for key in [" ", "Space", "F5", "f12", "é", "ArrowLeft", "left", "Ctrl", "AudioVolumeUp", "PageUp"] {
        assert_eq!(Binding::key(key).check(), Ok(()));
    }
}

#[test]
fn a_map_replaces_one_whose_name_differs_only_in_case() {
    let mut game = Fixture::new();
    game.sim.input.add_map(ActionMap::new("player", [Action::button("Jump", [Binding::key("j")])]));
    assert_eq!(game.sim.input.maps().len(), 1);
    assert!(game.tick([down("j")]).pressed("Player/Jump"));
}
