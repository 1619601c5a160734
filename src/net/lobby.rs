//! Gathering peers that have the same game. Both sides are polled, and neither blocks.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use tickstone_assets::Assets;
use tickstone_data::Diagnostic;

use super::link::Link;
use super::packet::{Packet, Terms, Transport, page};
use super::{HOST, Seat};
use crate::recording::SIMULATION_REVISION;
use crate::{Game, Launch, Session};

/// A guest that has stopped asking for this long gives its place back.
const PLACE_KEPT: Duration = Duration::from_secs(5);
const POLLS_BETWEEN_REQUESTS: u32 = 10;
/// The most files that a level may have read when the game starts.
const MAX_FILES: u32 = 65_536;
const MOST_REFUSALS_SHOWN: usize = 64;

/// One peer's part of a game that is about to start.
pub(crate) struct Party {
    pub(super) session: Session,
    pub(super) link: Link,
}

struct Place {
    address: SocketAddr,
    is_spectator: bool,
    last_asked: Instant,
}

pub(crate) struct Host {
    transport: Box<dyn Transport>,
    session: Session,
    terms: Terms,
    files: BTreeMap<String, u64>,
    spectators: u8,
    places: Vec<Place>,
    declined: Vec<SocketAddr>,
}

impl Host {
    pub(crate) fn new(transport: impl Transport + 'static, session: Session, spectators: u8) -> Self {
        let (setup, sim) = (&session.setup, session.sim());
        let files = sim.service::<Assets>().hashes();
        let terms = Terms {
            revision: SIMULATION_REVISION,
            seed: setup.seed,
            players: setup.players,
            scripts: setup.scripts,
            files: files.len() as u32,
            first_hash: sim.hash(),
        };
        Self {
            transport: Box::new(transport),
            session,
            terms,
            files,
            spectators,
            places: Vec::new(),
            declined: Vec::new(),
        }
    }

    /// Answers the guests, and says whether every place is taken. Those who are refused are named to `warn`.
    pub(crate) fn poll(&mut self, mut warn: impl FnMut(Diagnostic)) -> bool {
        for (from, packet) in self.transport.receive() {
            let answer = match packet {
                Packet::Hello => Packet::Terms(self.terms),
                Packet::ListFiles { from } => Packet::Files { from, page: page(self.files.iter().skip(from as usize)) },
                Packet::Enter { as_spectator } => self.admit(from, as_spectator),
                Packet::Decline { reason }
                    if self.declined.len() < MOST_REFUSALS_SHOWN && !self.declined.contains(&from) =>
                {
                    self.declined.push(from);
                    warn(Diagnostic::warning(format!("{from} was refused: {}", printable(&reason))));
                    continue;
                }
                _ => continue,
            };
            self.transport.send(from, &answer);
        }
        self.places.retain(|place| place.last_asked.elapsed() < PLACE_KEPT);
        self.free_places(false) + self.free_places(true) == 0
    }

    fn admit(&mut self, address: SocketAddr, is_spectator: bool) -> Packet {
        let has_room = self.free_places(is_spectator) > 0;
        match self.places.iter_mut().find(|place| place.address == address) {
            Some(place) => place.last_asked = Instant::now(),
            None if has_room => self.places.push(Place { address, is_spectator, last_asked: Instant::now() }),
            None => return Packet::Full,
        }
        Packet::Wait
    }

    fn free_places(&self, for_spectators: bool) -> usize {
        let all = if for_spectators { self.spectators } else { self.terms.players - 1 };
        usize::from(all) - self.places.iter().filter(|place| place.is_spectator == for_spectators).count()
    }

    /// Players are numbered in the order that they came. Each learns its seat when it next asks.
    pub(crate) fn start(mut self) -> Party {
        self.places.sort_by_key(|place| place.is_spectator);
        let guests = self.places.iter().map(|place| place.address).collect();
        Party { link: Link::new(self.transport, HOST, guests), session: self.session }
    }
}

/// Text from the network must not drive the terminal.
fn printable(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control()).take(300).collect()
}

