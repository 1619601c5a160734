//! Lowered code must give the same results as Rhai's own interpreter.

use tickstone_script::{Mode, not_lowered};

use crate::differential::run_tick;
use crate::support::{Game, output_of};

#[test]
fn every_operator_agrees_on_every_pair_of_awkward_values() {
    const VALUES: &str = r#"[0, 1, -1, 3, 9223372036854775807, -9223372036854775807 - 1, 0.0, -0.0, 1.0, 1.0000001,
        1.0000002, 0.99999994, -2.5, 1e-30, 3e38, 1.0 / 0.0, -1.0 / 0.0, 0.0 / 0.0, true, (), "a", "", 'a', [1], #{ a: 1 },
        vec3(1, 2, 3), quat(), this.entity]"#;
    let arithmetic = ["+", "-", "*", "/", "%", "&", "|", "^", "<<"];
    let comparisons = ["==", "!=", "<", "<=", ">", ">=", "in"];
    let mut forms = Vec::new();
    for op in arithmetic.iter().chain(&comparisons) {
        forms.push(format!("a {op} b"));
    }
    for op in arithmetic {
        forms.push(format!("a {op}= b; a"));
    }
    forms.push("-a".to_owned());
    forms.push("!a".to_owned());

    // A failure ends a hook, so each pair is a message of its own. With `**`, Rhai uses its other engine.
    for power in ["", "fn unused() { 2 ** 2 }"] {
        let cases: String = forms.iter().enumerate().map(|(n, form)| format!("{n} => {{ {form} }}\n")).collect();
        let source = format!(
            "{power} fn on_update(dt) {{ let all = {VALUES}; for a in all {{ for b in all {{ this.entity.send(``, [a, b]); }} }} }}
             fn on_message(name, source, pair) {{ let a = pair[0]; let b = pair[1]; send_to_game(``, switch tick() {{ {cases} }}); }}"
        );
        let mut plain = Game::in_mode(Mode::Plain, &[("a", &source)]);
        let mut fast = Game::in_mode(Mode::Fast, &[("a", &source)]);
        plain.add("a", &["a"]);
        fast.add("a", &["a"]);
        // Each tick tests the next form.
        for form in &forms {
            assert_eq!(run_tick(&mut plain), run_tick(&mut fast), "{form} {power}");
        }
        assert_eq!(not_lowered(&fast), []);
    }
}

#[test]
fn both_modes_agree_on_the_corner_cases_of_rhai() {
    for body in [
        "let x = 1; print(x + { x = 5; 1 });",
        "let x = 1; print(x + { x = 5; 1 ** 1 });",
        "let x = 1; print(max(x, { x = 5; 2 }));",
        "let a = [1]; push(a, 2); a.push(a.pop() + a.len()); print(a);",
        "let a = [[1, 2]]; a[0].reverse(); a[0].pop().abs(); a[-1] += 3; print(a); a[1][0] = 1;",
        "let n = 0; do { n += 1; if n < 3 { continue; } } while false; print(n);",
        "print(for i in 0..9 { if i == 4 { break i * 2; } }); print(loop { break; });",
        "for (c, i) in `añb` { print(`${i}${c}`); } for x in range(1.0, 0.0, -0.25) { print(x); } for x in tick() {}",
        "for i in 9223372036854775806..=9223372036854775807 { print(i); } for i in 0..2.5 {}",
        "let r = 1..4; for i in r { print(i in r); } print(2.5 in 1..4);",
        "for x in [1, 1.0, 2.5, 7, `a`, (), [1]] { print(switch x { 1 if tick() > 0 => 0, 1 => 1, [1] => 2, () => 3, 0..5 => 4, _ => 5 }); }",
        "let s = `abc`; s[1] = 'x'; s += 1; s.make_upper(); print(s[0..2]); let n = 0; n[3] = true; print(n);",
        "game[`unset`] += 2; print(game.unset); game.missing += 2;",
        "game.list = [3, 1]; game.list.sort(); game.list.push(game.list.pop().abs()); game.list.pop().to_string(); print(game.list);",
        "game.map = #{ v: vec3(1, 2, 3) }; game.map.v.x += 1; game.map.remove(`w`); print(game);",
        "this.fresh += 1;",
        "let m = #{}; m.a.b = 1;",
        "let m = #{ f: Fn(`abs`), len: || 7 }; print(m.len()); m.f();",
        "let e = find(`nobody`); print(e?.position.x ?? e?[0] ?? 4); e?.position.x = 1;",
        "this.entity.children.push(this.entity);",
        "this.entity.name.make_upper();",
        "this.entity.tag = `a`; this.entity.tag.make_upper(); this.entity.tag += `b`; print(this.entity.tag);",
        "const LIST = [1, 2]; print(LIST.index_of(2)); push(LIST, 3); print(LIST); LIST.reverse();",
        "this.f = Fn(`abs`); print(this.f.call(-1)); this.g = |x| x; print(this.g.call(2)); this.g = ();",
        "this.entity.send(`a`, [1..2]);",
        "print(`${()}${1.0}`); let u = (); print(`${u} ${[u]} ${vec2(1, 2)} ${this.entity}`);",
        "this.x = 1; exit(5); this.x = 2;",
        "throw #{ code: 1 };",
        "while find(`b`) ?? vec3(0, 0, 0) {}",
        "let x = 1; x.tag = 5;",
        "let s = `a`; s.call(s.len());",
        "let s = `a`; s.call([s][0]);",
        "let m = #{ a: 1 }; m.call(m.a);",
    ] {
        output_of(body);
    }
}

#[test]
fn what_is_not_lowered_is_listed_with_its_reason() {
    let source = "fn on_start() { this.careful(); }
        fn careful() { try { 1 } catch {} }
        fn on_update(dt) { count([dt]); }
        fn count(list) { let n = 0; list.for_each(|| n += 1); n }
        fn on_destroy() { print(this); }";
    let mut game = Game::new(&[("a", source)]);
    game.add("a", &["a"]);
    assert_eq!(
        not_lowered(&game).iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "a.rhai:1: `on_start` calls `careful`, which is not lowered",
            "a.rhai:2: `careful` uses `try`",
            "a.rhai:4: `count` has a closure that captures `n`",
            "a.rhai:5: `on_destroy` uses `this` as a whole",
        ]
    );
}

#[test]
fn both_modes_stop_a_runaway_after_about_as_many_passes() {
    for work in [
        "",
        "let x = this.passes * 2 + 1; if x % 3 == 0 { x -= 1; }",
        "this.entity.position.x = this.entity.position.y + vec3(1, 2, 3).length();",
        "this.helper(abs(1)); for i in 0..3 { [i].len(); }",
    ] {
        let source =
            format!("fn helper(x) {{ x }} fn on_start() {{ this.passes = 0; loop {{ this.passes += 1; {work} }} }}");
        let plain = passes_before_the_limit(Mode::Plain, &source);
        let fast = passes_before_the_limit(Mode::Fast, &source);
        assert!((fast / plain - 1.0).abs() < 0.1, "{plain} and {fast} passes of {work}");
    }
}

fn passes_before_the_limit(mode: Mode, source: &str) -> f32 {
    let mut game = Game::with(&[("a", source)], |settings, _| {
        settings.mode = mode;
        settings.limits.operations = 20_000;
    });
    let a = game.add("a", &["a"]);
    game.run(1).field(a, "a", "passes").to().unwrap()
}
