//! Gathering peers that have the same game. Both sides are polled, and neither blocks.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use tickstone_assets::Assets;
use tickstone_data::Diagnostic;

use super::fingerprint::Fingerprint;
use super::link::Link;
use super::packet::{Build, FilePage, Packet, SessionConfig, build_page, file_page};
use super::peer::{HOST, PeerId};
use super::program::Program;
use super::transport::Transport;
use crate::game::Game;
use crate::runtime::SIMULATION_REVISION;
use crate::runtime::launch::Launch;
use crate::runtime::session::Session;

/// A guest that has stopped asking for this long loses its place.
const GUEST_TIMEOUT: Duration = Duration::from_secs(5);
const POLLS_BETWEEN_REQUESTS: u32 = 10;
/// The most files that a level may have read when the game starts.
const MAX_FILES: u32 = 65_536;
/// The most that a game's version, types and systems may take to describe.
const MAX_BUILD_BYTES: u32 = 1 << 20;
/// The most that is shown of a text from a peer.
const MAX_PEER_CHARACTERS: usize = 400;
const MAX_REFUSALS_SHOWN: usize = 64;
/// Nothing acknowledges a guest's refusal, so it is sent often enough to arrive.
const DECLINE_COPIES: usize = 4;

/// One peer's session and connection, when the game is about to start.
pub(crate) struct ConnectedSession {
    pub(super) session: Session,
    pub(super) link: Link,
}

/// A guest that has loaded the game, as the host sees it.
struct WaitingGuest {
    address: SocketAddr,
    is_spectator: bool,
    last_asked: Instant,
}

/// The host's side of the lobby.
pub(crate) struct Host {
    transport: Box<dyn Transport>,
    session: Session,
    config: SessionConfig,
    files: BTreeMap<String, u64>,
    /// This program's [`Build`] in postcard's form, once a guest has asked for it.
    build: OnceCell<Vec<u8>>,
    spectators: u8,
    guests: Vec<WaitingGuest>,
    /// The guests whose refusal has been shown, so that each is shown once.
    declined: Vec<SocketAddr>,
}

impl Host {
    pub(crate) fn new(transport: impl Transport + 'static, session: Session, spectators: u8) -> Self {
        Program::prepare();
        let files = session.sim().service::<Assets>().hashes();
        let config = SessionConfig {
            revision: SIMULATION_REVISION,
            seed: session.setup.seed,
            players: session.setup.players,
            scripts: session.setup.scripts,
            files: files.len() as u32,
            first_hash: session.sim().hash(),
        };
        Self {
            transport: Box::new(transport),
            session,
            config,
            files,
            build: OnceCell::new(),
            spectators,
            guests: Vec::new(),
            declined: Vec::new(),
        }
    }

    /// Answers the guests, and says whether every place is taken. Those who are refused are named to `warn`.
    pub(crate) fn poll(&mut self, mut warn: impl FnMut(Diagnostic)) -> bool {
        for (address, packet) in self.transport.receive() {
            let answer = match packet {
                Packet::Hello => Packet::Config(self.config),
                Packet::DescribeBuild { from } => build_page(self.build_bytes(), from),
                Packet::ListFiles { from } => Packet::Files { from, page: file_page(&self.files, from as usize) },
                Packet::Enter { as_spectator } => self.admit(address, as_spectator),
                Packet::Decline { reason } => {
                    if self.declined.len() < MAX_REFUSALS_SHOWN && !self.declined.contains(&address) {
                        self.declined.push(address);
                        warn(Diagnostic::warning(format!("{address} was refused: {}", shortened(&reason))));
                    }
                    continue;
                }
                _ => continue,
            };
            self.transport.send(address, &answer);
        }
        self.guests.retain(|guest| guest.last_asked.elapsed() < GUEST_TIMEOUT);
        self.free_places(false) == 0 && self.free_places(true) == 0
    }

    fn build_bytes(&self) -> &[u8] {
        self.build.get_or_init(|| {
            let fingerprint = Fingerprint::of(self.session.sim().registry());
            let build = Build { fingerprint, program: Program::this().clone() };
            postcard::to_stdvec(&build).expect("derived serialisation does not fail")
        })
    }

    fn admit(&mut self, address: SocketAddr, is_spectator: bool) -> Packet {
        if let Some(guest) = self.guests.iter_mut().find(|guest| guest.address == address) {
            guest.last_asked = Instant::now();
            return Packet::Wait;
        }
        if self.free_places(is_spectator) == 0 {
            return Packet::Full;
        }
        self.guests.push(WaitingGuest { address, is_spectator, last_asked: Instant::now() });
        Packet::Wait
    }

