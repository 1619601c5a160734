//! Save slots: listing them, noticing how a save went, and when a game may touch them.

use std::fs::File;
use std::time::{Duration, SystemTime};

use tickstone::prelude::*;
use tickstone::{Rng, SlotAction};

use crate::support::{Project, RunningCommand, assert_says};

const LEVEL: &str = r#"{"version": 5, "entities": [{"id": "a", "name": "A", "components": [{"type": "Player", "index": 0},
    {"type": "SCRIPT", "script": "rules"}, {"type": "SCRIPT", "script": "menu", "local": true}]}]}"#;

/// Where `tickstone` keeps the slots of the project in `game`.
const SLOTS: &str = ".local/share/tickstone/game";

fn project(menu: &str, rules: &str) -> Project {
    Project::new().with("game/main.scene.json", LEVEL).with("game/menu.rhai", menu).with("game/rules.rhai", rules)
}

fn start(project: &Project) -> Session {
    Session::start(&Game::new().user_folder(project.path(SLOTS)), &Launch::level(project.path("game"))).unwrap()
}

fn printed(session: &mut Session) -> Vec<String> {
    let line = |output| if let Output::Print(line) = output { Some(line) } else { None };
    session.take_output().into_iter().filter_map(line).collect()
}

fn set_time(project: &Project, slot: &str, seconds: u64) {
    let file = File::options().write(true).open(project.path(&format!("{SLOTS}/{slot}.save"))).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
}

#[test]
fn slots_are_listed_newest_first_and_can_be_tested_and_deleted() {
    let menu = r#"fn on_frame(dt) {
        if tick() == 0 { save_game("mine", "Åsa, 2 h"); }
        if tick() == 2 {
            for slot in save_slots() { print(`${slot.name}|${slot.time}|${slot.label}`); }
            print([has_save("auto"), delete_save("auto"), has_save("auto"), delete_save("auto"), has_save("../x")]);
        }
    }"#;
    let project = project(menu, r#"fn on_start() { save_game("auto", "The gate"); save_game("plain"); }"#);
    let mut session = start(&project);
    session.run(2).unwrap();

    project.write(&format!("{SLOTS}/release 1.save"), include_bytes!("../fixtures/v1/game.save"));
    project.write(&format!("{SLOTS}/broken.save"), "TICKSAVE");
    project.write(&format!("{SLOTS}/settings.json"), "{}");
    project.write(&format!("{SLOTS}/folder.save/inner.save"), "");
    for (slot, seconds) in [("auto", 300), ("mine", 500), ("plain", 300), ("release 1", 100), ("broken", 400)] {
        set_time(&project, slot, seconds);
    }
    session.run(1).unwrap();
    let expected = ["mine|500|Åsa, 2 h", "broken|400|", "auto|300|The gate", "plain|300|", "release 1|100|"];
    let lines = printed(&mut session);
    assert_eq!(lines[..5], expected);
    assert_eq!(lines[5..], ["[true, true, false, false, false]"]);
}

#[test]
fn any_label_is_read_from_the_start_of_its_file_alone() {
    let project = project("", "");
    let mut session = start(&project);
    let mut random = Rng::new(1);
    for (length, letters) in [(1, 1), (14, 90), (300, 2), (1024, 1), (1024, 3), (1024, 90)] {
        let label: String = (0..length).map(|_| char::from(b' ' + random.below(letters) as u8)).collect();
        session.local().save_game("slot", &label);
        session.run(1).unwrap();
        let file = format!("{SLOTS}/slot.save");
        session.load(project.path(&file)).unwrap();

        let mut bytes = project.read(&file);
        bytes.truncate(length + 100);
        project.write(&file, bytes);
        assert_eq!(session.local().save_slots()[0].label, label);
    }
    session.local().save_game("slot", &"x".repeat(1025));
    assert_says(session.run(1).unwrap_err(), &["1024 bytes"]);
}

#[test]
fn local_code_learns_once_how_each_save_and_load_went() {
    let menu = r#"fn on_frame(dt) {
        for it in slot_results() { print(`${it.action} ${it.slot} ${it.ok} ${it.error}`); }
        if tick() == 1 { load_game("empty"); load_game("good"); }
    }"#;
    let project = project(menu, r#"fn on_update(dt) { if tick() == 0 { save_game("good"); } }"#);
    let mut session = start(&project);
    session.run(5).unwrap();
    let expected = ["save good true ", "load empty false nothing has been saved in slot \"empty\"", "load good true "];
    assert_eq!(printed(&mut session), expected);

    project.write(&format!("{SLOTS}/bad.save"), "TICKSAVE");
    project.write(&format!("{SLOTS}/blocked.save/a folder is in the way"), "");
    session.local().load_game("bad");
    session.local().save_game("blocked", "");
    assert_says(session.run(1).unwrap_err(), &["bad.save"]);
    let results = session.local().slot_results();
    assert_eq!(results.iter().map(|result| result.action).collect::<Vec<_>>(), [SlotAction::Load, SlotAction::Save]);
    assert_says(results[0].error.as_ref().unwrap(), &["bad.save", "truncated"]);
    assert_says(results[1].error.as_ref().unwrap(), &["blocked.save", "cannot write"]);
}

