//! One frame: loading, the ticks that are due, and the picture.

use std::time::Instant;

use tickstone_assets::Loader;
use tickstone_audio::Mixer;
use tickstone_level::{Scene, SceneDriver};
use tickstone_render::{Preset, Renderer, Upload};
use tickstone_data::{Diagnostic, Severity};
use tickstone_ui::{LoadView, Ui};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::NamedKey;

use super::controls::Controls;
use super::pacing::Pacing;
use super::surface::Surface;
use crate::Game;
use crate::cli::PictureFlags;
use crate::inspector::Inspector;
use crate::play::{Play, Turn, is_idle, listen};
use crate::report::Console;

const REWIND_SECONDS: u64 = 30;
/// Ticks undone for each that would have run.
const REWIND_SPEED: u64 = 2;

/// What needs the window.
pub(super) struct View {
    /// These two are declared first, and so dropped before the context that owns their objects.
    renderer: Renderer,
    inspector: Inspector,
    pub(super) surface: Surface,
}

impl View {
    pub(super) fn open(event_loop: &ActiveEventLoop, game: &Game, flags: &PictureFlags) -> Result<Self, Diagnostic> {
        let surface = Surface::open(event_loop, &game.title(), flags.size())?;
        let preset = if surface.is_software() { Preset::Low } else { Preset::Full };
        let inspector = Inspector::new(event_loop, &surface);
        Ok(Self { inspector, renderer: crate::picture::renderer(game, &surface.display, flags, preset)?, surface })
    }
}

/// The game, and all around it that needs no window.
pub(super) struct Stage<'a> {
    play: &'a mut dyn Play,
    pub(super) console: &'a mut Console,
    pub(super) controls: Controls,
    speakers: Mixer,
    wav: Option<&'a mut Mixer>,
    scenes: SceneDriver,
    pacing: Pacing,
    opened: Instant,
    /// Unset until the first picture, whose shaders take long to compile.
    last_frame: Option<Instant>,
    /// The tick at which the rewind key went down.
    rewound_from: Option<u64>,
}

impl<'a> Stage<'a> {
    pub(super) fn new(
        game: &Game,
        play: &'a mut dyn Play,
        wav: Option<&'a mut Mixer>,
        console: &'a mut Console,
    ) -> Self {
        let session = play.session();
        if session.locked.is_none() && (game.rewind_key.is_some() || cfg!(feature = "inspector")) {
            console.report_all(session.keep_history().err().map(|problem| problem.with_severity(Severity::Warning)));
        }
        let scenes = SceneDriver::new(session.sim());
        game.loader_setup.iter().for_each(|set_up| set_up(scenes.loader(), scenes.background()));
        Self {
            scenes,
            play,
            console,
            controls: Controls::new(game.rewind_key.as_deref()),
            speakers: Mixer::to_speakers(),
            wav,
            pacing: Pacing::default(),
            opened: Instant::now(),
            last_frame: None,
            rewound_from: None,
        }
    }

    /// Lets the loaders copy what they load to the window's GPU, within their budgets.
    pub(super) fn upload_to(&self, view: &View) {
        // SAFETY: the renderer was made on the surface's display.
        unsafe { view.renderer.gpu().share(view.surface.sharing.clone()) };
        for loader in [self.scenes.loader(), self.scenes.background()] {
            Upload::attach(view.renderer.gpu(), loader);
        }
    }

    /// Drops the tasks, and with them the GPU objects that they were filling.
    pub(super) fn stop_loading(&self) {
        [self.scenes.loader(), self.scenes.background()].into_iter().for_each(Loader::cancel);
    }

    pub(super) fn handle(&mut self, view: &mut View, event: &WindowEvent) {
        if view.inspector.handle(&view.surface, event) {
            return;
        }
        match event {
            WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => {
                view.surface.display.resize((*size).into())
            }
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::F11 => {
                if event.state.is_pressed() && !event.repeat {
                    view.surface.toggle_fullscreen();
                }
            }
            event => self.controls.handle(self.play.session().sim(), event),
        }
    }

