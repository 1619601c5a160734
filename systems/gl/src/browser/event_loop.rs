//! The page's events.

use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event_loop::EventLoop;
use winit::platform::web::{EventLoopExtWebSys, WaitUntilStrategy};

/// A page always has a display.
pub fn open_event_loop() -> Result<(), String> {
    Ok(())
}

/// Gives `app` the page's events. **This does not return** once the loop has begun: winit throws an exception to the
/// page, and leaves the callers' stack as it is for `app` to borrow from. So `app` must finish its work in `exiting`.
pub fn run_event_loop(mut app: &mut dyn ApplicationHandler) -> Result<(), EventLoopError> {
    let event_loop = EventLoop::new()?;
    // A hidden page's own timers fire once a second at most. A worker's keep their time, and so do the ticks.
    event_loop.set_wait_until_strategy(WaitUntilStrategy::Worker);
    event_loop.run_app(&mut app)
}
