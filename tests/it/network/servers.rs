//! `serve` and `together`, and players who come and go.

use std::process::Command;

use super::*;
use crate::support::run_command;

const GREETER: &str = r#"
fn on_player_joined(player) { print(`joined ${player} ${player_name(player)} of ${players()}`); }
fn on_player_left(player) { print(`left ${player} of ${players()}`); }
"#;

pub(super) fn greeting_project() -> Project {
    let greeter =
        r#"{"id": "door", "name": "Door", "components": [{"type": "SCRIPT", "script": "greeter"}]}, {"id": "crate""#;
    let project = project();
    let level = project.read_text("main.scene.json").replace(r#"{"id": "crate""#, greeter);
    project.with("main.scene.json", level).with("greeter.rhai", GREETER)
}

pub(super) fn serve(project: &Project, flags: &str) -> (RunningCommand, String) {
    let server =
        RunningCommand::start(&mut project.command(&format!("serve main.scene.json --address 127.0.0.1:0 {flags}")));
    let address = server.wait_for("listening at ");
    (server, address)
}

#[cfg(unix)]
pub(super) fn signal(process: &RunningCommand, name: &str) {
    run_command(Command::new("kill").args([name, &process.child.id().to_string()])).succeeds();
}

#[cfg(unix)]
#[test]
fn players_on_bad_links_leave_are_killed_pause_and_return_and_the_servers_recording_replays() {
    let project = greeting_project();
    let (server, address) = serve(&project, "--record match.replay --dump server.json --save end.save --timeout 60");
    let join_as =
        |name: &str, flags: &str| join(&project, &address, &format!("--name {name} --delay 100 --loss 5 {flags}"));

    join_as("Ann", "--ticks 100 --input input.json").finish().succeeds().says(&["you are player 0", "jump 1"]);
    server.wait_for("left 0");
    let killed = join_as("Bo", "--ticks 999999");
    killed.wait_for("you are player 1");
    let paused = join_as("Cy", "--ticks 999999 --dump cy.json --timeout 60");
    paused.wait_for("you are player 2");

    signal(&paused, "-STOP");
    drop(killed);
    let back = join_as("Bo", "--ticks 999999 --input left.json --dump bo.json --record bo.replay");
    back.wait_for("you are player 1");
    join_as("Ann", "--ticks 120").finish().succeeds().says(&["you are player 0"]);
    server.wait_for("left 0 of [1, 2]");
    signal(&paused, "-CONT");
    paused.wait_for("left 0 of [1, 2]");

    signal(&server, "-TERM");
    let printed = server.finish().succeeds().stdout;
    let comings: Vec<_> = printed.lines().filter(|line| !line.starts_with("jump")).collect();
    assert_eq!(
        comings.join("; "),
        "joined 0 Ann of [0]; left 0 of []; joined 1 Bo of [1]; joined 2 Cy of [1, 2]; left 1 of [2]; \
         joined 1 Bo of [1, 2]; joined 0 Ann of [0, 1, 2]; left 0 of [1, 2]"
    );
    for player in [paused, back] {
        assert!(!player.finish().succeeds().stderr.contains("warning"));
    }

    let end = project.json("server.json");
    assert!((position(&end, "rival").x + 3.0).abs() < 0.06, "a list's ticks count from its player's first");
    for other in ["replay match.replay", "replay bo.replay", "run --load end.save --ticks 0"] {
        assert_eq!(project.dump(other)["hash"], end["hash"], "{other}");
    }
    for other in ["bo.json", "cy.json"] {
        assert_eq!(project.json(other)["hash"], end["hash"], "{other}");
    }
}

#[cfg(unix)]
#[test]
fn a_server_keeps_its_key_and_on_sigterm_saves_a_game_that_it_can_continue() {
    let project = greeting_project();
    let (server, address) = serve(&project, "--password sesame");
    let key = server.wait_for("key is ");
    join(&project, &address, "--password open").finish().fails().says(&["right password", "--password"]);
    let wrong_pin = format!("--password sesame --pin {}", "0".repeat(64));
    join(&project, &address, &wrong_pin).finish().fails().says(&["not the pinned one", &key]);
    let right = format!("--password sesame --pin {key} --ticks 80 --input input.json");
    join(&project, &address, &right).finish().succeeds();
    signal(&server, "-TERM");
    let save = server.wait_for("--load ").replace(" continues it", "");
    server.finish().succeeds();

    let (server, _) = serve(&project, &format!("--load {save} --ticks 1 --dump end.json"));
    assert_eq!(server.wait_for("key is "), key);
    server.finish().succeeds();
    assert!((position(&project.json("end.json"), "hero").x - 3.0).abs() < 0.06);
}

#[test]
fn a_full_server_refuses_and_a_killed_one_ends_its_players_with_status_1() {
    let project = project();
    let (server, address) = serve(&project, "--players 1");
    let player = join(&project, &address, "--ticks 999999 --timeout 2");
    player.wait_for("you are player 0");
    project.write("mine.save", "an earlier save");
    join(&project, &address, "--save mine.save").finish().fails().says(&["no place for another player"]);
    assert_eq!(project.read_text("mine.save"), "an earlier save");
    drop(server);
    player.finish().fails().says(&["no longer answers"]);
}

#[test]
fn a_server_cannot_make_a_player_read_a_file_outside_the_game() {
    let plain = r#"{"version": 5, "entities": []}"#;
    let reaching = r#"{"version": 5, "entities": [{"id": "a", "name": "A",
        "components": [{"type": "MODEL", "file": "../slab.gltf"}, {"type": "COLLIDER"}]}]}"#;
    let project = Project::new().with_slab().with("a/main.scene.json", reaching).with("b/main.scene.json", plain);
    let server = RunningCommand::start(&mut project.command("serve a --address 127.0.0.1:0"));
    let address = server.wait_for("listening at ");
    project.run(&format!("join {address} b --headless --ticks 5")).fails().says(&["only the host has ../slab"]);

    // It may read what its own level names.
    project.write("b/main.scene.json", reaching);
    project.run(&format!("join {address} b --headless --ticks 5")).succeeds();
}

