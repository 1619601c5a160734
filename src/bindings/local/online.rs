//! Hosting, joining and finding games, for local scripts.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tickstone_data::{Reader, ValueError};
use tickstone_script::{Api, Fault, IntoVal, Outcome, Text, Val};
use tickstone_sim::{Sim, Work};

use crate::local::{FoundGame, JoinOptions, Local, NetStatus, ServerOptions};

#[derive(Default, Deserialize)]
#[serde(default)]
struct WrittenHost {
    address: Option<String>,
    name: String,
    password: String,
    seats: Option<u8>,
    spectators: Option<u8>,
    websocket: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WrittenJoin {
    name: String,
    password: String,
    pin: String,
    spectate: bool,
}

pub(super) fn bind(api: &mut Api) {
    api.section("Network play");
    api.function(
        "host_game()",
        "Lets other programs on this machine join the game as it is now.",
        Local::native(|_: &Sim, local: &mut Local| host_game(local, WrittenHost::default())),
    );
    api.function(
        "host_game(options)",
        "With a map of any of `address` (\"0.0.0.0\" for every network), `name`, `password`, `seats`, `spectators` \
         and `websocket`.",
        Local::native(|game: &Sim, local: &mut Local, options: Val| -> Outcome<()> {
            host_game(local, read_options(game, &options)?);
            Ok(())
        }),
    );
    api.function(
        "join_game(address)",
        "Puts the game aside for that of a server, until this player leaves.",
        Local::native(|_: &Sim, local: &mut Local, address: Text| local.join_game(&address, JoinOptions::default())),
    );
    api.function(
        "join_game(address, options)",
        "With a map of any of `name`, `password`, `pin` (the server's key) and `spectate`.",
        Local::native(join_game),
    );
    api.function(
        "leave_game()",
        "Stops hosting, playing or connecting.",
        Local::native(|_: &Sim, local: &mut Local| local.leave_game()),
    );
    api.function("net_status()", "\"offline\", \"connecting\", \"hosting\" or \"joined\".", Local::native(net_status));
    api.function(
        "net_error()",
        "Why the last attempt was refused, or the last game ended without this player's leaving; or `()`.",
        Local::native(|_: &Sim, local: &mut Local| local.net_error()),
    );
    api.function(
        "net_address()",
        "Where the server listens, or `()`.",
        Local::native(|_: &Sim, local: &mut Local| local.net_address()),
    );
    api.function(
        "net_key()",
        "The server's key, which `join_game` takes as `pin`, or `()`.",
        Local::native(|_: &Sim, local: &mut Local| local.net_key().map(|key| key.to_string())),
    );
    let doc = "Who is in the game: `player` (`()` for a spectator), `name`, and `ping` in milliseconds.";
    api.function("roster()", doc, Local::native(roster));
    api.function(
        "find_games()",
        "The games on the local network: `address`, `name`, `players`, `seats` and `password`. Call it in each frame.",
        Local::native(|game: &Sim, local: &mut Local| found_games(game, local.find_games())),
    );
    let doc = "Asks at another port or address, such as \"255.255.255.255:7800\".";
    api.function("find_games(address)", doc, Local::native(find_games_at));
}

fn read_options<T: DeserializeOwned>(game: &Sim, options: &Val) -> Outcome<T> {
    let options = options.to_value();
    game.charge_copy(&options);
    let unusable = |error: ValueError| Fault::new(format!("the options cannot be used: {error}"));
    let reader = Reader::new();
    let read = reader.read(&options).map_err(unusable)?;
    // A misspelt password must not leave a game open.
    match reader.into_warnings().into_iter().next() {
        Some(unknown_field) => Err(unusable(unknown_field)),
        None => Ok(read),
    }
}

fn host_game(local: &mut Local, written: WrittenHost) {
    let mut options = ServerOptions::default().with_name(&written.name).with_password(&written.password);
    options.seats = written.seats.unwrap_or(options.seats);
    options.spectators = written.spectators.unwrap_or(options.spectators);
    options.has_websocket = written.websocket.unwrap_or(options.has_websocket);
    local.host_game(written.address.as_deref().unwrap_or("127.0.0.1"), options);
}

fn join_game(game: &Sim, local: &mut Local, address: Text, options: Val) -> Outcome<()> {
    let written: WrittenJoin = read_options(game, &options)?;
    let mut options = JoinOptions::default().with_name(&written.name).with_password(&written.password);
    options.is_spectator = written.spectate;
    if !written.pin.is_empty() {
        options.pin = Some(written.pin.parse()?);
    }
    local.join_game(&address, options);
    Ok(())
}

fn net_status(_: &Sim, local: &mut Local) -> String {
    let status = match local.net_status() {
        NetStatus::Offline => "offline",
        NetStatus::Connecting => "connecting",
        NetStatus::Hosting => "hosting",
        NetStatus::Joined => "joined",
    };
    status.to_owned()
}

fn roster(game: &Sim, local: &mut Local) -> Vec<Val> {
    let mut maps = Vec::new();
    for entry in local.roster() {
        game.charge(Work::Test, 1);
        game.charge_memory(512);
        maps.push(Val::map([
            ("player", entry.player.map(i64::from).into_val()),
            ("name", entry.name.into_val()),
            ("ping", (entry.ping.as_millis() as i64).into_val()),
        ]));
    }
    maps
}

fn find_games_at(game: &Sim, local: &mut Local, address: Text) -> Outcome<Vec<Val>> {
    let Ok(target) = address.parse() else {
        return Err(Fault::new("this is not an address with a port").help("write one as in 255.255.255.255:7800"));
    };
    Ok(found_games(game, local.find_games_at(target)))
}

fn found_games(game: &Sim, games: Vec<FoundGame>) -> Vec<Val> {
    let mut maps = Vec::new();
    for found in games {
        game.charge(Work::Test, 1);
        game.charge_memory(512);
        maps.push(Val::map([
            ("address", found.address.to_string().into_val()),
            ("name", found.name.into_val()),
            ("players", i64::from(found.players).into_val()),
            ("seats", i64::from(found.seats).into_val()),
            ("password", found.has_password.into_val()),
        ]));
    }
    maps
}
