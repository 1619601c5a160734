//! The ggrs session, which predicts input and says when to roll back.

use std::time::Duration;

use ggrs::{GgrsError, GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState, SpectatorSession};

use super::input_frame::InputFrame;
use super::link::Link;
use super::peer::{HOST, PeerId};

/// The most ticks that are run on predicted input. With more, the game waits.
const MAX_PREDICTION: usize = 12;
/// A peer that is ahead skips one update in this many, which is less noticeable than stopping.
const SKIP_EVERY: u32 = 4;
/// `NetDriver` times silent peers out itself. If ggrs did, it could rewrite ticks that it has confirmed.
const NO_TIMEOUT: Duration = Duration::from_secs(1 << 30);

pub(super) struct GgrsConfig;

impl ggrs::Config for GgrsConfig {
    type Input = InputFrame;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// States are kept in the `SnapshotHistory`, which holds them for longer than ggrs would.
    type State = ();
    type Address = PeerId;
}

/// ggrs, for a player or for a spectator.
pub(super) enum RollbackSession {
    Player {
        ggrs: Box<P2PSession<GgrsConfig>>,
        own_id: PeerId,
        /// For how many more updates this peer runs slowly, to let the others catch up.
        slow_updates: u32,
    },
    Spectator(Box<SpectatorSession<GgrsConfig>>),
}

/// What ggrs wants done in one update.
pub(super) struct RollbackRequests {
    pub(super) requests: Vec<GgrsRequest<GgrsConfig>>,
    /// How many ticks will then have run on every player's real input.
    pub(super) confirmed_ticks: u64,
}

impl RollbackSession {
    pub(super) fn new(link: &Link, players: u8, tick_rate: u32, input_delay: u8) -> Result<Self, GgrsError> {
        let own_id = link.own_id();
        let mut builder = SessionBuilder::<GgrsConfig>::new()
            .with_num_players(players.into())?
            .with_fps(tick_rate as usize)?
            .with_disconnect_timeout(NO_TIMEOUT);

        if own_id >= players {
            // The window only sizes a spectator's memory of inputs, which must outlast a round trip.
            let builder = builder.with_max_prediction_window(64).with_max_frames_behind(3)?.with_catchup_speed(8)?;
            return Ok(Self::Spectator(Box::new(builder.start_spectator_session(HOST, link.clone()))));
        }

        for peer in link.peers(players) {
            let kind = if peer < players { PlayerType::Remote(peer) } else { PlayerType::Spectator(peer) };
            builder = builder.add_player(kind, peer.into())?;
        }
        let ggrs = builder
            .add_player(PlayerType::Local, own_id.into())?
            .with_max_prediction_window(MAX_PREDICTION)
            .with_input_delay(input_delay.into())
            .start_p2p_session(link.clone())?;
        Ok(Self::Player { ggrs: Box::new(ggrs), own_id, slow_updates: 0 })
    }

    /// Lets ggrs read its messages and send its own.
    pub(super) fn poll(&mut self) {
        match self {
            Self::Player { ggrs, .. } => ggrs.poll_remote_clients(),
            Self::Spectator(ggrs) => ggrs.poll_remote_clients(),
        }
    }

    pub(super) fn drop_spectator(&mut self, peer: PeerId) {
        if let Self::Player { ggrs, .. } = self {
            let _ = ggrs.disconnect_player(peer.into());
        }
    }

    /// Returns `None` if there is nothing to do yet. `local_input` gives the local player's frame for a tick.
    pub(super) fn advance(
        &mut self,
        local_input: impl FnOnce(u64) -> InputFrame,
    ) -> Result<Option<RollbackRequests>, GgrsError> {
        self.poll();
        match self {
            Self::Player { ggrs, own_id, slow_updates } => {
                if ggrs.current_state() != SessionState::Running {
                    return Ok(None);
                }

                for event in ggrs.events() {
                    if let GgrsEvent::WaitRecommendation { skip_frames } = event {
                        *slow_updates = skip_frames * SKIP_EVERY;
                    }
                }
                *slow_updates = slow_updates.saturating_sub(1);
                if *slow_updates % SKIP_EVERY == 1 {
                    return Ok(None);
                }

                ggrs.add_local_input((*own_id).into(), local_input(ggrs.current_frame() as u64))?;
                let requests = ggrs.advance_frame()?;
                // With an input delay, input is confirmed for ticks that have not run yet.
                let confirmed_ticks = (ggrs.confirmed_frame() + 1).min(ggrs.current_frame()) as u64;
                Ok(Some(RollbackRequests { requests, confirmed_ticks }))
            }
            Self::Spectator(ggrs) => match ggrs.advance_frame() {
                // A spectator is sent only confirmed input.
                Ok(requests) => {
                    Ok(Some(RollbackRequests { requests, confirmed_ticks: (ggrs.current_frame() + 1) as u64 }))
                }
                Err(GgrsError::NotSynchronized | GgrsError::PredictionThreshold) => Ok(None),
                Err(error) => Err(error),
            },
        }
    }
}
