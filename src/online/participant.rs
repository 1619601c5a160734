//! What a server and a client have in common.

use std::time::Duration;

use tickstone_data::Diagnostic;
use tickstone_net::Transport;
use tickstone_platform::thread;
use tickstone_sim::ActionSample;

use crate::runtime::play::TickStatus;
use crate::runtime::session::Session;

/// One machine's part in a network game.
pub(crate) trait Participant {
    /// Does the work of one tick of real time. It is not called again after `Finished` or an error.
    fn advance(&mut self, session: &mut Session, devices: Option<&[ActionSample]>) -> Result<TickStatus, Diagnostic>;

    /// Tells the others that this machine is going, and unlocks the session. It does nothing the second time.
    fn end(&mut self, session: &mut Session);

    /// How many confirmed ticks this machine has been in the game for.
    fn own_ticks(&self) -> u64;

    /// Whether the session has had the network game. It has not if this machine was refused, or gave up waiting.
    fn has_game(&self) -> bool;

    fn has_ended(&self) -> bool;

    fn transport(&mut self) -> &mut dyn Transport;

    /// [`advance`](Self::advance) with its ending, whatever that is.
    fn advance_or_end(
        &mut self,
        session: &mut Session,
        devices: Option<&[ActionSample]>,
    ) -> Result<TickStatus, Diagnostic> {
        self.transport().poll();
        let mut status = Ok(TickStatus::Finished);
        if !self.has_ended() && !session.change_online(|online| online.wants_to_leave) && !session.wants_to_quit() {
            status = self.advance(session, devices);
        }
        if let Err(problem) = &status {
            session.change_online(|mut online| online.error = Some(problem.message().to_owned()));
        }
        if matches!(status, Ok(TickStatus::Finished) | Err(_)) {
            self.end(session);
        }
        self.transport().poll();
        status
    }

    /// Blocks until the others have heard that this machine is going, or for about three seconds.
    fn wait_for_goodbyes(&mut self) {
        for _ in 0..1500 {
            self.transport().poll();
            if !self.transport().is_disconnecting() {
                return;
            }
            thread::sleep(Duration::from_millis(2));
        }
    }

    /// The public form of [`advance_or_end`](Self::advance_or_end): whether to call it again.
    fn update_headless(&mut self, session: &mut Session) -> Result<bool, Diagnostic> {
        let status = self.advance_or_end(session, None)?;
        Ok(status != TickStatus::Finished || self.transport().is_disconnecting())
    }
}
