//! One player's side of a game, and the order of its frame.

use std::rc::Rc;

use glam::Vec2;
use hecs::Entity;
use tickstone_data::Diagnostic;
use tickstone_script::lend_game;
use tickstone_sim::{ActionSample, Command, Control, HasLocalRows, InputChange, Message, Output, Registry};
use tickstone_sim::{Probe, Sim, Span, TickEvents};
use tickstone_ui::Ui;

use super::devices::{DeviceEvent, Devices};
use super::frame::{Frame, FrameTime};
use super::handle::Local;
use super::markers::place_markers;
use super::presenting::{begin_frame, drawn_poses, show_views_to_ui};
use super::twins::Twins;
use super::views::Screen;

/// How many ticks' events wait for a frame. Only a loop that steps a session and never runs a frame has more.
const MAX_WAITING_TICKS: usize = 4096;

type LocalSystemFn = dyn Fn(&Sim, &mut Local);

/// A function that runs once a frame.
#[derive(Clone)]
pub(crate) struct LocalSystem {
    pub(crate) name: &'static str,
    pub(crate) run: Rc<LocalSystemFn>,
    /// Whether it runs in the first frame only.
    pub(crate) runs_once: bool,
}

/// All that one machine has beside the game.
pub(crate) struct PlayerSide {
    own: Sim,
    frame: Rc<Frame>,
    systems: Vec<LocalSystem>,
    twins: Twins,
    devices: Devices,
    /// What an input list did to this player's actions since the last frame.
    listed_changes: Vec<Command>,
    /// Whether a frame has had any local code or GUI. From then on all have, so that what it started can finish.
    is_in_use: bool,
    /// Whether a file has changed since the last tick of `own`, so that a row which failed may work after the next.
    has_changed_file: bool,
}

impl PlayerSide {
    /// `registry` is that of the player's own `Sim`.
    pub(crate) fn new(registry: Registry, seed: u64, systems: Vec<LocalSystem>) -> Self {
        // Another sequence than the game's, so that local effects do not echo its random choices.
        let own = Sim::new(registry, !seed);
        let frame = own.service::<Frame>();
        Self {
            devices: Devices::new(&own),
            own,
            frame,
            systems,
            twins: Twins::default(),
            listed_changes: Vec::new(),
            is_in_use: false,
            has_changed_file: false,
        }
    }

    /// The player's own `Sim`.
    pub(crate) fn own(&self) -> &Sim {
        &self.own
    }

