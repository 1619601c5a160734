//! A player or a spectator of another machine's game.
//!
//! It has two games. The confirmed one runs only what the server has decided. The session's own is a prediction, which
//! is copied from the confirmed one whenever a guess turns out wrong, so no snapshot of the past is ever kept.

mod clock;
mod confirmed;
mod link;
mod playing;
mod prediction;
mod states;

use std::fmt;
use std::time::Duration;

use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, Severity};
use tickstone_net::{Delivery, Secret, Transport};
use tickstone_sim::{ActionSample, MAX_PLAYERS, Sim, Snapshot};

use super::fingerprint::Fingerprint;
use super::input_source::InputSource;
use super::message::{ClientMessage, Credentials, ServerMessage, Ticks, Welcome, shortened};
use super::participant::Participant;
use crate::game::Game;
use crate::local::{FrameTime, JoinOptions, MAX_SPECTATORS, NetStatus, RosterEntry, check_name};
use crate::runtime::input_list::InputList;
use crate::runtime::launch::Launch;
use crate::runtime::play::TickStatus;
use crate::runtime::session::Session;
use clock::Clock;
use confirmed::ConfirmedGame;
use link::Link;
use prediction::Prediction;
use states::ComingState;

/// Plays a server's game in a [`Session`], whose local systems and scripts are the player. With no window, that is a bot.
///
/// ```
/// # use tickstone::prelude::*;
/// use tickstone::net::{Client, Faults, JoinOptions, Secret, Server, ServerOptions, SimulatedNetwork};
///
/// let game = Game::new().local_system(|_, local| local.set_action("Move", vec2(1.0, 0.0)));
/// let network = SimulatedNetwork::default();
/// let listener = network.listen(&Secret::random());
/// let link = network.connect(listener.address(), None, Faults::default().with_loss(0.05));
///
/// let mut served = Session::start(&game, &Launch::default().with_no_players())?;
/// let mut server = Server::dedicated(&mut served, listener, ServerOptions::default())?;
/// let mut played = game.start()?;
/// let mut bot = Client::new(&game, link, JoinOptions::default())?;
/// while served.sim().input.player(0).vector("Move").x == 0.0 {
///     network.advance(served.tick_interval());
///     server.update(&mut served)?;
///     bot.update(&mut played)?;
/// }
/// assert_eq!(served.sim().players(), [0]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias("bot", "guest", "join"))]
pub struct Client {
    game: Game,
    options: JoinOptions,
    link: Link,
    /// Whether the session has a game and a menu of its own, which go on around the network game.
    is_from_menu: bool,
    /// That game, while it is put aside.
    own_game: Option<Snapshot>,

    welcome: Option<Box<Welcome>>,
    is_ready: bool,
    coming_state: Option<ComingState>,
    has_state: bool,
    is_caught_up: bool,
    /// The first tick with a wrong hash, until the server's state has replaced this one.
    diverged_at: Option<u64>,
    desyncs: u32,

    confirmed: Option<ConfirmedGame>,
    prediction: Prediction,
    clock: Clock,
    source: InputSource,

    tick_limit: Option<u64>,
    is_game_over: bool,
    has_ended: bool,
}

impl Client {
    /// Begins to join the server at the other end of `transport`.
    pub fn new(game: &Game, transport: impl Transport + 'static, options: JoinOptions) -> Result<Self, Diagnostic> {
        Self::with_transport(game, Box::new(transport), options, false)
    }

    pub(crate) fn with_transport(
        game: &Game,
        transport: Box<dyn Transport>,
        options: JoinOptions,
        is_from_menu: bool,
    ) -> Result<Self, Diagnostic> {
        options.check()?;
        Ok(Self {
            game: game.clone(),
            options,
            link: Link::new(transport),
            is_from_menu,
            own_game: None,
            welcome: None,
            is_ready: false,
            coming_state: None,
            has_state: false,
            is_caught_up: false,
            diverged_at: None,
            desyncs: 0,
            confirmed: None,
            prediction: Prediction::default(),
            clock: Clock::default(),
            source: InputSource::default(),
            tick_limit: None,
            is_game_over: false,
            has_ended: false,
        })
    }

    /// Does a tick's work in `session`, which must have been started with the server's level, and be the same each time.
    ///
    /// Call it once in each [`Session::tick_interval`], until it returns false: the game is over, or the player has
    /// [left](Self::leave). It fails if the player is refused or the server is lost. Either way, the session is left
    /// with the last confirmed tick. [`Local`](crate::Local) has the status and the roster.
    pub fn update(&mut self, session: &mut Session) -> Result<bool, Diagnostic> {
        self.update_headless(session)
    }

    /// Leaves the game. Go on [updating](Self::update), so that the server hears of it.
    pub fn leave(&mut self, session: &mut Session) {
        self.end(session);
    }

    /// Plays `list`, whose ticks count from the player's first. Call it before the first update.
    pub fn play_list(&mut self, list: InputList) {
        self.play_list_from(list, 0);
    }

