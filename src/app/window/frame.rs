//! One frame: loading, the ticks that are due, and the picture.

use glam::Vec2;
use tickstone_assets::Assets;
use tickstone_audio::Mixer;
use tickstone_data::{Diagnostic, Severity};
use tickstone_level::{Scene, SceneDriver};
use tickstone_platform::Instant;
use tickstone_render::Upload;
use tickstone_sim::Output;
use tickstone_ui::{LoadView, Ui};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::NamedKey;

use super::controls;
use super::errors::ShownErrors;
use super::gamepad::Gamepads;
use super::graphics::Graphics;
use super::keyboard::{Keyboard, read_layout};
use super::pacing::{LONGEST_FRAME, Pacing};
use super::reload;
use super::touch::Finger;
use super::typing::SystemClipboard;
use crate::app::console::Console;
use crate::app::inspector::Inspector;
use crate::app::options::PictureOptions;
use crate::app::picture::local_scene;
use crate::app::sound::{update_local_sounds, update_mixer};
use crate::game::Game;
use crate::local::{DeviceEvent, FrameTime, WindowOptions, follow_renderer, is_idle};
use crate::runtime::content::Origin;
use crate::runtime::play::{TickDriver, TickStatus};
use crate::runtime::session::Session;

/// How far one press of the rewind key can go back.
const REWIND_SECONDS: u64 = 30;
/// Rewinding runs at this many times the speed of play.
const REWIND_SPEED: u64 = 2;

/// The game, and the state around it that exists before the window does.
pub(super) struct FrameLoop<'a> {
    pub(super) driver: &'a mut dyn TickDriver,
    pub(super) console: &'a mut Console,
    errors: ShownErrors,
    keyboard: Keyboard,
    finger: Finger,
    gamepads: Gamepads,
    speakers: Mixer,
    wav: Option<&'a mut Mixer>,
    scenes: SceneDriver,
    pacing: Pacing,
    /// For the player's own `Sim`, which follows the clock whatever the game does.
    own_pacing: Pacing,
    started: Instant,
    /// Unset until the first picture, whose shaders take long to compile. That time must not be made up in ticks.
    last_frame: Option<Instant>,
    /// The tick at which the rewind key went down.
    rewound_from: Option<u64>,
    /// Whether the inspector can be opened, and saved files are reloaded.
    has_dev_tools: bool,
}

impl<'a> FrameLoop<'a> {
    pub(super) fn new(
        game: &Game,
        driver: &'a mut dyn TickDriver,
        wav: Option<&'a mut Mixer>,
        console: &'a mut Console,
    ) -> Self {
        let session = driver.session();
        session.side.set_rewind_key(game.rewind_key.as_deref());
        session.sim().service::<Ui>().set_clipboard(Box::new(SystemClipboard::default()));
        for label in read_layout() {
            session.handle_device(label);
        }
        let has_dev_tools = !game.hides_dev_tools;
        let wants_history = game.rewind_key.is_some() || (has_dev_tools && Inspector::IS_AVAILABLE);
        if wants_history
            && session.lock_reason.is_none()
            && let Err(problem) = session.keep_history()
        {
            console.report(problem.with_severity(Severity::Warning));
        }

        let scenes = SceneDriver::new(session.sim());
        for set_up in &game.loader_setup {
            set_up(scenes.loader(), scenes.background());
        }

        Self {
            scenes,
            driver,
            console,
            errors: ShownErrors::default(),
            keyboard: Keyboard::default(),
            finger: Finger::default(),
            gamepads: Gamepads::default(),
            speakers: Mixer::to_speakers(),
            wav,
            pacing: Pacing::default(),
            own_pacing: Pacing::default(),
            started: Instant::now(),
            last_frame: None,
            rewound_from: None,
            has_dev_tools,
        }
    }

    /// Opens the window, and lets the loaders copy what they load to its GPU, within their budgets.
    pub(super) fn open_window(
        &mut self,
        event_loop: &ActiveEventLoop,
        game: &Game,
        flags: PictureOptions,
    ) -> Result<Graphics, Diagnostic> {
        let mut graphics =
            Graphics::open(event_loop, game, flags, &WindowOptions::of(self.driver.session().side.own()))?;
        // SAFETY: the renderer was made on the surface's display.
        unsafe { graphics.renderer.gpu().share(graphics.surface.sharing.clone()) };
        Upload::attach(graphics.renderer.gpu(), self.scenes.loader());
        Upload::attach(graphics.renderer.gpu(), self.scenes.background());

        // The first picture needs the camera, GUIs and images that local code sets up.
        self.driver.session().side.set_size(graphics.size(), graphics.scale());
        self.run_player_side(event_loop, &mut graphics, FrameTime::one_tick(0.0));
        Ok(graphics)
    }

    /// Leaves nothing of the window in the session, which may go on to a screenshot or to another window.
    pub(super) fn close_window(&mut self) {
        let session = self.driver.session();
        session.sim().service::<Ui>().show_errors(&[]);
        session.handle_device(DeviceEvent::FocusLost);
        session.capture_pointer(false);
        // The loaders' tasks hold the GPU objects that they were filling.
        self.scenes.loader().cancel();
        self.scenes.background().cancel();
    }

