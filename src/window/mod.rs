//! Playing in a window.
#![allow(clippy::disallowed_methods, reason = "the clock only decides how many ticks a frame runs")]

mod controls;
mod frame;
#[cfg_attr(not(any(windows, target_os = "macos", feature = "gamepad")), path = "no_gamepad.rs")]
mod gamepad;
mod pacing;
mod reload;
mod surface;

use std::time::Instant;

use tickstone_audio::Mixer;
use tickstone_data::Diagnostic;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use crate::Game;
use crate::cli::PictureFlags;
use crate::play::Play;
use crate::report::Console;
use frame::{Stage, View};
use pacing::SHORTEST_FRAME;
pub(crate) use surface::Surface;

/// A connection to the display.
pub(crate) struct Screen(EventLoop<()>);

impl Screen {
    /// The error says why there is no display.
    pub(crate) fn open() -> Result<Self, String> {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        if cfg!(all(unix, not(target_os = "macos")))
            && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
        {
            return Err("neither DISPLAY nor WAYLAND_DISPLAY is set".to_owned());
        }
        // winit panics where a library that it loads at run time is missing.
        let usual_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(|_| {}));
        let opened = std::panic::catch_unwind(EventLoop::new);
        std::panic::set_hook(usual_hook);
        match opened {
            // Its messages start with a place in its own source.
            Ok(opened) => {
                opened.map(Self).map_err(|error| error.to_string().rsplit(": ").next().unwrap_or("").to_owned())
            }
            Err(panic) => {
                Err(panic.downcast::<String>().map_or("the window system failed".to_owned(), |message| *message))
            }
        }
    }

    /// Plays in real time until the game is over or the window is closed.
    pub(crate) fn play(
        self,
        game: &Game,
        play: &mut dyn Play,
        flags: &PictureFlags,
        wav: Option<&mut Mixer>,
        console: &mut Console,
    ) -> Result<(), Diagnostic> {
        let stage = Stage::new(game, play, wav, console);
        let mut app = App { game, flags, stage, view: None, next_frame: Instant::now(), outcome: Ok(()) };
        self.0.run_app(&mut app).map_err(|error| Diagnostic::error(format!("the window system failed: {error}")))?;
        // In a window, a script's error has been shown and the game has gone on; only a headless run fails for it.
        app.stage.console.forgive_errors();
        app.outcome
    }
}

struct App<'a> {
    game: &'a Game,
    flags: &'a PictureFlags,
    stage: Stage<'a>,
    view: Option<View>,
    next_frame: Instant,
    outcome: Result<(), Diagnostic>,
}

impl App<'_> {
    fn end(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), Diagnostic>) {
        self.outcome = outcome;
        // GPU objects must go while their context and its display are alive.
        self.stage.stop_loading();
        self.view = None;
        event_loop.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.view.is_none() && !event_loop.exiting() {
            match View::open(event_loop, self.game, self.flags) {
                Ok(view) => self.stage.upload_to(self.view.insert(view)),
                Err(problem) => self.end(event_loop, Err(problem)),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(view) = &mut self.view else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.end(event_loop, Ok(())),
            WindowEvent::RedrawRequested => match self.stage.draw(view) {
                Ok(()) => {}
                Err(problem) => self.end(event_loop, Err(problem)),
            },
            event => self.stage.handle(view, &event),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event {
            self.stage.controls.move_mouse(glam::vec2(x as f32, y as f32));
        }
    }

    /// Ticks run here and not on a redraw, so that a hidden window keeps up with its network peers.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(view) = &mut self.view else { return };
        if Instant::now() >= self.next_frame {
            self.next_frame = Instant::now() + SHORTEST_FRAME;
            match self.stage.simulate(view) {
                Ok(true) => view.surface.window.request_redraw(),
                ended => return self.end(event_loop, ended.map(drop)),
            }
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.next_frame));
    }
}