    /// The game as far as the server has decided it, once it has come. The session's own is a prediction.
    pub fn confirmed(&self) -> Option<&Sim> {
        self.confirmed.as_ref().filter(|_| self.has_state).map(|confirmed| &confirmed.sim)
    }

    /// The ticks before the player's own input takes effect, at present.
    pub fn input_delay(&self) -> u64 {
        self.clock.input_delay()
    }

    pub(crate) fn play_list_from(&mut self, list: InputList, list_start: u64) {
        self.source = InputSource::new(list, list_start);
    }

    pub(super) fn say_goodbye(&mut self, problem: Option<String>) {
        self.link.say_goodbye(problem);
    }

    pub(crate) fn set_tick_limit(&mut self, ticks: Option<u64>) {
        self.tick_limit = ticks;
    }

    /// Waits `time` longer for the server's welcome, with no session. Then it gives the way to start one, so that a
    /// guest who is there from the first tick sees and records the same beginning as the host.
    pub(crate) fn poll_launch(&mut self, level: Option<&str>, time: Duration) -> Result<Option<Launch>, Diagnostic> {
        self.link.transport.poll();
        while self.welcome.is_none()
            && let Some((message, ..)) = self.link.receive(&self.options)?
        {
            self.take_welcome(message)?;
        }
        self.link.let_time_pass(time, self.options.timeout)?;
        self.link.transport.poll();
        Ok(self.welcome.as_ref().map(|welcome| Launch {
            level: level.map(str::to_owned),
            seed: welcome.seed,
            players: Some(welcome.players),
            scripts: Some(welcome.scripts),
            save: None,
        }))
    }

    /// The builds are compared before the level is loaded, which a game with other types may be unable to do.
    fn take_welcome(&mut self, message: ServerMessage) -> Result<(), Diagnostic> {
        let ServerMessage::Welcome(welcome) = message else { return Err(self.link.broken_protocol()) };
        let own = Fingerprint::of(&self.game.build_registry(Assets::memory::<&str, &str>([]), None));
        if let Some(difference) = Fingerprint::difference(&welcome.fingerprint, &own) {
            return Err(self.link.another_game(difference));
        }
        self.welcome = Some(welcome);
        Ok(())
    }

    fn ask_for_a_place(&mut self, session: &mut Session) -> Result<(), Diagnostic> {
        let Some(welcome) = self.welcome.as_ref().filter(|_| !self.is_ready) else { return Ok(()) };
        let levels = [welcome.level.as_deref(), session.setup.origin.level()];
        if levels[0] != levels[1] {
            let [theirs, own] = levels.map(|level| shortened(level.unwrap_or("no level")));
            return Err(self.link.another_game(format!("the host plays {theirs}, and the guest {own}")));
        }
        let JoinOptions { name, is_spectator, .. } = self.options.clone();
        let token = if name.is_empty() { None } else { Some(self.seat_token(session)) };
        self.link.send(&ClientMessage::Ready(Credentials { name, token, is_spectator }));
        self.is_ready = true;
        Ok(())
    }

    fn seat_token(&self, session: &mut Session) -> [u8; 32] {
        let secret = match session.user_folder().map(|folder| Secret::open_or_create(folder.join("player.key"))) {
            Some(Ok(secret)) => secret,
            Some(Err(problem)) => {
                session.report(problem.with_severity(Severity::Warning).note("this player's seat will not be kept"));
                Secret::random()
            }
            None => Secret::random(),
        };
        let server = self.link.transport.server_key().map_or_else(|| self.link.address.clone(), |key| key.to_string());
        secret.derive(server.as_bytes())
    }

    fn receive(&mut self, session: &mut Session) -> Result<(), Diagnostic> {
        while !self.is_game_over
            && let Some((message, delivery, bytes)) = self.link.receive(&self.options)?
        {
            match message {
                ServerMessage::Ticks(ticks) => self.take_ticks(ticks, delivery, bytes)?,
                _ if delivery == Delivery::Unreliable => return Err(self.link.broken_protocol()),
                message if self.welcome.is_none() => self.take_welcome(message)?,
                ServerMessage::StateBegins { tick, player } if player.is_none_or(|player| player < MAX_PLAYERS) => {
                    self.expect_state(tick, player, session)?;
                }
                ServerMessage::State(game) => match &mut self.coming_state {
                    Some(coming) => coming.game = Some(game),
                    None => return Err(self.link.broken_protocol()),
                },
                ServerMessage::Seated { tick } => self.take_seat(tick, session)?,
                ServerMessage::Roster(lines) => take_roster(lines, session),
                ServerMessage::End => self.is_game_over = true,
                _ => return Err(self.link.broken_protocol()),
            }
        }
        Ok(())
    }

    fn take_ticks(&mut self, ticks: Ticks, delivery: Delivery, bytes: usize) -> Result<(), Diagnostic> {
        if ticks.done > u64::MAX / 2 {
            return Err(self.link.broken_protocol());
        }
        self.clock.hear(ticks.done, ticks.lag);
        // A copy could overtake the message that says at which tick to stop.
        let awaits_a_tick_number = self.prediction.first_tick.is_none() || self.diverged_at.is_some();
        match &mut self.confirmed {
            Some(confirmed) if delivery == Delivery::Reliable || !awaits_a_tick_number => {
                confirmed.receive(ticks, bytes)
            }
            _ => Ok(()),
        }
    }

