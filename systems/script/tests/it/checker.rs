//! What the checker finds without running a script.

use tickstone_data::Diagnostic;
use tickstone_script::{Checker, FilePath, LayerName};

use crate::support::{Game, assert_says};

fn check(source: &str) -> Vec<Diagnostic> {
    let mut game = Game::with(&[("a", source), ("tools", "const SIZE = 1; fn twice(x) { x * 2 }")], |_, api| {
        api.function("probe(layer)", "Looks at a layer.", |_: LayerName| ());
        api.function("play(file)", "Plays a file.", |_: FilePath| ());
    });
    game.files.insert("ding.wav", Vec::new());
    game.add("Gatehouse", &[]);
    let mut checker = Checker::default();
    checker.learn(&game, ["Default", "Enemies"]);
    let mut problems = checker.check_file(&game, "a.rhai");
    for file in checker.take_named_files() {
        if let Some(missing) = file.missing {
            problems.push(missing);
        }
    }
    problems
}

#[test]
fn each_mistake_is_found_with_a_suggestion() {
    for (body, problem, meant) in [
        ("randm();", "unknown function `randm`", "random"),
        ("this.hlper(1);", "unknown function `hlper`", "helper"),
        ("this.entity.destory();", "unknown function `destory`", "destroy"),
        ("if false { vec3(1, 2); }", "does not take 2 arguments", "vec3(x: float"),
        ("this.helper();", "does not take 0 arguments", "helper(x)"),
        ("helper(1);", "called without one", "this.helper(x)"),
        ("tools::twise(1);", "unknown function `tools::twise`", "twice"),
        ("tools::SIZ;", "unknown constant", "SIZE"),
        ("LIMIT;", "unknown variable", "global::LIMIT"),
        ("let count = 1; cuont;", "unknown variable", "count"),
        ("this.sped + 1;", "`this.sped` is read", "speed"),
        ("this.sped += 1;", "`this.sped` is read", "speed"),
        ("this.position.x = 1;", "`this.position` is read", "this.entity.position"),
        ("this.entity.positon.x = 1;", "no property", "position"),
        ("this.entity[\"Helth\"].points;", "no property", "Health"),
        ("this.input.pressed(\"Jmup\");", "unknown input action", "Jump"),
        ("probe(\"Enemys\");", "unknown collision layer", "Enemies"),
        ("play(\"dign.wav\");", "cannot find the file", "ding.wav"),
        ("find(\"Gatehose\");", "no entity has", "Gatehouse"),
        ("this.entity.attach(\"tols\");", "cannot find the script", "tools"),
        ("after(1, \"helpr\", 1);", "unknown function", "helper"),
    ] {
        let found = check(&format!(
            "import \"tools\" as tools; const LIMIT = 1; fn fields() {{ #{{ speed: 1 }} }} fn helper(x) {{ this.speed }}
             fn on_start() {{ {body} }}"
        ));
        assert_eq!(found.len(), 1, "{body}: {found:?}");
        assert_says(&found[0], &[problem, "a.rhai:2:", &format!("did you mean \"{meant}")]);
    }
}

#[test]
fn a_hook_that_will_never_be_called_is_found() {
    for (header, meant) in [
        ("on_updat(dt)", "on_update"),
        ("onUpdate(dt)", "on_update"),
        ("update(dt)", "on_update"),
        ("on_update()", "on_update(dt)"),
        ("on_trigger_enter(a, b)", "on_trigger_enter(other)"),
        ("feilds()", "fields"),
    ] {
        let found = check(&format!("fn on_start() {{}}\nfn {header} {{}}"));
        assert_eq!(found.len(), 1, "{header}: {found:?}");
        assert_says(&found[0], &["a.rhai:2:4", &format!("did you mean \"{meant}\"")]);
    }
}

#[test]
fn correct_rhai_has_no_findings() {
    let source = r#"
        import "tools" as tools;
        const NAMES = ["a", "b"];
        fn on_start() {
            this.seen = #{ count: 0, bump: || this.count += 1 };
            this.seen.bump();
            let offset = tools::twice(tools::SIZE);
            let sizes = global::NAMES.map(|name| name.len() + offset).filter(is_big);
            sizes.sort(|a, b| b - a);
            for (size, index) in sizes { print(`${index}: ${size.to_string()}`); }
            try { throw "x"; } catch (error) { debug(error); }
            if "later" in this { print(this.later); }
            #{ width: 2 }.area();
            every(1, Fn("on_timer"));
            this.input.vector("Player/Move").normalized();
            find("Created later")?.destroy();
            switch type_of(offset) { "i64" if offset > 0 => game.total = offset, _ => () }
        }
        fn is_big(size) { size > 1 }
        fn area() { this.width * this.width }
        fn on_timer() {}
        fn on_message(message, source, payload) {}"#;
    assert_eq!(check(source), []);
}
