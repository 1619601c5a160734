//! Live reload of scripts and modules.

use tickstone_data::Diagnostic;
use tickstone_script::{self as script, Val};
use tickstone_sim::Command;

use crate::support::{Game, assert_says};

const COUNTER: &str = "fn fields() { #{ count: 0 } }\nfn on_update(dt) { this.count += 1; }";

/// Saves a file as an editor would, and gives the commands for the next tick.
fn save(game: &Game, name: &str, source: &str) -> Result<Vec<Command>, Diagnostic> {
    game.write(name, source);
    match script::reload_command(game, &format!("{name}.rhai"))? {
        Some(command) => Ok(vec![command]),
        None => Ok(Vec::new()),
    }
}

fn save_and_step(game: &mut Game, name: &str, source: &str) -> Vec<Command> {
    let commands = save(game, name, source).unwrap();
    game.step(&commands);
    commands
}

#[test]
fn a_count_goes_on_through_a_change_a_syntax_error_and_a_new_field() {
    let mut game = Game::new(&[("counter", COUNTER)]);
    let a = game.add("a", &["counter"]);
    game.run(100);
    save_and_step(&mut game, "counter", &COUNTER.replace("+= 1", "+= 10"));
    assert_eq!(game.field(a, "counter", "count"), Val::Int(110));

    let error = save(&game, "counter", &COUNTER.replace("+= 1", "+= ")).unwrap_err();
    assert_says(&error, &["syntax error", "counter.rhai:2:", "old code"]);
    assert_eq!(game.run(1).field(a, "counter", "count"), Val::Int(120));

    save_and_step(&mut game, "counter", &COUNTER.replace("0 }", "0, step: 1000 }").replace("+= 1", "+= this.step"));
    assert_eq!(game.field(a, "counter", "count"), Val::Int(1120));
    assert_eq!(game.field(a, "counter", "step"), Val::Int(1000));
}

#[test]
fn saving_a_module_reloads_only_the_scripts_that_import_it() {
    let user = r#"import "tuning" as tuning; fn on_update(dt) { print(tuning::speed()); }"#;
    let bystander = r#"fn on_reloaded(value) { print("reloaded"); }"#;
    let mut game = Game::new(&[("user", user), ("tuning", "fn speed() { 1 }"), ("bystander", bystander)]);
    game.add("a", &["user", "bystander"]);
    save_and_step(game.run(1), "tuning", "fn speed() { 2 }");
    assert_eq!(game.printed(), ["1", "2"]);
}

#[test]
fn a_save_without_a_change_reloads_nothing() {
    let mut game = Game::new(&[("counter", COUNTER)]);
    game.add("a", &["counter"]);
    assert_eq!(save(game.run(1), "counter", &COUNTER.replace('\n', "\r\n")), Ok(vec![]));
    assert_eq!(save(&game, "unused", "fn broken("), Ok(vec![]));
}

#[test]
fn a_recording_with_reloads_replays_whatever_the_files_hold_now() {
    let mut game = Game::new(&[("counter", COUNTER)]);
    game.add("a", &["counter"]);
    let mut journal = Vec::new();
    for step in ["1", "1", "5", "5", "-2"] {
        let commands = save_and_step(&mut game, "counter", &COUNTER.replace("+= 1", &format!("+= {step}")));
        journal.push((commands, game.hash()));
    }

    let mut replay = Game::new(&[("counter", "fn on_update(dt) { throw; }")]);
    for (commands, _) in &journal {
        for command in commands {
            script::prepare_replay(&replay, command);
        }
    }
    let a = replay.add("a", &["counter"]);
    for (commands, hash) in journal {
        replay.step(&commands);
        assert_eq!(replay.hash(), hash);
    }
    assert_eq!(replay.field(a, "counter", "count"), Val::Int(10));
}

#[test]
fn a_rewind_brings_the_old_code_back() {
    let mut game = Game::new(&[("counter", COUNTER)]);
    let a = game.add("a", &["counter"]);
    let before = game.run(3).snapshot().unwrap();
    save_and_step(&mut game, "counter", &COUNTER.replace("+= 1", "+= 10"));
    game.restore(&before);
    assert_eq!(game.run(1).field(a, "counter", "count"), Val::Int(4));
}

#[test]
fn a_reload_starts_a_stopped_instance_again() {
    let mut game = Game::new(&[("counter", "fn on_update(dt) { this.on_update(dt); }")]);
    let a = game.add("a", &["counter"]);
    assert_says(&game.run(3).only_problem(), &["stopped until its script is reloaded"]);
    save_and_step(&mut game, "counter", COUNTER);
    assert_eq!(game.field(a, "counter", "count"), Val::Int(1));
}
