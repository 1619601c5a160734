//! The connection to the window system.

use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event_loop::EventLoop;

/// Connects to the display. The error says why there is none.
pub fn open_event_loop() -> Result<EventLoop<()>, String> {
    let needs_display_variable = cfg!(all(unix, not(target_os = "macos")));
    if needs_display_variable && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") && !is_set("WAYLAND_SOCKET") {
        return Err("neither DISPLAY nor WAYLAND_DISPLAY is set".to_owned());
    }

    // winit panics if a library that it loads at run time is missing. The empty hook keeps that off the console.
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let opened = std::panic::catch_unwind(EventLoop::new);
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

/// Gives `app` the window system's events until it exits.
pub fn run_event_loop(event_loop: EventLoop<()>, mut app: &mut dyn ApplicationHandler) -> Result<(), EventLoopError> {
    event_loop.run_app(&mut app)
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}
