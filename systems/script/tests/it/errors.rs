//! What scripts are told when they fail, and the limits that stop them.

use tickstone_data::{Diagnostic, Value};
use tickstone_script::{self as script, Val};

use crate::support::{Game, MODES, assert_says, error_of};

#[test]
fn an_error_in_a_module_gives_both_places_the_entity_and_the_tick() {
    let user = "import \"tools\" as tools;\nfn on_update(dt) {\n    if tick() == 2 { tools::place(this.entity); }\n}";
    let tools = format!("fn place(entity) {{{}    entity.position = \"here\";\n}}", "\n".repeat(19));
    for mode in MODES {
        let mut game = Game::in_mode(mode, &[("user", user), ("tools", &tools)]);
        game.add("Gate", &["user"]);
        assert_eq!(
            game.run(5).only_problem().to_string(),
            r#"error: `position` must be Vec3, not string
  --> tools.rhai:20:12 (entity "Gate", script "user", on_update, tick 2)
20 |     entity.position = "here";
   |            ^
note: `place` was called by `on_update` at user.rhai:3:29: if tick() == 2 { tools::place(this.entity); }"#
        );
    }
}

#[test]
fn three_runaways_get_one_error_each_and_the_other_97_go_on() {
    let scripts = [
        ("counter", "fn fields() { #{ count: 0 } } fn on_update(dt) { this.count += 1; }"),
        ("recursion", "fn on_update(dt) { deeper(1); } fn deeper(n) { 1 + deeper(n + 1) }"),
        ("endless", "fn on_update(dt) { if tick() == 3 { loop {} } }"),
        ("doubling", r#"fn fields() { #{ text: "x" } } fn on_update(dt) { this.text += this.text; }"#),
    ];
    for mode in MODES {
        let mut game = Game::in_mode(mode, &scripts);
        for (name, _) in &scripts[1..] {
            game.add(name, &[name]);
        }
        let others: Vec<_> = (0..97).map(|_| game.add("other", &["counter"])).collect();
        let [recursion, endless, doubling] = game.run(30).take_diagnostics().try_into().unwrap();
        assert_says(&recursion, &["too many nested calls\n", "\"recursion\"", "tick 0"]);
        assert_says(&endless, &["too many operations", "\"endless\"", "tick 3"]);
        // The 21st doubling passes 2^20 bytes.
        assert_says(&doubling, &["length of string exceeds the limit", "\"doubling\"", "tick 20"]);
        assert!(others.iter().all(|&other| game.field(other, "counter", "count") == Val::Int(30)));
    }
}

#[test]
fn no_limit_can_be_caught_or_dodged() {
    for body in [
        "try { loop {} } catch {}",
        "loop { [1, 2].map(|x| x + 1); }",
        "for i in 0..1000000 { i; }",
        "for i in range(0, 1000000, 2) {}",
        "do { continue; } while false;",
        "let list = []; loop { list.push(1); }",
        "let list = [1]; loop { list += list; }",
        "let list = [1]; loop { list = [list, list]; }",
        "let text = `x`; loop { text = `${text}${text}`; }",
        "this.map = #{}; for i in 0..600 { this.map[`${i}`] = i; } this.done = true;",
    ] {
        for mode in MODES {
            let mut game = Game::with(&[("a", &format!("fn on_update(dt) {{ {body} }}"))], |settings, _| {
                settings.mode = mode;
                settings.limits.operations = 20_000;
                settings.limits.items = 500;
            });
            game.add("a", &["a"]);
            assert_says(&game.run(2).only_problem(), &["this instance is stopped"]);
        }
    }
}

#[test]
fn a_value_that_is_wrapped_without_end_stops_its_script_and_not_the_process() {
    for body in [
        "let a = []; loop { a = [take(a)]; }",
        "let a = #{}; loop { let b = #{}; b.x = take(a); a = take(b); }",
        "let f = || 1; loop { let g = f; f = || g.call(); }",
        "let f = Fn(`x`); loop { f = Fn(`x`).curry(take(f)); }",
    ] {
        for mode in MODES {
            let mut game = Game::in_mode(mode, &[("a", &format!("fn on_update(dt) {{ {body} }}"))]);
            game.add("a", &["a"]);
            assert_says(&game.run(2).only_problem(), &["nesting exceeds the limit", "this instance is stopped"]);
        }
    }
}

#[test]
fn a_closure_that_captures_itself_is_not_too_deep() {
    let script =
        "fn on_start() { let f; let g = || f; f = g; let n = 0; for i in 0..9000 { n += 1; } f = (); print(n); }";
    let mut game = Game::new(&[("a", script)]);
    game.add("a", &["a"]);
    assert_eq!(game.run(1).printed(), ["9000"]);
}

#[test]
fn calls_nest_exactly_as_deep_as_the_limit() {
    let script = "fn on_start() { print(down(64)); down(65); } fn down(n) { if n == 1 { 1 } else { 1 + down(n - 1) } }";
    for mode in MODES {
        let mut game = Game::in_mode(mode, &[("a", script)]);
        game.add("a", &["a"]);
        assert_says(&game.run(1).only_problem(), &["too many nested calls"]);
        assert_eq!(game.printed(), ["64"]);
    }
}

#[test]
fn a_repeated_error_is_reported_once_and_its_script_goes_on() {
    let mut game = Game::new(&[("a", "fn fields() { #{ count: 0 } } fn on_update(dt) { this.count += 1; 1 / 0 }")]);
    let first = game.add("first", &["a"]);
    assert_says(&game.run(60).only_problem(), &["Division by zero"]);
    assert_eq!(game.field(first, "a", "count"), Val::Int(60));
    for _ in 0..100 {
        game.add("more", &["a"]);
    }
    // One mistake is reported for three instances at most, and the first has had its report.
    assert_eq!(game.run(60).take_diagnostics().len(), 2);
}

#[test]
fn everyday_mistakes_get_a_remedy() {
    for (body, expected) in [
        ("this.speed = 1; this.sped + 1", r#"did you mean "speed"?"#),
        ("this.entity.positon.x", r#"did you mean "position"?"#),
        ("this.entity.name = `b`;", "`name` cannot be assigned to"),
        ("this.entity.forward.x = 1;", "`forward` cannot be assigned to"),
        ("this.entity = 1;", "supplied by the engine"),
        ("this.entity.position.x = 1.0 / 0.0;", "must be finite"),
        ("find(`nobody`).position", "a `find` or `raycast` that found nothing"),
        ("vec3(1, 2)", "there is `vec3(x: float, y: float, z: float) -> Vec3`"),
        ("randm()", r#"did you mean "random"?"#),
        ("vec3(1, 2, 3) + 1", "cannot apply `+` to Vec3 and int"),
        ("if 1 + 1 { }", "expected bool, but found int"),
        ("this.entity[`Health`].points", "has no Health component"),
        ("game.score", "`game.score` has not been set"),
        ("after(1, `on_strat`)", r#"did you mean "on_start"?"#),
    ] {
        assert_says(&error_of(body), &[expected, "a.rhai:"]);
    }
}

#[test]
fn a_script_reaches_neither_the_clock_nor_files_outside_the_game() {
    for body in ["timestamp()", "sleep(1)", "sleep(0.5)"] {
        assert_says(&error_of(body), &["there is no function"]);
    }
    for path in ["../secret", "/secret", "a/../../secret"] {
        assert_says(&error_of(&format!("this.entity.attach({path:?});")), &["outside the game's folder"]);
        assert_says(&attach_error(&[("a", &format!("import {path:?} as s;"))]), &["outside the game's folder"]);
    }
}

fn attach_error(scripts: &[(&str, &str)]) -> Diagnostic {
    script::attach(&mut Game::new(scripts), None, "a", Value::Null).unwrap_err()
}

#[test]
fn a_file_that_cannot_load_says_where_and_why() {
    for (source, expected) in [
        ("fn on_start() {\n  let x = ;\n}", "a.rhai:2:11"),
        ("fn on_start() { if\u{a0}true {} }", "no-break spaces"),
        ("let count = 0;", "only `import`, `const` and `fn`"),
        ("fn on_start() { spawn(1); }", "`create(path, position)`"),
        ("fn fields() { #{ speed: 1 }; 5 }", "must return a map"),
        ("fn fields() { #{ entity: 1 } }", "supplied by the engine"),
        ("fn fields() { #{ seed: random() } }", "needs a running game"),
        ("fn fields() { loop {} }", "too many operations"),
        ("import \"toools\" as tools;", r#"did you mean "tools"?"#),
        ("import \"tools\" as tools;", "a cycle of imports: a -> tools -> a"),
    ] {
        assert_says(&attach_error(&[("a", source), ("tools", "import \"a\" as a;")]), &[expected]);
    }
}

#[test]
fn scripts_load_however_an_editor_saved_them() {
    let source = "// é\r\nfn on_start() {\r\n\tprint(`a\r\nb`);\r\n}\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{source}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [source.as_bytes().to_vec(), format!("\u{feff}{source}").into_bytes(), utf16] {
        let mut game = Game::new(&[]);
        game.files.insert("scripts/mon garde é.rhai", bytes);
        game.add("a", &["mon garde é.rhai"]);
        assert_eq!(game.run(1).printed(), ["a\nb"]);
    }
}
