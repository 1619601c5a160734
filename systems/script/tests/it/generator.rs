//! Generates random scripts. Most of each is well typed, so that it runs far; now and then a part has the wrong type.

use tickstone_sim::Rng;

pub const MODULE: &str = "
    const SCALE = 1.5;
    fn scaled(x) { x * global::SCALE + bias() }
    private fn bias() { 1 }
    fn guarded(x) { try { return 10 / x; } catch { return -1; } }";

/// Templates for each type. `$I` stands for an integer, `$F` a float, and so on; `@I` is a place that holds one,
/// and `#;` is a statement.
#[rustfmt::skip]
const EXPRESSIONS: [(char, &[&str]); 9] = [
    ('I', &[
        "($I + $I)", "($I - $I)", "($I * $I % 97)", "($I / 3)", "($I % ($I | 1))", "($I & $I)", "(-$I)", "abs($I)",
        "min($I, $I)", "$L.len()", "$L.len", "$S.len()", "len($L)", "$L[$I % 2]", "$L[-1]", "$M.n", "tick()", "sign($F)",
        "random_int(0, 5)", "twice($I)", "this.bump($I)", "tools::guarded($I)", "$L.index_of($I)", "$E.children.len()",
        "(if $B { $I } else { $I })", "(switch $I { 0 => $I, 1 | 2 if $B => $I, 3..9 => $I, _ => $I })",
        "{ #; $I }", "(find(`nobody`)?.name ?? $I)", "$L.map(|x| x + 1)[0]", "this.items().len()", "this.items()[$I % 2]",
        "(for k in $L { if k > $I { break k; } } ?? 0)", "global::TABLE[$I % 3]",
    ]),
    ('F', &[
        "($F + $F)", "($F - $I)", "($I * $F)", "($F * $F)", "($F / 7)", "($F % 2.5)", "(-$F)", "sin($F)", "sqrt(abs($F))",
        "max($F, $I)", "clamp($F, -1, 1)", "lerp($F, $F, 0.25)", "$V.x", "$V.length()", "$V.dot($V)", "$E.position.y",
        "$I.to_float()", "random()", "twice($F)", "tools::scaled($F)", "(if $B { $F } else { $F })", "$M.v.z",
        "this.input.value(`Jump`)", "(abs($F) POWER 0.5)",
    ]),
    ('B', &[
        "($F < $F)", "($F >= $I)", "($F == $F)", "($I <= $I)", "($I != $I)", "($B && $B)", "($B || $B)", "(!$B)",
        "($S == $S)", "($V != $V)", "($E == ())", "($E == $E)", "$E.alive", "($I in $L)", "($I in 0..=$I)", "($S in $M)",
        "$L.is_empty()", "($B == $B)", "$I.is_odd", "$S.contains(`a`)",
    ]),
    ('V', &[
        "vec3($F, $I, $F)", "($V + $V)", "($V * $F)", "($I * $V)", "(-$V)", "$V.normalized()", "$V.cross($V)",
        "$E.world_position", "(rotation_y($F) * $V)", "$V.lerp($V, $F)", "twice($V)", "$M[`v`]",
    ]),
    ('S', &["`${$I}:${$F}`", "`${$V}`", "($S + `b`)", "(`n` + $I)", "$E.name", "$S.to_upper()", "type_of($?)", "$B.to_string()"]),
    ('L', &["[$I, $I]", "[$I, 1, $I]", "($L + [$I])", "this.items()", "$M.list"]),
    ('M', &["#{ n: $I, v: $V, list: $L }"]),
    ('E', &["find(`other`)", "this.entity.children[0]", "find(`other`).parent"]),
    ('?', &["$I", "$F", "$B", "$V", "$S", "$L", "$M", "$E", "()", "(1..3)", "Fn(`twice`)"]),
];

#[rustfmt::skip]
const LITERALS: [(char, &[&str]); 9] = [
    ('I', &["0", "1", "2", "7", "(-3)", "global::COUNT"]),
    ('F', &["0.0", "0.5", "(-1.25)", "3.1", "dt", "tools::SCALE"]),
    ('B', &["true", "false"]),
    ('V', &["vec3(1, 2, 3)", "global::UP"]),
    ('S', &["\"n\"", "\"a\"", "\"\""]),
    ('L', &["[4, 5, 6]", "global::TABLE"]),
    ('M', &["#{ n: 1, v: vec3(0, 1, 0), list: [1, 2] }"]),
    ('E', &["this.entity"]),
    ('?', &["()"]),
];

#[rustfmt::skip]
const PLACES: [(char, &[&str]); 9] = [
    ('I', &["i", "this.i", "l[0]", "this.l[-1]", "m.n", "this.m[`n`]", "this.m.list[1]", "game.i", "game.l[0]", "e[`Health`].points"]),
    ('F', &["f", "this.f", "v.x", "this.v.y", "m.v.z", "this.entity.position.x", "e.parent.scale.y", "e.rotation.yaw"]),
    ('B', &["b", "this.b"]),
    ('V', &["v", "this.v", "this.m.v", "e.position", "this.entity.world_position"]),
    ('S', &["s", "this.s", "e.tag"]),
    ('L', &["l", "this.l", "m.list", "this.m.list", "game.l"]),
    ('M', &["m", "this.m"]),
    ('E', &["e"]),
    ('?', &["this.anything", "m.extra"]),
];

