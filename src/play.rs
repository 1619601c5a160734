//! The ways of moving a session on, which a window and a headless run share.

use tickstone_audio::{Listener, Mixer};
use tickstone_data::Diagnostic;
use tickstone_sim::{ActionSample, Command, Sim};

use crate::recording::Replay;
use crate::report::Console;
use crate::{InputList, Session};

/// What came of asking for a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    Ran,
    /// Not yet: another player is behind.
    Waiting,
    Over,
}

pub(crate) trait Play {
    fn session(&mut self) -> &mut Session;

    /// Runs the next tick, with what the player's devices did since the last if there is a window.
    fn turn(&mut self, devices: Option<&[ActionSample]>) -> Result<Turn, Diagnostic>;

    /// Whether commands that are queued on the session take effect: reloads, edits and loading progress.
    #[cfg_attr(not(feature = "window"), allow(dead_code, reason = "only a window makes any"))]
    fn takes_commands(&self) -> bool;

    /// Takes what the player did in a menu.
    #[cfg_attr(not(feature = "window"), allow(dead_code, reason = "only a window has menus"))]
    fn use_menu(&mut self, command: Command) {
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

/// One machine's game, played by its devices or by a list.
pub(crate) struct Local {
    pub(crate) session: Session,
    pub(crate) input: InputList,
    pub(crate) ticks_left: Option<u64>,
    /// False while the first level loads, and for good if it is refused.
    pub(crate) has_begun: bool,
    /// The devices at the last tick. Only their changes are sent, so that they leave a list's values alone.
    last_devices: Vec<ActionSample>,
}

impl Local {
    pub(crate) fn new(session: Session, input: InputList, ticks: Option<u64>) -> Self {
        Self {
            has_begun: session.opening_level().is_none(),
            session,
            input,
            ticks_left: ticks,
            last_devices: Vec::new(),
        }
    }
}

impl Play for Local {
    fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    fn turn(&mut self, devices: Option<&[ActionSample]>) -> Result<Turn, Diagnostic> {
        if let Some(level) = self.session.opening_level() {
            if level.loader().is_loading() {
                return Ok(Turn::Waiting);
            }
            self.session.finish_opening()?;
            self.has_begun = true;
        }
        if self.ticks_left == Some(0) || self.session.wants_to_quit() {
            return Ok(Turn::Over);
        }
        let sim = self.session.sim();
        let mut commands = self.input.commands(sim);
        if let Some(devices) = devices {
            let list_is_playing = self.input.ticks() > 0 && is_idle(devices) && is_idle(&self.last_devices);
            commands.extend(if list_is_playing { Vec::new() } else { sim.input.commands_for(0, devices) });
            devices.clone_into(&mut self.last_devices);
        }
        commands.into_iter().for_each(|command| self.session.queue(command));
        self.ticks_left = self.ticks_left.map(|left| left - 1);
        self.session.step().map(|()| Turn::Ran)
    }

    fn takes_commands(&self) -> bool {
        true
    }
}

/// A recording, played and checked.
pub(crate) struct Watching<'a> {
    pub(crate) replay: Replay<'a>,
    pub(crate) session: Session,
}

impl Play for Watching<'_> {
    fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    fn turn(&mut self, _: Option<&[ActionSample]>) -> Result<Turn, Diagnostic> {
        Ok(if self.replay.advance(&mut self.session)? { Turn::Ran } else { Turn::Over })
    }

    fn takes_commands(&self) -> bool {
        false
    }
}

/// Lets `mixer` hear the tick that has just run, from a player's camera.
pub(crate) fn listen(mixer: &mut Mixer, sim: &Sim, player: u8, console: &mut Console) {
    let pose = tickstone_appearance::active_camera(sim, player.into())
        .map(|camera| sim.world_transform(camera))
        .unwrap_or_default();
    mixer.update(sim, Listener { position: pose.position, rotation: pose.rotation });
    console.report_all(mixer.take_diagnostics());
}
