//! How a network game ends: at its last tick, on a desync, or when a peer goes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::Sim;

use super::{ConnectionState, NetDriver};
use crate::net::packet::Message;
use crate::net::peer::PeerId;
use crate::net::program::Program;
use crate::runtime::play::TickStatus;
use crate::runtime::save::SaveFile;

/// How long a peer that is done goes on answering those that are not.
const LINGER_TIME: Duration = Duration::from_secs(2);
/// Nothing acknowledges a goodbye, so it is sent often enough to arrive.
const GOODBYE_COPIES: usize = 4;

impl NetDriver {
    /// Writes the state after `tick`. Only a player's desync is an error; a spectator is dropped with a warning.
    pub(super) fn handle_desync(&mut self, peer: PeerId, tick: u64) -> Result<(), Diagnostic> {
        let own_file = self.desync_file(self.link.own_id(), tick);
        let their_file = self.desync_file(peer, tick);
        let mut diverged = Sim::new(self.session.sim().registry().clone(), 0);
        diverged.restore(&self.history.after(tick + 1).snapshot);

        let problem = Diagnostic::error(format!("the game diverged from {}'s at tick {tick}", self.name_of(peer)));
        let help = format!("`diff {} {}` names the entity and the field", own_file.display(), their_file.display());
        let problem = match SaveFile::write(&diverged, &self.session.setup.origin, &own_file) {
            Ok(()) => problem.help(help),
            Err(write_error) => problem.and(write_error),
        };
        if self.is_player(peer) {
            return Err(problem);
        }

        self.session.sim().report(problem.with_severity(Severity::Warning));
        // The goodbye carries this hash, which the spectator needs to write its own state.
        self.say_goodbye_to(peer);
        self.disconnect(peer, "is dropped");
        Ok(())
    }

    fn desync_file(&self, peer: PeerId, tick: u64) -> PathBuf {
        let name = self.name_of(peer).replace(' ', "");
        self.settings.desync_folder.join(format!("desync-{tick}-{name}.save"))
    }

    /// Removes a peer from the game. `reason` follows its name in the warning.
    pub(super) fn disconnect(&mut self, peer: PeerId, reason: &str) {
        let was_connected = self.detector.remove(peer);
        let is_game_over = self.detector.confirmed_ticks() >= self.tick_limit();
        if !was_connected || is_game_over {
            return;
        }

        let mut warning = Diagnostic::warning(format!("{} {reason}", self.name_of(peer)));
        if !self.is_player(peer) {
            self.rollback.drop_spectator(peer);
        } else if let ConnectionState::Connected = self.state {
            warning = warning.note("the network game is over");
            self.say_goodbye();
            // No correction can arrive now, so the predicted ticks stand.
            self.confirm(self.ticks_done());
            self.state = ConnectionState::Offline;
        }
        self.session.sim().report(warning);
    }

    pub(super) fn begin_leaving(&mut self, result: Result<(), Diagnostic>) {
        // A file that was read a moment ago may be the cause of a desync.
        self.files.refresh(self.session.sim());
        self.state = ConnectionState::Leaving { since: Instant::now(), result };
    }

    /// Goes on answering until every peer has what it needs to end too.
    pub(super) fn update_leaving(&mut self) -> Result<TickStatus, Diagnostic> {
        let messages = self.link.receive();
        // The result is settled, so a peer that breaks the protocol no longer matters.
        let _ = catch_unwind(AssertUnwindSafe(|| self.rollback.poll()));

        for (peer, message) in messages {
            match message {
                Message::Hashes(report) => {
                    // This only notes which hashes the peer still needs, and which program it runs.
                    self.detector.find_desync(peer, &report);
                    if report.is_leaving {
                        self.send_hashes(peer, true);
                        self.detector.remove(peer);
                    }
                }
                Message::Files(files) => {
                    if let Err(cause) = self.compare_files(peer, &files) {
                        self.add_cause(cause);
                    }
                }
                Message::Rollback(_) => {}
            }
        }

        if let ConnectionState::Leaving { since, result } = &self.state
            && (self.detector.peers().is_empty() || since.elapsed() > LINGER_TIME)
        {
            result.clone().map_err(|problem| self.with_programs(problem))?;
            return Ok(TickStatus::Finished);
        }
        Ok(TickStatus::Waiting)
    }

    /// Adds whether each peer that diverged runs this program. A peer says so as it leaves.
    fn with_programs(&self, mut problem: Diagnostic) -> Diagnostic {
        for (peer, program) in self.detector.diverged_programs() {
            problem =
                problem.note(Program::compare((&self.own_name(), Program::this()), (&self.name_of(peer), program)));
        }
        problem
    }

    /// Adds a cause to the error that the game is ending with, if there is one and it does not say so already.
    fn add_cause(&mut self, cause: Diagnostic) {
        if let ConnectionState::Leaving { result: Err(problem), .. } = &mut self.state
            && !problem.to_string().contains(&cause.to_string())
        {
            *problem = problem.clone().and(cause);
        }
    }

    /// Runs a tick in which the other players' controls are released.
    pub(super) fn update_offline(&mut self) -> Result<TickStatus, Diagnostic> {
        let tick = self.ticks_done();
        if self.is_spectating() || tick >= self.tick_limit() {
            return Ok(TickStatus::Finished);
        }

        let mut inputs: Vec<_> = self.history.last_inputs().iter().map(|input| input.released()).collect();
        inputs[usize::from(self.link.own_id())] = self.sampler.delayed_frame_for(tick, self.session.sim());
        self.history.step(&mut self.session, inputs)?;
        self.confirm(tick + 1);
        self.history.forget_before(tick + 1);
        Ok(TickStatus::Ran)
    }

    fn say_goodbye(&self) {
        for peer in self.detector.peers() {
            self.say_goodbye_to(peer);
        }
    }

    fn say_goodbye_to(&self, peer: PeerId) {
        for _ in 0..GOODBYE_COPIES {
            self.send_hashes(peer, true);
        }
    }
}

impl Drop for NetDriver {
    fn drop(&mut self) {
        self.say_goodbye();
    }
}
