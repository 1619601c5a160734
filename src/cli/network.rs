//! `host` and `join`: the two sides of a network game.

#![allow(clippy::disallowed_methods, reason = "the clock only limits the wait for peers")]

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use tickstone_data::Diagnostic;

use super::arguments::{DEFAULT_HEADLESS_TICKS, ScriptMode, read_input};
use super::outputs::OutputFlags;
use crate::app::console::Console;
use crate::game::Game;
use crate::net::{ConnectedSession, Guest, Host, NetDriver, NetSettings};
use crate::runtime::input_list::InputList;
use crate::runtime::launch::Launch;
use crate::runtime::session::Session;

const DEFAULT_ADDRESS: &str = "127.0.0.1:7777";
const DEFAULT_PORT: u16 = 7777;
/// In ticks.
const DEFAULT_INPUT_DELAY: u8 = 2;
const POLL_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Args)]
pub(super) struct HostArguments {
    /// A manifest, a project's folder, a model or a voxel world [default: the game's own level]
    level: Option<String>,
    /// Where to listen. The default reaches only this machine; 0.0.0.0 reaches every network that it is on
    #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
    address: String,
    /// How many players there are, the host among them
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u8).range(2..=4))]
    players: u8,
    /// How many spectators to wait for
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u8).range(..=16))]
    spectators: u8,
    /// How long to wait for them all
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    wait: u32,
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How scripts run; `plain` uses only Rhai's own interpreter
    #[arg(long, value_name = "MODE", ignore_case = true)]
    scripts: Option<ScriptMode>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
pub(super) struct JoinArguments {
    /// Where the host listens
    #[arg(default_value = DEFAULT_ADDRESS)]
    address: String,
    /// Your copy of the host's level [default: the game's own level]
    level: Option<String>,
    /// Watches, and does not play
    #[arg(long)]
    spectate: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
struct Flags {
    /// Stops after this many ticks [default with no window: 600]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// A JSON list of changes to this player's actions
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Writes a recording, which `replay` plays
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Ticks before your own input takes effect; more means shorter rollbacks [default: 2, and 0 with --input]
    #[arg(long, value_name = "TICKS", value_parser = value_parser!(u8).range(..=10))]
    input_delay: Option<u8>,
    /// How long a peer may be silent before it is disconnected
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    timeout: u32,
    /// Where to write the state on a desync [default: the working folder]
    #[arg(long, value_name = "DIR")]
    desync_folder: Option<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn host(game: &Game, arguments: HostArguments, console: &mut Console) -> Result<(), Diagnostic> {
    let HostArguments { level, address, players, spectators, wait, seed, scripts, flags } = arguments;
    let input = read_input(flags.input.as_deref(), console)?;
    let launch = Launch { level, seed, players, scripts: scripts.map(Into::into), save: None };
    let mut session = Session::start(game, &launch)?;
    console.drain(&mut session);

    // With port 0, only the socket knows the port that guests need.
    let socket = bind(resolve(&address)?)?;
    let address = socket.local_addr().map_or(address, |bound| bound.to_string());
    console.note(format!("waiting for {} more at {address}", players - 1 + spectators));

    let mut host = Host::new(socket, session, spectators);
    let opened = Instant::now();
    while !host.poll(|refusal| console.report(refusal)) {
        if opened.elapsed().as_secs() >= wait.into() {
            return Err(Diagnostic::error(format!("not everyone joined within {wait} seconds"))
                .help(format!("each must run `join {address}`; --wait gives them longer")));
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    play(game, host.start(), input, flags, console)
}

pub(super) fn join(game: &Game, arguments: JoinArguments, console: &mut Console) -> Result<(), Diagnostic> {
    let JoinArguments { address, level, spectate, flags } = arguments;
    let input = read_input(flags.input.as_deref(), console)?;
    let host = resolve(&address)?;

    // A game on this machine opens no port to the network.
    let own_ip = if host.ip().is_loopback() {
        host.ip()
    } else if host.is_ipv4() {
        Ipv4Addr::UNSPECIFIED.into()
    } else {
        Ipv6Addr::UNSPECIFIED.into()
    };
    let socket = bind(SocketAddr::new(own_ip, 0))?;

    let mut guest = Guest::new(socket, host, game, Launch { level, ..Launch::default() }, spectate);
    while !guest.poll()? {
        if guest.silence().as_secs() >= flags.timeout.into() {
            return Err(Diagnostic::error(format!("no host answers at {host}"))
                .help("start `host` first, with an --address that this machine can reach over UDP"));
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    play(game, guest.start(), input, flags, console)
}

fn play(
    game: &Game,
    connected: ConnectedSession,
    input: InputList,
    flags: Flags,
    console: &mut Console,
) -> Result<(), Diagnostic> {
    let screen = flags.output.open_screen(console);
    let mut ticks = flags.ticks;
    if ticks.is_none() && screen.is_none() {
        ticks = Some(DEFAULT_HEADLESS_TICKS);
    }

    // An input list names exact ticks, which a delay would shift.
    let default_delay = if flags.input.is_some() { 0 } else { DEFAULT_INPUT_DELAY };
    let settings = NetSettings {
        input_delay: flags.input_delay.unwrap_or(default_delay),
        input,
        ticks,
        timeout: Duration::from_secs(flags.timeout.into()),
        desync_folder: flags.desync_folder.unwrap_or_default(),
    };
    let mut driver = NetDriver::new(connected, settings)?;
    driver.session.keep_settings();
    console.note(format!("you are {}", driver.own_name()));
    if let Some(path) = &flags.record {
        driver.session.record(path)?;
    }

    let result = flags.output.play(game, screen, &mut driver, ticks.unwrap_or(0), console);
    flags.output.write_final_state(game, &mut driver.session, console);
    result
}

/// The port may be left out. A name's IPv4 address is preferred, as that is where a host listens by default.
fn resolve(address: &str) -> Result<SocketAddr, Diagnostic> {
    let found = address.to_socket_addrs().or_else(|_| (address, DEFAULT_PORT).to_socket_addrs());
    if let Ok(candidates) = found
        && let Some(best) = candidates.min_by_key(SocketAddr::is_ipv6)
    {
        return Ok(best);
    }
    Err(Diagnostic::error(format!("\"{address}\" is not an address"))
        .help(format!("write one as in {DEFAULT_ADDRESS}")))
}

fn bind(address: SocketAddr) -> Result<UdpSocket, Diagnostic> {
    let cannot_listen = |error: std::io::Error| {
        Diagnostic::error(format!("cannot listen at {address}: {error}")).help("choose another --address or port")
    };
    let socket = UdpSocket::bind(address).map_err(cannot_listen)?;
    socket.set_nonblocking(true).map_err(cannot_listen)?;
    Ok(socket)
}
