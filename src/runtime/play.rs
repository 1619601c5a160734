//! What feeds a session its ticks: local input or a recording. A window and a headless run use the same drivers.

use tickstone_data::Diagnostic;
use tickstone_sim::{ActionSample, Command};

use super::input_list::InputList;
use super::recording::Replay;
use super::session::Session;

/// The result of asking a [`TickDriver`] for a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TickStatus {
    Ran,
    /// No tick ran, because the first level is loading or another player is behind.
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

    /// Takes a menu click, or another command that the player made in the interface.
    fn submit_menu_command(&mut self, command: Command) {
        if self.takes_commands() {
            self.session().queue(command);
        }
    }

    /// The player whose camera is shown.
    fn player(&self) -> u8 {
        0
    }
}

/// Whether the player's hands are off the controls.
pub(crate) fn is_idle(devices: &[ActionSample]) -> bool {
    devices.iter().all(|sample| *sample == ActionSample::default())
}

/// Drives a game on one machine, from its devices or from an input list.
pub(crate) struct LocalDriver {
    pub(crate) session: Session,
    /// False while the first level loads, and stays so if it fails to.
    pub(crate) has_begun: bool,
    input: InputList,
    ticks_left: Option<u64>,
    /// The devices at the last tick, so that the release of a control is still sent while a list plays.
    last_devices: Vec<ActionSample>,
}

impl LocalDriver {
    pub(crate) fn new(session: Session, input: InputList, ticks: Option<u64>) -> Self {
        let has_begun = session.opening_level().is_none();
        Self { session, has_begun, input, ticks_left: ticks, last_devices: Vec::new() }
    }
}

impl TickDriver for LocalDriver {
    fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    fn advance(&mut self, devices: Option<&[ActionSample]>) -> Result<TickStatus, Diagnostic> {
        if let Some(level) = self.session.opening_level() {
            if level.loader().is_loading() {
                return Ok(TickStatus::Waiting);
            }
            self.session.finish_opening()?;
            self.has_begun = true;
        }
        if self.ticks_left == Some(0) || self.session.wants_to_quit() {
            return Ok(TickStatus::Finished);
        }

        let sim = self.session.sim();
        let mut commands = self.input.commands(sim);
        if let Some(devices) = devices {
            // Idle devices would reset the values that the list has set.
            let list_has_control = self.input.ticks() > 0 && is_idle(devices) && is_idle(&self.last_devices);
            if !list_has_control {
                commands.extend(sim.input.commands_for(0, devices));
            }
            devices.clone_into(&mut self.last_devices);
        }
        for command in commands {
            self.session.queue(command);
        }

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

    fn advance(&mut self, _: Option<&[ActionSample]>) -> Result<TickStatus, Diagnostic> {
        if self.replay.advance(&mut self.session)? { Ok(TickStatus::Ran) } else { Ok(TickStatus::Finished) }
    }

    fn takes_commands(&self) -> bool {
        false
    }
}