    pub(super) fn handle(&mut self, graphics: &mut Graphics, event: &WindowEvent) {
        if let WindowEvent::Occluded(is_occluded) = event {
            graphics.is_occluded = *is_occluded;
        }
        if self.has_dev_tools && graphics.inspector.handle(&graphics.surface, event) {
            return;
        }
        match event {
            WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => {
                graphics.surface.display.resize((*size).into());
            }
            WindowEvent::KeyboardInput { event, is_synthetic, .. } if event.logical_key == NamedKey::F11 => {
                if event.state.is_pressed() && !event.repeat && !is_synthetic {
                    self.driver.session().local().toggle_fullscreen();
                }
            }
            event => {
                for event in controls::translate(event, graphics.size(), &mut self.keyboard, &mut self.finger) {
                    self.driver.session().handle_device(event);
                }
            }
        }
    }

    pub(super) fn move_mouse(&mut self, pixels: Vec2) {
        self.driver.session().handle_device(DeviceEvent::MouseMotion(pixels));
    }

    /// Every program gets a pad's events, so they count only while this window has the focus.
    fn read_gamepads(&mut self, has_focus: bool) {
        // They are read in any case, so that they do not pile up.
        for (control, value) in self.gamepads.changes() {
            if has_focus {
                self.driver.session().handle_device(DeviceEvent::Control(control, value));
            }
        }
    }

    /// Does a frame's loading and runs its ticks. Says whether the game goes on.
    pub(super) fn simulate(
        &mut self,
        event_loop: &ActiveEventLoop,
        graphics: &mut Graphics,
    ) -> Result<bool, Diagnostic> {
        let now = Instant::now();
        if !graphics.is_seen() {
            // A window that opens hidden must not wait for its first picture.
            self.last_frame.get_or_insert(now);
        }
        let Some(last_frame) = self.last_frame else { return Ok(true) };
        self.last_frame = Some(now);

        self.driver.session().side.set_size(graphics.size(), graphics.scale());
        self.read_gamepads(graphics.surface.window.has_focus());
        for event in graphics.input_method.take_events() {
            self.driver.session().handle_device(event);
        }
        self.driver.poll_network();
        self.queue_outside_changes();

        let is_online = self.driver.session().lock_reason.is_some();
        let ticks_due = if is_online {
            self.pacing.ticks_due(now - last_frame, self.driver.session().tick_interval().as_secs_f32(), 1.0)
        } else if graphics.inspector.is_paused() {
            self.speakers.pause();
            graphics.inspector.take_steps()
        } else {
            // Rewinding keeps its speed, even in a game that has slowed or stopped its time.
            let time = self.driver.session().sim().time;
            let scale = if self.driver.session().side.is_rewinding() { 1.0 } else { time.scale };
            self.pacing.ticks_due(now - last_frame, time.dt, scale)
        };

        for _ in 0..ticks_due {
            if self.driver.session().side.is_rewinding() {
                self.rewind();
                self.present_tick(graphics);
                continue;
            }
            match self.tick()? {
                TickStatus::Ran => self.present_tick(graphics),
                // Network play counts time by its updates, so it needs every one.
                TickStatus::Waiting if is_online => {}
                TickStatus::Waiting => break,
                TickStatus::Finished => {
                    // With the inspector open, a recording pauses at its end, so that the user can go back.
                    if !(self.is_replaying() && graphics.inspector.is_open()) {
                        return Ok(false);
                    }
                    graphics.inspector.pause();
                    break;
                }
            }
        }

        // After the ticks, so that a local camera follows the game as it is about to be drawn.
        let elapsed = now - last_frame;
        let own_ticks = self.own_pacing.ticks_due(elapsed, self.driver.session().sim().time.dt, 1.0);
        let blend = if graphics.inspector.is_paused() { 1.0 } else { self.pacing.blend() };
        let time = FrameTime { dt: elapsed.as_secs_f32().min(LONGEST_FRAME), own_ticks, blend };
        self.run_player_side(event_loop, graphics, time);
        Ok(true)
    }

    /// Runs a frame of local code, and passes on what it asked of the speakers, the window and the terminal.
    fn run_player_side(&mut self, event_loop: &ActiveEventLoop, graphics: &mut Graphics, time: FrameTime) {
        let is_replaying = self.is_replaying();
        let session = self.driver.session();
        if is_replaying {
            session.run_replayed_frame(time);
        } else {
            session.run_frame(time);
        }
        update_local_sounds(&mut self.speakers, session, self.console);
        graphics.follow(event_loop, &mut WindowOptions::of(session.side.own()).borrow_mut());
        self.show_output();
    }

    fn show_output(&mut self) {
        let session = self.driver.session();
        // Only files on disk can be mended while the game runs. A packed game's players see no errors.
        let is_in_development = matches!(session.setup.origin, Origin::Disk { .. });
        for output in session.take_output() {
            if is_in_development && let Output::Diagnostic(problem) = &output {
                self.errors.add(problem);
            }
            self.console.show(output);
        }
    }

