//! Running the player's side between the ticks of a session.

use std::any::Any;

use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::{ActionSample, Command, Output, State};

use super::Session;
use crate::local::{DeviceEvent, FrameTime, Local};
use crate::runtime::input_list::InputList;
use crate::runtime::journal::RecordedTick;

impl Session {
    /// The player's side, as a local system is given it.
    pub fn local(&mut self) -> Local<'_> {
        self.side.follow_input_maps(&self.sim);
        self.side.local()
    }

    /// Queues a [player's command](crate::Game::player_command) for the next tick, as if `player` had sent it.
    ///
    /// # Panics
    /// If `T` was never registered as one.
    #[track_caller]
    pub fn send<T: State>(&mut self, player: u8, command: T) -> Result<(), Diagnostic> {
        let name = self.sim.registry().command_name::<T>();
        self.queued.push(Command::player_command(player, name, command.save()?));
        Ok(())
    }

    /// Takes one event of the player's devices.
    pub(crate) fn handle_device(&mut self, event: DeviceEvent) {
        self.side.handle(&self.sim, event);
    }

    pub(crate) fn capture_pointer(&mut self, capture: bool) {
        self.side.capture_pointer(&self.sim, capture);
    }

    /// What the player's devices did to each action since the last tick.
    pub(crate) fn sample_actions(&mut self) -> Vec<ActionSample> {
        self.side.sample_actions(&self.sim)
    }

    /// Runs a frame of the player's side, once the first level has started.
    pub(crate) fn run_frame(&mut self, time: FrameTime) {
        if self.pending_start.is_some() || self.are_frames_held {
            return;
        }
        self.run_side(time);
        for output in self.side.take_output() {
            self.handle_output(output);
        }
    }

    /// Like [`run_frame`](Self::run_frame), while a recording plays. The journal has all that the player's side did to
    /// the game, so its requests are dropped, and a mistake in it does not fail the replay.
    pub(crate) fn run_replayed_frame(&mut self, time: FrameTime) {
        self.leave_slots_alone();
        self.run_side(time);
        self.side.take_sent();
        for output in self.side.take_output() {
            match output {
                Output::Diagnostic(problem) if problem.is_error() => {
                    self.output.push(Output::Diagnostic(problem.with_severity(Severity::Warning)));
                }
                Output::Print(_) | Output::Log(_) | Output::Diagnostic(_) => self.output.push(output),
                _ => {}
            }
        }
    }

    /// Readies the player's side for a picture of the game as it is now. A side that has had no frame gets its first.
    pub(crate) fn prepare_picture(&mut self) {
        if !self.side.is_in_use() {
            self.run_frame(FrameTime::one_tick(self.sim.time.dt));
        }
        self.side.catch_up_markers(&self.sim);
    }

    /// For tests that make any call from local code: runs a frame and no tick, drops what it sends, and returns its
    /// requests without carrying them out.
    #[doc(hidden)]
    pub fn run_isolated_frame(&mut self) -> Vec<Output> {
        self.run_side(FrameTime::one_tick(self.sim.time.dt));
        self.side.take_sent();
        self.side.take_output()
    }

    fn run_side(&mut self, time: FrameTime) {
        let Some(profile) = self.local_profile.take() else { return self.side.run_frame(&self.sim, time) };
        self.side.replace_probe(Some(Box::new(profile)));
        self.side.run_frame(&self.sim, time);
        let probe = self.side.replace_probe(None).and_then(|probe| (probe as Box<dyn Any>).downcast().ok());
        self.local_profile = probe.map(|profile| *profile);
    }

    /// Reads the files of every player's local rows, and reports what is wrong with them.
    pub(crate) fn load_local_rows(&mut self) {
        self.side.load_all_rows(&self.sim);
        self.output.extend(self.side.take_output());
    }

    /// Gives the player's side what `list` has for `tick`.
    pub(crate) fn play_list(&mut self, list: &InputList, tick: u64, has_window: bool) {
        let Some(player) = self.side.player() else { return };
        for change in list.changes_of(player, tick) {
            if self.sim.input.has_action(&change.action) {
                self.side.show_listed_change(change);
            }
        }
        for event in list.device_events_of(player, tick) {
            if !has_window {
                self.side.imagine_window(&self.sim);
            }
            self.handle_device(event.clone());
        }
    }

    /// The player's actions for the next tick. An action that is `None` stays as it is, since `list` may be holding it.
    ///
    /// A window runs frames itself, and gives its `devices`. With none, this first runs the one frame of the tick.
    pub(crate) fn next_actions(
        &mut self,
        list: &InputList,
        devices: Option<&[ActionSample]>,
    ) -> Vec<Option<ActionSample>> {
        match devices {
            // After a load or a rewind the game may think a key is down, so a window states every action.
            Some(devices) if list.ticks() == 0 => devices.iter().copied().map(Some).collect(),
            Some(devices) => self.side.touched_actions(devices),
            None => {
                self.run_frame(FrameTime::one_tick(self.sim.time.dt));
                if !self.side.has_devices() {
                    return Vec::new();
                }
                let samples = self.sample_actions();
                self.side.touched_actions(&samples)
            }
        }
    }

    /// Queues all the input of a game on one machine for its next tick: the list's, the devices', and local code's.
    pub(crate) fn queue_input(&mut self, list: &InputList, devices: Option<&[ActionSample]>) {
        if let Some(player) = list.other_device_user(self.sim.time.tick) {
            let problem = format!("the input list has a pointer, a key or text for player {player}, who is not here");
            let help = "one machine has only player 0's devices; give the others an `action` or a `command`";
            self.sim.report_once(Diagnostic::warning(problem).help(help));
        }
        self.play_list(list, self.sim.time.tick, devices.is_some());
        let actions = self.next_actions(list, devices);

        self.queued.extend(list.commands(&self.sim));
        self.queued.extend(self.sim.input.commands_for_some(0, &actions));
        self.queued.extend(self.side.take_sent());
    }

    /// Runs a frame and a tick, and returns the tick's commands, with which other runs can do without a player's side.
    /// As in a replay, neither of them saves, loads or deletes a slot.
    pub(crate) fn step_for_journal(&mut self, list: &InputList) -> Result<Vec<Command>, Diagnostic> {
        self.leave_slots_alone();
        self.queue_input(list, None);
        let tick = RecordedTick { commands: std::mem::take(&mut self.queued), hash: 0 };
        self.run_recorded_tick(&tick)?;
        Ok(tick.commands)
    }
}
