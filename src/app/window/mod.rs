//! Playing in a window.
#![allow(clippy::disallowed_methods, reason = "the clock only decides how many ticks a frame runs")]

mod controls;
mod errors;
mod frame;
#[cfg_attr(all(target_os = "linux", not(feature = "gamepad")), path = "evdev/mod.rs")]
mod gamepad;
mod graphics;
mod keyboard;
mod pacing;
#[cfg(target_family = "wasm")]
mod page;
mod reload;
mod touch;
#[cfg_attr(target_family = "wasm", path = "browser_typing.rs")]
mod typing;

use tickstone_audio::Mixer;
use tickstone_data::Diagnostic;
use tickstone_gl::{open_event_loop, run_event_loop};
use tickstone_platform::Instant;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::console::Console;
use super::options::PictureOptions;
use crate::game::Game;
use crate::runtime::play::TickDriver;
use frame::FrameLoop;
use graphics::Graphics;
use pacing::FrameTimer;

/// A connection to the display.
pub(crate) struct Screen(());

impl Screen {
    /// The error says why there is no display.
    pub(crate) fn open() -> Result<Self, String> {
        open_event_loop().map(Self)
    }

    /// Plays in real time until the game is over or the window is closed.
    pub(crate) fn play(
        self,
        game: &Game,
        driver: &mut dyn TickDriver,
        options: PictureOptions,
        wav: Option<&mut Mixer>,
        console: &mut Console,
    ) -> Result<(), Diagnostic> {
        let frame_loop = FrameLoop::new(game, driver, wav, console);
        let mut app =
            App { game, options, frame_loop, graphics: None, timer: FrameTimer::new(Instant::now()), result: Ok(()) };
        run_event_loop(&mut app).map_err(|error| Diagnostic::error(format!("the window system failed: {error}")))?;
        // In a window, a script's error has been shown and the game has gone on; only a headless run fails for it.
        app.frame_loop.console.clear_errors();
        app.result
    }
}

/// Receives winit's events.
struct App<'a> {
    game: &'a Game,
    options: PictureOptions,
    frame_loop: FrameLoop<'a>,
    /// winit opens windows only once its loop runs.
    graphics: Option<Graphics>,
    timer: FrameTimer,
    result: Result<(), Diagnostic>,
}

impl App<'_> {
    /// The window stays until the loop has ended: a drag that has lost its window may never end.
    fn end(&mut self, event_loop: &ActiveEventLoop, result: Result<(), Diagnostic>) {
        self.result = result;
        event_loop.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.graphics.is_none() && !event_loop.exiting() {
            match self.frame_loop.open_window(event_loop, self.game, self.options) {
                Ok(graphics) => self.graphics = Some(graphics),
                Err(problem) => self.end(event_loop, Err(problem)),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        // An earlier window of this process may have left events behind.
        let Some(graphics) = self.graphics.as_mut().filter(|graphics| graphics.surface.window.id() == window) else {
            return;
        };
        match event {
            _ if event_loop.exiting() => {}
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.end(event_loop, Ok(())),
            WindowEvent::RedrawRequested => {
                if graphics.is_seen() {
                    self.timer.end_frame();
                }
                if let Err(problem) = self.frame_loop.draw(graphics) {
                    self.end(event_loop, Err(problem));
                }
            }
            event => self.frame_loop.handle(graphics, &event),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event
            && let Some(graphics) = &mut self.graphics
            && !graphics.surface.is_echo((x, y))
        {
            self.frame_loop.move_mouse(glam::vec2(x as f32, y as f32));
        }
    }

    /// It stands in for `about_to_wait` while the system withholds that.
    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        self.about_to_wait(event_loop);
    }

    /// Ticks run here and not on a redraw, so that a hidden window keeps up with its network peers.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(graphics) = &mut self.graphics else { return };
        if !event_loop.exiting() && self.timer.begin_frame(Instant::now()) {
            graphics.look_at_window();
            match self.frame_loop.simulate(event_loop, graphics) {
                Ok(true) => graphics.surface.window.request_redraw(),
                Ok(false) => {
                    self.end(event_loop, Ok(()));
                    return;
                }
                Err(problem) => {
                    self.end(event_loop, Err(problem));
                    return;
                }
            }
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.timer.next_frame()));
    }

    /// A browser may discard a page that it has put aside, and say no more.
    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.frame_loop.driver.session().write_settings();
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // GPU objects must go while their context and its display are alive.
        self.frame_loop.close_window();
        self.graphics = None;
        #[cfg(target_family = "wasm")]
        page::exit(self.frame_loop.driver, self.frame_loop.console, self.result.clone());
    }
}
