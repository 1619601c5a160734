//! What generated scripts are made of.
//!
//! In a template, `$I` stands for an expression of type `I`, `@I` for a place that holds one, `#;` for a statement and
//! `$!` for a call into Rhai's library. The types are `I`nteger, `F`loat, `B`ool, `V`ector, `S`tring, `L`ist, `M`ap,
//! `E`ntity, `C`haracter, b`Y`tes, `G`rid (a list of lists), `R`ange, `Q` (an inclusive range), `P` (a function of one
//! integer), `O` (a function of two) and `?` (any).

/// Templates by type.
pub type Table = &'static [(char, &'static [&'static str])];

/// The file `tools`.
pub const MODULE: &str = "
    const SCALE = 1.5;
    const ROWS = [[1, 2], [3, 4, 5]];
    const NAME = `tools`;
    fn scaled(x) { x * global::SCALE + bias() }
    private fn bias() { 1 }
    fn guarded(x) { try { return 10 / x; } catch { return -1; } }
    fn rows() { global::ROWS }
    fn apply(p, x) { p.call(x) }";

/// What every script has besides its generated functions.
pub const PRELUDE: &str = "
    import \"tools\" as tools;
    const COUNT = 4; const UP = vec3(0, 1, 0); const TABLE = [3, 1, 2]; const WORD = `ban`; const BYTES = blob(6, 1);
    const GRID = [TABLE, [COUNT, 0]]; const STATS = #{ n: COUNT, v: UP, list: TABLE };
    const PLUS_COUNT = |x| x + COUNT; const STEPS = [adder(2), #{ p: Fn(`sum`).curry(COUNT) }];
    fn fields() {
        #{ i: 1, f: 0.5, b: false, v: vec3(0, 1, 1), s: `n`, l: [8, 9], anything: (), y: blob(8), g: [[1, 2], [3, 4]],
           m: #{ n: 3, v: vec3(2, 2, 2), list: [5, 6] } }
    }
    fn on_start() { game.i = 0; game.l = [1, 2]; let e = find(`other`); e[`Health`] = #{ points: 9 }; }
    fn twice(x) { x += x; x }
    fn sum(a) { a + 1 }
    fn sum(a, b) { a + b }
    fn items() { this.l }
    fn bump(by) { this.i = (this.i + by) % 50; if by > 5 { return by; } this.i }
    fn table(is_own) { if is_own { global::TABLE } else { tools::ROWS[1] } }
    fn count() { return global::COUNT; }
    fn adder(n) { |x| x + n }
    fn tally(list) { let n = 0; list.for_each(|| n += this); n }
    fn attempt(p, x) { try { return p.call(x); } catch (error) { print(error); return 0; } }
    fn total() { let n = 0; for x in this { n += x; } n }
    fn grow(x) { this.push(x); this.len() }
    fn first() { this[0] }
    fn hurt(by) { this.n -= by; this.n }
    fn mark() { this.marked = this.len(); this.marked }
    fn double() { this += this; }
    fn itself() { this }";

/// The variables with which each generated function starts.
pub const LOCALS: &str = "
    let i = 2; let f = 0.75; let b = true; let v = vec3(1, 0, 2); let s = `a`; let l = [1, 2, 3]; let m = this.m;
    let e = find(`other`); let c = 'a'; let y = blob(5, 2); let g = [l, [7, 8]]; let r = 0..2; let q = 1..=2;
    let p = |x| x + 1; let o = Fn(`sum`); const K = 3; const KL = [2, 9]; const KM = m;
";

#[rustfmt::skip]
pub const EXPRESSIONS: Table = &[
    ('I', &[
        "($I + $I)", "($I - $I)", "($I * $I % 97)", "($I / 3)", "($I % ($I | 1))", "($I & $I)", "(-$I)", "abs($I)",
        "min($I, $I)", "$L.len()", "$L.len", "$S.len()", "len($L)", "$L[$I % 2]", "$L[-1]", "$M.n", "tick()", "sign($F)",
        "random_int(0, 5)", "twice($I)", "this.bump($I)", "tools::guarded($I)", "$L.index_of($I)", "$E.children.len()",
        "(if $B { $I } else { $I })", "(switch $I { 0 => $I, 1 | 2 if $B => $I, 3..9 => $I, _ => $I })",
        "{ #; $I }", "(find(`nobody`)?.name ?? $I)", "$L.map(|x| x + 1)[0]", "this.items().len()", "this.items()[$I % 2]",
        "(for k in $L { if k > $I { break k; } } ?? 0)", "global::TABLE[$I % 3]",
        "count()", "(() ?? global::COUNT)", "$G[$I % 2][0]", "$P.call($I)", "$O.call($I, $I)", "tools::apply($P, $I)",
        "attempt($P, $?)", "tally($L)", "$L.total()", "@L.grow($I)", "$L.first()", "@M.hurt($I)", "$M.mark()", "$I.itself()",
        "$L.reduce($O, 0)", "$Y[$I % 4]", "#{ n: $I, get: |x| x + this.n }.get($I)", "$M.get(`n`)", "$C.to_int()",
    ]),
    ('F', &[
        "($F + $F)", "($F - $I)", "($I * $F)", "($F * $F)", "($F / 7)", "($F % 2.5)", "(-$F)", "sin($F)", "sqrt(abs($F))",
        "max($F, $I)", "clamp($F, -1, 1)", "lerp($F, $F, 0.25)", "$V.x", "$V.length()", "$V.dot($V)", "$E.position.y",
        "$I.to_float()", "random()", "twice($F)", "tools::scaled($F)", "(if $B { $F } else { $F })", "$M.v.z",
        "this.input.value(`Jump`)", "(abs($F) POWER 0.5)", "$Y.parse_le_float(0, 4)",
    ]),
    ('B', &[
        "($F < $F)", "($F >= $I)", "($F == $F)", "($I <= $I)", "($I != $I)", "($B && $B)", "($B || $B)", "(!$B)",
        "($S == $S)", "($V != $V)", "($E == ())", "($E == $E)", "$E.alive", "($I in $L)", "($I in 0..=$I)", "($S in $M)",
        "$L.is_empty()", "($B == $B)", "$I.is_odd", "$S.contains(`a`)", "($L == $L)", "($M != $M)", "($Y == $Y)",
        "$L.some(|x| x > 2)", "($I in $R)", "($C < $C)",
    ]),
    ('V', &[
        "vec3($F, $I, $F)", "($V + $V)", "($V * $F)", "($I * $V)", "(-$V)", "$V.normalized()", "$V.cross($V)",
        "$E.world_position", "(rotation_y($F) * $V)", "$V.lerp($V, $F)", "twice($V)", "$M[`v`]",
    ]),
    ('S', &["`${$I}:${$F}`", "`${$V}`", "($S + `b`)", "(`n` + $I)", "$E.name", "$S.to_upper()", "type_of($?)", "$B.to_string()",
        "`${$P}`", "$P.name", "$?.to_debug()", "$M.to_json()", "($S + $C)"]),
    ('L', &["[$I, $I]", "[$I, 1, $I]", "($L + [$I])", "this.items()", "$M.list", "table($B)", "($L + $L)", "$G[$I % 2]",
        "$L.map($P)", "$L.itself()", "(if $B { $L } else { $L })", "{ let l = $L; #; l }", "(loop { break $L; })", "$G.first()"]),
    ('G', &["[$L, $L]", "($G + [$L])", "tools::rows()", "$L.map(|x| global::TABLE)", "$G.itself()"]),
    ('C', &["($S + `z`)[0]"]),
    ('Y', &["blob(4 + $I % 4, $I)", "($Y + $Y)", "($S + `four`).to_blob()"]),
    ('R', &["($I..$I)"]),
    ('Q', &["($I..=$I)"]),
    ('P', &["adder($I)", "$O.curry($I)", "[$P][0]", "(if $B { $P } else { $P })"]),
    ('O', &["[$O][0]"]),
    ('M', &["#{ n: $I, v: $V, list: $L }", "($M + #{ n: $I })", "$M.itself()"]),
    ('E', &["find(`other`)", "this.entity.children[0]", "find(`other`).parent"]),
    ('?', &["$I", "$F", "$B", "$V", "$S", "$L", "$M", "$E", "()", "(1..3)", "Fn(`twice`)",
        "$C", "$Y", "$G", "$P", "$!", "$!", "$!", "game", "(0.0 / 0.0)", "(-(0.0 / 0.0))", "[$F, 0.0 / 0.0, $F]", "[$S, $S]"]),
];

#[rustfmt::skip]
pub const LITERALS: Table = &[
    ('I', &["0", "1", "2", "7", "(-3)", "global::COUNT", "global::STATS.n", "K"]),
    ('F', &["0.0", "0.5", "(-1.25)", "3.1", "dt", "tools::SCALE"]),
    ('B', &["true", "false"]),
    ('V', &["vec3(1, 2, 3)", "global::UP"]),
    ('S', &["\"n\"", "\"a\"", "\"\"", "\"1.5\"", "global::WORD", "tools::NAME"]),
    ('L', &["[4, 5, 6]", "global::TABLE", "global::GRID[0]", "global::STATS.list", "KL"]),
    ('G', &["[[1, 2], [3, 4]]", "global::GRID", "tools::ROWS"]),
    ('C', &["'n'", "'é'"]),
    ('Y', &["blob(4, 255)", "global::BYTES"]),
    ('R', &["(1..3)"]),
    ('Q', &["(0..=3)"]),
    ('P', &["(|x| x * 2)", "(|x| x > 1)", "(|x| global::COUNT)", "Fn(`twice`)", "twice", "sum", "Fn(`abs`)", "global::PLUS_COUNT",
        "global::STEPS[0]", "global::STEPS[1].p"]),
    ('O', &["(|a, b| a - b)", "(|a, b| random_int(-1, 1))", "sum", "Fn(`max`)"]),
    ('M', &["#{ n: 1, v: vec3(0, 1, 0), list: [1, 2] }", "global::STATS", "KM"]),
    ('E', &["this.entity"]),
    ('?', &["()"]),
];

#[rustfmt::skip]
pub const PLACES: Table = &[
    ('I', &["i", "this.i", "l[0]", "this.l[-1]", "m.n", "this.m[`n`]", "this.m.list[1]", "game.i", "game.l[0]", "e[`Health`].points",
        "l[-1]", "g[0][1]", "this.g[-1][0]", "y[1]"]),
    ('F', &["f", "this.f", "v.x", "this.v.y", "m.v.z", "this.entity.position.x", "e.parent.scale.y", "e.rotation.yaw"]),
    ('B', &["b", "this.b"]),
    ('V', &["v", "this.v", "this.m.v", "e.position", "this.entity.world_position"]),
    ('S', &["s", "this.s", "e.tag"]),
    ('L', &["l", "this.l", "m.list", "this.m.list", "game.l", "g[0]", "g[-1]", "this.g[1]"]),
    ('G', &["g", "this.g"]),
    ('C', &["c"]),
    ('Y', &["y", "this.y"]),
    ('R', &["r"]),
    ('Q', &["q"]),
    ('P', &["p"]),
    ('O', &["o"]),
    ('M', &["m", "this.m"]),
    ('E', &["e"]),
    ('?', &["this.anything", "m.extra"]),
];

#[rustfmt::skip]
pub const SIMPLE: &[&str] = &[
    "@I = $I", "@I += $I", "@I %= 5", "@F = $F", "@F -= $F", "@F *= 0.5", "@F += $I", "@B = $B", "@B &= $B", "@V = $V",
    "@V += $V", "@V /= 2", "@S = $S", "@S += `x`", "@L = $L", "@L.push($I)", "@L += $I", "@L.reverse()", "push(l, $I)",
    "@L.insert(1, $I)", "if l.len() > 2 { l.pop(); }", "@M = $M", "@? = $?", "let i = $I", "let v = $V", "let l = $L",
    "print($?)", "$E.send($S, $L)", "this.bump($I)", "$?",
    "@G = $G", "@G += [$L]", "@G.push($L)", "@G.pad(3, $L)", "@L.pad(4, $I)", "@L += $L", "@L.append($L)", "@L.set(0, $I)",
    "@M.set(`n`, $I)", "@M += $M", "@M.mixin($M)", "@P = $P", "@O = $O", "@Y = $Y", "@L.sort($O)", "@L.grow($I)", "@I.double()",
    "@L.double()", "@M.hurt($I)", "@L.for_each(|| this += global::COUNT)", "@Y.write_le(0, 4, -(0.0 / 0.0))", "const K = $I",
    "const KL = $L", "print($!)", "print($!)", "print($!)", "print($!)", "$!", "$!",
];

#[rustfmt::skip]
pub const COMPOUND: &[&str] = &[
    "if $B { #; #; }", "if $B { #; } else if $B { #; } else { #; }", "for i in 0..$I % 4 { #; #; }",
    "for (f, i) in [$F, $F] { #; if $B { continue; } #; }", "for i in range(6, 0, -3) { #; }",
    "{ let n = 0; while n < 3 && $B { n += 1; #; } }", "{ let n = 0; loop { n += 1; if n > 2 || $B { break; } #; } }",
    "{ let n = 0; do { n += 1; #; } until n == 2; }", "switch $S { \"a\" => { #; } \"n\" if $B => { #; } }",
    "if $B && $B && $B { return $I; }", "{ let f = $F; #; }",
];

/// Statements that keep a function from being lowered. What it calls, and what calls it, may still be.
#[rustfmt::skip]
pub const INTERPRETED: &[&str] = &[
    "try { #; #; } catch (error) { print(error); }", "try { #; throw $?; } catch (error) { m.extra = error; #; }",
    "p = |x| x + i", "{ let change = || { i += 1; l.push(i); }; change.call(); #; change.call(); }", "call($P, $I)",
    "$L.for_each(|| s += this)",
];
