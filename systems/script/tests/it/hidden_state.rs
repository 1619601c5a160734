//! A script can neither keep nor see anything that is not in the game's state.

use tickstone_data::Value;
use tickstone_script::{self as script, Mode, Val};

use crate::support::{Game, MODES, assert_says, error_of, value_of};

const TOOLS: &str = "
    const ROWS = [[1, 2], [3]];
    fn counter() { let n = 0; || { n += 1; n } }
    fn identity() { |x| x }";

/// What the script "a" prints in `ticks` ticks, which must be the same in both modes, as must the state.
#[track_caller]
fn printed(source: &str, ticks: u32) -> Vec<String> {
    let [plain, fast] = MODES.map(|mode| {
        let mut game = Game::in_mode(mode, &[("a", source), ("tools", TOOLS)]);
        game.add("a", &["a"]);
        (game.run(ticks).printed(), game.hash())
    });
    assert_eq!(plain, fast, "{source}");
    plain.0
}

#[test]
fn a_constant_whose_closure_changes_what_it_captured_is_refused_with_its_line() {
    for (value, problem) in [
        ("{ let n = 0; || { n += 1; n } }", "changes the captured variable `n`"),
        ("{ let seen = []; [1, #{ add: |x| seen.push(x) }] }", "changes the captured variable `seen`"),
        ("{ let m = #{}; Fn(`abs`).curry(|| m.a = 1) }", "changes the captured variable `m`"),
        ("{ let next = tools::counter(); || next.call() }", "changes the captured variable `n`"),
        ("{ let f; f = || f; f }", "captures itself, or too much"),
        ("{ let f = 0; for i in 0..22 { let a = f; let b = f; f = || [a, b]; } f }", "captures itself, or too much"),
    ] {
        let module = format!("import \"tools\" as tools;\nconst NEXT = {value};");
        for name in ["counting", "importer"] {
            let mut game =
                Game::new(&[("counting", &module), ("importer", "import \"counting\" as c;"), ("tools", TOOLS)]);
            let error = script::attach(&mut game, None, name, Value::Null).unwrap_err();
            assert_says(&error, &["the constant `NEXT`", problem, "counting.rhai:2:"]);
        }
    }
}