    /// A network game takes no commands either, but it locks its session.
    fn is_replaying(&mut self) -> bool {
        !self.driver.takes_commands() && self.driver.session().lock_reason.is_none()
    }

    /// Runs the loaders, and queues the reloads of files that have changed.
    fn queue_outside_changes(&mut self) {
        let takes_commands = self.driver.takes_commands();
        let session = self.driver.session();
        if takes_commands {
            self.scenes.run_frame(session.sim());
        }
        // Watching files takes a thread.
        if !self.has_dev_tools || !tickstone_platform::thread::IS_AVAILABLE {
            return;
        }

        let assets = session.sim().service::<Assets>();
        for path in assets.changed_files() {
            self.errors.forget_file(&assets.display(&path));
            reload::reload_locally(session, &path);
            // The scripts of a scene that starts again report again whatever is still wrong.
            if takes_commands && reload::reload_in_game(session, &path) {
                self.errors.clear();
            }
        }
    }

    fn tick(&mut self) -> Result<TickStatus, Diagnostic> {
        self.rewound_from = None;
        let takes_commands = self.driver.takes_commands();
        let session = self.driver.session();
        let devices = session.sample_actions();

        if takes_commands {
            // After a move back along the timeline, the game repeats its journal until the player does something.
            if !session.has_queued() && is_idle(&devices) && session.redo()? {
                return Ok(TickStatus::Ran);
            }
            for command in self.scenes.commands(session.sim()) {
                session.queue(command);
            }
        }
        self.driver.advance(Some(&devices))
    }

    fn rewind(&mut self) {
        let takes_commands = self.driver.takes_commands();
        let session = self.driver.session();
        let time = session.sim().time;

        let rewound_from = *self.rewound_from.get_or_insert(time.tick);
        let limit = rewound_from.saturating_sub(REWIND_SECONDS * u64::from(time.rate()));
        // The timeline may have taken the game beyond the limit, and rewinding must never go forwards.
        let target = time.tick.saturating_sub(REWIND_SPEED).max(limit.min(time.tick));

        if let Err(refusal) = session.seek(target) {
            session.side.stop_rewinding();
            self.console.report(refusal);
        } else if takes_commands {
            // A player rewinds to try again, so the old future must not play on. A recording's future stays.
            session.forget_future();
        }
    }

    /// Shows the tick that has just run to the renderer and the mixers.
    fn present_tick(&mut self, graphics: &mut Graphics) {
        let session = self.driver.session();
        graphics.renderer.record_tick(session.sim());
        update_mixer(&mut self.speakers, session, self.console);
        if let Some(wav) = &mut self.wav {
            update_mixer(wav, session, self.console);
        }
    }

    pub(super) fn draw(&mut self, graphics: &mut Graphics) -> Result<(), Diagnostic> {
        let is_seen = graphics.is_seen();
        let Graphics { renderer, inspector, surface, input_method, .. } = graphics;
        renderer.views.local_player = self.driver.player().into();
        if is_seen {
            inspector.update(surface, self.driver, renderer, self.console);
        }

        let session = self.driver.session();
        let sim = session.sim();
        let ui = sim.service::<Ui>();
        ui.show_load(load_view(session), self.started.elapsed().as_secs_f64());
        // The inspector has its own list of them.
        ui.show_errors(if inspector.is_open() { &[] } else { self.errors.texts() });
        input_method.follow(&surface.window, ui.caret(sim));

        let is_asked_for = sim.input.cursor_captured || session.side.own().input.cursor_captured;
        let game_wants_cursor = is_asked_for && !ui.wants_pointer(sim) && !inspector.is_open();
        surface.capture_cursor(game_wants_cursor && surface.window.has_focus());
        session.capture_pointer(surface.is_cursor_captured());
        if !is_seen {
            return Ok(());
        }

        // glium panics if a frame is dropped unfinished, so errors wait until after `finish`.
        let mut frame = surface.display.draw();
        let blend = if inspector.is_paused() { 1.0 } else { self.pacing.blend() };
        let drawn = renderer.draw_with(session.sim(), Some(local_scene(session)), blend, &mut frame);
        follow_renderer(session.side.own(), renderer.views.list(), renderer.poses());
        inspector.paint(surface, &mut frame);
        let shown = graphics.present(frame);

        self.console.report_all(graphics.renderer.take_diagnostics());
        if self.last_frame.is_none() {
            self.last_frame = Some(Instant::now());
        }
        drawn?;
        shown.map_err(|error| Diagnostic::error(format!("the picture could not be shown: {error}")))
    }
}

/// The load that is under way: the first level's, or that of a change of scene.
fn load_view(session: &Session) -> Option<LoadView> {
    if let Some(level) = session.opening_level() {
        let progress = level.loader().progress();
        let label = level.loader().label().unwrap_or_default();
        return Some(LoadView::new(level.name(), progress, &label));
    }
    let scene = session.sim().resource::<Scene>();
    scene.destination().map(|name| LoadView::new(name, scene.progress, &scene.label))
}