#[rustfmt::skip]
const SIMPLE: &[&str] = &[
    "@I = $I", "@I += $I", "@I %= 5", "@F = $F", "@F -= $F", "@F *= 0.5", "@F += $I", "@B = $B", "@B &= $B", "@V = $V",
    "@V += $V", "@V /= 2", "@S = $S", "@S += `x`", "@L = $L", "@L.push($I)", "@L += $I", "@L.reverse()", "push(l, $I)",
    "@L.insert(1, $I)", "if l.len() > 2 { l.pop(); }", "@M = $M", "@? = $?", "let i = $I", "let v = $V", "let l = $L",
    "print($?)", "$E.send($S, $L)", "this.bump($I)", "$?",
];

#[rustfmt::skip]
const COMPOUND: &[&str] = &[
    "if $B { #; #; }", "if $B { #; } else if $B { #; } else { #; }", "for i in 0..$I % 4 { #; #; }",
    "for (f, i) in [$F, $F] { #; if $B { continue; } #; }", "for i in range(6, 0, -3) { #; }",
    "{ let n = 0; while n < 3 && $B { n += 1; #; } }", "{ let n = 0; loop { n += 1; if n > 2 || $B { break; } #; } }",
    "{ let n = 0; do { n += 1; #; } until n == 2; }", "switch $S { \"a\" => { #; } \"n\" if $B => { #; } }",
    "if $B && $B && $B { return $I; }", "{ let f = $F; #; }",
];

struct Generator {
    rng: Rng,
    /// The chance that a part has a random type, and not the one asked for.
    wrong_type_chance: f32,
}

pub fn program(mut rng: Rng) -> String {
    let wrong_type_chance = *rng.pick(&[0.0, 0.01, 0.03, 0.1]).unwrap();
    let power = if rng.chance(0.3) { "**" } else { "*" };
    let mut generator = Generator { rng, wrong_type_chance };
    let mut statements = |count| generator.expand(&vec!["#;"; count].join("\n"), 3);
    let locals = "let i = 2; let f = 0.75; let b = true; let v = vec3(1, 0, 2); let s = `a`; let l = [1, 2, 3];
                  let m = this.m; let e = find(`other`);";
    format!(
        "import \"tools\" as tools;
        const COUNT = 4; const UP = vec3(0, 1, 0); const TABLE = [3, 1, 2];
        fn fields() {{ #{{ i: 1, f: 0.5, b: false, v: vec3(0, 1, 1), s: `n`, l: [8, 9], anything: (),
                           m: #{{ n: 3, v: vec3(2, 2, 2), list: [5, 6] }} }} }}
        fn on_start() {{ game.i = 0; game.l = [1, 2]; let e = find(`other`); e[`Health`] = #{{ points: 9 }}; }}
        fn twice(x) {{ x += x; x }}
        fn items() {{ this.l }}
        fn bump(by) {{ this.i = (this.i + by) % 50; if by > 5 {{ return by; }} this.i }}
        fn step(dt) {{ {locals}\n{}\n[i, f, b, v, s, l, m.n] }}
        fn on_update(dt) {{ {locals}\n{}\nprint(this.step(dt)); print([i, f, b, v, s, l, m]); }}",
        statements(3),
        statements(6),
    )
    .replace("POWER", power)
}

impl Generator {
    fn pick(&mut self, table: &[(char, &[&'static str])], kind: char) -> &'static str {
        let (_, templates) = table.iter().find(|(row_kind, _)| *row_kind == kind).unwrap();
        self.rng.pick(templates).unwrap()
    }

    fn expand(&mut self, template: &str, depth: u32) -> String {
        let mut text = String::new();
        let mut rest = template.chars().peekable();
        while let Some(c) = rest.next() {
            // `${` is Rhai's own interpolation, and stays as it is.
            let kind = rest.next_if(|next| matches!(c, '$' | '@') && *next != '{');
            match (c, kind) {
                ('$', Some(kind)) => text += &self.expression(kind, depth),
                ('@', Some(kind)) => text += self.pick(&PLACES, kind),
                ('#', _) if rest.peek() == Some(&';') => {
                    let table = if depth > 1 && self.rng.chance(0.35) { COMPOUND } else { SIMPLE };
                    let template = self.rng.pick(table).unwrap();
                    text += &self.expand(template, depth.saturating_sub(1));
                }
                _ => text.push(c),
            }
        }
        text
    }

    fn expression(&mut self, kind: char, depth: u32) -> String {
        // In brackets, the parser lets a value of the wrong type through.
        if self.rng.chance(self.wrong_type_chance) {
            return format!("[{}][0]", self.expression('?', depth));
        }
        if depth == 0 || self.rng.chance(0.25) {
            let table = if self.rng.chance(0.3) { &LITERALS } else { &PLACES };
            // `m.extra` may not exist, so it is only ever assigned to.
            return self.pick(table, kind).replace("m.extra", "()");
        }
        let template = self.pick(&EXPRESSIONS, kind);
        format!("({})", self.expand(template, depth - 1))
    }
}
