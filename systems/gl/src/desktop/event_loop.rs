//! The connection to the window system.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use super::system::{KeepRunning, configure_event_loop};

thread_local! {
    /// winit connects only once in a process, so the connection is kept for the next window, and never closed.
    static EVENT_LOOP: Cell<Option<ManuallyDrop<EventLoop<()>>>> = const { Cell::new(None) };
}

/// Connects to the display, unless this thread has already. The error says why there is none.
pub fn open_event_loop() -> Result<(), String> {
    let event_loop = match EVENT_LOOP.take() {
        Some(event_loop) => event_loop,
        None => ManuallyDrop::new(connect()?),
    };
    EVENT_LOOP.set(Some(event_loop));
    Ok(())
}

fn connect() -> Result<EventLoop<()>, String> {
    let needs_display_variable = cfg!(all(unix, not(target_os = "macos")));
    if needs_display_variable && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") && !is_set("WAYLAND_SOCKET") {
        return Err("neither DISPLAY nor WAYLAND_DISPLAY is set".to_owned());
    }

    // winit panics if a library that it loads at run time is missing. The empty hook keeps that off the console.
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let opened = std::panic::catch_unwind(|| {
        let mut builder = EventLoop::builder();
        configure_event_loop(&mut builder);
        builder.build()
    });
    std::panic::set_hook(usual_hook);

    match opened {
        Ok(Ok(event_loop)) => Ok(event_loop),
        // winit's messages start with a place in its own source, which is left out.
        Ok(Err(error)) => Err(error.to_string().rsplit(": ").next().unwrap_or("").to_owned()),
        Err(panic) => match panic.downcast::<String>() {
            Ok(message) => Err(*message),
            Err(_) => Err("the window system failed".to_owned()),
        },
    }
}

/// Gives `app` the window system's events until it exits. [`open_event_loop`] must have succeeded.
///
/// Where the system can withhold `about_to_wait`, as Windows does during a drag, `app` gets user events as well.
pub fn run_event_loop(mut app: &mut dyn ApplicationHandler) -> Result<(), EventLoopError> {
    let mut event_loop = EVENT_LOOP.take().ok_or(EventLoopError::RecreationAttempt)?;
    let _running = KeepRunning::start(&event_loop);
    let result = event_loop.run_app_on_demand(&mut app);
    let closed = event_loop.run_app_on_demand(&mut OneTurn::default());
    EVENT_LOOP.set(Some(event_loop));
    result.and(closed)
}

/// Runs the event loop through one whole turn. On Windows and Wayland, a dropped window stays on the screen until then.
#[derive(Default)]
struct OneTurn {
    has_begun: bool,
}

impl ApplicationHandler for OneTurn {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        event_loop.set_control_flow(ControlFlow::Poll);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.has_begun {
            event_loop.exit();
        }
        self.has_begun = true;
    }
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}