    fn free_places(&self, for_spectators: bool) -> usize {
        let places = if for_spectators { self.spectators } else { self.config.players - 1 };
        let taken = self.guests.iter().filter(|guest| guest.is_spectator == for_spectators).count();
        usize::from(places) - taken
    }

    /// Numbers the players in the order that they came, and then the spectators. Each learns its id when it next asks.
    pub(crate) fn start(mut self) -> ConnectedSession {
        self.guests.sort_by_key(|guest| guest.is_spectator);
        let addresses = self.guests.iter().map(|guest| guest.address).collect();
        ConnectedSession { link: Link::new(self.transport, HOST, addresses), session: self.session }
    }
}

/// Text from the network must not flood the terminal.
fn shortened(text: &str) -> String {
    text.chars().take(MAX_PEER_CHARACTERS).collect()
}

/// A guest's side of the lobby. It gets the configuration, compares the builds, gets the list of files, starts the
/// game, and waits for an id.
pub(crate) struct Guest<'a> {
    transport: Box<dyn Transport>,
    host: SocketAddr,
    game: &'a Game,
    launch: Launch,
    as_spectator: bool,
    config: Option<SessionConfig>,
    /// As much of the host's [`Build`] as has arrived.
    host_build: Vec<u8>,
    /// Known once the builds have been found to agree.
    host_program: Option<Program>,
    host_files: Vec<(String, u64)>,
    session: Option<Session>,
    own_id: Option<PeerId>,
    /// Polls since the last useful answer. Resetting it to 0 sends the next request at once.
    polls: u32,
    last_answer: Instant,
}

impl<'a> Guest<'a> {
    pub(crate) fn new(
        transport: impl Transport + 'static,
        host: SocketAddr,
        game: &'a Game,
        launch: Launch,
        as_spectator: bool,
    ) -> Self {
        Program::prepare();
        Self {
            transport: Box::new(transport),
            host,
            game,
            launch,
            as_spectator,
            config: None,
            host_build: Vec::new(),
            host_program: None,
            host_files: Vec::new(),
            session: None,
            own_id: None,
            polls: 0,
            last_answer: Instant::now(),
        }
    }

    /// How long the host has said nothing.
    pub(crate) fn silence(&self) -> Duration {
        self.last_answer.elapsed()
    }

    /// Takes the next step of joining, and says whether the game has begun.
    pub(crate) fn poll(&mut self) -> Result<bool, Diagnostic> {
        for (address, packet) in self.transport.receive() {
            if address == self.host {
                self.handle(packet)?;
                self.last_answer = Instant::now();
            }
        }
        if self.polls.is_multiple_of(POLLS_BETWEEN_REQUESTS) {
            self.transport.send(self.host, &self.next_request());
        }
        self.polls = self.polls.wrapping_add(1);
        Ok(self.own_id.is_some())
    }

    fn next_request(&self) -> Packet {
        if self.config.is_none() {
            Packet::Hello
        } else if self.host_program.is_none() {
            Packet::DescribeBuild { from: self.host_build.len() as u32 }
        } else if self.session.is_none() {
            Packet::ListFiles { from: self.host_files.len() as u32 }
        } else {
            Packet::Enter { as_spectator: self.as_spectator }
        }
    }

    /// Answers may be repeated or late, so any that does not fit the present step is ignored.
    fn handle(&mut self, packet: Packet) -> Result<(), Diagnostic> {
        match (packet, self.config) {
            (Packet::Mismatch, None) => {
                let problem = format!("the host at {} speaks another version of the network protocol", self.host);
                Err(Diagnostic::error(problem).help("give every peer the same version of the game"))
            }
            (Packet::Config(config), None) => self.take_config(config),
            (Packet::Build { from, total, page }, Some(_)) => self.take_build(from, total, &page),
            (Packet::Files { from, page }, Some(config)) => self.take_files(config, from, page),
            (Packet::Start { peer }, Some(config)) => {
                let is_spectator_id = peer >= config.players;
                if self.session.is_some() && peer != HOST && is_spectator_id == self.as_spectator {
                    self.own_id = Some(peer);
                    self.polls = 0;
                }
                Ok(())
            }
            (Packet::Full, _) => Err(self.no_place_error()),
            _ => Ok(()),
        }
    }

    fn take_config(&mut self, config: SessionConfig) -> Result<(), Diagnostic> {
        // This is checked before the level is loaded, which another engine may be unable to do.
        let SessionConfig { revision, files, players, .. } = config;
        if revision != SIMULATION_REVISION {
            let reason = format!("the host has simulation revision {revision}, and the guest {SIMULATION_REVISION}");
            return Err(self.decline(&reason));
        }
        if files > MAX_FILES {
            let refusal = self.decline(&format!("the host has read {files} files, and the limit is {MAX_FILES}"));
            return Err(refusal.help("load fewer files before the first tick"));
        }
        if (2..=4).contains(&players) {
            self.config = Some(config);
            self.polls = 0;
        }
        Ok(())
    }

