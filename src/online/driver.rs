//! Playing a game that can go online and come back, with or without a window.
#![allow(clippy::disallowed_methods, reason = "the clock only paces a search for games")]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tickstone_data::{Diagnostic, Severity};
use tickstone_net::{Address, Faults, Secret, Transport, WebSocketOptions, connect, listen, resolve};
use tickstone_platform::Instant;
use tickstone_platform::thread::{self, JoinHandle};
use tickstone_sim::ActionSample;

use super::participant::Participant;
use super::search::Search;
use super::signals::StopSignal;
use super::{Client, Server};
use crate::game::Game;
use crate::local::{FrameTime, NetRequest, NetStatus, Route};
use crate::runtime::play::{LocalDriver, TickDriver, TickStatus};
use crate::runtime::session::Session;

enum Mode {
    Offline,
    /// A name may take seconds to look up, and the window must stay alive.
    Resolving(NetRequest, JoinHandle<Result<Address, Diagnostic>>),
    Online(Box<dyn Participant>),
}

/// Drives a game on one machine, and carries out its local code's requests to host, join, leave and find games.
pub(crate) struct NetDriver<'a> {
    pub(crate) local: LocalDriver<'a>,
    game: &'a Game,
    mode: Mode,
    /// Whether the program was started for one network game, and so ends with it.
    is_for_one_game: bool,
    /// The last network game, while its goodbyes are on their way.
    ended: Option<Box<dyn Participant>>,
    search: Option<Search>,
    has_search_failed: bool,
    /// Set by a signal.
    stop: Arc<AtomicBool>,
    /// Whether a signal ends the program in good order while a game that its menu began is on.
    pub(crate) catches_signals: bool,
    signal: Option<StopSignal>,
}

impl<'a> NetDriver<'a> {
    pub(crate) fn offline(game: &'a Game, local: LocalDriver<'a>) -> Self {
        local.session.change_online(|mut online| online.takes_requests = true);
        Self {
            local,
            game,
            mode: Mode::Offline,
            is_for_one_game: false,
            ended: None,
            search: None,
            has_search_failed: false,
            stop: Arc::default(),
            catches_signals: false,
            signal: None,
        }
    }

    pub(crate) fn serving(game: &'a Game, session: &'a mut Session, server: Server, stop: Arc<AtomicBool>) -> Self {
        Self { stop, ..Self::for_one_game(game, session, Box::new(server)) }
    }

    pub(crate) fn joining(game: &'a Game, session: &'a mut Session, client: Client, stop: Arc<AtomicBool>) -> Self {
        // A window runs a frame before the first update.
        session.go_online(NetStatus::Connecting);
        session.are_frames_held = true;
        Self { stop, ..Self::for_one_game(game, session, Box::new(client)) }
    }

    fn for_one_game(game: &'a Game, session: &'a mut Session, participant: Box<dyn Participant>) -> Self {
        let local = LocalDriver::new(session, Default::default(), None);
        Self { mode: Mode::Online(participant), is_for_one_game: true, ..Self::offline(game, local) }
    }

    fn leave(&mut self) {
        self.signal.take_if(|signal| !signal.has_come());
        match std::mem::replace(&mut self.mode, Mode::Offline) {
            Mode::Online(mut participant) => {
                participant.end(self.local.session);
                if let Some(ticks_left) = &mut self.local.ticks_left {
                    *ticks_left = ticks_left.saturating_sub(participant.own_ticks());
                }
                self.ended = Some(participant);
            }
            Mode::Offline | Mode::Resolving(..) => self.local.session.go_offline(),
        }
    }

    /// The player's game goes on, and its menu can show why.
    fn give_up(&mut self, problem: Diagnostic) {
        self.leave();
        self.local.session.change_online(|mut online| online.error = Some(problem.message().to_owned()));
        self.local.session.report(problem.with_severity(Severity::Warning));
    }

    fn follow_requests(&mut self) -> Result<(), Diagnostic> {
        let session = &mut *self.local.session;
        if !matches!(self.mode, Mode::Online(_)) && session.change_online(|online| online.wants_to_leave) {
            session.change_online(|mut online| online.request = None);
            self.leave();
            return Ok(());
        }
        match session.change_online(|mut online| online.request.take()) {
            Some((request, Route::Transport(transport))) => return self.begin(request, transport),
            Some((request, Route::Address(address))) => {
                let lookup = thread::spawn("look up", move || resolve(&address));
                let lookup = lookup.map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
                self.mode = Mode::Resolving(request, lookup);
            }
            None => {}
        }

        match std::mem::replace(&mut self.mode, Mode::Offline) {
            Mode::Resolving(request, lookup) if lookup.is_finished() => {
                let address = lookup.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                // The last game may still have the port.
                self.ended = None;
                let session = &mut *self.local.session;
                let transport = match &request {
                    NetRequest::Join(options) => connect(address, options.pin, Faults::default())?,
                    NetRequest::Host(options) => {
                        let websocket = options.has_websocket.then(WebSocketOptions::default);
                        let listening = listen(address, &server_key(session), Faults::default(), websocket)?;
                        session.change_online(|mut online| online.address = Some(listening.address.to_string()));
                        if let Some(warning) = listening.warning {
                            session.report(warning);
                        }
                        listening.transport
                    }
                };
                self.begin(request, transport)
            }
            mode => {
                self.mode = mode;
                Ok(())
            }
        }
    }

