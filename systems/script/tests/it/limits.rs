//! No script hangs or aborts the game, and the limits leave honest scripts alone.

use std::fmt::Write;

use hecs::Entity;
use tickstone_data::Diagnostic;
use tickstone_script::{self as script, Checker, Limits, Mode, Outcome, Val};
use tickstone_sim::Sim;

use crate::support::{Game, MODES, assert_says};

const STOPPED: &str = "this instance is stopped";

/// A thirtieth of the default work, so that a debug build gets there quickly.
fn lower_limits(limits: &mut Limits) {
    limits.work = 20_000_000;
    limits.operations = 200_000;
    limits.memory_bytes = 32 << 20;
    limits.state_bytes = 4 << 20;
}

fn game_with_low_limits(mode: Mode, scripts: &[(&str, &str)]) -> Game {
    Game::with(scripts, |settings, _| {
        settings.mode = mode;
        lower_limits(&mut settings.limits);
    })
}

/// The error with which the script "a" ends its first tick.
#[track_caller]
fn first_error(mut game: Game) -> Diagnostic {
    game.add("a", &["a"]);
    game.run(1).only_problem()
}

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_single_call_or_a_short_loop_cannot_hang_or_fill_the_memory() {
    for (body, message) in [
        (r#"let s = "a"; s.pad(5, "");"#, "cannot pad with an empty string"),
        (r#"let s = ""; s.pad(1000000, "x"); s.replace("x", s);"#, "length of string exceeds"),
        (r#"let s = ""; s.pad(100000, "x"); s.replace("", s);"#, "length of string exceeds"),
        (r#"let s = ""; s.pad(1 << 40, 'x');"#, "length of string exceeds"),
        ("let a = []; a.pad(1 << 40, 0);", "size of array/blob exceeds"),
        ("let a = []; a.pad(60000, 0); let b = []; b.pad(60000, a);", "size of array/blob exceeds"),
        ("blob(1 << 40);", "size of array/blob exceeds"),
        (r#"let s = ""; s.pad(100000, "x"); loop { print(s); }"#, "too much"),
        (r#"let r = []; r.pad(10000, 0); loop { this.entity.send("a", r); }"#, "too much"),
        (r#"let r = []; r.pad(10000, 0); loop { after(9, "later", r); }"#, "too much"),
        (r#"loop { this.entity.attach("b"); }"#, "too much work"),
        ("try {} catch {} this.a = 1; loop { this.a = [this.a]; }", "nesting exceeds"),
        ("let f; let g = || f; f = g; #{ f: g }.to_json();", "nesting exceeds"),
    ] {
        for mode in MODES {
            let source = format!("fn later(r) {{}} fn on_start() {{ {body} }}");
            let mut game = Game::with(&[("a", &source), ("b", "fn on_start() {}")], |settings, _| {
                settings.mode = mode;
                settings.limits.work = 80_000_000;
                settings.limits.operations = 200_000;
            });
            game.add("a", &["a"]);
            assert_says(&game.run(1).take_diagnostics()[0], &[message]);
        }
    }
}

/// Each of these takes time in proportion to a large value. Counted as a few operations, it would run for minutes.
#[test]
fn work_on_a_large_value_is_charged_by_its_size() {
    let setup = r#"
        let list = []; list.pad(30000, 1);
        let text = ""; text.pad(500000, "x");
        let map = #{}; for i in 0..2000 { map[`key ${i}`] = i; }
        let bytes = blob(60000);
        let nested = [list];
        let texts = #{ one: text };
        const FIXED = list;"#;
    for work in [
        "let copy = list; copy[0] = 2;",
        "let copy = map; copy.extra = 2;",
        "let copy = nested[0]; copy.pop();",
        "let copy = text; copy += `y`;",
        "let copy = global::TABLE; copy[0] = 2;",
        "changed(list);",
        "list.changed();",
        "list + list;",
        "list == list;",
        "list.contains(2);",
        "[1, 2, 3].contains(list);",
        "list.index_of(2);",
        "list.reverse();",
        "list.insert(0, list.shift());",
        "list.extract(1);",
        "list.sort();",
        "list.order();",
        "list.to_string();",
        "`${list}`;",
        "nested.some(|item| false);",
        "nested.filter(|item| true);",
        "nested.get(0).push(1);",
        "Fn(`changed`).curry(list);",
        "let f = || len(list); f.call();",
        "try { list * 2; } catch {}",
        "try { throw list; } catch {}",
        "map.keys();",
        "map.values();",
        "map.to_json();",
        "map + map;",
        "text + `y`;",
        "text - `y`;",
        "text -= `y`;",
        "text == texts.one;",
        "text < texts.one;",
        "text.len();",
        "text[400000];",
        "texts.one[400000].to_int();",
        "text[0] = 'x';",
        "text[1..2];",
        "text.contains(`y`);",
        "text.to_upper();",
        "text.sub_string(1, 1);",
        "text.split(`y`);",
        "text.replace(`y`, `z`);",
        "text.to_debug();",
        "for c in text { break; }",
        "switch text { `a` => 1, _ => 2 }",
        "map[text] = 1;",
        "bytes.to_array();",
        "bytes.contains(1);",
        "blob(60000);",
        "game.list = list;",
    ] {
        let source = format!(
            "const TABLE = {{ let list = []; list.pad(30000, 1); list }};
             fn changed(list) {{ list[0] = 2; }} fn changed() {{ let copy = this; copy[0] = 2; }}
             fn on_start() {{ {setup} loop {{ {work} }} }}"
        );
        for mode in MODES {
            let error = first_error(game_with_low_limits(mode, &[("a", &source)])).to_string();
            // The interpreter counts an operation for each item that it compares.
            let compares = ["list == list;", "list.contains(2);", "list.index_of(2);"].contains(&work);
            let limit = if compares && mode == Mode::Plain { "too many operations" } else { "too much" };
            assert!(error.contains(limit) && error.contains(STOPPED), "{work} in {mode:?} gave\n{error}");
        }
    }
}

#[test]
fn memory_that_a_hook_holds_is_limited() {
    for body in [
        "let all = []; all.pad(1000, 0); for i in 0..1000 { let row = []; row.pad(60000, i); all[i] = row; }",
        r#"let key = ""; key.pad(1000000, "x"); let map = #{}; for i in 0..1000 { map[key + i] = 1; }"#,
        "let row = []; row.pad(60000, 0); let all = []; all.pad(1000, 0); all.map(|x| row + []);",
        "let all = [0, 0]; loop { all[0] = all; all[1] = all; }",
        "let f = Fn(`x`); loop { f = Fn(`x`).curry(f, f); }",
    ] {
        for mode in MODES {
            let game = Game::with(&[("a", &format!("fn on_start() {{ {body} }}"))], |settings, _| {
                settings.mode = mode;
                settings.limits.memory_bytes = 16 << 20;
            });
            assert_says(&first_error(game), &["too much memory", STOPPED]);
        }
    }
}

#[test]
fn memory_that_has_been_dropped_does_not_count() {
    // The copies come to 100 MB, six times the limit.
    let source = r#"fn on_start() {
        let text = ""; text.pad(100000, "x");
        let total = 0;
        for i in 0..1000 { total += (text + i).len(); }
        print(total);
    }"#;
    for mode in MODES {
        let mut game = Game::with(&[("a", source)], |settings, _| {
            settings.mode = mode;
            settings.limits.memory_bytes = 16 << 20;
        });
        game.add("a", &["a"]);
        assert_eq!(game.run(1).printed(), [(1000 * 100_000 + 10 + 90 * 2 + 900 * 3).to_string()]);
    }
}

#[test]
fn long_loops_over_the_largest_values_are_within_the_limits() {
    let source = r#"fn on_start() {
        let xs = []; let ys = [];
        for i in 0..65536 { xs.push(i); ys += 1; }
        let sum = 0; let at = 0;
        while at < xs.len() { xs[at] += ys[at]; sum += xs[at]; at += 1; }

        let text = "";
        for i in 0..40000 { text += "ab"; }
        let letters = [];
        letters.pad(20000, ' ');
        for i in 0..20000 { letters[i] = text[i]; }

        let queue = xs.extract(0, 10000);
        let map = #{};
        while !queue.is_empty() { let n = queue.shift(); map[`${n}`] = n; }
        let found = 0;
        for key in map.keys() { found += map.get(key); }
        print(`${sum} ${letters[19999]} ${found}`);
    }"#;
    for mode in MODES {
        let mut game = Game::in_mode(mode, &[("a", source)]);
        game.add("a", &["a"]);
        assert_eq!(game.run(1).printed(), [format!("{} b {}", 65536_u64 * 65537 / 2, 10000 * 10001 / 2)]);
    }
}

#[test]
fn ten_thousand_entities_can_attach_a_script_and_send_a_message_in_one_tick() {
    let scripts = [
        ("a", r#"fn on_start() { this.entity.attach("b", #{ n: 2 }); this.entity.send("add", [1, 2, 3]); }"#),
        ("b", "fn fields() { #{ n: 0 } } fn on_message(message, source, list) { game.total += this.n + list[2]; }"),
    ];
    let mut game = Game::new(&scripts);
    game.resource_mut::<script::Scripts>().set_shared("total", Val::Int(0));
    for _ in 0..10_000 {
        game.add("a", &["a"]);
    }
    assert_eq!(game.run(3).take_diagnostics(), []);
    assert_eq!(game.resource::<script::Scripts>().shared("total"), Some(&Val::Int(50_000)));
}

#[test]
fn a_limit_inside_a_callback_cannot_be_swallowed() {
    for body in [
        "try { [1].map(|x| { loop {} }); } catch {}",
        "try { [1].map(|x| blob(1 << 40)); } catch {}",
        "try { [1].map(|x| deeper()); } catch {}",
        "[2, 1].dedup(|a, b| { loop {} });",
        "[2, 1].sort(|a, b| [1].map(|x| deeper()));",
    ] {
        for mode in MODES {
            let source = format!("fn deeper() {{ deeper() }} fn on_start() {{ {body} }}");
            assert_says(&first_error(game_with_low_limits(mode, &[("a", &source)])), &[STOPPED]);
        }
    }
}

#[test]
fn a_games_own_natives_are_charged() {
    for (call, expected_calls) in [("dear()", 28), ("varying(2000000)", 14), ("careless()", 10)] {
        for mode in MODES {
            let source = format!("fn on_start() {{ this.calls = 0; loop {{ {call}; this.calls += 1; }} }}");
            let mut game = Game::with(&[("a", &source)], |settings, api| {
                settings.mode = mode;
                lower_limits(&mut settings.limits);
                api.function("dear()", "", || ()).cost(990_000);
                api.function("varying(work)", "", |work: i64| -> Outcome<()> { script::charge(work as u64 - 10_000) });
                api.function("careless()", "", || _ = script::charge_memory(3 << 20));
            });
            let a = game.add("a", &["a"]);
            assert_says(&game.run(1).only_problem(), &["too much", STOPPED]);
            // A call may do 20,000,000 + 40 * 200,000 work, and keep 32 MiB.
            assert_eq!(game.field(a, "a", "calls"), Val::Int(expected_calls), "{call}");
        }
    }
    assert!(script::charge(u64::MAX).is_ok(), "outside a script nothing is charged");
}

#[test]
fn a_crowd_of_runaways_shares_the_budget_of_a_tick_and_spares_modest_scripts() {
    let scripts = [
        ("spin", "fn on_start() { this.passes = 0; } fn on_update(dt) { loop { this.passes += 1; } }"),
        ("counter", "fn fields() { #{ count: 0 } } fn on_update(dt) { this.count += 1; }"),
    ];
    for mode in MODES {
        let mut game = game_with_low_limits(mode, &scripts);
        let crowd: Vec<Entity> = (0..300).map(|_| game.add("spin", &["spin"])).collect();
        let counter = game.add("counter", &["counter"]);
        let passes = |game: &Game| -> i64 {
            crowd.iter().map(|&entity| game.field(entity, "spin", "passes").to::<i64>().unwrap()).sum()
        };
        let after_one_tick = passes(game.run(1));
        // With a full limit each they would make 300 * 200,000 / 4 passes. The tick has 56,000,000 work, at 8 or more
        // for an operation.
        assert!(after_one_tick <= 56_000_000 / 8 / 4, "{after_one_tick}");
        assert_eq!(passes(game.run(2)), after_one_tick);
        assert_eq!(game.field(counter, "counter", "count"), Val::Int(3));
    }
}

#[test]
fn what_multiplies_from_tick_to_tick_is_stopped_on_the_same_tick_in_both_modes() {
    for (source, count) in [
        ("fn on_start() { this.list = []; } fn on_update(dt) { this.list.pad(this.list.len() + 100, 0); }", 50),
        ("fn on_start() { this.list = []; } fn on_update(dt) { this.list.pad(this.list.len() + 5000, 0); }", 10),
        ("fn on_update(dt) { let r = []; r.pad(5000, 0); after(1000, `later`, r); } fn later(r) {}", 1),
        (
            "fn on_start() { this.map = #{}; } fn on_update(dt) { let k = ``; k.pad(90000, 'x'); this.map[k + tick()] = 1; }",
            1,
        ),
        (
            "const BIG = { let r = []; r.pad(60000, 0); r }; fn fields() { #{} } fn on_start() { this.big = global::BIG; }",
            8,
        ),
    ] {
        let [plain, fast] = MODES.map(|mode| {
            let mut game = game_with_low_limits(mode, &[("a", source)]);
            for _ in 0..count {
                game.add("a", &["a"]);
            }
            let tick = (0..100).find(|_| game.run(1).error_count() > 0).expect(source);
            assert_says(&game.take_diagnostics()[0], &["scripts keep more than 4 MiB", "a.rhai"]);
            assert_eq!(game.run(40).take_diagnostics(), []);
            tick
        });
        assert_eq!(plain, fast, "{source}");
    }
}

#[test]
fn scripts_that_attach_or_answer_each_other_without_end_are_stopped() {
    for source in [
        r#"fn on_start() { this.entity.attach("a"); this.entity.attach("a"); }"#,
        r#"fn on_start() { this.entity.send("x"); } fn on_message(m, s) { s.send("x"); s.send("x"); }"#,
    ] {
        for mode in MODES {
            let mut game = game_with_low_limits(mode, &[("a", source)]);
            game.add("a", &["a"]);
            // Twenty doublings would be a million.
            (0..20).find(|_| game.run(1).error_count() > 0).expect(source);
            assert_says(&game.take_diagnostics()[0], &["too much"]);
        }
    }
}

#[test]
fn one_entity_cannot_gain_scripts_without_end() {
    let mut game =
        Game::new(&[("a", r#"fn on_update(dt) { for i in 0..100 { this.entity.attach("b"); } }"#), ("b", "")]);
    game.add("a", &["a"]);
    assert_says(&game.run(12).only_problem(), &["1024 scripts and components already", "tick 10"]);
}

#[test]
fn a_snapshot_that_shares_a_field_does_not_change_what_a_hook_is_charged() {
    let source = "fn on_start() { this.list = []; this.list.pad(60000, 0); this.passes = 0; }
        fn on_update(dt) { if tick() == 2 { this.list[0] = 1; loop { slow(); this.passes += 1; } } }";
    let [unshared, shared] = [false, true].map(|keeps_snapshot| {
        let mut game = Game::with(&[("a", source)], |settings, api| {
            lower_limits(&mut settings.limits);
            api.function("slow()", "", || ()).cost(1000);
        });
        let a = game.add("a", &["a"]);
        game.run(2);
        let _snapshot = keeps_snapshot.then(|| game.snapshot());
        assert_says(&game.run(1).only_problem(), &["too much work in one call"]);
        game.field(a, "a", "passes")
    });
    assert_eq!(unshared, shared);
}

#[test]
fn hooks_that_call_hooks_end_at_a_fixed_depth() {
    on_a_small_stack(|| {
        for mode in MODES {
            let source = "fn on_hit() { game.next += 1; hit(find(`e${game.next}`)); }";
            let mut game = Game::with(&[("a", source)], |settings, api| {
                settings.mode = mode;
                api.function("hit(entity)", "", |sim: &mut Sim, entity: Entity| {
                    script::call_hook(sim, entity, "on_hit", &[]);
                });
            });
            let chain: Vec<Entity> = (0..600).map(|index| game.add(&format!("e{index}"), &["a"])).collect();
            game.run(1).resource_mut::<script::Scripts>().set_shared("next", Val::Int(0));
            script::call_hook(&mut game, chain[0], "on_hit", &[]);
            assert_says(&game.take_diagnostics()[0], &["too many nested calls"]);
            assert_eq!(game.resource::<script::Scripts>().shared("next"), Some(&Val::Int(512)));
        }
    });
}

#[test]
fn modules_that_share_imports_take_no_longer_than_a_chain() {
    let mut sources = vec![("a".to_owned(), r#"import "m0" as m; fn on_start() { print(m::a::b::a::N); }"#.to_owned())];
    for level in 0..30 {
        let next = level + 1;
        let source = format!(r#"import "m{next}" as a; import "m{next}" as b; const N = {level};"#);
        sources.push((format!("m{level}"), source));
    }
    sources.push(("m30".to_owned(), String::new()));
    on_a_small_stack(move || {
        let scripts: Vec<(&str, &str)> = sources.iter().map(|(name, source)| (&**name, &**source)).collect();
        for mode in MODES {
            let mut game = Game::in_mode(mode, &scripts);
            game.add("a", &["a"]);
            assert_eq!(game.run(1).printed(), ["3"]);
        }
    });
}

#[test]
fn a_constant_cannot_hang_the_compiler() {
    for value in [
        r#"{ let s = ""; s.pad(500000, "x"); loop { s.to_upper(); } }"#,
        "{ let a = [0, 0]; loop { a[0] = a; a[1] = a; } }",
    ] {
        let mut game = game_with_low_limits(Mode::Fast, &[("a", &format!("const X = {value};"))]);
        let error = script::attach(&mut game, None, "a", tickstone_data::Value::Null).unwrap_err();
        assert_says(&error, &["too much", "a.rhai:1"]);
    }
}

#[test]
fn a_file_whose_calls_would_take_too_long_to_resolve_is_refused() {
    let mut source = String::new();
    for index in 0..600 {
        writeln!(source, "fn f{index}() {{ this.f{}(); }}", index + 1).unwrap();
    }
    let mut game = game_with_low_limits(Mode::Fast, &[("a", &source)]);
    let error = script::attach(&mut game, None, "a", tickstone_data::Value::Null).unwrap_err();
    assert_says(&error, &["too many functions and calls", "split it into modules"]);
}

#[test]
fn messages_cannot_pile_up_for_an_entity_that_is_never_ready() {
    let source =
        r#"fn on_update(dt) { let r = []; r.pad(50000, 0); this.entity.attach("b"); this.entity.send("x", r); }"#;
    let mut game = game_with_low_limits(Mode::Fast, &[("a", source), ("b", "")]);
    game.add("a", &["a"]);
    // Each message counts as 2.4 MB, and the limit is 32 MiB.
    assert_says(&game.run(16).only_problem(), &["too much memory", STOPPED]);
}

#[test]
fn the_deepest_code_and_values_need_no_stack_of_the_threads_own() {
    // Each of 60 calls is inside 40 blocks, and one closure keeps the function in the interpreter.
    let mut source = String::new();
    for (name, one) in [("interpreted", "[1].map(|x| x * n / n)[0]"), ("lowered", "1")] {
        let (open, close) = ("if n > 0 { ".repeat(40), " }".repeat(40));
        write!(
            source,
            "fn {name}(n) {{ if n == 0 {{ return 0; }} let one = {one}; {open} one + {name}(n - 1) {close} }}"
        )
        .unwrap();
    }
    source += "const DEEP = { let a = []; for i in 0..500 { a = [a]; } a };
        fn on_start() {
            print(interpreted(60) + lowered(60));
            let a = global::DEEP;
            print(a == global::DEEP && a.to_string().len() == 2 * 501);
            this.kept = []; for i in 0..22 { this.kept = [this.kept]; }
        }";
    on_a_small_stack(move || {
        for mode in MODES {
            let mut game = Game::in_mode(mode, &[("a", &source)]);
            game.add("a", &["a"]);
            assert_eq!(Checker::default().check_attached(&game), []);
            assert_eq!(game.run(1).printed(), ["120", "true"]);
            let mut other = Game::in_mode(mode, &[("a", &source)]);
            other.load(&game.save().unwrap()).unwrap();
            assert_eq!(other.hash(), game.hash());
        }
    });
}

#[test]
fn closures_that_capture_themselves_count_as_memory_and_other_captures_are_given_back() {
    let in_a_loop = |body: &str| {
        format!(
            "fn keeper(rows) {{ let kept; |x| {{ kept = [x, rows]; }} }}
             fn tie(rows) {{ let f; f = || [f, rows]; }}
             fn on_start() {{ let big = blob(60000); for i in 0..1500 {{ {body} }} print(`done`); }}"
        )
    };
    for mode in MODES {
        let game = |body: &str| {
            Game::with(&[("a", &in_a_loop(body))], |settings, _| {
                settings.mode = mode;
                settings.limits.memory_bytes = 32 << 20;
            })
        };
        for body in ["let rows = big; let f; f = || [f, rows];", "tie(big);", "let f = keeper(big); f.call(f);"] {
            assert_says(&first_error(game(body)), &["too much memory"]);
        }

        let mut game = game("let rows = big; let f = || rows.len(); let g = || f.call(); g.call();");
        game.add("a", &["a"]);
        assert_eq!(game.run(1).printed(), ["done"]);
    }
}

#[test]
fn many_small_cycles_are_not_searched_over_and_over() {
    // Each search is charged, so searching at every look at the variables would exceed this much work.
    let source = "fn on_start() { for i in 0..30000 { let f; f = || f; } print(`done`); }";
    let mut game = Game::with(&[("a", source)], |settings, _| {
        settings.limits.operations = 500_000;
        settings.limits.work = 20_000_000;
    });
    game.add("a", &["a"]);
    assert_eq!(game.run(1).printed(), ["done"]);
}

#[test]
fn a_file_that_would_take_the_parser_too_long_is_refused() {
    let repeated = |count: usize, part: &dyn Fn(usize) -> String| (0..count).map(part).collect::<String>();
    let attach = |body: &str| {
        let mut game = game_with_low_limits(Mode::Fast, &[("a", &format!("fn on_start() {{ {body} }}"))]);
        script::attach(&mut game, None, "a", tickstone_data::Value::Null)
    };
    for body in [
        repeated(100_000, &|n| format!("let a{n};\n")),
        repeated(100_000, &|n| format!("`${{a{n}}}`;\n")),
        repeated(100_000, &|n| format!("|x| x + {n};\n")),
        format!("#{{ {} }}", repeated(100_000, &|n| format!("\"{n}\": 1,\n"))),
    ] {
        assert_says(&attach(&body).unwrap_err(), &["too many variables, keys and functions", "a.rhai:"]);
    }
    // Neither a long function nor a large table is that.
    attach(&repeated(5000, &|n| format!("let a = {n}; a += a;\n"))).unwrap();
    attach(&format!("[{}]", repeated(10_000, &|n| format!("#{{ key{n}: 1 }},\n")))).unwrap();
}