    /// Takes the page of the host's build that starts at byte `from`, and compares the builds after the last. That
    /// comes before the level is loaded, which a game with other types may be unable to do.
    fn take_build(&mut self, from: u32, total: u32, page: &[u8]) -> Result<(), Diagnostic> {
        if self.host_program.is_some() || from as usize != self.host_build.len() {
            return Ok(());
        }
        if total > MAX_BUILD_BYTES {
            let reason = format!("the host's types take {total} bytes to describe, and the limit is {MAX_BUILD_BYTES}");
            return Err(self.decline(&reason).help("register fewer types"));
        }
        self.host_build.extend(page);
        self.polls = 0;
        if self.host_build.len() < total as usize {
            return Ok(());
        }

        let Ok(host) = postcard::from_bytes::<Build>(&self.host_build) else {
            return Err(self.decline("the host's description of its build cannot be read"));
        };
        let own = Fingerprint::of(&self.game.build_registry(Assets::memory::<&str, &str>([]), None));
        if let Some(difference) = Fingerprint::difference(&host.fingerprint, &own) {
            return Err(self.decline(&shortened(&difference)));
        }
        self.host_program = Some(host.program);
        Ok(())
    }

    /// Takes the page of the host's files that starts at index `from`, and builds the game after the last.
    fn take_files(&mut self, config: SessionConfig, from: u32, page: FilePage) -> Result<(), Diagnostic> {
        if self.host_program.is_none() || self.session.is_some() || from as usize != self.host_files.len() {
            return Ok(());
        }
        self.host_files.extend(page);
        if self.host_files.len() >= config.files as usize {
            self.session = Some(self.build_session(config)?);
        }
        self.polls = 0;
        Ok(())
    }

    fn build_session(&self, config: SessionConfig) -> Result<Session, Diagnostic> {
        let launch =
            Launch { seed: config.seed, players: config.players, scripts: Some(config.scripts), ..self.launch.clone() };
        let session = Session::start(self.game, &launch)?;
        match self.difference_from_host(config, &session) {
            Some(reason) => Err(self.decline(&reason)),
            None => Ok(session),
        }
    }

    /// Says how this guest's game differs from the host's. A changed file is the likeliest cause, so it comes first.
    fn difference_from_host(&self, config: SessionConfig, session: &Session) -> Option<String> {
        let own_files = session.sim().service::<Assets>().hashes();
        for (path, hash) in &self.host_files {
            if own_files.get(path).is_some_and(|own| own != hash) {
                return Some(format!("{path} differs"));
            }
        }
        if let Some((path, _)) = self.host_files.iter().find(|(path, _)| !own_files.contains_key(path)) {
            return Some(format!("only the host loads {}", shortened(path)));
        }
        let host_paths: BTreeSet<_> = self.host_files.iter().map(|(path, _)| path).collect();
        if let Some(path) = own_files.keys().find(|path| !host_paths.contains(path)) {
            return Some(format!("only the guest loads {path}"));
        }
        if config.first_hash != session.sim().hash() {
            let mut reason = "the same files start another game".to_owned();
            if let Some(host) = &self.host_program {
                reason += &format!("; {}", Program::compare(("the host", host), ("the guest", Program::this())));
            }
            return Some(reason);
        }
        None
    }

    /// Tells the host why this guest cannot join, and returns the error to show here.
    fn decline(&self, reason: &str) -> Diagnostic {
        for _ in 0..DECLINE_COPIES {
            self.transport.send(self.host, &Packet::Decline { reason: reason.to_owned() });
        }
        Diagnostic::error(format!("this is not the game at {}: {reason}", self.host))
            .help("give every peer the same program, level and files")
    }

    fn no_place_error(&self) -> Diagnostic {
        let (role, flag) = if self.as_spectator { ("spectator", "--spectators") } else { ("player", "--players") };
        Diagnostic::error(format!("the game at {} has no place for another {role}", self.host))
            .help(format!("all must join before it starts; the host's {flag} says how many it waits for"))
    }

    /// # Panics
    /// Unless [`poll`](Self::poll) has said that the game has begun.
    pub(crate) fn start(self) -> ConnectedSession {
        let own_id = self.own_id.expect("the game has begun");
        let session = self.session.expect("a guest builds the game before it gets an id");
        ConnectedSession { link: Link::new(self.transport, own_id, vec![self.host]), session }
    }
}