    /// Does a frame's loading and runs its ticks. Says whether the game goes on.
    pub(super) fn simulate(&mut self, view: &mut View) -> Result<bool, Diagnostic> {
        let Some(elapsed) = self.last_frame.as_mut().map(|last| std::mem::replace(last, Instant::now()).elapsed())
        else {
            return Ok(true);
        };
        self.controls.read_gamepads(self.play.session().sim(), view.surface.window.has_focus());
        self.take_outside_changes();
        let time = self.play.session().sim().time;
        let scale = if self.controls.is_rewinding { 1.0 } else { time.scale };
        let due = if view.inspector.is_paused() {
            self.speakers.pause();
            view.inspector.take_steps()
        } else {
            self.pacing.ticks_due(elapsed, time.dt, scale)
        };
        for _ in 0..due {
            match if self.controls.is_rewinding { self.rewind() } else { self.tick()? } {
                Turn::Ran => self.show_tick(view),
                Turn::Waiting => break,
                // A recording's end is a place on the timeline like any other.
                Turn::Over if self.is_replaying() && view.inspector.pause_if_open() => break,
                Turn::Over => return Ok(false),
            }
        }
        self.console.drain(self.play.session());
        Ok(true)
    }

    fn is_replaying(&mut self) -> bool {
        !self.play.takes_commands() && self.play.session().locked.is_none()
    }

    fn take_outside_changes(&mut self) {
        self.controls.commands.drain(..).for_each(|command| self.play.use_menu(command));
        if !self.play.takes_commands() {
            return;
        }
        let session = self.play.session();
        self.scenes.run_frame(session.sim());
        super::reload::take_changes(session.sim()).into_iter().for_each(|command| session.queue(command));
    }

    fn tick(&mut self) -> Result<Turn, Diagnostic> {
        self.rewound_from = None;
        let takes_commands = self.play.takes_commands();
        let session = self.play.session();
        let devices = self.controls.sample(session.sim());
        if takes_commands {
            // After a move along the timeline, the game goes as it went until the player does something.
            if !session.has_queued() && is_idle(&devices) && session.redo()? {
                return Ok(Turn::Ran);
            }
            self.scenes.commands(session.sim()).into_iter().for_each(|command| session.queue(command));
        }
        self.play.turn(Some(&devices))
    }

    fn rewind(&mut self) -> Turn {
        let takes_commands = self.play.takes_commands();
        let session = self.play.session();
        let time = session.sim().time;
        let earliest =
            self.rewound_from.get_or_insert(time.tick).saturating_sub(REWIND_SECONDS * u64::from(time.rate()));
        match session.seek(time.tick.saturating_sub(REWIND_SPEED).max(earliest.min(time.tick))) {
            Ok(()) if takes_commands => session.forget_future(),
            Ok(()) => {}
            Err(refusal) => {
                self.controls.is_rewinding = false;
                self.console.report(refusal);
            }
        }
        Turn::Ran
    }

    fn show_tick(&mut self, view: &mut View) {
        let player = self.play.player();
        let sim = self.play.session().sim();
        view.renderer.record_tick(sim);
        for mixer in [&mut self.speakers].into_iter().chain(self.wav.as_deref_mut()) {
            listen(mixer, sim, player, self.console);
        }
    }

    pub(super) fn draw(&mut self, view: &mut View) -> Result<(), Diagnostic> {
        view.renderer.views.local_player = self.play.player().into();
        view.inspector.update(&view.surface, self.play, &mut view.renderer, self.console);
        let session = &*self.play.session();
        let (sim, ui) = (session.sim(), session.sim().service::<Ui>());
        ui.show_load(load_view(session), self.opened.elapsed().as_secs_f64());
        let wants_cursor = sim.input.cursor_captured && !ui.wants_pointer(sim) && !view.inspector.is_open();
        let (holds_cursor, size) = (wants_cursor && view.surface.window.has_focus(), view.surface.window.inner_size());
        self.controls.hold_cursor(sim, holds_cursor, glam::uvec2(size.width, size.height).as_vec2());
        view.surface.hold_cursor(holds_cursor);

        let mut frame = view.surface.display.draw();
        let drawn =
            view.renderer.draw(sim, if view.inspector.is_paused() { 1.0 } else { self.pacing.blend() }, &mut frame);
        view.inspector.paint(&view.surface, &mut frame);
        let shown = frame.finish();
        self.console.report_all(view.renderer.take_diagnostics());
        self.last_frame.get_or_insert_with(Instant::now);
        drawn?;
        shown.map_err(|error| Diagnostic::error(format!("the picture could not be shown: {error}")))
    }
}

/// The load that is under way: the first level's, or that of a change of scene.
fn load_view(session: &crate::Session) -> Option<LoadView> {
    if let Some(level) = session.opening_level() {
        let (progress, label) = (level.loader().progress(), level.loader().label().unwrap_or_default());
        return Some(LoadView::new(level.name(), progress, &label));
    }
    let scene = session.sim().resource::<Scene>();
    scene.destination().map(|name| LoadView::new(name, scene.progress, &scene.label))
}
