//! How a network game ends: at its last tick, on a desync, or when a peer goes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::Sim;

use super::{NetPlay, Phase};
use crate::net::Seat;
use crate::net::packet::Message;
use crate::play::Turn;
use crate::session::SaveFile;

/// How long a peer that is done goes on answering those that are not.
const FAREWELL: Duration = Duration::from_secs(2);

impl NetPlay {
    /// Writes the state after `tick`. Only a player's desync ends the game.
    pub(super) fn desync(&mut self, seat: Seat, tick: u64) -> Result<(), Diagnostic> {
        let file =
            |name: String| self.settings.desync_folder.join(format!("desync-{tick}-{}.save", name.replace(' ', "")));
        let (own, theirs) = (file(self.own_name()), file(self.name(seat)));
        let mut then = Sim::new(self.session.sim().registry().clone(), 0);
        then.restore(&self.past.after(tick + 1).snapshot);
        let problem = Diagnostic::error(format!("the game diverged from {}'s at tick {tick}", self.name(seat)));
        let problem = match SaveFile::write(&then, &self.session.setup.origin, &own) {
            Ok(()) => {
                problem.help(format!("`diff {} {}` names the entity and the field", own.display(), theirs.display()))
            }
            Err(unwritten) => problem.and(unwritten),
        };
        if self.is_player(seat) {
            return Err(problem);
        }
        self.session.sim().report(problem.with_severity(Severity::Warning));
        // The spectator needs this hash too, to write its own state.
        self.say_goodbye_to(seat);
        self.part_from(seat, "is dropped");
        Ok(())
    }

    pub(super) fn part_from(&mut self, seat: Seat, reason: &str) {
        if !self.audit.remove(seat) || self.audit.confirmed() >= self.end() {
            return;
        }
        let mut warning = Diagnostic::warning(format!("{} {reason}", self.name(seat)));
        if !self.is_player(seat) {
            self.rollback.drop_spectator(seat);
        } else if let Phase::Together = self.phase {
            warning = warning.note("the network game is over");
            self.say_goodbye();
            self.confirm(self.session.sim().time.tick);
            self.phase = Phase::Alone;
        }
        self.session.sim().report(warning);
    }

    pub(super) fn begin_leaving(&mut self, outcome: Result<(), Diagnostic>) {
        // A file that was read a moment ago may be the cause of a desync.
        self.files.refresh(self.session.sim());
        self.phase = Phase::Leaving { since: Instant::now(), outcome };
    }

    /// Goes on answering until every peer has what it needs to end too.
    pub(super) fn leave(&mut self, messages: Vec<(Seat, Message)>) -> Result<Turn, Diagnostic> {
        let _ = catch_unwind(AssertUnwindSafe(|| self.rollback.poll()));
        let Phase::Leaving { since, .. } = self.phase else { return Ok(Turn::Waiting) };
        for (seat, message) in messages {
            match message {
                Message::Check(check) if check.is_leaving => {
                    self.link.send(seat, Message::Check(self.audit.check_for(seat, true)));
                    self.audit.remove(seat);
                }
                Message::Check(check) => _ = self.audit.compare(seat, &check),
                Message::Files(files) => {
                    if let (Err(cause), Phase::Leaving { outcome: Err(problem), .. }) =
                        (self.compare_files(seat, &files), &mut self.phase)
                        && !problem.to_string().contains(&cause.to_string())
                    {
                        *problem = problem.clone().and(cause);
                    }
                }
                Message::Rollback(_) => {}
            }
        }
        match &self.phase {
            Phase::Leaving { outcome, .. } if self.audit.peers().is_empty() || since.elapsed() > FAREWELL => {
                outcome.clone().map(|()| Turn::Over)
            }
            _ => Ok(Turn::Waiting),
        }
    }

    pub(super) fn play_alone(&mut self) -> Result<Turn, Diagnostic> {
        let (seat, tick) = (self.link.seat(), self.session.sim().time.tick);
        if !self.is_player(seat) || tick >= self.end() {
            return Ok(Turn::Over);
        }
        let mut frames: Vec<_> = self.past.last_frames().iter().map(|frame| frame.at_rest()).collect();
        frames[usize::from(seat)] = self.sampler.frame_for(tick, self.session.sim());
        self.past.step(&mut self.session, frames)?;
        self.confirm(tick + 1);
        self.past.forget_before(tick + 1);
        Ok(Turn::Ran)
    }

    fn say_goodbye(&self) {
        self.audit.peers().into_iter().for_each(|seat| self.say_goodbye_to(seat));
    }

    /// Nothing answers this, so it is sent often enough to arrive.
    fn say_goodbye_to(&self, seat: Seat) {
        (0..4).for_each(|_| self.link.send(seat, Message::Check(self.audit.check_for(seat, true))));
    }
}

impl Drop for NetPlay {
    fn drop(&mut self) {
        self.say_goodbye();
    }
}
