//! A save outlives a patch to the game's GUI files and scripts.

use serde_json::{Value as Json, json};
use tickstone::prelude::*;
use tickstone::ui::{Control, Guis};

use crate::support::{Project, assert_says, entity};

const LEVEL: &str = r#"{"version": 5, "entities": [{"id": "a", "name": "A", "components": [
    {"type": "GUI", "file": "hud.gui.json"}, {"type": "SCRIPT", "script": "rules"}]}]}"#;

fn project(controls: &Json, rules: &str) -> Project {
    let gui = json!({"controls": controls}).to_string();
    Project::new().with("main.scene.json", LEVEL).with("hud.gui.json", gui).with("rules.rhai", rules)
}

/// Plays two ticks, and writes `game.save`.
fn save(project: &Project) -> Session {
    let mut session = project.start_session();
    session.run(2).unwrap();
    session.save(project.path("game.save")).unwrap();
    session
}

fn load(project: &Project) -> Session {
    Session::start(&Game::new(), &Launch::default().with_save(project.path("game.save"))).unwrap()
}

/// The GUI after `on_start` has changed the first controls, and a save of that is loaded with the second.
fn patched(before: &Json, on_start: &str, after: &Json) -> Session {
    let project = project(before, &format!("fn on_start() {{ {on_start} }}"));
    let hash = save(&project).sim().hash();
    assert_eq!(load(&project).sim().hash(), hash, "it is not patched yet");
    project.write("hud.gui.json", json!({"controls": after}).to_string());
    let mut session = load(&project);
    assert_eq!(session.take_output(), []);
    session
}

/// `a(b c) "text"`: each control by its name, or else by its text.
fn outline(session: &Session) -> String {
    fn inside(parent: &Control) -> String {
        let mut parts = Vec::new();
        for child in &parent.children {
            let label = if child.name.is_empty() { format!("{:?}", child.text) } else { child.name.clone() };
            parts.push(if child.children.is_empty() { label } else { format!("{label}({})", inside(child)) });
        }
        parts.join(" ")
    }
    inside(&session.sim().first::<Guis>().unwrap().1.0[0].root)
}

#[test]
fn a_patched_control_has_the_files_fields_under_those_that_the_game_changed() {
    let before = json!([{"type": "text", "name": "Hp", "text": "0", "fontSize": 10}, {"name": "Menu"},
        {"type": "slider", "name": "Zoom", "max": 10}, {"type": "text", "name": "Title", "text": "Old"}]);
    let after = json!([{"type": "text", "name": "Hp", "text": "?", "fontSize": 30}, {"name": "Menu", "gap": 4},
        {"type": "slider", "name": "Zoom", "max": 5}, {"type": "text", "name": "Title", "text": "New"}]);
    let changes = r#"control("Hp").set_text(7); control("Menu").hide(); control("Zoom").set_value(8);"#;
    let session = patched(&before, changes, &after);
    let [hp, menu, zoom, title] = ["Hp", "Menu", "Zoom", "Title"].map(|name| session.sim().control(name).unwrap());
    assert_eq!((&*hp.text, hp.font_size), ("7", Some(30.0)));
    assert_eq!((menu.visible, menu.gap), (false, 4.0));
    assert_eq!((zoom.value, zoom.max), (5.0, 5.0));
    assert_eq!(title.text, "New");
}