    fn take_seat(&mut self, tick: u64, session: &mut Session) -> Result<(), Diagnostic> {
        let is_next_tick = self.confirmed.as_ref().is_some_and(|confirmed| confirmed.received() == tick);
        if !is_next_tick || !self.is_caught_up || self.prediction.first_tick.replace(tick).is_some() {
            return Err(self.link.broken_protocol());
        }
        session.change_online(|mut online| {
            online.status = NetStatus::Joined;
            online.address = Some(self.link.address.clone());
        });
        session.log(match self.prediction.player {
            Some(player) => format!("you are player {player}"),
            None => "you are a spectator".to_owned(),
        });
        Ok(())
    }

    /// Whether this player has nothing more to run. It fails if the game ended with the player not in it, or diverged.
    fn is_done(&self) -> Result<bool, Diagnostic> {
        let Some(confirmed) = self.confirmed.as_ref().filter(|_| self.has_state) else {
            let problem =
                Diagnostic::error(format!("the game at {} ended before it could be joined", self.link.address));
            return if self.is_game_over { Err(problem) } else { Ok(false) };
        };
        if confirmed.tick() >= self.last_tick() {
            return Ok(true);
        }
        let is_stuck = self.coming_state.as_ref().is_some_and(|coming| coming.game.is_none());
        if !self.is_game_over || (confirmed.ticks_waiting() > 0 && !is_stuck) {
            return Ok(false);
        }
        match self.diverged_at {
            Some(tick) => Err(Diagnostic::error(format!("the game diverged from the server's at tick {tick}"))
                .note("the game ended before the server could send its state")
                .help("`verify` finds a system or script that does not repeat itself")),
            None => Ok(true),
        }
    }
}

fn take_roster(lines: Vec<(Option<u8>, String, u32)>, session: &mut Session) {
    let mut roster = Vec::new();
    for (player, name, ping) in lines.into_iter().take((MAX_PLAYERS + MAX_SPECTATORS).into()) {
        if check_name(&name).is_ok() {
            roster.push(RosterEntry { player, name, ping: Duration::from_millis(ping.into()) });
        }
    }
    session.change_online(|mut online| online.roster = roster);
}

impl Participant for Client {
    fn advance(&mut self, session: &mut Session, devices: Option<&[ActionSample]>) -> Result<TickStatus, Diagnostic> {
        if !self.has_state {
            session.go_online(NetStatus::Connecting);
            // A local script that started now would not know whose it is.
            session.are_frames_held = !self.is_from_menu;
        }
        let interval = session.tick_interval();
        self.receive(session)?;
        if !self.is_game_over {
            self.link.let_time_pass(interval, self.options.timeout)?;
        }
        self.ask_for_a_place(session)?;
        let round_trip = self.link.round_trip().div_duration_f32(interval).ceil() as i64;
        self.clock.update(round_trip, self.options.input_delay);

        let shown_before = session.sim().time.tick;
        self.take_state_if_ready(session)?;
        if self.has_state {
            self.run_confirmed_ticks(session, devices.is_none())?;
            self.take_state_if_ready(session)?;
            self.send_list_ahead(session);
            self.predict(session, devices)?;
            let has_caught_up = self.confirmed.as_ref().is_some_and(|confirmed| confirmed.ticks_waiting() == 0);
            if has_caught_up && !self.is_caught_up && self.diverged_at.is_none() {
                self.is_caught_up = true;
                self.link.send(&ClientMessage::CaughtUp);
            }
        }
        let is_seated = self.prediction.first_tick.is_some();
        if !is_seated && self.is_from_menu && devices.is_none() {
            session.run_frame(FrameTime::one_tick(session.sim().time.dt));
        }
        if self.is_ready {
            self.send_pulse();
        }

        if self.is_done()? {
            if self.is_game_over && self.tick_limit.is_none() {
                session.log("the server has ended the game".to_owned());
            }
            return Ok(TickStatus::Finished);
        }
        Ok(if is_seated && session.sim().time.tick > shown_before { TickStatus::Ran } else { TickStatus::Waiting })
    }

    fn end(&mut self, session: &mut Session) {
        if std::mem::replace(&mut self.has_ended, true) {
            return;
        }
        self.link.say_goodbye(None);
        if let Err(problem) = self.give_back_session(session) {
            session.report(problem);
        }
        if !self.has_state {
            session.sim().service::<Assets>().trust_state();
        }
        session.go_offline();
    }

    fn has_ended(&self) -> bool {
        self.has_ended
    }

    fn transport(&mut self) -> &mut dyn Transport {
        &mut *self.link.transport
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { link, prediction, .. } = self;
        f.debug_struct("Client")
            .field("server", &link.address)
            .field("player", &prediction.player)
            .finish_non_exhaustive()
    }
}
