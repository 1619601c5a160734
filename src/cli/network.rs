//! `serve`, `host` and `join`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use tickstone_data::Diagnostic;
use tickstone_net::{Listening, PublicKey, Secret, WebSocketOptions, connect, listen, resolve};
use tickstone_platform::thread;
use tickstone_sim::MAX_PLAYERS;

use super::arguments::{DEFAULT_HEADLESS_TICKS, ScriptMode, read_input};
use super::fault_flags::FaultFlags;
use super::outputs::OutputFlags;
use crate::app::Screen;
use crate::app::console::Console;
use crate::game::Game;
use crate::local::{JoinOptions, MAX_SPECTATORS, ServerOptions};
use crate::online::{Client, Lobby, NetDriver, Server, StopSignal, server_key};
use crate::runtime::launch::Launch;
use crate::runtime::play::TickDriver;
use crate::runtime::session::Session;

const DEFAULT_ADDRESS: &str = "127.0.0.1:7777";
/// In the user's folder, for a server that is stopped and was given no `--save`.
const DEFAULT_SAVE: &str = "server.save";

#[derive(Args)]
pub(super) struct ServeArguments {
    #[command(flatten)]
    server: ServerFlags,
    /// The most players
    #[arg(long, value_name = "N", default_value_t = MAX_PLAYERS, value_parser = seat_count())]
    players: u8,
    /// The most spectators
    #[arg(long, value_name = "N", default_value_t = MAX_SPECTATORS, value_parser = spectator_count())]
    spectators: u8,
    /// Stops after this many ticks [default: never]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    #[command(flatten)]
    shared: SharedFlags,
}

#[derive(Args)]
pub(super) struct HostArguments {
    #[command(flatten)]
    server: ServerFlags,
    /// How many players the game begins with, the host among them
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = seat_count())]
    pub(super) players: u8,
    /// The most players [default: as many as --players, or 32 if that is 1]
    #[arg(long, value_name = "N", value_parser = seat_count())]
    seats: Option<u8>,
    /// How many spectators to wait for
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = spectator_count())]
    pub(super) spectators: u8,
    /// How long to wait for them all
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    wait: u32,
    #[command(flatten)]
    pub(super) player: PlayerFlags,
    #[command(flatten)]
    pub(super) shared: SharedFlags,
}

#[derive(Args)]
pub(super) struct JoinArguments {
    /// Where the server listens, or the ws:// or wss:// URL of its WebSocket
    #[arg(default_value = DEFAULT_ADDRESS)]
    address: String,
    /// Your copy of the server's level [default: the game's own level]
    level: Option<String>,
    /// Watches, and does not play
    #[arg(long)]
    spectate: bool,
    /// Talks only to the server that has this key, which it prints when it starts
    #[arg(long, value_name = "KEY", value_parser = parse_key)]
    pin: Option<PublicKey>,
    #[command(flatten)]
    player: PlayerFlags,
    #[command(flatten)]
    shared: SharedFlags,
}

#[derive(Args)]
struct ServerFlags {
    /// A manifest, a project's folder, a model or a voxel world [default: the game's own level]
    level: Option<String>,
    /// Where to listen. The default reaches only this machine; 0.0.0.0 reaches every network that it is on
    #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
    address: String,
    /// The server's private key, which is made if it does not exist [default: server.key in the user's folder]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Where browsers join, over TCP [default: as --address]
    #[arg(long, value_name = "ADDRESS")]
    websocket: Option<String>,
    /// Opens no TCP port, so that browsers cannot join
    #[arg(long, conflicts_with_all = ["websocket", "certificate"])]
    no_websocket: bool,
    /// A PEM certificate chain. Browsers then join by wss://, which is encrypted, and not by ws://
    #[arg(long, value_name = "FILE", requires = "certificate_key")]
    certificate: Option<PathBuf>,
    /// That certificate's private key, as PEM
    #[arg(long, value_name = "FILE", requires = "certificate")]
    certificate_key: Option<PathBuf>,
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Continues from a save, with its own random numbers
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// How scripts run; `plain` uses only Rhai's own interpreter
    #[arg(long, value_name = "MODE", ignore_case = true)]
    scripts: Option<ScriptMode>,
}

#[derive(Args)]
pub(super) struct PlayerFlags {
    /// Stops after this many ticks of this player's [default with no window: 600]
    #[arg(long, value_name = "N")]
    pub(super) ticks: Option<u64>,
    /// A JSON list of changes to this player's actions
    #[arg(long, value_name = "FILE")]
    pub(super) input: Option<PathBuf>,
    /// Ticks before your own input takes effect; more means shorter rollbacks [default: as the link needs]
    #[arg(long, value_name = "TICKS", value_parser = value_parser!(u8).range(..=10))]
    pub(super) input_delay: Option<u8>,
}

