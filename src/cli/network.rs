//! `host` and `join`.
#![allow(clippy::disallowed_methods, reason = "the clock only limits the wait for peers")]

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use tickstone_data::Diagnostic;

use super::Outcome;
use super::arguments::{Scripts, read_input};
use super::outputs::OutputFlags;
use crate::net::{Guest, Host, NetPlay, NetSettings, Party};
use crate::report::Console;
use crate::{Game, InputList, Launch, Session};

const DEFAULT_ADDRESS: &str = "127.0.0.1:7777";
const DEFAULT_PORT: u16 = 7777;
const BETWEEN_POLLS: Duration = Duration::from_millis(5);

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
    scripts: Option<Scripts>,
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
    /// How long a peer may be silent before it is given up
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    timeout: u32,
    /// Where to write the state on a desync [default: the working folder]
    #[arg(long, value_name = "DIR")]
    desync_folder: Option<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn host(game: &Game, arguments: HostArguments, console: &mut Console) -> Outcome {
    let HostArguments { level, address, players, spectators, wait, seed, scripts, flags } = arguments;
    let input = read_input(flags.input.as_deref(), console)?;
    let mut session =
        Session::start(game, &Launch { level, seed, players, scripts: scripts.map(Into::into), save: None })?;
    console.drain(&mut session);
    let socket = bind(resolve(&address)?)?;
    let address = socket.local_addr().map_or(address, |bound| bound.to_string());
    console.note(format!("waiting for {} more at {address}", players - 1 + spectators));

    let (mut host, opened) = (Host::new(socket, session, spectators), Instant::now());
    while !host.poll(|refusal| console.report(refusal)) {
        if opened.elapsed().as_secs() >= wait.into() {
            return Err(Diagnostic::error(format!("not everyone joined within {wait} seconds"))
                .help(format!("each must run `join {address}`; --wait gives them longer")));
        }
        std::thread::sleep(BETWEEN_POLLS);
    }
    play(game, host.start(), input, flags, console)
}

pub(super) fn join(
    game: &Game,
    JoinArguments { address, level, spectate, flags }: JoinArguments,
    console: &mut Console,
) -> Outcome {
    let input = read_input(flags.input.as_deref(), console)?;
    let host = resolve(&address)?;
    let own = match host {
        _ if host.ip().is_loopback() => host.ip(),
        SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let mut guest =
        Guest::new(bind(SocketAddr::new(own, 0))?, host, game, Launch { level, ..Launch::default() }, spectate);
    while !guest.poll()? {
        if guest.silence().as_secs() >= flags.timeout.into() {
            return Err(Diagnostic::error(format!("no host answers at {host}"))
                .help("start `host` first, with an --address that this machine can reach over UDP"));
        }
        std::thread::sleep(BETWEEN_POLLS);
    }
    play(game, guest.start(), input, flags, console)
}

fn play(game: &Game, party: Party, input: InputList, flags: Flags, console: &mut Console) -> Outcome {
    let screen = flags.output.open_screen(true, console);
    let ticks = flags.ticks.or(screen.is_none().then_some(super::run::DEFAULT_HEADLESS_TICKS));
    let settings = NetSettings {
        input_delay: flags.input_delay.unwrap_or(if flags.input.is_some() { 0 } else { 2 }),
        input,
        ticks,
        timeout: Duration::from_secs(flags.timeout.into()),
        desync_folder: flags.desync_folder.unwrap_or_default(),
    };
    let mut play = NetPlay::new(party, settings)?;
    console.note(format!("you are {}", play.own_name()));
    flags.record.iter().try_for_each(|path| play.session.record(path))?;
    let outcome = flags.output.play(game, screen, &mut play, ticks.unwrap_or(0), console);
    flags.output.write_final_state(game, &mut play.session, console);
    outcome
}

/// The port may be left out. A name's IPv4 address is preferred, as that is where a host listens by default.
fn resolve(address: &str) -> Result<SocketAddr, Diagnostic> {
    let found = address.to_socket_addrs().or_else(|_| (address, DEFAULT_PORT).to_socket_addrs());
    found.ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6)).ok_or_else(|| {
        Diagnostic::error(format!("\"{address}\" is not an address")).help(format!("write one as in {DEFAULT_ADDRESS}"))
    })
}

fn bind(address: SocketAddr) -> Result<UdpSocket, Diagnostic> {
    UdpSocket::bind(address).and_then(|socket| socket.set_nonblocking(true).map(|()| socket)).map_err(|error| {
        Diagnostic::error(format!("cannot listen at {address}: {error}")).help("choose another --address or port")
    })
}
