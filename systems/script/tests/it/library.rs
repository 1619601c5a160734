//! The standard library, and functions that a game adds to it.

use glam::{Vec2, Vec3};
use hecs::Entity;
use tickstone_script::{IntoVal, Val, call_hook};
use tickstone_sim::{Command, Sim};

use crate::support::{Game, Health, MODES, value_of};

const PATROL: &str = "
    fn fields() { #{ speed: 2.0 } }
    fn on_update(dt) {
        let x = this.entity.position.x + this.speed * dt;
        if x > 100.0 { this.speed = -2.0; } else if x < 0.0 { this.speed = 2.0; }
        this.entity.position.x = x;
    }";

#[test]
fn the_patrol_walks_two_metres_in_a_second() {
    for mode in MODES {
        let mut game = Game::in_mode(mode, &[("patrol", PATROL)]);
        let guard = game.add("guard", &["patrol"]);
        let mut expected = 0.0;
        for _ in 0..60 {
            expected += 2.0 * game.time.dt;
        }
        assert_eq!(game.run(60).transform(guard).position, Vec3::X * expected);
    }
}

#[test]
fn the_library_gives_what_arithmetic_says() {
    for (body, expected) in [
        ("sqrt(4)", "2.0"),
        (
            "[min(1, 2), max(1, 2.5), clamp(7, 0, 5), abs(-3), 2 ** 3 ** 2, lerp(0, 10, 0.5)]",
            "[1, 2.5, 5, 3, 512, 5.0]",
        ),
        ("let v = vec3(1, 2, 3); v.x = 5; v *= 2; v -= vec3(0, 0, 6); -v / 2", "vec3(-5.0, -2.0, -0.0)"),
        (
            "[vec3(3, 0, 4).length(), vec3(1, 0, 0).cross(vec3(0, 1, 0)).z, vec2(1, 2).dot(vec2(3, 4))]",
            "[5.0, 1.0, 11.0]",
        ),
        ("(rotation_y(PI() / 2) * vec3(0, 0, -1)).distance(vec3(-1, 0, 0)) < 0.000001", "true"),
        (r##"color("#ff000000").lerp(hsv(2.0 / 3.0, 1, 1), 0.5)"##, "color(0.5, 0.0, 0.5, 0.5)"),
        ("this.entity.position.y += 5; this.entity.position", "vec3(0.0, 5.0, 0.0)"),
        ("let e = this.entity; e[`Health`] = #{ points: 3 }; e[`Health`].points -= 1; e.Health.points", "2"),
        (
            "this.entity.tag = `Hero`; [find_tagged(`Hero`) == [this.entity], find(`a`).tag, find(`b`)]",
            r#"[true, "Hero", ()]"#,
        ),
        (
            "this.entity.add_attachment(`TAG`, #{ tag: `Foe` }); this.entity.attachments.map(|row| row.type)",
            r#"["SCRIPT", "TAG"]"#,
        ),
        ("game.score = 1; game.score += 2; [game.score, game.get(`lives`, 9), `score` in game]", "[3, 9, true]"),
        (
            "let b = create_entity(`b`, vec3(1, 0, 0)); b.parent = this.entity; b.parent.position.x = 2;
             [this.entity.children[0].world_position.x, this.entity.find_child(`b`) == b]",
            "[3.0, true]",
        ),
    ] {
        assert_eq!(value_of(body), expected, "{body}");
    }
}

#[test]
fn a_constant_can_be_changed_once_it_is_copied() {
    let script = r#"
        import "tools" as tools;
        const FULL = 3;
        fn on_start() {
            let list = [];
            list.push(#{ health: global::FULL });
            list.insert(1, global::FULL);
            list[0].health -= 1;
            for step in [global::FULL] { step -= 1; list[1] -= step; }
            print([list, tools::less(global::FULL)]);
        }"#;
    for mode in MODES {
        let mut game = Game::in_mode(mode, &[("a", script), ("tools", "fn less(n) { n -= 3; n }")]);
        game.add("a", &["a"]);
        assert_eq!(game.run(1).printed(), [r#"[[#{"health": 2}, 1], 0]"#]);
    }
}

/// A sentinel in place of each function proves that no call is left to Rhai's own, which uses the platform's maths.
#[test]
fn no_function_or_power_reaches_the_platforms_maths() {
    const UNARY: [&str; 15] = [
        "sin(x)", "cos(x)", "tan(x)", "asin(x)", "acos(x)", "atan(x)", "sinh(x)", "cosh(x)", "tanh(x)", "asinh(x)",
        "acosh(x)", "atanh(x)", "exp(x)", "ln(x)", "log(x)",
    ];
    const BINARY: [&str; 3] = ["atan(x, y)", "hypot(x, y)", "log(x, y)"];
    let powers = ["x ** y", "x ** 2", "2 ** y", "0.5 ** 1.5", "{ let z = x; z **= y; z }", "tools::square(x)"];
    let calls = [&UNARY[..], &BINARY, &powers].concat();
    let script = format!(
        "import \"tools\" as tools; fn on_start() {{ let x = 0.5; let y = 1.5; this.all = [{}]; }}",
        calls.join(", ")
    );
    let importer = "import \"tools\" as tools; fn on_start() { this.all = [tools::square(0.5), tools::ROOT]; }";
    let scripts = [("a", &*script), ("b", importer), ("tools", "const ROOT = 2.0 ** 0.5; fn square(x) { x ** 2.0 }")];
    for mode in MODES {
        let mut game = Game::with(&scripts, |settings, api| {
            settings.mode = mode;
            for signature in UNARY.iter().chain(&BINARY) {
                let (name, _) = signature.split_once('(').unwrap();
                assert!(api.reference().contains(&format!("`{name}(")));
            }
            for signature in UNARY {
                api.function(signature, "", |_: f32| 777.0);
            }
            for signature in BINARY {
                api.function(signature, "", |_: f32, _: f32| 777.0);
            }
            api.function("**(x, y)", "", |_: f32, _: f32| 777.0);
        });
        let a = game.add("a", &["a", "b"]);
        game.run(1).printed();
        assert_eq!(game.field(a, "a", "all"), Val::list(vec![777.0; calls.len()]));
        assert_eq!(game.field(a, "b", "all"), Val::list([777.0; 2]));
    }
    assert_eq!(value_of("sin(1.0) + 1.1 ** 2.2"), format!("{:?}", libm::sinf(1.0) + libm::powf(1.1, 2.2)));
}

#[test]
fn a_script_counts_every_tap_between_ticks() {
    let script = r#"fn fields() { #{ taps: 0 } }
        fn on_update(dt) { if this.input.just_pressed("Jump") { this.taps += 1; } this.stick = this.input.vector("Move"); }"#;
    let mut game = Game::new(&[("a", script)]);
    let a = game.add("a", &["a"]);
    game.step(&[Command::input("Move", Vec2::Y)]);
    for _ in 0..100 {
        game.step(&[Command::input("Jump", Vec2::X), Command::input("Jump", Vec2::ZERO)]);
    }
    assert_eq!(game.field(a, "a", "taps"), Val::Int(100));
    assert_eq!(game.field(a, "a", "stick"), Val::Vec2(Vec2::Y));
}

#[test]
fn one_script_reads_and_writes_the_fields_of_another() {
    let thief = "fn on_start() { let bank = find(`bank`); this.loot = bank.vault.gold; bank[`vault`].gold = 0; }";
    let mut game = Game::new(&[("vault", "fn fields() { #{ gold: 9 } }"), ("thief", thief)]);
    let thief = game.add("thief", &["thief"]);
    let bank = game.add("bank", &["vault"]);
    game.run(1).printed();
    assert_eq!(game.field(thief, "thief", "loot"), Val::Int(9));
    assert_eq!(game.field(bank, "vault", "gold"), Val::Int(0));
}

#[test]
fn a_game_adds_functions_and_hooks_of_its_own() {
    let script = "fn on_hurt(points) { this.entity.heal(points / 2); }";
    let mut game = Game::with(&[("a", script)], |_, api| {
        api.hook("on_hurt(points)", "The entity lost health.");
        api.method("heal(points)", "Restores health.", |sim: &mut Sim, entity: Entity, points: i32| {
            sim.world.insert_one(entity, Health { points }).unwrap();
        });
    });
    let a = game.add("a", &["a"]);
    call_hook(game.run(1), a, "on_hurt", &[8.into_val()]);
    assert_eq!(game.get::<Health>(a).unwrap().points, 4);
}