#[test]
fn a_closure_in_a_constant_starts_each_call_with_what_it_captured() {
    // No reading of the closures shows that `raise` changes its receiver.
    let source = "
        const STEP = 2;
        const ADD = |x| x + STEP;
        const ALL = { let n = 10; [#{ next: || { n.raise(); n } }, Fn(`run`).curry(|| { n.raise(); n })] };
        fn raise() { this += 1; }
        fn run(f) { f.call() }
        fn on_update(dt) { print([global::ADD.call(1), global::ALL[0].next(), global::ALL[1].call()]); }";
    assert_eq!(printed(source, 3), ["[3, 11, 11]"; 3]);
}

#[test]
fn a_copy_of_a_constant_can_be_changed_wherever_it_has_gone() {
    let constants = "import \"tools\" as tools; const EASY = [1, 2]; const HARD = [3, 4]; const HP = 10;
        fn waves(hard) { if hard { global::HARD } else { global::EASY } }";
    for (body, expected) in [
        ("waves(true).extract(1)", "[4]"),
        ("let grid = []; grid.pad(2, global::HP); grid[1] -= 1; grid", "[10, 9]"),
        ("let m = #{}; m.set(`hp`, global::HP); m.hp -= 1; m", "#{\"hp\": 9}"),
        ("let l = []; l += global::HP; l += global::EASY; l[0] += 1; l[2] += 1; l", "[11, 1, 3]"),
        ("let l = []; l.push(global::HP); l.insert(0, global::EASY); l[0][0] = 7; l[1] = 8; l", "[[7, 2], 8]"),
        ("let l = []; for row in tools::ROWS { row.push(0); l.push(row); } l", "[[1, 2, 0], [3, 0]]"),
        ("(() ?? tools::ROWS).pop()", "[3]"),
        ("let l = []; l += game; l[0] = 1; l", "[1]"),
        ("[global::EASY.get(1), global::EASY.get(-2), global::EASY.get(9)]", "[2, 1, ()]"),
        ("push(global::EASY, 3); global::EASY", "[1, 2]"),
    ] {
        assert_eq!(printed(&format!("{constants} fn on_start() {{ print({{ {body} }}); }}"), 1), [expected], "{body}");
    }
}

#[test]
fn a_constant_itself_cannot_be_changed() {
    for mode in MODES {
        let mut game = Game::in_mode(mode, &[("a", "const LIST = [1]; fn on_start() { global::LIST.push(2); }")]);
        game.add("a", &["a"]);
        assert_says(&game.run(1).only_problem(), &["push", "constant"]);
    }
}

#[test]
fn both_modes_let_a_method_add_a_key_to_a_local_constant_as_rhai_does() {
    for (body, expected) in [
        ("const K = #{}; K.mark(); K.mark(); K.n", "1"),
        ("const K = [#{}]; K[0].call(Fn(`mark`)); K[0].n", "0"),
        ("const K = #{ run: Fn(`mark`) }; K.run(); K.n", "1"),
        ("const K = [#{}]; K.map(|| this.n = 5); K[0].n", "5"),
    ] {
        let source = format!("fn mark() {{ this.n = this.len(); }} fn on_start() {{ print({{ {body} }}); }}");
        assert_eq!(printed(&source, 1), [expected], "{body}");
    }
}

#[test]
fn a_closure_is_named_by_its_file_and_a_count() {
    let source = "import \"tools\" as tools;
        const FIRST = || 1;
        fn on_start() {
            let f = |x| || 1 / x;
            for text in [`${f}`, f.name, f.to_debug(), `${[f]}`, #{ f: f }.to_json(), `${f.call(1)}`] { print(text); }
            print([global::FIRST, tools::identity()]);
            try { f.call(1, 2); } catch (error) { print(error.message); }
        }";
    let expected = [
        "Fn(anon$a.rhai$2)",
        "anon$a.rhai$2",
        "Fn(anon$a.rhai$2)",
        "[Fn(anon$a.rhai$2)]",
        "{\"f\":\"anon$a.rhai$2\"}",
        "Fn(anon$a.rhai$3)",
        "[Fn(anon$a.rhai$1), Fn(anon$tools.rhai$2)]",
        "Function not found: anon$a.rhai$2 (i64, i64)",
    ];
    assert_eq!(printed(source, 1), expected);
}

#[test]
fn the_bare_name_of_overloaded_functions_does_not_follow_hash_order() {
    // Which of them a pointer is linked to decides whether the caller's function or the module's is called.
    for n in 0..16 {
        let module =
            format!("fn f{n}() {{ `module` }} fn f{n}(x) {{ `module` }} fn run(f) {{ [f.call(), f.call(1)] }}");
        let source = format!(
            "import \"m\" as m; fn f{n}(x) {{ `own` }} fn f{n}() {{ `own` }} fn on_start() {{ print(m::run(f{n})); }}"
        );
        let mut game = Game::in_mode(Mode::Fast, &[("a", &source), ("m", &module)]);
        game.add("a", &["a"]);
        assert_eq!(game.run(1).printed(), ["[\"own\", \"module\"]"]);
    }
}

#[test]
fn a_caught_error_does_not_name_the_files_nearby_but_an_uncaught_one_does() {
    let source = "fn on_start() {
        try { this.entity.attach(`herro`); } catch (error) { print(error); }
        try { [1].map(|x| attach_to_game(`herro`)); } catch (error) { let f = || error; print(f.call()); }
        try { try { this.entity.attach(`herro`); } catch (inner) { throw; } } catch (error) { print(error); }
    }
    fn on_update(dt) { if tick() == 1 { try { this.entity.attach(`herro`); } catch { throw; } } }";
    for mode in MODES {
        let mut game = Game::in_mode(mode, &[("a", source), ("hero", "")]);
        game.add("a", &["a"]);
        assert_eq!(game.run(1).printed(), ["cannot find the script \"herro\""; 3]);
        assert_says(&game.run(1).only_problem(), &["cannot find the script \"herro\"", "did you mean \"hero\"?"]);
    }
}

#[test]
fn every_nan_has_the_same_bytes() {
    for nan in ["0.0 / 0.0", "-(0.0 / 0.0)", "parse_float(`-nan`)", "sqrt(-1)", "blob(4, 255).parse_be_float(0..4)"] {
        for (write, bytes) in [
            ("write_le(0, 4, x)", "[0000c07f]"),
            ("write_le(0..4, x)", "[0000c07f]"),
            ("write_le(0..=3, x)", "[0000c07f]"),
            ("write_be(0, 4, x)", "[7fc00000]"),
            ("write_be(0..4, x)", "[7fc00000]"),
            ("write_be(0..=3, x)", "[7fc00000]"),
        ] {
            assert_eq!(value_of(&format!("let x = {nan}; let b = blob(4); b.{write}; b")), bytes, "{nan}: {write}");
        }
    }
}

#[test]
fn other_floats_go_into_blobs_as_in_rhai() {
    let rhai = rhai::Engine::new();
    for place in ["0, 4", "1, 2", "-3, 9", "-99, 4", "4, 4", "9, 1", "2, -1", "1..5", "-2..3", "3..1", "2..=3", "4..=0"]
    {
        for order in ["le", "be"] {
            let body = format!(
                "let b = blob(6, 65); b.write_{order}({place}, -1.7); `${{b}} ${{b.parse_{order}_float({place})}}`"
            );
            assert_eq!(value_of(&body), rhai.eval::<String>(&body).unwrap(), "{body}");
        }
    }
}

#[test]
fn no_function_of_numbers_tells_one_nan_from_another() {
    let calls =
        "[`${x}`, x.to_debug(), #{ x: x }.to_json(), sign(x), abs(x), min(x, 1), max(1, x), atan(0, x), atan(x, -1),
        x < 0.0, x == x, 1.0 % x, clamp(x, 0, 1), move_towards(0, x, 1), move_towards(0, 1, x), smoothstep(0, 1, x),
        vec3(x, 1, 0).min(vec3(0, x, x)), vec2(x, 0).angle(), vec2(0, 0).move_towards(vec2(1, 0), x), hsv(x, 1, 1),
        quat(x, 0, 0, 1).yaw, quat().rotate_towards(rotation_y(1), x), quat().slerp(quat(0, 0, 0, x), 0.5),
        [1.0, x, -1.0].order(), [1.0, x, -1.0].order_desc(), switch x { 0.0 => 0, -9..0 => 1, _ => 2 }]";
    let [one, other] = ["0.0 / 0.0", "-(0.0 / 0.0)"].map(|nan| value_of(&format!("let x = {nan}; {calls}")));
    assert_eq!(one, other);
}

#[test]
fn nans_sort_above_all_numbers() {
    let list = "let l = []; for i in 0..60 { l.push(if i % 3 == 0 { 0.0 / 0.0 } else { 1.0 * (i * 7 % 60) }); }";
    assert_eq!(value_of(&format!("{list} l.sort(); [l[0], l[39], l[40]]")), "[1.0, 59.0, NaN]");
    assert_eq!(value_of(&format!("{list} l.sort_desc(); [l[19], l[20], l[59]]")), "[NaN, 59.0, 1.0]");
}

#[test]
fn sorting_by_a_consistent_order_gives_what_rhai_gives() {
    let rhai = rhai::Engine::new();
    for length in [0, 1, 2, 20, 21, 77] {
        for sort in [
            "l.sort(); l",
            "l.order_desc()",
            "l.map(|x| `${x}`).order()",
            "l.map(|x| x > 50).order()",
            "l.map(|x| `${x}`[0]).order_desc()",
            "l.sort(|a, b| a / 10 - b / 10); l",
            "l.order_by(|a, b| a % 3 > b % 3)",
            "l.order(|a, b| a.missing)",
        ] {
            let body = format!("let l = []; for i in 0..{length} {{ l.push(i * 37 % 101); }} `${{ {sort} }}`");
            assert_eq!(value_of(&body), rhai.eval::<String>(&body).unwrap(), "{body}");
        }
    }
    assert_says(&error_of("[1, 2.0].sort();"), &["different types cannot be sorted"]);
}

#[test]
fn sorting_by_a_random_order_keeps_every_item() {
    let body = "let l = []; for i in 0..200 { l.push(i); } let mixed = l.order(|a, b| random_int(-1, 1));
        [mixed == l, mixed.order() == l]";
    assert_eq!(value_of(body), "[false, true]");
}

#[test]
fn a_nan_leaves_a_script_without_its_sign() {
    let saved = Val::Float(f32::from_bits(0xffc0_0001)).to_value().as_f64().unwrap();
    assert_eq!((saved as f32).to_bits(), 0x7fc0_0000);
}

#[test]
fn no_text_that_a_script_can_read_has_the_path_of_a_rust_type() {
    let source = "const ROW = #{ a: [1.5, (), `b`] };
        fn on_start() {
            let v = vec3(1, 2, 3);
            print(#{ v: [v], e: this.entity, h: this.input, r: 1..2, f: Fn(`abs`).curry(v) }.to_json());
            print(global::ROW.to_json());
            print(this.input.to_debug() + this.input.to_string());
            try { if v {} } catch (error) { print(error.actual + `; ` + error.message); }
            try { let f = || v; Fn(v) } catch (error) { print(`::` in error.to_string()); }
        }";
    let expected = [
        r#"{"e":"Entity","f":["abs",[1.0,2.0,3.0]],"h":"Input","r":"range","v":[[1.0,2.0,3.0]]}"#,
        r#"{"a":[1.5,null,"b"]}"#,
        "InputInput",
        "Vec3; Data type incorrect: Vec3 (expecting bool)",
        "false",
    ];
    assert_eq!(printed(source, 1), expected);
    assert_eq!(error_of("throw vec2(1, 2);").message(), "vec2(1.0, 2.0)");
    assert_eq!(error_of("if vec2(1, 2) {}").message(), "expected bool, but found Vec2");
}