#[derive(Args)]
pub(super) struct SharedFlags {
    /// The player's name, which keeps their seat for them; or the name under which a server is found
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// The password that players must give
    #[arg(long, value_name = "TEXT")]
    pub(super) password: Option<String>,
    /// Writes a recording, which `replay` plays
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// How long a peer may be silent before it is disconnected
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    pub(super) timeout: u32,
    /// Where to write the states of a desync [default: the working folder]
    #[arg(long, value_name = "DIR")]
    pub(super) desync_folder: Option<PathBuf>,
    #[command(flatten)]
    pub(super) faults: FaultFlags,
    #[command(flatten)]
    pub(super) output: OutputFlags,
}

fn seat_count() -> clap::builder::RangedI64ValueParser<u8> {
    value_parser!(u8).range(1..=i64::from(MAX_PLAYERS))
}

fn spectator_count() -> clap::builder::RangedI64ValueParser<u8> {
    value_parser!(u8).range(..=i64::from(MAX_SPECTATORS))
}

fn parse_key(text: &str) -> Result<PublicKey, String> {
    text.parse().map_err(|problem: Diagnostic| problem.message().to_owned())
}

pub(super) fn serve(game: &Game, arguments: ServeArguments, console: &mut Console) -> Result<(), Diagnostic> {
    let ServeArguments { server: flags, players, spectators, ticks, shared } = arguments;
    shared.output.check_save_folder()?;
    let mut session = flags.start(game, 0, console)?;
    let Listening { transport, address, websocket_url, .. } = flags.listen(&mut session, &shared, console)?;
    let key = transport.server_key();
    let options = shared.server_options().with_seats(players).with_spectators(spectators);
    let mut server = Server::new(&mut session, transport, options, false)?;
    server.set_tick_limit(ticks);

    let signal = StopSignal::listen()?;
    let mut driver = NetDriver::serving(game, &mut session, server, signal.0.clone());
    console.note(format!("listening at {address}"));
    announce(websocket_url, key, console);
    let result = shared.play(game, None, &mut driver, ticks, console);

    console.note(format!("stopped after {} ticks", driver.local.session.sim().time.tick));
    if signal.has_come() && !shared.output.has_save() {
        let path = session.user_folder().map_or(DEFAULT_SAVE.into(), |folder| folder.join(DEFAULT_SAVE));
        session.save(&path)?;
        console.note(format!("saved the game; --load {} continues it", path.display()));
    }
    result
}

pub(super) fn host(game: &Game, arguments: HostArguments, console: &mut Console) -> Result<(), Diagnostic> {
    host_with(game, &arguments, console, |_, _| Ok(()))
}

/// Calls `on_listening` with the server's address and the level that was named, before it waits for anyone.
pub(super) fn host_with(
    game: &Game,
    arguments: &HostArguments,
    console: &mut Console,
    on_listening: impl FnOnce(SocketAddr, Option<&str>) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let &HostArguments { server: ref flags, players, seats, spectators, wait, ref player, ref shared } = arguments;
    let seats = seats.unwrap_or(if players == 1 { MAX_PLAYERS } else { players });
    if seats < players {
        return Err(Diagnostic::error(format!("{players} players do not fit in {seats} seats")).help("raise --seats"));
    }
    let input = read_input(player.input.as_deref(), console)?;
    let mut session = flags.start(game, players, console)?;
    session.keep_settings();
    let Listening { transport, address, websocket_url, .. } = flags.listen(&mut session, shared, console)?;
    let key = transport.server_key();
    session.change_online(|mut online| online.address = Some(address.to_string()));

    let mut server = Server::new(&mut session, transport, shared.server_options().with_seats(seats), true)?;
    server.set_host_input(input, session.sim().time.tick, player.input_delay.unwrap_or(0));
    let screen = shared.output.open_screen(console);
    let ticks = player.tick_limit(screen.is_some());
    server.set_tick_limit(ticks);
    match players - 1 + spectators {
        0 => console.note(format!("listening at {address}")),
        missing => {
            server.wait_for(Lobby::new(players - 1, spectators, Duration::from_secs(wait.into())));
            console.note(format!("waiting for {missing} more at {address}"));
        }
    }
    announce(websocket_url, key, console);
    on_listening(address, flags.level.as_deref())?;

    let signal = StopSignal::listen()?;
    let mut driver = NetDriver::serving(game, &mut session, server, signal.0.clone());
    shared.play(game, screen, &mut driver, ticks, console)
}

