//! What feeds a session its ticks: local input or a recording. A window and a headless run use the same drivers.

use tickstone_data::Diagnostic;
use tickstone_sim::ActionSample;

use super::input_list::InputList;
use super::recording::Replay;
use super::session::Session;
use crate::local::FrameTime;

/// The result of asking a [`TickDriver`] for a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TickStatus {
    Ran,
    /// No tick ran, because the first level is loading or the others are.
    Waiting,
    Finished,
}

/// Decides what goes into each tick of a session.
pub(crate) trait TickDriver {
    fn session(&mut self) -> &mut Session;

    /// Runs the next tick. With a window, `devices` is what the player's devices did since the last one.
    fn advance(&mut self, devices: Option<&[ActionSample]>) -> Result<TickStatus, Diagnostic>;

    /// Whether commands that are queued on the session take effect: reloads, edits and loading progress.
    fn takes_commands(&self) -> bool;

    /// Does what cannot wait for a tick. It is called in each frame, or every few milliseconds.
    fn poll_network(&mut self) {}

    /// Whether other machines are involved, so that `advance` must be called once in each [`Session::tick_interval`].
    fn is_real_time(&self) -> bool {
        false
    }

    /// Ends what the driver has begun with other machines.
    fn finish(&mut self) {}

    /// The player whose camera is shown.
    fn player(&self) -> u8 {
        0
    }
}

/// Drives a game on one machine, from its devices or from an input list.
pub(crate) struct LocalDriver<'a> {
    pub(crate) session: &'a mut Session,
    /// False while the first level loads, and stays so if it fails to.
    pub(crate) has_begun: bool,
    pub(crate) input: InputList,
    pub(crate) ticks_left: Option<u64>,
}

impl<'a> LocalDriver<'a> {
    pub(crate) fn new(session: &'a mut Session, input: InputList, ticks: Option<u64>) -> Self {
        let has_begun = session.opening_level().is_none();
        Self { session, has_begun, input, ticks_left: ticks }
    }
}

impl TickDriver for LocalDriver<'_> {
    fn session(&mut self) -> &mut Session {
        self.session
    }

    fn advance(&mut self, devices: Option<&[ActionSample]>) -> Result<TickStatus, Diagnostic> {
        if let Some(level) = self.session.opening_level() {
            if level.loader().is_loading() {
                return Ok(TickStatus::Waiting);
            }
            self.session.finish_opening()?;
            self.has_begun = true;
        }
        self.session.handle_opening_requests();
        if self.ticks_left == Some(0) || self.session.wants_to_quit() {
            return Ok(TickStatus::Finished);
        }

        self.session.queue_input(&self.input, devices);
        if let Some(ticks_left) = &mut self.ticks_left {
            *ticks_left -= 1;
        }
        self.session.step()?;
        Ok(TickStatus::Ran)
    }

    fn takes_commands(&self) -> bool {
        true
    }
}

/// Drives a game from a recording.
pub(crate) struct ReplayDriver<'a> {
    pub(crate) replay: Replay<'a>,
    pub(crate) session: Session,
}

impl TickDriver for ReplayDriver<'_> {
    fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    fn advance(&mut self, devices: Option<&[ActionSample]>) -> Result<TickStatus, Diagnostic> {
        if devices.is_none() {
            self.session.run_replayed_frame(FrameTime::one_tick(self.session.sim().time.dt));
        }
        // The journal already has what the player's devices sent at the time.
        self.session.side.take_sent();

        if self.replay.advance(&mut self.session)? { Ok(TickStatus::Ran) } else { Ok(TickStatus::Finished) }
    }

    fn takes_commands(&self) -> bool {
        false
    }
}