#[test]
fn the_first_on_start_can_save_load_and_quit_but_only_when_the_game_is_played() {
    let rules =
        r#"fn on_start() { save_game("x"); load_game("none"); quit(); }  fn on_update(dt) { print("running"); }"#;
    let project = project("", rules);
    for command in ["check game", "verify game --ticks 2", "bench game --ticks 2"] {
        project.run(command).succeeds();
        assert!(!project.path(SLOTS).exists(), "{command}");
    }
    let played = project.run("run game --headless --ticks 10").succeeds().says(&["slot \"none\""]);
    assert_eq!(played.stdout, "");
    assert!(project.path(SLOTS).join("x.save").exists());
}

#[test]
fn a_game_that_continues_in_on_start_does_so_once_and_its_recording_needs_no_slot() {
    let rules = r#"fn on_start() { load_game("auto"); }
        fn on_update(dt) { print(tick()); if tick() % 3 == 2 { save_game("auto"); } }"#;
    let project = project("", rules);
    assert_eq!(project.run("run game --headless --ticks 4").succeeds().stdout, "0\n1\n2\n3\n");
    assert_eq!(project.run("run game --headless --ticks 2 --record r.replay").succeeds().stdout, "3\n4\n");
    std::fs::remove_dir_all(project.path(SLOTS)).unwrap();
    assert!(project.run("replay r.replay --headless").succeeds().stdout.starts_with("3\n4\n"));
}

#[test]
fn a_save_whose_first_tick_loads_it_again_does_not_hold_the_game_for_ever() {
    let project =
        project("", r#"fn on_update(dt) { if tick() == 0 { save_game("x"); } if tick() == 1 { load_game("x"); } }"#);
    let mut session = start(&project);
    session.run(10).unwrap();
    assert_eq!(session.sim().time.tick, 9);
    assert_says(format!("{:?}", session.take_output()), &["as soon as it is loaded"]);
}

#[test]
fn a_quick_load_key_that_is_held_loads_once_and_does_not_warn() {
    let menu = "fn on_frame(dt) { for it in slot_results() { print(`${it.action} ${it.ok}`); } }";
    let rules = r#"fn on_update(dt) {
        if tick() == 0 { save_game("x"); }
        if this.input.just_pressed("Interact") { load_game("x"); }
    }"#;
    let project = project(menu, rules);
    let mut session = start(&project);
    let hold = InputList::parse("input.json", br#"[{"tick": 3, "key": "e", "value": 1}]"#).unwrap();
    session.run_with_input(10, &hold).unwrap();
    assert_eq!(session.take_output(), ["save true", "load true"].map(|line| Output::Print(line.into())));
}

#[test]
fn local_code_touches_no_slot_in_a_replay_or_a_verification() {
    let menu = r#"fn on_frame(dt) { if tick() == 1 { save_game("new", "label"); delete_save("old"); } }"#;
    let project = project(menu, "");
    project.run("run game --headless --ticks 3 --record r.replay").succeeds();
    std::fs::rename(project.path(SLOTS).join("new.save"), project.path(SLOTS).join("old.save")).unwrap();
    for command in ["replay r.replay --headless", "verify game --ticks 3", "bench game --ticks 3"] {
        project.run(command).succeeds();
        let names: Vec<_> = start(&project).local().save_slots().into_iter().map(|slot| slot.name).collect();
        assert_eq!(names, ["old"], "{command}");
    }
}

#[test]
fn a_save_of_a_network_game_leaves_a_guests_own_alone() {
    let menu = r#"fn on_frame(dt) { if players().len() > 1 && tick() == 20 { save_game("slot"); } }"#;
    let rules = r#"fn on_update(dt) { if tick() == 10 { save_game("slot"); } }"#;
    let [host, guest] = [0, 1].map(|_| project(menu, rules));
    guest.run("run game --headless --ticks 12").succeeds();
    let slot = format!("{SLOTS}/slot.save");
    let own = guest.read(&slot);

    let hosting = RunningCommand::start(&mut host.command("host game --headless --ticks 40 --address 127.0.0.1:0"));
    guest.run(&format!("join {} game --headless --ticks 40", hosting.wait_for("more at "))).succeeds();
    hosting.finish().succeeds();
    assert_eq!(guest.read(&slot), own);
    assert!(host.path(&slot).exists() && guest.path(SLOTS).join("guest.saves/slot.save").exists());
}

#[test]
fn a_session_saves_to_bytes_that_are_a_save_file() {
    let project = Project::playable();
    let mut session = project.start_session();
    session.run(20).unwrap();
    let (bytes, saved_hash) = (session.save_to_bytes().unwrap(), session.sim().hash());
    session.run(20).unwrap();
    let later_hash = session.sim().hash();

    assert_says(session.load_from_bytes(&bytes[..bytes.len() - 1]).unwrap_err(), &["truncated"]);
    assert_eq!(session.sim().hash(), later_hash);
    session.load_from_bytes(&bytes).unwrap();
    assert_eq!(session.sim().hash(), saved_hash);

    project.write("bytes.save", bytes);
    let mut other = Session::start(&Game::new(), &Launch::default().with_save(project.path("bytes.save"))).unwrap();
    other.run(20).unwrap();
    assert_eq!(other.sim().hash(), later_hash);
}
