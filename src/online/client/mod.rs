//! A player or a spectator of another machine's game.
//!
//! It has two games. The confirmed one runs only what the server has decided. The session's own is a prediction, which
//! is copied from the confirmed one whenever a guess turns out wrong, so no snapshot of the past is ever kept.

mod clock;
mod confirmed;
mod greeting;
mod link;
mod playing;
mod prediction;
mod receive;
mod states;

use std::fmt;

use tickstone_assets::Assets;
use tickstone_data::Diagnostic;
use tickstone_net::Transport;
use tickstone_sim::{ActionSample, Sim, Snapshot};

use super::input_source::InputSource;
use super::message::{ClientMessage, Welcome};
use super::participant::Participant;
use crate::game::Game;
use crate::local::{FrameTime, JoinOptions, NetStatus};
use crate::runtime::input_list::InputList;
use crate::runtime::play::TickStatus;
use crate::runtime::session::Session;
use clock::Clock;
use confirmed::{ComingState, ConfirmedGame};
use link::Link;
use prediction::Prediction;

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

    stage: Stage,
    welcome: Option<Box<Welcome>>,
    coming_state: Option<ComingState>,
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

/// How far joining has got.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Greeting,
    /// It has asked for a place.
    AwaitingState,
    CatchingUp,
    /// It has said so, and is seated once the prediction has a first tick.
    CaughtUp,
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
            stage: Stage::Greeting,
            welcome: None,
            coming_state: None,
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
        self.confirmed.as_ref().filter(|_| self.has_game()).map(|confirmed| &confirmed.sim)
    }

    /// The ticks before the player's own input takes effect, at present.
    pub fn input_delay(&self) -> u64 {
        self.clock.input_delay()
    }

    pub(crate) fn play_list_from(&mut self, list: InputList, list_start: u64) {
        self.source = InputSource::new(list, list_start);
    }

    pub(crate) fn set_tick_limit(&mut self, ticks: Option<u64>) {
        self.tick_limit = ticks;
    }

    /// Whether this player has nothing more to run. It fails if the game ended with the player not in it, or diverged.
    fn is_done(&self) -> Result<bool, Diagnostic> {
        let Some(confirmed) = self.confirmed.as_ref().filter(|_| self.has_game()) else {
            if !self.is_game_over {
                return Ok(false);
            }
            return Err(Diagnostic::error(format!(
                "the game at {} ended before it could be joined",
                self.link.address
            )));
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

impl Participant for Client {
    fn advance(&mut self, session: &mut Session, devices: Option<&[ActionSample]>) -> Result<TickStatus, Diagnostic> {
        if !self.has_game() {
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
        if self.has_game() {
            self.run_confirmed_ticks(session, devices.is_none())?;
            self.take_state_if_ready(session)?;
            self.send_list_ahead(session);
            self.predict(session, devices)?;
            let has_caught_up = self.confirmed.as_ref().is_some_and(|confirmed| confirmed.ticks_waiting() == 0);
            if has_caught_up && self.stage == Stage::CatchingUp && self.diverged_at.is_none() {
                self.stage = Stage::CaughtUp;
                self.link.send(&ClientMessage::CaughtUp);
            }
        }
        let is_seated = self.prediction.first_tick.is_some();
        if !is_seated && self.is_from_menu && devices.is_none() {
            session.run_frame(FrameTime::one_tick(session.sim().time.dt));
        }
        self.send_pulse();

        if self.is_done()? {
            if self.is_game_over && self.tick_limit.is_none_or(|limit| self.own_ticks() < limit) {
                const ENDED: &str = "the server has ended the game";
                session.log(ENDED.to_owned());
                session.change_online(|mut online| online.error = Some(ENDED.to_owned()));
            }
            return Ok(TickStatus::Finished);
        }
        Ok(if is_seated && session.sim().time.tick > shown_before { TickStatus::Ran } else { TickStatus::Waiting })
    }

    fn end(&mut self, session: &mut Session) {
        if std::mem::replace(&mut self.has_ended, true) {
            return;
        }
        self.send_last_commands(session);
        self.link.say_goodbye(None);
        if let Err(problem) = self.give_back_session(session) {
            session.report(problem);
        }
        if !self.has_game() {
            session.sim().service::<Assets>().trust_state();
        }
        session.go_offline();
    }

    fn own_ticks(&self) -> u64 {
        self.confirmed().map_or(0, |sim| self.prediction.own_tick(sim))
    }

    fn has_game(&self) -> bool {
        self.stage >= Stage::CatchingUp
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