#[test]
fn together_opens_every_player_and_each_plays_their_part_of_the_list() {
    let list = r#"[{"tick": 0, "action": "Move", "value": [-1, 0], "player": 1}]"#;
    let project = greeting_project().with("both.json", list);
    let flags =
        "--players 3 --spectators 1 --headless --address 127.0.0.1:0 --ticks 60 --input both.json --delay 30 --loss 5%";
    let result = project.run(&format!("together main.scene.json {flags} --dump end.json"));
    result.succeeds().says(&["you are player 0", "you are player 1", "you are player 2", "you are a spectator"]);
    let end = project.json("end.json");
    assert!(position(&end, "hero").x.abs() < 0.01 && (position(&end, "rival").x + 3.0).abs() < 0.06, "{end}");
}

/// Runs a shell script in a network namespace of its own, where `$T` is the command.
pub(super) fn in_namespace(project: &Project, script: &str) -> crate::support::CommandResult {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "sh", "-ec", script]).current_dir(project.root());
    command.env("T", env!("CARGO_BIN_EXE_tickstone")).env("HOME", project.root()).env_remove("XDG_DATA_HOME");
    run_command(&mut command)
}

#[test]
#[ignore = "needs iproute2, and the right to make a network namespace"]
fn in_a_namespace_a_server_at_every_address_answers_from_the_one_that_was_asked() {
    // The guest's packets come from the first address, so the system would answer from that one too.
    let script = "ip link set lo up; ip addr add 10.9.0.1/32 dev lo; ip addr add 10.9.0.2/32 dev lo
        ip route replace local 10.9.0.2 dev lo src 10.9.0.1 table local
        timeout 100 $T serve main.scene.json --address 0.0.0.0 & server=$!; trap 'kill $server' EXIT
        for address in 10.9.0.2 127.0.0.2; do $T join $address main.scene.json --headless --ticks 30 --timeout 40; done";
    let result = in_namespace(&greeting_project(), script).succeeds();
    assert_eq!(result.stderr.matches("you are player").count(), 2, "{}", result.stderr);
}

#[test]
fn everyday_slips_are_refused_at_once_with_the_fix() {
    let project = project();
    project.run("serve main.scene.json --address 7777").fails().says(&["127.0.0.1:7777"]);
    project.run("serve main.scene.json --save hero.rhai/world.save").fails().says(&["could not be saved", "--save"]);
    project.run("join ./main.scene.json").fails().says(&["`join 127.0.0.1 ./main.scene.json`"]);
}
