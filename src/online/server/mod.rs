//! The machine that decides a network game.

mod guest;
mod joining;
mod lobby;
mod receive;
mod seats;
mod states;
mod ticking;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use tickstone_data::Diagnostic;
use tickstone_net::{PeerId, Secret, Transport};
use tickstone_sim::{ActionSample, Command};

use super::fingerprint::Fingerprint;
use super::input::Presence;
use super::input_queue::InputQueue;
use super::input_source::InputSource;
use super::message::{ConfirmedTick, Credentials, ServerMessage, Welcome, encode, send_in_parts};
use super::participant::Participant;
use super::search::game_id;
use super::state::Packing;
use crate::local::{NetStatus, ServerOptions};
use crate::runtime::input_list::InputList;
use crate::runtime::play::TickStatus;
use crate::runtime::session::Session;
use guest::Guest;
pub(crate) use lobby::Lobby;
use seats::Reservations;

/// Lets others play in a [`Session`]. It owns no thread and no clock, so one process can run many.
///
/// ```no_run
/// # use tickstone::prelude::*;
/// use tickstone::net::{Faults, Quic, Secret, Server, ServerOptions};
///
/// let game = Game::new().level("main.scene.json");
/// let mut session = Session::start(&game, &Launch::default().with_no_players())?;
/// let key = Secret::open_or_create("server.key")?;
/// let transport = Quic::listen(([127, 0, 0, 1], 7777).into(), &key, Faults::default())?;
/// let mut server = Server::dedicated(&mut session, transport, ServerOptions::default())?;
///
/// let mut next_tick = std::time::Instant::now();
/// while server.update(&mut session)? {
///     session.take_output();
///     next_tick += session.tick_interval();
///     std::thread::sleep(next_tick.saturating_duration_since(std::time::Instant::now()));
/// }
/// # Ok::<(), Diagnostic>(())
/// ```
pub struct Server {
    transport: Box<dyn Transport>,
    options: ServerOptions,
    /// The encoded [`Welcome`].
    welcome: Vec<u8>,
    game_id: u64,
    salt: Secret,
    /// The sum of the updates' intervals.
    now: Duration,

    host: Option<Host>,
    guests: BTreeMap<PeerId, Guest>,
    reservations: Reservations,
    lobby: Option<Lobby>,
    /// Who joins and leaves in the next tick.
    presence: Vec<Presence>,
    next_roster: Duration,
    next_pulse: Duration,

    packing: Option<Packing>,
    next_state: Duration,
    desync_files: u32,

    /// Oldest first, each with its encoded size.
    recent_ticks: VecDeque<(Rc<ConfirmedTick>, usize)>,
    ticks_run: u64,
    tick_limit: Option<u64>,
    has_ended: bool,
}

/// The player at the server's own machine, who has seat 0.
#[derive(Default)]
struct Host {
    source: InputSource,
    queue: InputQueue,
    /// In ticks.
    delay: u64,
}

impl Server {
    /// A server with no player of its own. Whoever the game has at present leaves in the first tick.
    pub fn dedicated(
        session: &mut Session,
        transport: impl Transport + 'static,
        options: ServerOptions,
    ) -> Result<Self, Diagnostic> {
        Self::new(session, Box::new(transport), options, false)
    }

    /// A server whose session's local code is player 0.
    pub fn host(
        session: &mut Session,
        transport: impl Transport + 'static,
        options: ServerOptions,
    ) -> Result<Self, Diagnostic> {
        Self::new(session, Box::new(transport), options, true)
    }

    pub(crate) fn new(
        session: &mut Session,
        transport: Box<dyn Transport>,
        options: ServerOptions,
        has_player: bool,
    ) -> Result<Self, Diagnostic> {
        options.check()?;
        let sim = session.sim();
        sim.check_registered()?;

        let mut reservations = Reservations::default();
        for player in 0..sim.input.players {
            reservations.keep(player, Credentials { name: sim.player_name(player).to_owned(), ..Default::default() });
        }
        let setup = &session.setup;
        let welcome = encode(&ServerMessage::Welcome(Box::new(Welcome {
            fingerprint: Fingerprint::of(sim.registry()),
            level: setup.origin.level().map(str::to_owned),
            seed: setup.seed,
            players: setup.players,
            scripts: setup.scripts,
        })));

        session.go_online(NetStatus::Hosting);
        session.change_online(|mut online| online.key = transport.server_key());
        session.are_frames_held = !has_player;
        Ok(Self {
            transport,
            options,
            welcome,
            game_id: game_id(session),
            salt: Secret::random(),
            now: Duration::ZERO,
            host: has_player.then(Host::default),
            guests: BTreeMap::new(),
            reservations,
            lobby: None,
            presence: Vec::new(),
            next_roster: Duration::ZERO,
            next_pulse: Duration::ZERO,
            packing: None,
            next_state: Duration::ZERO,
            desync_files: 0,
            recent_ticks: VecDeque::new(),
            ticks_run: 0,
            tick_limit: None,
            has_ended: false,
        })
    }