    /// What local systems are given.
    pub(crate) fn local(&mut self) -> Local<'_> {
        Local::new(&mut self.own)
    }

    /// The player at this machine; `None` for a spectator.
    pub(crate) fn player(&self) -> Option<u8> {
        self.frame.player.get()
    }

    pub(crate) fn set_player(&mut self, player: Option<u8>) {
        self.frame.player.set(player);
    }

    /// Sets the size of the picture, in pixels, and how many of those make a logical pixel.
    pub(crate) fn set_size(&mut self, size: Vec2, scale: f32) {
        if size.min_element() >= 1.0 {
            self.frame.size.set(size);
            self.frame.scale.set(scale);
        }
    }

    pub(crate) fn set_rewind_key(&mut self, key: Option<&str>) {
        self.devices.rewind_key = key.map(Control::key);
    }

    pub(crate) fn is_rewinding(&self) -> bool {
        self.devices.is_rewinding
    }

    pub(crate) fn stop_rewinding(&mut self) {
        self.devices.is_rewinding = false;
    }

    pub(crate) fn capture_pointer(&mut self, game: &Sim, capture: bool) {
        self.own.service::<Screen>().is_pointer_captured.set(capture);
        self.devices.capture_pointer(game, capture);
    }

    /// Takes one event of the player's devices.
    pub(crate) fn handle(&mut self, game: &Sim, event: DeviceEvent) {
        self.follow_input_maps(game);
        if let Some(control) = event.pressed_control()
            && self.local().offer_to_rebinding(&control)
        {
            return;
        }
        self.devices.handle(game, &self.own.input, event);
    }

    /// Shows local code a change that an input list makes to one of this player's actions.
    pub(crate) fn show_listed_change(&mut self, change: &InputChange) {
        self.listed_changes.push(Command::player_input(0, &change.action, change.value));
    }

    /// Tells the menus what they would be shown in, which with a window the renderer does.
    pub(crate) fn imagine_window(&self, game: &Sim) {
        show_views_to_ui(game, &self.own);
    }

    pub(crate) fn is_in_use(&self) -> bool {
        self.is_in_use
    }

    /// Moves the markers to where the game is now, for a picture of its last tick. No local code runs.
    pub(crate) fn catch_up_markers(&mut self, game: &Sim) {
        self.frame.time.set(FrameTime { blend: 1.0, ..self.frame.time.get() });
        place_markers(game, &mut self.own);
    }

    /// Whether any device has been touched yet.
    pub(crate) fn has_devices(&self) -> bool {
        self.devices.are_in_use
    }

    /// What the devices did to each action since the last tick.
    pub(crate) fn sample_actions(&mut self, game: &Sim) -> Vec<ActionSample> {
        self.follow_input_maps(game);
        self.devices.for_ticks.sample(&self.own.input)
    }

    /// Leaves out of a tick's `samples` the actions that the player has not touched.
    pub(crate) fn touched_actions(&mut self, samples: &[ActionSample]) -> Vec<Option<ActionSample>> {
        self.devices.for_ticks.touched(samples)
    }

    pub(crate) fn has_sent(&self) -> bool {
        !self.frame.sent.borrow().is_empty()
    }

    /// The commands for the game's journal.
    pub(crate) fn take_sent(&mut self) -> Vec<Command> {
        self.frame.outgoing.renew_quota();
        self.frame.sent.take()
    }

    pub(crate) fn take_output(&mut self) -> Vec<Output> {
        self.own.take_output()
    }

    /// A copy of the events of the tick that `game` has just run, or none if there is no local code to read them.
    pub(crate) fn events_to_keep(&self, game: &Sim) -> TickEvents {
        let has_local_rows = game.world.query::<&HasLocalRows>().iter().next().is_some();
        if has_local_rows || !self.systems.is_empty() { game.tick_events() } else { TickEvents::default() }
    }

    /// Keeps the events of a tick that can no longer be rolled back, for the next frame.
    pub(crate) fn receive(&mut self, events: TickEvents) {
        self.frame.outgoing.shrink_backlog();
        let mut waiting = self.frame.game_events.borrow_mut();
        if !events.is_empty() && waiting.len() < MAX_WAITING_TICKS {
            waiting.push(events);
        }
    }

    /// Applies every player's local rows and runs no hook, so that their mistakes are reported and their files read.
    pub(crate) fn load_all_rows(&mut self, game: &Sim) {
        lend_game(game, || self.twins.follow(game, &mut self.own, &|_| true));
    }

    /// Adds a command to the next tick of the player's own `Sim`. No journal sees it.
    pub(crate) fn queue_own(&mut self, command: Command) {
        self.devices.own_commands.push(command);
    }

    /// Reloads the local scripts that use a file which has changed on disk, and tries again the rows that had failed.
    pub(crate) fn reload_scripts(&mut self, path: &str) {
        match tickstone_script::reload_command(&self.own, path) {
            Ok(Some(command)) => self.queue_own(command),
            Ok(None) => {}
            Err(problem) => return self.own.report(problem),
        }
        tickstone_script::take_missed(&self.own, path);
        self.has_changed_file = true;
    }

    /// Reloads the local GUIs that were made from a file which has changed on disk.
    pub(crate) fn reload_guis(&mut self, path: &str) -> Result<(), Diagnostic> {
        if let Some(command) = tickstone_ui::reload_command(&self.own, path)? {
            self.queue_own(command);
        }
        Ok(())
    }

    /// Lets `probe` watch local systems and hooks, and returns the one that did.
    pub(crate) fn replace_probe(&mut self, probe: Option<Box<dyn Probe>>) -> Option<Box<dyn Probe>> {
        self.own.replace_probe(probe)
    }

    /// Runs one frame.
    pub(crate) fn run_frame(&mut self, game: &Sim, time: FrameTime) {
        lend_game(game, || self.run_frame_with_lent_game(game, time));
    }

    fn run_frame_with_lent_game(&mut self, game: &Sim, time: FrameTime) {
        self.frame.time.set(time);
        if let Some(poses) = drawn_poses(&self.own) {
            poses.borrow_mut().ease(time.dt);
        }
        let player = self.frame.player.get();
        self.twins.follow(game, &mut self.own, &|owner| player == Some(owner));

        // Most games of release 1 have nothing here, and should pay nothing.
        self.is_in_use |= !self.own.world.is_empty() || !self.systems.is_empty();
        if !self.is_in_use {
            self.listed_changes.clear();
            if self.devices.are_in_use {
                // Presses must not pile up for local code that starts later.
                self.devices.for_frames.sample(&self.own.input);
            }
        } else {
            let _span = tracing::info_span!("local frame").entered();
            begin_frame(game, &mut self.own, time);
            self.follow_input_maps(game);
            self.forward_messages();
            for _ in 0..time.own_ticks {
                self.run_own_tick();
            }
            // After the ticks, each of which would clear "just pressed".
            self.read_actions();
            self.own.span(Span::System("on_frame"), |own| tickstone_script::update_frame(own, time.dt));
            self.run_systems(game);
            place_markers(game, &mut self.own);
            game.service::<Ui>().show_local(&self.own);
        }
        self.drive_actions(game);
        self.local().write_settings(Some(time.dt));
        self.local().slots().end_frame();
        self.frame.end();
    }

    /// Gives the devices what local code has done with `set_action`.
    fn drive_actions(&mut self, game: &Sim) {
        for (action, value) in self.frame.outgoing.driven.take() {
            self.follow_input_maps(game);
            if !self.devices.drive(&self.own.input, &action, value) {
                self.own.report_once(self.own.input.unknown_action(&action));
            }
        }
    }

    /// Local code has the game's actions, with bindings that may be the player's own.
    pub(crate) fn follow_input_maps(&mut self, game: &Sim) {
        self.local().follow_input_maps(game);
    }

    /// A message to an entity of the game reaches its local scripts too. The source stays the game's entity.
    fn forward_messages(&mut self) {
        for tick in self.frame.game_events.borrow().iter() {
            for message in tick.of::<Message>() {
                if let Some(twin) = message.target.and_then(|target: Entity| self.own.twin_of(target)) {
                    let mut forwarded = message.clone();
                    forwarded.target = Some(twin);
                    self.own.emit(forwarded);
                }
            }
        }
    }

    fn run_own_tick(&mut self) {
        let commands = std::mem::take(&mut self.devices.own_commands);
        self.own.step(&commands);
        if std::mem::take(&mut self.has_changed_file) {
            self.twins.forget_rejected_rows(&self.own);
        }
        self.frame.own_events.borrow_mut().push(self.own.tick_events());
    }

    fn read_actions(&mut self) {
        let mut changes = std::mem::take(&mut self.listed_changes);
        if self.devices.are_in_use {
            let sampler = &mut self.devices.for_frames;
            let samples = sampler.sample(&self.own.input);
            changes.extend(self.own.input.commands_for_some(0, &sampler.touched(&samples)));
        }
        self.own.begin_input_frame(&changes);
    }

    fn run_systems(&mut self, game: &Sim) {
        for system in &self.systems {
            let _span = tracing::info_span!("local system", name = system.name).entered();
            self.own.span(Span::System(system.name), |own| (system.run)(game, &mut Local::new(own)));
        }
        self.systems.retain(|system| !system.runs_once);
    }
}
