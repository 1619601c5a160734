//! Script state in saves, hashes and snapshots, and the `vars` that a level gives it.

use glam::{Vec2, Vec3, Vec4};
use tickstone_script::{Color, FieldKind, IntoVal, Scripts, Val, declared_fields};

use crate::support::{Game, MODES, assert_says, error_of, json};

#[test]
fn a_save_keeps_exact_values_and_types() {
    let keeper = r#"
        fn on_start() {
            this.kept = [vec3(1, 2, 3), vec2(1, 2), quat(), color(1, 0, 0), this.entity, 1, 1.0, -0.0, 0.0 / 0.0, 'c', "c",
                (), 9223372036854775807, #{ a: #{ "$char": "x" }, b: [[]] }, blob(2), Fn("on_start"), this.input];
        }
        fn on_update(dt) { print(this.kept.map(|item| type_of(item))); print(1.0 / this.kept[7]); }"#;
    for mode in MODES {
        let mut game = Game::in_mode(mode, &[("keeper", keeper)]);
        let mut loaded = Game::in_mode(mode, &[("keeper", keeper)]);
        let a = game.add("a", &["keeper"]);
        let before = game.run(1).printed();
        loaded.load(&game.save().unwrap()).unwrap();
        assert_eq!(loaded.hash(), game.hash());
        let kept: Vec<Val> = loaded.field(a, "keeper", "kept").to().unwrap();
        assert_eq!(kept[4..8], [Val::Entity(a), Val::Int(1), Val::Float(1.0), Val::Float(-0.0)]);
        assert_eq!(kept.into_val(), game.field(a, "keeper", "kept"));
        assert_eq!(loaded.run(1).printed(), before);
        assert_eq!(before[1], "-inf");
    }
}

#[test]
fn a_closure_in_the_state_is_an_error_that_names_the_field() {
    let error = error_of("let count = 0; this.tools = #{ next: [1, || count += 1] };");
    assert_says(&error, &["`this.tools.next[1]` holds a closure", "a.rhai"]);
    assert_says(&error_of("this.span = 1..5;"), &["`this.span` holds a range"]);
    assert_says(&error_of("this.deep = []; for i in 0..30 { this.deep = [this.deep]; }"), &["nested more than 24"]);
}

#[test]
fn the_hash_tells_types_and_signs_apart_but_not_nans() {
    let hash = |value: &str| {
        let mut game = Game::new(&[("a", &format!("fn on_start() {{ this.x = {value}; }}"))]);
        game.add("a", &["a"]);
        game.run(1).hash()
    };
    assert_ne!(hash("1"), hash("1.0"));
    assert_ne!(hash("0.0"), hash("-0.0"));
    assert_eq!(hash("0.0 / 0.0"), hash("-(0.0 / 0.0)"));
    assert_eq!(hash("#{ a: 1, b: 2 }"), hash("#{ b: 2, a: 1 }"));
}

/// Runs twelve ticks, and returns the hash after each.
fn next_hashes(game: &mut Game) -> Vec<u64> {
    let mut hashes = Vec::new();
    for _ in 0..12 {
        hashes.push(game.run(1).hash());
    }
    hashes
}

#[test]
fn a_rollback_restores_fields_timers_and_shared_state_without_starting_again() {
    let script = r#"
        fn on_start() { print("start"); this.log = []; game.total = 0; every(0.05, "note"); }
        fn note() { this.log.push(random()); game.total += 1; if game.total == 4 { this.entity.destroy(); } }"#;
    for mode in MODES {
        let mut game = Game::in_mode(mode, &[("a", script)]);
        game.add("a", &["a"]);
        let snapshot = game.run(5).snapshot().unwrap();
        let first = next_hashes(&mut game);
        assert_eq!(game.resource::<Scripts>().count(), 0);
        game.restore(&snapshot);
        assert_eq!(next_hashes(&mut game), first);
        assert_eq!(game.printed(), ["start"]);
    }
}

#[test]
fn a_timer_survives_a_save_and_stands_still_in_a_pause() {
    let script = r#"fn on_start() { after(1, "ring", "bell"); } fn ring(what) { print(`${what} ${tick()}`); }"#;
    let mut game = Game::new(&[("a", script)]);
    let mut loaded = Game::new(&[("a", script)]);
    game.add("a", &["a"]);
    loaded.load(&game.run(20).save().unwrap()).unwrap();
    loaded.time.paused = true;
    loaded.run(7).time.paused = false;
    assert_eq!(game.run(100).printed(), ["bell 60"]);
    assert_eq!(loaded.run(100).printed(), ["bell 67"]);
}

#[test]
fn an_old_save_gets_the_defaults_of_new_fields() {
    let mut game = Game::new(&[("a", "fn fields() { #{ old: 1 } } fn on_start() { this.old = 5; }")]);
    let a = game.add("a", &["a"]);
    let mut later = Game::new(&[("a", "fn fields() { #{ old: 1, added: 2 } }")]);
    later.load(&game.run(1).save().unwrap()).unwrap();
    assert_eq!(later.run(1).resource::<Scripts>().describe(Some(a)), json(r#"{"a": {"added": 2, "old": 5}}"#));
}

const EXPOSED: &str = r#"fn fields() {
    #{ speed: ranged(2.0, 0, 10), lives: 1, armed: false, title: "", mood: choice(["Calm", "Angry"]), stick: vec2(0, 0),
       home: vec3(0, 0, 0), tint: color(1, 1, 1), target: entity_field(), route: list_of(entity_field()),
       weights: [1.0], controls: input_map("") }
}"#;

#[test]
fn vars_take_the_type_of_the_default() {
    let mut game = Game::new(&[("exposed", EXPOSED)]);
    let post = game.add("post", &[]);
    let vars = r#"{"speed": 3, "lives": 3.0, "armed": true, "title": "Sir", "mood": "angry", "stick": [1, 2],
        "home": [0, 1, 0], "tint": [1, 0, 0], "target": "post", "route": ["post", null], "weights": [2, 3],
        "controls": "Player"}"#;
    let a = game.add_row("a", &format!(r#"{{"script": "exposed", "vars": {vars}}}"#));
    game.run(1).printed();
    for (name, value) in [
        ("speed", Val::Float(3.0)),
        ("lives", Val::Int(3)),
        ("armed", Val::Bool(true)),
        ("title", "Sir".into_val()),
        ("mood", "Angry".into_val()),
        ("stick", Val::Vec2(Vec2::new(1.0, 2.0))),
        ("home", Val::Vec3(Vec3::Y)),
        ("tint", Val::Color(Color(Vec4::new(1.0, 0.0, 0.0, 1.0)))),
        ("target", Val::Entity(post)),
        ("route", Val::list([Some(post), None])),
        ("weights", Val::list([2.0, 3.0])),
    ] {
        assert_eq!(game.field(a, "exposed", name), value, "{name}");
    }
    let declared = declared_fields(&game, Some(a), "exposed");
    let field = |name: &str| &declared.iter().find(|field| field.0 == name).unwrap().1;
    assert_eq!((field("speed").min, field("speed").max), (Some(0.0), Some(10.0)));
    assert_eq!(field("controls").kind, FieldKind::InputMap);
}

#[test]
fn a_bad_var_warns_with_a_remedy() {
    for (vars, expected) in [
        (r#"{"sped": 3}"#, r#"did you mean "speed"?"#),
        (r#"{"lives": 2.5}"#, "expected a whole number"),
        (r#"{"speed": 11}"#, "outside the field's range"),
        (r#"{"speed": 1e99}"#, "a finite number"),
        (r#"{"home": [1, 2]}"#, "three numbers"),
        (r#"{"mood": "Angy"}"#, r#"did you mean "Angry"?"#),
        (r#"{"route": ["gaurd"]}"#, r#"did you mean "guard"?"#),
        (r#"{"controls": "Playr"}"#, r#"did you mean "Player"?"#),
    ] {
        let mut game = Game::new(&[("exposed", EXPOSED)]);
        game.add_row("guard", &format!(r#"{{"script": "exposed", "vars": {vars}}}"#));
        assert_says(&game.run(1).only_problem(), &["warning", expected]);
        assert_eq!(game.resource::<Scripts>().count(), 1);
    }
}