    /// Runs one tick of `session`, which must be the one that it was made with. It waits for nobody.
    ///
    /// Call it once in each [`Session::tick_interval`], until it returns false: the game has quit or been
    /// [stopped](Self::stop), and the players have been told. It fails only if the recording cannot be written.
    /// Who comes and goes, and why, is in the session's [output](Session::take_output).
    pub fn update(&mut self, session: &mut Session) -> Result<bool, Diagnostic> {
        self.update_headless(session)
    }

    /// Ends the game for everyone. Go on [updating](Self::update), so that they hear of it.
    pub fn stop(&mut self, session: &mut Session) {
        self.end(session);
    }

    /// Has the host play `list`, from its tick `list_start` on, with every input `delay` ticks later.
    pub(crate) fn set_host_input(&mut self, list: InputList, list_start: u64, delay: u8) {
        if let Some(host) = &mut self.host {
            host.source = InputSource::new(list, list_start);
            host.delay = delay.into();
        }
    }

    pub(crate) fn wait_for(&mut self, lobby: Lobby) {
        self.lobby = Some(lobby);
    }

    pub(crate) fn set_tick_limit(&mut self, ticks: Option<u64>) {
        self.tick_limit = ticks;
    }

    #[cfg(test)]
    pub(super) fn is_packing(&self) -> bool {
        matches!(&self.packing, Some(Packing::Compressing(thread)) if !thread.is_finished())
    }

    #[cfg(test)]
    pub(super) fn has_given_a_seat(&self) -> bool {
        !self.occupied_seats().is_empty()
    }

    fn send(&mut self, peer: PeerId, message: &ServerMessage) {
        send_in_parts(&mut *self.transport, peer, &encode(message));
    }

    fn guests_where(&self, test: impl Fn(&Guest) -> bool) -> Vec<PeerId> {
        self.guests.iter().filter(|(_, guest)| test(guest)).map(|(&peer, _)| peer).collect()
    }

    fn drop_those_past_a_limit(&mut self, session: &mut Session) {
        let mut dropped = Vec::new();
        for (&peer, guest) in &mut self.guests {
            if let Err(reason) = guest.check(self.now, self.options.timeout, self.transport.backlog(peer)) {
                dropped.push((peer, reason));
            }
        }
        for (peer, reason) in dropped {
            self.drop_guest(peer, reason, session);
        }
    }
}

impl Participant for Server {
    fn advance(&mut self, session: &mut Session, devices: Option<&[ActionSample]>) -> Result<TickStatus, Diagnostic> {
        self.now += session.tick_interval();
        self.receive(session);
        self.drop_those_past_a_limit(session);
        self.give_places(session);
        self.send_packed_state(session);
        self.pack_state_if_needed(session);

        let mut status = TickStatus::Waiting;
        if self.leave_lobby()? {
            if self.tick_limit == Some(self.ticks_run) {
                return Ok(TickStatus::Finished);
            }
            if self.ticks_run == 0 {
                self.match_players_to_seats(session);
            }
            self.seat_newcomers(session);
            self.run_tick(session, devices)?;
            status = TickStatus::Ran;
        }
        self.send_roster_if_due(session);
        self.send_pulses_if_due();
        Ok(status)
    }

    fn end(&mut self, session: &mut Session) {
        if std::mem::replace(&mut self.has_ended, true) {
            return;
        }
        self.transport.advertise(&[]);
        for (peer, guest) in std::mem::take(&mut self.guests) {
            if self.lobby.is_none() && guest.gets_ticks {
                self.send(peer, &ServerMessage::End);
                self.transport.disconnect(peer);
            } else {
                self.refuse(peer, "the server has stopped".into());
            }
        }

        // For a game that goes on alone.
        let first_guest = u8::from(self.host.is_some());
        for player in session.sim().players() {
            if player >= first_guest {
                session.queue(Command::player_left(player));
            }
        }
        session.go_offline();
    }

    fn own_ticks(&self) -> u64 {
        self.ticks_run
    }

    fn has_game(&self) -> bool {
        self.lobby.is_none()
    }

    fn has_ended(&self) -> bool {
        self.has_ended
    }

    fn transport(&mut self) -> &mut dyn Transport {
        &mut *self.transport
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("connections", &self.guests.len()).finish_non_exhaustive()
    }
}
