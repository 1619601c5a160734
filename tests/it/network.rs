//! Network play between real processes, on loopback.

mod from_a_menu;
mod line_ends;
mod servers;
mod websocket;

use std::net::UdpSocket;

use crate::support::{HERO, LEVEL, Project, RunningCommand, entity, position};

/// Two heroes; the second is player 1's.
fn project() -> Project {
    let rival = r#"{"id": "rival", "name": "Rival", "transform": {"position": [0, 0.9, 5]},
        "components": [{"type": "Player", "index": 1}, {"type": "CHARACTER"}, {"type": "SCRIPT", "script": "hero"}]},
        {"id": "crate""#;
    let level = LEVEL.replace(r#"{"id": "crate""#, rival);
    let walk_left =
        r#"[{"tick": 10, "action": "Move", "value": [-1, 0]}, {"tick": 70, "action": "Move", "value": [0, 0]}]"#;
    Project::playable().with("main.scene.json", level).with("left.json", walk_left)
}

/// Starts a host, and returns it with the address that the system chose for it.
fn host(project: &Project, flags: &str) -> (RunningCommand, String) {
    let arguments = format!("host main.scene.json --headless --address 127.0.0.1:0 {flags}");
    let host = RunningCommand::start(&mut project.command(&arguments));
    let address = host.wait_for("more at ");
    (host, address)
}

fn join(project: &Project, address: &str, flags: &str) -> RunningCommand {
    RunningCommand::start(&mut project.command(&format!("join {address} main.scene.json --headless {flags}")))
}

/// Sends packets of many lengths that start like each kind of ours, and go on as nonsense.
fn send_junk(socket: &UdpSocket, address: &str) {
    let starts: [&[u8]; 5] = [b"", b"TICKNET2", b"\0TICKFIND?", b"\xc0\0\0\0\x01\x08", b"\x40"];
    for size in 0..60 {
        let mut packet = starts[size % starts.len()].to_vec();
        packet.extend(vec![0xff; size * size]);
        // A full buffer may refuse some of them, which does not matter.
        let _ = socket.send_to(&packet, address);
    }
}

#[test]
fn two_players_and_a_spectator_end_in_the_same_state_despite_stray_packets() {
    let project = project();
    let (host, address) =
        host(&project, "--spectators 1 --ticks 200 --seed 9 --input input.json --dump host.json --record net.replay");
    let guest = join(&project, &address, "--ticks 200 --input left.json --dump guest.json");
    let spectator = join(&project, &address, "--ticks 200 --spectate --dump spectator.json");
    let stray = UdpSocket::bind("127.0.0.1:0").unwrap();
    send_junk(&stray, &address);
    host.wait_for("you are player 0");
    send_junk(&stray, &address);
    for peer in [host, guest, spectator] {
        assert_eq!(peer.finish().succeeds().stdout, "jump 1 at 30\njump 2 at 100\n");
    }

    let end = project.json("host.json");
    assert!((position(&end, "hero").x - 3.0).abs() < 0.06, "{end}");
    assert!((position(&end, "rival").x + 3.0).abs() < 0.06, "{end}");
    assert_eq!(entity(&end, "rival")["scripts"]["hero"]["jumps"], 0);
    for other in [project.json("guest.json"), project.json("spectator.json"), project.dump("replay net.replay")] {
        assert_eq!(other, end);
    }
}

#[test]
fn a_guest_with_a_different_script_is_refused_with_the_files_name_and_the_next_guest_joins() {
    let altered = project().with("hero.rhai", HERO.replace("jump(4)", "jump(9)"));
    let project = project();
    let (host, address) = host(&project, "--ticks 20");
    join(&altered, &address, "--ticks 20").finish().fails().says(&["hero.rhai differs"]);
    join(&project, &address, "--ticks 20").finish().succeeds();
    host.finish().succeeds().says(&["was refused: hero.rhai differs"]);
}

#[test]
fn another_games_program_is_refused_with_what_differs() {
    let project = project();
    let (host, address) = host(&project, "--ticks 20");
    // The command has Lantern Isle's types, and this game has none.
    let level = project.path("main.scene.json");
    let status = tickstone::Game::new().run_with(["join", &address, level.to_str().unwrap(), "--headless"]);
    assert_eq!(status, std::process::ExitCode::FAILURE);
    host.wait_for("was refused: only the host has the component \"Hover\"");
}

#[test]
fn a_killed_peer_times_out_and_the_game_goes_on() {
    let project = project();
    let (host, address) = host(&project, "--ticks 100000000 --timeout 2 --input input.json");
    let guest = join(&project, &address, "--ticks 100000000");
    guest.wait_for("jump 1");
    drop(guest);
    host.wait_for("jump 2");
    host.wait_for("player 1 no longer answers");
}

#[test]
fn a_silent_host_and_a_port_in_use_are_reported_with_a_fix() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    join(&project(), &address, "--timeout 1").finish().fails().says(&["no host answers", &address, "help:"]);
    project()
        .run(&format!("host main.scene.json --headless --address {address}"))
        .fails()
        .says(&["cannot listen", "--address"]);
}

#[test]
fn in_the_tag_example_red_catches_blue() {
    let chase = |x: i32| format!(r#"[{{"tick": 0, "action": "Move", "value": [{x}, 0]}}]"#);
    let project = Project::new().with("right.json", chase(1)).with("left.json", chase(-1));
    for file in ["main.scene.json", "runner.rhai", "marker.rhai"] {
        project.write(file, std::fs::read(format!("{}/examples/tag/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap());
    }
    let (host, address) = host(&project, "--ticks 90 --input right.json");
    for peer in [join(&project, &address, "--ticks 90 --input left.json"), host] {
        assert_eq!(peer.finish().succeeds().stdout, "Blue is it\n");
    }
}

#[test]
fn peers_with_different_versions_of_the_protocol_tell_each_other() {
    let project = project();
    // This socket plays a peer from release 1.
    let older = UdpSocket::bind("127.0.0.1:0").unwrap();
    older.set_read_timeout(Some(std::time::Duration::from_secs(120))).unwrap();
    let mut buffer = [0; 64];

    let (_host, address) = host(&project, "");
    older.send_to(b"TICKNET1 and whatever it says", address).unwrap();
    let length = older.recv(&mut buffer).unwrap();
    assert_eq!(&buffer[..length], b"TICKNET2MISMATCH");

    let guest = join(&project, &older.local_addr().unwrap().to_string(), "");
    let (_, guest_address) = older.recv_from(&mut buffer).unwrap();
    older.send_to(b"TICKNET1MISMATCH", guest_address).unwrap();
    guest.finish().fails().says(&["another version of the network protocol", "help:"]);
}