#[test]
fn controls_that_either_side_added_removed_or_moved_end_where_that_side_put_them() {
    let named = |name: &str, children: Json| json!({"name": name, "children": children});
    let [a, b, c] = ["a", "b", "c"].map(|name| named(name, json!([])));
    let text = |text: &str| json!({"type": "text", "text": text});
    let list = |children: Json| named("list", children);
    let add = r#"control("list").add(#{ name: "x" }); control("list").add(#{ type: "text", text: "mine" });"#;
    let cases = [
        (json!([a]), "", json!([b, a, c]), "b a c"),
        (json!([a, b]), r#"control("a").remove();"#, json!([c, b, a]), "c b"),
        (json!([a, b]), r#"control("a").hide();"#, json!([b]), "b"),
        (json!([list(json!([a]))]), add, json!([list(json!([a, b]))]), r#"list(a b x "mine")"#),
        (json!([list(json!([]))]), add, json!([{"children": [a, list(json!([]))]}]), r#"""(a list(x "mine"))"#),
        (json!([list(json!([]))]), add, json!([named("x", json!([a])), list(json!([]))]), r#"x(a) list("mine")"#),
        (json!([list(json!([])), a]), add, json!([a]), "a"),
        (
            json!([list(json!([text("A"), text("B")]))]),
            add,
            json!([list(json!([text("B"), text("C")]))]),
            r#"list("B" "C" x "mine")"#,
        ),
        (
            json!([list(json!([text("A")]))]),
            r#"control("list").set("children", []);"#,
            json!([list(json!([text("B"), text("A")]))]),
            r#"list("B")"#,
        ),
        (json!([a, b]), r#"control("a").remove(); gui("hud").add(#{ name: "a" });"#, json!([a, b, c]), "b c a"),
        (json!([a, b]), r#"control("a").remove(); control("b").add(#{ name: "a" });"#, json!([c, a, b]), "c b(a)"),
        (
            json!([{"children": [a]}, {"children": [b]}]),
            r#"control("a").remove();"#,
            json!([{"children": [b, c]}]),
            r#"""(b c)"#,
        ),
    ];
    for (before, changes, after, expected) in cases {
        assert_eq!(outline(&patched(&before, changes, &after)), expected, "{before} {changes} {after}");
    }
}

#[test]
fn a_new_script_meets_the_new_gui_and_what_follows_replays_and_saves_again() {
    let hp = json!({"type": "text", "name": "Hp"});
    let project = project(&json!([hp]), r#"fn on_update(dt) { control("Hp").set_text(1); }"#);
    project.dump("run main.scene.json --ticks 5 --save game.save");
    project.write("hud.gui.json", json!({"controls": [hp, {"type": "text", "name": "Mana"}]}).to_string());
    project.write("rules.rhai", r#"fn on_update(dt) { control("Mana").set_text(2); }"#);
    let played = project.dump("run --load game.save --ticks 5 --record r.replay --save game.save");
    assert_eq!(project.dump("replay r.replay"), played);

    let session = load(&project);
    assert_eq!(["Hp", "Mana"].map(|name| session.sim().control(name).unwrap().text), ["1", "2"]);
}

#[test]
fn a_gui_whose_file_is_broken_stays_as_it_was_saved() {
    let project = project(&json!([{"name": "a"}]), "");
    let hash = save(&project).sim().hash();
    project.write("hud.gui.json", "{");
    let mut session = load(&project);
    assert_eq!(session.sim().hash(), hash);
    assert_says(format!("{:?}", session.take_output()), &["warning", "hud.gui.json", "stays as it was saved"]);
}

const HEARTS: &str = "fn fields() { #{ hearts: 1, name: \"Åsa\" } }  fn on_start() { this.hearts = 3; }";
const HEALTH: &str = r#"const SAVE_VERSION = 1;
    fn fields() { #{ health: 100, name: "", armour: 5 } }
    fn on_migrate(version, old) { print(`from ${version}`); this.health = old.hearts * 20; }
    fn on_update(dt) { this.health += 1; }"#;

#[test]
fn a_script_migrates_its_saved_fields_once_before_it_runs() {
    let project = project(&json!([]), HEARTS);
    save(&project);
    project.write("rules.rhai", HEALTH);
    project.run("check main.scene.json").succeeds();
    project.run("verify --load game.save --ticks 25").succeeds();

    // A save that is made before the first tick still has the old fields, and knows it.
    project.dump("run --load game.save --ticks 0 --save game.save");
    let first = project.run("run --headless --load game.save --ticks 2 --save game.save --record r.replay");
    assert_eq!(first.succeeds().stdout, "from 0\n");
    project.run("replay r.replay --headless").succeeds();

    let end = project.dump("run --load game.save --ticks 1");
    assert_eq!(entity(&end, "a")["scripts"]["rules"], json!({"health": 3 * 20 + 3, "name": "Åsa", "armour": 5}));
    assert_eq!(project.run("run main.scene.json --headless --ticks 1").succeeds().stdout, "");

    project.write("rules.rhai", HEARTS);
    project.run("run --headless --load game.save --ticks 1").succeeds().says(&["newer version", "rules.rhai"]);
}

#[test]
fn fields_that_instances_share_are_migrated_once_after_a_load_or_a_reload() {
    let row = r#"{"type": "SCRIPT", "script": "rules", "context": "script"}"#;
    let entities = ["a", "b"].map(|id| format!(r#"{{"id": "{id}", "name": "{id}", "components": [{row}]}}"#));
    let level = format!(r#"{{"version": 5, "entities": [{}]}}"#, entities.join(","));
    let project = Project::new().with("main.scene.json", level).with("rules.rhai", "fn fields() { #{ gold: 3 } }");
    let mut reloaded = save(&project);

    let new = "const SAVE_VERSION = 4; fn fields() { #{ gold: 0 } }
        fn on_migrate(version, old) { this.gold *= 10; print(this.gold); }";
    project.write("rules.rhai", new);
    reloaded.queue(reloaded.sim().script_source_command("rules.rhai", new));
    for mut session in [load(&project), reloaded] {
        session.run(3).unwrap();
        assert_eq!(session.take_output(), [Output::Print("30".into())]);
    }
}

#[test]
fn a_stub_hands_the_instances_of_a_renamed_script_over() {
    let project = project(&json!([]), HEARTS);
    save(&project);
    std::fs::remove_file(project.path("rules.rhai")).unwrap();
    project.run("run --headless --load game.save --ticks 1").fails().says(&["rules.rhai", "rename or remove"]);

    project.write("knight.rhai", "fn fields() { #{ hearts: 0 } }");
    let stub = r#"const SAVE_VERSION = 1;
        fn on_migrate(version, old) {
            this.entity.attach("knight", #{ hearts: old.hearts });
            this.entity.detach("rules");
        }"#;
    project.write("rules.rhai", stub);
    let end = project.dump("run --load game.save --ticks 2 --save game.save");
    assert_eq!(entity(&end, "a")["scripts"], json!({"knight": {"hearts": 3}}));

    std::fs::remove_file(project.path("rules.rhai")).unwrap();
    project.dump("run --load game.save --ticks 2");
}

#[test]
fn check_finds_a_migration_that_has_no_version() {
    let project = project(&json!([]), &HEALTH.replace("= 1;", "= 1.5;"));
    project.run("check main.scene.json").fails().says(&["rules.rhai:3:", "SAVE_VERSION"]);
}
