//! Players who join by a WebSocket, as a browser does.

use std::net::{TcpListener, UdpSocket};

use super::*;
use crate::support::write_certificates;

#[test]
fn a_websocket_player_on_a_bad_link_and_a_quic_player_end_in_the_hosts_state() {
    let project = project();
    let (host, address) = host(&project, "--spectators 1 --ticks 150 --input input.json --dump host.json");
    let url = host.wait_for("browsers can join at ");
    assert_eq!(url, format!("ws://{address}"));
    let guest = join(&project, &url, "--ticks 150 --input left.json --dump guest.json --delay 40 --loss 5");
    let spectator = join(&project, &address, "--ticks 150 --spectate --dump spectator.json");
    for peer in [host, guest, spectator] {
        let result = peer.finish().succeeds();
        assert_eq!(result.stdout, "jump 1 at 30\njump 2 at 100\n");
        assert!(!result.stderr.contains("warning"), "{}", result.stderr);
    }

    let end = project.json("host.json");
    assert!((position(&end, "rival").x + 3.0).abs() < 0.06, "{end}");
    assert_eq!([project.json("guest.json"), project.json("spectator.json")], [end.clone(), end]);
}

#[test]
fn with_a_certificate_only_those_who_trust_it_join_and_only_by_wss() {
    let project = project();
    write_certificates(&project);
    let flags =
        "--ticks 20 --websocket 127.0.0.1:0 --certificate chain.pem --certificate-key key.pem --password sesame";
    let (host, _) = host(&project, flags);
    let url = host.wait_for("browsers can join at ");
    let join_trusting = |url: &str, flags: &str| {
        let mut command = project.command(&format!("join {url}/any/path main.scene.json --headless {flags}"));
        RunningCommand::start(command.env("SSL_CERT_FILE", "authority.pem").env_remove("SSL_CERT_DIR")).finish()
    };

    join(&project, &url, "--password sesame").finish().fails().says(&["cannot connect to wss://", "certificate"]);
    join_trusting(&url.replace("wss:", "ws:"), "").fails().says(&["the other of ws:// and wss://"]);
    join_trusting(&url, &format!("--pin {}", "0".repeat(64))).fails().says(&["cannot be pinned"]);
    join_trusting(&url, "--password open").fails().says(&["right password"]);
    join_trusting(&url, "--password sesame").succeeds().says(&["you are player 1", "the server has ended the game"]);
    host.finish().succeeds();
}

#[test]
fn a_certificate_that_cannot_serve_is_refused_with_its_file() {
    let [project, other] = [project(), Project::new()];
    write_certificates(&project);
    write_certificates(&other);
    project.write("other.pem", other.read("key.pem"));
    project.write("windows.pem", format!("\u{feff}{}", project.read_text("chain.pem").replace('\n', "\r\n")));
    let serve = |chain: &str, key: &str| {
        project.run(&format!("serve . --address 127.0.0.1:0 --ticks 1 --certificate {chain} --certificate-key {key}"))
    };
    serve("key.pem", "chain.pem").fails().says(&["key.pem", "holds no certificate"]);
    serve("chain.pem", "chain.pem").fails().says(&["holds no private key"]);
    serve("chain.pem", "other.pem").fails().says(&["cannot be used with other.pem"]);
    serve("gone.pem", "key.pem").fails().says(&["gone.pem", "cannot read"]);
    serve("windows.pem", "key.pem").succeeds().says(&["wss://127.0.0.1:"]);
}

#[test]
fn a_taken_tcp_port_stops_only_a_server_that_asked_for_it() {
    let project = project();
    // The same number must be free for UDP.
    let mut listeners = std::iter::repeat_with(|| TcpListener::bind("127.0.0.1:0").unwrap());
    let taken = listeners.find(|listener| UdpSocket::bind(listener.local_addr().unwrap()).is_ok()).unwrap();
    let address = taken.local_addr().unwrap();
    let serve = |flags: &str| project.run(&format!("serve . --address {address} --ticks 1 {flags}"));
    serve("").succeeds().says(&["warning: cannot listen for browsers"]);
    serve(&format!("--websocket {address}")).fails().says(&["cannot listen for browsers"]);
    assert!(!serve("--no-websocket").succeeds().stderr.contains("browsers"));
}
