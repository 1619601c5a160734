//! Hosting, finding, joining and leaving, by a game's own local script.

use super::servers::{greeting_project, in_namespace, serve};
use super::*;

/// The game, with `script` on the player's side.
fn with_menu(script: &str) -> Project {
    let project = greeting_project();
    let menu = r#"{"id": "menu", "name": "Menu", "components": [{"type": "SCRIPT", "script": "menu", "local": true}]},
        {"id": "crate""#;
    let level = project.read_text("main.scene.json").replace(r#"{"id": "crate""#, menu);
    project.with("main.scene.json", level).with("menu.rhai", script)
}

/// What it does depends on the setting `role`, and it asks for games at `where`.
const MENU: &str = r#"
fn on_start() {
    this.status = "offline";
    this.frames = 0;
    this.has_tried = false;
    if setting("role", "") == "host" { host_game(#{ address: setting("where", ""), name: "Ann", password: "sesame" }); }
}

fn on_frame(dt) {
    if net_status() != this.status {
        this.status = net_status();
        print(`${this.status} as ${local_player()} at ${net_address()} with error ${net_error()}`);
    }
    if setting("role", "") != "guest" { return; }

    if this.status == "joined" {
        this.frames += 1;
        if this.frames == 30 {
            print(`roster ${roster().map(|entry| `${entry.player} ${entry.name} ${entry.ping < 5000}`)}`);
            leave_game();
        }
    } else if this.status == "offline" && this.frames > 0 {
        quit();
    } else if this.status == "offline" {
        let games = if setting("where", "") == "" { find_games() } else { find_games(setting("where", "")) };
        for game in games {
            print(`found ${game.name} ${game.players}/${game.seats} ${game.password}`);
            join_game(game.address, #{ name: "Bo", password: if this.has_tried { "sesame" } else { "wrong" } });
            this.has_tried = true;
        }
    }
}
"#;

/// Writes the settings of the user whose data folder is `home`.
fn set_role(project: &Project, home: &str, role: &str, address: &str) {
    let folder = project.root().file_name().unwrap().to_str().unwrap().replace('.', "_");
    let settings = format!(r#"{{"role": "{role}", "where": "{address}"}}"#);
    project.write(&format!("{home}/tickstone/{folder}/settings.json"), settings);
}

fn run_as(project: &Project, role: &str, address: &str, flags: &str) -> RunningCommand {
    set_role(project, role, role, address);
    let mut command = project.command(&format!("run main.scene.json --headless --ticks 999999 {flags}"));
    RunningCommand::start(command.env("TICKSTONE_DATA", project.path(role)))
}

#[test]
fn a_local_script_finds_a_game_is_refused_joins_reads_the_roster_and_leaves_for_its_own_game() {
    let project = with_menu(MENU);
    let host = run_as(&project, "host", "127.0.0.1:0", "--input input.json");
    let address = host.wait_for("hosting as 0 at ").replace(" with error ", "");
    host.wait_for("jump 1");
    let guest = run_as(&project, "guest", &address, "--dump guest.json --record guest.replay");

    let result = guest.finish().succeeds().says(&[
        "found Ann 1/32 true",
        "connecting as 0",
        "did not give the right password\n",
        &format!("joined as 1 at {address}"),
        r#"roster ["0 Ann true", "1 Bo true"]"#,
    ]);
    assert!(result.stdout.ends_with("offline as 0 at  with error \n"), "{}", result.stdout);
    host.wait_for("left 1 of [0]");

    let own_game = project.json("guest.json");
    assert!(position(&own_game, "hero").x.abs() < 0.01, "the host's hero has walked, and the guest's own has not");
    assert_eq!(project.dump("replay guest.replay")["hash"], own_game["hash"]);
}

#[test]
#[ignore = "needs iproute2, and the right to make a network namespace"]
fn in_a_namespace_a_game_on_another_machine_of_the_local_network_is_found_by_broadcast() {
    let project = with_menu(MENU);
    set_role(&project, "host", "host", "0.0.0.0");
    set_role(&project, "guest", "guest", "");
    let script = r#"run="timeout 100 $T run main.scene.json --headless --ticks 999999"
        XDG_DATA_HOME=$PWD/host unshare --net $run >host.log & host=$!; trap 'kill $host' EXIT
        until grep -q hosting host.log; do kill -0 $host; sleep 0.1; done
        ip link add guest type veth peer name host netns $host
        ip addr add 10.9.0.2/24 dev guest; ip link set guest up; ip route add default dev guest
        nsenter --target $host --net sh -c 'ip addr add 10.9.0.1/24 dev host; ip link set host up'
        XDG_DATA_HOME=$PWD/guest $run"#;
    in_namespace(&project, script).succeeds().says(&["found Ann 1/32 true", "joined as 1 at 10.9.0.1:7777"]);
}

#[test]
fn a_mistake_in_going_online_is_shown_and_the_game_goes_on() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    for (call, words) in [
        (format!(r#"host_game(#{{ address: "{}" }})"#, silent.local_addr().unwrap()), "cannot listen"),
        (r#"host_game(#{ address: "127.0.0.1:0", seats: 40 })"#.to_owned(), "cannot have 40 seats"),
        (r#"join_game("127.0.0.1:1", #{ name: "two\nlines" })"#.to_owned(), "control characters"),
    ] {
        let script =
            format!("fn on_start() {{ {call}; }} fn on_frame(dt) {{ if tick() == 9 {{ print(net_error()); }} }}");
        let result = with_menu(&script).run("run main.scene.json --headless --ticks 10").succeeds();
        assert!(result.stdout.contains(words), "{result:?}");
    }
    let misspelt = with_menu(r#"fn on_start() { host_game(#{ pasword: "sesame" }); }"#);
    misspelt.run("run main.scene.json --headless --ticks 2").fails().says(&["pasword", "menu.rhai:1"]);
}

#[test]
fn a_guests_local_scripts_start_only_once_it_knows_its_seat() {
    let project = with_menu("fn on_start() { print(`I am ${local_player()}`); }");
    let (_server, address) = serve(&project, "");
    let first = join(&project, &address, "--ticks 999999");
    first.wait_for("I am 0");
    join(&project, &address, "--ticks 5").finish().succeeds().says(&["I am 1"]);
}

#[test]
fn a_menus_guest_learns_why_its_game_is_back_and_a_host_can_load_the_slot_alone() {
    let script = r#"
        fn on_start() {
            this.stage = 0;
            if setting("role", "") == "host" { host_game(#{ address: "127.0.0.1:0" }); } else { join_game(setting("where", "")); }
        }
        fn on_frame(dt) {
            if this.stage == 0 && net_key() != () { this.stage = 1; print(`key ${net_key()} at ${net_address()}`); }
            if net_error() != () { print(`back: ${net_error()}`); quit(); }
            if setting("role", "") != "host" { return; }
            if this.stage == 1 && players().len() == 2 { this.stage = 2; save_game("both"); leave_game(); }
            else if this.stage == 2 && net_status() == "offline" && players().len() == 1 { this.stage = 3; load_game("both"); }
            else if this.stage >= 3 { this.stage += 1; }
            if this.stage == 9 { print(`loaded ${has_save("both")} with ${players()}`); quit(); }
        }"#;
    let project = with_menu(script);
    let host = run_as(&project, "host", "", "");
    let key_and_address = host.wait_for("key ");
    let guest = run_as(&project, "guest", key_and_address.split_once(" at ").unwrap().1, "");
    guest.finish().succeeds().says(&["back: the server has ended the game"]);
    let printed = host.finish().succeeds().says(&["loaded true with [0]"]).stdout;
    assert_eq!(printed.matches("left 1 of [0]").count(), 2, "{printed}");
}

#[test]
fn a_runs_ticks_count_those_that_it_plays_online() {
    let (_server, address) = serve(&with_menu(""), "");
    let project = with_menu(&format!(
        r#"fn on_start() {{ join_game("{address}"); }} fn on_frame(dt) {{ print(net_status()); }}"#
    ));
    let printed = project.run("run main.scene.json --headless --ticks 50").succeeds().stdout;
    assert_eq!(printed.matches("joined\n").count(), 49, "one tick ran before it asked:\n{printed}");
}

#[test]
fn two_games_in_one_process_meet_on_transports_that_their_local_systems_bring() {
    use tickstone::net::{Faults, JoinOptions, NetStatus, Quic, Secret, ServerOptions};
    use tickstone::prelude::*;

    let folder = tempfile::tempdir().unwrap();
    // The game ends for both once the guest's action has reached it.
    let game = || {
        Game::new().user_folder(folder.path()).system(|sim| {
            if sim.input.player(1).pressed("Jump") {
                sim.output(Output::Quit);
            }
        })
    };
    let play = |game: Game, dump: &str| {
        let dump = folder.path().join(dump);
        let status = game.run_with(["run", "--headless", "--ticks", "7200", "--dump", dump.to_str().unwrap()]);
        assert_eq!(status, ExitCode::SUCCESS);
        serde_json::from_slice::<serde_json::Value>(&std::fs::read(dump).unwrap()).unwrap()["tick"].as_u64().unwrap()
    };

    let (send_address, address) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        let host = scope.spawn(|| {
            let hosting = game().on_local_start(move |_, local| {
                let transport = Quic::listen(([127, 0, 0, 1], 0).into(), &Secret::random(), Faults::default()).unwrap();
                send_address.send(transport.address()).unwrap();
                local.host_game_on(transport, ServerOptions::default());
            });
            play(hosting, "host.json")
        });
        let address = address.recv().unwrap();
        let joining = game().on_local_start(move |_, local| {
            local.join_game_on(Quic::connect(address, None, Faults::default()).unwrap(), JoinOptions::default());
        });
        let jumping =
            joining.local_system(|_, local| local.set_action("Jump", local.net_status() == NetStatus::Joined));
        assert_eq!(play(jumping, "guest.json"), 1, "the guest has its own game back");
        assert!(host.join().unwrap() < 7200);
    });
}

/// Starts a game whose menu hosts with these further options, and returns it with its project and its address.
fn host_from_menu(options: &str) -> (RunningCommand, Project, String) {
    let start = format!(r#"fn on_start() {{ host_game(#{{ address: "127.0.0.1:0", {options} }}); }}"#);
    let frame = r#"fn on_frame(dt) { if net_status() == "hosting" { print(`hosting at ${net_address()}`); } }"#;
    let project = with_menu(&(start + frame));
    let host = RunningCommand::start(&mut project.command("run main.scene.json --headless --ticks 999999"));
    let address = host.wait_for("hosting at ");
    (host, project, address)
}

#[test]
fn a_game_that_is_hosted_from_a_menu_takes_websockets_unless_it_says_not_to() {
    let (_host, project, address) = host_from_menu("");
    join(&project, &format!("ws://{address}"), "--ticks 5").finish().succeeds().says(&["you are player 1"]);
    let (_host, project, address) = host_from_menu("websocket: false");
    join(&project, &format!("ws://{address}"), "--ticks 5").finish().fails().says(&["cannot connect"]);
}

#[cfg(unix)]
#[test]
fn sigterm_to_a_game_that_hosts_from_its_menu_tells_its_guests() {
    let (host, project, address) = host_from_menu("");
    let guest = join(&project, &address, "--ticks 999999");
    guest.wait_for("you are player 1");
    super::servers::signal(&host, "-TERM");
    guest.finish().succeeds().says(&["the server has ended the game"]);
    host.finish().succeeds();
}
