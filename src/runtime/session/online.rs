//! What network play needs of a session.

use std::cell::RefMut;
use std::path::{Path, PathBuf};

use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::{Command, Output, Sim};

use super::Session;
use crate::local::{NetStatus, Online};

const LOCK_REASON: &str = "during network play";

impl Session {
    /// Refuses from now on whatever would change the game on one machine only.
    pub(crate) fn go_online(&mut self, status: NetStatus) {
        self.lock_reason = Some(LOCK_REASON);
        self.is_history_suspended |= self.timeline.take().is_some();
        self.change_online(|mut online| online.status = status);
    }

    /// Undoes [`go_online`](Self::go_online), and all that a guest has changed.
    pub(crate) fn go_offline(&mut self) {
        self.lock_reason = None;
        self.are_frames_held = false;
        self.change_online(|mut online| {
            online.status = NetStatus::Offline;
            online.wants_to_leave = false;
            online.address = None;
            online.key = None;
            online.roster.clear();
        });
        if std::mem::take(&mut self.is_history_suspended)
            && let Err(problem) = self.keep_history()
        {
            self.report(problem.with_severity(Severity::Warning));
        }
    }

    pub(crate) fn change_online<R>(&mut self, change: impl FnOnce(RefMut<Online>) -> R) -> R {
        self.side.local().change_online(change)
    }

    pub(crate) fn user_folder(&self) -> Option<&Path> {
        self.user_folder.as_deref()
    }

    /// Where the states of a desync go, unless another folder was chosen. No slot or project has a dot in its name.
    pub(crate) fn desync_folder(&self) -> PathBuf {
        self.user_folder.as_ref().map(|folder| folder.join("desyncs.saves")).unwrap_or_default()
    }

    /// Adds a line for standard error to the output.
    pub(crate) fn log(&mut self, line: String) {
        self.output.push(Output::Log(line));
    }

    pub(crate) fn report(&mut self, problem: Diagnostic) {
        self.output.push(Output::Diagnostic(problem));
    }

    /// The commands that the game's own code has queued, and those that the player's side has sent.
    pub(crate) fn take_unsent(&mut self) -> Vec<Command> {
        let mut commands = std::mem::take(&mut self.queued);
        commands.extend(self.side.take_sent());
        commands
    }

    /// Runs a tick whose commands a server has decided, and returns the hash after it.
    pub(crate) fn step_confirmed(&mut self, commands: &[Command]) -> Result<u64, Diagnostic> {
        let hash = self.run_tick(commands)?;
        Ok(hash.unwrap_or_else(|| self.sim.hash()))
    }

    /// Runs a tick on guessed commands. It is not journalled, and nothing that it prints or asks for gets out.
    pub(crate) fn step_predicted(&mut self, commands: &[Command]) {
        self.output.extend(self.sim.take_output());
        self.step_sim(commands);
        self.sim.take_output();
    }

    /// Runs `work` with `other` in place of the game, which for a guest is only a prediction.
    pub(crate) fn with_game<R>(&mut self, other: &mut Sim, work: impl FnOnce(&mut Self) -> R) -> R {
        std::mem::swap(&mut self.sim, other);
        let result = work(self);
        std::mem::swap(&mut self.sim, other);
        result
    }
}
