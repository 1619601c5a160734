//! A whole match between real processes on loopback, in real time. It takes three minutes.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

use crate::measure::report::{Limit, Report};
use crate::{PLAYERS, measure};

const LEVEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/tag");
const TICKS: u64 = 10_000;

/// Runs the command with `folder` as its home, and its standard error in the file `log`.
fn start(folder: &Path, log: &str, arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickstone"));
    command.args(arguments).current_dir(folder).env("HOME", folder).env_remove("XDG_DATA_HOME");
    let log = File::options().create(true).append(true).open(folder.join(log)).unwrap();
    command.stdout(std::process::Stdio::null()).stderr(log).spawn().unwrap()
}

fn signal(child: &Child, name: &str) {
    assert!(Command::new("kill").args([name, &child.id().to_string()]).status().unwrap().success());
}

/// Each player turns about once a second, at ticks of their own.
fn write_input(folder: &Path) {
    let mut entries = Vec::new();
    for tick in (0..TICKS).step_by(4) {
        let [x, y] = [tick / 64 % 3, tick / 192 % 3].map(|step| step as i32 - 1);
        let player = tick / 4 % PLAYERS as u64;
        entries.push(format!(r#"{{"tick": {tick}, "action": "Move", "value": [{x}, {y}], "player": {player}}}"#));
    }
    fs::write(folder.join("input.json"), format!("[{}]", entries.join(","))).unwrap();
}

pub fn run(report: &mut Report) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let log = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    write_input(folder);

    let ticks = TICKS.to_string();
    let serve =
        ["serve", LEVEL, "--address=127.0.0.1:0", "--ticks", &ticks, "--record=match.replay", "--dump=server.json"];
    let mut server = start(folder, "server.log", &serve);
    let address = loop {
        if let Some((line, _)) = log("server.log").split_once('\n') {
            break line.strip_prefix("listening at ").expect(line).to_owned();
        }
        sleep(Duration::from_millis(5));
    };
    let began = measure::now();
    let join = |number: usize| {
        let own = [format!("--name=bot{number}"), format!("--fault-seed={number}"), format!("--dump={number}.json")];
        let shared =
            ["join", &address, LEVEL, "--headless", "--ticks=99999", "--input=input.json", "--delay=100", "--loss=5"];
        start(folder, &format!("{number}.log"), &[&shared[..], &own.each_ref().map(String::as_str)].concat())
    };
    let mut players: Vec<Child> = (0..PLAYERS).map(join).collect();

    for (number, player) in players.iter_mut().enumerate().take(12) {
        sleep(Duration::from_secs(6));
        let how = ["-TERM", "-KILL", "-STOP"][number % 3];
        signal(player, how);
        sleep(Duration::from_secs(5));
        if how == "-STOP" {
            signal(player, "-CONT");
        } else {
            player.wait().unwrap();
            *player = join(number);
        }
    }

    assert!(server.wait().unwrap().success(), "{}", log("server.log"));
    let seconds = began.elapsed().as_secs_f64();
    let hash = |file: &str| serde_json::from_str::<serde_json::Value>(&log(file)).unwrap()["hash"].clone();
    let mut agreeing = 0;
    for (number, player) in players.iter_mut().enumerate() {
        let has_ended_well = player.wait().unwrap().success();
        let log = log(&format!("{number}.log"));
        assert!(has_ended_well && !log.contains("warning"), "{log}");
        let mut seats: Vec<&str> = log.lines().filter(|line| line.starts_with("you are")).collect();
        seats.dedup();
        assert_eq!(seats.len(), 1, "{log}");
        agreeing += u32::from(hash(&format!("{number}.json")) == hash("server.json"));
    }
    assert!(start(folder, "replay.log", &["replay", "match.replay", "--headless"]).wait().unwrap().success());

    let work = "Of 16 processes at 100 ms and 5% loss, 12 of them stopped, killed or paused: those that never diverged";
    report.amount(work, agreeing.into(), "players", Limit::AtLeast(PLAYERS as f64));
    report.amount("The server's 10,000 ticks, which at 60 a second take 166.7 s", seconds, "s", Limit::Under(170.0));
}
