//! One connection, as the server sees it, and the limits that it must keep.

use std::time::Duration;

use crate::online::input::PlayerInput;
use crate::online::input_queue::{InputQueue, Lane};
use crate::online::message::{Credentials, JOIN_AGAIN};

const GREETING_TIME: Duration = Duration::from_secs(10);
/// For loading the level, and again for catching up.
const JOINING_TIME: Duration = Duration::from_secs(120);
/// Taking in a state may mean reading a whole scene, with no word to the server.
const CATCHING_UP_SILENCE: Duration = Duration::from_secs(30);
/// After this long with no word, a player's controls count as let go, so that nobody runs off a cliff.
const IDLE_SILENCE: Duration = Duration::from_secs(1);

/// What a guest may send in each tick on average, and at once. A message counts as at least 256 bytes.
const BYTES_PER_TICK: usize = 4 << 10;
const BURST_BYTES: usize = 1 << 20;
const LEAST_MESSAGE_BYTES: usize = 256;
const MAX_WAITING_INPUT_BYTES: usize = 256 << 10;
/// The most that may wait to be sent to a guest, beside a state.
const MAX_BACKLOG_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// It has not given the password yet.
    Greeting,
    Loading,
    /// It has asked for a place, and has none yet.
    Queued,
    CatchingUp,
    /// It enters the game with the next tick.
    CaughtUp,
    Playing,
    /// It has said goodbye, and its last commands are still to be applied.
    Leaving,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum StateNeed {
    None,
    Joining,
    Diverged,
    Packing,
}

/// Why a guest is dropped.
pub(super) struct Fault {
    /// It follows the guest's name.
    pub(super) reason: String,
    /// For the guest.
    pub(super) help: &'static str,
}

impl Fault {
    pub(super) fn new(reason: impl Into<String>, help: &'static str) -> Self {
        Self { reason: reason.into(), help }
    }
}

impl<T: Into<String>> From<T> for Fault {
    fn from(reason: T) -> Self {
        Self::new(reason, JOIN_AGAIN)
    }
}

pub(super) struct Guest {
    pub(super) address: String,
    pub(super) stage: Stage,
    stage_began: Duration,
    pub(super) last_heard: Duration,
    pub(super) credentials: Credentials,
    pub(super) player: Option<u8>,
    pub(super) first_tick: u64,

    pub(super) state_need: StateNeed,
    /// The size of the last state that it was sent.
    pub(super) state_bytes: usize,
    /// Whether it has been told of a state, and so is sent every tick.
    pub(super) gets_ticks: bool,
    /// When it diverged, in the last minute.
    pub(super) desyncs: Vec<Duration>,
    pub(super) owes_report: bool,

    pub(super) input: InputQueue,
    live_inputs_received: u64,
    /// How many of them it was told had been applied, with the last tick.
    pub(super) applied_last_told: u64,
    has_list: bool,
    pub(super) lag: Option<i8>,
    /// How far its messages are ahead of the average that is allowed.
    traffic_debt: usize,
}

impl Guest {
    pub(super) fn new(address: String, now: Duration) -> Self {
        Self {
            address,
            stage: Stage::Greeting,
            stage_began: now,
            last_heard: now,
            credentials: Credentials::default(),
            player: None,
            first_tick: 0,
            state_need: StateNeed::None,
            state_bytes: 0,
            gets_ticks: false,
            desyncs: Vec::new(),
            owes_report: false,
            input: InputQueue::default(),
            live_inputs_received: 0,
            applied_last_told: 0,
            has_list: false,
            lag: None,
            traffic_debt: 0,
        }
    }

    pub(super) fn enter(&mut self, stage: Stage, now: Duration) {
        self.stage = stage;
        self.stage_began = now;
    }

    pub(super) fn has_place(&self) -> bool {
        self.stage >= Stage::CatchingUp
    }

    pub(super) fn is_in_game(&self) -> bool {
        self.stage >= Stage::Playing
    }

    /// How the log names it.
    pub(super) fn label(&self) -> String {
        let role = match self.player {
            Some(player) => format!("player {player}"),
            None if self.has_place() => format!("the spectator at {}", self.address),
            None => self.address.clone(),
        };
        if self.credentials.name.is_empty() { role } else { format!("{role} ({})", self.credentials.name) }
    }

    /// Counts a message against the rate, and says whether it is within it.
    pub(super) fn admit_message(&mut self, bytes: usize) -> bool {
        let debt = self.traffic_debt + bytes.max(LEAST_MESSAGE_BYTES);
        if debt <= BURST_BYTES {
            self.traffic_debt = debt;
        }
        debt <= BURST_BYTES
    }

    /// Call it once a tick. It fails with the reason to drop the guest.
    pub(super) fn check(&mut self, now: Duration, timeout: Duration, backlog: usize) -> Result<(), &'static str> {
        self.traffic_debt = self.traffic_debt.saturating_sub(BYTES_PER_TICK);
        let (allowed_silence, allowed_stay) = match self.stage {
            Stage::Greeting => (GREETING_TIME, GREETING_TIME),
            Stage::Loading => (JOINING_TIME, JOINING_TIME),
            Stage::CatchingUp => (timeout.max(CATCHING_UP_SILENCE), JOINING_TIME),
            Stage::Queued | Stage::CaughtUp | Stage::Playing | Stage::Leaving => (timeout, Duration::MAX),
        };
        if now - self.last_heard > allowed_silence {
            Err("no longer answers")
        } else if now - self.stage_began > allowed_stay {
            Err("took too long to join")
        } else if backlog > MAX_BACKLOG_BYTES + self.state_bytes {
            Err("has too slow a link")
        } else {
            Ok(())
        }
    }

    /// An input list names exact ticks, which a hiccup must not change.
    pub(super) fn is_idle(&self, now: Duration) -> bool {
        !self.has_list && now - self.last_heard > IDLE_SILENCE
    }

    pub(super) fn live_inputs_applied(&self) -> u64 {
        self.live_inputs_received - self.input.len(Lane::Live) as u64
    }

    /// Takes those that come next. Copies are left out, and so is all that lies beyond a gap, which will be filled.
    pub(super) fn add_live_inputs(&mut self, first: u64, inputs: Vec<PlayerInput>) -> Result<(), &'static str> {
        let Some(known) = self.live_inputs_received.checked_sub(first) else { return Ok(()) };
        for input in inputs.into_iter().skip(known.try_into().unwrap_or(usize::MAX)) {
            self.add_input(Lane::Live, input)?;
            self.live_inputs_received += 1;
        }
        Ok(())
    }

    pub(super) fn add_listed_inputs(&mut self, inputs: Vec<PlayerInput>) -> Result<(), &'static str> {
        self.has_list = true;
        for input in inputs {
            self.add_input(Lane::Listed, input)?;
        }
        Ok(())
    }

    fn add_input(&mut self, lane: Lane, input: PlayerInput) -> Result<(), &'static str> {
        if self.player.is_none() {
            return Err("sent input with no seat");
        }
        if !input.is_well_formed() {
            return Err("sent damaged input");
        }
        if self.input.waiting_bytes() + input.size() > MAX_WAITING_INPUT_BYTES {
            return Err("sent more input than the game can take");
        }
        self.input.push(lane, input);
        Ok(())
    }
}