pub(crate) struct Guest<'a> {
    transport: Box<dyn Transport>,
    host: SocketAddr,
    game: &'a Game,
    launch: Launch,
    as_spectator: bool,
    terms: Option<Terms>,
    hosts_files: Vec<(String, u64)>,
    session: Option<Session>,
    seat: Option<Seat>,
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
        Self {
            transport: Box::new(transport),
            host,
            game,
            launch,
            as_spectator,
            terms: None,
            hosts_files: Vec::new(),
            session: None,
            seat: None,
            polls: 0,
            last_answer: Instant::now(),
        }
    }

    /// How long the host has said nothing.
    pub(crate) fn silence(&self) -> Duration {
        self.last_answer.elapsed()
    }

    /// Takes the next step towards a seat, and says whether the game has begun.
    pub(crate) fn poll(&mut self) -> Result<bool, Diagnostic> {
        for (from, packet) in self.transport.receive() {
            if from == self.host {
                self.take(packet)?;
                self.last_answer = Instant::now();
            }
        }
        if self.polls.is_multiple_of(POLLS_BETWEEN_REQUESTS) {
            let request = match (&self.terms, &self.session) {
                (None, _) => Packet::Hello,
                (_, None) => Packet::ListFiles { from: self.hosts_files.len() as u32 },
                _ => Packet::Enter { as_spectator: self.as_spectator },
            };
            self.transport.send(self.host, &request);
        }
        self.polls = self.polls.wrapping_add(1);
        Ok(self.seat.is_some())
    }

    fn take(&mut self, packet: Packet) -> Result<(), Diagnostic> {
        match (packet, self.terms, &self.session) {
            (Packet::Mismatch, None, _) => {
                let problem = format!("the host at {} speaks another version of the network protocol", self.host);
                return Err(Diagnostic::error(problem).help("give every peer the same version of the game"));
            }
            // Before the level is loaded, which another engine may be unable to do.
            (Packet::Terms(Terms { revision, .. }), None, _) if revision != SIMULATION_REVISION => {
                let reason =
                    format!("the host has simulation revision {revision}, and the guest {SIMULATION_REVISION}");
                return Err(self.decline(reason));
            }
            (Packet::Terms(Terms { files, .. }), None, _) if files > MAX_FILES => {
                let refusal = self.decline(format!("the host has read {files} files, and the limit is {MAX_FILES}"));
                return Err(refusal.help("load fewer files before the first tick"));
            }
            (Packet::Terms(terms), None, _) if (2..=4).contains(&terms.players) => self.terms = Some(terms),
            (Packet::Files { from, page }, Some(terms), None) if from as usize == self.hosts_files.len() => {
                self.hosts_files.extend(page);
                if self.hosts_files.len() >= terms.files as usize {
                    self.session = Some(self.build(terms)?);
                }
            }
            (Packet::Start { seat }, Some(terms), Some(_))
                if seat != HOST && (seat >= terms.players) == self.as_spectator =>
            {
                self.seat = Some(seat);
            }
            (Packet::Full, ..) => {
                let (role, flag) =
                    if self.as_spectator { ("spectator", "--spectators") } else { ("player", "--players") };
                return Err(Diagnostic::error(format!("the game at {} has no place for another {role}", self.host))
                    .help(format!("all must join before it starts; the host's {flag} says how many it waits for")));
            }
            _ => return Ok(()),
        }
        self.polls = 0;
        Ok(())
    }

    fn build(&self, terms: Terms) -> Result<Session, Diagnostic> {
        let launch =
            Launch { seed: terms.seed, players: terms.players, scripts: Some(terms.scripts), ..self.launch.clone() };
        let session = Session::start(self.game, &launch)?;
        self.first_difference(terms, &session).map_or(Ok(session), |reason| Err(self.decline(reason)))
    }

    fn decline(&self, reason: String) -> Diagnostic {
        // Nothing answers this, so it is sent often enough to arrive.
        (0..4).for_each(|_| self.transport.send(self.host, &Packet::Decline { reason: reason.clone() }));
        Diagnostic::error(format!("this is not the game at {}: {reason}", self.host))
            .help("give every peer the same program, level and files")
    }

    fn first_difference(&self, terms: Terms, session: &Session) -> Option<String> {
        let own = session.sim().service::<Assets>().hashes();
        let hosts = || self.hosts_files.iter();
        let changed = hosts().find(|(path, hash)| own.get(path).is_some_and(|own| own != hash));
        let missing = hosts().find(|(path, _)| !own.contains_key(path));
        let known: BTreeSet<_> = hosts().map(|(path, _)| path).collect();
        let extra = own.keys().find(|path| !known.contains(path));
        let reasons = [
            changed.map(|(path, _)| format!("{path} differs")),
            missing.map(|(path, _)| format!("only the host loads {}", printable(path))),
            extra.map(|path| format!("only the guest loads {path}")),
            (terms.first_hash != session.sim().hash()).then(|| "the same files start another game".to_owned()),
        ];
        reasons.into_iter().flatten().next()
    }

    /// # Panics
    /// Unless [`poll`](Self::poll) has said that the game has begun.
    pub(crate) fn start(self) -> Party {
        let (seat, session) = self.seat.zip(self.session).expect("the game has begun");
        Party { link: Link::new(self.transport, seat, vec![self.host]), session }
    }
}
