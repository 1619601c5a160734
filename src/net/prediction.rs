//! A game that runs ahead of what is known, and is put right when ggrs says so.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use ggrs::{GgrsError, GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState, SpectatorSession};
use tickstone_data::Diagnostic;
use tickstone_sim::{Output, Snapshot, StateHasher};

use super::frame::InputFrame;
use super::link::Link;
use super::{HOST, Seat};
use crate::Session;

/// The most ticks that are run on predicted input. With more, the game waits.
const MAX_PREDICTION: usize = 12;

pub(super) struct Rules;

impl ggrs::Config for Rules {
    type Input = InputFrame;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// States are kept in the [`Past`], which holds them for longer than ggrs would.
    type State = ();
    type Address = Seat;
}

/// ggrs, for a player or for a spectator.
pub(super) enum Rollback {
    Player { ggrs: Box<P2PSession<Rules>>, seat: Seat, turns_to_skip: u32 },
    Spectator(Box<SpectatorSession<Rules>>),
}

/// What ggrs wants done, and how many ticks are then beyond doubt.
pub(super) struct Orders {
    pub(super) requests: Vec<GgrsRequest<Rules>>,
    pub(super) confirmed: u64,
}

impl Rollback {
    pub(super) fn new(link: &Link, players: u8, tick_rate: u32, input_delay: u8) -> Result<Self, GgrsError> {
        let seat = link.seat();
        // Silent peers are given up by `NetPlay`, so that ggrs never rewrites ticks that it has confirmed.
        let mut builder = SessionBuilder::<Rules>::new()
            .with_num_players(players.into())?
            .with_fps(tick_rate as usize)?
            .with_disconnect_timeout(Duration::from_secs(1 << 30));
        if seat >= players {
            // The window only sizes a spectator's memory of inputs, which must outlast a round trip.
            let builder = builder.with_max_prediction_window(64).with_max_frames_behind(3)?.with_catchup_speed(8)?;
            return Ok(Self::Spectator(Box::new(builder.start_spectator_session(HOST, link.clone()))));
        }
        for peer in link.peers(players) {
            let kind = if peer < players { PlayerType::Remote(peer) } else { PlayerType::Spectator(peer) };
            builder = builder.add_player(kind, peer.into())?;
        }
        let builder = builder.add_player(PlayerType::Local, seat.into())?.with_max_prediction_window(MAX_PREDICTION);
        let ggrs = builder.with_input_delay(input_delay.into()).start_p2p_session(link.clone())?;
        Ok(Self::Player { ggrs: Box::new(ggrs), seat, turns_to_skip: 0 })
    }

    pub(super) fn poll(&mut self) {
        match self {
            Self::Player { ggrs, .. } => ggrs.poll_remote_clients(),
            Self::Spectator(ggrs) => ggrs.poll_remote_clients(),
        }
    }

    pub(super) fn drop_spectator(&mut self, seat: Seat) {
        if let Self::Player { ggrs, .. } = self {
            let _ = ggrs.disconnect_player(seat.into());
        }
    }

    /// `None` if there is nothing to do yet. `input` gives the local player's frame for a tick, and may be asked again.
    pub(super) fn advance(&mut self, input: impl FnOnce(u64) -> InputFrame) -> Result<Option<Orders>, GgrsError> {
        self.poll();
        match self {
            Self::Player { ggrs, .. } if ggrs.current_state() != SessionState::Running => Ok(None),
            Self::Player { ggrs, seat, turns_to_skip } => {
                for event in ggrs.events() {
                    if let GgrsEvent::WaitRecommendation { skip_frames } = event {
                        *turns_to_skip = skip_frames * SKIP_EVERY;
                    }
                }
                // A peer that is ahead falls back by one tick in a few, which shows less than a halt.
                const SKIP_EVERY: u32 = 4;
                *turns_to_skip = turns_to_skip.saturating_sub(1);
                if *turns_to_skip % SKIP_EVERY == 1 {
                    return Ok(None);
                }
                ggrs.add_local_input((*seat).into(), input(ggrs.current_frame() as u64))?;
                let requests = ggrs.advance_frame()?;
                Ok(Some(Orders { requests, confirmed: (ggrs.confirmed_frame() + 1).min(ggrs.current_frame()) as u64 }))
            }
            Self::Spectator(ggrs) => match ggrs.advance_frame() {
                Ok(requests) => Ok(Some(Orders { requests, confirmed: (ggrs.current_frame() + 1) as u64 })),
                Err(GgrsError::NotSynchronized | GgrsError::PredictionThreshold) => Ok(None),
                Err(error) => Err(error),
            },
        }
    }
}

/// The game after some tick.
pub(super) struct Moment {
    pub(super) snapshot: Snapshot,
    pub(super) hash: u64,
    /// Each player's input for that tick.
    frames: Vec<InputFrame>,
    /// What the tick printed and asked for, which waits until it is confirmed.
    pub(super) output: Vec<Output>,
}

/// The game after each recent tick, from the last on which all peers agree up to the present.
pub(super) struct Past {
    moments: VecDeque<Moment>,
    spare: Vec<Snapshot>,
    reported: BTreeSet<u64>,
}

impl Past {
    pub(super) fn new(session: &Session) -> Result<Self, Diagnostic> {
        let sim = session.sim();
        let frames = vec![InputFrame::default(); sim.input.players.into()];
        let first = Moment { snapshot: sim.snapshot()?, hash: sim.hash(), frames, output: Vec::new() };
        Ok(Self { moments: [first].into(), spare: Vec::new(), reported: BTreeSet::new() })
    }

    /// The moment at which `done` ticks had been run.
    pub(super) fn after(&mut self, done: u64) -> &mut Moment {
        let index = done - self.moments[0].snapshot.tick();
        &mut self.moments[index as usize]
    }

    /// Each player's input for the latest tick.
    pub(super) fn last_frames(&self) -> &[InputFrame] {
        &self.moments.back().expect("the present is always kept").frames
    }

    pub(super) fn step(&mut self, session: &mut Session, frames: Vec<InputFrame>) -> Result<(), Diagnostic> {
        for (player, (frame, previous)) in (0..).zip(frames.iter().zip(self.last_frames())) {
            frame
                .commands(previous, player, &session.sim().input)
                .into_iter()
                .for_each(|command| session.queue(command));
        }
        let (mut output, hash) = session.step_without_acting()?;
        // A problem that is reported only once would be lost with a tick that is undone, so none waits.
        for problem in output.extract_if(.., |output| matches!(output, Output::Diagnostic(_))) {
            if self.reported.insert(StateHasher::digest(&format!("{problem:?}"))) {
                session.act_on(problem);
            }
        }
        let sim = session.sim();
        let snapshot = match self.spare.pop() {
            Some(mut snapshot) => sim.snapshot_into(&mut snapshot).map(|()| snapshot)?,
            None => sim.snapshot()?,
        };
        self.moments.push_back(Moment { snapshot, hash: hash.unwrap_or_else(|| sim.hash()), frames, output });
        Ok(())
    }

    pub(super) fn go_back(&mut self, session: &mut Session, done: u64) {
        session.restore(&self.after(done).snapshot);
        while let Some(undone) = self.moments.pop_back_if(|moment| moment.snapshot.tick() > done) {
            self.spare.push(undone.snapshot);
        }
    }

    pub(super) fn forget_before(&mut self, done: u64) {
        while let Some(old) = self.moments.pop_front_if(|moment| moment.snapshot.tick() < done) {
            self.spare.push(old.snapshot);
        }
    }
}
