//! The fresh processes of `verify` find their way to the call, however it was made, and say so where they cannot.

use std::io::Write;
use std::process::Command as Process;
use std::{env, thread};

use tickstone::prelude::*;

use crate::support::{CommandResult, Project, assert_says, run_command};

/// A game that only another process can show to be at fault.
fn faulty_game() -> Game {
    fn stamp(sim: &mut Sim) {
        *sim.resource_mut() = std::process::id();
    }
    Game::new().resource::<u32>("Stamp").system(stamp)
}

#[track_caller]
fn assert_caught(result: Result<u64, Diagnostic>) {
    assert_says(result.unwrap_err(), &["at tick 0 in a fresh process", "Stamp: ", "system `stamp`"]);
}

/// Set where a test has started itself, to see what `verify` writes to standard error.
const IS_INNER: &str = "TICKSTONE_TEST_IS_INNER";

fn is_worker() -> bool {
    env::var_os("TICKSTONE_VERIFY_WORKER").is_some()
}

fn this_test() -> Process {
    let mut command = Process::new(env::current_exe().unwrap());
    command.args(["--exact", thread::current().name().unwrap()]).env(IS_INNER, "1");
    command
}

/// Runs `test` in a process of its own, and returns what that printed. Inside that process, it returns `None`.
fn output_of(test: impl FnOnce()) -> Option<CommandResult> {
    if env::var_os(IS_INNER).is_some() {
        test();
        return None;
    }
    Some(run_command(&mut this_test()).succeeds())
}

#[test]
fn each_of_several_calls_from_one_line_checks_its_own_game() {
    let mut results = Vec::new();
    for game in [faulty_game(), Game::new(), faulty_game()] {
        // A process that is on its way to a later call is given this one's result.
        results.push(game.verify(1));
        match results.as_slice() {
            [_, passed] => assert!(passed.is_ok(), "{passed:?}"),
            [.., failed] => assert_caught(failed.clone()),
            [] => unreachable!(),
        }
    }
}

#[test]
fn a_call_from_a_thread_that_the_test_starts_is_checked() {
    assert_caught(thread::spawn(|| faulty_game().verify(1)).join().unwrap());
}

#[test]
fn what_a_test_prints_does_not_disturb_the_check() {
    let noisy = faulty_game().system(|_| {
        if is_worker() {
            std::io::stdout().write_all(&[0xFF; 200_000]).unwrap();
            std::io::stderr().write_all(&[b'e'; 200_000]).unwrap();
        }
    });
    assert_caught(noisy.verify(1));
}

#[test]
fn a_game_resumed_from_a_save_is_checked_from_there() {
    let project = Project::playable();
    let hash = project.dump("run main.scene.json --ticks 30")["hash"].clone();
    project.run("run main.scene.json --headless --ticks 20 --save early.save").succeeds();
    let result = project.run("verify --load early.save --ticks 10").succeeds();
    result.says(&[hash.as_str().unwrap(), "in fresh processes"]);
}

#[test]
fn one_process_is_used_when_asked_for() {
    Verification::new(1).in_one_process().run(&faulty_game(), &Launch::default()).unwrap();
    Project::playable().run("verify . --ticks 1 --one-process").succeeds().says(&["all in one process"]);
}

#[test]
fn a_process_that_does_not_come_to_the_call_gives_a_warning() {
    let Some(output) = output_of(|| {
        assert!(!is_worker(), "the port is taken");
        faulty_game().verify(1).unwrap();
    }) else {
        return;
    };
    output.says(&["warning: the game was verified in one process only", "the port is taken", "in_one_process"]);
}

#[test]
fn a_process_that_makes_another_game_gives_a_warning_and_no_false_alarm() {
    let Some(output) = output_of(|| {
        let game = if is_worker() { faulty_game() } else { Game::new() };
        game.verify(1).unwrap();
    }) else {
        return;
    };
    output.says(&["one process only", "with another game"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_worker_that_is_stuck_in_a_tick_ends_with_its_parent() {
    if env::var_os(IS_INNER).is_some() {
        let stuck = Game::new().system(|_| {
            while is_worker() {
                std::fs::write(env::var_os(IS_INNER).unwrap(), format!("{}\n", std::process::id())).unwrap();
                thread::park();
            }
        });
        stuck.verify(1).unwrap();
    }

    let project = Project::new().with("worker.txt", "");
    let parent = crate::support::RunningCommand::start(
        this_test().env(IS_INNER, project.path("worker.txt")).env("TMPDIR", project.root()),
    );
    assert!(crate::support::wait_until(|| project.read_text("worker.txt").ends_with('\n')));
    drop(parent);

    // An ended process has no program, even before it is reaped.
    let program = format!("/proc/{}/exe", project.read_text("worker.txt").trim());
    assert!(crate::support::wait_until(|| std::fs::read_link(&program).is_err()));
}
