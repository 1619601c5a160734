//! `read_data`, in scripts and in Rust.

use std::rc::Rc;

use tickstone::prelude::*;

use crate::support::{Project, assert_says};

const LEVEL: &str =
    r#"{"version": 5, "entities": [{"id": "a", "name": "a", "components": [{"type": "SCRIPT", "script": "rules"}]}]}"#;

fn project(script: &str, data: impl AsRef<[u8]>) -> Project {
    Project::new().with("main.scene.json", LEVEL).with("rules.rhai", script).with("data/orc.json", data)
}

const PRINT: &str = "fn on_start() {\n print(read_data(\"data/orc.json\")); }";

#[test]
fn a_script_gets_maps_and_arrays_with_the_types_that_the_file_wrote() {
    let data =
        "\u{feff}// An orc.\n{\"hp\": 9007199254740993, \"speed\": 2.0, \"odd\": [null, true, {\"$char\": \"Å\"},],}";
    for mode in ["fast", "plain"] {
        let printed =
            project(PRINT, data).run(&format!("run . --headless --ticks 0 --scripts {mode}")).succeeds().stdout;
        assert_eq!(printed, "#{\"hp\": 9007199254740993, \"odd\": [(), true, #{\"$char\": \"Å\"}], \"speed\": 2.0}\n");
    }
}

#[test]
fn a_bad_file_is_an_error_with_both_places_and_check_finds_it() {
    let many = format!("[{}0]", "0,".repeat(70_000));
    let huge = format!("{}1", " ".repeat(4 << 20));
    for (data, words) in [
        ("{\n\"hp\": 3 4}", ["not valid JSON", "orc.json:2:"]),
        ("[1,\n 1e39]", ["too large for a script", "orc.json:2:2"]),
        ("18446744073709551615", ["too large for a script", "orc.json:1:1"]),
        (&many, ["65536 items", "orc.json"]),
        (&huge, ["at most 4 MiB", "orc.json"]),
    ] {
        let project = project(PRINT, data);
        project.run("run . --headless --ticks 1").fails().says(&words).says(&["rules.rhai:2:"]);
        project.run("check .").fails().says(&words);
    }
    project(PRINT, "1").run("check .").succeeds();
    let misspelt = project(&PRINT.replace("orc", "ork"), "1");
    misspelt.run("check .").fails().says(&["rules.rhai:2:", "did you mean \"orc.json\"?"]);
}

#[test]
fn reading_without_end_is_stopped() {
    let padded = format!("{}1", " ".repeat(1 << 20));
    for data in [padded.clone(), padded + "x"] {
        let script = r#"fn on_start() { loop { try { read_data("data/orc.json"); } catch {} } }"#;
        project(script, data).run("run . --headless --ticks 1").fails().says(&["stopped"]);
    }
}

#[test]
fn a_replay_says_that_the_file_has_changed() {
    let project = project(PRINT, "1");
    project.run("run . --headless --ticks 2 --record game.replay").succeeds();
    project.write("data/orc.json", "2");
    project.run("replay game.replay --headless").says(&["orc.json has changed"]);
}

#[test]
fn a_reload_is_journalled_so_that_rewinds_and_replays_stay_exact() {
    let script = r#"fn on_loaded() { this.hp = read_data("data/orc.json").hp; }
        fn on_update(dt) { game.sum = game.get("sum", 0) + this.hp + read_data("data/orc.json").hp; }"#;
    let project = project(script, r#"{"hp": 1}"#);
    let sum =
        |session: &Session| session.sim().resource::<tickstone_script::Scripts>().shared("sum").unwrap().to_string();
    let in_rust = |session: &Session| session.sim().read_data::<Value>("data/orc.json").unwrap().to_string();
    let mut session = project.start_session();
    session.keep_history().unwrap();
    session.record(project.path("game.replay")).unwrap();
    session.run(3).unwrap();

    project.write("data/orc.json", r#"{"hp": "#);
    let refusal = tickstone_script::reload_command(session.sim(), "data/orc.json").unwrap_err();
    assert_says(refusal, &["orc.json:1:", "the old data is still in use"]);
    project.write("data/orc.json", r#"{"hp": 100}"#);
    session.run(1).unwrap();
    session.queue(tickstone_script::reload_command(session.sim(), "data/orc.json").unwrap().unwrap());
    session.run(2).unwrap();
    session.finish_recording().unwrap();
    assert_eq!([sum(&session), in_rust(&session)], ["408", r#"{"hp": 100}"#]);

    session.seek(2).unwrap();
    assert_eq!([sum(&session), in_rust(&session)], ["4", r#"{"hp": 1}"#]);
    let replayed = Recording::open(project.path("game.replay")).unwrap().replay(&Game::new()).unwrap();
    assert_eq!(sum(&replayed), "408");
}

#[test]
fn rust_reads_its_own_type_which_is_parsed_once() {
    #[derive(Debug, Deserialize)]
    struct Orc {
        hp: u32,
    }
    let project = project("", "{\"hp\": 7,\n \"sped\": 2}").with("bad.json", "{\n\"hp\": -1}");
    let session = project.start_session();
    let read = |file| session.sim().read_data::<Orc>(file);
    let orc = read("data/orc.json").unwrap();
    assert!(orc.hp == 7 && Rc::ptr_eq(&orc, &read("data/orc.json").unwrap()));
    let [warning] = &session.sim().take_diagnostics()[..] else { panic!() };
    assert_says(warning, &["unknown field \"sped\"", "orc.json:2:"]);
    assert_says(read("bad.json").unwrap_err(), &["bad.json:2:7"]);
}
