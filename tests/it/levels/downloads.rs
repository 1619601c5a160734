//! Levels from a web server, with the authorities and the proxy that the environment names.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use crate::support::{CommandResult, Project, WebServer, run_command, write_certificates};

fn files() -> Vec<(&'static str, String)> {
    let level = |id: &str, rows: &str| {
        format!(r#"{{"version": 5, "entities": [{{"id": "{id}", "name": "{id}", "components": [{rows}]}}]}}"#)
    };
    let assembly = r#"{"type": "ASSEMBLY", "file": "part.json"}"#;
    vec![("/game/main.scene.json", level("Keep", assembly)), ("/game/part.json", level("Gatehouse", ""))]
}

/// Plays the server's level with an empty cache, and with only these variables of those that downloads heed.
fn play(url: &str, variables: &[(&str, &str)]) -> CommandResult {
    let project = Project::new();
    let mut command = project.command(&format!("run {url}/game/main.scene.json --headless --ticks 1 --dump dump.json"));
    for (name, _) in std::env::vars() {
        if name.to_uppercase().ends_with("_PROXY") || name.starts_with("SSL_CERT_") {
            command.env_remove(name);
        }
    }
    let result = run_command(command.env("TICKSTONE_CACHE", project.path("cache")).envs(variables.iter().copied()));
    if result.status == Some(0) {
        assert!(project.read_text("dump.json").contains("Gatehouse"), "{}", result.stderr);
    }
    result
}

#[test]
fn a_level_loads_over_https_only_from_a_server_whose_authority_is_trusted() {
    let [owner, stranger] = [Project::new(), Project::new()];
    write_certificates(&owner);
    write_certificates(&stranger);
    let server = WebServer::start_with_tls(files(), &owner.path("chain.pem"), &owner.path("key.pem"));
    let trusting =
        |url: &str, project: &Project, file| play(url, &[("SSL_CERT_FILE", project.path(file).to_str().unwrap())]);

    trusting(&server.url, &owner, "authority.pem").succeeds();
    let refusal = "certificate is not trusted";
    play(&server.url, &[]).fails().says(&[refusal, "SSL_CERT_FILE"]);
    trusting(&server.url, &stranger, "authority.pem").fails().says(&[refusal]);
    trusting(&server.url, &owner, "misspelt.pem").fails().says(&[refusal, "misspelt.pem"]);
    trusting(&server.url.replace("127.0.0.1", "localhost"), &owner, "authority.pem").fails().says(&[refusal]);
}

/// Relays each SOCKS5 connection to `target`, whatever it asks for. It returns its own address.
fn start_socks_proxy(target: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let relay = move |mut client: TcpStream| -> io::Result<u64> {
        // A greeting that offers one method, and then a request for an IPv4 address.
        client.read_exact(&mut [0; 3])?;
        client.write_all(&[5, 0])?;
        client.read_exact(&mut [0; 10])?;
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
        let mut server = TcpStream::connect(&target)?;
        let (mut from_client, mut to_server) = (client.try_clone()?, server.try_clone()?);
        thread::spawn(move || io::copy(&mut from_client, &mut to_server));
        io::copy(&mut server, &mut client)
    };
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            // An error only means that one side has hung up.
            let _ = relay(client);
        }
    });
    address
}

#[test]
fn a_proxy_is_used_or_refused_and_never_passed_by() {
    let [direct, behind_proxy] = [WebServer::start(files()), WebServer::start(files())];
    let proxy = start_socks_proxy(behind_proxy.url.replace("http://", ""));
    // This address never leaves the machine, and yet is not loopback, which no proxy is used for.
    let url = direct.url.replace("127.0.0.1", "0.0.0.0");

    play(&url, &[("ALL_PROXY", &format!("socks5://{proxy}"))]).succeeds();
    assert!(behind_proxy.request_count() >= 2);
    let misspelt = format!("sock5://me:secret@{proxy}");
    let refused = play(&url, &[("ALL_PROXY", &misspelt)]).fails().says(&["ALL_PROXY does not name a proxy"]);
    assert!(!refused.stderr.contains("secret"));
    assert_eq!(direct.request_count(), 0);

    play(&direct.url, &[("ALL_PROXY", &misspelt)]).succeeds();
}