    /// An input list and a limit of ticks go on from where they are.
    fn begin(&mut self, request: NetRequest, transport: Box<dyn Transport>) -> Result<(), Diagnostic> {
        if self.catches_signals && self.signal.is_none() {
            self.signal = Some(StopSignal::listen()?);
        }
        let list = self.local.input.clone();
        let list_start = self.local.session.sim().time.tick;
        self.mode = Mode::Online(match request {
            NetRequest::Host(options) => {
                let mut server = Server::new(self.local.session, transport, options, true)?;
                server.set_host_input(list, list_start, 0);
                server.set_tick_limit(self.local.ticks_left);
                Box::new(server)
            }
            NetRequest::Join(options) => {
                self.local.session.go_online(NetStatus::Connecting);
                let mut client = Client::with_transport(self.game, transport, options, true)?;
                client.play_list_from(list, list_start);
                client.set_tick_limit(self.local.ticks_left);
                Box::new(client)
            }
        });
        Ok(())
    }

    fn follow_search(&mut self) {
        let session = &mut *self.local.session;
        let target = session.change_online(|mut online| online.search_target.take());
        if target.is_none() && self.search.is_none() {
            return;
        }
        let now = Instant::now();
        match (target, &mut self.search) {
            (Some(target), Some(search)) if search.target == target => search.last_wanted = now,
            (Some(target), _) => match Search::new(target, session, now) {
                Ok(search) => self.search = Some(search),
                // A menu asks in every frame, and must still be able to show why joining has failed.
                Err(_) if self.has_search_failed => {}
                Err(problem) => {
                    self.has_search_failed = true;
                    session.change_online(|mut online| _ = online.error.get_or_insert(problem.message().to_owned()));
                    session.report(problem.with_severity(Severity::Warning));
                }
            },
            (None, _) => _ = self.search.take_if(|search| search.is_over(now)),
        }
        let found = self.search.as_mut().map(|search| search.update(now)).unwrap_or_default();
        session.change_online(|mut online| online.found = found);
    }
}

impl TickDriver for NetDriver<'_> {
    fn session(&mut self) -> &mut Session {
        self.local.session
    }

    fn advance(&mut self, devices: Option<&[ActionSample]>) -> Result<TickStatus, Diagnostic> {
        if self.stop.load(Ordering::Relaxed) || self.signal.as_ref().is_some_and(StopSignal::has_come) {
            return Ok(TickStatus::Finished);
        }
        let session = &mut *self.local.session;
        let status = match &mut self.mode {
            Mode::Offline => return self.local.advance(devices),
            Mode::Resolving(..) if session.wants_to_quit() => return Ok(TickStatus::Finished),
            Mode::Resolving(..) => {
                if devices.is_none() {
                    session.run_frame(FrameTime::one_tick(session.sim().time.dt));
                }
                return Ok(TickStatus::Waiting);
            }
            Mode::Online(participant) => participant.advance_or_end(session, devices),
        };

        match status {
            _ if self.is_for_one_game => return status,
            Ok(TickStatus::Ran | TickStatus::Waiting) => return status,
            Ok(TickStatus::Finished) => self.leave(),
            Err(problem) => self.give_up(problem),
        }
        Ok(TickStatus::Waiting)
    }

    fn poll_network(&mut self) {
        if let Err(problem) = self.follow_requests() {
            self.give_up(problem);
        }
        self.follow_search();
        if let Mode::Online(participant) = &mut self.mode {
            participant.transport().poll();
        }
        self.ended.take_if(|ended| {
            ended.transport().poll();
            !ended.transport().is_disconnecting()
        });
    }

    /// Leaves any network game, and waits a moment for the others to hear of it.
    fn finish(&mut self) {
        self.leave();
        self.local.session.change_online(|mut online| online.takes_requests = false);
        if let Some(mut ended) = self.ended.take() {
            self.local.has_begun &= ended.has_game() || !self.is_for_one_game;
            ended.wait_for_goodbyes();
        }
    }

    fn is_real_time(&self) -> bool {
        !matches!(self.mode, Mode::Offline) || self.search.is_some()
    }

    fn takes_commands(&self) -> bool {
        !matches!(self.mode, Mode::Online(_))
    }

    fn player(&self) -> u8 {
        self.local.session.side.player().unwrap_or(0)
    }
}

/// The key that this user's servers of this game have, so that players can pin it.
pub(crate) fn server_key(session: &mut Session) -> Secret {
    let kept = match session.user_folder() {
        Some(folder) => Secret::open_or_create(folder.join("server.key")),
        None => Err(Diagnostic::error("there is no folder for the server's key").help("set HOME")),
    };
    kept.unwrap_or_else(|problem| {
        session.report(problem.with_severity(Severity::Warning).note("the server has a new key for this run"));
        Secret::random()
    })
}