pub(super) fn join(game: &Game, arguments: JoinArguments, console: &mut Console) -> Result<(), Diagnostic> {
    let JoinArguments { address, level, spectate, pin, player, shared } = arguments;
    if level.is_none() && address.contains(['/', '\\']) && !address.contains("://") {
        let problem = Diagnostic::error(format!("\"{address}\" is a path, and the server's address comes first"));
        return Err(problem.help(format!("write `join 127.0.0.1 {address}`")));
    }
    let input = read_input(player.input.as_deref(), console)?;
    let options = JoinOptions {
        name: shared.name.clone().unwrap_or_default(),
        password: shared.password.clone().unwrap_or_default(),
        pin,
        is_spectator: spectate,
        // An input list names exact ticks, which a delay would shift.
        input_delay: player.input_delay.or(player.input.as_ref().map(|_| 0)),
        timeout: Duration::from_secs(shared.timeout.into()),
        desync_folder: Some(shared.desync_folder.clone().unwrap_or_default()),
    };
    let transport = connect(resolve(&address)?, pin, shared.faults.faults())?;
    let mut client = Client::with_transport(game, transport, options, false)?;
    client.play_list(input);

    // A page hears nothing until its code returns, so it begins with a game of its own, which the state replaces.
    let launch =
        if thread::IS_AVAILABLE { client.wait_for_launch(level)? } else { Launch { level, ..Launch::default() } };
    let mut session = start_session(game, &launch, console).inspect_err(|_| {
        client.give_up_before_start(Some("it cannot load the game".to_owned()));
    })?;
    session.keep_settings();
    let screen = shared.output.open_screen(console);
    let ticks = player.tick_limit(screen.is_some());
    client.set_tick_limit(ticks);

    let signal = StopSignal::listen()?;
    let mut driver = NetDriver::joining(game, &mut session, client, signal.0.clone());
    shared.play(game, screen, &mut driver, ticks, console)
}

fn announce(websocket_url: Option<String>, key: Option<PublicKey>, console: &mut Console) {
    if let Some(url) = websocket_url {
        console.note(format!("browsers can join at {url}"));
    }
    if let Some(key) = key {
        console.note(format!("the server's key is {key}"));
    }
}

fn start_session(game: &Game, launch: &Launch, console: &mut Console) -> Result<Session, Diagnostic> {
    let mut session = Session::start(game, launch)?;
    console.drain(&mut session);
    Ok(session)
}

impl ServerFlags {
    fn start(&self, game: &Game, players: u8, console: &mut Console) -> Result<Session, Diagnostic> {
        let launch = Launch {
            level: self.level.clone(),
            seed: self.seed,
            players: Some(players),
            scripts: self.scripts.map(Into::into),
            save: self.load.clone(),
        };
        start_session(game, &launch, console)
    }

    fn listen(
        &self,
        session: &mut Session,
        shared: &SharedFlags,
        console: &mut Console,
    ) -> Result<Listening, Diagnostic> {
        let key = match &self.key {
            Some(path) => Secret::open_or_create(path)?,
            None => server_key(session),
        };
        let websocket = WebSocketOptions {
            address: self.websocket.as_deref().map(resolve).transpose()?,
            certificate: self.certificate.clone().zip(self.certificate_key.clone()),
        };
        let websocket = if self.no_websocket { None } else { Some(websocket) };
        let mut listening = listen(resolve(&self.address)?, &key, shared.faults.faults(), websocket)?;
        if let Some(warning) = listening.warning.take() {
            console.report(warning);
        }
        Ok(listening)
    }
}

impl PlayerFlags {
    fn tick_limit(&self, has_window: bool) -> Option<u64> {
        if has_window { self.ticks } else { self.ticks.or(Some(DEFAULT_HEADLESS_TICKS)) }
    }
}

impl SharedFlags {
    fn server_options(&self) -> ServerOptions {
        ServerOptions::default()
            .with_name(self.name.as_deref().unwrap_or_default())
            .with_password(self.password.as_deref().unwrap_or_default())
            .with_timeout(Duration::from_secs(self.timeout.into()))
            .with_desync_folder(self.desync_folder.clone().unwrap_or_default())
    }

    fn play(
        &self,
        game: &Game,
        screen: Option<Screen>,
        driver: &mut NetDriver,
        ticks: Option<u64>,
        console: &mut Console,
    ) -> Result<(), Diagnostic> {
        let recording = match &self.record {
            Some(path) => driver.local.session.record(path),
            None => Ok(()),
        };
        let result = recording.and_then(|()| self.output.play(game, screen, driver, ticks.unwrap_or(0), console));
        driver.finish();
        // A player who never got the game must not replace an earlier save with the level's beginning.
        if driver.local.has_begun {
            self.output.write_final_state(game, driver.local.session, console);
        }
        result
    }
}
